//! No rewrite runs unchecked: a user's rule is checked once it has rewritten something.

use std::rc::Rc;

use super::{Outcome, Session};
use crate::{
    base::diagnostic::{Diagnostic, Severity},
    middle::rules::RuleSet,
    tools::rule_check,
};

impl Session {
    /// For a program that is about to run or be written.
    pub fn require_sound_rules(&mut self) -> Outcome<()> {
        let errors = self.unsound_rules();
        if errors.is_empty() { Ok(()) } else { Err(errors.into()) }
    }

    /// For the commands that only show things.
    pub fn warn_of_unsound_rules(&mut self) {
        let errors = self.unsound_rules().into_iter();
        self.compiler
            .warnings
            .extend(errors.map(|error| Diagnostic { severity: Severity::Warning, ..error }));
    }

    /// An error for each user's rule that fails its check, and has rewritten a loop since the last call.
    fn unsound_rules(&mut self) -> Vec<Diagnostic> {
        let rewriters = self.compiler.rules.take_user_rewriters();
        if rewriters.is_empty() {
            return Vec::new();
        }
        let passes = self.compiler.pipeline.canonical_passes();
        let check = |(set, name): &(Rc<RuleSet>, String)| {
            let rule = set.find(name).ok()?;
            let error = rule_check::verdict(rule, &passes).err()?.to_error(rule);
            Some(error.with_help(format!("`--disable-rule {name}` leaves the rule out")))
        };
        self.compiler.timed("check rules", |_| rewriters.iter().filter_map(check).collect())
    }
}
