//! Passes over StepTree.

mod expand_coalesce;
mod expand_compound_assign;
mod expand_fini;
mod expand_match;

use crate::{
    pipeline::{Form, Pass},
    steptree::Function,
};

pub const PASSES: &[Pass<Function>] = &[
    Pass::required("expand-compound-assign", expand_compound_assign::run)
        .about("turns `t += e` into `t = t + e`")
        .gives(Form::PlainAssign),
    Pass::required("expand-match", expand_match::run)
        .about("turns `match` into a chain of tests")
        .gives(Form::NoMatch),
    Pass::required("expand-coalesce", expand_coalesce::run)
        .about("turns `a ?? b` into a test for null")
        .gives(Form::NoCoalesce),
    Pass::required("expand-fini", expand_fini::run)
        .about("turns `fini` into a `cleanup` round the rest of its block")
        .gives(Form::NoFini),
];
