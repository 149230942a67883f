//! Operands that start with the name of an enum, a record, a brand or a table.

use super::{
    body::Resolver,
    data::{Data, EnumId},
};
use crate::{
    base::diagnostic::Diagnostic,
    front::syntax::{Node, Nodes, Rule},
    ir::{declarations::BoxId, steptree::Expr},
};

/// `Name` or `Alias.Name`.
#[derive(Clone, Copy)]
pub struct Path<'a> {
    pub alias: Option<Node<'a>>,
    pub name: Node<'a>,
}

impl<'a> Path<'a> {
    /// Takes the one or two names at the front.
    pub fn read(parts: &mut Nodes<'a>) -> Path<'a> {
        let first = parts.required();
        match parts.accept(Rule::name) {
            Some(name) => Path { alias: Some(first), name },
            None => Path { alias: None, name: first },
        }
    }

    pub fn text(self) -> String {
        self.alias.map_or(self.name.text().into(), |alias| format!("{}.{}", alias.text(), self.name.text()))
    }
}

fn needs_data(node: Node) -> bool {
    matches!(node.rule, Rule::variant_name | Rule::inits)
}

impl<'a> Resolver<'a, '_> {
    /// Takes the suffixes that belong to the use, if `first` starts one.
    #[inline]
    pub fn data_use(
        &mut self,
        first: Node<'a>,
        nodes: &mut Nodes<'a>,
        piped: &mut Option<Expr>,
    ) -> Option<Expr> {
        let mut after_field = nodes.clone();
        let field = after_field.accept(Rule::field);
        if after_field.peek().is_some_and(needs_data) {
            *nodes = after_field;
            let path =
                field.map_or(Path { alias: None, name: first }, |name| Path { alias: Some(first), name });
            let suffix = nodes.required();
            return Some(match suffix.rule {
                Rule::inits => self.record_literal(path, suffix),
                _ => self.variant_value(path, suffix.children().required(), nodes, piped),
            });
        }
        if self.outline.data_named.is_empty() || self.scopes.sees(first.text()) {
            return None;
        }
        let aliased = |name: Node<'a>| {
            Some((name, self.outline.data_under_alias(self.file, first.text(), name.text())?))
        };
        let (name, data, mut rest) = match field.and_then(aliased) {
            Some((name, data)) => (name, data, after_field),
            None => (first, self.outline.find_data(self.file, first.text())?, nodes.clone()),
        };
        if nodes.peek().is_some_and(|next| next.rule == Rule::arguments) && self.has_own_method(first.text())
        {
            return None;
        }
        self.mention_data(name, data);
        let value = match data {
            Data::Brand => self.brand_use(name, &mut rest, piped),
            Data::Table(table, length) => self.table_use(name, table, length, &mut rest),
            Data::Enum(_) | Data::Record(_) => None,
        };
        let value = value.unwrap_or_else(|| self.not_a_value(name, data, rest.clone().accept(Rule::field)));
        *nodes = rest;
        Some(value)
    }

    /// `member` is what follows a `.` after the name.
    pub fn not_a_value(&mut self, name: Node, data: Data, member: Option<Node>) -> Expr {
        self.mention_data(name, data);
        let (span, name) = (name.span(), name.text());
        let (what, advice) = match data {
            Data::Enum(id) => {
                let variant =
                    member.map(Node::text).or(self.outline.enums[id].variants.keys().next().copied());
                ("an enum", format!("`{name}::{}`", variant.unwrap_or("Variant")))
            }
            Data::Record(_) => ("a record", format!("`{name} {{ field: … }}` or `new {name}(…)`")),
            Data::Brand => ("a brand", format!("`{name}(x)` or `{name}.unwrap(x)`")),
            Data::Table(..) => ("a constant table", format!("`{name}[i]` or `{name}.length()`")),
        };
        let message = format!("`{name}` is {what}, which is not a value: write {advice}");
        match data {
            Data::Table(..) => self.error(Diagnostic::error(span, message)),
            _ => self.name_error(message, Vec::new(), span, |_, error| error),
        }
    }

    pub fn enum_at(&mut self, path: Path, variant: &str) -> Option<EnumId> {
        let found = match path.alias {
            Some(alias) => self.outline.enum_named(self.file, Some(alias.text()), path.name.text()),
            None => self.outline.enum_of_variant(self.file, path.name.text(), variant),
        };
        found.inspect(|&id| self.mention_data(path.name, Data::Enum(id)))
    }

    pub fn record_at(&self, path: Path) -> Option<BoxId> {
        let pick = |data| if let Data::Record(id) = data { Some(id) } else { None };
        match path.alias {
            Some(alias) => {
                self.outline.data_under_alias(self.file, alias.text(), path.name.text()).and_then(pick)
            }
            None => self.outline.nearest_data(self.file, path.name.text(), pick).map(|(_, id)| id),
        }
    }

    /// A name error for a path that should name an enum or a record. `advice` is for one that names a box.
    pub fn unknown_data(&mut self, what: &str, path: Path, operands: Vec<Expr>, advice: &str) -> Expr {
        let (text, name) = (path.text(), path.name.text());
        let article = if what == "enum" { "an" } else { "a" };
        if self.outline.find_box(self.file, name).is_some() {
            let message = format!("`{text}` is a box, not {article} {what}: {advice}");
            return self.name_error(message, operands, path.name.span(), |_, error| error);
        }
        let message = self.outline.blame_lost_imports(self.file, format!("unknown {what} `{text}`"), &text);
        self.name_error(message, operands, path.name.span(), |this, error| {
            let known = this.outline.data_named.keys().copied().chain(["Option", "Result"]);
            error.with_suggestions(name, known).with_help(format!("declare it: `{what} {name} {{ … }}`"))
        })
    }
}
