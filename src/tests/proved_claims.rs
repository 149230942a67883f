//! Runs the optimised MIR of every test program, checking each value and effect against what was proved.
//!
//! A back end would go wrong only where it happens to rely on a false claim; this finds the claim itself.

use std::{path::Path, sync::Arc};

use crate::{
    base::source::SourceMap,
    engine::eval::mir::{MirInterpreter, Step},
    front::load::{Loaded, load_program},
    ir::{
        declarations::BoxId,
        effects::Effects,
        mir::Function,
        op::{Inst, Op, SystemBox},
    },
    middle::{analysis::Footprint, context::Context},
    pipeline::{Monitors, Omissions, Pipeline},
    runtime::{self, Engine, Options, Runtime, Unwind},
};

/// Each program is followed for this many instructions.
const FUEL: u32 = 10_000;

/// The runtime asks for a collection after each allocation, so a collection shows that there was one.
fn check_claims(Step { function, inst, outcome, has_collected }: Step, runtime: &mut Runtime, cx: &Context) {
    let seen = match outcome.as_ref().map_err(|unwind| &**unwind) {
        Ok(result) => {
            if let Some(map) =
                result.as_map().filter(|_| !function.values[inst.dest].ty.may_be_map_with_null())
            {
                assert!(
                    map.sorted_entries(runtime).iter().all(|(_, held)| !held.is_null()),
                    "{inst:?} holds null"
                );
            }
            if has_collected { Effects::ALLOCATES } else { Effects::NONE }
        }
        Err(Unwind::Throw { .. }) => Effects::THROWS,
        Err(Unwind::Error(_)) => Effects::FAILS,
        Err(Unwind::Exit(_)) => Effects::NONE,
    };
    let claimed = Footprint::of(inst, function, cx.known()).effects & function.effects;
    assert!(seen.is_within(claimed), "{inst:?} has the effects {seen:?}");
}

/// Says whether the file is a program that compiles and leaves files alone.
fn audit(path: &Path) -> bool {
    let mut sources = SourceMap::default();
    let Ok(Loaded { program, .. }) = load_program(path, &mut sources) else { return false };
    let mut cx = Context::new(Arc::new(program.declarations), &sources);
    cx.facts.all_functions_are_roots = false;
    let module = Pipeline::standard(Omissions::default())
        .unwrap()
        .run(program.functions, &mut cx, Monitors::default())
        .unwrap();
    let opens_files = |inst: &Inst| inst.op == Op::NewSystem(SystemBox::File);
    if module.functions.iter().flatten().flat_map(Function::insts).any(opens_files) {
        return false;
    }
    let options = Options { captures_output: true, gc_stress: true, ..Options::default() };
    let mut runtime = Runtime::new(module.declarations.clone(), options);
    let mut fuel = FUEL;
    let mut watcher = |step: Step, runtime: &mut Runtime| {
        check_claims(step, runtime, &cx);
        fuel = fuel.checked_sub(1).ok_or(Unwind::Exit(0))?;
        Ok(())
    };
    let mut audit = MirInterpreter::new(&module, &mut runtime);
    audit.watcher = Some(&mut watcher);
    // Back ends make these before the program starts.
    for (index, _) in
        module.declarations.boxes.iter().enumerate().filter(|(_, it)| it.initializers.is_empty())
    {
        runtime::apply(&mut audit, Op::Shared(BoxId::new(index)), &[]).unwrap();
    }
    audit.collect();
    let outcome = module.declarations.entry.map(|entry| audit.call(entry, &[]));
    assert_eq!(audit.false_claims, 0, "{outcome:?}");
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
