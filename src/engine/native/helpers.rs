//! The Rust functions that native code calls. Each takes the machine and up to five words.
//!
//! Only [`general`] collects or runs user code. Another helper that cannot do its work changes nothing and
//! gives [`FAILED`], and native code then calls [`general`], which does the work or reports the error.

use super::FAILED;
use crate::{
    engine::vm::Machine,
    ir::{
        declarations::FunctionId,
        op::{Method, Op, Scan, Site},
    },
    runtime::{self, CharSet, Engine, Key, Map, Outcome, Str, Unwind, Value, arithmetic, value::tag},
};

/// The address of one of these functions.
macro_rules! helper {
    ($name:ident) => {
        crate::engine::native::helpers::$name as *const () as usize
    };
}

pub(super) use helper;

/// An instruction, as the helpers that stand in for it need to know it.
pub struct Origin {
    pub function: FunctionId,
    pub op: Op,
    pub site: Site,
    pub catches: bool,
    /// Counts the inlined calls around it too.
    pub depth: i32,
    /// How many roots lie on top of the stack, followed by the operands; `None` if it must not collect.
    pub root_count: Option<usize>,
    pub operand_count: usize,
}

pub struct PreparedScan(pub Scan, pub CharSet);

pub extern "C" fn general(machine: &mut Machine, origin: &Origin, depth_left: i64) -> Value {
    let (start, could_collect) = (machine.top, machine.can_collect);
    let first_operand = start.wrapping_add(origin.root_count.unwrap_or(0));
    // SAFETY: native code has just written the operands there.
    let operands = unsafe { std::slice::from_raw_parts(first_operand, origin.operand_count) };
    machine.depth_left = depth_left as i32 - (origin.depth - 1);
    machine.can_collect &= origin.root_count.is_some();
    let outcome = match machine.runtime.callee(origin.op, operands) {
        // The operands become the callee's registers, and are roots no longer than it needs them.
        Some(callee) => {
            machine.top = first_operand;
            machine.call_in_place(callee)
        }
        None => {
            machine.top = first_operand.wrapping_add(operands.len());
            runtime::apply(machine, origin.op, operands)
        }
    };
    let outcome = outcome.and_then(|result| {
        if machine.runtime.wants_collection() {
            machine.runtime.check_memory()?;
            machine.top = first_operand;
            machine.hold([result].into_iter());
            machine.collect();
        }
        Ok(result)
    });
    (machine.top, machine.can_collect) = (start, could_collect);
    outcome.unwrap_or_else(|unwind| pass_through(machine, origin, unwind))
}

/// After a native callee has failed: null if the instruction catches it.
pub extern "C" fn callee_failed(machine: &mut Machine, origin: &Origin) -> Value {
    let unwind = machine.jit.unwind.take().expect("failing code leaves its unwind");
    pass_through(machine, origin, unwind)
}

pub extern "C" fn stack_overflow(machine: &mut Machine, origin: &Origin) -> Value {
    pass_through(machine, origin, Unwind::stack_overflow())
}

fn pass_through(machine: &mut Machine, origin: &Origin, unwind: Box<Unwind>) -> Value {
    machine.jit.unwind = machine.pass_through(origin.function, origin.site, origin.catches, unwind).err();
    if machine.jit.unwind.is_some() { FAILED } else { Value::NULL }
}

/// Leaves the work to [`general`] when a collection is due.
#[inline(always)]
fn allocating(
    machine: &mut Machine,
    work: impl FnOnce(&mut runtime::Runtime) -> Option<Outcome<Value>>,
) -> Value {
    if machine.runtime.wants_collection() {
        return FAILED;
    }
    work(machine.runtime).and_then(Result::ok).unwrap_or(FAILED)
}

pub extern "C" fn append(machine: &mut Machine, left: Value, right: Value) -> Value {
    allocating(machine, |runtime| runtime.concat_plain(left, right).map(Ok))
}

/// The elements are on top of the stack.
pub extern "C" fn new_array(machine: &mut Machine, count: usize) -> Value {
    // SAFETY: native code has just written that many values there.
    let elements = unsafe { std::slice::from_raw_parts(machine.top, count) };
    allocating(machine, |runtime| Some(runtime.new_array(elements).map(|array| array.0)))
}

pub extern "C" fn push(machine: &mut Machine, array: Value, element: Value) -> Value {
    allocating(machine, |runtime| Some(array.as_array()?.push(runtime, element).map(|()| Value::NULL)))
}

fn map(bits: u64) -> Map {
    Map(Value { meta: tag::MAP, bits })
}

pub extern "C" fn map_get(_: &mut Machine, bits: u64, key: Value) -> Value {
    Key::of(key).map_or(FAILED, |key| map(bits).get(key))
}

/// An absent name may still be that of a method.
pub extern "C" fn map_field(_: &mut Machine, bits: u64, name: Value) -> Value {
    map(bits).lookup(Key::string(Str(name))).unwrap_or(FAILED)
}

pub extern "C" fn map_has(_: &mut Machine, bits: u64, key: Value) -> Value {
    Key::of(key).map_or(FAILED, |key| Value::bool(map(bits).has(key)))
}

pub extern "C" fn map_set(machine: &mut Machine, bits: u64, key: Value, value: Value) -> Value {
    allocating(machine, |runtime| Some(map(bits).set(runtime, Key::of(key)?, value).map(|()| Value::NULL)))
}

pub extern "C" fn map_size(_: &mut Machine, bits: u64) -> Value {
    Value::int(map(bits).size() as i64)
}

pub extern "C" fn equals(_: &mut Machine, left: Value, right: Value) -> Value {
    Value::bool(arithmetic::equals(left, right))
}

/// −1, 0 or 1.
pub extern "C" fn compare_strings(_: &mut Machine, left: Value, right: Value) -> Value {
    Value::int(Str(left).compare(Str(right)) as i64)
}

pub extern "C" fn substring(machine: &mut Machine, text: Value, from: i64, to: i64) -> Value {
    machine.runtime.substring(Str(text), from, to).0
}

pub extern "C" fn char_at(machine: &mut Machine, text: Value, index: i64) -> Value {
    machine.runtime.char_at(Str(text), index).0
}

pub extern "C" fn char_code(machine: &mut Machine, text: Value, index: i64) -> Value {
    Value::int(machine.runtime.char_code(Str(text), index))
}

pub extern "C" fn index_of(machine: &mut Machine, text: Value, needle: Value, from: i64) -> Value {
    Value::int(machine.runtime.index_of(Str(text), Str(needle), from))
}

/// `startsWith`, `endsWith` or `contains`.
pub extern "C" fn text_test(_: &mut Machine, text: Value, part: Value, method: &Method) -> Value {
    let (text, part) = (Str(text), Str(part));
    Value::bool(match method {
        Method::StartsWith => text.bytes().starts_with(part.bytes()),
        Method::EndsWith => text.bytes().ends_with(part.bytes()),
        _ => text.contains(part),
    })
}

pub extern "C" fn int_text(machine: &mut Machine, integer: i64) -> Value {
    allocating(machine, |runtime| Some(Ok(runtime.int_text(integer).0)))
}

pub extern "C" fn scan(
    machine: &mut Machine,
    text: Value,
    from: i64,
    bound: i64,
    scan: &PreparedScan,
) -> Value {
    Value::int(machine.runtime.scan(scan.0, Str(text), from, bound, &scan.1))
}
