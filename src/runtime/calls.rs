//! Finding what a call runs.

use smallvec::SmallVec;

use super::{Engine, Outcome, Runtime, Unwind, Value, builtin_method, errors};
use crate::{
    base::symbol::Symbol,
    ir::{declarations::FunctionId, library::Method, op::Op},
};

/// `me` or a function value, then the arguments.
pub(super) fn with_first(first: Value, rest: &[Value]) -> SmallVec<[Value; 8]> {
    std::iter::once(first).chain(rest.iter().copied()).collect()
}

impl Runtime {
    /// The user's function that the operation calls with just these operands, if it is one.
    #[inline]
    pub fn callee(&self, op: Op, operands: &[Value]) -> Option<FunctionId> {
        let count = operands.len().saturating_sub(1);
        match op {
            Op::Call(callee) => Some(callee),
            Op::CallMethod(name, method) if operands[0].as_instance().is_some() => {
                self.method_target(operands[0], name, method, count)
            }
            Op::CallValue | Op::CallMethod(_, Method::CALL) if operands[0].as_closure().is_some() => {
                self.function_target(operands[0], count).ok()
            }
            _ => None,
        }
    }

    /// The user's method that `receiver.name(…)` runs, if that is all that the call does.
    #[inline]
    pub fn method_target(
        &self,
        receiver: Value,
        name: Symbol,
        method: Method,
        count: usize,
    ) -> Option<FunctionId> {
        let instance = receiver.as_instance().filter(|instance| !instance.is_dead())?;
        let is_finalising = method == Method::FINI && count == 0;
        self.declarations.boxes[instance.box_id()].method(name, count).filter(|_| !is_finalising)
    }

    /// The lambda that calling `callee` with `count` arguments runs. Its parameter 0 is `callee`.
    #[inline]
    pub fn function_target(&self, callee: Value, count: usize) -> Outcome<FunctionId> {
        let Some(closure) = callee.as_closure() else { return Err(self.not_callable(callee)) };
        let functions = &self.declarations.functions;
        let overloads = || std::iter::successors(Some(closure.function()), |&id| functions[id].next_overload);
        let arity = |id: FunctionId| functions[id].parameter_count as usize - 1;
        overloads()
            .find(|&id| arity(id) == count)
            .ok_or_else(|| errors::argument_count("this function", overloads().map(arity), count))
    }

    #[cold]
    fn not_callable(&self, callee: Value) -> Box<Unwind> {
        Unwind::error(format!("cannot call {}: it is not a function", self.describe(callee)))
    }
}

pub(super) fn call_value(engine: &mut impl Engine, callee: Value, arguments: &[Value]) -> Outcome<Value> {
    let function = engine.runtime().function_target(callee, arguments.len())?;
    engine.call(function, &with_first(callee, arguments))
}

/// `operands` are the receiver and the arguments.
pub(super) fn call_method(
    engine: &mut impl Engine,
    name: Symbol,
    method: Method,
    operands: &[Value],
) -> Outcome<Value> {
    let (receiver, arguments) = (operands[0], &operands[1..]);
    match engine.runtime().method_target(receiver, name, method, arguments.len()) {
        Some(function) => engine.call(function, operands),
        None => builtin_method(engine, method, name, receiver, arguments),
    }
}
