//! Turns a rule's assumptions into the test that runs before the loop, or refuses them.

use std::rc::Rc;

use super::{
    compile::Premise,
    explain::{Cause, Stage},
    matcher::{Fragment, Matcher},
    rewrite::Rewrite,
    types::{self, Assumed, Types},
};
use crate::ir::{
    op::{Kind, Op},
    steptree::{Expr, Node, VarId},
};

impl<'a> Matcher<'a> {
    /// The types that follow from the assumptions whose holes are bound so far.
    pub fn types(&mut self) -> Rc<Types> {
        let mut assumed = Assumed::new();
        for index in self.premises_in_order() {
            let known = assumed.len();
            if self.assume_kind(index, &mut assumed).is_err() {
                assumed.truncate(known);
            }
        }
        if let Some(types) = self.types.as_ref().filter(|types| types.assumed == assumed) {
            return types.clone();
        }
        let size = self.loop_size();
        self.spend(size);
        let types = Rc::new(Types::infer(assumed, &self.summary(), self.subject.variables));
        self.types.insert(types).clone()
    }

    /// The indices of the assumptions, with the `Int` ones last. `Int(x.length())` requires `x` to be a
    /// String, unless an earlier assumption made it an array or a map.
    fn premises_in_order(&self) -> impl Iterator<Item = usize> + use<'a> {
        let premises = self.rule.assume.iter().enumerate();
        let is_int = |(_, premise): &(usize, &Premise)| premise.kind == Some(Kind::Int);
        premises.clone().filter(move |it| !is_int(it)).chain(premises.filter(is_int)).map(|(index, _)| index)
    }

    fn assume_kind(&mut self, index: usize, assumed: &mut Assumed) -> Result<(), Cause<'a>> {
        let Premise { kind: Some(kind), code: ref snippet } = self.rule.assume[index] else { return Ok(()) };
        match self.fragment(snippet).and_then(Fragment::as_expr) {
            Some(value) if types::require(value, kind, assumed) => Ok(()),
            value => Err(Cause::new(value, "cannot be given that type by tests on variables")),
        }
    }

    /// The last stage of a match, once the guards hold: checks the assumptions and builds the rewrite.
    pub fn conclude(&mut self) -> Result<Option<Rewrite>, Stage<'a>> {
        let (mut assumed, mut tests) = (Assumed::new(), Vec::new());
        let span = self.subject.source.step.span;
        for index in self.premises_in_order() {
            let known = assumed.len();
            let checked =
                self.assume_kind(index, &mut assumed).and_then(|()| self.check_kept(&assumed[known..]));
            checked.map_err(|cause| Stage::Assumption { index, cause })?;
        }
        // A body-local does not exist before the loop, so it gets no test. `check_kept` has proved its kind.
        assumed.retain(|&(variable, _)| !self.summary().is_body_local(variable));
        tests.extend(
            assumed.iter().map(|&(it, kind)| Expr::op(Op::HasKind(kind), [Expr::var(it, span)], span)),
        );
        for (index, premise) in self.rule.assume.iter().enumerate() {
            if premise.kind.is_none() {
                let test = self.fragment(&premise.code).and_then(Fragment::as_expr);
                tests.push(self.entry_test(test).map_err(|cause| Stage::Assumption { index, cause })?);
            }
        }
        let Some(template) = &self.rule.rewrite else { return Ok(None) };
        if !self.rule.assume.is_empty() && self.summary().has_inner_loop {
            return Err(Stage::Rewrite(Cause::plain("a rule with `assume` applies only to innermost loops")));
        }
        let (steps, variables) = self.instantiate(template).map_err(Stage::Rewrite)?;
        Ok(Some(Rewrite { test: tests.into_iter().reduce(Expr::and), steps, variables }))
    }

    /// Checks that the loop cannot change the kinds of these variables.
    fn check_kept(&mut self, assumed: &[(VarId, Kind)]) -> Result<(), Cause<'a>> {
        let (types, summary) = (self.types(), self.summary());
        for &(variable, kind) in assumed {
            let read = || Some(self.keep(Expr::var(variable, self.subject.source.step.span)));
            if self.is_captured(variable) {
                return Err(Cause::new(read(), "is shared with a lambda, so any call could change its type"));
            }
            if types.kind(variable) != Some(kind) {
                return Err(Cause::new(read(), "is declared in the loop, where no test can reach it"));
            }
            if let Some(value) = types.unfit_write(variable, &summary) {
                return Err(Cause::new(
                    Some(value),
                    "is assigned to it in the loop, and may have another type",
                ));
            }
        }
        Ok(())
    }

    fn entry_test(&mut self, test: Option<&'a Expr>) -> Result<Expr, Cause<'a>> {
        let (types, summary) = (self.types(), self.summary());
        let condition = test.map(|test| test.clone().into_condition(test.span));
        let condition = condition.filter(|condition| types.analyse(condition).impurity.is_none());
        let condition = condition.ok_or(Cause::new(test, "is not pure, given the assumed types"))?;
        match Node::Expr(&condition).any(&mut |node| node.reads().iter().any(|&it| summary.is_body_local(it)))
        {
            true => Err(Cause::new(test, "reads a body-local, which does not exist before the loop")),
            false => Ok(condition),
        }
    }
}
