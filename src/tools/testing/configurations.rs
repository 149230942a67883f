//! The ways of running a program that must all agree. The random tests include this file too.

/// The evaluator, which runs the StepTree before any rewrite.
pub const REFERENCE: &str = "--backend eval";

pub const ENGINES: &[&str] = &[
    "--backend vm",
    "--backend native",
    "--backend auto",
    "--backend vm --no-rules",
    "--backend native --no-rules",
    "--backend auto --no-rules",
];

/// These look for faults in the compiler itself.
pub const STRESS: &[&str] = &[
    "--backend vm --verify --strict",
    "--backend auto --tier-stress --verify",
    "--backend native",
    "--backend auto",
    "--backend auto --tier-stress",
    "--backend auto --tier-stress --verify -O0",
    "--backend vm --verify -O0",
    "--backend vm --verify --no-rules",
    "--backend native -O0 --no-rules",
    "--backend vm --gc-stress",
    "--backend native --gc-stress",
    "--backend auto --tier-stress --gc-stress",
];
