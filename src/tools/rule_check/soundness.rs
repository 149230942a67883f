//! Whether a rule's rewrite may run: the search, and its outcome put into words.

use serde::{Deserialize, Serialize};

use super::{advice, search, shrink, witness};
use crate::{base::diagnostic::Diagnostic, middle::rules::Rule, pipeline::CanonicalPasses};

/// The effort that a verdict needs in order to be trusted, and remembered.
pub const FULL_EFFORT: usize = 3000;

/// Why a rewrite may not run. It holds no position, so it stays true when the rule moves.
#[derive(Clone, Serialize, Deserialize)]
pub struct Fault {
    message: String,
    help: Vec<String>,
    /// The rule rewrites none of its examples, so the fault lies in why it does not.
    pub takes_no_loop: bool,
}

impl Fault {
    pub fn to_error(&self, rule: &Rule) -> Diagnostic {
        Diagnostic { help: self.help.clone(), ..Diagnostic::error(rule.name_span(), &self.message) }
    }
}

/// Says what was covered, if nothing was found.
pub fn check(rule: &Rule, passes: &CanonicalPasses, effort: usize) -> Result<String, Fault> {
    let name = rule.name();
    let found = match search::run(rule, passes, effort) {
        Ok(coverage) if coverage.entered > 0 => return Ok(coverage.to_string()),
        Ok(coverage) => {
            let message = format!("the rewrite of rule `{name}` was never entered, so it is unchecked");
            let takes_no_loop = coverage.loops == 0;
            let advice = match takes_no_loop {
                true => "it rewrites none of its `fires` examples; `hakorune rules check` says why",
                false => "loosen `assume`, or add a `fires` example whose setup meets it",
            };
            return Err(Fault {
                message,
                help: vec![coverage.to_string(), advice.to_owned()],
                takes_no_loop,
            });
        }
        Err(found) => *found,
    };
    let (found, mut trial) = shrink::shrink(found, rule, passes);
    let witness::Witness { program, results: [without, with] } =
        witness::write(&found, &mut trial, rule, passes);
    let mut help = vec![
        format!("counterexample:\n{}", program.trim_end()),
        format!("without the rule: {without}"),
        format!("with the rule:    {with}"),
    ];
    help.extend(advice::advise(&found, rule, passes, effort));
    let only_moves = trial.run(&search::unnamed(&found.inputs), found.fuel).fails_alike();
    let effect = if only_moves { "reports an error at another place" } else { "changes what a program does" };
    Err(Fault {
        message: format!("rule `{name}` is unsound: its rewrite {effect}"),
        help,
        takes_no_loop: false,
    })
}
