//! Turns a rule's snippets into StepTree over one table of holes, and rejects what cannot work.

use std::{cell::RefCell, sync::Arc};

use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};
use strum::VariantNames;

use super::{
    Rule,
    format::{Assumption, Guard, Text},
};
use crate::{
    base::{
        diagnostic::Diagnostic,
        source::{SourceMap, Span},
        symbol::Symbol,
    },
    front::resolve,
    ir::{
        facts::Facts,
        op::{Kind, Op},
        steptree::{Block, Expr, ExprKind, Function, Node, NodeMut, Step, StepKind, VarId},
    },
    middle::context::Context,
    passes,
};

/// Where a snippet's text starts, for the positions of its nodes.
pub const SNIPPET_START: Span = Span { start: 1, end: 1 };
/// The matcher recurses on a pattern's nodes.
const MAX_SNIPPET_NODES: usize = 5_000;
const MAX_GUARDS: usize = 200;

/// In all its trees, a variable is an index into `holes`.
pub struct Compiled {
    pub holes: IndexVec<VarId, Hole>,
    pub pattern: Step,
    pub when: Vec<Guard<Snippet>>,
    pub assume: Vec<Premise>,
    pub rewrite: Option<Block>,
}

/// That `code` is of the kind, or with none, that it holds.
pub struct Premise {
    pub kind: Option<Kind>,
    pub code: Snippet,
}

#[derive(Clone, Copy)]
pub struct Hole {
    /// As it is written, without the kind.
    pub name: Symbol,
    pub kind: HoleKind,
    /// The pattern has `local` before it.
    pub is_declared: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HoleKind {
    Expr,
    /// Stands only where a condition does, and takes the whole test with its error position.
    Condition,
    Var,
    Int,
    Char,
    Steps,
    /// A plain name in a pattern: the variable or box of that name.
    Named,
    /// Declared by the rewrite.
    Fresh,
}

/// An expression is one `Eval` step.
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

/// How much of a rule is compiled. What fails to match at one depth fails at the next, for the same reason.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Depth {
    Shape,
    Guards,
    Whole,
}

type Parsed = (Function, Vec<resolve::HoleKind>);

/// By text: the shipped rules have many snippets in common.
pub type SnippetCache = RefCell<FxHashMap<String, Parsed>>;

pub fn rule(rule: &Rule, depth: Depth) -> Checked<Compiled> {
    let spec = &rule.spec;
    let fault = match () {
        _ if rule.name().trim().is_empty() => Some("needs a name".to_owned()),
        _ if spec.fires.is_empty() => Some("has no `fires` example".to_owned()),
        _ if spec.route.is_none() && spec.rewrite.is_none() && spec.notes.is_empty() => {
            Some("needs a `route`, a `rewrite` or `notes`".to_owned())
        }
        _ if spec.when.len() > MAX_GUARDS => Some(format!("has more than the limit of {MAX_GUARDS} guards")),
        _ => None,
    };
    if let Some(fault) = fault {
        return Err(rule.error_at(&spec.name, 0, format!("rule `{}` {fault}", rule.name())));
    }
    let sources = SourceMap::default();
    let mut cx = Context::new(Arc::default(), &sources);
    cx.facts = Facts::default();
    let mut compiler = Compiler { rule, cx, holes: IndexVec::new(), bound: FxHashSet::default() };
    let pattern = match <[Step; 1]>::try_from(compiler.snippet(&spec.pattern, Purpose::Pattern)?.0) {
        Ok([step @ Step { kind: StepKind::Loop { .. }, .. }]) => step,
        _ => return Err(rule.error_at(&spec.pattern, 0, "a pattern must be exactly one loop")),
    };
    let guards = if depth == Depth::Shape { &[] } else { &spec.when[..] };
    let when = guards.iter().map(|guard| compiler.guard(guard)).collect::<Checked<_>>()?;
    // The shape depends on the types of its own holes, through the spellings that are alike for Integers.
    let is_needed = |it: &&Assumption| depth > Depth::Shape || compiler.bound_hole(it.snippet()).is_some();
    let assumptions: Vec<_> = spec.assume.iter().filter(is_needed).collect();
    let assume =
        assumptions.into_iter().map(|assumption| compiler.assumption(assumption)).collect::<Checked<_>>()?;
    if depth < Depth::Whole {
        return Ok(Compiled { holes: compiler.holes, pattern, when, assume, rewrite: None });
    }
    let rewrite = spec.rewrite.as_ref().map(|text| compiler.snippet(text, Purpose::Rewrite)).transpose()?;
    for text in spec.notes.iter().chain(&spec.trace) {
        compiler.check_mentions(&text.value, text, 0)?;
    }
    Ok(Compiled { holes: compiler.holes, pattern, when, assume, rewrite: rewrite.map(|snippet| snippet.0) })
}

/// Checks that the examples parse and give reasons that exist.
pub fn examples(rule: &Rule) -> Checked<()> {
    let guards = Guard::<Text>::VARIANTS.iter().chain(Assumption::VARIANTS);
    let reasons = guards.chain(&["shape", "assume", "rewrite"]).copied();
    for (reason, _) in &rule.spec.skips {
        if !reasons.clone().any(|known| known == reason.value) {
            let message = format!("unknown reason `{}`: it must be a guard's name or `shape`", reason.value);
            return Err(rule.error_at(reason, 0, message).with_suggestions(&reason.value, reasons));
        }
    }
    let skipped = rule.spec.skips.iter().map(|(_, example)| example);
    rule.spec.fires.iter().chain(skipped).try_for_each(|example| parse(rule, example).map(drop))
}

pub fn parse(rule: &Rule, text: &Text) -> Checked<Parsed> {
    if let Some(parsed) = rule.snippets.borrow().get(&text.value) {
        return Ok(parsed.clone());
    }
    let parsed = resolve::snippet(&text.value, SNIPPET_START.start).map_err(|error| Diagnostic {
        span: rule.span_in_file(text, SNIPPET_START.start, error.span),
        ..error
    })?;
    rule.snippets.borrow_mut().insert(text.value.clone(), parsed.clone());
    Ok(parsed)
}

pub fn offset_in_snippet(span: Span) -> usize {
    span.start.saturating_sub(SNIPPET_START.start) as usize
}

/// Replaces each `${name}` by what `value_of` gives for `name`.
pub fn interpolate(text: &str, mut value_of: impl FnMut(&str) -> String) -> String {
    let (mut result, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("${")
        && let Some((name, after)) = after.split_once('}')
    {
        result += before;
        result += &value_of(name);
        rest = after;
    }
    result + rest
}

/// The hole `$name` or `$$name`.
pub fn hole_called(holes: &IndexVec<VarId, Hole>, name: &str) -> Option<VarId> {
    let is_it =
        |hole: &Hole| hole.kind != HoleKind::Fresh && hole.name.as_str().trim_start_matches('$') == name;
    holes.iter().position(is_it).map(VarId::new)
}

struct Compiler<'a> {
    rule: &'a Rule,
    cx: Context<'a>,
    holes: IndexVec<VarId, Hole>,
    /// The holes that have a value by the time that the snippet at hand is used.
    bound: FxHashSet<VarId>,
}

impl Compiler<'_> {
    fn error(&self, text: &Text, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.rule.span_in_file(text, SNIPPET_START.start, span), message)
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

    /// What `compile` binds is given back, and is not bound afterwards.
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
            _ => Err(self.error(text, SNIPPET_START, "this must be one expression")),
        }
    }

    /// One hole, which the guard binds if it is free.
    fn hole(&mut self, text: &Text) -> Checked<Snippet> {
        let snippet = self.expression(text, Purpose::Pattern)?;
        match snippet.as_hole() {
            Some(_) => Ok(snippet),
            None => Err(self.error(text, SNIPPET_START, "this must be one hole, such as `$x`")),
        }
    }

    /// A pattern that any further statements may follow.
    fn open_ended(&mut self, text: &Text) -> Checked<Snippet> {
        let mut snippet = self.snippet(text, Purpose::Pattern)?;
        let rest = self.add_hole(Symbol::new("$$_"), HoleKind::Steps);
        snippet.0.push(StepKind::Eval(Expr::var(rest, SNIPPET_START)).at(SNIPPET_START));
        Ok(snippet)
    }

    fn add_hole(&mut self, name: Symbol, kind: HoleKind) -> VarId {
        self.holes.push(Hole { name, kind, is_declared: false });
        VarId::new(self.holes.len() - 1)
    }

    /// The hole, if the text is nothing but one that is bound.
    fn bound_hole(&self, text: &Text) -> Option<VarId> {
        let hole = self.holes.iter().position(|hole| hole.name.as_str() == text.value).map(VarId::new)?;
        (self.bound.contains(&hole) && !matches!(&*text.value, "" | "$_" | "$$_")).then_some(hole)
    }

    fn snippet(&mut self, text: &Text, purpose: Purpose) -> Checked<Snippet> {
        // Most arguments of guards are one hole, and start-up should not pay the parser for them.
        if let Some(hole) = self.bound_hole(text) {
            return Ok(Snippet(vec![StepKind::Eval(Expr::var(hole, SNIPPET_START)).at(SNIPPET_START)]));
        }
        let (mut function, kinds) = parse(self.rule, text)?;
        self.check_forms(&function, text, purpose)?;
        self.canonicalize(&mut function, purpose);
        let known = self.holes.len();
        let holes = (0..function.variables.len())
            .map(|index| self.hole_for(&function, VarId::new(index), text, purpose))
            .collect::<Checked<IndexVec<VarId, VarId>>>()?;
        function
            .root_mut()
            .rewrite(&mut |mut node| node.for_each_variable(|variable| *variable = holes[*variable]));
        for (variable, kind, span) in kinds {
            self.set_kind(holes[variable], kind, text, span)?;
        }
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
            return Err(self.error(text, SNIPPET_START, message));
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

    fn canonicalize(&mut self, function: &mut Function, purpose: Purpose) {
        passes::steptree::expand(function, &mut self.cx);
        // A rewrite keeps its scopes until its holes are filled.
        if purpose != Purpose::Pattern {
            return;
        }
        // The passes act only inside a loop. The steps at either end keep the snippet from being its head or tail.
        let null = || Expr::null(SNIPPET_START);
        let padding = || StepKind::Eval(null()).at(SNIPPET_START);
        let body = [padding()].into_iter().chain(function.body.drain(..)).chain([padding()]).collect();
        function.body.push(StepKind::Loop { condition: null(), body }.at(SNIPPET_START));
        passes::steptree::canonicalize(function, &mut self.cx);
        if let Some(Step { kind: StepKind::Loop { mut body, .. }, .. }) = function.body.pop() {
            function.body = body.drain(1..body.len() - 1).collect();
        }
    }

    fn hole_for(
        &mut self,
        function: &Function,
        variable: VarId,
        text: &Text,
        purpose: Purpose,
    ) -> Checked<VarId> {
        let name = function.variables[variable].name;
        let spelling = name.as_str();
        let at = || text.value.find(spelling).unwrap_or(0);
        let is_hole = spelling.starts_with('$') && !spelling.contains("${");
        let is_free = function.parameters.contains(&variable);
        if purpose == Purpose::Rewrite && !is_hole && !is_free {
            self.check_mentions(spelling, text, at())?;
            return Ok(self.add_hole(name, HoleKind::Fresh));
        }
        let kind = match spelling {
            _ if spelling.starts_with("$$") => HoleKind::Steps,
            _ if is_free && !is_hole => HoleKind::Named,
            _ => HoleKind::Expr,
        };
        let bare = spelling.trim_start_matches('$');
        let is_same = |hole: &Hole| {
            let other = hole.name.as_str();
            hole.kind != HoleKind::Fresh
                && other.starts_with('$') == is_hole
                && other.trim_start_matches('$') == bare
        };
        match self.holes.iter().position(is_same).filter(|_| !matches!(spelling, "" | "$_" | "$$_")) {
            Some(index) if self.holes[index].name == name => Ok(VarId::new(index)),
            Some(_) => {
                let message = format!("the hole `{bare}` is used as two kinds: `${bare}` and `$${bare}`");
                Err(self.rule.error_at(text, at(), message))
            }
            None => Ok(self.add_hole(name, kind)),
        }
    }

    fn set_kind(&mut self, hole: VarId, spelling: Symbol, text: &Text, span: Span) -> Checked<()> {
        let kind = match spelling.as_str() {
            "var" => HoleKind::Var,
            "int" => HoleKind::Int,
            "char" => HoleKind::Char,
            _ => {
                let error = self.error(text, span, format!("unknown kind of hole `{spelling}`"));
                return Err(error.with_help("the kinds are `var`, `int` and `char`"));
            }
        };
        let Hole { name, kind: before, .. } = self.holes[hole];
        if before != kind && !matches!(before, HoleKind::Expr | HoleKind::Condition) {
            let before = format!("{before:?}").to_lowercase();
            return Err(self.error(
                text,
                span,
                format!("the hole `{name}` is used as two kinds: {before} and {spelling}"),
            ));
        }
        self.holes[hole].kind = kind;
        Ok(())
    }

    fn check_uses(&mut self, node: Node, text: &Text, purpose: Purpose) -> Checked<()> {
        let (hole, span, misfits): (_, _, &[HoleKind]) = match node {
            Node::Step(Step { kind: StepKind::Eval(Expr { kind: ExprKind::Var(hole), span }), .. }) => {
                return self.check_bound(*hole, text, *span, purpose);
            }
            Node::Expr(Expr { kind: ExprKind::Var(hole), span }) => (Some(*hole), *span, &[HoleKind::Steps]),
            Node::Step(Step { kind: StepKind::Local(hole, _) | StepKind::Assign(hole, _), span }) => {
                (Some(*hole), *span, &[HoleKind::Steps, HoleKind::Int, HoleKind::Char])
            }
            _ => (None, Span::NONE, &[]),
        };
        if let Some(hole) = hole {
            let Hole { name, kind, .. } = self.holes[hole];
            if misfits.contains(&kind) {
                let is = if kind == HoleKind::Steps { "statements" } else { "a literal" };
                let used_as = if matches!(node, Node::Expr(_)) { "an expression" } else { "a variable" };
                let message = format!("the hole `{name}` is used as two kinds: {is} and {used_as}");
                return Err(self.error(text, span, message));
            }
            self.check_bound(hole, text, span, purpose)?;
            self.holes[hole].is_declared |= purpose == Purpose::Pattern
                && matches!(node, Node::Step(Step { kind: StepKind::Local(..), .. }));
        }
        let mut result = Ok(());
        node.for_each_child(|child| {
            if result.is_ok() {
                result = self.check_uses(child, text, purpose);
            }
        });
        result
    }

    fn check_bound(&self, hole: VarId, text: &Text, span: Span, purpose: Purpose) -> Checked<()> {
        let Hole { name, kind, .. } = self.holes[hole];
        if purpose == Purpose::Pattern || kind == HoleKind::Fresh || self.bound.contains(&hole) {
            return Ok(());
        }
        let what = if name.as_str().starts_with('$') { "hole" } else { "name" };
        let message = format!("unbound {what} `{name}`: neither the pattern nor an earlier guard binds it");
        let bound = self
            .bound
            .iter()
            .map(|&hole| self.holes[hole].name.as_str())
            .filter(|name| !name.ends_with("$_"));
        Err(self.error(text, span, message).with_suggestions(name.as_str(), bound))
    }

    /// Checks each `${name}` in `words`, which stand in `text` at `offset`.
    fn check_mentions(&self, words: &str, text: &Text, offset: usize) -> Checked<()> {
        let mut unbound = None;
        interpolate(words, |name| {
            if !hole_called(&self.holes, name).is_some_and(|hole| self.bound.contains(&hole)) {
                unbound.get_or_insert(name.to_owned());
            }
            String::new()
        });
        unbound.map_or(Ok(()), |name| {
            let within = words.find(&format!("${{{name}}}")).unwrap_or(0);
            Err(self.rule.error_at(text, offset + within, format!("unbound hole `${name}` in `${{{name}}}`")))
        })
    }

    /// Marks the holes from `first` on that stand nowhere but as whole conditions.
    fn find_conditions(&mut self, steps: &Block, first: usize) {
        let mut other_uses: IndexVec<VarId, _> = index_vec![None; self.holes.len()];
        Node::Block(steps).walk(&mut |node| {
            let (hole, count) = match node {
                Node::Expr(expr) => match expr.operand_of(Op::Truth) {
                    Some(tested) => (tested.as_var(), -1),
                    None => (expr.as_var(), 1),
                },
                Node::Step(Step { kind: StepKind::Local(hole, _) | StepKind::Assign(hole, _), .. }) => {
                    (Some(*hole), 1)
                }
                _ => (None, 0),
            };
            if let Some(hole) = hole {
                *other_uses[hole].get_or_insert(0) += count;
            }
        });
        for (hole, other_uses) in self.holes.iter_mut().zip(other_uses).skip(first) {
            if hole.kind == HoleKind::Expr && other_uses == Some(0) {
                hole.kind = HoleKind::Condition;
            }
        }
    }
}

impl NodeMut<'_> {
    /// The variables that this very node declares, assigns or reads.
    pub(super) fn for_each_variable(&mut self, mut visit: impl FnMut(&mut VarId)) {
        match self {
            NodeMut::Step(Step {
                kind: StepKind::Local(variable, _) | StepKind::Assign(variable, _),
                ..
            })
            | NodeMut::Expr(Expr { kind: ExprKind::Var(variable), .. }) => visit(variable),
            NodeMut::Expr(Expr { kind: ExprKind::Lambda(_, captured), .. }) => {
                captured.iter_mut().for_each(visit)
            }
            NodeMut::Step(Step { kind: StepKind::Try(guarded), .. }) => {
                guarded.catches.iter_mut().filter_map(|catch| catch.binding.as_mut()).for_each(visit)
            }
            _ => {}
        }
    }
}
