//! What each name in a file refers to. The resolver has recorded most; a member's depends on its receiver's type.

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
        library::{Builtin, BuiltinBox, SystemBox},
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
            Detail::Signature => false,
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
            Some((map | attribute, _)) if node.rule == word => return None,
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
            Some((catch | variant_pattern, _)) if node.rule == name => self.by_type_name(node.text()),
            Some((parameters, _)) => (Some(Kind::Parameter), smallvec![span], Detail::None),
            // The `Alias` of `Alias.B`.
            _ => self.alias(file, node).filter(|_| node.rule == variable).unwrap_or_else(unknown),
        };
        Some(Occurrence { span, kind, targets, detail })
    }

    fn mentioned(&self, file: FileId, node: Node) -> Option<Found> {
        let (analysis, span) = (self.analysis, node.span());
        let from_here = &analysis.mentions[analysis.mentions.partition_point(|&(at, _)| at < span)..];
        let mut meanings =
            from_here.iter().take_while(|&&(at, _)| at == span).map(|&(_, meaning)| meaning).peekable();
        Some(match *meanings.peek()? {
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
        let targets = site.targets(self.analysis.declared());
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
        let owner = self.owner_of(name.span(), declaration);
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
    pub fn owner_of(&self, name: Span, declaration: &Declaration) -> Option<BoxId> {
        let (file, (source, _)) = (self.analysis.file_of(name)?, self.analysis.place(name)?);
        self.outline().files[file].boxes.get(source.written(declaration.owner?)).copied()
    }

    fn of_box(&self, id: Option<BoxId>) -> Found {
        id.map_or_else(unknown, |id| {
            (Some(Kind::Box), smallvec![self.analysis.declared().boxes[id].span], Detail::None)
        })
    }

    /// An alias that is spelt as its box is counts as a name of that box, and is renamed with it.
    fn alias(&self, file: FileId, name: Node) -> Option<Found> {
        let outline = self.outline();
        let alias = self.analysis.loaded.modules[file].aliases.get(name.text())?;
        if outline.files[file].boxes.contains_key(name.text()) && name.span() != alias.span {
            return None;
        }
        let leads_to = match outline.own_or_aliased_box(file, name.text()) {
            Some(id)
                if outline.boxes[id].file != file
                    && self.analysis.declared().boxes[id].name.as_str() == name.text() =>
            {
                return Some(self.of_box(Some(id)));
            }
            Some(id) => self.analysis.declared().boxes[id].span,
            None => self.start_of(alias.file),
        };
        Some((Some(Kind::Alias), smallvec![alias.span], Detail::LeadsTo(leads_to)))
    }

    fn import(&self, file: FileId, target: Span) -> Found {
        let module = &self.analysis.loaded.modules[file];
        let imported =
            module.import_spans.iter().position(|&span| span == target).map(|index| module.imports[index]);
        (
            Some(Kind::Module),
            Targets::new(),
            imported.map_or(Detail::None, |it| Detail::LeadsTo(self.start_of(it))),
        )
    }

    fn start_of(&self, file: FileId) -> Span {
        Span::new(self.analysis.tree(file).source().1.start, 0)
    }

    /// A word of a type's name: after `new` or `from`, or in an annotation.
    fn in_type(&self, file: FileId, word: Node, type_name: Node, ancestors: &[Node]) -> Found {
        let outline = self.outline();
        let is_first = word.span().start == type_name.span().start;
        let is_parent = ancestors.iter().rev().nth(1).is_some_and(|it| it.rule == Rule::parents);
        if let Some(alias) = self.alias(file, word).filter(|_| is_first) {
            return alias;
        }
        let builtin = outline.builtin_box(file, word.text()).filter(|_| is_first && !is_parent);
        match (builtin, outline.box_of_type(file, type_name)) {
            (Some(builtin), _) => (Some(Kind::Box), Targets::new(), Detail::BuiltinBox(builtin.name)),
            (None, Some(id)) => self.of_box(Some(id)),
            (None, None) => self.by_declared_name(word.text()),
        }
    }

    /// A type that the compiler ignores, such as an interface.
    fn by_declared_name(&self, name: &str) -> Found {
        for (file, source) in self.analysis.sources.iter_enumerated() {
            let is_it = |it: &&Declaration| it.kind == Kind::Interface && source.written(it.name) == name;
            if let Some(declared) = source.declarations().iter().find(is_it) {
                let start = self.start_of(file).start + declared.name.start;
                return (Some(declared.kind), smallvec![Span::new(start, name.len())], Detail::None);
            }
        }
        (Some(Kind::Box), Targets::new(), Detail::None)
    }

    /// A `catch` and a pattern compare names when they run, so they mean every box of that name.
    fn by_type_name(&self, name: &str) -> Found {
        let boxes = self.analysis.declared().boxes.iter().filter(|declared| declared.name.as_str() == name);
        let detail = BuiltinBox::named(name).map_or(Detail::None, |builtin| Detail::BuiltinBox(builtin.name));
        (Some(Kind::Box), boxes.map(|declared| declared.span).collect(), detail)
    }
}

type Found = (Option<Kind>, Targets, Detail);

fn unknown() -> Found {
    (None, Targets::new(), Detail::None)
}
