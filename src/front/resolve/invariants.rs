//! When a box's invariants are tested: only by the outermost activity on an instance.
//!
//! A hidden field says whether one is under way. It is null during construction, and then a Bool. Each method becomes:
//!
//! ```text
//! local is_outermost = me.<busy> == false
//! if is_outermost { me.<busy> = true }
//! { BODY ensures { if is_outermost { <invariant>(me) } } } cleanup { if is_outermost { me.<busy> = false } }
//! ```

use index_vec::{IndexVec, index_vec};

use super::{
    Output,
    body::Resolver,
    contracts::add_postcondition,
    data::INVARIANTS,
    declare::{BodySyntax, Collector, Member, Outline},
    signature,
};
use crate::{
    base::{source::Span, symbol::Symbol},
    front::syntax::{Node, Rule},
    ir::{
        declarations::{BoxId, BoxKind, Field, FunctionId, FunctionKind, Signature},
        op::{BinaryOp, Literal, Op},
        steptree::{Construction, Expr, Function, Step, StepKind, Try, VarId, add_temporary},
    },
};

const BUSY: &str = "<busy>";

impl<'a> Collector<'a, '_> {
    /// Declares the method that tests the invariants among `members`, if there are any.
    pub fn invariants(&mut self, owner: BoxId, members: Option<Node<'a>>) {
        let members = members.into_iter().flat_map(Node::children);
        let clauses = Vec::from_iter(members.filter(|member| member.rule == Rule::invariant));
        let Some(span) = clauses.first().map(|first| first.first_token()) else { return };
        self.outline.boxes[owner].invariants = Some(self.invariant_method(owner, clauses, span));
        if !self.output.program.declarations.boxes[owner].is_plain() {
            let field = Field { span, is_weak: false, is_declared: false };
            self.outline.boxes[owner].members.insert(Symbol::new(BUSY), Member::Field(field));
            self.outline.has_box_invariants = true;
        }
    }

    fn invariant_method(&mut self, owner: BoxId, clauses: Vec<Node<'a>>, span: Span) -> FunctionId {
        let id = self.declare_method(owner, INVARIANTS, 0, span);
        if self.output.program.declarations.boxes[owner].is_plain() {
            self.outline.boxes[owner].methods.insert((Symbol::new(INVARIANTS), 0), id);
        }
        self.add_body(id, BodySyntax::Invariants(clauses));
        id
    }

    /// `with` does not know its record, so if one record has invariants, all need the method.
    pub fn add_empty_invariants(&mut self) {
        for id in self.outline.boxes.indices() {
            let declared = &self.output.program.declarations.boxes[id];
            if declared.kind == BoxKind::Record && self.outline.boxes[id].invariants.is_none() {
                self.invariant_method(id, Vec::new(), declared.span);
            }
        }
    }
}

/// The methods that test the invariants of an instance of the box, those of its ancestors first.
fn inherited_invariants(of: BoxId, outline: &Outline, output: &Output) -> Vec<FunctionId> {
    let declared = &output.program.declarations.boxes[of];
    let order =
        declared.lookup_order.iter().rev().filter(|_| outline.has_box_invariants && !declared.is_plain());
    order.filter_map(|&ancestor| outline.boxes[ancestor].invariants).collect()
}

fn set_busy(instance: VarId, is_busy: bool, span: Span) -> Step {
    let operands = [Expr::var(instance, span), Expr::literal(Literal::Bool(is_busy), span)];
    StepKind::Eval(Expr::op(Op::SetField(Symbol::new(BUSY)), operands, span)).at(span)
}

/// It is false for a finalised instance, and for one without invariants.
fn has_busy_field(instance: VarId, span: Span) -> Expr {
    Expr::op(Op::HasField(Symbol::new(BUSY)), [Expr::var(instance, span)], span)
}

fn release(instance: VarId, span: Span) -> Step {
    Step::when(has_busy_field(instance, span), vec![set_busy(instance, false, span)], span)
}

fn test(invariants: FunctionId, instance: VarId, span: Span) -> Step {
    let call = Expr::op(Op::Call(invariants), [Expr::var(instance, span)], span);
    Step::when(has_busy_field(instance, span), vec![StepKind::Eval(call).at(span)], span)
}

/// No constructor runs on a shared instance, so a last initialiser ends its construction.
pub fn add_last_initializers(outline: &Outline, output: &mut Output) {
    for of in outline.boxes.indices().filter(|_| outline.has_box_invariants) {
        if !inherited_invariants(of, outline, output).is_empty() {
            let declared = &output.program.declarations.boxes[of];
            let (name, span) = (Symbol::new(&format!("{}.<ready>", declared.name)), declared.span);
            let id = output
                .declare(Signature { is_glue: true, ..signature(name, FunctionKind::Method(of), 1, span) });
            let function = &mut output.program.functions[id];
            function.parameters.push(add_temporary(&mut function.variables));
            function.body.push(release(function.parameters[0], span));
            output.program.declarations.boxes[of].initializers.push(id);
        }
    }
}

impl Resolver<'_, '_> {
    /// `new B(…)`, which for a box with invariants ends by testing them.
    pub fn checked_instance(&mut self, of: BoxId, arguments: Vec<Expr>, span: Span) -> Expr {
        let invariants = inherited_invariants(of, self.outline, self.output);
        let declared = &self.output.program.declarations.boxes[of];
        if invariants.is_empty() || self.outline.lost_ancestor(&declared.lookup_order).is_some() {
            return self.instance(Op::New, of, arguments, span);
        }
        let initializers = &declared.initializers[..declared.initializers.len() - 1];
        let variable = || self.scopes.function().add_variable(Symbol::new("<new>"), Span::NONE);
        let Construction { mut allocation, instance, mut calls } =
            Construction::of((of, declared), initializers, arguments, variable, span);
        calls.extend(invariants.into_iter().map(|it| test(it, instance, span)));
        allocation
            .push(StepKind::Try(Box::new(Try::with_cleanup(calls, vec![release(instance, span)]))).at(span));
        Expr::block(allocation, Expr::var(instance, span), span)
    }
}

/// Comes after all bodies. Every method that can run on an instance with invariants is an activity.
pub fn wrap_methods(outline: &Outline, output: &mut Output) {
    let mut is_involved: IndexVec<BoxId, _> = index_vec![false; outline.boxes.len()];
    for of in outline.boxes.indices().filter(|&of| !inherited_invariants(of, outline, output).is_empty()) {
        output.program.declarations.boxes[of]
            .lookup_order
            .iter()
            .for_each(|&ancestor| is_involved[ancestor] = true);
    }
    for (_, declared) in outline.boxes.iter_enumerated().filter(|&(of, _)| is_involved[of]) {
        for (&(name, count), &method) in &declared.methods {
            let invariants = declared.invariants.filter(|_| (name.as_str(), count) != ("fini", 0));
            let span = output.signature(method).span;
            make_activity(&mut output.program.functions[method], invariants, span);
        }
    }
}

fn make_activity(method: &mut Function, invariants: Option<FunctionId>, span: Span) {
    let (me, is_outermost) = (method.parameters[0], add_temporary(&mut method.variables));
    let if_outermost =
        |step| Step::when(Expr::var(is_outermost, span).into_condition(span), vec![step], span);
    if let Some(invariants) = invariants {
        add_postcondition(method, vec![if_outermost(test(invariants, me, span))], false, span);
    }
    let busy = Expr::op(Op::GetField(Symbol::new(BUSY)), [Expr::var(me, span)], span);
    let is_idle = Expr::binary(BinaryOp::Eq, busy, Expr::literal(Literal::Bool(false), span), span);
    let guarded = Try::with_cleanup(std::mem::take(&mut method.body), vec![if_outermost(release(me, span))]);
    method.body = vec![
        StepKind::Local(is_outermost, has_busy_field(me, span).and(is_idle)).at(span),
        if_outermost(set_busy(me, true, span)),
        StepKind::Try(Box::new(guarded)).at(span),
    ];
}
