//! Runs the optimised MIR of every test program, checking each value and effect against what was proved.
//!
//! A back end would go wrong only where it happens to rely on a false claim; this finds the claim itself.

use std::{path::Path, sync::Arc};

use super::{Behavior, Effects, Type};
use crate::{
    declarations::{BoxId, FunctionId},
    load::load_program,
    mir::{BlockId, Function, Module, Terminator},
    op::{Inst, Op, Operand, SystemBox, ValueId},
    pipeline::{Context, Omissions, Pipeline},
    runtime::{self, Engine, Options, Outcome, Runtime, Unwind, Value},
    source::SourceMap,
};

/// Each program is followed for this many instructions and this many calls deep.
const FUEL: u32 = 30_000;
const MAX_DEPTH: usize = 60;

struct Audit<'a> {
    module: &'a Module,
    cx: &'a Context<'a>,
    runtime: Runtime,
    frames: Vec<Vec<Value>>,
    fuel: u32,
    /// The runtime asks for a collection after each allocation.
    collections: u32,
}

fn type_of(value: Value) -> Type {
    let instance = value.as_instance().map(|instance| Type::instance(instance.box_id()));
    let closure = value.as_closure().map(|closure| Type::closure(closure.function()));
    instance.or(closure).unwrap_or(Type::of(value.kind()))
}

impl Audit<'_> {
    fn read(&self, operand: Operand) -> Value {
        match operand {
            Operand::Value(value) => self.frames[self.frames.len() - 1][value],
            Operand::Const(literal) => literal.into(),
        }
    }

    fn write(&mut self, function: &Function, dest: ValueId, value: Value) {
        let (claimed, name) =
            (function.values[dest].ty, self.module.declarations.functions[function.id].name);
        assert!(claimed.overlaps(type_of(value)), "%{} of {name} is {:?}", dest.0, value.kind());
        if let Some(map) = value.as_map().filter(|_| !claimed.may_hold_null()) {
            let entries = map.sorted_entries(&mut self.runtime);
            assert!(entries.iter().all(|(_, held)| !held.is_null()), "%{} of {name} holds null", dest.0);
        }
        let frame = self.frames.len() - 1;
        self.frames[frame][dest] = value;
    }

    fn collect_if_wanted(&mut self) -> u32 {
        if self.runtime.wants_collection() {
            self.collect();
        }
        self.collections
    }

    fn step(&mut self, function: &Function, inst: &Inst) -> Outcome<()> {
        self.fuel = self.fuel.checked_sub(1).ok_or(Unwind::Exit(0))?;
        let operands: Vec<Value> = inst.args.iter().map(|&arg| self.read(arg)).collect();
        let collections = self.collect_if_wanted();
        let outcome = runtime::apply(self, inst.op, &operands);
        let mut seen = match outcome.as_ref().map_err(|unwind| &**unwind) {
            Ok(&result) => {
                self.write(function, inst.dest, result);
                Effects::NONE
            }
            Err(Unwind::Throw { .. }) => Effects::THROWS,
            Err(Unwind::Error(_)) => Effects::FAILS,
            Err(Unwind::Exit(_)) => Effects::NONE,
        };
        if outcome.is_ok() && self.collect_if_wanted() != collections {
            seen |= Effects::ALLOCATES;
        }
        let claimed = Behavior::of(inst, function, self.cx).effects & function.effects;
        assert!(seen.is_within(claimed), "{inst:?} has the effects {seen:?}");
        match outcome {
            Err(unwind) if inst.catches => {
                self.runtime.catch(unwind).map(|()| self.write(function, inst.dest, Value::NULL))
            }
            outcome => outcome.map(drop),
        }
    }

    fn run(&mut self, function: &Function) -> Outcome<Value> {
        let (mut previous, mut current) = (BlockId::ENTRY, BlockId::ENTRY);
        loop {
            self.fuel = self.fuel.checked_sub(1).ok_or(Unwind::Exit(0))?;
            let block = &function.blocks[current];
            let inputs: Vec<Value> =
                block.phis.iter().map(|phi| self.read(phi.input_from(previous).unwrap())).collect();
            block.phis.iter().zip(inputs).for_each(|(phi, input)| self.write(function, phi.dest, input));
            block.insts.iter().try_for_each(|inst| self.step(function, inst))?;
            previous = current;
            current = match block.terminator {
                Terminator::Jump(target) => target,
                Terminator::Branch { condition, then, .. } if self.read(condition).as_bool().unwrap() => then,
                Terminator::Branch { otherwise, .. } => otherwise,
                Terminator::Return(result) => return Ok(self.read(result)),
                Terminator::Unreachable => panic!("{:?} finished", block.insts.last()),
            };
        }
    }
}

impl Engine for Audit<'_> {
    fn runtime(&mut self) -> &mut Runtime {
        &mut self.runtime
    }

    fn call(&mut self, id: FunctionId, arguments: &[Value]) -> Outcome<Value> {
        if self.frames.len() == MAX_DEPTH {
            return Err(Box::new(Unwind::Exit(0)));
        }
        let function = self.module.functions[id].as_ref().expect("a function that runs was kept");
        self.frames.push(vec![Value::NULL; function.values.len()]);
        function
            .parameters
            .iter()
            .zip(arguments)
            .for_each(|(&dest, &value)| self.write(function, dest, value));
        let outcome = self.run(function);
        self.frames.pop();
        outcome
    }

    fn depth(&self) -> usize {
        self.frames.len()
    }

    fn collect(&mut self) {
        self.collections += 1;
        self.runtime.collect(self.frames.iter().map(Vec::as_slice));
    }
}

/// Says whether the file is a program that compiles and leaves files alone.
fn audit(path: &Path) -> bool {
    let mut sources = SourceMap::default();
    let Ok(program) = load_program(path, &mut sources) else { return false };
    let mut cx = Context::new(Arc::new(program.declarations), &sources);
    cx.facts.all_functions_are_roots = false;
    let module =
        Pipeline::standard(Omissions::default()).unwrap().run(program.functions, &mut cx, None).unwrap();
    let opens_files = |inst: &Inst| inst.op == Op::NewSystem(SystemBox::File);
    if module.functions.iter().flatten().flat_map(Function::insts).any(opens_files) {
        return false;
    }
    let options = Options { captures_output: true, gc_stress: true, ..Options::default() };
    let runtime = Runtime::new(module.declarations.clone(), options);
    let mut audit =
        Audit { module: &module, cx: &cx, runtime, frames: Vec::new(), fuel: FUEL, collections: 0 };
    // Back ends make these before the program starts.
    for (index, _) in
        module.declarations.boxes.iter().enumerate().filter(|(_, it)| it.initializers.is_empty())
    {
        runtime::apply(&mut audit, Op::Shared(BoxId::new(index)), &[]).unwrap();
    }
    module.declarations.entry.into_iter().for_each(|entry| drop(audit.call(entry, &[])));
    true
}

#[test]
fn proved_types_and_effects_hold_when_programs_run() {
    let list = |folder: &Path| folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
    let groups = list(&Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata/programs"));
    let files =
        groups.flat_map(|group| list(&group)).filter(|path| path.extension() == Some("hako".as_ref()));
    let audited = files.filter(|path| {
        println!("{}", path.display());
        stacker::grow(64 << 20, || audit(path))
    });
    assert!(audited.count() > 50);
}
