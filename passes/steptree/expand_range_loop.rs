//! `loop i in a..b { A }` becomes `local i = a; local end = b; loop(i < end) { A; i = i + 1 }`.
//!
//! That is how people spell the loop without a range, so the same rules take both. Each `continue` steps first.

use index_vec::IndexVec;

use crate::{
    base::source::Span,
    ir::{
        form::Form,
        op::{BinaryOp, Kind, Literal, Op},
        steptree::{
            Block, Expr, Function, Node, NodeMut, Range, Step, StepKind, VarId, Variable, add_temporary,
            query::always_exits,
        },
    },
    middle::context::Context,
};

pub fn run(function: &mut Function, _: &mut Context) {
    if !function.lacks.has(Form::NoRange) {
        return;
    }
    NodeMut::Block(&mut function.body).rewrite_steps(|step| {
        if matches!(step.kind, StepKind::Range(_))
            && let StepKind::Range(range) = step.take()
        {
            step.kind = StepKind::Block(expand(*range, &mut function.variables, step.span));
        }
    });
}

fn expand(range: Range, variables: &mut IndexVec<VarId, Variable>, span: Span) -> Block {
    let Range { variable, from, to, mut body, bound_spans } = range;
    // A lambda keeps the index of its round, and a cleanup must see it too.
    let needs_own_index = variables[variable].is_captured || has_cleanup(Node::Block(&body));
    let counter = if needs_own_index {
        variables.push(Variable { is_captured: false, ..variables[variable] })
    } else {
        variable
    };
    let mut tests = Vec::from_iter(from.as_int().is_none().then(|| require_integer(counter, bound_spans[0])));
    let mut steps = vec![StepKind::Local(counter, from).at(span)];
    let end = if to.as_int().is_some() {
        to
    } else {
        let end = add_temporary(variables);
        steps.push(StepKind::Local(end, to).at(span));
        tests.push(require_integer(end, bound_spans[1]));
        Expr::var(end, span)
    };

    let next =
        Expr::binary(BinaryOp::Add, Expr::var(counter, span), Expr::literal(Literal::Int(1), span), span);
    let advance = StepKind::Assign(counter, next).at(span);
    if needs_own_index {
        body.splice(..0, [StepKind::Local(variable, Expr::var(counter, span)).at(span), advance]);
    } else {
        advance_before_continue(NodeMut::Block(&mut body), &advance);
        body.extend((!always_exits(&body)).then_some(advance));
    }
    let condition = Expr::binary(BinaryOp::Lt, Expr::var(counter, span), end, span);
    steps.into_iter().chain(tests).chain([StepKind::Loop { condition, body }.at(span)]).collect()
}

fn require_integer(bound: VarId, span: Span) -> Step {
    let is_integer = Expr::op(Op::HasKind(Kind::Int), [Expr::var(bound, span)], span);
    Step::unless(is_integer, Expr::refusal(Range::NEEDS, Expr::var(bound, span), span))
}

/// Inner loops do not count, since no `continue` of this loop is in them.
fn has_cleanup(node: Node) -> bool {
    let mut found = matches!(node, Node::Step(Step { kind: StepKind::Try(_) | StepKind::Fini(_), .. }));
    node.for_each_child(|child| found = found || !child.is_loop() && has_cleanup(child));
    found
}

fn advance_before_continue(mut node: NodeMut, advance: &Step) {
    if matches!(node, NodeMut::Step(Step { kind: StepKind::Loop { .. }, .. })) {
        return;
    }
    node.for_each_child(|child| advance_before_continue(child, advance));
    if let NodeMut::Block(block) = node
        && let Some(at) = block.iter().position(|step| matches!(step.kind, StepKind::Continue))
    {
        block.insert(at, advance.clone());
    }
}
