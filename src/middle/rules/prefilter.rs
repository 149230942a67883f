//! Rules out a rule for a loop without compiling the rule or running the matcher.
//!
//! A pattern that calls `substring` and has a `break` can only match a loop that has both. The filter compares
//! such features of the parsed pattern with those of the loop. It never rejects a rule that would match.

use std::cell::OnceCell;

use rustc_hash::FxHashSet;

use super::{
    Rule,
    format::{Guard, Text},
};
use crate::{
    base::symbol::Symbol,
    ir::{
        library::Method,
        op::Op,
        steptree::{Block, Expr, ExprKind, Node, Step, StepKind},
    },
};

/// A part of a pattern that only its like can match. Operators do not qualify, since `a < b` matches `b > a`.
enum Part {
    Local,
    Assign,
    FieldWrite,
    If,
    Loop,
    EndlessLoop,
    Break,
    Continue,
    Return,
}

#[derive(Clone, Default)]
pub struct Features {
    /// A bit for each [`Part`].
    parts: u16,
    /// The names of the methods that are called.
    calls: FxHashSet<Symbol>,
}

/// The features that one rule asks for: those of its leading guards, and then of its pattern. Each is worked out
/// when some code has first passed those before it.
pub(super) type Filter = Box<[OnceCell<Features>]>;

impl Features {
    /// The features of a program's code. A call also counts under each other name that it may match.
    pub fn of(root: Node) -> Features {
        let mut features = Features::written_in(root);
        for name in Vec::from_iter(features.calls.iter().map(|name| name.as_str())) {
            let method = Method::named(name);
            let aliases =
                method.rows().flat_map(|(_, row)| row.names).copied().filter(|&alias| alias != name);
            let slice = (method == Method::CHAR_AT).then_some("substring");
            features.calls.extend(aliases.chain(slice).map(Symbol::new));
        }
        features
    }

    fn written_in(root: Node) -> Features {
        let mut features = Features::default();
        root.walk(&mut |node| match node {
            Node::Expr(Expr { kind: ExprKind::Op(op, _), .. }) => match *op {
                // A length may have been read into a local before the loop.
                Op::CallMethod(_, Method::LENGTH) => {}
                Op::CallMethod(name, _) => _ = features.calls.insert(name),
                Op::SetField(_) => features.add(Part::FieldWrite),
                _ => {}
            },
            Node::Step(Step { kind, .. }) => match kind {
                StepKind::Local(..) => features.add(Part::Local),
                StepKind::Assign(..) => features.add(Part::Assign),
                StepKind::If { .. } => features.add(Part::If),
                StepKind::Loop { condition, .. } => {
                    features.add(Part::Loop);
                    if condition.as_bool() == Some(true) {
                        features.add(Part::EndlessLoop);
                    }
                }
                StepKind::Break => features.add(Part::Break),
                StepKind::Continue => features.add(Part::Continue),
                StepKind::Return(_) => features.add(Part::Return),
                // A `$$` hole is an `Eval` step, and it matches any statements.
                _ => {}
            },
            Node::Expr(_) | Node::Block(_) => {}
        });
        features
    }

    /// The features that a loop needs to match a pattern. Statements beside the pattern's loop do not count.
    pub(super) fn sought_by(pattern: &Block) -> Features {
        let first_loop = pattern.iter().map(Node::Step).find(|node| node.is_loop());
        Features::written_in(first_loop.unwrap_or(Node::Block(pattern)))
    }

    fn add(&mut self, part: Part) {
        self.parts |= 1 << part as u16;
    }

    fn are_all_in(&self, code: &Features) -> bool {
        self.parts & !code.parts == 0 && self.calls.is_subset(&code.calls)
    }
}

impl Rule {
    /// False if the rule cannot match any loop in code that has only these features.
    pub fn may_match(&self, code: &Features) -> bool {
        // The guards' patterns come first. They are short and many rules share them, so less gets parsed.
        // A user's guard may look in a statement beside the loop. A test shows that no shipped one does.
        let patterns = || {
            let guards = if self.is_shipped() || self.extent() == (0, 0) { &self.spec.when[..] } else { &[] };
            guards.iter().map_while(sought_in_loop).chain([&self.spec.pattern])
        };
        let filter = self.filter.get_or_init(|| patterns().map(|_| OnceCell::new()).collect());
        filter.iter().enumerate().all(|(index, sought)| {
            let pattern = || patterns().nth(index).expect("the filter has a cell for each");
            sought.get_or_init(|| self.snippets.features_of(&pattern().value)).are_all_in(code)
        })
    }
}

/// The pattern that a guard looks for in a hole's code.
///
/// Other guards can bind a hole to code that the rule itself supplies, and a match in that code says nothing
/// about the loop. The filter therefore stops at the first guard for which this gives `None`.
fn sought_in_loop(guard: &Guard<Text>) -> Option<&Text> {
    match guard {
        Guard::Uses(code, pattern) | Guard::Contains(code, pattern) if code.is_one_hole() => Some(pattern),
        _ => None,
    }
}
