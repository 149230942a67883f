//! Runs MIR and trusts none of its claims: a false type is an error at the instruction that shows it.
//!
//! The back ends leave out every test that the types make needless, so they may only be given MIR that
//! the compiler made. This interpreter runs MIR text, and lets tests check what the analyses proved.

use index_vec::IndexVec;
use smallvec::SmallVec;

use crate::{
    base::limits::{MAX_CALL_DEPTH, MAX_STACK_BYTES, SILENT_CALLS},
    engine::{Ending, with_runtime},
    ir::{
        cfg::BlockId,
        declarations::FunctionId,
        effects::Effects,
        mir::{Function, Module, Terminator},
        op::{Inst, Op, Operand, Site, ValueId},
        types::Type,
    },
    middle::analysis::Liveness,
    runtime::{self, Engine, Options, Outcome, Runtime, Unwind, Value},
};

pub fn run(module: &Module, entry: FunctionId, options: Options) -> Ending {
    let run = |runtime: &mut Runtime| {
        let mut interpreter = MirInterpreter::new(module, runtime);
        let outcome = interpreter.call(entry, &[]);
        runtime::finish(&mut interpreter, outcome)
    };
    // SAFETY: the interpreter, which holds all the values, ends with the closure.
    unsafe { with_runtime(module.declarations.clone(), options, run) }
}

/// Runs the module with a collection after each allocation, and panics if one of its types is false.
#[cfg(test)]
pub fn audit(module: &Module, watcher: Watcher) {
    let options = Options { captures_output: true, gc_stress: true, ..Options::default() };
    // SAFETY: the watcher is given no value, and the interpreter ends first.
    let mut runtime = unsafe { Runtime::new(module.declarations.clone(), options) };
    let mut interpreter = MirInterpreter::new(module, &mut runtime);
    interpreter.watcher = Some(watcher);
    // Back ends make these before the program starts.
    for (of, _) in module.declarations.boxes.iter_enumerated().filter(|(_, it)| it.initializers.is_empty()) {
        runtime::apply(&mut interpreter, Op::Shared(of), &[]).unwrap();
    }
    interpreter.collect();
    let outcome = module.declarations.entry.map(|entry| interpreter.call(entry, &[]));
    assert_eq!(interpreter.false_claims, 0, "{outcome:?}");
}

/// What one instruction did.
#[cfg_attr(not(test), expect(dead_code, reason = "only the audit of the analyses watches"))]
pub struct Step<'a> {
    pub function: &'a Function,
    pub inst: &'a Inst,
    /// Whether it failed, threw or allocated.
    pub effects: Effects,
    pub gave_map_with_null: bool,
}

/// Sees every instruction, and says whether the run is to go on.
pub type Watcher<'a> = &'a mut dyn FnMut(Step) -> bool;

struct MirInterpreter<'a> {
    module: &'a Module,
    runtime: &'a mut Runtime,
    watcher: Option<Watcher<'a>>,
    /// Tells an error in the MIR from one of the program.
    false_claims: usize,
    /// The values of all calls in progress.
    values: Vec<Value>,
    frames: Vec<Frame<'a>>,
    /// Operands of the operations in progress, which are roots whether or not they are read again.
    held: Vec<Value>,
    /// Once a collection has met it.
    liveness: IndexVec<FunctionId, Option<Liveness>>,
    depth: usize,
    collections: u64,
}

#[derive(Clone, Copy)]
struct Frame<'a> {
    function: &'a Function,
    /// Where its values start.
    base: usize,
    block: BlockId,
    /// The index of the instruction in progress.
    position: usize,
}

impl Frame<'_> {
    /// Its index among the values of all calls.
    fn place_of(self, value: ValueId) -> usize {
        self.base + value.index()
    }
}

impl<'a> MirInterpreter<'a> {
    fn new(module: &'a Module, runtime: &'a mut Runtime) -> Self {
        MirInterpreter {
            module,
            runtime,
            watcher: None,
            false_claims: 0,
            values: Vec::new(),
            frames: Vec::new(),
            held: Vec::new(),
            liveness: module.functions.iter().map(|_| None).collect(),
            depth: 0,
            collections: 0,
        }
    }

    fn false_claim(&mut self, message: impl Into<String>) -> Box<Unwind> {
        self.false_claims += 1;
        Unwind::error(message)
    }

    fn read(&self, frame: Frame, operand: Operand) -> Value {
        match operand {
            Operand::Value(value) => self.values[frame.place_of(value)],
            Operand::Const(literal) => literal.into(),
        }
    }

    fn write(&mut self, frame: Frame, dest: ValueId, value: Value) -> Outcome<()> {
        let info = frame.function.values[dest];
        if !info.ty.overlaps(type_of(value)) {
            let name = info.name.map_or("a value".into(), |name| format!("`%{name}`"));
            let found = self.runtime.type_name(value);
            return Err(self.false_claim(format!("the type written for {name} is false: it holds {found}")));
        }
        self.values[frame.place_of(dest)] = value;
        Ok(())
    }

    fn run_function(&mut self, mut frame: Frame<'a>, arguments: &[Value]) -> Outcome<Value> {
        let function = frame.function;
        let start = Site::from(self.module.declarations.functions[function.id].span);
        for (&parameter, &argument) in function.parameters.iter().zip(arguments) {
            self.write(frame, parameter, argument).map_err(|unwind| leave(function, start, unwind))?;
        }
        loop {
            let block = &function.blocks[frame.block];
            for (position, inst) in block.insts.iter().enumerate() {
                *self.frames.last_mut().expect("this call's frame") = Frame { position, ..frame };
                self.step(frame, inst)?;
            }
            let end = block.insts.last().map_or(start, |inst| inst.site);
            let fail = |this: &mut Self, message: &str| leave(function, end, this.false_claim(message));
            let next = match block.terminator {
                Terminator::Jump(target) => target,
                Terminator::Branch { condition, then, otherwise } => {
                    match self.read(frame, condition).as_bool() {
                        Some(holds) => {
                            if holds {
                                then
                            } else {
                                otherwise
                            }
                        }
                        None => return Err(fail(self, "the condition of the `branch` is not a Bool")),
                    }
                }
                Terminator::Return(result) => return Ok(self.read(frame, result)),
                Terminator::Unreachable => return Err(fail(self, "`unreachable` was reached")),
            };
            self.follow_edge(frame, next).map_err(|unwind| leave(function, end, unwind))?;
            frame.block = next;
        }
    }

    fn follow_edge(&mut self, frame: Frame, to: BlockId) -> Outcome<()> {
        let phis = &frame.function.blocks[to].phis;
        let inputs =
            phis.iter().map(|phi| phi.input_from(frame.block).expect("the verifier found each input"));
        let inputs: SmallVec<[Value; 8]> = inputs.map(|input| self.read(frame, input)).collect();
        phis.iter().zip(inputs).try_for_each(|(phi, input)| self.write(frame, phi.dest, input))
    }

    fn step(&mut self, frame: Frame, inst: &Inst) -> Outcome<()> {
        let operands: SmallVec<[Value; 4]> = inst.args.iter().map(|&arg| self.read(frame, arg)).collect();
        let (collections, inlined) = (self.collections, frame.function.depth_at(inst.site) as usize - 1);
        // `new` allocates and then calls, which leaves the collection to the callee's first instruction.
        let was_due = self.runtime.wants_collection();
        self.depth += inlined;
        let outcome = self.operate(inst.op, &operands);
        self.depth -= inlined;
        if let Some(watcher) = &mut self.watcher {
            let effects = match outcome.as_ref().map_err(|unwind| &**unwind) {
                Ok(_) if self.collections != collections && !was_due => Effects::ALLOCATES,
                Ok(_) | Err(Unwind::Exit(_)) => Effects::NONE,
                Err(Unwind::Throw { .. }) => Effects::THROWS,
                Err(Unwind::Error(_)) => Effects::FAILS,
            };
            let map = outcome.as_ref().ok().and_then(|result| result.as_map());
            let gave_map_with_null = map.is_some_and(|map| map.values().any(Value::is_null));
            if !watcher(Step { function: frame.function, inst, effects, gave_map_with_null }) {
                return Err(Box::new(Unwind::Exit(0)));
            }
        }
        match outcome.and_then(|result| self.write(frame, inst.dest, result)) {
            Ok(()) => Ok(()),
            Err(mut unwind) if inst.catches && unwind.is_throw() => {
                // The handler is in the innermost of the functions that were inlined here.
                let frames = frame.function.frames_at(inst.site).take(1);
                frames.for_each(|(function, span)| unwind.passed_through(function, span));
                self.runtime.catch(unwind)?;
                self.write(frame, inst.dest, Value::NULL)
                    .map_err(|unwind| leave(frame.function, inst.site, unwind))
            }
            Err(unwind) => Err(leave(frame.function, inst.site, unwind)),
        }
    }

    fn operate(&mut self, op: Op, operands: &[Value]) -> Outcome<Value> {
        if let Some(callee) = self.runtime.callee(op, operands) {
            return self.call(callee, operands);
        }
        let height = self.held.len();
        self.held.extend_from_slice(operands);
        let outcome = runtime::apply(self, op, operands);
        self.held.truncate(height);
        let result = outcome?;
        if self.runtime.wants_collection() {
            self.runtime.check_memory()?;
            self.held.push(result);
            self.collect();
            self.held.pop();
        }
        Ok(result)
    }

    /// The frame's values that are read after the instruction in progress. `weak_to_strong` can tell if
    /// any other is kept.
    fn push_live_values(&mut self, frame: Frame, roots: &mut Vec<Value>) {
        let function = frame.function;
        let liveness = self.liveness[function.id].get_or_insert_with(|| Liveness::new(function, usize::MAX));
        let block = &function.blocks[frame.block];
        let rest = &block.insts[frame.position..];
        let read = rest[1..].iter().flat_map(|inst| &inst.args).copied().chain(block.terminator.operand());
        let mut live = Vec::from_iter(read.filter_map(|it| liveness.owner_of(it)));
        live.extend(liveness.live_out(function, frame.block));
        // Until it is defined again, a value holds what an earlier round left.
        rest.iter().for_each(|inst| self.values[frame.place_of(inst.dest)] = Value::NULL);
        roots.extend(live.into_iter().map(|value| self.values[frame.place_of(value)]));
    }
}

fn leave(function: &Function, site: Site, mut unwind: Box<Unwind>) -> Box<Unwind> {
    function.frames_at(site).for_each(|(function, span)| unwind.passed_through(function, span));
    unwind
}

fn type_of(value: Value) -> Type {
    let instance = value.as_instance().map(|instance| Type::instance(instance.box_id()));
    let closure = value.as_closure().map(|closure| Type::closure(closure.function()));
    instance.or(closure).unwrap_or(Type::of(value.kind()))
}

// SAFETY: operands are in `held` while they are applied, and any other value that is read again is live.
unsafe impl Engine for MirInterpreter<'_> {
    fn runtime(&mut self) -> &mut Runtime {
        self.runtime
    }

    fn call(&mut self, id: FunctionId, arguments: &[Value]) -> Outcome<Value> {
        if runtime::stack::is_low() {
            let outcome = runtime::stack::on_new_segment(|| self.call(id, arguments));
            return outcome.unwrap_or_else(|| Err(Unwind::stack_overflow()));
        }
        let Some(function) = &self.module.functions[id] else {
            let name = self.module.declarations.functions[id].name;
            return Err(self.false_claim(format!("`{name}` is called, but has no body")));
        };
        if self.depth >= MAX_CALL_DEPTH + SILENT_CALLS || size_of_val(&self.values[..]) > MAX_STACK_BYTES {
            return Err(Unwind::stack_overflow());
        }
        let frame = Frame { function, base: self.values.len(), block: BlockId::ENTRY, position: 0 };
        self.values.resize(frame.base + function.values.len(), Value::NULL);
        self.frames.push(frame);
        self.depth += 1;
        let outcome = self.run_function(frame, arguments);
        self.depth -= 1;
        self.frames.pop();
        self.values.truncate(frame.base);
        outcome
    }

    fn depth(&self) -> usize {
        self.depth
    }

    fn collect(&mut self) {
        self.collections += 1;
        let mut roots = self.held.clone();
        self.frames.clone().into_iter().for_each(|frame| self.push_live_values(frame, &mut roots));
        // SAFETY: see above.
        unsafe { self.runtime.collect([&roots[..]]) };
    }
}
