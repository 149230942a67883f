//! What each [`Op`] does: all of the evaluator's work, and the slow path of the back ends.

use super::{
    CharSet, Engine, Key, KeySource, Outcome, Unwind, Value, arithmetic, calls, errors, fields, functions,
    lifecycle, object::HostKind, text, trace::Trace,
};
use crate::ir::op::{BinaryOp, Op, UnaryOp};

/// The engine keeps `operands` among its roots throughout, and polls for a collection afterwards.
/// There must be as many as the operation takes. One of a kind that it does not take is an error.
pub fn apply(engine: &mut impl Engine, op: Op, operands: &[Value]) -> Outcome<Value> {
    let runtime = engine.runtime();
    let unfit = || errors::unfit_operands(op);
    let string = |index: usize| operands[index].as_str().ok_or_else(unfit);
    let integer = |index: usize| operands[index].as_int().ok_or_else(unfit);
    let instance = || operands[0].as_instance().ok_or_else(unfit);
    let cell = || operands[0].as_cell().ok_or_else(unfit);
    Ok(match op {
        Op::Unary(op) => arithmetic::pure_unary(op, operands[0]).ok_or_else(|| match op {
            UnaryOp::Not => errors::null_condition(),
            _ => {
                Unwind::error(format!("cannot apply `{}` to {}", op.symbol(), runtime.describe(operands[0])))
            }
        })?,
        Op::Binary(op) => binary(engine, op, operands[0], operands[1])?,
        Op::Truth => Value::bool(arithmetic::truth(operands[0]).ok_or_else(errors::null_condition)?),
        Op::HasKind(kind) => Value::bool(operands[0].kind() == kind),
        Op::HasField(name) => Value::bool(runtime.has_field(operands[0], name)),

        Op::NewArray => runtime.new_array(operands)?.value(),
        Op::NewMap => {
            let map = runtime.new_map(operands.len() / 2);
            for &[key, value] in operands.as_chunks().0 {
                map.set(runtime, Key::string(key.as_str().ok_or_else(unfit)?), KeySource::Written, value)?;
            }
            map.value()
        }
        Op::New(of) => lifecycle::construct(engine, of, operands)?,
        Op::Allocate(of) => runtime.allocate_instance(of),
        Op::Assemble(of) => runtime.assemble(of, operands.iter().copied()),
        Op::With(name) => runtime.with_field(operands[0], name, operands[1])?,
        Op::Shared(of) => lifecycle::shared_instance(engine, of)?,
        Op::NewSystem(system) | Op::Predefined(system) if system.row().constructor.is_some() => {
            return Err(unfit());
        }
        Op::NewSystem(system) => runtime.new_host(HostKind::System(system), Value::NULL).value(),
        Op::Predefined(system) => runtime.predefined(system),

        Op::GetField(name) => fields::get_field(engine, operands[0], name)?,
        Op::SetField(name) => runtime.set_field(operands[0], name, operands[1]).map(|()| Value::NULL)?,
        Op::CallMethod(name, method) => calls::call_method(engine, name, method, operands)?,
        Op::Call(function) => engine.call(function, operands)?,
        Op::CallValue => calls::call_value(engine, operands[0], &operands[1..])?,
        Op::Builtin(builtin) => functions::call(engine, builtin, operands)?,
        Op::Scan(scan) => {
            // A user's rule may call it on anything.
            let [text, set] = [0, 3].map(|index| operands[index].as_str());
            let [from, bound] = [1, 2].map(|index| operands[index].as_int());
            let (Some(text), Some(from), Some(bound), Some(set)) = (text, from, bound, set) else {
                return Err(Unwind::error("a scan needs a String, two Integers and a String"));
            };
            Value::int(runtime.scan(scan, text, from, bound, &CharSet::new(set.text())))
        }

        Op::FunctionValue(function) => runtime.function_value(function),
        Op::Closure(function) => runtime.new_closure(function, operands),
        Op::Capture(index) => {
            operands[0].as_closure().and_then(|closure| closure.cell(index as usize)).ok_or_else(unfit)?
        }
        Op::NewCell => runtime.new_cell(operands[0]),
        Op::CellGet => cell()?.get(),
        Op::CellSet => {
            cell()?.set(operands[1]);
            Value::NULL
        }

        Op::Fail(message) => return Err(Unwind::error(message.as_str())),
        Op::Throw => return Err(Box::new(Unwind::Throw { value: operands[0], trace: Trace::new() })),
        Op::Rethrow => {
            return Err(Box::new(Unwind::Throw { value: operands[0], trace: Trace::resuming(operands[1]) }));
        }
        Op::HasThrown => Value::bool(runtime.thrown.is_pending),
        Op::TakeThrown => {
            runtime.thrown.is_pending = false;
            std::mem::replace(&mut runtime.thrown.value, Value::NULL)
        }
        Op::ThrownAt => std::mem::replace(&mut runtime.thrown.trace, Trace::new()).into_value(runtime)?,
        Op::KeepAlive => Value::NULL,

        Op::NotNull(usage, name) if operands[0].is_null() => {
            return Err(errors::null_use(usage, name.as_str()));
        }
        Op::NotNull(..) | Op::Narrow => operands[0],
        Op::HasBox(id) => Value::bool(operands[0].meta() == Value::instance_meta(id)),
        Op::HasFunction(id) => Value::bool(operands[0].as_closure().is_some_and(|it| it.function() == id)),
        Op::IsAlive => Value::bool(!instance()?.is_dead()),
        Op::Hot(_) => return Err(unfit()),
        Op::GetSlot(slot) => runtime.get_slot(instance()?, slot)?,
        Op::SetSlot(slot) => runtime.set_slot(instance()?, slot, operands[1]).map(|()| Value::NULL)?,
        Op::GetElement => operands[0].as_array().ok_or_else(unfit)?.get(integer(1)?),
        Op::CharAt => runtime.char_at(string(0)?, integer(1)?).value(),
        Op::CharCode => Value::int(runtime.char_code(string(0)?, integer(1)?)),
    })
}

/// Any binary operator, on any operands.
#[inline]
fn binary(engine: &mut impl Engine, op: BinaryOp, left: Value, right: Value) -> Outcome<Value> {
    if op == BinaryOp::Add && (left.is_str() || right.is_str()) {
        return text::concat_values(engine, left, right);
    }
    match (arithmetic::pure_binary(op, left, right), left.as_str(), right.as_int()) {
        (Some(result), ..) => Ok(result),
        (None, Some(string), Some(count)) if op == BinaryOp::Mul => {
            Ok(engine.runtime().repeat(string, count)?.value())
        }
        _ => Err(engine.runtime().bad_operands(op, left, right)),
    }
}
