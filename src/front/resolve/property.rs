//! The getters of `once` and `birth_once` properties, which keep their value in hidden fields.

use super::Output;
use crate::{
    base::{source::Span, symbol::Symbol},
    ir::{
        declarations::{FunctionId, Signature},
        op::{BinaryOp, Literal, Op},
        steptree::{Catch, Expr, StepKind, Try},
    },
};

/// The names of the two fields, which no program can spell.
pub struct Storage {
    /// Null until the body has run, then whether it gave a value.
    pub state: Symbol,
    /// What the body gave or threw.
    pub value: Symbol,
}

impl Storage {
    pub fn of(property: &str, body: FunctionId) -> Storage {
        let field = |part| Symbol::new(&format!("<{property}.{part}.{}>", body.index()));
        Storage { state: field("state"), value: field("value") }
    }

    /// ```text
    /// if me.state == null {
    ///     { me.value = body(me); me.state = true } catch (e) { me.value = e; me.state = false }
    /// }
    /// if me.state == false { throw me.value }
    /// return me.value
    /// ```
    /// The `catch` and the `throw` are left out unless it `keeps_throw`.
    pub fn define_getter(&self, body: FunctionId, keeps_throw: bool, output: &mut Output) -> FunctionId {
        let signature = Signature { is_glue: true, ..output.signature(body).clone() };
        let span = signature.span;
        let id = output.declare(signature);
        let getter = &mut output.program.functions[id];
        let me = getter.add_variable(Symbol::new("me"), Span::NONE);
        getter.parameters.push(me);

        let get = |field| Expr::op(Op::GetField(field), [Expr::var(me, span)], span);
        let set =
            |field, value| StepKind::Eval(Expr::op(Op::SetField(field), [Expr::var(me, span), value], span));
        let keep = |value, is_value| {
            let state = Expr::literal(Literal::Bool(is_value), span);
            vec![set(self.value, value).at(span), set(self.state, state).at(span)]
        };
        let if_state = |state, then| {
            let condition = Expr::binary(BinaryOp::Eq, get(self.state), Expr::literal(state, span), span);
            StepKind::If { condition, then, otherwise: Vec::new() }.at(span)
        };

        let compute = keep(Expr::op(Op::Call(body), [Expr::var(me, span)], span), true);
        if keeps_throw {
            let thrown = getter.add_variable(Symbol::new("thrown"), Span::NONE);
            let catch =
                Catch { type_name: None, binding: Some(thrown), body: keep(Expr::var(thrown, span), false) };
            let guarded = StepKind::Try(Box::new(Try {
                body: compute,
                catches: vec![catch],
                cleanup: None,
                cleanup_may_throw: false,
            }));
            let throw = StepKind::Eval(Expr::op(Op::Throw, [get(self.value)], span));
            getter.body.push(if_state(Literal::Null, vec![guarded.at(span)]));
            getter.body.push(if_state(Literal::Bool(false), vec![throw.at(span)]));
        } else {
            getter.body.push(if_state(Literal::Null, compute));
        }
        getter.body.push(StepKind::Return(get(self.value)).at(span));
        id
    }
}
