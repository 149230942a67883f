//! What the name of a type, an alias or a module refers to, where the resolver does not say.

use smallvec::smallvec;

use super::{Detail, Found, Names, unknown};
use crate::{
    base::source::Span,
    front::{
        modules::FileId,
        resolve::Data,
        syntax::{Node, Rule},
    },
    ir::{declarations::BoxId, library::BuiltinBox},
    tools::lsp::analysis::{
        declarations::{Declaration, Kind},
        members::Targets,
    },
};

impl Names<'_> {
    fn of_data(&self, name: &str, data: Data) -> Found {
        let targets: Targets = self.outline().declarations_of(name, data).collect();
        (self.kind_of(&targets), targets, Detail::None)
    }

    pub(super) fn of_box(&self, id: Option<BoxId>) -> Found {
        id.map_or_else(unknown, |id| {
            (Some(Kind::Box), smallvec![self.analysis.declared().boxes[id].span], Detail::None)
        })
    }

    /// An alias that is spelt as its box is counts as a name of that box, and is renamed with it.
    pub(super) fn alias(&self, file: FileId, name: Node) -> Option<Found> {
        let outline = self.outline();
        let alias = self.analysis.loaded.modules[file].aliases.get(name.text())?;
        if outline.files[file].boxes.contains_key(name.text()) && name.span() != alias.span {
            return None;
        }
        if let Some(data) = outline.data_under_alias(file, name.text(), name.text()) {
            return Some(self.of_data(name.text(), data));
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

    pub(super) fn import(&self, file: FileId, target: Span) -> Found {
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
    pub(super) fn in_type(&self, file: FileId, word: Node, type_name: Node, ancestors: &[Node]) -> Found {
        let outline = self.outline();
        let is_first = word.span().start == type_name.span().start;
        let is_parent = ancestors.iter().rev().nth(1).is_some_and(|it| it.rule == Rule::parents);
        if let Some(alias) = self.alias(file, word).filter(|_| is_first) {
            return alias;
        }
        if let Some(data) = outline.data_of_type(file, type_name) {
            return self.of_data(word.text(), data);
        }
        let builtin = outline.builtin_box(file, word.text()).filter(|_| is_first && !is_parent);
        match (builtin, outline.box_of_type(file, type_name)) {
            (Some(builtin), _) => (Some(Kind::Box), Targets::new(), Detail::BuiltinBox(builtin.name)),
            (None, Some(id)) => self.of_box(Some(id)),
            (None, None) => self.by_declared_name(word.text()),
        }
    }

    /// A type that the compiler ignores, such as an interface or a type alias.
    fn by_declared_name(&self, name: &str) -> Found {
        for (file, source) in self.analysis.sources.iter_enumerated() {
            let is_it = |it: &&Declaration| {
                matches!(it.kind, Kind::Interface | Kind::Type) && source.written(it.name) == name
            };
            if let Some(declared) = source.declarations().iter().find(is_it) {
                let start = self.start_of(file).start + declared.name.start;
                return (Some(declared.kind), smallvec![Span::new(start, name.len())], Detail::None);
            }
        }
        (Some(Kind::Type), Targets::new(), Detail::None)
    }

    /// A `catch` and a pattern compare names when they run, so they mean every box of that name.
    pub(super) fn by_type_name(&self, name: &str) -> Found {
        let outline = self.outline();
        let boxes = outline
            .boxes_named
            .get(name)
            .into_iter()
            .flatten()
            .map(|&(_, id)| self.analysis.declared().boxes[id].span);
        let data = outline.data_named.get(name).into_iter().flatten();
        let data = data.filter(|it| matches!(it.data, Data::Enum(_) | Data::Record(_))).map(|it| it.span);
        let targets: Targets = boxes.chain(data).collect();
        let detail = BuiltinBox::named(name).map_or(Detail::None, |builtin| Detail::BuiltinBox(builtin.name));
        (self.kind_of(&targets).or(Some(Kind::Box)), targets, detail)
    }
}
