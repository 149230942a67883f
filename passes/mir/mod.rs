//! Passes over MIR.

use crate::{mir::Function, pipeline::Pass};

pub const PASSES: &[Pass<Function>] = &[];
