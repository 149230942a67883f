//! The state of a run: the value stack, the waiting frames and the compiled functions.

use std::cell::OnceCell;

use super::{
    code::Code,
    compile::compile,
    frame::{Frame, Waiting},
    roots::LiveRegisters,
    segments::ValueStack,
    tiering::Tiering,
};
use crate::{
    base::limits::{MAX_CALL_DEPTH, SILENT_CALLS},
    engine::native::Jit,
    ir::{
        declarations::FunctionId,
        mir::{Function, Module},
    },
    runtime::{Engine, Outcome, Runtime, Value, stack},
};

const MOST_CALLS: usize = MAX_CALL_DEPTH + SILENT_CALLS;

/// Everything on the stack below `top` is a root, except in VM frames, where only live registers are.
pub struct Machine<'a> {
    pub runtime: &'a mut Runtime,
    pub module: &'a Module,
    /// While the interpreter runs, this is not kept up to date.
    pub top: *mut Value,
    /// No frame starts or ends past here. Beyond it is room for one function's values and operands.
    pub limit: *mut Value,
    /// Native code makes no call with the stack pointer below this.
    pub native_floor: usize,
    /// How many more calls may be nested.
    pub depth_left: i32,
    /// False while native code is running that has not put its references on the stack.
    pub can_collect: bool,
    pub jit: Jit,
    pub(super) tiering: Tiering,
    pub(super) stack: ValueStack,
    pub(super) waiting: Vec<Waiting>,
    /// By function. Never resized, so frames may point into it.
    pub(super) codes: Box<[OnceCell<Box<Code>>]>,
    pub(super) live_registers: LiveRegisters,
}

impl<'a> Machine<'a> {
    pub(super) fn new(module: &'a Module, runtime: &'a mut Runtime, tiering: Tiering) -> Self {
        let values_in_use = |function: &Function| {
            function.values.len() + function.insts().map(|inst| inst.args.len()).max().unwrap_or(0) + 2
        };
        let largest = module.functions.iter().flatten().map(values_in_use).max().unwrap_or(0);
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
            tiering,
            stack,
            waiting: Vec::new(),
            codes: module.functions.iter().map(|_| OnceCell::new()).collect(),
            live_registers: LiveRegisters::default(),
        }
    }

    pub fn function(&self, id: FunctionId) -> &'a Function {
        self.module.functions[id].as_ref().expect("a function that is called was found reachable")
    }

    pub(super) fn code<'code>(&self, id: FunctionId) -> &'code Code {
        let code: *const Code = &**self.codes[id.index()].get_or_init(|| {
            let code = compile(self.function(id), self.tiering != Tiering::Vm);
            code.patience.set(self.tiering.patience(code.instrs.len()));
            Box::new(code)
        });
        // SAFETY: code is freed only with the machine, and is kept only by the machine's own frames.
        unsafe { &*code }
    }

    /// A frame for `code` at `registers`, `depth` calls deeper, unless that is past a limit.
    #[inline(always)]
    pub(super) fn new_frame(&mut self, code: &Code, registers: *mut Value, depth: i32) -> Option<Frame> {
        if self.depth_left < depth || registers.wrapping_add(code.frame_size) > self.limit {
            return None;
        }
        self.depth_left -= depth;
        // SAFETY: the registers end within the stack, which like the code lives as long as the machine.
        Some(unsafe { Frame::start(code, registers) })
    }

    /// Calls a function whose arguments lie just above the top of the stack.
    pub fn call_in_place(&mut self, function: FunctionId) -> Outcome<Value> {
        if stack::is_low() {
            return self.call_on_more_native_stack(function);
        }
        let (top, depth_left) = (self.top, self.depth_left);
        let Some(frame) = self.new_frame(self.code(function), top, 1) else {
            // SAFETY: the caller wrote the arguments there, and the call uses another segment.
            let arguments =
                unsafe { std::slice::from_raw_parts(top, self.function(function).parameters.len()) };
            return self.call_in_next_segment(function, arguments);
        };
        let result = self.interpret(frame);
        (self.top, self.depth_left) = (top, depth_left);
        result
    }

    /// Puts values on the stack, where they are roots until `top` is lowered again.
    pub fn hold<'stack>(&mut self, values: impl Iterator<Item = Value>) -> &'stack [Value] {
        let start = self.top;
        // SAFETY: `top` is within `limit` when an instruction starts, and its operands fit beyond that.
        unsafe {
            for value in values {
                self.top.write(value);
                self.top = self.top.add(1);
            }
            std::slice::from_raw_parts(start, self.top.offset_from_unsigned(start))
        }
    }
}

impl Engine for Machine<'_> {
    #[inline(always)]
    fn runtime(&mut self) -> &mut Runtime {
        self.runtime
    }

    fn call(&mut self, function: FunctionId, arguments: &[Value]) -> Outcome<Value> {
        if self.top.wrapping_add(arguments.len()) > self.limit {
            return self.call_in_next_segment(function, arguments);
        }
        // SAFETY: there is room for the arguments, and `copy_from` allows them to be on the stack already.
        unsafe { self.top.copy_from(arguments.as_ptr(), arguments.len()) };
        self.call_in_place(function)
    }

    fn depth(&self) -> usize {
        (MOST_CALLS as i32 - self.depth_left) as usize
    }

    fn collect(&mut self) {
        if self.can_collect {
            let roots = self.roots();
            self.runtime.collect(std::iter::once(&roots[..]));
        }
    }
}
