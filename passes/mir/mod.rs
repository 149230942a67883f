//! Passes over MIR.

mod place_phis;
mod remove_dead_phis;
mod remove_trivial_phis;

use crate::{mir::Function, pipeline::Pass};

pub const PASSES: &[Pass<Function>] = &[
    Pass::required("remove-dead-phis", remove_dead_phis::run)
        .about("keeps a PHI only where its variable is live"),
    Pass::required("place-phis", place_phis::run)
        .about("keeps a PHI only in the iterated dominance frontier of its variable's definitions"),
    Pass::optimization("remove-trivial-phis", remove_trivial_phis::run)
        .about("replaces a PHI that only one value reaches"),
];
