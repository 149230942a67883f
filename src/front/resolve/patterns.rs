//! Patterns that name variants or types, and the check that each can fit something.

use super::{
    body::Resolver,
    data::{EnumId, Variant},
    data_use::Path,
    mentions::Meaning,
};
use crate::{
    base::{diagnostic::Diagnostic, symbol::Symbol},
    front::syntax::{Node, Rule},
    ir::{
        declarations::payload_field,
        steptree::{Expr, Pattern, Variants},
    },
};

/// One alternative of a pattern.
struct Written<'a> {
    of: Option<Path<'a>>,
    name: Node<'a>,
    payloads: Option<Node<'a>>,
}

/// For each alternative of a pattern, the variants that it fits: an enum and an index.
pub type Fits = Vec<Vec<(EnumId, usize)>>;

/// What the patterns of one `match` or `guard let` have in common.
pub struct Subject {
    pub value: Expr,
    /// Unset if a pattern `N(v)` names a box, or if the file's imports are not loaded.
    pub is_checked: bool,
}

impl<'a> Written<'a> {
    fn read(pattern: Node<'a>) -> Written<'a> {
        let mut parts = pattern.children();
        let path = Path::read(&mut parts);
        match parts.accept(Rule::variant_name) {
            Some(name) => {
                Written { of: Some(path), name: name.children().required(), payloads: parts.next() }
            }
            None => Written { of: None, name: path.name, payloads: parts.next() },
        }
    }

    fn parts(&self) -> impl Iterator<Item = Node<'a>> + use<'a> {
        self.payloads.into_iter().flat_map(Node::children)
    }

    /// Each name that it binds, with the field that holds the payload.
    fn bindings(&self) -> impl Iterator<Item = (Node<'a>, Symbol)> + use<'a> {
        self.parts().enumerate().map(|(index, part)| {
            match part.children().peek().zip(part.children().last()) {
                Some((field, binding)) => (binding, payload_field(field.text())),
                None => (part, payload_field(index)),
            }
        })
    }

    /// Whether it is `N(v)`, which also tests for a type.
    fn may_mean_type(&self) -> bool {
        self.of.is_none() && self.parts().map(|part| part.rule).eq([Rule::name])
    }

    fn fits(&self, variant: &Variant) -> bool {
        match self.payloads.map(|list| list.rule) {
            Some(Rule::field_names) => {
                variant.fields.len() == variant.payload_count
                    && self.parts().all(|part| variant.fields.contains_key(part.children().required().text()))
            }
            _ => variant.fields.is_empty() && variant.payload_count == self.parts().count(),
        }
    }
}

impl<'a> Resolver<'a, '_> {
    pub fn subject(&self, value: Expr, mut alternatives: impl Iterator<Item = Node<'a>>) -> Subject {
        let names_box =
            |it: Written| it.may_mean_type() && self.outline.boxes_named.contains_key(it.name.text());
        Subject {
            value,
            is_checked: self.has_imports && !alternatives.any(|it| names_box(Written::read(it))),
        }
    }

    /// Declares the bindings.
    pub fn variant_pattern(&mut self, alternatives: &[Node<'a>], subject: &mut Subject) -> (Pattern, Fits) {
        let written = Vec::from_iter(alternatives.iter().map(|&it| Written::read(it)));
        let fits: Fits = written.iter().map(|it| self.fitting_variants(it, subject)).collect();
        let as_types = written.iter().zip(&fits).filter(|(it, fits)| {
            it.may_mean_type() && (fits.is_empty() || self.outline.is_type_name(it.name.text()))
        });
        let types = Vec::from_iter(as_types.map(|(it, _)| Symbol::new(it.name.text())));
        let boxes = Vec::from_iter(fits.iter().flatten().map(|&(of, index)| self.variant_box(of, index)));

        // In a test for a type, `_` is a name like any other.
        let binds_blank = written.len() == 1 && !types.is_empty();
        let mut bindings = Vec::new();
        for (name, field) in
            written.iter().flat_map(Written::bindings).filter(|it| binds_blank || it.0.text() != "_")
        {
            if written.len() > 1 {
                let error = Diagnostic::error(name.span(), "a pattern with alternatives cannot bind a name");
                self.error(error.with_help("write `_`, or give each alternative an arm of its own"));
            }
            bindings.push((self.declare(name), field));
        }
        let pattern = match (&boxes[..], &types[..], &bindings[..]) {
            ([], &[name], &[(binding, _)]) => Pattern::Type(name, binding),
            _ => Pattern::Variants(Box::new(Variants { boxes, types, bindings })),
        };
        (pattern, fits)
    }

    fn fitting_variants(&mut self, written: &Written<'a>, subject: &mut Subject) -> Vec<(EnumId, usize)> {
        let (outline, name, span) = (self.outline, written.name.text(), written.name.span());
        let mut enums = outline.enums_with_variant.get(name).map_or(&[][..], Vec::as_slice);
        let qualifier = written.of.and_then(|path| self.enum_at(path, name));
        match (written.of, &qualifier) {
            (Some(path), None) => {
                subject.value =
                    self.unknown_data("enum", path, vec![subject.value.take()], "test for it with `Box(v)`");
                return Vec::new();
            }
            (_, Some(of)) if self.variant_index(*of, name, span).is_none() => return Vec::new(),
            (_, Some(of)) => enums = std::slice::from_ref(of),
            (None, None) => {}
        }
        let named = || enums.iter().filter_map(|&of| Some((of, outline.enums[of].variants.get_full(name)?)));
        let fits =
            Vec::from_iter(named().filter(|(_, it)| written.fits(it.2)).map(|(of, (index, ..))| (of, index)));
        if self.output.mentions.is_some() {
            let meant =
                named().map(|(_, (.., variant))| variant).filter(|it| fits.is_empty() || written.fits(it));
            meant.for_each(|variant| self.mention_variant(written, variant));
        }
        let is_type_test = written.may_mean_type() && (enums.is_empty() || self.outline.is_type_name(name));
        if fits.is_empty() && subject.is_checked && !is_type_test {
            let error = match named().next() {
                Some((of, (_, _, variant))) => {
                    let form = variant.spelling(&format!("{}::{name}", outline.enums[of].name));
                    Diagnostic::error(span, format!("this pattern does not fit the variant `{name}`"))
                        .with_help(format!("its form is `{form}`"))
                }
                None => Diagnostic::error(span, format!("no enum has a variant `{name}`"))
                    .with_suggestions(name, outline.enums_with_variant.keys().copied())
                    .with_help("a bare name never binds; `_` takes every value"),
            };
            self.error(error);
        }
        fits
    }

    fn mention_variant(&mut self, written: &Written, variant: &Variant) {
        self.mention(written.name.span(), Meaning::Data(variant.span));
        for field in written.parts().filter_map(|part| part.children().peek()) {
            variant
                .fields
                .get(field.text())
                .inspect(|&&declared| self.mention(field.span(), Meaning::Data(declared)));
        }
    }
}
