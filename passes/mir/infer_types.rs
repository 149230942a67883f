//! `%3 = add %1, 1` becomes `%3: int = add %1, 1`. Code and functions that can never run are removed.
//!
//! The whole program is known, so what reaches each parameter, field and element can be proved.

use std::sync::Arc;

use crate::{
    ir::mir::Module,
    middle::{
        analysis::{Inference, Initialized},
        context::Context,
    },
};

pub fn run(module: &mut Module, cx: &mut Context) {
    // Code that is already running cannot change, but what it does must be allowed for.
    let copies = cx.running.iter().map(|(original, copy)| (*original, copy.id)).collect();
    cx.running.iter().for_each(|(_, copy)| module.functions[copy.id] = Some(copy.clone()));
    let initialized = cx.initialized.get_or_insert_with(|| Initialized::find(module));
    let inference = Inference::run(module, cx.facts, initialized, &copies);
    cx.running.iter().for_each(|(_, copy)| module.functions[copy.id] = None);
    for function in &mut module.functions {
        function.take_if(|function| !inference.write_to(function));
    }
    if module.declarations.never_finalised != inference.never_finalised {
        Arc::make_mut(&mut module.declarations).never_finalised = inference.never_finalised;
    }
}
