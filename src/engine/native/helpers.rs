//! The Rust functions that native code calls. Each takes the machine and up to five words.
//!
//! Only [`general`] and [`call_with_more_room`] collect or run user code. Another helper that cannot do its work changes nothing and
//! gives [`FAILED`], and native code then calls [`general`], which does the work or reports the error.
//!
//! A handle is passed as its value is. Native code has tested or proved the kind of each one that it passes.

use super::{FAILED, key_tables::KeyTable};
use crate::{
    engine::machine::{Machine, VersionId},
    ir::{
        declarations::FunctionId,
        effects::Effects,
        library::{Method, methods::MathMethod},
        op::{Op, Scan, Site},
    },
    runtime::{
        self, CharSet, Engine, Key, KeySource, Map, Outcome, Str, Unwind, Value, arithmetic,
        string::cursor::CursorId,
    },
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
    pub version: VersionId,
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

/// # Safety
/// The origin's roots and then its operands have just been written above the top of the stack.
pub unsafe extern "C" fn general(machine: &mut Machine, origin: &Origin, depth_left: i64) -> Value {
    let start = machine.top();
    let first_operand = start.wrapping_add(origin.root_count.unwrap_or(0));
    machine.depth_left = depth_left as i32 - (origin.depth - 1);
    // SAFETY: the caller's promise. The top is only ever put just past the roots or the operands.
    let outcome = machine.collecting_only_if(origin.root_count.is_some(), |machine| unsafe {
        let operands = std::slice::from_raw_parts(first_operand, origin.operand_count);
        let result = match machine.runtime.callee(origin.op, operands) {
            // The operands become the callee's registers, and are roots no longer than it needs them.
            Some(callee) => {
                machine.set_top(first_operand);
                machine.call_in_place(callee)?
            }
            None => {
                machine.set_top(first_operand.add(operands.len()));
                runtime::apply(machine, origin.op, operands)?
            }
        };
        if machine.runtime.wants_collection() {
            machine.runtime.check_memory()?;
            machine.set_top(first_operand);
            machine.hold([result].into_iter());
            machine.collect();
        }
        Ok(result)
    });
    // SAFETY: this is where native code left it.
    unsafe { machine.set_top(start) };
    outcome.unwrap_or_else(|unwind| pass_through(machine, origin, unwind))
}

/// After a native callee has failed: null if the instruction catches it.
pub extern "C" fn callee_failed(machine: &mut Machine, origin: &Origin) -> Value {
    let unwind = machine.jit.unwind.take().expect("failing code leaves its unwind");
    pass_through(machine, origin, unwind)
}

/// For a function that finds no room on a stack: calls it anew, which moves to another segment or fails.
///
/// # Safety
/// Its arguments have just been written above the top of the stack.
pub unsafe extern "C" fn call_with_more_room(
    machine: &mut Machine,
    function: usize,
    depth_left: i64,
) -> Value {
    let function = machine.function(FunctionId::new(function));
    machine.depth_left = depth_left as i32 + 1;
    let may_collect = function.effects.has(Effects::ALLOCATES);
    // SAFETY: the caller's promise.
    let outcome =
        machine.collecting_only_if(may_collect, |machine| unsafe { machine.call_in_place(function.id) });
    machine.jit.returned(outcome)
}

fn pass_through(machine: &mut Machine, origin: &Origin, unwind: Box<Unwind>) -> Value {
    machine.jit.unwind = machine.pass_through(origin.version, origin.site, origin.catches, unwind).err();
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
    let texts = left.as_str().filter(|left| left.byte_length() > 0).zip(right.as_str());
    match texts.and_then(|(left, right)| left.append_in_place(right)) {
        Some(joined) => joined.value(),
        None => append_elsewhere(machine, left, right),
    }
}

/// Kept apart, so that an append in place saves no registers.
#[inline(never)]
extern "C" fn append_elsewhere(machine: &mut Machine, left: Value, right: Value) -> Value {
    allocating(machine, |runtime| runtime.concat_plain(left, right).map(Ok))
}

/// # Safety
/// The elements have just been written above the top of the stack.
pub unsafe extern "C" fn new_array(machine: &mut Machine, count: usize) -> Value {
    // SAFETY: the caller's promise.
    let elements = unsafe { std::slice::from_raw_parts(machine.top(), count) };
    allocating(machine, |runtime| Some(runtime.new_array(elements).map(|array| array.value())))
}

pub extern "C" fn push(machine: &mut Machine, array: Value, element: Value) -> Value {
    allocating(machine, |runtime| Some(array.as_array()?.push(runtime, element).map(|()| Value::NULL)))
}

/// A map in one word, which leaves four for a key and a value. Only native code makes one.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct MapAddress(u64);

impl MapAddress {
    fn map(self) -> Map {
        // SAFETY: native code passes the payload of a value that it knows to be a map.
        unsafe { Map::at(self.0) }
    }
}

pub extern "C" fn map_get(machine: &mut Machine, at: MapAddress, key: Value) -> Value {
    Key::of(key).map_or(FAILED, |key| at.map().get(&machine.runtime.shapes, key))
}

pub extern "C" fn map_has(machine: &mut Machine, at: MapAddress, key: Value) -> Value {
    Key::of(key).map_or(FAILED, |key| Value::bool(at.map().has(&machine.runtime.shapes, key)))
}

pub extern "C" fn map_set(machine: &mut Machine, at: MapAddress, key: Value, value: Value) -> Value {
    let set =
        |runtime: &mut _, key| at.map().set(runtime, key, KeySource::Computed, value).map(|()| Value::NULL);
    allocating(machine, |runtime| Some(set(runtime, Key::of(key)?)))
}

/// [`FAILED`] for an absent key.
pub extern "C" fn record_lookup(machine: &mut Machine, at: MapAddress, table: &KeyTable) -> Value {
    table.lookup(machine.runtime, at.map()).unwrap_or(FAILED)
}

pub extern "C" fn record_set(machine: &mut Machine, at: MapAddress, table: &KeyTable, value: Value) -> Value {
    allocating(machine, |runtime| Some(table.set(runtime, at.map(), value).map(|()| Value::NULL)))
}

pub extern "C" fn map_size(_: &mut Machine, at: MapAddress) -> Value {
    Value::int(at.map().size() as i64)
}

pub extern "C" fn pack_as_numbers(_: &mut Machine, array: Value) -> Value {
    Value::bool(array.as_array().is_some_and(|array| array.length() == 0 || array.pack_as_numbers()))
}

pub extern "C" fn pop(machine: &mut Machine, array: Value) -> Value {
    array.as_array().map_or(FAILED, |array| array.pop(machine.runtime))
}

pub extern "C" fn math(machine: &mut Machine, method: &MathMethod, first: Value, second: Value) -> Value {
    let count = *MathMethod::ROWS[*method as usize].arity().end();
    runtime::math(machine.runtime, *method, &[first, second][..count]).unwrap_or(FAILED)
}

pub extern "C" fn aim_run(machine: &mut Machine, text: Str, index: i64, cursor: CursorId) -> Value {
    machine.runtime.aim_run(cursor, text, index);
    Value::NULL
}

pub extern "C" fn aim_table(machine: &mut Machine, text: Str, index: i64, cursor: CursorId) -> Value {
    machine.runtime.aim_table(cursor, text, index);
    Value::NULL
}

pub extern "C" fn equals(_: &mut Machine, left: Value, right: Value) -> Value {
    Value::bool(arithmetic::equals(left, right))
}

/// −1, 0 or 1.
pub extern "C" fn compare_strings(_: &mut Machine, left: Str, right: Str) -> Value {
    Value::int(left.compare(right) as i64)
}

pub extern "C" fn substring(machine: &mut Machine, text: Str, from: i64, to: i64) -> Value {
    machine.runtime.substring(text, from, to).value()
}

pub extern "C" fn char_at(machine: &mut Machine, text: Str, index: i64) -> Value {
    machine.runtime.char_at(text, index).value()
}

pub extern "C" fn char_code(machine: &mut Machine, text: Str, index: i64) -> Value {
    Value::int(machine.runtime.char_code(text, index))
}

pub extern "C" fn index_of(machine: &mut Machine, text: Str, needle: Str, from: i64) -> Value {
    Value::int(machine.runtime.index_of(text, needle, from))
}

/// `startsWith`, `endsWith` or `contains`.
pub extern "C" fn text_test(_: &mut Machine, text: Str, part: Str, method: &Method) -> Value {
    Value::bool(match *method {
        Method::STARTS_WITH => text.bytes().starts_with(part.bytes()),
        Method::ENDS_WITH => text.bytes().ends_with(part.bytes()),
        _ => text.contains(part),
    })
}

pub extern "C" fn int_text(machine: &mut Machine, integer: i64) -> Value {
    allocating(machine, |runtime| Some(Ok(runtime.int_text(integer).value())))
}

pub extern "C" fn scan(
    machine: &mut Machine,
    text: Str,
    from: i64,
    bound: i64,
    scan: &PreparedScan,
) -> Value {
    Value::int(machine.runtime.scan(scan.0, text, from, bound, &scan.1))
}
