//! Passes over MIR.

mod apply_identities;
mod call_directly;
mod call_field_functions;
mod compare_character_codes;
mod copy_records;
mod dispatch_by_box;
mod dissolve_objects;
mod dissolve_values;
mod drop_needless_catches;
mod fold_branches;
mod fold_by_types;
mod fold_constant_fields;
mod fold_constants;
mod fold_repeated_tests;
mod forward_captures;
mod guard_receivers;
mod hoist_invariants;
mod infer_effects;
mod infer_types;
mod inline_calls;
mod merge_blocks;
mod narrow_tested_values;
mod narrow_used_values;
mod number_values;
mod peel_loops;
mod place_phis;
mod read_characters;
mod remove_bounds_checks;
mod remove_dead_code;
mod remove_dead_phis;
mod remove_trivial_phis;
mod rotate_flag_loops;
mod skip_empty_blocks;
mod specialize_functions;
mod test_keys_by_value;
mod thread_jumps;
mod use_field_slots;

use crate::{ir::mir::Function, middle::pass::Pass};

pub static PASSES: &[Pass<Function>] = &[
    Pass::required("remove-dead-phis", remove_dead_phis::run)
        .about("keeps a PHI only where its variable is live"),
    Pass::required("place-phis", place_phis::run)
        .about("keeps a PHI only in the iterated dominance frontier of its variable's definitions"),
    Pass::optimization("remove-trivial-phis", remove_trivial_phis::run)
        .about("replaces a PHI that only one value reaches"),
    Pass::whole_program("infer-types", infer_types::run)
        .about("proves the type of every value, and drops what can never run"),
    Pass::whole_program("infer-effects", infer_effects::run)
        .about("proves what a call of each function can do"),
    Pass::optimization("narrow-tested-values", narrow_tested_values::run)
        .about("gives a value a narrower type where a test has shown it"),
    Pass::optimization("narrow-used-values", narrow_used_values::run)
        .about("gives a value a type without null after a use that null would fail"),
    Pass::optimization("guard-receivers", guard_receivers::run)
        .about("tests a receiver for null once, before the first use of a member"),
    Pass::optimization("call-directly", call_directly::run)
        .about("turns a dispatch with one possible target into a call"),
    Pass::optimization("call-field-functions", call_field_functions::run)
        .about("turns the call of a field that holds a function into a load and a call"),
    Pass::optimization("use-field-slots", use_field_slots::run)
        .about("turns a field of a known box into a load or store"),
    Pass::whole_program("drop-needless-catches", drop_needless_catches::run)
        .about("stops catching at a call that cannot throw"),
    Pass::whole_program("inline-calls", inline_calls::run)
        .about("copies small or often called functions into their callers"),
    Pass::optimization("fold-constants", fold_constants::run).about("computes operations on constants"),
    Pass::optimization("fold-by-types", fold_by_types::run).about("decides the tests that types decide"),
    Pass::optimization("fold-branches", fold_branches::run).about("turns a branch on a constant into a jump"),
    Pass::optimization("skip-empty-blocks", skip_empty_blocks::run)
        .about("sends edges past a block that only jumps"),
    Pass::optimization("merge-blocks", merge_blocks::run).about("joins a block to its only predecessor"),
    Pass::optimization("remove-dead-code", remove_dead_code::run)
        .about("removes what is not needed and cannot be noticed"),
    Pass::optimization("dispatch-by-box", dispatch_by_box::run)
        .about("turns a dispatch among a few boxes into tests and direct calls"),
    Pass::whole_program("specialize-functions", specialize_functions::run)
        .about("copies a function for each kind of argument that it is called with"),
    Pass::optimization("apply-identities", apply_identities::run)
        .about("applies the algebraic rules of passes/mir/identities.ron"),
    Pass::optimization("forward-captures", forward_captures::run)
        .about("reads the cells of an inlined lambda where it was made"),
    Pass::optimization("copy-records", copy_records::run)
        .about("turns `with` on a known record into the making of a new one"),
    Pass::optimization("dissolve-values", dissolve_values::run)
        .about("keeps a record or an enum value as its fields, through PHIs too"),
    Pass::optimization("dissolve-objects", dissolve_objects::run)
        .about("turns the slots of an object that never escapes into variables"),
    Pass::optimization("number-values", number_values::run)
        .about("reuses an earlier result, load or stored value"),
    Pass::optimization("fold-repeated-tests", fold_repeated_tests::run)
        .about("decides a test that an enclosing branch has made"),
    Pass::optimization("read-characters", read_characters::run)
        .about("turns a substring of one character into a character read"),
    Pass::optimization("compare-character-codes", compare_character_codes::run)
        .about("compares characters by their codes"),
    Pass::optimization("thread-jumps", thread_jumps::run)
        .about("sends an edge that decides a branch straight to its outcome"),
    Pass::optimization("hoist-invariants", hoist_invariants::run)
        .about("moves out of a loop what does not change in it"),
    Pass::optimization("peel-loops", peel_loops::run)
        .about("runs a loop's first round apart where that settles a carrier's type"),
    Pass::optimization("test-keys-by-value", test_keys_by_value::run)
        .about("turns `has` into a `get` and a test for null, where a map holds no null"),
    Pass::optimization("remove-bounds-checks", remove_bounds_checks::run)
        .about("reads an element without tests where its position is proved to be inside the array"),
    Pass::whole_program("fold-constant-fields", fold_constant_fields::run)
        .about("replaces a field that only ever holds one constant"),
    Pass::optimization("rotate-flag-loops", rotate_flag_loops::run)
        .about("moves a header's test of a flag to where the flag is set"),
];
