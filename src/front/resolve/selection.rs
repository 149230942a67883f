//! `match`, `if some` and `guard`.

use rustc_hash::FxHashSet;

use super::{
    body::Resolver,
    expression::negated,
    patterns::{Fits, Subject},
    statement::Tail,
    variants::listed,
};
use crate::{
    base::{diagnostic::Diagnostic, source::Span},
    front::syntax::{Node, Nodes, Rule},
    ir::{
        declarations::payload_field,
        form::Form,
        steptree::{Arm, Expr, ExprKind, Guard, Match, Pattern, StepKind, Variants},
    },
};

impl<'a> Resolver<'a, '_> {
    pub fn match_value(&mut self, node: Node<'a>) -> Expr {
        let mut parts = node.children();
        let (value, written) = (self.expression(&mut parts), parts.required().children());
        let patterns = written.clone().filter_map(|arm| arm.child(Rule::variant_patterns));
        let mut subject = self.subject(value, patterns.flat_map(Node::children));
        let (mut arms, fits): (Vec<Arm>, Vec<Fits>) =
            written.map(|arm| self.scoped(|this| this.arm(arm, &mut subject))).unzip();
        if subject.is_checked {
            self.check_coverage(&arms, &fits, node.first_token());
        }
        arms.sort_by_key(|arm| matches!(arm.pattern, Pattern::Any));
        for arm in &arms {
            let tests = match &arm.pattern {
                Pattern::Literals(literals) => literals.len(),
                Pattern::Variants(variants) => variants.boxes.len() + variants.types.len(),
                Pattern::Any | Pattern::Type(..) => 1,
            };
            (0..tests.max(1)).for_each(|_| _ = self.link(arm.value.span));
        }
        ExprKind::Match(Box::new(Match { subject: subject.value, arms })).at(node.first_token())
    }

    fn arm(&mut self, arm: Node<'a>, subject: &mut Subject) -> (Arm, Fits) {
        let mut parts = arm.children();
        let written = parts.required();
        let (pattern, fits) = match written.rule {
            Rule::wildcard => (Pattern::Any, Fits::new()),
            Rule::variant_patterns => self.variant_pattern(&Vec::from_iter(written.children()), subject),
            _ => (self.literals(written.children()), Fits::new()),
        };
        let guard = parts.accept(Rule::guard).map(|guard| self.condition(&mut guard.children()));
        let span = parts.next_token();
        (Arm { pattern, guard, value: self.value_of(parts, span) }, fits)
    }

    fn literals(&mut self, mut parts: Nodes<'a>) -> Pattern {
        let mut literals = Vec::new();
        while !parts.is_empty() {
            let minus = parts.accept(Rule::minus);
            let literal = self.literal(parts.required());
            literals.push(minus.and_then(|_| negated(literal)).unwrap_or(literal));
        }
        Pattern::Literals(literals)
    }

    /// If all the arms fit some enums, those without a guard must name every variant of one of them.
    fn check_coverage(&mut self, arms: &[Arm], fits: &[Fits], span: Span) {
        let Some(first) = fits.iter().flatten().next().filter(|_| fits.iter().all(|arm| !arm.is_empty()))
        else {
            return;
        };
        let unguarded = arms.iter().zip(fits).filter(|(arm, _)| arm.guard.is_none());
        let named = FxHashSet::from_iter(unguarded.flat_map(|(_, fits)| fits.iter().flatten().copied()));
        let is_common = |of: &_| fits.iter().flatten().all(|fits| fits.iter().any(|(other, _)| other == of));
        let mut common = Vec::from_iter(first.iter().map(|&(of, _)| of).filter(is_common));
        // A declared enum hides the built-in one of its name, which comes last.
        let enums = &self.outline.enums;
        if let [declared @ .., last] = &common[..]
            && enums[*last].is_built_in
            && declared.iter().any(|&of| enums[of].name == enums[*last].name)
        {
            common.pop();
        }
        let gaps = common.into_iter().map(|of| {
            let variants = self.outline.enums[of].variants.iter().enumerate();
            let missing = variants.filter(|&(index, _)| !named.contains(&(of, index)));
            (of, Vec::from_iter(missing.map(|(_, (name, variant))| variant.spelling(name))))
        });
        if let Some((of, missing)) =
            gaps.min_by_key(|(_, missing)| missing.len()).filter(|it| !it.1.is_empty())
        {
            let name = self.outline.enums[of].name;
            let message = format!("this `match` on `{name}` misses {}", listed(missing.iter()));
            self.error(
                Diagnostic::error(span, message)
                    .with_help("add an arm without a guard for each, or an arm `_ => …`"),
            );
        }
    }

    /// `if some v = e { … } else …`, where `build` makes the value of a branch.
    pub fn if_some(&mut self, node: Node<'a>, mut build: impl FnMut(&mut Self, Node<'a>) -> Expr) -> Expr {
        let (mut parts, span) = (node.children(), node.first_token());
        let (name, start) = (parts.required(), parts.next_token());
        let (value, held) = (self.expression(&mut parts), self.hidden_variable("<option>"));
        let (binding, then) = self.scoped(|this| (this.declare(name), build(this, parts.required())));
        let otherwise = parts.next().map_or(Expr::null(span), |branch| build(self, branch));

        let Some(option) = self.outline.option(self.file) else {
            return self.error(Diagnostic::error(span, "a rule cannot use an enum"));
        };
        let arm = |pattern, value| Arm { pattern, guard: None, value };
        let mut arms = Vec::new();
        for (variant, bindings, value) in
            [("Some", vec![(binding, payload_field(0))], then), ("None", vec![], otherwise)]
        {
            let Some(index) = self.variant_index(option, variant, span) else { continue };
            let boxes = vec![self.variant_box(option, index)];
            arms.push(arm(
                Pattern::Variants(Box::new(Variants { boxes, types: Vec::new(), bindings })),
                value,
            ));
        }
        arms.push(arm(
            Pattern::Any,
            Expr::refusal("`if some` needs an Option", Expr::var(held, start), start),
        ));
        let selection = ExprKind::Match(Box::new(Match { subject: Expr::var(held, start), arms })).at(span);
        Expr::block(vec![StepKind::Local(held, value).at(span)], selection, span)
    }

    pub fn guard(&mut self, mut parts: Nodes<'a>) -> StepKind {
        self.lacks(Form::NoGuard);
        let written = parts.accept(Rule::variant_pattern);
        let value = if written.is_some() { self.expression(&mut parts) } else { self.condition(&mut parts) };
        let otherwise = self.block(parts.required(), Tail::Discard);
        let mut subject = self.subject(value, written.into_iter());
        let pattern = written.map(|pattern| self.variant_pattern(&[pattern], &mut subject).0);
        StepKind::Guard(Box::new(Guard { pattern, subject: subject.value, otherwise }))
    }
}
