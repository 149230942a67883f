//! The JoinIR verifier. The Rust types already ensure that there is no PHI and every function has a tail.

use rustc_hash::FxHashSet;

use super::{Function, JoinId, JoinKind, Loop, ParamRole, Tail};
use crate::ir::{
    cfg::{BlockId, Cfg},
    declarations::Declarations,
    form::{Form, Forms},
    op::{Operand, ValueId},
};

type Checked = Result<(), String>;

pub fn verify(function: &Function, declarations: &Declarations, forms: Forms) -> Checked {
    let expected = declarations.functions[function.id].parameter_count as usize;
    if function.joins.first().is_none_or(|entry| entry.parameters.len() != expected) {
        return Err("the entry does not fit the signature".into());
    }
    let each_join = |check: &mut dyn FnMut(JoinId) -> Checked| {
        function
            .join_ids()
            .try_for_each(|id| check(id).map_err(|why| format!("{}: {why}", function.join_name(id))))
    };
    each_join(&mut |id| check_tail(function, id))?;
    let cfg = call_graph(function);
    each_join(&mut |id| check_callers(function, &cfg, id, forms))?;
    let mut homes = vec![None; function.names.len()];
    each_join(&mut |id| check_values(function, declarations, &cfg, id, &mut homes))?;

    let steps = function.join_ids().filter(|&id| function.joins[id].kind == JoinKind::LoopStep);
    if !steps.eq(function.loops.iter().map(|each| each.step)) {
        return Err("the loops are not those of the loop_step functions".into());
    }
    for (index, each) in function.loops.iter().enumerate() {
        let name = |why| format!("{}: {why}", function.join_name(each.step));
        check_loop(function, &cfg, each, forms).map_err(name)?;
        if forms.has(Form::Boundaries) {
            check_boundary(function, index, &homes).map_err(name)?;
        }
    }
    Ok(())
}

fn call_graph(function: &Function) -> Cfg {
    let targets = function.joins.iter().map(|join| {
        let mut targets = join.tail.calls().map(|call| BlockId(call.target.0));
        [targets.next(), targets.next()]
    });
    Cfg::new(targets.collect())
}

fn check_tail(function: &Function, id: JoinId) -> Checked {
    let join = &function.joins[id];
    match &join.tail {
        Tail::Branch { then, otherwise, .. } if then.target == otherwise.target => {
            return Err("both sides of the branch call one function".into());
        }
        Tail::Unreachable if !join.insts.last().is_none_or(|last| last.op.never_finishes()) => {
            return Err("it ends without a tail call or a return".into());
        }
        _ => {}
    }
    for call in join.tail.calls() {
        let target =
            function.joins.get(call.target.index()).ok_or("it calls a function that does not exist")?;
        if call.args.len() != target.parameters.len() {
            return Err(format!("the arguments do not fit {}", function.join_name(call.target)));
        }
        if call.target <= id && target.kind != JoinKind::LoopStep {
            return Err("it calls an earlier function that is no loop_step".into());
        }
    }
    Ok(())
}

fn check_callers(function: &Function, cfg: &Cfg, id: JoinId, forms: Forms) -> Checked {
    let (join, block) = (&function.joins[id], BlockId(id.0));
    if !cfg.is_reachable(block) {
        return if forms.has(Form::ReachableJoins) { Err("nothing calls it".into()) } else { Ok(()) };
    }
    let entries = cfg.predecessors(block).filter(|&caller| caller < block).count();
    match join.kind {
        JoinKind::Arm if entries > 1 || !join.parameters.is_empty() => {
            Err("ways merge without a join_k".into())
        }
        JoinKind::LoopStep if entries != 1 => Err("the loop has several entries".into()),
        _ => Ok(()),
    }
}

/// `homes` has the function that defines each value seen so far.
fn check_values(
    function: &Function,
    declarations: &Declarations,
    cfg: &Cfg,
    id: JoinId,
    homes: &mut [Option<JoinId>],
) -> Checked {
    let (join, block) = (&function.joins[id], BlockId(id.0));
    if !cfg.is_reachable(block) {
        return Ok(());
    }
    let define = |homes: &mut [Option<JoinId>], value: ValueId| match homes
        .get_mut(value.index())
        .map(|home| home.replace(id))
    {
        Some(None) => Ok(()),
        _ => Err(format!("%{} is defined twice", value.0)),
    };
    let read = |homes: &[Option<JoinId>], operands: &[Operand]| {
        let is_visible = |value: &ValueId| {
            let home = homes.get(value.index()).copied().flatten();
            home.is_some_and(|home| cfg.dominators().dominates(BlockId(home.0), block))
        };
        match operands.iter().filter_map(|operand| operand.as_value()).find(|value| !is_visible(value)) {
            Some(value) => Err(format!("%{} is read where its definition does not dominate", value.0)),
            None => Ok(()),
        }
    };
    join.parameters.iter().try_for_each(|parameter| define(homes, parameter.value))?;
    for inst in &join.insts {
        inst.op.check_operands(inst.args.len(), declarations)?;
        read(homes, &inst.args)?;
        define(homes, inst.dest)?;
    }
    read(homes, join.tail.operand().as_slice())?;
    join.tail.calls().try_for_each(|call| read(homes, &call.args))
}

fn check_loop(function: &Function, cfg: &Cfg, each: &Loop, forms: Forms) -> Checked {
    if each.end <= each.step || each.end.index() > function.joins.len() {
        return Err("the loop's extent is wrong".into());
    }
    if cfg.predecessors(BlockId(each.step.0)).any(|caller| caller.0 >= each.end.0) {
        return Err("it is called from beyond its loop".into());
    }
    let exit =
        each.exit.map(|exit| function.joins.get(exit.index()).filter(|exit| exit.kind == JoinKind::KExit));
    if exit.is_some_and(|exit| exit.is_none()) {
        return Err("the loop's exit is no k_exit".into());
    }
    let roles = function.joins[each.step].parameters.iter().map(|parameter| parameter.role);
    let count = |wanted| roles.clone().filter(|&role| role == wanted).count();
    if forms.has(Form::ParamRoles) && (count(ParamRole::LoopParam) > 1 || count(ParamRole::ExprResult) > 0) {
        return Err("its parameters' roles do not fit a loop".into());
    }
    Ok(())
}

fn check_boundary(function: &Function, index: usize, homes: &[Option<JoinId>]) -> Checked {
    let Loop { step, exit, boundary, .. } = &function.loops[index];
    let parameters = exit.map_or(&[][..], |exit| &function.joins[exit].parameters);
    if !parameters.iter().map(|parameter| &parameter.value).eq(&boundary.exit_bindings) {
        return Err("the exit bindings are not the parameters of k_exit".into());
    }
    let result = parameters.iter().find(|parameter| parameter.role == ParamRole::ExprResult);
    if result.map(|parameter| parameter.value) != boundary.expr_result {
        return Err("expr_result is not the ExprResult of k_exit".into());
    }
    let inputs: FxHashSet<_> = boundary.inputs.iter().collect();
    let mut missing = None;
    for id in function.own_joins(index) {
        function.joins[id].for_each_read(|value| {
            if homes[value.index()] < Some(*step) && !inputs.contains(&value) {
                missing = Some(value);
            }
        });
    }
    missing.map_or(Ok(()), |value| Err(format!("%{} enters the loop but is not in its boundary", value.0)))
}
