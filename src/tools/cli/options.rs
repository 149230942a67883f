//! The options that every command takes, before or after its other arguments.

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::rule_options::RuleOptions;
use crate::{base::diagnostic::Format, engine::Tiering};

#[derive(Args)]
pub struct Options {
    /// What runs the program
    #[arg(long, global = true, value_enum, default_value_t = Backend::Auto, help_heading = "Running")]
    pub backend: Backend,
    /// Print the SSA MIR as built, before optimisation, instead of running
    #[arg(long, global = true, help_heading = "Running")]
    pub dump_mir: bool,
    /// Collect garbage at every allocation, to test the runtime
    #[arg(long, global = true, help_heading = "Running")]
    pub gc_stress: bool,
    /// Move to native code after a few calls or rounds, to test the move
    #[arg(long, global = true, help_heading = "Running")]
    pub tier_stress: bool,
    /// Print to stderr the MIR of each function or loop as it becomes native code
    #[arg(long, global = true, help_heading = "Running")]
    pub trace_native: bool,
    /// Name the native functions for Linux's `perf`, in /tmp/perf-PID.map
    #[arg(long, global = true, help_heading = "Running")]
    pub perf_map: bool,

    /// Optimise the MIR (1) or not (0); loop rules apply either way
    #[arg(short = 'O', global = true, value_name = "LEVEL", default_value_t = 1, help_heading = "Passes")]
    #[arg(value_parser = clap::value_parser!(u8).range(0..=1))]
    pub optimization_level: u8,
    /// Run the verifier after every pass
    #[arg(long, global = true, help_heading = "Passes")]
    pub verify: bool,
    /// Take the order of the passes from this file
    #[arg(long, global = true, value_name = "FILE", help_heading = "Passes")]
    pub pipeline: Option<PathBuf>,
    /// Leave a pass out; may be repeated
    #[arg(long, global = true, value_name = "NAME", help_heading = "Passes")]
    pub disable_pass: Vec<String>,
    /// Print the time of each pass to stderr
    #[arg(long, global = true, help_heading = "Passes")]
    pub time_passes: bool,

    #[command(flatten)]
    pub rules: RuleOptions,

    /// How errors and warnings are written to stderr
    #[arg(long, global = true, value_enum, value_name = "FORMAT", default_value_t = Format::Human)]
    pub message_format: Format,
}

impl Options {
    pub fn tiering(&self) -> Tiering {
        match self.backend {
            Backend::Vm | Backend::Eval => Tiering::Vm,
            Backend::Native => Tiering::Native,
            Backend::Auto if self.tier_stress => Tiering::Eager,
            Backend::Auto => Tiering::Auto,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Backend {
    /// Start on the VM and compile hot code natively
    Auto,
    /// The bytecode VM alone
    Vm,
    /// Native code from the first call
    Native,
    /// The reference evaluator, which uses no pass and no rule
    Eval,
}
