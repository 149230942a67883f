//! Turns a rule's snippets into StepTree over one table of holes, and rejects what cannot work.

mod fields;
mod holes;

pub use holes::{Hole, HoleKind, hole_called, interpolate};
use index_vec::IndexVec;
use rustc_hash::FxHashSet;
use strum::VariantNames;

use super::{
    Rule,
    format::{Assumption, Guard, Text},
    snippets::{Parsed, SNIPPET_START, range_in_snippet},
};
use crate::{
    base::{diagnostic::Diagnostic, source::Span, symbol::Symbol},
    ir::{
        op::Kind,
        steptree::{Block, Expr, ExprKind, Function, Node, Step, StepKind, VarId},
    },
};

/// The matcher recurses over a pattern's nodes, so their number must be bounded.
const MAX_SNIPPET_NODES: usize = 5_000;
const MAX_GUARDS: usize = 200;

/// A rule in the form that the matcher reads. Each variable in its trees stands for one of the `holes`.
pub struct Compiled {
    pub holes: IndexVec<VarId, Hole>,
    /// The pattern's first loop, and the statements before and after it.
    pub pattern: Step,
    pub before: Block,
    pub after: Block,
    pub when: Vec<Guard<Snippet>>,
    pub assume: Vec<Premise>,
    pub rewrite: Option<Block>,
}

/// A compiled assumption: `code` has a value of this kind or, if there is no kind, `code` is true.
pub struct Premise {
    pub kind: Option<Kind>,
    pub code: Snippet,
}

/// Compiled code from a rule. An expression is stored as a single `Eval` step.
pub struct Snippet(pub Block);

impl Snippet {
    pub fn as_expr(&self) -> Option<&Expr> {
        match &self.0[..] {
            [Step { kind: StepKind::Eval(expr), .. }] => Some(expr),
            _ => None,
        }
    }

    /// The hole, if the snippet is nothing else.
    pub fn as_hole(&self) -> Option<VarId> {
        self.as_expr()?.as_var()
    }
}

/// What a snippet is for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    /// Is matched against code, and binds its free holes.
    Pattern,
    /// Stands for code made of bound holes.
    Input,
    Rewrite,
}

type Checked<T> = Result<T, Diagnostic>;

pub fn rule(rule: &Rule) -> Checked<Compiled> {
    let spec = &rule.spec;
    let fault = match () {
        _ if rule.name().trim().is_empty() => Some("needs a name".to_owned()),
        _ if spec.fires.is_empty() => Some("has no `fires` example".to_owned()),
        _ if spec.route.is_none()
            && spec.rewrite.is_none()
            && spec.notes.is_empty()
            && spec.warn.is_none() =>
        {
            Some("needs a `route`, a `rewrite`, `warn` or `notes`".to_owned())
        }
        _ if spec.when.len() > MAX_GUARDS => Some(format!("has more than the limit of {MAX_GUARDS} guards")),
        _ => None,
    };
    if let Some(fault) = fault {
        return Err(Diagnostic::error(rule.name_span(), format!("rule `{}` {fault}", rule.name())));
    }
    let mut compiler = Compiler { rule, holes: IndexVec::new(), bound: FxHashSet::default() };
    let (before, pattern, after) = compiler.pattern(&spec.pattern)?;
    let when = spec.when.iter().map(|guard| compiler.guard(guard)).collect::<Checked<_>>()?;
    let assume =
        spec.assume.iter().map(|assumption| compiler.assumption(assumption)).collect::<Checked<_>>()?;
    let rewrite = spec.rewrite.as_ref().map(|text| compiler.snippet(text, Purpose::Rewrite)).transpose()?;
    for text in spec.notes.iter().chain(&spec.trace).chain(&spec.warn) {
        compiler.check_mentions(&text.value, text, 0)?;
    }
    Ok(Compiled {
        holes: compiler.holes,
        pattern,
        before,
        after,
        when,
        assume,
        rewrite: rewrite.map(|snippet| snippet.0),
    })
}

/// Checks that the examples parse and give reasons that exist.
pub fn examples(rule: &Rule) -> Checked<()> {
    let guards = Guard::<Text>::VARIANTS.iter().chain(Assumption::VARIANTS);
    let reasons = guards.chain(&["shape", "assume", "rewrite"]).copied();
    for (reason, _) in &rule.spec.skips {
        if !reasons.clone().any(|known| known == reason.value) {
            let message = format!("unknown reason `{}`: it must be a guard's name or `shape`", reason.value);
            return Err(rule
                .error_at(reason, reason.whole(), message)
                .with_suggestions(&reason.value, reasons));
        }
    }
    let skipped = rule.spec.skips.iter().map(|(_, example)| example);
    rule.spec.fires.iter().chain(skipped).try_for_each(|example| rule.parse(example).map(drop))
}

struct Compiler<'a> {
    rule: &'a Rule,
    holes: IndexVec<VarId, Hole>,
    /// The holes that have a value by the time that the snippet at hand is used.
    bound: FxHashSet<VarId>,
}

impl Compiler<'_> {
    fn error(&self, text: &Text, span: Span, message: impl Into<String>) -> Diagnostic {
        self.rule.error_at(text, range_in_snippet(span), message)
    }

    /// Splits the pattern at its first loop.
    fn pattern(&mut self, text: &Text) -> Checked<(Block, Step, Block)> {
        let mut before = self.snippet(text, Purpose::Pattern)?.0;
        let Some(first_loop) = before.iter().position(|step| Node::Step(step).is_loop()) else {
            return Err(self.rule.error_in(text, "a pattern must have a loop among its statements"));
        };
        for step in &before {
            if let StepKind::Eval(Expr { kind: ExprKind::Var(hole), span }) = step.kind
                && self.holes[hole].kind == HoleKind::Steps
            {
                let error = self.error(text, span, "a `$$` hole cannot stand beside the pattern's loop");
                return Err(error.with_help("spell out each statement before and after the loop"));
            }
        }
        let after = before.split_off(first_loop + 1);
        let pattern = before.remove(first_loop);
        Ok((before, pattern, after))
    }

    fn guard(&mut self, guard: &Guard<Text>) -> Checked<Guard<Snippet>> {
        use Guard::*;
        Ok(match guard {
            Pure(code) => Pure(self.input(code)?),
            Invariant(code) => Invariant(self.input(code)?),
            Carrier(variable) => Carrier(self.hole(variable)?),
            BodyLocal(variable) => BodyLocal(self.hole(variable)?),
            DeadAfter(variable) => DeadAfter(self.expression(variable, Purpose::Input)?),
            Mentions(code, variable) => {
                Mentions(self.input(code)?, self.expression(variable, Purpose::Input)?)
            }
            Writes(code, variable) => Writes(self.input(code)?, self.expression(variable, Purpose::Input)?),
            Steps(variable, low, high) => Steps(self.expression(variable, Purpose::Input)?, *low, *high),
            Exits(exit) => Exits(*exit),
            Contains(code, pattern) => Contains(self.input(code)?, self.open_ended(pattern)?),
            Uses(code, pattern) => Uses(self.input(code)?, self.expression(pattern, Purpose::Pattern)?),
            Each(code, pattern) => {
                Each(self.input(code)?, self.locally(|this| this.snippet(pattern, Purpose::Pattern))?.0)
            }
            Not(inner) => Not(Box::new(self.locally(|this| this.guard(inner))?.0)),
            Any(guards) => {
                let choices = guards.iter().map(|guard| self.locally(|this| this.guard(guard)));
                let (guards, bound): (Vec<_>, Vec<_>) = choices.collect::<Checked<_>>()?;
                self.bound.extend(bound.into_iter().reduce(|all, next| &all & &next).unwrap_or_default());
                Any(guards)
            }
            OneOf(test, value, set) => OneOf(
                self.expression(test, Purpose::Input)?,
                self.expression(value, Purpose::Pattern)?,
                self.hole(set)?,
            ),
            CharTest(test, value, set) => CharTest(
                self.expression(test, Purpose::Input)?,
                self.expression(value, Purpose::Input)?,
                self.hole(set)?,
            ),
            RunOf(code, value, effect, set) | RunUntil(code, value, effect, set) => {
                let make = if matches!(guard, RunOf(..)) { RunOf } else { RunUntil };
                make(
                    self.input(code)?,
                    self.expression(value, Purpose::Input)?,
                    self.input(effect)?,
                    self.hole(set)?,
                )
            }
            Disjoint(a, b) => {
                Disjoint(self.expression(a, Purpose::Input)?, self.expression(b, Purpose::Input)?)
            }
            Appends(code, out, element, before, after, test) => Appends(
                self.input(code)?,
                self.expression(out, Purpose::Input)?,
                self.expression(element, Purpose::Input)?,
                self.hole(before)?,
                self.hole(after)?,
                self.hole(test)?,
            ),
            Factors(code, test, steps) => {
                let (code, test) = (self.input(code)?, self.hole(test)?);
                let rest = self.snippet(steps, Purpose::Pattern)?;
                Factors(code, test, rest)
            }
        })
    }

    fn assumption(&mut self, assumption: &Assumption) -> Checked<Premise> {
        Ok(Premise { kind: assumption.kind(), code: self.expression(assumption.snippet(), Purpose::Input)? })
    }

    /// Runs `compile` in a scope of its own. Returns its result, and the holes that were bound at its end.
    fn locally<T>(
        &mut self,
        compile: impl FnOnce(&mut Self) -> Checked<T>,
    ) -> Checked<(T, FxHashSet<VarId>)> {
        let before = self.bound.clone();
        let compiled = compile(self)?;
        Ok((compiled, std::mem::replace(&mut self.bound, before)))
    }

    fn input(&mut self, text: &Text) -> Checked<Snippet> {
        self.snippet(text, Purpose::Input)
    }

    fn expression(&mut self, text: &Text, purpose: Purpose) -> Checked<Snippet> {
        let snippet = self.snippet(text, purpose)?;
        let is_steps = snippet.as_hole().is_some_and(|hole| self.holes[hole].kind == HoleKind::Steps);
        match snippet.as_expr() {
            Some(_) if !is_steps => Ok(snippet),
            _ => Err(self.rule.error_in(text, "this must be one expression")),
        }
    }

    /// One hole, which the guard binds if it is free.
    fn hole(&mut self, text: &Text) -> Checked<Snippet> {
        let snippet = self.expression(text, Purpose::Pattern)?;
        match snippet.as_hole() {
            Some(_) => Ok(snippet),
            None => Err(self.rule.error_in(text, "this must be one hole, such as `$x`")),
        }
    }

    /// A pattern that any further statements may follow.
    fn open_ended(&mut self, text: &Text) -> Checked<Snippet> {
        let mut snippet = self.snippet(text, Purpose::Pattern)?;
        let rest = self.add_hole(Symbol::new("$$_"), HoleKind::Steps);
        snippet.0.push(StepKind::Eval(Expr::var(rest, SNIPPET_START)).at(SNIPPET_START));
        Ok(snippet)
    }

    fn snippet(&mut self, text: &Text, purpose: Purpose) -> Checked<Snippet> {
        // Most arguments of guards are one hole, and start-up should not pay the parser for them.
        if let Some(hole) = self.bound_hole(text) {
            return Ok(Snippet(vec![StepKind::Eval(Expr::var(hole, SNIPPET_START)).at(SNIPPET_START)]));
        }
        let Parsed { mut function, kinds } = self.rule.parse(text)?;
        self.check_forms(&function, text, purpose)?;
        if purpose == Purpose::Rewrite {
            fields::evaluate_receivers_once(&mut function);
        }
        match purpose {
            Purpose::Pattern => self.rule.snippets.canonicalize_pattern(&mut function),
            // Other snippets are only expanded. A rewrite needs its scopes until its holes are filled.
            _ => self.rule.snippets.canonicalizer.expand(&mut function),
        }
        let known = self.holes.len();
        let holes = function
            .variables
            .indices()
            .map(|variable| self.hole_for(&function, variable, text, purpose))
            .collect::<Checked<IndexVec<VarId, VarId>>>()?;
        function
            .root_mut()
            .rewrite(&mut |mut node| node.for_each_variable(|variable| *variable = holes[*variable]));
        for (variable, kind, span) in kinds {
            self.set_kind(holes[variable], kind, text, span)?;
        }
        self.add_field_holes(function.root(), text, purpose)?;
        self.check_uses(function.root(), text, purpose)?;
        if purpose == Purpose::Pattern {
            self.find_conditions(&function.body, known);
            self.bound.extend(holes);
        }
        Ok(Snippet(function.body))
    }

    fn check_forms(&self, function: &Function, text: &Text, purpose: Purpose) -> Checked<()> {
        if function.root().size() > MAX_SNIPPET_NODES {
            let message = format!("this snippet has more than the limit of {MAX_SNIPPET_NODES} nodes");
            return Err(self.rule.error_in(text, message));
        }
        let mut fault = None;
        function.root().any(&mut |node| {
            fault = match node {
                Node::Expr(Expr { kind: ExprKind::Lambda(..), span }) => {
                    Some((*span, "a snippet cannot hold a lambda"))
                }
                Node::Step(Step { kind: StepKind::Try(_) | StepKind::Fini(_), span })
                    if purpose == Purpose::Pattern =>
                {
                    Some((*span, "a block with handlers is opaque: only a `$$` hole can match it"))
                }
                _ => None,
            };
            fault.is_some()
        });
        fault.map_or(Ok(()), |(span, message)| Err(self.error(text, span, message)))
    }
}
