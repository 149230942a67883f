//! Finds the reasons why a name may have uses that the search cannot know.

use super::line_of;
use crate::{
    base::source::Span,
    front::{
        modules::FileId,
        resolve::Meaning,
        syntax::{Rule, literal},
    },
    ir::{
        library::{Gives, Method, Receiver},
        op::Kind as ValueKind,
    },
    runtime::is_built_in_type,
    tools::lsp::{
        analysis::{
            Analysis,
            declarations::Kind,
            inference::{Access, Site},
            names::Occurrence,
        },
        features::uses::{Use, Uses, has_word},
        text::find_word,
    },
};

/// The methods that are called without being named.
const IMPLICIT_METHODS: [&str; 8] = ["birth", "pack", "init", "fini", "toString", "str", "stringify", "main"];
/// The entry point's box, the types with which a `catch` takes everything, and the built-in enums.
const SPECIAL_TYPES: [&str; 5] = ["Main", "Error", "Exception", "Option", "Result"];

pub struct Doubts<'a> {
    kind: Kind,
    old: &'a str,
    new: &'a str,
    /// The first reason to refuse.
    refusal: Option<String>,
    /// Whether a map may have an entry of that name, which reads as a field does.
    may_be_key: bool,
}

impl<'a> Doubts<'a> {
    pub fn new(kind: Kind, old: &'a str, new: &'a str) -> Self {
        let is_special = |name: &&str| match kind {
            _ if kind.is_runtime_type() => SPECIAL_TYPES.contains(name) || is_built_in_type(name),
            Kind::Function => *name == "main",
            Kind::Method => {
                IMPLICIT_METHODS.contains(name) || Receiver::Instance.method_names().any(|it| it == *name)
            }
            _ => false,
        };
        let special = [old, new].into_iter().find(is_special);
        let refusal =
            special.map(|name| format!("the language gives the name `{name}` a meaning of its own"));
        Doubts { kind, old, new, refusal, may_be_key: false }
    }

    /// Gives whether the rename may still go ahead. The spans of `name` are used only for a variable, whose own program
    /// is the only one inspected.
    pub fn inspect(&mut self, analysis: &Analysis, name: &Occurrence) -> bool {
        if self.refusal.is_none() {
            self.refusal = self.in_broken_code(analysis, name).or_else(|| self.at_run_time(analysis));
        }
        self.refusal.is_none()
    }

    fn in_broken_code(&self, analysis: &Analysis, name: &Occurrence) -> Option<String> {
        let is_variable = matches!(self.kind, Kind::Variable | Kind::Parameter);
        let files = if is_variable || self.kind == Kind::Alias { 1 } else { analysis.sources.len() };
        analysis.sources.iter().take(files).find_map(|source| {
            if let Some((_, error)) = source.errors().first().filter(|_| source.is_unreadable()) {
                return Some(format!("{}: {}", line_of(source, 0), error.message));
            }
            let mut damage = source.damage();
            if is_variable && let Some((_, declared)) = analysis.place(name.targets[0]) {
                // Only a top-level variable is seen outside the item that declares it.
                let item = source.tree().path_to(declared.start).first().copied();
                let function = source.function_around(declared.start).map(|span| source.offsets(span));
                let function = function.filter(|_| item.is_some_and(|item| !item.is_top_level_statement()));
                damage.retain(|damaged| {
                    function.as_ref().is_none_or(|it| it.start < damaged.end && damaged.start < it.end)
                });
            }
            let used = find_word(&source.text.string, self.old)
                .find(|at| damage.iter().any(|it| it.contains(at)))?;
            Some(format!("it stands at {}, in code with a syntax error", line_of(source, used)))
        })
    }

    /// Looks for the ways in which a running program can name a box or a member.
    fn at_run_time(&mut self, analysis: &Analysis) -> Option<String> {
        let line =
            |span| analysis.place(span).map(|(source, span)| line_of(source, source.offsets(span).start));
        if self.kind.is_runtime_type() {
            let (name, span) =
                [self.old, self.new].into_iter().find_map(|it| Some((it, spelt_as_data(analysis, it)?)))?;
            return Some(format!(
                "the String \"{name}\" at {} may be compared with the name of a type",
                line(span)?
            ));
        }
        if self.kind == Kind::Variant {
            // `none`, `some(x)` and `if some` use the variants of any enum that is called `Option`.
            let is_ours = |meaning| matches!(meaning, Meaning::Data(declared) if analysis.written(declared) == self.old);
            let (span, _) = analysis
                .mentions
                .iter()
                .find(|&&(at, it)| is_ours(it) && analysis.written(at) != self.old)?;
            return Some(format!("the code at {} uses it without naming it", line(*span)?));
        }
        if !self.kind.is_member() {
            return None;
        }
        let exposures =
            analysis.loaded.modules.iter().flat_map(|module| module.tree.find_all(Rule::exposure));
        let mut exposed = exposures.flat_map(|it| it.children()).filter(|_| self.kind == Kind::Method);
        if let Some(word) = exposed.find(|word| word.text() == self.old) {
            return Some(format!(
                "the `delegate` at {} passes calls of that name to any kind of value",
                line(word.span())?
            ));
        }
        let sites = &analysis.types().sites;
        self.may_be_key |= spelt_as_data(analysis, self.old).is_some()
            || self.kind != Kind::Method && sites.iter().any(may_compute_key);
        let is_ours = |name: &str| name == self.old || name == self.new;
        sites.iter().filter(|site| site.receiver.possible.may_be(ValueKind::Instance)).find_map(|site| {
            let name = site.name.as_str();
            let is_reflection = matches!(Method::named(name), Method::GET_FIELD | Method::SET_FIELD);
            if is_reflection
                && self.kind != Kind::Method
                && site.literal.is_none_or(|it| is_ours(it.as_str()))
            {
                return Some(format!("`{name}` at {} may be given its name as a String", line(site.span)?));
            }
            // Reading a field that an instance lacks gives null, so such a read may work today.
            if name == self.new && site.access == Access::Read && !site.is_certain() {
                return Some(format!("the `{name}` at {} may then be read from this box", line(site.span)?));
            }
            let is_unnamed_use = is_ours(name) && analysis.written(site.span) == "[";
            is_unnamed_use.then(|| {
                Some(format!("the code at {} may use `{name}` without naming it", line(site.span)?))
            })?
        })
    }

    /// The uses to rename.
    pub fn settle(self, uses: &Uses) -> Result<Vec<&Use>, String> {
        if let Some(reason) = self.refusal {
            return Err(reason);
        }
        if let Some((source, offset)) = &uses.hidden_by {
            let line = line_of(source, *offset);
            return Err(format!("a program that has the name too does not load past {line}"));
        }
        for used in uses.own().filter(|_| !self.kind.is_member()) {
            let line = || line_of(&used.source, used.offset);
            if matches!(self.kind, Kind::Variable) && used.targets.len() > 1 {
                return Err(format!(
                    "the pattern at {} names a field too; first write `{1}: {1}` there",
                    line(),
                    self.old
                ));
            }
            if !used.is_certain {
                return Err(format!(
                    "the pattern at {} fits something else too; first write its enum before it",
                    line()
                ));
            }
        }
        let declared = Vec::from_iter(uses.own().filter(|used| used.is_declaration && used.is_certain));
        let may_fit = |used: &&Use| {
            let fits = |own: &&Use| own.argument_count.zip(used.argument_count).is_none_or(|(a, b)| a == b);
            self.kind.is_member() && used.kind.is_some_and(Kind::is_member) && declared.iter().any(fits)
        };
        let unsure = Vec::from_iter(uses.alike.iter().filter(|used| !used.is_certain).filter(may_fit));
        if let Some(first) = unsure.first() {
            // If nothing else has the name, a use on any receiver either means this member or fails.
            let is_rival = |used: &&Use| used.is_declaration && used.is_certain && !uses.is_own(used);
            let rival = match uses.alike.iter().filter(is_rival).find(may_fit) {
                Some(other) => Some(format!("the one at {}", line_of(&other.source, other.offset))),
                None if Method::named(self.old) != Method::USER_DEFINED => Some("the built-in method".into()),
                None => self.may_be_key.then(|| "an entry of a map".into()),
            };
            if let Some(rival) = rival {
                let line = line_of(&first.source, first.offset);
                return Err(format!(
                    "the type of the receiver at {line} is not certain, so that use may mean {rival}"
                ));
            }
        }
        Ok(uses.own().filter(|used| used.is_certain || used.is_declaration).chain(unsure).collect())
    }
}

/// The first String literal or key of a map literal that is this name.
fn spelt_as_data(analysis: &Analysis, name: &str) -> Option<Span> {
    let in_file = |file: FileId| {
        let keys = analysis.tree(file).find_all(Rule::map).flat_map(|map| map.children());
        let strings =
            analysis.tree(file).nodes().filter(|it| matches!(it.rule, Rule::string | Rule::raw_string));
        let imports = &analysis.loaded.modules[file].import_spans;
        let mut data = strings.chain(keys.filter(|key| key.rule == Rule::word));
        data.find(|it| literal::string(*it) == name && !imports.contains(&it.span())).map(|it| it.span())
    };
    analysis
        .sources
        .iter_enumerated()
        .filter(|(_, source)| has_word(source, name))
        .find_map(|(file, _)| in_file(file))
}

fn may_compute_key(site: &Site) -> bool {
    let is_set = Method::named(site.name.as_str()) == Method::SET && site.access == Access::Call(2);
    let is_parse = site.rows().iter().any(|(_, row)| matches!(row.gives, Gives::Data(..)));
    is_parse || is_set && site.literal.is_none() && site.receiver.possible.may_be(ValueKind::Map)
}
