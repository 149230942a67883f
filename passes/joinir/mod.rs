//! Passes over JoinIR.

use crate::{joinir::Function, pipeline::Pass};

pub const PASSES: &[Pass<Function>] = &[];
