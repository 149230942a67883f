//! `%3 = add %1, 1` becomes `%3: int = add %1, 1`. Code and functions that can never run are removed.
//!
//! The whole program is known, so what reaches each parameter, field and element can be proved.

use crate::{
    ir::mir::Module,
    middle::{
        analysis::{Inference, Initialized},
        context::Context,
    },
};

pub fn run(module: &mut Module, cx: &mut Context) {
    let initialized = cx.initialized.get_or_insert_with(|| Initialized::find(module));
    let inference = Inference::run(module, cx.facts, initialized);
    for function in &mut module.functions {
        function.take_if(|function| !inference.write_to(function));
    }
}
