//! The state of a run, which the VM and native code share: the stack of values and the compiled functions.

mod heat;
mod hot_code;
mod quick_start;
mod segments;
mod tiering;
mod versions;

use std::mem::offset_of;

pub use self::{
    heat::{Heat, Tiering, heat_by_block},
    segments::stacks_are_segmented,
    tiering::{Departure, Resumption},
    versions::VersionId,
};
use self::{
    hot_code::HotCode,
    quick_start::Starting,
    segments::ValueStack,
    versions::{Arenas, Versions},
};
use super::{
    Ending,
    native::{self, Jit},
    vm::Interpreter,
    with_runtime,
};
use crate::{
    base::{
        limits::{MAX_CALL_DEPTH, SILENT_CALLS},
        source::Span,
    },
    ir::{
        declarations::FunctionId,
        mir::{Function, Module},
    },
    pipeline::{
        QuickStart,
        hot::{HotPasses, MAX_NEW_VALUES},
    },
    runtime::{self, Engine, Options, Outcome, Runtime, Value, stack},
};

const MOST_CALLS: usize = MAX_CALL_DEPTH + SILENT_CALLS;

/// Is shown each function that becomes native code. With a second argument, the code starts at a loop, which has that
/// position if it is one of the source's.
pub type Watcher<'a> = &'a dyn Fn(&Module, &Function, Option<Option<Span>>);

/// How a run makes native code.
pub struct Plan<'a> {
    pub tiering: Tiering,
    pub hot_passes: HotPasses,
    pub watcher: Option<Watcher<'a>>,
}

/// Runs the program's entry. A function is compiled when it is first called.
///
/// Both back ends trust the module's types and effects, so it must be one that the compiler made. MIR text is
/// run by [`super::eval::mir::run`].
pub fn run(module: &Module, options: Options, plan: Plan) -> Ending {
    run_from(module, None, options, plan)
}

/// As [`run`], for a program that is not compiled yet.
pub fn run_quickly(program: QuickStart, options: Options, plan: Plan) -> Ending {
    run_from(&program.empty_module(), Some(program), options, plan)
}

fn run_from(module: &Module, program: Option<QuickStart>, options: Options, plan: Plan) -> Ending {
    let (arenas, ends_process) = (Arenas::default(), options.ends_process);
    let run = |runtime: &mut Runtime| {
        let mut machine = Machine::new(module, program, &arenas, runtime, plan);
        let outcome = module.declarations.entry.map_or(Ok(Value::NULL), |entry| machine.call(entry, &[]));
        let exit_code = runtime::finish(&mut machine, outcome);
        if ends_process {
            std::mem::forget(machine);
        }
        exit_code
    };
    // SAFETY: the machine ends with the closure, and the arenas hold only literals.
    let ending = unsafe { with_runtime(module.declarations.clone(), options, run) };
    if ends_process {
        std::mem::forget(arenas);
    }
    ending
}

/// The most values that a call of the function has on the stack.
fn values_in_use(function: &Function) -> usize {
    function.values.len() + function.insts().map(|inst| inst.args.len()).max().unwrap_or(0) + 2
}

/// Everything on the stack below `top` is a root, except in VM frames, where only live registers are.
pub struct Machine<'a> {
    pub runtime: &'a mut Runtime,
    pub module: &'a Module,
    /// While the interpreter runs, this is not kept up to date.
    top: *mut Value,
    /// No frame starts or ends past here. Beyond it is room for what needs no test: see [`ValueStack`].
    limit: *mut Value,
    /// Native code makes no call with the stack pointer below this.
    native_floor: usize,
    /// How many more calls may be nested.
    pub depth_left: i32,
    /// False while native code is running that has not put its references on the stack.
    can_collect: bool,
    pub jit: Jit,
    pub vm: Interpreter<'a>,
    pub plan: Plan<'a>,
    pub versions: Versions<'a>,
    hot: HotCode<'a>,
    starting: Option<Starting<'a>>,
    arenas: &'a Arenas,
    stack: ValueStack,
}

impl<'a> Machine<'a> {
    /// Where native code finds these fields.
    pub const TOP_OFFSET: usize = offset_of!(Machine, top);
    pub const LIMIT_OFFSET: usize = offset_of!(Machine, limit);
    pub const NATIVE_FLOOR_OFFSET: usize = offset_of!(Machine, native_floor);

    fn new(
        module: &'a Module,
        program: Option<QuickStart<'a>>,
        arenas: &'a Arenas,
        runtime: &'a mut Runtime,
        plan: Plan<'a>,
    ) -> Self {
        // Only an instruction's operands are put on the stack untested, and they are no more than the function's nodes.
        let unbuilt = program.as_ref().map_or(0, |program| program.largest);
        let largest = module.functions.iter().flatten().map(values_in_use).max().unwrap_or(unbuilt);
        let starting = program
            .map(|program| Starting { patience: plan.tiering.starting_patience(program.size), program });
        // Besides inlining, dispatch and the making of preheaders add values.
        let largest = if plan.tiering == Tiering::Vm { largest } else { 2 * (largest + MAX_NEW_VALUES) };
        let mut stack = ValueStack::new(largest, MOST_CALLS);
        let (top, limit) = stack.bounds();
        Machine {
            runtime,
            module,
            top,
            limit,
            native_floor: stack::floor(),
            depth_left: MOST_CALLS as i32,
            can_collect: true,
            jit: Jit::new(module.functions.len()),
            vm: Interpreter::new(module.functions.len()),
            plan,
            versions: Versions::new(module, arenas),
            hot: HotCode::default(),
            starting,
            arenas,
            stack,
        }
    }

    /// As the module has it.
    pub fn function(&self, id: FunctionId) -> &'a Function {
        self.version(VersionId::first_of(id))
    }

    pub fn version(&self, version: VersionId) -> &'a Function {
        self.versions.function(version)
    }

    /// Native code puts no more values than this above the top of the stack.
    pub fn largest_frame(&self) -> usize {
        self.stack.largest_frame()
    }

    #[inline(always)]
    pub fn top(&self) -> *mut Value {
        self.top
    }

    /// # Safety
    /// `top` is in the current segment. Below it lie only waiting frames and values, among them every root.
    #[inline(always)]
    pub unsafe fn set_top(&mut self, top: *mut Value) {
        self.top = top;
    }

    #[inline(always)]
    pub fn limit(&self) -> *mut Value {
        self.limit
    }

    pub fn native_floor(&self) -> usize {
        self.native_floor
    }

    /// Runs `work`, during which nothing is collected unless the caller `has_saved_roots`.
    #[inline(always)]
    pub fn collecting_only_if<T>(&mut self, has_saved_roots: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        let could_collect = self.can_collect;
        self.can_collect &= has_saved_roots;
        let result = work(self);
        self.can_collect = could_collect;
        result
    }

    /// Calls a function without copying its arguments.
    ///
    /// # Safety
    /// A value for each parameter, of the parameter's type, lies just above the top of the stack.
    pub unsafe fn call_in_place(&mut self, function: FunctionId) -> Outcome<Value> {
        if stack::is_low() {
            // SAFETY: the caller's promise.
            return self.on_more_native_stack(|machine| unsafe { machine.call_in_place(function) });
        }
        let (top, depth_left, code) = (self.top, self.depth_left, self.code(function));
        // SAFETY: the caller's promise. The frame starts on the arguments, in a part of the stack that is free.
        unsafe {
            let Some(frame) = self.new_frame(code, top, 1) else {
                let arguments = std::slice::from_raw_parts(top, self.function(code.id).parameters.len());
                return self.call_in_next_segment(function, arguments);
            };
            let result = self.run_frame(frame);
            (self.top, self.depth_left) = (top, depth_left);
            result
        }
    }

    /// Puts values on the stack, where they are roots until `top` is lowered again, and says where they are.
    ///
    /// # Safety
    /// `top` is within `limit`, and the values are no more than one instruction's operands.
    pub unsafe fn hold(&mut self, values: impl Iterator<Item = Value>) -> *const [Value] {
        let start = self.top;
        // SAFETY: that many values fit beyond `limit`.
        unsafe {
            for value in values {
                self.top.write(value);
                self.top = self.top.add(1);
            }
            std::ptr::slice_from_raw_parts(start, self.top.offset_from_unsigned(start))
        }
    }
}

// SAFETY: before either back end calls the runtime for anything that may collect, it puts the operands and its live
// values below `top`, or else forbids collection.
unsafe impl Engine for Machine<'_> {
    #[inline(always)]
    fn runtime(&mut self) -> &mut Runtime {
        self.runtime
    }

    fn call(&mut self, function: FunctionId, arguments: &[Value]) -> Outcome<Value> {
        if self.top.wrapping_add(arguments.len()) > self.limit {
            return self.call_in_next_segment(function, arguments);
        }
        // SAFETY: there is room for the arguments, and `copy_from` allows them to be on the stack already. The
        // module's types allow for every call that its operations make.
        unsafe {
            self.top.copy_from(arguments.as_ptr(), arguments.len());
            self.call_in_place(function)
        }
    }

    #[inline(always)]
    fn call_back<const N: usize>(&mut self, lambda: FunctionId, arguments: [Value; N]) -> Outcome<Value> {
        let (top, stack_pointer) = (self.top, (&raw const lambda).addr());
        let has_room = self.depth_left > 0 && top <= self.limit && stack_pointer > self.native_floor;
        if !(N <= 3 && has_room && self.jit.has_function(lambda)) {
            return self.call(lambda, &arguments);
        }
        let padded = std::array::from_fn(|index| arguments.get(index).copied().unwrap_or(Value::NULL));
        // SAFETY: the room has been tested, as native code does before a call.
        let result = unsafe { native::call_lambda(self, lambda, padded) };
        self.top = top;
        result
    }

    fn depth(&self) -> usize {
        (MOST_CALLS as i32 - self.depth_left) as usize
    }

    fn collect(&mut self) {
        if self.can_collect {
            let roots = self.roots();
            // SAFETY: see above.
            unsafe { self.runtime.collect([&roots[..]]) };
        }
    }
}
