//! Native code through Cranelift, one function at a time, while the program runs.
//!
//! Native code shares the machine with the VM. Before a call that may collect, it copies its live references to
//! the top of the value stack; nothing moves, so it never reads them back. A function returns the two words
//! of a value, or [`FAILED`] with the unwind left in [`Jit::unwind`].

mod backend;
mod convention;
mod deoptimize;
mod dispatch;
mod helpers;
mod key_tables;
mod lower;
mod perf_map;
mod sampled;

use std::any::Any;

use index_vec::{IndexVec, index_vec};

pub use self::perf_map::start_perf_map;
use self::{backend::Backend, convention::Parameters, dispatch::Dispatch, key_tables::KeyTables};
use crate::{
    engine::machine::{Machine, Resumption, VersionId},
    ir::{declarations::FunctionId, mir::Function},
    middle::{analysis::Known, checkpoints::ActiveCheckpoints},
    runtime::{Outcome, Unwind, Value},
};

/// Even and no tag, so it is no value's `meta`.
// SAFETY: whoever may be given it looks at its `meta` first, and goes no further.
const FAILED: Value = unsafe { Value::from_words(-2_i64 as u64, 0) };

/// Cranelift's time grows faster than a function does, so a larger one stays in bytecode.
const MOST_INSTRUCTIONS: usize = 12_000;

/// It is cubic in the depth of loops.
const DEEPEST_LOOP: u32 = 200;

/// The C convention of these targets returns a [`Value`] in two registers, as native code expects.
const HAS_TARGET: bool = cfg!(all(unix, any(target_arch = "x86_64", target_arch = "aarch64")));

pub fn can_compile(function: &Function) -> bool {
    let size = function.blocks.iter().map(|block| block.phis.len() + block.insts.len() + 1);
    HAS_TARGET && size.sum::<usize>() <= MOST_INSTRUCTIONS && {
        let cfg = function.cfg();
        cfg.loops().headers().iter().all(|&header| cfg.loops().depth(header) <= DEEPEST_LOOP)
    }
}

/// What is to become native code.
pub struct Job<'a> {
    pub function: &'a Function,
    pub checkpoints: &'a ActiveCheckpoints,
    /// The version that the function was made from, and that its checkpoints resume.
    pub version: VersionId,
    /// Whether it takes over a VM frame. If so it gets its arguments in memory, and it gives the frame back to deoptimise.
    pub is_loop: bool,
}

/// How the code for a loop was left.
pub enum Left {
    ByEnding(Outcome<Value>),
    ByDeoptimizing(Resumption),
}

pub struct Jit {
    /// Made when the first function is compiled.
    backend: Option<Box<Backend>>,
    /// Never resized, since native code reads it.
    entries: IndexVec<FunctionId, Entry>,
    parameters: IndexVec<FunctionId, Option<Parameters>>,
    dispatch: Dispatch,
    key_tables: KeyTables,
    /// Tables and records whose addresses are in the code.
    pinned: Vec<Box<dyn Any>>,
    unwind: Option<Box<Unwind>>,
    /// What a loop's code leaves when it deoptimises.
    resumption: Option<Resumption>,
    /// The helper that is to be called with all registers preserved, and its words.
    rare_call: [u64; 1 + backend::HELPER_WORDS],
    /// Where that helper's result is left.
    result: Value,
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
struct Entry {
    /// Zero until the function is compiled. Every call reads it, since the function may be compiled again.
    address: usize,
    parameter_count: usize,
}

impl Jit {
    pub fn new(function_count: usize) -> Jit {
        Jit {
            backend: None,
            entries: index_vec![Entry::default(); function_count],
            parameters: index_vec![None; function_count],
            dispatch: Dispatch::default(),
            key_tables: KeyTables::default(),
            pinned: Vec::new(),
            unwind: None,
            resumption: None,
            rare_call: Default::default(),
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

    /// What native code returns for this outcome.
    fn returned(&mut self, outcome: Outcome<Value>) -> Value {
        outcome.unwrap_or_else(|unwind| {
            self.unwind = Some(unwind);
            FAILED
        })
    }

    fn outcome(&mut self, result: Value) -> Outcome<Value> {
        if result.meta() == FAILED.meta() {
            return Err(self.unwind.take().expect("failing code leaves its unwind"));
        }
        Ok(result)
    }
}

/// Whether the VM can pass the function's arguments to native code.
pub fn can_be_called(machine: &mut Machine, id: FunctionId) -> bool {
    Parameters::of(machine, id).fit_a_call_from_rust()
}

/// The address of the code. `None` if it would cost too much to make.
pub fn compile(machine: &mut Machine, job: &Job, known: Known) -> Option<usize> {
    can_compile(job.function).then_some(())?;
    let mut backend = machine.jit.backend.take().or_else(|| Backend::new(machine));
    let address = backend.as_mut().and_then(|backend| lower::function(machine, backend, job, known));
    if let Some((address, code)) = address.zip(backend.as_ref().and_then(|backend| backend.latest_code())) {
        sampled::describe(job.function, address, code);
        let name = machine.module.declarations.functions[job.function.id].name;
        perf_map::add(name.as_str(), address, code.code_buffer().len());
    }
    machine.jit.backend = backend;
    address
}

/// From now on, calls of the function go to this code. Earlier code stays, since it may be running.
pub fn install(machine: &mut Machine, id: FunctionId, address: usize) {
    machine.jit.entries[id] = Entry { address, parameter_count: machine.function(id).parameters.len() };
    machine.jit.dispatch.install(id, address);
}

/// # Safety
/// The function is compiled, and `arguments` points at a value for each of its parameters.
pub unsafe fn call_function(
    machine: &mut Machine,
    id: FunctionId,
    arguments: *const Value,
) -> Outcome<Value> {
    let (address, depth_left) = (machine.jit.entries[id].address, machine.depth_left);
    let parameters: *const Parameters = machine.jit.parameters[id].as_ref().expect("compiling it chose them");
    share(machine);
    // SAFETY: the caller's promise. A function's parameters never change or move.
    let result = unsafe { Parameters::call(parameters, address, depth_left, arguments) };
    machine.depth_left = depth_left;
    machine.jit.outcome(result)
}

/// Calls it one level deeper.
///
/// # Safety
/// The function is a compiled lambda that takes the first two or three of `arguments`, and both stacks have room.
#[inline(always)]
pub unsafe fn call_lambda(machine: &mut Machine, id: FunctionId, arguments: [Value; 3]) -> Outcome<Value> {
    let (address, depth_left) = (machine.jit.entries[id].address, machine.depth_left);
    share(machine);
    // SAFETY: the caller's promise.
    let result = unsafe { Parameters::call_lambda(address, depth_left - 1, arguments) };
    machine.depth_left = depth_left;
    machine.jit.outcome(result)
}

/// # Safety
/// `address` is the code of a loop, and `arguments` fit its parameters.
pub unsafe fn call_loop_entry(machine: &mut Machine, address: usize, arguments: &[Value]) -> Left {
    let depth_left = machine.depth_left;
    share(machine);
    // SAFETY: a loop's code has this signature, and reads the arguments before it does anything else.
    let result = unsafe {
        let code: extern "C" fn(i64, *const Value) -> Value = std::mem::transmute(address);
        code(depth_left.into(), arguments.as_ptr())
    };
    machine.depth_left = depth_left;
    machine
        .jit
        .resumption
        .take()
        .map_or_else(|| Left::ByEnding(machine.jit.outcome(result)), Left::ByDeoptimizing)
}

/// Native code has the machine's address built in; this tells Rust's optimiser that it may be used.
fn share(machine: &mut Machine) {
    std::hint::black_box((&raw mut *machine).expose_provenance());
}
