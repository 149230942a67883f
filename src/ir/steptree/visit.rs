//! Traversal, written once. Children come in source order.

use super::{Block, Expr, ExprKind, Function, Step, StepKind, VarId};

#[derive(Clone, Copy)]
pub enum Node<'a> {
    Block(&'a Block),
    Step(&'a Step),
    Expr(&'a Expr),
}

pub enum NodeMut<'a> {
    Block(&'a mut Block),
    Step(&'a mut Step),
    Expr(&'a mut Expr),
}

macro_rules! visit_children {
    ($node:expr, $visit:ident, $Node:ident, $iter:ident, $($borrow:tt)+) => {
        match $node {
            $Node::Block(block) => block.$iter().for_each(|step| $visit($Node::Step(step))),
            $Node::Step(step) => match $($borrow)+ step.kind {
                StepKind::Local(_, value)
                | StepKind::Assign(_, value)
                | StepKind::Eval(value)
                | StepKind::Return(value) => $visit($Node::Expr(value)),
                StepKind::Update { target, value, .. } => {
                    $visit($Node::Expr(target));
                    $visit($Node::Expr(value));
                }
                StepKind::Block(block) | StepKind::Fini(block) => $visit($Node::Block(block)),
                StepKind::If { condition, then, otherwise } => {
                    $visit($Node::Expr(condition));
                    $visit($Node::Block(then));
                    $visit($Node::Block(otherwise));
                }
                StepKind::Loop { condition, body } => {
                    $visit($Node::Expr(condition));
                    $visit($Node::Block(body));
                }
                StepKind::Break | StepKind::Continue => {}
                StepKind::Range(range) => {
                    $visit($Node::Expr($($borrow)+ range.from));
                    $visit($Node::Expr($($borrow)+ range.to));
                    $visit($Node::Block($($borrow)+ range.body));
                }
                StepKind::Guard(guard) => {
                    $visit($Node::Expr($($borrow)+ guard.subject));
                    $visit($Node::Block($($borrow)+ guard.otherwise));
                }
                StepKind::Ensure(ensure) => {
                    $visit($Node::Block($($borrow)+ ensure.body));
                    $visit($Node::Block($($borrow)+ ensure.checks));
                }
                StepKind::Try(guarded) => {
                    $visit($Node::Block($($borrow)+ guarded.body));
                    guarded.catches.$iter().for_each(|catch| $visit($Node::Block($($borrow)+ catch.body)));
                    guarded.cleanup.$iter().for_each(|cleanup| $visit($Node::Block(cleanup)));
                }
            },
            $Node::Expr(expr) => match $($borrow)+ expr.kind {
                ExprKind::Literal(_) | ExprKind::Var(_) | ExprKind::Lambda(..) => {}
                ExprKind::Op(_, operands) => operands.$iter().for_each(|operand| $visit($Node::Expr(operand))),
                ExprKind::And(sides) | ExprKind::Or(sides) | ExprKind::Coalesce(sides) => {
                    sides.$iter().for_each(|side| $visit($Node::Expr(side)))
                }
                ExprKind::If(parts) => parts.$iter().for_each(|part| $visit($Node::Expr(part))),
                ExprKind::Block(steps, value) => {
                    $visit($Node::Block(steps));
                    $visit($Node::Expr(value));
                }
                ExprKind::Match(selection) => {
                    $visit($Node::Expr($($borrow)+ selection.subject));
                    for arm in selection.arms.$iter() {
                        arm.guard.$iter().for_each(|guard| $visit($Node::Expr(guard)));
                        $visit($Node::Expr($($borrow)+ arm.value));
                    }
                }
            },
        }
    };
}

impl<'a> Node<'a> {
    #[inline]
    pub fn for_each_child(self, mut visit: impl FnMut(Node<'a>)) {
        visit_children!(self, visit, Node, iter, &)
    }

    /// Visits this node and all below it, parents first.
    pub fn walk(self, visit: &mut impl FnMut(Node<'a>)) {
        visit(self);
        self.for_each_child(|child| child.walk(visit));
    }
}

impl NodeMut<'_> {
    #[inline]
    pub fn for_each_child(&mut self, mut visit: impl FnMut(NodeMut<'_>)) {
        visit_children!(self, visit, NodeMut, iter_mut, &mut)
    }

    /// The variables that this node itself declares, assigns or reads; its children are not visited.
    pub fn for_each_variable(&mut self, mut visit: impl FnMut(&mut VarId)) {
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

    /// Visits all below this node and then the node, so that what `visit` makes is not visited again.
    pub fn rewrite(mut self, visit: &mut impl FnMut(NodeMut<'_>)) {
        self.for_each_child(|child| child.rewrite(visit));
        visit(self);
    }

    pub fn rewrite_exprs(self, mut visit: impl FnMut(&mut Expr)) {
        self.rewrite(&mut |node| {
            if let NodeMut::Expr(expr) = node {
                visit(expr);
            }
        });
    }

    pub fn rewrite_steps(self, mut visit: impl FnMut(&mut Step)) {
        self.rewrite(&mut |node| {
            if let NodeMut::Step(step) = node {
                visit(step);
            }
        });
    }
}

impl Function {
    pub fn root(&self) -> Node<'_> {
        Node::Block(&self.body)
    }

    pub fn root_mut(&mut self) -> NodeMut<'_> {
        NodeMut::Block(&mut self.body)
    }
}
