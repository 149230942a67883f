//! What is shown for the name, or the `loop`, under the pointer.

use lsp_types::{Hover, HoverContents, HoverParams};

use super::{
    Cursor,
    describe::{Entry, code_block, plain},
    markdown,
};
use crate::{
    base::{source::Span, symbol::Symbol},
    front::modules::FileId,
    ir::declarations::BoxType,
    middle::{
        loops::{LoopReport, RoutingDecision},
        rules::RuleSet,
    },
    tools::lsp::{
        analysis::{
            Analysis,
            declarations::Kind,
            guess::Guess,
            names::{Detail, Occurrence},
        },
        workspace::Workspace,
    },
};

/// How many meanings of one name are shown.
const MAX_ENTRIES: usize = 6;

pub fn hover(workspace: &mut Workspace, parameters: HoverParams) -> Option<Hover> {
    let cursor = Cursor::new(workspace, &parameters.text_document_position_params)?;
    let (span, text) = match cursor.name() {
        Some(name) => (name.span, of_name(&cursor.analysis, &name)?),
        None => of_me(&cursor).or_else(|| of_loop(workspace, &cursor))?,
    };
    Some(Hover { contents: HoverContents::Markup(markdown(text)), range: cursor.analysis.own_range(span) })
}

fn of_name(analysis: &Analysis, name: &Occurrence) -> Option<String> {
    let text = analysis.written(name.span);
    let declared = |&target: &Span| of_declared(analysis, target);
    let mut entries = match (&name.detail, name.kind?) {
        (Detail::Builtin(builtin), _) => vec![Entry::of_row(None, builtin.row()).markdown()],
        (Detail::Predefined(system), _) => vec![Entry::of_type(system.into()).markdown()],
        (Detail::BuiltinBox(name), _) => vec![Entry::of_type(name).markdown()],
        (Detail::LeadsTo(target), _) => {
            let file = || Some(plain(&analysis.place(*target)?.0.path.to_string_lossy()));
            Vec::from_iter(declared(target).into_iter().chain(file()))
        }
        (_, Kind::Variable) if name.targets.is_empty() => {
            vec![typed(text, analysis.types().receiver(name.span)?, analysis)]
        }
        (_, Kind::Enum | Kind::Variant) if name.targets.is_empty() => vec![code_block(built_in_enum(text))],
        (_, kind @ (Kind::Variable | Kind::Parameter)) => {
            let guess =
                analysis.types().variables.get(name.targets.first()?).map_or(Guess::UNKNOWN, |it| it.guess);
            vec![typed(
                &format!("{}{text}", if kind == Kind::Variable { "local " } else { "" }),
                guess,
                analysis,
            )]
        }
        (Detail::Member(site), _) => {
            let rows =
                site.rows().into_iter().map(|(receiver, row)| Entry::of_row(Some(receiver), row).markdown());
            // An instance has a built-in method only where its box declares none.
            let is_hidden = site.is_certain() && !name.targets.is_empty();
            name.targets
                .iter()
                .take(MAX_ENTRIES)
                .filter_map(declared)
                .chain(rows.filter(|_| !is_hidden))
                .collect()
        }
        _ if name.is_declaration() => Vec::from_iter(declared(&name.span)),
        _ => name.targets.iter().filter_map(declared).collect(),
    };
    entries.dedup();
    entries.truncate(MAX_ENTRIES);
    (!entries.is_empty()).then(|| entries.join("\n\n---\n\n"))
}

/// The declaration of the built-in enum that has this name or this variant.
fn built_in_enum(name: &str) -> &'static str {
    match name {
        "Result" | "Ok" | "Err" => "enum Result<T, E> { Ok(T), Err(E) }",
        _ => "enum Option<T> { None, Some(T) }",
    }
}

fn of_declared(analysis: &Analysis, name: Span) -> Option<String> {
    let (declared, types) = (analysis.declared(), analysis.types());
    let entry = Entry::declared(analysis, name);
    let symbol = Symbol::new(analysis.written(name));
    let has_it = |(_, it): &(_, &BoxType)| it.fields.get(&symbol).is_some_and(|field| field.span == name);
    let owners = Vec::from_iter(declared.boxes.iter_enumerated().filter(has_it));
    if let Some((_, eldest)) = owners.iter().min_by_key(|(_, owner)| owner.lookup_order.len()) {
        let guesses = owners.iter().filter_map(|&(id, _)| types.fields.get(&(id, symbol)).copied());
        let guess = guesses.reduce(Guess::or).unwrap_or(Guess::UNKNOWN);
        let text = match &entry {
            Some(entry) if entry.label.contains(':') => code_block(&entry.label),
            _ => typed(&format!("{}.{symbol}", eldest.name), guess, analysis),
        };
        return Some(
            format!("{text}\n\n{}", entry.map(|it| it.doc).unwrap_or_default()).trim_end().to_owned(),
        );
    }
    let mut entry = entry?;
    let function = declared.functions.position(|it| it.span == name && !it.is_glue);
    let result =
        function.and_then(|id| types.results[id].describe(declared)).filter(|result| result != "null");
    if let Some(result) = result.filter(|_| entry.label.ends_with(')')) {
        entry.label += &format!(": {result}");
    }
    Some(entry.markdown())
}

fn typed(subject: &str, guess: Guess, analysis: &Analysis) -> String {
    match guess.describe(analysis.declared()) {
        Some(ty) if guess.is_certain() => code_block(&format!("{subject}: {ty}")),
        Some(ty) => {
            code_block(&format!("{subject}: {ty}")) + "\n\nAs far as the code shows; it may hold other types."
        }
        None => code_block(subject) + "\n\nIts type is unknown.",
    }
}

fn of_me(cursor: &Cursor) -> Option<(Span, String)> {
    let analysis = &cursor.analysis;
    let node = *analysis.tree(FileId::ENTRY).path_to(cursor.position()).last()?;
    let guess = analysis.types().receiver(node.span())?;
    Some((node.span(), typed(node.text(), guess, analysis)))
}

fn of_loop(workspace: &mut Workspace, cursor: &Cursor) -> Option<(Span, String)> {
    let rules = workspace.projects.rules(&cursor.analysis.entry().path, &mut workspace.files);
    let (loops, position) = (cursor.analysis.loops(&rules.set, workspace.pipeline), cursor.position());
    let report = loops.reports.iter().find(|it| (it.span.start..=it.span.end).contains(&position))?;
    Some((report.span, loop_card(report, &rules.set)))
}

/// In Markdown.
pub fn loop_card(LoopReport { contract, decision, .. }: &LoopReport, rules: &RuleSet) -> String {
    let RoutingDecision { pattern, rule, rewritten_by, notes, missing_caps, .. } = decision;
    let list = |items: Vec<String>| {
        if items.is_empty() { "none".into() } else { format!("`{}`", items.join("`, `")) }
    };
    let explained = |name: &String| {
        let doc = rules.find(name).map_or("", |rule| rule.doc());
        if doc.is_empty() { format!("`{name}`") } else { format!("`{name}`: {doc}") }
    };
    let mut facts = vec![
        format!("Carriers: {}", list(contract.carriers.iter().map(ToString::to_string).collect())),
        format!("Exits: {}", list(contract.exits().into_iter().map(String::from).collect())),
    ];
    facts.extend(
        rule.iter().filter(|it| !rewritten_by.contains(it)).map(|it| format!("Named by {}", explained(it))),
    );
    facts.extend(rewritten_by.iter().map(|it| format!("Rewritten by {}", explained(it))));
    facts.extend(notes.iter().map(|note| format!("Note: {note}")));
    if rewritten_by.is_empty() {
        facts.push(match missing_caps.first() {
            Some(miss) => format!("Not rewritten. The nearest miss is `{}`: {}", miss.rule, miss.reason),
            None => "Not rewritten.".into(),
        });
    }
    let title =
        pattern.as_ref().map_or("no pattern".into(), |pattern| format!("pattern **{}**", plain(pattern)));
    facts
        .iter()
        .fold(format!("Loop with {title}\n"), |card, fact| card + "\n- " + &plain(&fact.replace('\n', " ")))
}
