//! The options that choose the loop rules.

use std::path::PathBuf;

use clap::Args;

use crate::middle::rules::{RuleEngine, Selection};

#[derive(Args)]
pub struct RuleOptions {
    /// Add the rule files in this folder; a rule replaces a built-in or project rule of its name. May be repeated
    #[arg(long = "rules", global = true, value_name = "DIR", help_heading = "Loop rules")]
    rule_directories: Vec<PathBuf>,
    /// Leave out the built-in rules and the project's
    #[arg(long, global = true, help_heading = "Loop rules")]
    pub no_rules: bool,
    /// Leave one rule out; may be repeated
    #[arg(long, global = true, value_name = "NAME", help_heading = "Loop rules")]
    pub disable_rule: Vec<String>,
    /// Stop rewriting after N rewrites
    #[arg(long, global = true, value_name = "N", help_heading = "Loop rules")]
    rule_limit: Option<usize>,
    /// Check each loop's routing decision against its MIR
    #[arg(long, global = true, help_heading = "Loop rules")]
    strict: bool,
}

impl RuleOptions {
    /// Without the project's rules.
    pub fn selection(&self) -> Selection {
        Selection {
            without_shipped: self.no_rules,
            directories: self.rule_directories.clone(),
            disabled: self.disable_rule.clone(),
            ..Selection::default()
        }
    }

    /// It has no rules yet: they depend on the project.
    pub fn engine(&self) -> RuleEngine {
        let mut engine = RuleEngine::default();
        (engine.strict, engine.rewrite_limit) = (self.strict, self.rule_limit);
        engine
    }
}
