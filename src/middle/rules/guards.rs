//! Proves a rule's guards. A guard holds, fails or is undecided; an undecided one fails, and so does its `Not`.

use super::{
    appends::{self, Appending},
    characters::{Chars, Reader},
    compile::Snippet,
    explain::{Cause, Stage},
    factor,
    format::Guard,
    matcher::{Fragment, Matcher, Next},
    types::{Impurity, assigned_field, read_field},
};
use crate::{
    base::symbol::Symbol,
    ir::{
        op::{BinaryOp, Kind, Literal, Op},
        steptree::{Expr, ExprKind, Node, Step, StepKind, VarId},
    },
    middle::loops::{Loop, steps},
};

/// Says, if a guard does not hold, why not.
type Proof<'a, T = ()> = Result<T, Doubt<'a>>;

struct Doubt<'a> {
    cause: Cause<'a>,
    is_undecided: bool,
}

fn refuted<'a>(about: Option<&'a Expr>, words: &'static str) -> Doubt<'a> {
    Doubt { cause: Cause::new(about, words), is_undecided: false }
}

fn undecided<'a>(about: Option<&'a Expr>, words: &'static str) -> Doubt<'a> {
    Doubt { cause: Cause::new(about, words), is_undecided: true }
}

fn ensure<'a>(holds: bool, words: &'static str) -> Proof<'a> {
    if holds { Ok(()) } else { Err(refuted(None, words)) }
}

impl<'a> Matcher<'a> {
    pub fn guards_from(&mut self, index: usize, next: Next<'_, 'a>) -> bool {
        let Some(guard) = self.rule.when.get(index) else { return next(self) };
        self.cause = Cause::NONE;
        if self.guard(guard, &mut |this| this.guards_from(index + 1, next)) {
            return true;
        }
        // If this guard held, a later one has been recorded and outranks it.
        self.record(Stage::Guard { index, cause: self.cause });
        false
    }

    fn guard(&mut self, guard: &'a Guard<Snippet>, next: Next<'_, 'a>) -> bool {
        self.search(guard, next).unwrap_or_else(|doubt| {
            self.cause = doubt.cause;
            self.is_undecided |= doubt.is_undecided;
            false
        })
    }

    /// Tries `next` with each way in which the guard holds.
    fn search(&mut self, guard: &'a Guard<Snippet>, next: Next<'_, 'a>) -> Proof<'a, bool> {
        match guard {
            Guard::Pure(code) => self.code(code).and_then(|code| self.pure(code))?,
            Guard::Invariant(code) => self.code(code).and_then(|code| self.invariant(code))?,
            Guard::Mentions(code, variable) => self.touches(code, variable, true)?,
            Guard::Writes(code, variable) => self.touches(code, variable, false)?,
            Guard::Steps(variable, low, high) => self.steps_within(variable, *low, *high)?,
            Guard::Exits(exit) => ensure(self.summary().has(*exit), "the loop has no such exit")?,
            Guard::Each(code, pattern) => self.each(code, pattern)?,
            Guard::Disjoint(ours, theirs) => {
                let (ours, theirs) = (self.string(ours)?, self.string(theirs)?);
                ensure(!ours.chars().any(|character| theirs.contains(character)), "they share a character")?
            }
            Guard::Not(inner) => self.not(inner)?,
            Guard::Any(guards) => return Ok(guards.iter().any(|guard| self.guard(guard, next))),
            Guard::DeadAfter(variable) => {
                let variable = self.dead_after(variable)?;
                self.dead.push(variable);
                let found = next(self);
                self.dead.pop();
                return Ok(found);
            }
            Guard::Carrier(hole) => {
                let carriers = self.summary().carriers().collect();
                return self.one_among(
                    hole,
                    carriers,
                    "is not declared outside the loop and assigned in it",
                    next,
                );
            }
            Guard::BodyLocal(hole) => {
                let summary = self.summary();
                let locals =
                    summary.declared.keys().copied().filter(|&it| summary.is_body_local(it)).collect();
                return self.one_among(hole, locals, "is not declared in the loop", next);
            }
            Guard::Contains(code, pattern) => {
                let code = self.uncharged(code)?;
                return found_in(self.contains(code, &pattern.0, next), "no statement in it matches");
            }
            Guard::Uses(code, pattern) => {
                let code = self.uncharged(code)?;
                return found_in(self.uses(code, expression(pattern), next), "no expression in it matches");
            }
            Guard::OneOf(test, value, set) => return self.one_of(test, value, set, next),
            Guard::CharTest(test, value, set) => {
                let test = self.value(test)?;
                let chars = self.read(value, Fragment::Expr(test), |reader| reader.passing(test))?;
                let chars = chars.ok_or(undecided(Some(test), "does not depend on the character alone"))?;
                let text = chars
                    .as_text()
                    .ok_or(refuted(Some(test), "also holds for \"\" or for non-ASCII text"))?;
                return Ok(self.bind_text(set, &text, next));
            }
            Guard::RunOf(code, value, effect, set) => {
                let plain = self.plain_characters(code, value, effect)?.without_empty();
                let text = plain.as_text().filter(|text| !text.is_empty());
                let text = text.ok_or(undecided(
                    None,
                    "there is no closed set of characters for which the code has just that effect",
                ))?;
                return Ok(self.bind_text(set, &text, next));
            }
            Guard::RunUntil(code, value, effect, set) => {
                let text = (!self.plain_characters(code, value, effect)?).as_text();
                let text = text.ok_or(undecided(
                    None,
                    "for ordinary characters the code has another effect, or may fail",
                ))?;
                return Ok(self.bind_text(set, &text, next));
            }
            Guard::Appends(code, out, element, before, after, test) => {
                let paths = appends::paths(self.statements(code)?, self.variable(out)?, self.value(element)?);
                let found =
                    paths.into_iter().any(|path| self.bind_appending([before, after, test], path, next));
                return found_in(found, "no path through it only appends that value, once");
            }
            Guard::Factors(code, test, rest) => {
                let steps = self.statements(code)?;
                let factors = factor::exit_test(steps, self.subject.variables);
                let (goes_on, steps) =
                    factors.ok_or(undecided(None, "its exits do not come down to one test"))?;
                let (goes_on, steps) = (self.keep(goes_on), self.keep_steps(steps));
                return Ok(self.expr(expression(test), goes_on, &mut |this| this.steps(&rest.0, steps, next)));
            }
        }
        Ok(next(self))
    }

    /// What the snippet stands for, charged to the budget.
    fn code(&mut self, snippet: &'a Snippet) -> Proof<'a, Fragment<'a>> {
        let code = self.uncharged(snippet)?;
        match code.any(&mut |_| !self.spend(1)) {
            true => Err(undecided(None, "the step budget ran out")),
            false => Ok(code),
        }
    }

    /// The same, for a guard that pays for the part that it reads.
    fn uncharged(&mut self, snippet: &'a Snippet) -> Proof<'a, Fragment<'a>> {
        self.fragment(snippet).ok_or(undecided(None, "a hole in it is not a variable"))
    }

    fn value(&mut self, snippet: &'a Snippet) -> Proof<'a, &'a Expr> {
        self.code(snippet)?.as_expr().ok_or(undecided(None, "it is not an expression"))
    }

    fn statements(&mut self, snippet: &'a Snippet) -> Proof<'a, &'a [Step]> {
        self.code(snippet).map(|code| self.as_statements(code))
    }

    fn as_statements(&self, code: Fragment<'a>) -> &'a [Step] {
        match code {
            Fragment::Steps(steps) => steps,
            Fragment::Expr(expr) => self.keep_steps(vec![StepKind::Eval(expr.clone()).at(expr.span)]),
        }
    }

    fn variable(&mut self, snippet: &'a Snippet) -> Proof<'a, VarId> {
        let value = self.value(snippet)?;
        let variable = Fragment::Expr(value).as_var().ok_or(undecided(Some(value), "is not a variable"))?;
        match self.is_captured(variable) {
            true => Err(undecided(Some(value), "is shared with a lambda")),
            false => Ok(variable),
        }
    }

    fn string(&mut self, snippet: &'a Snippet) -> Proof<'a, &'static str> {
        let value = self.value(snippet)?;
        value.as_str().ok_or(undecided(Some(value), "is not a string literal"))
    }

    fn bind_text(&mut self, hole: &'a Snippet, text: &str, next: Next<'_, 'a>) -> bool {
        let literal = self.keep(Expr::literal(Literal::string(text), self.subject.source.step.span));
        self.expr(expression(hole), literal, next)
    }

    fn bind_appending(&mut self, holes: [&'a Snippet; 3], path: Appending, next: Next<'_, 'a>) -> bool {
        let [before, after, test] = [path.before, path.after, path.test].map(|value| self.keep(value));
        self.expr(expression(holes[0]), before, &mut |this| {
            this.expr(expression(holes[1]), after, &mut |this| this.expr(expression(holes[2]), test, next))
        })
    }

    fn not(&mut self, inner: &'a Guard<Snippet>) -> Proof<'a> {
        let outer = std::mem::take(&mut self.is_undecided);
        let holds = self.guard(inner, &mut |_| true);
        let is_undecided = std::mem::replace(&mut self.is_undecided, outer) || !self.spend(0);
        match (holds, is_undecided) {
            (true, _) => Err(refuted(None, "")),
            (false, true) => Err(Doubt { cause: self.cause, is_undecided }),
            (false, false) => Ok(()),
        }
    }

    fn pure(&mut self, code: Fragment<'a>) -> Proof<'a> {
        let types = self.types();
        let impurity = match code {
            Fragment::Expr(expr) => types.analyse(expr).impurity,
            Fragment::Steps(steps) => types.impurity_of(steps),
        };
        match impurity {
            None => Ok(()),
            Some(Impurity::Effect) => Err(refuted(code.as_expr(), "has an effect")),
            Some(Impurity::MayFail) => {
                Err(undecided(code.as_expr(), "may fail, given the types that the rule assumes"))
            }
            Some(Impurity::Call) => Err(undecided(
                code.as_expr(),
                "is a call that may have effects; read it into a local before the loop",
            )),
        }
    }

    fn invariant(&mut self, code: Fragment<'a>) -> Proof<'a> {
        let summary = self.summary();
        let varies = |it: &VarId| summary.assigned.contains_key(it) || summary.is_body_local(*it);
        if code.any(&mut |node| node.reads().iter().any(varies)) {
            return Err(refuted(code.as_expr(), "reads a variable that the loop writes"));
        }
        if code.any(&mut |node| node.reads().iter().any(|&it| self.is_captured(it))) {
            return Err(undecided(code.as_expr(), "reads a variable that is shared with a lambda"));
        }
        self.pure(code)?;
        let (types, whole) = (self.types(), Fragment::Steps(self.region));
        let mut fields = Vec::new();
        code.any(&mut |node| {
            fields.extend(read_field(node));
            false
        });
        if !fields.is_empty() {
            if whole.any(&mut |node| assigned_field(node).is_some_and(|(name, _)| fields.contains(&name))) {
                return Err(refuted(code.as_expr(), "reads a field that the loop writes"));
            }
            if whole.any(&mut |node| types.may_run_code(node)) {
                return Err(undecided(code.as_expr(), "reads a field that a call in the loop may change"));
            }
        }
        match code.any(&mut |node| types.reads_collection(node))
            && whole.any(&mut |node| types.may_call(node))
        {
            true => Err(undecided(code.as_expr(), "reads a collection that a call in the loop may change")),
            false => Ok(()),
        }
    }

    pub fn is_invariant(&mut self, value: &'a Expr) -> bool {
        self.invariant(Fragment::Expr(value)).is_ok()
    }

    /// A field is told by its name alone, since its owner may have an alias.
    fn touches_field(
        &mut self,
        code: Fragment<'a>,
        field: &'a Expr,
        name: Symbol,
        reads_count: bool,
    ) -> Proof<'a> {
        let (types, is_written) =
            (self.types(), |node| assigned_field(node).is_some_and(|(it, _)| it == name));
        if code.any(&mut |node| is_written(node) || reads_count && read_field(node) == Some(name)) {
            return Ok(());
        }
        match code.any(&mut |node| types.may_run_code(node)) {
            true => Err(undecided(Some(field), "is a field, which a call may use")),
            false => Err(refuted(
                Some(field),
                if reads_count { "does not occur there" } else { "is not written there" },
            )),
        }
    }

    fn touches(&mut self, code: &'a Snippet, variable: &'a Snippet, reads_count: bool) -> Proof<'a> {
        let (code, value) = (self.code(code)?, self.value(variable)?);
        if let Some(name) = read_field(Node::Expr(value)) {
            return self.touches_field(code, value, name, reads_count);
        }
        let Some(variable) = Fragment::Expr(value).as_var() else {
            let repeats = code.any(&mut |node| matches!(node, Node::Expr(expr) if expr.same_as(value)));
            return match reads_count {
                true => ensure(repeats, "it does not contain that expression"),
                false => Err(undecided(Some(value), "is not a variable")),
            };
        };
        if code.any(&mut |node| node.writes(variable) || reads_count && node.reads().contains(&variable)) {
            return Ok(());
        }
        let types = self.is_captured(variable).then(|| self.types());
        match types.is_some_and(|types| code.any(&mut |node| types.may_call(node))) {
            true => Err(undecided(Some(value), "is shared with a lambda, which a call may run")),
            false => Err(refuted(
                Some(value),
                if reads_count { "does not occur there" } else { "is not written there" },
            )),
        }
    }

    fn steps_within(&mut self, variable: &'a Snippet, low: i64, high: i64) -> Proof<'a> {
        let (value, variable) = (Some(self.value(variable)?), self.variable(variable)?);
        let is_int = !self.rule.assume.is_empty() && self.types().kind(variable) == Some(Kind::Int);
        let size = self.loop_size();
        if !self.spend(size) {
            return Err(undecided(None, "the step budget ran out"));
        }
        // Of several loops, the guard speaks of those that write the variable.
        let writes = |it: &Loop| it.node().any(&mut |node| node.writes(variable));
        let mut writers: Vec<Loop> = self.region.iter().filter_map(Loop::of).filter(writes).collect();
        writers.extend(writers.is_empty().then_some(self.subject.source));
        for source in writers {
            let deltas =
                steps::deltas(source, variable, is_int).filter(|_| !self.summary().is_body_local(variable));
            let deltas = deltas.ok_or(refuted(value, "is written by more than steps of a literal"))?;
            if !deltas.totals.iter().all(|total| (low..=high).contains(total)) {
                return Err(refuted(value, "moves by another amount on some path round the loop"));
            }
        }
        Ok(())
    }

    /// Whether anything may read the variable after the last matched loop. `None` if that cannot be told.
    pub fn is_read_after(&self, variable: VarId) -> Option<bool> {
        let last = self.region.iter().rfind(|step| Node::Step(step).is_loop())?;
        self.subject.is_in_place.then(|| self.subject.survey.is_read_after(variable, last.span))
    }

    fn dead_after(&mut self, variable: &'a Snippet) -> Proof<'a, VarId> {
        let (value, variable) = (Some(self.value(variable)?), self.variable(variable)?);
        if self.summary().is_body_local(variable) {
            return Ok(variable);
        }
        match self.is_read_after(variable) {
            None => Err(undecided(value, "may be read by the rest of the rewrite that made this loop")),
            Some(true) => Err(refuted(value, "is read after the loop")),
            Some(false) => Ok(variable),
        }
    }

    fn one_among(
        &mut self,
        hole: &'a Snippet,
        variables: Vec<VarId>,
        otherwise: &'static str,
        next: Next<'_, 'a>,
    ) -> Proof<'a, bool> {
        let hole = hole.as_hole().expect("loading checks that it is a hole");
        let found =
            variables.into_iter().any(|variable| self.spend(1) && self.bind_variable(hole, variable, next));
        match self.bindings[hole] {
            Some(bound) if !found => Err(refuted(bound.as_expr(), otherwise)),
            _ => found_in(found, "the loop has no such variable"),
        }
    }

    fn contains(&mut self, code: Fragment<'a>, pattern: &'a [Step], next: Next<'_, 'a>) -> bool {
        let mut in_block = |this: &mut Self, steps: &'a [Step]| {
            (0..steps.len()).any(|start| this.spend(1) && this.steps(pattern, &steps[start..], next))
        };
        matches!(code, Fragment::Steps(steps) if in_block(self, steps))
            || self.search_in(code, |this, node| matches!(node, Node::Block(block) if in_block(this, block)))
    }

    fn uses(&mut self, code: Fragment<'a>, pattern: &'a Expr, next: Next<'_, 'a>) -> bool {
        let is_call = |expr: &Expr| matches!(expr.kind, ExprKind::Op(Op::CallMethod(..), _));
        // In a guard, only a call matches a call.
        let seeks_call = is_call(pattern);
        // The later guards would fail in the same way on a repeat of the expression that matched last.
        let mut last = None::<&Expr>;
        self.search_in(code, |this, node| {
            let Node::Expr(expr) = node else { return false };
            (!seeks_call || is_call(expr))
                && !last.is_some_and(|last| last.same_as(expr))
                && this.expr(pattern, expr, &mut |this| {
                    last = Some(expr);
                    next(this)
                })
        })
    }

    /// Whether a node passes the test before the budget runs out.
    fn search_in(&mut self, code: Fragment<'a>, mut test: impl FnMut(&mut Self, Node<'a>) -> bool) -> bool {
        let mut found = false;
        code.any(&mut |node| {
            !self.spend(1) || {
                found = test(self, node);
                found
            }
        });
        found
    }

    fn each(&mut self, code: &'a Snippet, pattern: &'a Snippet) -> Proof<'a> {
        let mut steps = self.statements(code)?.chunks(1);
        ensure(
            steps.all(|step| self.steps(&pattern.0, step, &mut |_| true)),
            "a statement in it does not match",
        )
    }

    fn one_of(
        &mut self,
        test: &'a Snippet,
        value: &'a Snippet,
        set: &'a Snippet,
        next: Next<'_, 'a>,
    ) -> Proof<'a, bool> {
        let test = self.value(test)?;
        let (mut pending, mut text, mut compared) = (vec![test], String::new(), None::<&Expr>);
        while let Some(term) = pending.pop() {
            if let ExprKind::Or(sides) = &term.kind {
                pending.extend(sides.iter().rev());
                continue;
            }
            let character = |side: &Expr| side.as_str().filter(|text| text.len() == 1);
            let sides =
                term.as_binary().filter(|&(op, ..)| op == BinaryOp::Eq).and_then(|(_, left, right)| {
                    character(right).map(|it| (left, it)).or_else(|| Some((right, character(left)?)))
                });
            let (other, character) =
                sides.ok_or(refuted(Some(term), "is not `==` with one ASCII character"))?;
            if !compared.get_or_insert(other).same_as(other) {
                return Err(refuted(Some(term), "compares another value than the terms before it"));
            }
            text += character;
        }
        let matches =
            |compared| self.expr(expression(value), compared, &mut |this| this.bind_text(set, &text, next));
        match compared.is_some_and(matches) {
            true => Ok(true),
            false => Err(refuted(compared, "is not the value that the guard names")),
        }
    }

    /// Follows `code` with the snippet's value taken as one character.
    fn read<T>(
        &mut self,
        value: &'a Snippet,
        code: Fragment<'a>,
        follow: impl FnOnce(Reader) -> T,
    ) -> Proof<'a, T> {
        let character = self.value(value)?;
        self.pure(Fragment::Expr(character))?;
        let mut work = 0;
        let result = follow(Reader::new(character, &self.types(), self.subject.survey, &mut work));
        match self.spend(work / 4) {
            true => Ok(result),
            false => Err(undecided(code.as_expr(), "is too large to follow")),
        }
    }

    fn plain_characters(
        &mut self,
        code: &'a Snippet,
        value: &'a Snippet,
        effect: &'a Snippet,
    ) -> Proof<'a, Chars> {
        let steps = self.uncharged(code).map(|code| self.as_statements(code))?;
        let effect = self.statements(effect)?;
        self.read(value, Fragment::Steps(steps), |reader| reader.doing_only(steps, effect))
    }
}

fn expression(snippet: &Snippet) -> &Expr {
    snippet.as_expr().expect("loading checks that it is an expression")
}

fn found_in<'a>(found: bool, otherwise: &'static str) -> Proof<'a, bool> {
    ensure(found, otherwise).map(|()| true)
}
