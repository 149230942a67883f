//! A function that may do anything becomes one that, say, only fails and writes two fields.
//!
//! Loads can then be kept across its calls, and native code saves no roots around one that does not allocate.

use crate::{
    ir::mir::Module,
    middle::{analysis::Callees, context::Context},
};

pub fn run(module: &mut Module, cx: &mut Context) {
    cx.callees = Callees::infer(module, cx.known());
    cx.callees.write_to(module);
}
