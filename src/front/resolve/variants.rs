//! Making enum values.

use super::{
    body::Resolver,
    data::{EnumId, Variant},
    data_use::Path,
    mentions::Meaning,
    records::plain_value,
};
use crate::{
    base::{diagnostic::Diagnostic, source::Span, symbol::Symbol},
    front::syntax::{Node, Nodes, Rule},
    ir::{
        declarations::{BoxId, BoxKind, BoxType, Field, payload_field},
        steptree::{Expr, ExprKind},
    },
};

impl Variant<'_> {
    /// As a pattern or a value of it is written.
    pub fn spelling(&self, name: &str) -> String {
        match self.payload_count {
            0 => name.into(),
            count if self.fields.is_empty() => format!("{name}({})", vec!["_"; count].join(", ")),
            _ => format!("{name} {{ {} }}", Vec::from_iter(self.fields.keys().copied()).join(", ")),
        }
    }
}

impl<'a> Resolver<'a, '_> {
    /// The box of the enum's variant at that index.
    pub fn variant_box(&mut self, of: EnumId, index: usize) -> BoxId {
        let (declared, boxes) = (&self.outline.enums[of], &mut self.output.program.declarations.boxes);
        let first = declared.first_box.get().unwrap_or_else(|| {
            let first = boxes.next_idx();
            for (name, variant) in &declared.variants {
                let field = |index| match variant.fields.get_index(index) {
                    Some((label, &span)) => (payload_field(label), span),
                    None => (payload_field(index), variant.span),
                };
                let fields = (0..variant.payload_count).map(field);
                boxes.push(BoxType {
                    kind: BoxKind::Variant,
                    lookup_order: vec![boxes.next_idx()],
                    fields: fields
                        .map(|(name, span)| (name, Field { span, is_weak: false, is_declared: true }))
                        .collect(),
                    ..BoxType::empty(Symbol::new(&format!("{}::{name}", declared.name)), variant.span)
                });
            }
            first
        });
        declared.first_box.set(Some(first));
        BoxId::new(first.index() + index)
    }

    /// The index of the variant. If the enum has none of that name, it reports an error.
    pub fn variant_index(&mut self, of: EnumId, name: &str, span: Span) -> Option<usize> {
        let declared = &self.outline.enums[of];
        let index = declared.variants.get_index_of(name);
        index.inspect(|&index| self.mention(span, Meaning::Data(declared.variants[index].span)));
        if index.is_none() {
            let error =
                Diagnostic::error(span, format!("the enum `{}` has no variant `{name}`", declared.name));
            let known = || declared.variants.keys().copied();
            let all = format!("its variants are {}", listed(known()));
            self.error(error.with_suggestions(name, known()).with_help(all));
        }
        index
    }

    /// `Enum::Variant`, with the arguments or fields that come next.
    pub fn variant_value(
        &mut self,
        path: Path<'a>,
        name: Node<'a>,
        nodes: &mut Nodes<'a>,
        piped: &mut Option<Expr>,
    ) -> Expr {
        let (span, given) = (name.span(), nodes.accept(Rule::inits).map(|inits| self.inits(inits)));
        let arguments =
            if given.is_none() { self.call_arguments(nodes, piped) } else { None }.unwrap_or_default();
        let Some(of) = self.enum_at(path, name.text()) else {
            let operands =
                given.into_iter().flatten().map(|(_, (_, value))| value).chain(arguments).collect();
            return self.unknown_data("enum", path, operands, "`A::b()` is not supported; write `A.b()`");
        };
        let Some(given) = given else { return self.variant(of, name.text(), arguments, span) };
        let Some(index) = self.variant_index(of, name.text(), span) else { return Expr::null(span) };
        let (variant, owner) =
            (&self.outline.enums[of].variants[index], format!("{}::{}", path.text(), name.text()));
        if variant.fields.is_empty() {
            let error = Diagnostic::error(span, format!("`{owner}` has no named fields"));
            return self.error(error.with_help(format!("write `{}`", variant.spelling(&owner))));
        }
        self.mention_fields(&given, |field| variant.fields.get(field).copied());
        let fields = Vec::from_iter(variant.fields.keys().copied());
        self.in_declared_order(&owner, &fields, given, span, |this, values| {
            this.variant(of, name.text(), values, span)
        })
    }

    pub fn variant(&mut self, of: EnumId, name: &str, mut payloads: Vec<Expr>, span: Span) -> Expr {
        let Some(index) = self.variant_index(of, name, span) else { return Expr::null(span) };
        let declared = &self.outline.enums[of];
        let (variant, owner) = (&declared.variants[index], || format!("{}::{name}", declared.name));
        if payloads.len() != variant.payload_count {
            let (count, plural) = (variant.payload_count, if variant.payload_count == 1 { "" } else { "s" });
            let message = format!("`{}` has {count} payload{plural}, not {}", owner(), payloads.len());
            let help = format!("its form is `{}`", variant.spelling(&owner()));
            return self.error_over(payloads, Diagnostic::error(span, message).with_help(help));
        }
        if declared.is_built_in && name == "Some" {
            let refusal = Expr::refusal("`Option::Some` needs a value", Expr::null(span), span);
            payloads[0] = ExprKind::Coalesce(Box::new([payloads[0].take(), refusal])).at(span);
        }
        plain_value(self.variant_box(of, index), payloads, span)
    }

    /// `none` and `some(x)`, for a name that means nothing else.
    pub fn option(&mut self, variant: &str, payloads: Vec<Expr>, span: Span) -> Expr {
        match self.outline.option(self.file) {
            Some(option) => self.variant(option, variant, payloads, span),
            None => self.error(Diagnostic::error(span, "a rule cannot use an enum")),
        }
    }
}

/// Names in a message. A long list is cut.
pub fn listed<T: AsRef<str>>(names: impl ExactSizeIterator<Item = T>) -> String {
    const MOST: usize = 40;
    let more = names.len().saturating_sub(MOST);
    let shown = Vec::from_iter(names.take(MOST).map(|name| format!("`{}`", name.as_ref()))).join(", ");
    if more == 0 { shown } else { format!("{shown} and {more} more") }
}
