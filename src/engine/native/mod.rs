//! Native code through Cranelift, one function at a time, while the program runs.
//!
//! Native code shares the machine with the VM. Before a call that may collect, it copies its live references to
//! the top of the value stack; nothing moves, so it never reads them back. A function returns the two words
//! of a value, or [`FAILED`] with the unwind left in [`Jit::unwind`].

mod backend;
mod convention;
mod helpers;
mod lower;
mod perf_map;
mod sampled;

use std::any::Any;

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

pub use self::perf_map::start_perf_map;
use self::{backend::Backend, convention::Parameters, lower::Start};
use crate::{
    engine::{machine::Machine, profile},
    ir::{cfg::BlockId, declarations::FunctionId, mir::Function, op::ValueId},
    runtime::{Outcome, Unwind, Value},
};

/// Even and no tag, so it is no value's `meta`.
// SAFETY: whoever may be given it looks at its `meta` first, and goes no further.
const FAILED: Value = unsafe { Value::from_words(-2_i64 as u64, 0) };

/// Cranelift's time grows faster than a function does, so a larger one stays in bytecode.
const MOST_INSTRUCTIONS: usize = 12_000;

/// It is cubic in the depth of loops.
const DEEPEST_LOOP: u32 = 200;

/// A function that was too costly from this many starts is not tried from its other loops.
const MOST_REFUSALS: u8 = 4;

/// The C convention of these targets returns a [`Value`] in two registers, as native code expects.
const HAS_TARGET: bool = cfg!(all(unix, any(target_arch = "x86_64", target_arch = "aarch64")));

pub fn can_compile(function: &Function) -> bool {
    let size = function.blocks.iter().map(|block| block.phis.len() + block.insts.len() + 1);
    HAS_TARGET && size.sum::<usize>() <= MOST_INSTRUCTIONS && {
        let cfg = function.cfg();
        cfg.loops().headers().iter().all(|&header| cfg.loops().depth(header) <= DEEPEST_LOOP)
    }
}

/// The address of code that takes over a VM frame at a loop's header.
#[derive(Clone, Copy)]
pub struct LoopEntry(usize);

pub struct Jit {
    /// Made when the first function is compiled.
    backend: Option<Box<Backend>>,
    /// Never resized, since native code reads it.
    entries: IndexVec<FunctionId, Entry>,
    parameters: FxHashMap<FunctionId, Parameters>,
    /// Every attempt to compile, by the block that the code starts at.
    attempts: FxHashMap<(FunctionId, BlockId), Option<usize>>,
    /// How many of a function's attempts failed.
    refusals: FxHashMap<FunctionId, u8>,
    /// Tables and records whose addresses are in the code.
    pinned: Vec<Box<dyn Any>>,
    unwind: Option<Box<Unwind>>,
    /// Where a helper that preserves all registers leaves its result.
    result: Value,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Entry {
    /// Zero until the function is compiled.
    address: usize,
    parameter_count: usize,
}

impl Jit {
    pub fn new(function_count: usize) -> Jit {
        Jit {
            backend: None,
            entries: index_vec![Entry::default(); function_count],
            parameters: FxHashMap::default(),
            attempts: FxHashMap::default(),
            refusals: FxHashMap::default(),
            pinned: Vec::new(),
            unwind: None,
            result: Value::NULL,
        }
    }

    #[inline]
    pub fn has_function(&self, id: FunctionId) -> bool {
        self.entries[id].address != 0
    }

    /// Keeps `data` at one address for the rest of the run.
    fn pin<T: Any>(&mut self, data: T) -> usize {
        let data = Box::new(data);
        let address = (&raw const *data).expose_provenance();
        self.pinned.push(data);
        address
    }

    fn outcome(&mut self, result: Value) -> Outcome<Value> {
        if result.meta() == FAILED.meta() {
            return Err(self.unwind.take().expect("failing code leaves its unwind"));
        }
        Ok(result)
    }
}

/// `None` if the function must stay in bytecode.
pub fn compile_function(machine: &mut Machine, id: FunctionId) -> Option<()> {
    Parameters::of(machine, id).fit_a_call_from_rust().then_some(())?;
    let address = compile(machine, id, Start::Call)?;
    machine.jit.entries[id] = Entry { address, parameter_count: machine.function(id).parameters.len() };
    Some(())
}

/// `offset_of` says where in the VM's frame each value is.
pub fn compile_loop_entry(
    machine: &mut Machine,
    id: FunctionId,
    header: BlockId,
    offset_of: &dyn Fn(ValueId) -> usize,
) -> Option<LoopEntry> {
    compile(machine, id, Start::Loop { header, offset_of }).map(LoopEntry)
}

fn compile(machine: &mut Machine, id: FunctionId, start: Start) -> Option<usize> {
    let key = (id, start.block());
    if let Some(&attempt) = machine.jit.attempts.get(&key) {
        return attempt;
    }
    if machine.jit.refusals.get(&id) == Some(&MOST_REFUSALS) {
        return None;
    }
    let _compiling = profile::compiling();
    let mut backend = machine.jit.backend.take().or_else(|| Backend::new(machine));
    let address = backend.as_mut().and_then(|backend| lower::function(machine, backend, id, start));
    if let Some((address, code)) = address.zip(backend.as_ref().and_then(|backend| backend.latest_code())) {
        sampled::describe(machine.function(id), address, code);
        perf_map::add(
            machine.module.declarations.functions[id].name.as_str(),
            address,
            code.code_buffer().len(),
        );
    }
    machine.jit.backend = backend;
    machine.jit.attempts.insert(key, address);
    *machine.jit.refusals.entry(id).or_default() += u8::from(address.is_none());
    address
}

/// # Safety
/// The function is compiled, and `arguments` points at a value for each of its parameters.
pub unsafe fn call_function(
    machine: &mut Machine,
    id: FunctionId,
    arguments: *const Value,
) -> Outcome<Value> {
    let (address, depth_left) = (machine.jit.entries[id].address, machine.depth_left);
    let parameters: *const Parameters = &machine.jit.parameters[&id];
    share(machine);
    // SAFETY: the caller's promise. The parameters are read before any code runs that could move them.
    let result = unsafe { Parameters::call(parameters, address, depth_left, arguments) };
    machine.jit.outcome(result)
}

/// # Safety
/// `registers` is a frame of the entry's function that has reached the entry's loop header.
pub unsafe fn call_loop_entry(
    machine: &mut Machine,
    entry: LoopEntry,
    registers: *const Value,
) -> Outcome<Value> {
    share(machine);
    // SAFETY: loop entries are compiled with this signature, and read the frame that the caller promised.
    let result = unsafe {
        let code: extern "C" fn(i64, *const Value) -> Value = std::mem::transmute(entry.0);
        code(machine.depth_left.into(), registers)
    };
    machine.jit.outcome(result)
}

/// Native code has the machine's address built in; this tells Rust's optimiser that it may be used.
fn share(machine: &mut Machine) {
    std::hint::black_box((&raw mut *machine).expose_provenance());
}
