//! The reference evaluator: walks the StepTree as the resolver made it, before any pass.
//!
//! Everything else is tested against it, so it is plain rather than fast.

mod expressions;
pub mod mir;
mod observe;
mod steps;

use std::sync::Arc;

pub use observe::{Call, Observation, Observer};
use smallvec::SmallVec;

use super::{Ending, with_runtime};
use crate::{
    base::{
        limits::{MAX_CALL_DEPTH, SILENT_CALLS},
        source::Span,
    },
    ir::{
        declarations::{BoxId, Declarations, FunctionId},
        op::Op,
        steptree::{Function, Program, VarId},
    },
    runtime::{self, Cell, Engine, Options, Outcome, Runtime, Unwind, Value},
};

/// Runs the program's entry.
pub fn run(program: &Program, options: Options) -> Ending {
    run_with_fuel(program, Arc::new(program.declarations.clone()), options, u64::MAX).0
}

/// Makes it an error to enter more blocks than `fuel`, so that every run ends. Also says whether it came to that.
pub fn run_with_fuel(
    program: &Program,
    declarations: Arc<Declarations>,
    options: Options,
    fuel: u64,
) -> (Ending, bool) {
    let mut is_out_of_fuel = false;
    let run = |runtime: &mut Runtime| {
        let mut evaluator = Evaluator::new(program, runtime, fuel);
        let outcome = program.declarations.entry.map_or(Ok(Value::NULL), |entry| evaluator.call(entry, &[]));
        let exit_code = runtime::finish(&mut evaluator, outcome);
        is_out_of_fuel = evaluator.is_out_of_fuel();
        exit_code
    };
    // SAFETY: the evaluator, which holds all the values, ends with the closure.
    (unsafe { with_runtime(declarations, options, run) }, is_out_of_fuel)
}

struct Evaluator<'a> {
    program: &'a Program,
    runtime: &'a mut Runtime,
    /// The only roots: each call's variables, null while out of scope, and then its temporaries.
    stack: Vec<Value>,
    depth: usize,
    /// How many more blocks may be entered.
    fuel: u64,
    /// If it is set, long values use up fuel too.
    longest_text: Option<usize>,
}

#[derive(Clone, Copy)]
struct Frame<'a> {
    function: &'a Function,
    /// Where its variables start on the stack.
    base: usize,
}

/// A way of leaving a step or an expression other than at its end.
enum Jump {
    Break,
    Continue,
    Return(Value),
    Unwind(Box<Unwind>),
}

type Flow<T> = Result<T, Jump>;

impl Frame<'_> {
    /// Its index in the stack.
    fn place_of(self, variable: VarId) -> usize {
        self.base + variable.index()
    }

    fn fail(self, mut unwind: Box<Unwind>, span: Span) -> Jump {
        unwind.passed_through(self.function.id, span);
        Jump::Unwind(unwind)
    }
}

impl<'a> Evaluator<'a> {
    fn new(program: &'a Program, runtime: &'a mut Runtime, fuel: u64) -> Self {
        Evaluator { program, runtime, stack: Vec::new(), depth: 0, fuel, longest_text: None }
    }

    /// Makes room for a function's variables from `base` up, and declares its parameters.
    fn open_frame(&mut self, function: &'a Function, base: usize, arguments: &[Value]) -> Frame<'a> {
        let frame = Frame { function, base };
        self.stack.resize(base + function.variables.len(), Value::NULL);
        for (&parameter, &argument) in function.parameters.iter().zip(arguments) {
            self.declare(frame, parameter, argument);
        }
        frame
    }

    fn is_out_of_fuel(&self) -> bool {
        self.fuel == 0
    }

    /// Calls a function whose arguments are on the stack from `base` up, and removes them.
    fn enter(&mut self, function: FunctionId, base: usize) -> Outcome<Value> {
        let arguments: SmallVec<[Value; 4]> = self.stack.drain(base..).collect();
        if self.depth >= MAX_CALL_DEPTH + SILENT_CALLS {
            return Err(Unwind::stack_overflow());
        }
        let function = &self.program.functions[function];
        let frame = self.open_frame(function, base, &arguments);
        for (index, capture) in function.captures.iter().enumerate() {
            let cell = arguments[0].as_closure().and_then(|closure| closure.cell(index));
            self.stack[frame.place_of(*capture)] = cell.expect("a lambda is given its own function value");
        }
        self.depth += 1;
        let flow = self.block(frame, &function.body);
        self.depth -= 1;
        self.stack.truncate(base);
        match flow {
            Ok(()) => Ok(Value::NULL),
            Err(Jump::Return(value)) => Ok(value),
            Err(Jump::Unwind(unwind)) => Err(unwind),
            Err(Jump::Break | Jump::Continue) => unreachable!("the resolver keeps these inside loops"),
        }
    }

    /// Applies `op` to the values on the stack from `base` up, and removes them.
    fn operate(&mut self, frame: Frame, op: Op, base: usize, span: Span) -> Flow<Value> {
        // A callee owns its arguments: one that it lets go of is no longer reachable from here.
        let outcome = match self.runtime.callee(op, &self.stack[base..]) {
            Some(function) => self.enter(function, base),
            None if let Op::New(of) = op => self.construct(of, base),
            None => self.apply(op, base),
        };
        outcome.map_err(|unwind| frame.fail(unwind, span))
    }

    /// As [`Op::New`], except that the constructor owns its arguments too.
    fn construct(&mut self, of: BoxId, base: usize) -> Outcome<Value> {
        let (declared, count) = (&self.program.declarations.boxes[of], self.stack.len() - base);
        let Some(constructor) = declared.constructor(count) else { return self.apply(Op::New(of), base) };
        let instance = self.runtime.allocate_instance(of);
        self.stack.splice(base..base, [instance; 2]);
        let outcome = (declared.initializers.iter())
            .try_for_each(|&initializer| self.call(initializer, &[instance]).map(drop))
            .and_then(|()| self.enter(constructor, base + 1));
        self.stack.truncate(base);
        outcome.and_then(|_| self.polled(instance))
    }

    fn apply(&mut self, op: Op, base: usize) -> Outcome<Value> {
        let operands = SmallVec::<[Value; 4]>::from_slice(&self.stack[base..]);
        let outcome = runtime::apply(self, op, &operands);
        if let (Some(longest_text), Ok(result)) = (self.longest_text, &outcome) {
            self.charge(op, &operands, *result, longest_text);
        }
        self.stack.truncate(base);
        outcome.and_then(|result| self.polled(result))
    }

    /// Goes on with `work` where the native stack is low.
    fn on_more_stack(
        &mut self,
        frame: Frame,
        span: Span,
        work: impl FnOnce(&mut Self) -> Flow<Value>,
    ) -> Flow<Value> {
        runtime::stack::on_new_segment(|| work(self))
            .unwrap_or_else(|| Err(frame.fail(Unwind::stack_overflow(), span)))
    }

    /// Collects if it is time.
    fn polled(&mut self, result: Value) -> Outcome<Value> {
        if self.runtime.wants_collection() {
            self.runtime.check_memory()?;
            self.holding(result, Self::collect);
        }
        Ok(result)
    }

    fn operate_on(&mut self, frame: Frame, op: Op, operands: &[Value], span: Span) -> Flow<Value> {
        let base = self.stack.len();
        self.stack.extend_from_slice(operands);
        self.operate(frame, op, base, span)
    }

    /// Runs `body` with `value` as a root.
    fn holding<T>(&mut self, value: Value, body: impl FnOnce(&mut Self) -> T) -> T {
        let height = self.stack.len();
        self.stack.push(value);
        let result = body(self);
        self.stack.truncate(height);
        result
    }

    /// Each declaration of a captured variable makes a new cell.
    fn declare(&mut self, frame: Frame, variable: VarId, value: Value) {
        let is_captured = frame.function.variables[variable].is_captured;
        self.stack[frame.place_of(variable)] = if is_captured { self.runtime.new_cell(value) } else { value };
    }

    fn forget(&mut self, frame: Frame, variable: VarId) {
        self.stack[frame.place_of(variable)] = Value::NULL;
    }

    fn read(&self, frame: Frame, variable: VarId) -> Value {
        let stored = self.stack[frame.place_of(variable)];
        if frame.function.variables[variable].is_captured { cell(stored).get() } else { stored }
    }

    fn assign(&mut self, frame: Frame, variable: VarId, value: Value) {
        let stored = &mut self.stack[frame.place_of(variable)];
        if frame.function.variables[variable].is_captured {
            cell(*stored).set(value)
        } else {
            *stored = value
        }
    }
}

fn cell(stored: Value) -> Cell {
    stored.as_cell().expect("a captured variable is declared before it is used")
}

// SAFETY: operands are on the stack while they are applied, and so is any value that is needed after user code runs.
unsafe impl Engine for Evaluator<'_> {
    fn runtime(&mut self) -> &mut Runtime {
        self.runtime
    }

    fn call(&mut self, function: FunctionId, arguments: &[Value]) -> Outcome<Value> {
        let base = self.stack.len();
        self.stack.extend_from_slice(arguments);
        self.enter(function, base)
    }

    fn depth(&self) -> usize {
        self.depth
    }

    fn collect(&mut self) {
        // SAFETY: see above.
        unsafe { self.runtime.collect([&self.stack[..]]) };
    }
}
