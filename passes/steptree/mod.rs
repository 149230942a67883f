//! Passes over StepTree.

mod box_captured_variables;
mod expand_coalesce;
mod expand_compound_assign;
mod expand_fini;
mod expand_match;
mod expand_new;
mod keep_variables_alive;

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
    Pass::required("keep-variables-alive", keep_variables_alive::run)
        .about("keeps variables in scope reachable, if the program calls `weak_to_strong`")
        .needs(Form::PlainAssign)
        .needs(Form::NoMatch)
        .needs(Form::NoFini)
        .precedes(Form::Cells),
    Pass::required("box-captured-variables", box_captured_variables::run)
        .about("moves the variables that lambdas share into cells")
        .needs(Form::PlainAssign)
        .needs(Form::NoMatch)
        .gives(Form::Cells),
    Pass::required("expand-new", expand_new::run)
        .about("turns `new` into an allocation and direct calls")
        .gives(Form::NoNew),
];
