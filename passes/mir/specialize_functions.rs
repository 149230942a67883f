//! `call @sum(%1)` with an Integer and `call @sum(%2)` with a Float become calls of two copies of `@sum`.
//!
//! The next `infer-types` finds exact types in each copy, where the one body had a mixture.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::{
    ir::{
        declarations::FunctionId,
        mir::{Function, Module},
        op::{Inst, Kind, Op},
        types::Type,
    },
    middle::{analysis::CallGraph, context::Context},
};

const MAX_SIZE: usize = 400;
const MAX_COPIES: usize = 4;
/// What all copies together may add to the program.
const MAX_GROWTH: usize = 2500;

pub fn run(module: &mut Module, _: &mut Context) {
    let calls = CallGraph::of(module);
    let mut copies = FxHashMap::<FunctionId, Vec<(Vec<Type>, FunctionId)>>::default();
    let mut budget = MAX_GROWTH;
    for &id in calls.callees_first().iter().rev().filter(|&&id| calls.has_calls(id)) {
        let Some(mut caller) = module.functions[id].take() else { continue };
        caller.replace_ops(|caller, inst| {
            let Op::Call(callee) = inst.op else { return None };
            let original = module.functions[callee].as_ref()?;
            let types = narrower_arguments(caller, inst, original)?;
            let made = copies.entry(callee).or_default();
            if let Some(&(_, copy)) = made.iter().find(|(known, _)| *known == types) {
                return Some(Op::Call(copy));
            }
            let runs_long = || calls.is_repeated(callee) || !original.cfg().loops().headers().is_empty();
            if made.len() == MAX_COPIES || original.blocks.len() > MAX_SIZE || !runs_long() {
                return None;
            }
            budget = budget.checked_sub(Some(original.size()).filter(|&size| size <= MAX_SIZE)?)?;
            let copy = add_copy(module, original.clone());
            made.push((types, copy));
            Some(Op::Call(copy))
        });
        module.functions[id] = Some(caller);
    }
}

/// The types to specialise for, if some argument has a single kind or box while its parameter has several.
fn narrower_arguments(caller: &Function, call: &Inst, callee: &Function) -> Option<Vec<Type>> {
    let is_simple = |ty: Type| ty.without(Kind::Null).is_exact();
    let pairs = || {
        callee
            .parameters
            .iter()
            .zip(&call.args)
            .map(|(&it, &arg)| (callee.values[it].ty, caller.type_of(arg)))
    };
    let gains = |(parameter, argument)| !is_simple(parameter) && is_simple(argument);
    pairs().any(gains).then(|| pairs().map(|pair| if gains(pair) { pair.1 } else { pair.0 }).collect())
}

/// The copy has the original's name and types, and its recursive calls stay within it.
fn add_copy(module: &mut Module, mut copy: Function) -> FunctionId {
    let (original, id) = (copy.id, FunctionId::new(module.functions.len()));
    let declarations = Arc::make_mut(&mut module.declarations);
    declarations.functions.push(declarations.functions[original].clone());
    if declarations.never_observed.binary_search(&original).is_ok() {
        declarations.never_observed.push(id);
    }
    copy.id = id;
    copy.replace_ops(|_, inst| (inst.op == Op::Call(original)).then_some(Op::Call(id)));
    module.functions.push(Some(copy));
    id
}
