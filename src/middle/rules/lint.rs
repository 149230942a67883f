//! The warnings of rules that have `warn`. Every such rule is tried on every loop, so none hides another.

use std::rc::Rc;

use super::{
    Helpers, Rule, RuleSet, explain,
    matcher::{self, Scratch},
    route::for_each_subject,
};
use crate::{
    base::diagnostic::Diagnostic,
    ir::{declarations::Declarations, steptree::Function},
};

impl Rule {
    pub fn is_lint(&self) -> bool {
        self.spec.warn.is_some()
    }
}

impl RuleSet {
    /// A warning for each lint and each loop that it matches. The function must be in canonical form.
    pub fn lint(
        &self,
        function: &Function,
        declarations: &Declarations,
        helpers: &Rc<Helpers>,
    ) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        for_each_subject(function, declarations, helpers, |subject, _, _| {
            for rule in self.rules().iter().filter(|rule| rule.is_lint()) {
                let scratch = Scratch::default();
                let Ok(found) = matcher::attempt(rule, subject, &scratch) else { continue };
                let lines = rule.spec.warn.as_slice();
                let text =
                    explain::fill(lines, rule, &found.bindings, subject.variables, declarations).concat();
                let warning =
                    Diagnostic::warning(subject.source.step.span, format!("{text} [{}]", rule.name()));
                warnings.push(warning.with_help(format!(
                    "the rule `{}` is at {}",
                    rule.name(),
                    rule.location()
                )));
            }
        });
        warnings
    }
}
