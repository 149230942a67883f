//! Passes over StepTree.

mod apply_loop_rules;
mod box_captured_variables;
mod drop_tail_continue;
mod expand_check;
mod expand_coalesce;
mod expand_compound_assign;
mod expand_ensure;
mod expand_fini;
mod expand_guard;
mod expand_match;
mod expand_new;
mod expand_range_loop;
mod expand_table_read;
mod fill_empty_then;
mod flatten_blocks;
mod fold_endless_condition;
mod hoist_exit_branch;
mod invert_tail_break;
mod keep_variables_alive;
mod lift_leading_break;
mod push_negation_inward;
mod split_loop_condition;

use crate::{
    ir::{form::Form, steptree::Function},
    middle::{context::Context, pass::Pass},
};

pub const APPLY_LOOP_RULES: &str = "apply-loop-rules";

pub static PASSES: &[Pass<Function>] = &[
    Pass::implied("expand-range-loop", expand_range_loop::run, Form::NoRange)
        .about("turns `loop i in a..b` into a loop with a counter"),
    Pass::implied("expand-guard", expand_guard::run, Form::NoGuard).about("turns `guard` into `if`"),
    Pass::implied("expand-check", expand_check::run, Form::NoCheck)
        .about("turns `check` into a row of tests"),
    Pass::implied("expand-table-read", expand_table_read::run, Form::NoTableRead)
        .about("turns a read of a constant table into a tested read of an array"),
    Pass::implied("expand-ensure", expand_ensure::run, Form::NoEnsure)
        .about("turns a function's postconditions into a `cleanup`"),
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
    loop_pass("flatten-blocks", flatten_blocks::run)
        .about("splices bare blocks in a loop into their parents"),
    loop_pass("push-negation-inward", push_negation_inward::run)
        .about("moves `!` in a loop inside `&&`, `||` and `==`"),
    loop_pass("fold-endless-condition", fold_endless_condition::run)
        .about("turns `loop(1 == 1)` into `loop(true)`"),
    loop_pass("hoist-exit-branch", hoist_exit_branch::run)
        .about("puts the arm of an `if` that exits first, and the other arm after the `if`"),
    loop_pass("fill-empty-then", fill_empty_then::run)
        .about("turns `if c {} else { A }` in a loop into `if !c { A }`"),
    loop_pass("drop-tail-continue", drop_tail_continue::run)
        .about("drops a `continue` that ends a loop's body"),
    loop_pass("invert-tail-break", invert_tail_break::run)
        .about("turns a final `if c { A; continue }; break` into `if !c { break }; A`"),
    loop_pass("lift-leading-break", lift_leading_break::run)
        .about("makes the first exit test of an endless loop its header"),
    loop_pass("split-loop-condition", split_loop_condition::run)
        .about("leaves one term of `&&` in a loop's header, and makes exit tests of the rest"),
    loop_pass(APPLY_LOOP_RULES, apply_loop_rules::run).about("names and rewrites loops by the rules"),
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

/// An optional pass over loops. It needs all sugar expanded, and captured variables not yet moved into cells.
const fn loop_pass(name: &'static str, run: fn(&mut Function, &mut Context)) -> Pass<Function> {
    let expanded = Pass::optional(name, run).needs(Form::PlainAssign).needs(Form::NoMatch);
    expanded.needs(Form::NoCoalesce).needs(Form::NoFini).precedes(Form::Cells)
}
