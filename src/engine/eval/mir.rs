//! Runs MIR and trusts none of its claims: a false type is an error at the instruction that shows it.
//!
//! The back ends leave out every test that the types make needless, so they may only be given MIR that
//! the compiler made. This interpreter runs MIR text, and lets tests check what the analyses proved.

use index_vec::IndexVec;
use smallvec::SmallVec;

use crate::{
    base::limits::{MAX_CALL_DEPTH, MAX_STACK_BYTES, SILENT_CALLS},
    ir::{
        cfg::BlockId,
        declarations::FunctionId,
        mir::{Function, Module, Terminator},
        op::{Inst, Kind, Op, Operand, Site, ValueId},
        types::Type,
    },
    middle::analysis::Liveness,
    runtime::{self, Engine, Outcome, Runtime, Unwind, Value},
};

/// What one instruction did.
#[cfg_attr(not(test), expect(dead_code, reason = "only the audit of the analyses watches"))]
pub struct Step<'a> {
    pub function: &'a Function,
    pub inst: &'a Inst,
    pub outcome: &'a Outcome<Value>,
    pub has_collected: bool,
}

/// Sees every instruction, and may end the run.
pub type Watcher<'a> = &'a mut dyn FnMut(Step, &mut Runtime) -> Outcome<()>;

pub struct MirInterpreter<'a> {
    module: &'a Module,
    runtime: &'a mut Runtime,
    pub watcher: Option<Watcher<'a>>,
    /// Tells an error in the MIR from one of the program.
    pub false_claims: usize,
    /// The values of all calls in progress.
    values: IndexVec<ValueId, Value>,
    frames: Vec<Frame<'a>>,
    /// Operands of the operations in progress, which are roots whether or not they are read again.
    held: Vec<Value>,
    /// By function, once a collection has met it.
    liveness: Vec<Option<Liveness>>,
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

impl<'a> MirInterpreter<'a> {
    pub fn new(module: &'a Module, runtime: &'a mut Runtime) -> Self {
        MirInterpreter {
            module,
            runtime,
            watcher: None,
            false_claims: 0,
            values: IndexVec::new(),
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
            Operand::Value(value) => self.values[frame.base + value.index()],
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
        self.values[frame.base + dest.index()] = value;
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
        self.depth += inlined;
        let outcome = self.operate(inst.op, &operands);
        self.depth -= inlined;
        if let Some(watcher) = &mut self.watcher {
            let has_collected = self.collections != collections;
            watcher(Step { function: frame.function, inst, outcome: &outcome, has_collected }, self.runtime)?;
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
        if !operands_fit(op, operands) {
            return Err(self.false_claim(format!("`{}` cannot take these operands", op.spelling().mnemonic)));
        }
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
        let liveness =
            self.liveness[function.id.index()].get_or_insert_with(|| Liveness::new(function, usize::MAX));
        let block = &function.blocks[frame.block];
        let rest = &block.insts[frame.position..];
        let read = rest[1..].iter().flat_map(|inst| &inst.args).copied().chain(block.terminator.operand());
        let mut live = Vec::from_iter(read.filter_map(|it| liveness.owner_of(it)));
        live.extend(liveness.live_out(function, frame.block));
        // Until it is defined again, a value holds what an earlier round left.
        rest.iter().for_each(|inst| self.values[frame.base + inst.dest.index()] = Value::NULL);
        roots.extend(live.into_iter().map(|value| self.values[frame.base + value.index()]));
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

/// What [`runtime::apply`] takes for granted, beyond the types that the verifier demands of operands.
fn operands_fit(op: Op, operands: &[Value]) -> bool {
    match op {
        Op::NewMap => operands.iter().step_by(2).all(|key| key.is_str()),
        Op::Capture(index) => operands[0].as_closure().is_some_and(|it| (index as usize) < it.cells().len()),
        Op::CellGet | Op::CellSet => operands[0].kind() == Kind::Cell,
        _ => true,
    }
}

impl Engine for MirInterpreter<'_> {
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
        self.runtime.collect([&roots[..]]);
    }
}
