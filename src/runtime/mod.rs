//! Values, the heap and the built-in library, shared by the evaluator and both back ends.
//!
//! Only [`Runtime::collect`] frees anything, and only an [`Engine`] calls it. So a value needs a root
//! only while user code runs or the engine polls [`Runtime::wants_collection`].
//!
//! A [`Value`] has no lifetime, so two `unsafe` promises keep it from dangling: that of [`Runtime::new`] and
//! that of [`Engine`]. The layers that may not write `unsafe` can make no runtime. They only ever hold values
//! made from literals, which are never freed.
//!
//! Only `object`, `array`, `map`, `string` and the collector know the layouts. Native code keeps its copy of that
//! knowledge in its `layout` module.

mod apply;
pub mod arithmetic;
pub mod array;
mod assertions;
mod bulk;
mod calls;
pub mod counters;
mod errors;
mod fields;
mod finish;
mod functions;
mod handle;
pub mod heap;
mod inspect;
mod lifecycle;
pub mod map;
mod methods;
pub mod object;
mod out_of_memory;
mod plain_values;
pub mod processes;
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
    map::{Key, KeySource, Map},
    methods::{builtin_method, math},
    object::{Cell, Closure, Host, Instance},
    streams::{READER_GONE_STATUS, StandardStream, report_oversized_files},
    string::{CharSet, Str},
    types::{is_built_in_type, kind_names},
    unwind::{Outcome, Unwind},
    value::Value,
};
use self::{
    heap::Heap,
    map::Shapes,
    methods::regex::Regexes,
    streams::Streams,
    string::{FrontRooms, Positions},
    trace::Trace,
};
use crate::{
    base::limits::MAX_CALL_DEPTH,
    ir::{
        declarations::{BoxId, Declarations, FunctionId},
        library::SystemBox,
    },
};

/// Whatever runs the program's functions.
///
/// # Safety
/// `runtime` always gives the same runtime. Whenever the engine collects, its roots reach every value that it
/// uses again, and the operands of each [`apply`] in progress. What else a built-in needs after a `call` or a
/// `collect`, it keeps alive with `holding`.
pub unsafe trait Engine {
    fn runtime(&mut self) -> &mut Runtime;
    /// `arguments` are exactly the function's parameters. The engine checks the depth, and records the
    /// callee's frames in an [`Unwind`].
    fn call(&mut self, function: FunctionId, arguments: &[Value]) -> Outcome<Value>;
    /// As `call`, for a lambda that a built-in calls over and over. The first argument is its function value.
    #[inline(always)]
    fn call_back<const N: usize>(&mut self, lambda: FunctionId, arguments: [Value; N]) -> Outcome<Value> {
        self.call(lambda, &arguments)
    }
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
    /// The process ends with the program, so the heap is not worth freeing.
    pub ends_process: bool,
}

/// The throw that a catching instruction stopped.
#[repr(C)]
struct Thrown {
    value: Value,
    trace: Trace,
    is_pending: bool,
}

#[repr(C)]
pub struct Runtime {
    heap: Heap,
    thrown: Thrown,
    declarations: Arc<Declarations>,
    slot_counts: IndexVec<BoxId, u32>,
    first_headers: IndexVec<BoxId, u64>,
    /// Null until made. Never resized, since native code has the addresses.
    shared: IndexVec<BoxId, Value>,
    /// Once looked up.
    text_methods: IndexVec<BoxId, Option<Option<FunctionId>>>,
    /// By box and number of arguments.
    constructors: FxHashMap<(BoxId, usize), Option<FunctionId>>,
    function_values: FxHashMap<FunctionId, Value>,
    predefined: FxHashMap<SystemBox, Value>,
    /// By the target's address. A target has one weak reference, so equal references are the same object.
    weak_references: FxHashMap<u64, Host>,
    /// Set if the next collection is only to tell whether this object is reachable. It is left out if a root says so.
    sought: Option<Value>,
    /// Roots for what a built-in needs again after user code has run.
    held: Vec<Value>,
    pub shapes: Shapes,
    positions: Positions,
    front_rooms: FrontRooms,
    streams: Box<Streams>,
    regexes: Regexes,
    arguments: Vec<String>,
    /// What `env.set` has set; the process's own environment is left alone.
    environment: FxHashMap<String, String>,
}

impl Runtime {
    /// Where native code finds the array of [`heap::Window`]s, indexed by [`heap::SizeClass`].
    pub const WINDOWS_OFFSET: usize = offset_of!(Runtime, heap.windows);
    /// Where native code finds the `bool` that [`crate::ir::op::Op::HasThrown`] gives.
    pub const HAS_THROWN_OFFSET: usize = offset_of!(Runtime, thrown.is_pending);

    /// # Safety
    /// No value that the runtime makes is used after it is dropped, or given to another runtime.
    pub unsafe fn new(declarations: Arc<Declarations>, options: Options) -> Runtime {
        let boxes = &declarations.boxes;
        Runtime {
            heap: Heap::new(options.gc_stress),
            thrown: Thrown { value: Value::NULL, trace: Trace::new(), is_pending: false },
            slot_counts: boxes.iter().map(|declared| declared.fields.len() as u32).collect(),
            first_headers: boxes.iter().map(object::first_header).collect(),
            shared: index_vec![Value::NULL; boxes.len()],
            text_methods: index_vec![None; boxes.len()],
            constructors: FxHashMap::default(),
            function_values: FxHashMap::default(),
            predefined: FxHashMap::default(),
            weak_references: FxHashMap::default(),
            sought: None,
            held: Vec::new(),
            shapes: Shapes::default(),
            positions: Positions::default(),
            front_rooms: FrontRooms::default(),
            streams: Streams::new(options.captures_output),
            regexes: Regexes::default(),
            arguments: options.arguments,
            environment: FxHashMap::default(),
            declarations,
        }
    }

    /// Takes declarations that have more functions, and the same boxes.
    pub fn add_functions(&mut self, declarations: Arc<Declarations>) {
        assert!(
            declarations.boxes.iter().map(|it| it.fields.len() as u32).eq(self.slot_counts.iter().copied())
        );
        self.declarations = declarations;
    }

    #[inline]
    pub fn wants_collection(&self) -> bool {
        self.heap.wants_collection
    }

    /// Null until [`crate::ir::op::Op::Shared`] has made it. The place never moves.
    #[inline]
    pub fn shared_instance(&self, of: BoxId) -> &Value {
        &self.shared[of]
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
