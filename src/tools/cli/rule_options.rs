//! The options that choose the loop rules.

use std::{path::PathBuf, rc::Rc};

use clap::Args;

use super::Outcome;
use crate::{
    base::source::SourceMap,
    middle::rules::{RuleEngine, RuleSet, Selection},
    pipeline::Pipeline,
};

#[derive(Args)]
pub struct RuleOptions {
    /// Add the rule files in this folder; a rule replaces a built-in one of its name. May be repeated
    #[arg(long = "rules", global = true, value_name = "DIR", help_heading = "Loop rules")]
    rule_directories: Vec<PathBuf>,
    /// Leave out the built-in rules
    #[arg(long, global = true, help_heading = "Loop rules")]
    no_rules: bool,
    /// Leave one rule out; may be repeated
    #[arg(long, global = true, value_name = "NAME", help_heading = "Loop rules")]
    disable_rule: Vec<String>,
    /// Stop rewriting after N rewrites
    #[arg(long, global = true, value_name = "N", help_heading = "Loop rules")]
    rule_limit: Option<usize>,
    /// Check each loop's routing decision against its MIR
    #[arg(long, global = true, help_heading = "Loop rules")]
    strict: bool,
}

impl RuleOptions {
    pub fn selection(&self) -> Selection {
        Selection {
            without_shipped: self.no_rules,
            directories: self.rule_directories.clone(),
            disabled: self.disable_rule.clone(),
        }
    }

    pub fn engine(&self, pipeline: &Pipeline, sources: &mut SourceMap) -> Outcome<RuleEngine> {
        let set = RuleSet::load(&self.selection(), pipeline.canonical_passes(), sources)?;
        let mut engine = RuleEngine::new(Rc::new(set));
        (engine.strict, engine.rewrite_limit) = (self.strict, self.rule_limit);
        Ok(engine)
    }
}
