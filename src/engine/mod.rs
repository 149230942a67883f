//! What runs a program: the reference evaluator, the VM and native code.

pub mod eval;
#[allow(unsafe_code)]
pub mod native;
pub mod standalone;
#[allow(unsafe_code)]
pub mod vm;
