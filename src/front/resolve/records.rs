//! Making records: literals, `new` and `with`.

use super::{
    body::{Resolver, fail},
    data::{Data, INVARIANTS, repeated},
    data_use::Path,
    declare::Member,
    mentions::Meaning,
};
use crate::{
    base::{
        diagnostic::{Diagnostic, wrong_argument_count},
        source::Span,
        symbol::Symbol,
    },
    front::syntax::Node,
    ir::{
        declarations::{BoxId, OrderedMap},
        op::Op,
        steptree::{Expr, StepKind},
    },
};

/// The fields between braces, as they are written.
pub type Inits<'a> = OrderedMap<&'a str, (Span, Expr)>;

impl<'a> Resolver<'a, '_> {
    pub fn inits(&mut self, inits: Node<'a>) -> Inits<'a> {
        let mut given = Inits::default();
        for init in inits.children() {
            let mut parts = init.children();
            let name = parts.required();
            if given.insert(name.text(), (name.span(), self.expression(&mut parts))).is_some() {
                self.error(repeated("field", name));
            }
        }
        given
    }

    pub fn record_literal(&mut self, path: Path<'a>, inits: Node<'a>) -> Expr {
        let given = self.inits(inits);
        let Some(record) = self.record_at(path) else {
            return self.unknown_data("record", path, values_of(given), "make an instance with `new`");
        };
        let span = path.name.span();
        self.mention_data(path.name, Data::Record(record));
        let members = &self.outline.boxes[record].members;
        self.mention_fields(&given, |field| match members.get(&Symbol::new(field))? {
            Member::Field(field) => Some(field.span),
            Member::Property(_) => None,
        });
        let fields = Vec::from_iter(self.outline.boxes[record].members.keys().map(|field| field.as_str()));
        self.in_declared_order(path.name.text(), &fields, given, span, |this, values| {
            this.record(record, values, span)
        })
    }

    pub fn mention_fields(&mut self, given: &Inits, declared_at: impl Fn(&str) -> Option<Span>) {
        if let Some(mentions) = &mut self.output.mentions {
            mentions.extend(
                given.iter().filter_map(|(name, (span, _))| Some((*span, Meaning::Data(declared_at(name)?)))),
            );
        }
    }

    /// Evaluates the fields as they are written, and gives them to `make` as `owner` declares them.
    pub fn in_declared_order(
        &mut self,
        owner: &str,
        fields: &[&'a str],
        mut given: Inits<'a>,
        span: Span,
        make: impl FnOnce(&mut Self, Vec<Expr>) -> Expr,
    ) -> Expr {
        let missing = Vec::from_iter(fields.iter().copied().filter(|field| !given.contains_key(field)));
        if given.len() + missing.len() > fields.len()
            && let Some((name, &(span, _))) = given.iter().find(|(name, _)| !fields.contains(name))
        {
            let error = Diagnostic::error(span, format!("`{owner}` has no field `{name}`"));
            let known = format!("its fields are `{}`", fields.join("`, `"));
            let error = error.with_suggestions(name, missing).with_help(known);
            return self.error_over(values_of(given), error);
        }
        if !missing.is_empty() {
            let message = format!("this `{owner}` lacks `{}`", missing.join("`, `"));
            let error = Diagnostic::error(span, message).with_help("give every field a value");
            return self.error_over(values_of(given), error);
        }
        let mut steps = Vec::new();
        if !given.keys().eq(fields) {
            for (_, value) in given.values_mut() {
                let held = self.scopes.temporary();
                steps.push(StepKind::Local(held, std::mem::replace(value, Expr::var(held, span))).at(span));
            }
        }
        let made = make(self, fields.iter().map(|field| given[field].1.take()).collect());
        if steps.is_empty() { made } else { Expr::block(steps, made, span) }
    }

    /// `values` are in the order of declaration.
    pub fn record(&mut self, record: BoxId, values: Vec<Expr>, span: Span) -> Expr {
        let declared = &self.outline.boxes[record];
        if values.len() != declared.members.len() {
            let callee = format!("`new {}`", self.output.program.declarations.boxes[record].name);
            return fail(
                &wrong_argument_count(&callee, [declared.members.len()], values.len()),
                values,
                span,
            );
        }
        let made = plain_value(record, values, span);
        match declared.invariants {
            Some(invariants) => Expr::op(Op::Call(invariants), [made], span),
            None => made,
        }
    }

    /// `record with { … }`
    pub fn copy_with(&mut self, record: Expr, with: Node<'a>) -> Expr {
        let copy =
            self.inits(with.children().required()).into_iter().fold(record, |copy, (name, (span, value))| {
                self.linked(Expr::op(Op::With(Symbol::new(name)), [copy, value], span))
            });
        if !self.outline.has_record_invariants {
            return copy;
        }
        Expr::op(self.method_call(INVARIANTS), [copy], with.first_token())
    }
}

fn values_of(given: Inits) -> Vec<Expr> {
    given.into_values().map(|(_, value)| value).collect()
}

/// All the values without fields are alike, so one is enough.
pub fn plain_value(of: BoxId, fields: Vec<Expr>, span: Span) -> Expr {
    Expr::op(if fields.is_empty() { Op::Shared(of) } else { Op::Assemble(of) }, fields, span)
}
