//! What the rest of a function does with a loop's variables, found in one walk for all its loops.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use crate::{
    base::source::Span,
    ir::{
        library::{Builtin, Method},
        op::{BinaryOp, Literal, Op},
        steptree::{Expr, ExprKind, Function, Node, StepKind, VarId},
    },
};

/// The most nodes in a value that [`Survey::bound`] gives.
const MAX_BOUND_SIZE: usize = 8;

pub struct Survey {
    variables: IndexVec<VarId, History>,
    loops: FxHashMap<Span, Extent>,
    bounds: FxHashMap<VarId, Expr>,
    /// The number of nodes in the function. During the walk it is the number of the current node, and
    /// `History` and `Extent` record positions as such numbers.
    pub size: usize,
}

#[derive(Clone, Copy, Default)]
struct History {
    declared_at: usize,
    last_needed_at: usize,
    initial: Option<Literal>,
    is_reassigned: bool,
    starts_as_text: bool,
}

#[derive(Clone, Copy)]
struct Extent {
    start: usize,
    end: usize,
    parent: Option<Span>,
}

impl Survey {
    pub fn of(function: &Function) -> Survey {
        let variables = index_vec![History::default(); function.variables.len()];
        let mut survey =
            Survey { variables, loops: FxHashMap::default(), bounds: FxHashMap::default(), size: 0 };
        survey.visit(function.root(), None);
        for (history, variable) in survey.variables.iter_mut().zip(&function.variables) {
            history.is_reassigned |= variable.is_captured;
        }
        survey
    }

    fn visit(&mut self, node: Node, enclosing: Option<Span>) {
        self.size += 1;
        let start = self.size;
        node.reads().iter().for_each(|&variable| self.variables[variable].last_needed_at = start);
        let Node::Step(step) = node else {
            return node.for_each_child(|child| self.visit(child, enclosing));
        };
        match &step.kind {
            StepKind::Local(variable, value) => {
                let starts_as_text = self.looks_like_text(value);
                let history = &mut self.variables[*variable];
                history.is_reassigned |= history.declared_at != 0;
                history.declared_at = start;
                history.starts_as_text = starts_as_text;
                if let ExprKind::Literal(literal) = value.kind {
                    history.initial = Some(literal);
                } else if is_bound(value) {
                    self.bounds.insert(*variable, value.clone());
                }
            }
            StepKind::Assign(variable, _) => {
                let history = &mut self.variables[*variable];
                history.is_reassigned = true;
                // An assignment in a loop counts as a read, since that loop's rewrite may read the variable.
                if enclosing.is_some() {
                    history.last_needed_at = start;
                }
            }
            StepKind::Loop { .. } => {
                node.for_each_child(|child| self.visit(child, Some(step.span)));
                self.loops.insert(step.span, Extent { start, end: self.size, parent: enclosing });
                return;
            }
            _ => {}
        }
        node.for_each_child(|child| self.visit(child, enclosing));
    }

    /// Whether anything may read the variable after the loop. A read later in the source counts. So does any
    /// read in an outer loop, if the variable is declared outside that loop. Handlers need no special care,
    /// since they come later in the source than the code that they guard.
    pub fn is_read_after(&self, variable: VarId, source_loop: Span) -> bool {
        let (Some(history), Some(own)) = (self.variables.get(variable), self.loops.get(&source_loop)) else {
            return true;
        };
        let parent = |extent: &Extent| self.loops.get(&extent.parent?);
        let keeping_it = std::iter::successors(parent(own), |outer| parent(outer))
            .take_while(|outer| history.declared_at < outer.start);
        history.last_needed_at > keeping_it.last().map_or(own.end, |outermost| outermost.start)
    }

    /// The variable's value, if it starts as a literal and is never assigned again.
    pub fn constant(&self, variable: VarId) -> Option<Literal> {
        self.variables.get(variable).filter(|history| !history.is_reassigned)?.initial
    }

    /// What the variable was read from, if that is a length such as `xs.length() - 1` and it is never assigned again.
    pub fn bound(&self, variable: VarId) -> Option<&Expr> {
        self.bounds.get(&variable).filter(|_| !self.variables[variable].is_reassigned)
    }

    /// A guess, good only for telling an append from a sum in a report.
    pub fn looks_like_text(&self, mut value: &Expr) -> bool {
        while let Some((BinaryOp::Add, left, right)) = value.as_binary() {
            if self.looks_like_text(right) {
                return true;
            }
            value = left;
        }
        match value.kind {
            ExprKind::Var(variable) => self.variables.get(variable).is_some_and(|it| it.starts_as_text),
            ExprKind::Literal(Literal::Str(_)) | ExprKind::Op(Op::Builtin(Builtin::Text), _) => true,
            ExprKind::Op(Op::CallMethod(_, method), _) => {
                matches!(method, Method::SUBSTRING | Method::CHAR_AT | Method::TO_STRING | Method::TRIM)
            }
            _ => false,
        }
    }
}

fn is_bound(value: &Expr) -> bool {
    let (mut size, mut has_length) = (0, false);
    let is_other = Node::Expr(value).any(&mut |node| {
        size += 1;
        let Node::Expr(Expr { kind, .. }) = node else { return true };
        match kind {
            _ if size > MAX_BOUND_SIZE => true,
            ExprKind::Op(Op::CallMethod(_, Method::LENGTH), _) => {
                has_length = true;
                false
            }
            ExprKind::Op(op, _) => !matches!(op, Op::Binary(_) | Op::GetField(_)),
            _ => !matches!(kind, ExprKind::Var(_) | ExprKind::Literal(_)),
        }
    });
    has_length && !is_other
}
