//! Works out what each function can do, such as "only fail and write two fields".
//!
//! Loads can then be reused across calls. Native code saves no roots around a call that does not allocate.

use crate::{
    ir::mir::Module,
    middle::{analysis::Callees, context::Context},
};

pub fn run(module: &mut Module, cx: &mut Context) {
    cx.callees = Callees::infer(module, cx.known());
    cx.callees.write_to(module);
}
