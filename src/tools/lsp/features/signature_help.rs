//! The parameters of the call that the cursor is in.

use lsp_types::{
    ParameterInformation, ParameterLabel, SignatureHelp, SignatureHelpParams, SignatureInformation,
};

use super::{Cursor, describe::Entry, documentation};
use crate::{
    base::source::Span,
    front::{
        modules::FileId,
        syntax::{Node, Rule},
    },
    ir::{declarations::BoxType, types::Type},
    tools::lsp::{
        analysis::{
            Analysis,
            declarations::{Kind, parameters_in},
            names::{Detail, Names, Occurrence},
        },
        workspace::Workspace,
    },
};

const MAX_SIGNATURES: usize = 12;

pub fn help(workspace: &mut Workspace, parameters: SignatureHelpParams) -> Option<SignatureHelp> {
    let cursor = Cursor::new(workspace, &parameters.text_document_position_params)?;
    let (analysis, position) = (&*cursor.analysis, cursor.position());
    let (tree, names) = (analysis.tree(FileId::ENTRY), Names::new(analysis));
    let path = tree.path_to(position);
    let is_call = |node: &Node| {
        node.rule == Rule::arguments && node.span().start < position && position < node.span().end
    };
    // The body of a lambda is no longer felt to be part of the call.
    let depth = path
        .iter()
        .rposition(|node| is_call(node) || node.rule == Rule::block)
        .filter(|&it| is_call(&path[it]))?;
    let (parent, arguments) = (*path[..depth].last()?, path[depth]);
    let earlier = Vec::from_iter(parent.children().take_while(|it| it.span().end <= arguments.span().start));
    let callee = match *earlier.last()? {
        written if matches!(written.rule, Rule::type_name | Rule::variant_name) => {
            written.children().filter(|it| it.rule == Rule::word).last()?
        }
        name => name,
    };
    let name = names.of_path(FileId::ENTRY, &tree.path_to(callee.span().start))?;
    let mut entries = entries(&names, &name, parent.rule == Rule::new);
    entries.dedup_by(|a, b| a.label == b.label);
    entries.truncate(MAX_SIGNATURES);

    let operand = earlier.iter().rposition(|it| it.rule == Rule::infix);
    let is_piped = operand.is_some_and(|at| earlier[at].text() == "|>" && earlier.len() - at <= 3);
    let active = commas_before(analysis, arguments, position) + usize::from(is_piped);
    let written = commas_before(analysis, arguments, arguments.span().end) + usize::from(is_piped);
    let fitting = entries.iter().position(|entry| entry.parameters.len() > written).unwrap_or(0);
    (!entries.is_empty()).then(|| SignatureHelp {
        signatures: entries.into_iter().map(signature).collect(),
        active_signature: Some(fitting as u32),
        active_parameter: Some(active as u32),
    })
}

/// Every overload that the name may call, since the arguments are not all there yet.
fn entries(names: &Names, name: &Occurrence, is_new: bool) -> Vec<Entry> {
    let analysis = names.analysis;
    let (declared, text) = (analysis.declared(), analysis.written(name.span));
    let methods = |owner: &BoxType, wanted: &[&str]| {
        let named = owner.methods.iter().filter(|((name, _), _)| wanted.contains(&name.as_str()));
        Vec::from_iter(named.filter_map(|(_, &id)| Entry::declared(analysis, declared.functions[id].span)))
    };
    let lambda = |ty: Type| lambda_entry(analysis, text, declared.functions[ty.function()?].span);
    match (&name.detail, name.kind) {
        (Detail::Builtin(builtin), _) => vec![Entry::of_row(None, builtin.row())],
        (Detail::BuiltinBox(name), _) => vec![Entry::of_type(name)],
        (Detail::Member(site), _) => {
            let own = site
                .candidates(analysis.types())
                .into_iter()
                .flat_map(|id| methods(&declared.boxes[id], &[text]));
            own.chain(site.rows().into_iter().map(|(receiver, row)| Entry::of_row(Some(receiver), row)))
                .collect()
        }
        (detail, kind) if is_new && kind != Some(Kind::Record) => {
            let is_it = |it: &&BoxType| {
                name.targets.contains(&it.span) || matches!(detail, Detail::LeadsTo(to) if *to == it.span)
            };
            declared
                .boxes
                .iter()
                .filter(is_it)
                .flat_map(|it| methods(it, &["birth", "pack", "init"]))
                .collect()
        }
        (_, Some(Kind::Variable | Kind::Parameter)) => {
            let known = name.targets.first().and_then(|it| analysis.types().variables.get(it));
            Vec::from_iter(known.and_then(|it| lambda(it.guess.seen)))
        }
        (_, Some(Kind::Function)) => {
            let overloads = names.outline().find_functions(FileId::ENTRY, text).into_iter();
            overloads.filter_map(|it| Entry::declared(analysis, declared.functions[it.id].span)).collect()
        }
        _ => name.targets.iter().filter_map(|&target| Entry::declared(analysis, target)).collect(),
    }
}

/// `start` is the span of the lambda's signature.
fn lambda_entry(analysis: &Analysis, name: &str, start: Span) -> Option<Entry> {
    let path = analysis.tree(analysis.file_of(start)?).path_to(start.start);
    let list = path.iter().rev().find_map(|node| node.child(Rule::parameters));
    let parameters =
        Vec::from_iter(parameters_in(list).into_iter().map(|it| analysis.written(it).to_owned()));
    Some(Entry { label: format!("{name}({})", parameters.join(", ")), parameters, doc: String::new() })
}

/// Commas have no nodes: those of the list are the ones in no child and no comment.
fn commas_before(analysis: &Analysis, list: Node, position: u32) -> usize {
    let comments = analysis.tree(FileId::ENTRY).comments().map(|(_, span)| span);
    let mut others = Vec::from_iter(
        list.children().map(Node::span).chain(comments.filter(|it| it.start > list.span().start)),
    );
    others.sort();
    let (mut others, mut covered) = (others.into_iter().peekable(), 0);
    let commas = list.text().match_indices(',').map(|(at, _)| list.span().start + at as u32);
    let is_own = |&comma: &u32| {
        while let Some(span) = others.next_if(|span| span.start <= comma) {
            covered = covered.max(span.end);
        }
        comma >= covered
    };
    commas.take_while(|&comma| comma < position).filter(is_own).count()
}

/// The parameters are given by their offsets, since a name may occur twice in the label.
fn signature(Entry { label, parameters, doc }: Entry) -> SignatureInformation {
    let units = |end: usize| label[..end].encode_utf16().count() as u32;
    let mut end = label.find(['(', '{']).unwrap_or(0);
    let parameters = parameters.iter().filter_map(|parameter| {
        let start = end + label[end..].find(parameter)?;
        end = start + parameter.len();
        Some(ParameterInformation {
            label: ParameterLabel::LabelOffsets([units(start), units(end)]),
            documentation: None,
        })
    });
    let parameters = Some(parameters.collect());
    SignatureInformation { label, documentation: documentation(&doc), parameters, active_parameter: None }
}
