//! Runs the optimised MIR of every test program, checking each value and effect against what was proved.
//!
//! A back end would go wrong only where it happens to rely on a false claim; this finds the claim itself.

use std::{path::Path, sync::Arc};

use crate::{
    base::source::SourceMap,
    engine::eval::mir::{self, Step},
    front::load::{Loaded, load_program},
    ir::{
        library::SystemBox,
        mir::Function,
        op::{Inst, Op},
    },
    middle::{analysis::Footprint, context::Context},
    pipeline::{Monitors, Omissions, Pipeline},
};

/// Each program is followed for this many instructions.
const FUEL: u32 = 10_000;

fn check_claims(Step { function, inst, effects, gave_map_with_null }: Step, cx: &Context) {
    let result = function.values[inst.dest].ty;
    assert!(!gave_map_with_null || result.may_be_map_with_null(), "{inst:?} holds null");
    let claimed = Footprint::of(inst, function, cx.known()).effects & function.effects;
    assert!(effects.is_within(claimed), "{inst:?} has the effects {effects:?}");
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
    let mut fuel = 0..FUEL;
    mir::audit(&module, &mut |step| {
        check_claims(step, &cx);
        fuel.next().is_some()
    });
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
