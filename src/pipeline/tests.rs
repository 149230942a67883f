//! Each verifier rejects broken IR, and a wrong pipeline is refused.

use std::sync::Arc;

use super::{Ir, Monitors, Omissions, Pipeline, Verification};
use crate::{
    base::{
        diagnostic::Diagnostic,
        source::{SourceMap, Span},
    },
    front::load,
    ir::{
        cfg::BlockId,
        facts::Facts,
        joinir::{self, JoinId, JoinKind, ParamRole, Tail},
        mir::{self, Terminator},
        op::{Op, Operand, ValueId},
        steptree::{self, Expr, Step, StepKind, VarId, contract::StepTreeContract},
    },
    middle::{context::Context, pass::Pass},
    passes,
};

const SUM: &str = "
function sum(n) {
  local i = 0
  local total = 0
  loop(i < n) {
    if i > 2 { total = total + i } else { print(i) }
    i = i + 1
  }
  return total
}";

fn unoptimized() -> Pipeline {
    Pipeline::standard(Omissions { optimizations: true, ..Omissions::default() }).unwrap()
}

fn compile(
    pipeline: &Pipeline,
    text: &str,
    all_functions_are_roots: bool,
    mut observe: impl FnMut(&str, Ir),
) -> Result<(mir::Module, Facts), Diagnostic> {
    let mut sources = SourceMap::default();
    let program = load::load_text("test.hako", text, &mut sources).unwrap();
    let mut cx = Context::new(Arc::new(program.declarations), &sources);
    cx.facts.all_functions_are_roots = all_functions_are_roots;
    let module = pipeline.run(
        program.functions,
        &mut cx,
        Monitors {
            verification: Verification::AfterEachPass,
            timings: None,
            observer: Some(&mut |point, ir, _| observe(point.name, ir)),
        },
    )?;
    Ok((module, cx.facts))
}

/// Compiles [`SUM`] with `$damage` as the last pass of a stage.
macro_rules! assert_rejected {
    ($stage:ident, $expected:literal, |$function:ident| $damage:expr) => {{
        const DAMAGE: Pass<$stage::Function> = Pass::optional("damage", |$function, _| {
            $damage;
        });
        let mut pipeline = unoptimized();
        pipeline.$stage.push(&DAMAGE);
        let message = compile(&pipeline, SUM, true, |_, _| {}).map(drop).unwrap_err().message;
        assert!(message.contains("of `sum` is broken after `damage`"), "{message}");
        assert!(message.contains($expected), "{message}");
    }};
}

fn step(kind: StepKind) -> Step {
    kind.at(Span::NONE)
}

fn null() -> Expr {
    Expr::null(Span::NONE)
}

#[test]
fn steptree_verifier_rejects_broken_trees() {
    assert_rejected!(steptree, "(`i`) is used outside its scope", |f| f.body.remove(0));
    assert_rejected!(steptree, "(`i`) is declared where", |f| f.body.insert(0, f.body[0].clone()));
    assert_rejected!(steptree, "unknown variable", |f| f
        .body
        .push(step(StepKind::Assign(VarId(99), null()))));
    assert_rejected!(steptree, "has no loop", |f| f.body.push(step(StepKind::Break)));
    assert_rejected!(steptree, "breaks the form NoFini", |f| f.body.push(step(StepKind::Fini(vec![]))));
    assert_rejected!(steptree, "do not fit the signature", |f| f.parameters.clear());
    assert_rejected!(steptree, "not known to be a Bool", |f| {
        f.body.push(step(StepKind::Loop { condition: null(), body: vec![] }))
    });
    assert_rejected!(steptree, "cannot take 0 operands", |f| {
        f.body.push(step(StepKind::Eval(Expr::op(Op::Truth, [], Span::NONE))))
    });
}

fn join(function: &mut joinir::Function, kind: JoinKind) -> &mut joinir::Join {
    function.joins.iter_mut().find(|join| join.kind == kind).unwrap()
}

#[test]
fn joinir_verifier_rejects_broken_functions() {
    use JoinKind::{Arm, JoinK, KExit, LoopStep};
    assert_rejected!(joinir, "arguments do not fit loop_step", |f| join(f, LoopStep).parameters.pop());
    assert_rejected!(joinir, "without a join_k", |f| join(f, JoinK).kind = Arm);
    assert_rejected!(joinir, "without a tail call", |f| join(f, JoinK).tail = Tail::Unreachable);
    assert_rejected!(joinir, "nothing calls it", |f| f.joins.push(joinir::Join::new(Arm, Span::NONE)));
    assert_rejected!(joinir, "not in its boundary", |f| f.loops[0].boundary.inputs.clear());
    assert_rejected!(joinir, "exit bindings", |f| f.loops[0].boundary.exit_bindings.clear());
    assert_rejected!(joinir, "expr_result", |f| f.loops[0].boundary.expr_result = None);
    assert_rejected!(joinir, "roles", |f| join(f, LoopStep).parameters[1].role = ParamRole::LoopParam);
    assert_rejected!(joinir, "defined twice", |f| join(f, JoinK).insts[0].dest = ValueId(0));
    assert_rejected!(joinir, "does not exist", |f| {
        join(f, JoinK).tail.calls_mut().for_each(|call| call.target = JoinId(99))
    });
    assert_rejected!(joinir, "does not dominate", |f| {
        join(f, KExit).tail = Tail::Return(join(f, JoinK).insts[0].dest.into())
    });
}

const HEADER: BlockId = BlockId(1);

fn last_block(function: &mut mir::Function) -> &mut mir::Block {
    function.blocks.last_mut().unwrap()
}

#[test]
fn mir_verifier_rejects_broken_functions() {
    assert_rejected!(mir, "has no input from", |f| f.blocks[HEADER].phis[0].inputs.pop());
    assert_rejected!(mir, "matches no edge", |f| f.blocks[HEADER].phis[0]
        .inputs
        .push((HEADER, Operand::NULL)));
    assert_rejected!(mir, "is repeated", |f| f.blocks[HEADER].phis[0].inputs[1].0 = BlockId::ENTRY);
    assert_rejected!(mir, "never defined", |f| f.blocks[HEADER].phis.clear());
    assert_rejected!(mir, "defined twice", |f| f.blocks[HEADER].insts[0].dest = ValueId(0));
    assert_rejected!(mir, "cannot take 1 operand", |f| f.blocks[HEADER].insts[0].args.pop());
    assert_rejected!(mir, "is unreachable", |f| f.add_block(mir::Block::new(Terminator::Unreachable)));
    assert_rejected!(mir, "does not exist", |f| last_block(f).terminator = Terminator::Jump(BlockId(99)));
    assert_rejected!(mir, "more than one entry", |f| {
        f.blocks[0].terminator =
            Terminator::Branch { condition: Operand::bool(true), then: HEADER, otherwise: BlockId(2) }
    });
    assert_rejected!(mir, "does not dominate", |f| {
        last_block(f).terminator = Terminator::Return(f.blocks[2].insts[0].dest.into())
    });
    assert_rejected!(mir, "does not dominate", |f| {
        let test = &mut f.blocks[HEADER].insts[0];
        test.args[0] = test.dest.into()
    });
}

#[test]
#[should_panic = "running `crash` on `sum`"]
fn a_crash_can_name_its_pass_and_function() {
    const CRASH: Pass<mir::Function> =
        Pass::optional("crash", |_, _| panic!("{:?}", super::activity::describe()));
    let mut pipeline = unoptimized();
    pipeline.mir.push(&CRASH);
    _ = compile(&pipeline, SUM, true, |_, _| {});
}

#[test]
fn a_loop_has_a_contract_roles_and_a_boundary() {
    let mut seen = Vec::new();
    compile(&unoptimized(), SUM, true, |point, ir| match (point, ir) {
        ("resolve", Ir::StepTree(function)) => {
            let contract = StepTreeContract::of(steptree::Node::Step(&function.body[2]));
            for variables in [contract.reads, contract.writes] {
                let names: Vec<_> =
                    variables.iter().map(|&it| function.variables[it].name.as_str()).collect();
                seen.push(names.join(" "));
            }
        }
        ("describe-boundaries", Ir::JoinIr(function)) => {
            let name = |value: ValueId| function.names[value].unwrap().spelling;
            let joinir::Loop { step, exit, boundary, .. } = &function.loops[0];
            let parameters = [*step, exit.unwrap()].map(|id| &function.joins[id].parameters);
            seen.extend(
                parameters.into_iter().flatten().map(|it| format!("{} {:?}", name(it.value), it.role)),
            );
            seen.extend(boundary.inputs.iter().map(|&input| format!("input {}", name(input))));
        }
        _ => {}
    })
    .unwrap();
    assert_eq!(seen, ["n i total", "i total", "i LoopParam", "total Carrier", "total ExprResult", "input n"]);
}

#[test]
fn a_run_compiles_only_what_it_can_reach() {
    let text = r#"
        box Made { birth() { }  birth(x) { }  used() { }  used(x) { }  toString() { }  unused() { throw 1 } }
        box NeverMade { used() { } }
        function called() { new Made().used() }
        function uncalled() { }
        called()"#;
    let (module, facts) = compile(&unoptimized(), text, false, |_, _| {}).unwrap();
    let signatures =
        module.functions.iter().flatten().map(|function| &module.declarations.functions[function.id]);
    let mut reached: Vec<String> = signatures
        .filter(|signature| !signature.name.as_str().starts_with('<'))
        .map(|signature| format!("{}/{}", signature.name, signature.parameter_count))
        .collect();
    reached.sort();
    assert_eq!(reached, ["Made.birth/1", "Made.toString/1", "Made.used/1", "called/0"]);
    assert!(!facts.throws);
}

#[test]
fn every_pass_is_described_and_in_the_standard_pipeline() {
    fn check<F>(table: &[Pass<F>], order: &[&Pass<F>]) {
        for pass in table {
            assert!(!pass.about.is_empty(), "{} has no description", pass.name);
            assert!(order.iter().any(|listed| listed.name == pass.name), "{} never runs", pass.name);
        }
    }
    let pipeline = Pipeline::standard(Omissions::default()).unwrap();
    check(passes::steptree::PASSES, &pipeline.steptree);
    check(passes::joinir::PASSES, &pipeline.joinir);
    check(passes::mir::PASSES, &pipeline.mir);
}
