//! How far a failed match got, and the words for it.

use index_vec::IndexVec;

use super::{
    Rule,
    compile::{HoleKind, hole_called, interpolate},
    format::{Guard, Text},
    matcher::{Bindings, Fragment},
    snippets::range_in_snippet,
};
use crate::{
    base::source::Span,
    ir::{
        declarations::Declarations,
        steptree::{Expr, Node, Step, StepKind, VarId, Variable, print::Printer},
    },
    middle::loops::Loop,
};

/// Quoted code is cut to this many characters.
const MAX_QUOTE: usize = 72;

/// Why a guard, an assumption or a rewrite failed. If `about` is set, `words` continue a sentence about it.
#[derive(Clone, Copy)]
pub struct Cause<'a> {
    about: Option<&'a Expr>,
    words: &'static str,
}

impl<'a> Cause<'a> {
    pub const NONE: Cause<'static> = Cause::plain("");

    pub const fn new(about: Option<&'a Expr>, words: &'static str) -> Self {
        Cause { about, words }
    }

    pub const fn plain(words: &'static str) -> Self {
        Cause::new(None, words)
    }
}

#[derive(Clone, Copy)]
pub enum Stage<'a> {
    /// A side is `None` where its block has ended.
    Shape {
        progress: usize,
        wanted: Option<Node<'a>>,
        found: Option<Node<'a>>,
    },
    Guard {
        index: usize,
        cause: Cause<'a>,
    },
    Assumption {
        index: usize,
        cause: Cause<'a>,
    },
    Rewrite(Cause<'a>),
    OutOfBudget,
}

impl Stage<'_> {
    /// Greater for a match that got further.
    pub fn rank(&self) -> (u8, usize) {
        match *self {
            Stage::Shape { progress, .. } => (0, progress),
            Stage::Guard { index, .. } => (1, index),
            Stage::Assumption { index, .. } => (2, index),
            Stage::Rewrite(_) => (3, 0),
            Stage::OutOfBudget => (4, 0),
        }
    }
}

pub struct Failure<'a> {
    pub stage: Stage<'a>,
    /// The bindings at the moment of failure; empty if the shape did not match.
    pub bindings: Bindings<'a>,
}

#[derive(Clone, Debug)]
pub struct Explanation {
    /// The names by which a `skips` example may give this failure, the most telling one first.
    pub reasons: Vec<&'static str>,
    pub summary: String,
    /// May be empty.
    pub detail: String,
    /// `file:line` in the rule.
    pub in_rule: String,
    /// The part of the loop that it is about.
    pub in_source: Option<Span>,
    pub rank: (u8, usize),
}

impl Failure<'_> {
    pub fn explain(&self, rule: &Rule, source: Loop, printer: &Printer) -> Explanation {
        let spec = &rule.spec;
        let (mut in_source, mut place) = (None, (&spec.pattern, 0));
        let mut describe = |cause: Cause, snippets: &[&Text]| {
            in_source = cause.about.map(|expr| expr.span);
            self.describe(cause, snippets, rule, printer)
        };
        let (reasons, summary, detail) = match self.stage {
            Stage::Shape { wanted, found, .. } => {
                (in_source, place.1) = (
                    found.and_then(span_of),
                    wanted.and_then(span_of).map_or(0, |span| range_in_snippet(span).start),
                );
                let detail = difference(rule, wanted, source, found, printer);
                (vec!["shape"], "shape did not match".to_owned(), detail)
            }
            Stage::Guard { index, cause } => {
                let guard: &Guard<Text> = &spec.when[index];
                let snippets = guard.snippets();
                place.0 = snippets.first().copied().unwrap_or(&spec.name);
                let mut reasons: Vec<_> = guard.names().collect();
                reasons.reverse();
                (reasons, format!("shape matched, {guard} failed"), describe(cause, &snippets))
            }
            Stage::Assumption { index, cause } => {
                let assumption = &spec.assume[index];
                place.0 = assumption.snippet();
                let summary = format!("shape and guards matched, {assumption} cannot be assumed");
                (vec![assumption.into(), "assume"], summary, describe(cause, &[assumption.snippet()]))
            }
            Stage::Rewrite(cause) => {
                place.0 = spec.rewrite.as_ref().unwrap_or(&spec.name);
                (
                    vec!["rewrite", "assume"],
                    "matched, but the rewrite was refused".to_owned(),
                    describe(cause, &[]),
                )
            }
            Stage::OutOfBudget => {
                let detail = "the pattern's `$$` holes can be laid over this body in too many ways";
                (vec!["shape"], "gave up: the step budget ran out".to_owned(), detail.to_owned())
            }
        };
        let in_rule = rule.location_of(place.0, place.1);
        Explanation { reasons, summary, detail, in_rule, in_source, rank: self.stage.rank() }
    }

    fn describe(&self, cause: Cause, snippets: &[&Text], rule: &Rule, printer: &Printer) -> String {
        let holes = rule.compiled().holes.iter().zip(&self.bindings);
        let mut named = holes.filter_map(|(hole, bound)| {
            snippets
                .iter()
                .any(|snippet| snippet.value == hole.name.as_str())
                .then_some((hole.name, (*bound)?))
        });
        match cause.about {
            Some(about) => {
                let hole = named.find(|(_, bound)| bound.as_expr().is_some_and(|bound| bound.same_as(about)));
                let subject = hole.map_or(String::new(), |(name, _)| format!("{name} = "));
                format!("{subject}{} {}", quote(Fragment::Expr(about), printer), cause.words)
            }
            None => {
                let named = named.filter(|(_, bound)| bound.as_expr().is_some());
                let values: Vec<_> =
                    named.map(|(name, bound)| format!("{name} = {}", quote(bound, printer))).collect();
                let parts = [cause.words.to_owned(), values.join(", ")];
                parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ")
            }
        }
    }
}

/// Says what the pattern and the loop have at the first place where they differ.
fn difference(
    rule: &Rule,
    wanted: Option<Node>,
    source: Loop,
    found: Option<Node>,
    printer: &Printer,
) -> String {
    let compiled = rule.compiled();
    let (holes, declarations) = (compiled.holes.iter(), Declarations::default());
    let holes =
        Printer::new(&holes.map(|hole| Variable::new(hole.name, Span::NONE)).collect(), &declarations);
    let needs = match (wanted, found) {
        (Some(Node::Expr(wanted)), Some(Node::Expr(found))) => {
            match wanted.as_var().map(|it| compiled.holes[it].kind) {
                Some(HoleKind::Var) if found.as_var().is_none() => ", which must be a local variable,",
                Some(HoleKind::Int) if found.as_int().is_none() => ", which must be an integer literal,",
                Some(HoleKind::Char) => ", which must be one literal character,",
                _ => "",
            }
        }
        _ => "",
    };
    let ours = wanted.map(|node| in_context(node, &compiled.pattern, &holes));
    match (ours, found.map(|node| in_context(node, source.step, printer))) {
        (Some(ours), Some(theirs)) => format!("the pattern has {ours}{needs} where the loop has {theirs}"),
        (Some(ours), None) => format!("the pattern has {ours} where the loop has no statement"),
        (None, Some(theirs)) => format!("the pattern has no statement where the loop has {theirs}"),
        (None, None) => String::new(),
    }
}

/// Quotes a node. A name or a literal says little alone, so the statement of `root` that holds it is added.
fn in_context(node: Node, root: &Step, printer: &Printer) -> String {
    let statement = |step: &Step| match &step.kind {
        StepKind::If { condition, .. } => format!("`if {}`", quote(Fragment::Expr(condition), printer)),
        StepKind::Loop { condition, .. } => format!("`loop({})`", quote(Fragment::Expr(condition), printer)),
        _ => format!("`{}`", quote(Fragment::Steps(std::slice::from_ref(step)), printer)),
    };
    let expr = match node {
        Node::Expr(expr) => expr,
        Node::Step(step) => {
            return format!("`{}`", quote(Fragment::Steps(std::slice::from_ref(step)), printer));
        }
        Node::Block(steps) => return format!("`{}`", quote(Fragment::Steps(steps), printer)),
    };
    let own = format!("`{}`", quote(Fragment::Expr(expr), printer));
    match statement_holding(expr, Node::Step(root), root).map(statement) {
        Some(whole) if whole != own && Node::Expr(expr).size() == 1 => {
            format!("{own} (in {whole})")
        }
        _ => own,
    }
}

/// The innermost statement round `expr`, if that is in `node`. `around` is the one round `node`.
fn statement_holding<'a>(expr: &Expr, node: Node<'a>, around: &'a Step) -> Option<&'a Step> {
    let around = match node {
        Node::Expr(own) if std::ptr::eq(own, expr) => return Some(around),
        Node::Step(step) => step,
        _ => around,
    };
    let mut found = None;
    node.for_each_child(|child| found = found.or_else(|| statement_holding(expr, child, around)));
    found
}

pub fn span_of(node: Node) -> Option<Span> {
    match node {
        Node::Step(step) => Some(step.span),
        Node::Expr(expr) => Some(expr.span),
        Node::Block(_) => None,
    }
}

pub fn quote(fragment: Fragment, printer: &Printer) -> String {
    let text = match fragment {
        Fragment::Expr(expr) => printer.expr(expr),
        Fragment::Steps([]) => "nothing".to_owned(),
        Fragment::Steps(steps) => printer.steps(&steps[..steps.len().min(MAX_QUOTE / 2)]),
    };
    match text.char_indices().nth(MAX_QUOTE) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}

/// A rule's `notes` or `trace`, with each `${hole}` filled in. A variable or a field reads as it does in the source.
pub fn fill(
    lines: &[Text],
    rule: &Rule,
    bindings: &Bindings,
    variables: &IndexVec<VarId, Variable>,
    declarations: &Declarations,
) -> Vec<String> {
    let holes = &rule.compiled().holes;
    let value_of = |name: &str| {
        let Some((hole, Some(bound))) = hole_called(holes, name).map(|hole| (hole, bindings[hole])) else {
            return String::new();
        };
        match (bound.as_var(), bound.as_expr().and_then(Expr::as_str)) {
            (Some(variable), _) => variables[variable].name.to_string(),
            (_, Some(field)) if holes[hole].kind == HoleKind::Field => field.to_owned(),
            _ => quote(bound, &Printer::new(variables, declarations)),
        }
    };
    lines.iter().map(|line| interpolate(&line.value, value_of)).collect()
}
