//! Loop rules: the files, and the one matcher and rewriter that reads them all. It knows no pattern by name.
//!
//! - Loading: `set` chooses the files, `format` reads one, `snippets` parses the code in it, and `compile`
//!   checks that code and turns it into the matcher's form.
//! - One rule on one loop: `prefilter` rejects most pairs cheaply, `matcher` fits the pattern, `guards` proves
//!   the conditions, `assume` builds the run-time test, and `rewrite` builds the new code. `explain` says why
//!   a rule missed.
//! - What they lean on: `spellings` and `stand_ins` let one pattern match several ways to write a loop. `types`,
//!   `places` and `helpers` say what follows from a rule's assumptions.
//! - A whole function: `route` names its loops and `apply` rewrites them. `engine` records what they decide.
//!   `lint` gives the warnings of `check`, and `nearest` the rule that came closest to rewriting a loop.

mod appends;
mod apply;
mod assume;
mod characters;
mod compile;
mod engine;
mod explain;
mod factor;
mod fallbacks;
mod format;
mod guards;
mod helpers;
mod lint;
mod matcher;
mod nearest;
mod places;
mod prefilter;
mod rewrite;
mod route;
mod rule;
mod set;
mod snippets;
mod spellings;
mod stand_ins;
mod types;

pub use engine::RuleEngine;
pub use explain::Explanation;
pub use fallbacks::Fallbacks;
pub use format::{Guard, Text};
pub use helpers::Helpers;
#[cfg(test)]
pub use prefilter::Features;
pub use route::Verdict;
pub use rule::Rule;
pub use set::{RuleSet, Selection};
pub use snippets::Canonicalizer;
