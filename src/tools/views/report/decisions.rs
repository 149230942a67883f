//! What was decided about each loop of a function, and which rules missed.

use std::fmt::{self, Display, Formatter};

use super::lines::SourceKey;
use crate::{
    base::source::SourceMap,
    middle::loops::{LoopReport, RoutingDecision},
    tools::views::{graph::caption, markup::Escaped},
};

pub struct Decision<'a> {
    pub report: &'a LoopReport,
    pub sources: &'a SourceMap,
}

impl Display for Decision<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let LoopReport { span, contract, decision, .. } = self.report;
        let RoutingDecision { rule, also_matches, rewritten_by, notes, missing_caps, .. } = decision;
        let title = caption(*span, Some(self.report), self.sources);
        writeln!(
            f,
            "<div class=\"loop\"{}><h3>{}</h3><dl>",
            SourceKey::of(*span, self.sources),
            Escaped(&title)
        )?;
        entry(f, "named by", rule.as_slice())?;
        entry(f, "rewritten by", rewritten_by)?;
        entry(f, "also matches", also_matches)?;
        entry(f, "carriers", &contract.carriers)?;
        entry(f, "exits", &contract.exits())?;
        entry(f, "notes", notes)?;
        entry(f, "missed", missing_caps)?;
        writeln!(f, "</dl></div>")
    }
}

/// Nothing, if there are no items.
fn entry(f: &mut Formatter, term: &str, items: &[impl Display]) -> fmt::Result {
    if !items.is_empty() {
        writeln!(f, "<dt>{term}</dt>")?;
    }
    items.iter().try_for_each(|item| writeln!(f, "<dd>{}</dd>", Escaped(&item.to_string())))
}
