//! Values, the heap and the built-in library, shared by the evaluator and both back ends.
//!
//! Only [`Runtime::collect`] frees anything, and only an [`Engine`] calls it. So a value needs a root
//! only while user code runs or the engine polls [`Runtime::wants_collection`].

mod apply;
pub mod arithmetic;
pub mod array;
mod calls;
mod errors;
mod fields;
mod finish;
pub mod heap;
mod lifecycle;
pub mod map;
pub mod methods;
pub mod object;
mod out_of_memory;
pub mod stack;
mod streams;
pub mod string;
#[cfg(test)]
mod tests;
pub mod text;
mod trace;
mod types;
mod unwind;
pub mod value;

use std::{mem::offset_of, sync::Arc};

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

pub use self::{
    apply::apply,
    array::Array,
    finish::finish,
    map::{Key, Map},
    methods::builtin_method,
    object::{Cell, Closure, Host, Instance},
    streams::{READER_GONE_STATUS, StandardStream, report_oversized_files},
    string::{CharSet, Str},
    unwind::{Outcome, Unwind},
    value::Value,
};
use self::{heap::Heap, streams::Streams, string::Cursors, trace::Trace};
use crate::{
    base::limits::MAX_CALL_DEPTH,
    ir::{
        declarations::{BoxId, Declarations, FunctionId},
        op::SystemBox,
    },
};

/// Whatever runs the program's functions.
pub trait Engine {
    fn runtime(&mut self) -> &mut Runtime;
    /// `arguments` are exactly the function's parameters. The engine checks the depth, and records the
    /// callee's frames in an [`Unwind`].
    fn call(&mut self, function: FunctionId, arguments: &[Value]) -> Outcome<Value>;
    /// The calls in progress, inlined ones included.
    fn depth(&self) -> usize;
    /// Calls [`Runtime::collect`] with the engine's roots.
    fn collect(&mut self);
}

/// Runs `body` with `values` as roots, and with any more that it adds to `Runtime::held`.
#[inline]
fn holding<E: Engine, T>(engine: &mut E, values: &[Value], body: impl FnOnce(&mut E) -> T) -> T {
    let held = &mut engine.runtime().held;
    let height = held.len();
    held.extend_from_slice(values);
    let result = body(engine);
    engine.runtime().held.truncate(height);
    result
}

/// Comes before any input or output: see [`crate::base::limits::SILENT_CALLS`].
#[inline]
fn check_depth(engine: &impl Engine) -> Outcome<()> {
    if engine.depth() > MAX_CALL_DEPTH { Err(Unwind::stack_overflow()) } else { Ok(()) }
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The command line's arguments after `--`.
    pub arguments: Vec<String>,
    /// Keeps output in memory, for [`Runtime::take_output`], and gives the program no input.
    pub captures_output: bool,
    /// Wants a collection after every allocation, and poisons what is freed.
    pub gc_stress: bool,
}

/// The throw that a catching instruction stopped.
#[repr(C)]
pub struct Thrown {
    pub value: Value,
    trace: Trace,
    pub is_pending: bool,
}

#[repr(C)]
pub struct Runtime {
    pub heap: Heap,
    pub thrown: Thrown,
    declarations: Arc<Declarations>,
    /// By box.
    slot_counts: Box<[u32]>,
    /// By box; null until made.
    shared: Box<[Value]>,
    /// By box, once looked up.
    text_methods: IndexVec<BoxId, Option<Option<FunctionId>>>,
    /// By box and number of arguments.
    constructors: FxHashMap<(BoxId, usize), Option<FunctionId>>,
    function_values: FxHashMap<FunctionId, Value>,
    predefined: FxHashMap<SystemBox, Value>,
    /// By the target's address. A target has one weak reference, so equal references are the same object.
    weak_references: FxHashMap<u64, Host>,
    /// Roots for what a built-in needs again after user code has run.
    held: Vec<Value>,
    string_cursors: Cursors,
    streams: Box<Streams>,
    arguments: Vec<String>,
    /// What `env.set` has set; the process's own environment is left alone.
    environment: FxHashMap<String, String>,
}

impl Runtime {
    /// Where native code finds the array of [`heap::Window`]s, indexed by [`heap::SizeClass`].
    pub const WINDOWS_OFFSET: usize = offset_of!(Runtime, heap.windows);

    pub fn new(declarations: Arc<Declarations>, options: Options) -> Runtime {
        let boxes = &declarations.boxes;
        Runtime {
            heap: Heap::new(options.gc_stress),
            thrown: Thrown { value: Value::NULL, trace: Trace::new(), is_pending: false },
            slot_counts: boxes.iter().map(|declared| declared.fields.len() as u32).collect(),
            shared: vec![Value::NULL; boxes.len()].into(),
            text_methods: index_vec![None; boxes.len()],
            constructors: FxHashMap::default(),
            function_values: FxHashMap::default(),
            predefined: FxHashMap::default(),
            weak_references: FxHashMap::default(),
            held: Vec::new(),
            string_cursors: Cursors::default(),
            streams: Streams::new(options.captures_output),
            arguments: options.arguments,
            environment: FxHashMap::default(),
            declarations,
        }
    }

    #[inline]
    pub fn wants_collection(&self) -> bool {
        self.heap.wants_collection
    }

    /// By box; null until [`crate::ir::op::Op::Shared`] has made it. The table never moves.
    #[inline]
    pub fn shared_instances(&self) -> &[Value] {
        &self.shared
    }

    /// Stops a throw and keeps it for `HasThrown`, `TakeThrown` and `ThrownAt`; hands anything else back.
    /// A throw from the catching instruction itself must already have passed through its frame.
    pub fn catch(&mut self, unwind: Box<Unwind>) -> Outcome<()> {
        let Unwind::Throw { value, trace } = *unwind else { return Err(unwind) };
        self.thrown = Thrown { value, trace, is_pending: true };
        Ok(())
    }

    /// The captured stdout and stderr since the last call.
    pub fn take_output(&mut self) -> (String, String) {
        self.streams.take_captured()
    }
}
