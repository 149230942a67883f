//! What each name in a file refers to. The resolver has recorded most; a member's depends on its receiver's type.

mod types;

use std::cell::OnceCell;

use smallvec::smallvec;

use super::{
    Analysis,
    declarations::{Declaration, Kind},
    inference::{Access, Site},
    members::Targets,
};
use crate::{
    base::{source::Span, symbol::Symbol},
    front::{
        modules::FileId,
        resolve::{self, Meaning, Member, Outline},
        syntax::{Node, Rule, words},
    },
    ir::{
        declarations::BoxId,
        library::{Builtin, SystemBox},
    },
};

pub struct Occurrence {
    pub span: Span,
    /// `None` if the name is unknown.
    pub kind: Option<Kind>,
    /// Empty for a built-in. A member's declaration also lists those that it overrides.
    pub targets: Targets,
    pub detail: Detail,
}

pub enum Detail {
    None,
    Member(Site),
    /// Of an interface. It does not say which boxes it speaks of.
    Signature,
    /// A part of a pattern that fits variants of several enums, or a type as well.
    Ambiguous,
    Builtin(Builtin),
    Predefined(SystemBox),
    BuiltinBox(&'static str),
    /// The box that an alias of another name stands for, or the start of an imported file.
    LeadsTo(Span),
}

impl Occurrence {
    pub fn is_declaration(&self) -> bool {
        self.targets.contains(&self.span)
    }

    /// Whether it cannot mean anything but its targets.
    pub fn is_certain(&self) -> bool {
        match &self.detail {
            Detail::Member(site) => site.is_certain(),
            Detail::Signature | Detail::Ambiguous => false,
            _ => true,
        }
    }
}

pub struct Names<'a> {
    pub analysis: &'a Analysis,
    outline: OnceCell<Outline<'a>>,
}

impl<'a> Names<'a> {
    pub fn new(analysis: &'a Analysis) -> Self {
        Names { analysis, outline: OnceCell::new() }
    }

    pub fn outline(&self) -> &Outline<'a> {
        self.outline.get_or_init(|| resolve::outline(&self.analysis.loaded.modules))
    }

    /// The name at an offset of the written text, or the one that ends there.
    pub fn at(&self, file: FileId, offset: usize) -> Option<Occurrence> {
        let (tree, position) = (self.analysis.tree(file), self.analysis.position(file, offset));
        let named = |position| self.of_path(file, &tree.path_to(position));
        named(position).or_else(|| named(position - 1).filter(|it| it.span.end == position))
    }

    /// Those of a file's names for whose text `is_wanted` holds, in source order.
    pub fn all(&self, file: FileId, is_wanted: impl Fn(&str) -> bool) -> Vec<Occurrence> {
        let (mut path, mut found) = (Vec::<Node>::new(), Vec::new());
        for node in self.analysis.tree(file).nodes() {
            while path.pop_if(|last| last.span().end <= node.span().start).is_some() {}
            path.push(node);
            if node.children().is_empty() && is_wanted(node.text()) {
                found.extend(self.of_path(file, &path));
            }
        }
        found
    }

    /// The name that a path of nodes leads to.
    pub fn of_path(&self, file: FileId, path: &[Node]) -> Option<Occurrence> {
        use Rule::*;
        let (&node, ancestors) = path.split_last()?;
        let (span, parent) = (node.span(), ancestors.last().copied());
        let is_import = parent.is_some_and(|parent| parent.rule == using);
        let is_name = matches!(node.rule, name | word | variable | field | optional_field);
        if !is_name && !is_import || self.analysis.written(span) != node.text() {
            return None;
        }
        let is_keyword = node.rule == variable && words::is_value(node.text());
        let (kind, targets, detail) = match parent.map(|parent| (parent.rule, parent)) {
            _ if is_keyword => return None,
            Some((map | attribute | rune_arguments | uses, _)) if node.rule == word => return None,
            Some((table, _)) if node.rule == word => (Some(Kind::Type), Targets::new(), Detail::None),
            // The first word of an exposure names a method of the field's value.
            Some((exposure, _)) if let Some(&site) = self.analysis.types().site(span) => self.member(site),
            Some((variant_pattern | field_name, _))
                if let Some(found) = self.in_pattern(file, node, ancestors) =>
            {
                found
            }
            Some((using, _)) if node.rule != name => self.import(file, span),
            Some((using, _)) => {
                self.alias(file, node).unwrap_or((Some(Kind::Alias), smallvec![span], Detail::None))
            }
            Some((type_name, written)) => self.in_type(file, node, written, ancestors),
            Some((function, declared))
                if node.rule == name && declared.child(word).is_some_and(|it| it.span() != span) =>
            {
                self.of_box(self.outline().files[file].boxes.get(node.text()).copied())
            }
            _ if let Some((_, found)) = self.analysis.declaration(span) => {
                self.declared(node, found, parent.is_some_and(|it| it.rule == signatures))
            }
            _ if let Some(found) = self.mentioned(file, node) => found,
            _ if let Some(known) = self.analysis.types().variables.get(&span) => (
                Some(if known.is_parameter { Kind::Parameter } else { Kind::Variable }),
                smallvec![span],
                Detail::None,
            ),
            _ if let Some(&site) = self.analysis.types().site(span) => self.member(site),
            Some((catch, _)) if node.rule == name => self.by_type_name(node.text()),
            Some((parameters, _)) => (Some(Kind::Parameter), smallvec![span], Detail::None),
            // The `Alias` of `Alias.B`.
            _ if matches!(node.rule, variable | name) => self.alias(file, node).unwrap_or_else(unknown),
            _ => unknown(),
        };
        Some(Occurrence { span, kind, targets, detail })
    }

    /// The variant or type that a pattern names without its enum, or a field in its braces.
    fn in_pattern(&self, file: FileId, node: Node, ancestors: &[Node]) -> Option<Found> {
        let parent = *ancestors.last()?;
        let is_label =
            parent.children().peek()?.span() == node.span() && parent.child(Rule::variant_name).is_none();
        is_label.then_some(())?;
        let fitting = self.mentioned(file, node);
        if parent.rule == Rule::field_name {
            let (kind, mut targets, detail) = fitting?;
            // `V { a }` names a field, and declares a variable too.
            let is_binding = node.rule == Rule::name;
            targets.insert_many(0, is_binding.then_some(node.span()));
            return Some((if is_binding { Some(Kind::Variable) } else { kind }, targets, detail));
        }
        let may_be_type = parent.child(Rule::payload_names).is_some_and(|list| list.children().count() == 1);
        match (fitting, may_be_type.then(|| self.by_type_name(node.text()))) {
            (Some((kind, variants, _)), Some((_, types, _))) if !types.is_empty() => {
                Some((kind, variants.into_iter().chain(types).collect(), Detail::Ambiguous))
            }
            (fitting, as_type) => fitting.or(as_type),
        }
    }

    fn mentioned(&self, file: FileId, node: Node) -> Option<Found> {
        let (analysis, span) = (self.analysis, node.span());
        let from_here = &analysis.mentions[analysis.mentions.partition_point(|&(at, _)| at < span)..];
        let mut meanings =
            from_here.iter().take_while(|&&(at, _)| at == span).map(|&(_, meaning)| meaning).peekable();
        Some(match *meanings.peek()? {
            Meaning::Variable(Span::NONE) => (Some(Kind::Variable), Targets::new(), Detail::None),
            Meaning::Data(_) => {
                let all = Vec::from_iter(
                    meanings.filter_map(|it| if let Meaning::Data(at) = it { Some(at) } else { None }),
                );
                let targets: Targets = all.iter().copied().filter(|&at| at != Span::NONE).collect();
                let is_enum = self.outline().find_enum(file, node.text()).is_some();
                let kind = self.kind_of(&targets).unwrap_or(if is_enum { Kind::Enum } else { Kind::Variant });
                let is_ambiguous = all.len() > 1 && matches!(kind, Kind::Variant | Kind::Payload);
                (Some(kind), targets, if is_ambiguous { Detail::Ambiguous } else { Detail::None })
            }
            Meaning::Variable(declared) => {
                let is_parameter =
                    analysis.types().variables.get(&declared).is_some_and(|it| it.is_parameter);
                (
                    Some(if is_parameter { Kind::Parameter } else { Kind::Variable }),
                    smallvec![declared],
                    Detail::None,
                )
            }
            Meaning::Box(id) if node.rule == Rule::field => self.of_box(Some(id)),
            Meaning::Box(id) => self.alias(file, node).unwrap_or_else(|| self.of_box(Some(id))),
            Meaning::Function(_) => {
                let declared = |meaning| match meaning {
                    Meaning::Function(id) => Some(analysis.declared().functions[id].span),
                    _ => None,
                };
                let targets: Targets = meanings.filter_map(declared).collect();
                (self.kind_of(&targets), targets, Detail::None)
            }
            Meaning::Builtin(builtin) => (Some(Kind::Function), Targets::new(), Detail::Builtin(builtin)),
            Meaning::Predefined(system) => (Some(Kind::Variable), Targets::new(), Detail::Predefined(system)),
        })
    }

    fn kind_of(&self, targets: &[Span]) -> Option<Kind> {
        // A field that is only assigned has no declaration.
        targets.first().map(|&first| self.analysis.declaration(first).map_or(Kind::Field, |(_, it)| it.kind))
    }

    fn member(&self, site: Site) -> Found {
        let targets = site.targets(self.analysis.types(), self.analysis.declared());
        let by_use = if matches!(site.access, Access::Call(_)) { Kind::Method } else { Kind::Field };
        (self.kind_of(&targets).or(Some(by_use)), targets, Detail::Member(site))
    }

    fn declared(&self, name: Node, declaration: &Declaration, is_signature: bool) -> Found {
        let (declared, symbol) = (self.analysis.declared(), Symbol::new(name.text()));
        let count = declaration.parameters.len();
        let mut targets: Targets = smallvec![name.span()];
        if is_signature {
            targets.extend(
                declared
                    .boxes
                    .iter()
                    .filter_map(|it| Some(declared.functions[it.method(symbol, count)?].span)),
            );
            return (Some(Kind::Method), targets, Detail::Signature);
        }
        let owner = self.owner_of(name.span(), declaration).filter(|_| declaration.kind.is_member());
        for ancestor in owner.iter().flat_map(|&id| &declared.boxes[id].lookup_order) {
            let own = &self.outline().boxes[*ancestor];
            targets.extend(match (declaration.kind, own.members.get(&symbol)) {
                (Kind::Method, _) => {
                    own.methods.get(&(symbol, count as u32)).map(|&id| declared.functions[id].span)
                }
                (_, Some(Member::Field(field))) => Some(field.span),
                (_, Some(&Member::Property(getter))) => Some(declared.functions[getter].span),
                (_, None) => None,
            });
        }
        targets.dedup();
        (Some(declaration.kind), targets, Detail::None)
    }

    /// The box that a member is declared in. `name` is the member's.
    fn owner_of(&self, name: Span, declaration: &Declaration) -> Option<BoxId> {
        let (file, (source, _)) = (self.analysis.file_of(name)?, self.analysis.place(name)?);
        self.outline().files[file].boxes.get(source.written(declaration.owner?)).copied()
    }
}

type Found = (Option<Kind>, Targets, Detail);

fn unknown() -> Found {
    (None, Targets::new(), Detail::None)
}
