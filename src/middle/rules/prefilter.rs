//! A cheap test that spares most loops the parsing and matching of most shipped rules.

use std::ops::BitOrAssign;

use super::format::{Guard, RuleSpec};
use crate::ir::{
    op::{Method, Op},
    steptree::{ExprKind, Node, StepKind},
};

/// The built-in methods that some code calls, and whether it has a `break` or a loop.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Features(u128);

impl Features {
    const BREAK: Features = Features(1 << 126);
    pub const LOOP: Features = Features(1 << 127);

    fn method(method: Method) -> Features {
        Features(1 << (method as u32 % 126))
    }

    /// From method names and `break`.
    pub fn of_words(words: &[&str]) -> Features {
        let of_word = |word: &&str| {
            if *word == "break" { Features::BREAK } else { Features::method(Method::named(word)) }
        };
        Features(words.iter().map(of_word).fold(0, |all, one| all | one.0))
    }

    pub fn of_step(kind: &StepKind) -> Features {
        match kind {
            StepKind::Break => Features::BREAK,
            StepKind::Loop { .. } => Features::LOOP,
            _ => Features::default(),
        }
    }

    pub fn of_expr(kind: &ExprKind) -> Features {
        match kind {
            ExprKind::Op(Op::CallMethod(_, method), _) => Features::method(*method),
            _ => Features::default(),
        }
    }

    /// Of all that is below the node.
    pub fn below(node: Node) -> Features {
        let mut features = Features::default();
        node.for_each_child(|child| {
            child.walk(&mut |node| match node {
                Node::Step(step) => features |= Features::of_step(&step.kind),
                Node::Expr(expr) => features |= Features::of_expr(&expr.kind),
                Node::Block(_) => {}
            })
        });
        features
    }

    /// Read off the text of the rule, without parsing it. `rules check` shows that this asks for no more
    /// than the rule's examples have.
    pub fn needed_by(spec: &RuleSpec) -> Features {
        let sought = spec.when.iter().filter_map(|guard| match guard {
            Guard::Contains(_, pattern) | Guard::Uses(_, pattern) | Guard::OneOf(_, pattern, _) => {
                Some(pattern)
            }
            _ => None,
        });
        let mut features = Features::default();
        for text in sought.chain([&spec.pattern]) {
            let called =
                text.value.split('.').skip(1).filter_map(|rest| rest.split_once('(')?.0.parse().ok());
            called.for_each(|method| features |= Features::method(method));
        }
        // The first `break` of an endless loop may become its header.
        if spec.pattern.value.contains("{ break }") && !spec.pattern.value.contains("loop(true)") {
            features |= Features::BREAK;
        }
        features
    }

    pub fn covers(self, needed: Features) -> bool {
        needed.0 & !self.0 == 0
    }
}

impl BitOrAssign for Features {
    fn bitor_assign(&mut self, other: Features) {
        self.0 |= other.0;
    }
}
