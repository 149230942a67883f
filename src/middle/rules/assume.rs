//! Turns a rule's assumptions into the test that runs before the loop, or refuses them.

use std::rc::Rc;

use super::{
    compile::Premise,
    explain::{Cause, Stage},
    matcher::{Fragment, Matcher, Subject},
    places::Place,
    rewrite::Rewrite,
    stand_ins::Ground,
    types::{self, Assumed, Types},
};
use crate::{
    base::symbol::Symbol,
    ir::{
        op::Kind,
        steptree::{Expr, Node, VarId},
    },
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
        self.assume_bounds(&mut assumed);
        if let Some(types) = self.types.as_ref().filter(|types| types.assumed == assumed) {
            return types.clone();
        }
        let size = self.loop_size();
        self.spend(size);
        let mut known = self.findings.types.borrow_mut();
        let types = known.iter().find(|types| types.assumed == assumed).cloned().unwrap_or_else(|| {
            let Subject { variables, helpers, .. } = self.subject;
            known.push_mut(Rc::new(Types::infer(assumed, &self.summary(), variables, helpers))).clone()
        });
        self.types.insert(types).clone()
    }

    /// The indices of the assumptions, with the `Int` ones last. `Int(x.length())` requires `x` to be a
    /// String, unless an earlier assumption made it an array or a map.
    fn premises_in_order(&self) -> impl Iterator<Item = usize> + use<'a> {
        let premises = self.rule.assume.iter().enumerate();
        let is_int = |(_, premise): &(usize, &Premise)| premise.kind == Some(Kind::Int);
        premises.clone().filter(move |it| !is_int(it)).chain(premises.filter(is_int)).map(|(index, _)| index)
    }

    /// A variable that stands in for a bound is an Integer, as the bound is.
    fn assume_bounds(&self, assumed: &mut Assumed) {
        for bound in self.stand_ins.iter().filter(|it| it.ground == Ground::Bound) {
            let premise = (Place::Variable(bound.variable), Kind::Int);
            assumed.extend((!assumed.contains(&premise)).then_some(premise));
        }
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
        self.assume_bounds(&mut assumed);
        // A body-local does not exist before the loop, so it gets no test. `check_kept` has proved its kind.
        assumed.retain(|&(place, _)| !self.summary().declares(place.variable()));
        tests.extend(assumed.iter().map(|&(place, kind)| place.has_kind(kind, span)));
        tests.extend(self.check_stand_ins().map_err(Stage::Rewrite)?);
        self.check_exchanges().map_err(Stage::Rewrite)?;
        for (index, premise) in self.rule.assume.iter().enumerate() {
            if premise.kind.is_none() {
                let test = self.fragment(&premise.code).and_then(Fragment::as_expr);
                tests.push(self.entry_test(test).map_err(|cause| Stage::Assumption { index, cause })?);
            }
        }
        let Some(template) = &self.rule.rewrite else { return Ok(None) };
        let (steps, variables) = self.instantiate(template).map_err(Stage::Rewrite)?;
        let (test, outliving) = (tests.into_iter().reduce(Expr::and), self.summary().neighbours.clone());
        Ok(Some(Rewrite { test, steps, variables, outliving }))
    }

    /// Checks that the loop cannot change the kinds of these places.
    fn check_kept(&mut self, assumed: &[(Place, Kind)]) -> Result<(), Cause<'a>> {
        let (types, summary) = (self.types(), self.summary());
        for &(place, kind) in assumed {
            let variable = place.variable();
            let read = || Some(self.keep(Expr::var(variable, self.subject.source.step.span)));
            if self.is_captured(variable) {
                return Err(Cause::new(read(), "is shared with a lambda, so any call could change its type"));
            }
            if let Place::Field(_, name) = place {
                self.check_field_kept(variable, name, kind)?;
                continue;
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

    fn check_field_kept(&mut self, owner: VarId, name: Symbol, kind: Kind) -> Result<(), Cause<'a>> {
        let (types, summary) = (self.types(), self.summary());
        if summary.declares(owner) || summary.assigned.contains_key(&owner) {
            let read = self.keep(Expr::var(owner, self.subject.source.step.span));
            return Err(Cause::new(Some(read), "is set in the loop, so no test can reach its field"));
        }
        let mut fault = None;
        Fragment::Steps(self.region).any(&mut |node| {
            fault = match (types::assigned_field(node), node) {
                _ if !self.spend(1) => Some(Cause::plain("the step budget ran out")),
                (Some((written, value)), _) if written == name && types.analyse(value).kind != Some(kind) => {
                    Some(Cause::new(
                        Some(value),
                        "is assigned to the field in the loop, and may have another type",
                    ))
                }
                (_, Node::Expr(call)) if types.may_run_code(node) => {
                    Some(Cause::new(Some(call), "may run code that changes the field"))
                }
                _ => None,
            };
            fault.is_some()
        });
        fault.map_or(Ok(()), Err)
    }

    fn entry_test(&mut self, test: Option<&'a Expr>) -> Result<Expr, Cause<'a>> {
        let (types, summary) = (self.types(), self.summary());
        let condition = test.map(|test| test.clone().into_condition(test.span));
        let condition = condition.filter(|condition| types.analyse(condition).impurity.is_none());
        let condition = condition.ok_or(Cause::new(test, "is not pure, given the assumed types"))?;
        match Node::Expr(&condition).any(&mut |node| node.reads().iter().any(|&it| summary.declares(it))) {
            true => Err(Cause::new(test, "reads a body-local, which does not exist before the loop")),
            false => Ok(condition),
        }
    }
}
