//! Passes over JoinIR.

mod assign_param_roles;
mod bypass_forwarders;
mod describe_boundaries;
mod drop_known_truth;
mod inline_sole_calls;
mod remove_uncalled_joins;

use crate::{
    ir::{form::Form, joinir::Function},
    middle::pass::Pass,
};

pub static PASSES: &[Pass<Function>] = &[
    Pass::optional("inline-sole-calls", inline_sole_calls::run)
        .about("moves a join function into the one tail call that reaches it")
        .precedes(Form::ReachableJoins),
    Pass::optional("bypass-forwarders", bypass_forwarders::run)
        .about("skips join functions that only pass their arguments on")
        .precedes(Form::ReachableJoins),
    Pass::required("remove-uncalled-joins", remove_uncalled_joins::run)
        .about("removes join functions that nothing calls")
        .gives(Form::ReachableJoins),
    Pass::optional("drop-known-truth", drop_known_truth::run)
        .about("branches on a carried test result directly")
        .needs(Form::ReachableJoins)
        .precedes(Form::ParamRoles),
    Pass::required("assign-param-roles", assign_param_roles::run)
        .about("finds each loop's variable, carried conditions and result")
        .needs(Form::ReachableJoins)
        .gives(Form::ParamRoles),
    Pass::required("describe-boundaries", describe_boundaries::run)
        .about("records the values that enter and leave each loop")
        .needs(Form::ParamRoles)
        .gives(Form::Boundaries),
];
