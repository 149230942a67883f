//! Passes over a hot function's MIR, which know what the VM has seen. See [`crate::middle::checkpoints`].

mod assemble_objects;
mod cut_cold_paths;
mod dispatch_by_feedback;
mod drop_needless_checkpoints;
mod guard_elements;
mod guard_live_instances;
mod guard_ranges;
mod guard_seen_types;
pub mod inline_hot_calls;
mod refine_types;

use crate::{ir::mir::Function, middle::pass::Pass};

/// It alone changes the unguarded function, and it also needs the callees. So it is not in the table.
pub const INLINING: (&str, &str) = ("inline-hot-calls", "copies the callees that the VM has seen run often");

pub static PASSES: &[Pass<Function>] = &[
    Pass::required("cut-cold-paths", cut_cold_paths::run)
        .about("turns a branch that went only one way into a guard"),
    Pass::optimization("guard-seen-types", guard_seen_types::run)
        .about("guards the type that a value has always had"),
    Pass::optimization("refine-types", refine_types::run)
        .about("works out the types that follow from the guards"),
    Pass::optimization("guard-live-instances", guard_live_instances::run)
        .about("uses the slots of an instance that could be finalised, under a guard"),
    Pass::optimization("guard-elements", guard_elements::run)
        .about("reads and writes elements directly, under guards on packing and position"),
    Pass::optimization("guard-ranges", guard_ranges::run)
        .about("tests a counted loop's positions once, before the loop"),
    Pass::optimization("drop-needless-checkpoints", drop_needless_checkpoints::run)
        .about("removes a checkpoint where an earlier one serves"),
    Pass::optimization("assemble-objects", assemble_objects::run)
        .about("makes an instance together with the values of its fields"),
];

/// What is done to the guarded function. The other names are those of ordinary MIR passes.
pub const ORDER: &[&str] = &[
    "cut-cold-paths",
    "remove-trivial-phis",
    "merge-blocks",
    "guard-seen-types",
    "refine-types",
    "narrow-tested-values",
    "guard-receivers",
    "refine-types",
    "fold-by-types",
    "call-directly",
    "use-field-slots",
    "copy-records",
    "guard-live-instances",
    "forward-captures",
    "fold-constants",
    "fold-branches",
    "thread-jumps",
    "remove-trivial-phis",
    "refine-types",
    "fold-by-types",
    // Twice, for an instance that is held in another.
    "dissolve-values",
    "dissolve-objects",
    "remove-trivial-phis",
    "refine-types",
    "fold-by-types",
    "dissolve-values",
    "dissolve-objects",
    "remove-trivial-phis",
    "refine-types",
    "fold-by-types",
    "read-characters",
    "guard-elements",
    "refine-types",
    "fold-by-types",
    "fold-constants",
    "apply-identities",
    "fold-branches",
    "remove-trivial-phis",
    "merge-blocks",
    "hoist-invariants",
    "number-values",
    // What waited for a guard that repacks an array to leave the loop.
    "hoist-invariants",
    "compare-character-codes",
    "guard-ranges",
    "fold-repeated-tests",
    "fold-by-types",
    "fold-branches",
    "remove-trivial-phis",
    "drop-needless-checkpoints",
    "remove-dead-code",
    "assemble-objects",
];
