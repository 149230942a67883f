//! What was decided about a loop, and which rules missed it.

use serde::Serialize;

use super::lines::{Lines, Place};
use crate::{
    middle::{
        context::Context,
        loops::{LoopReport, RoutingDecision},
    },
    tools::views::places::loop_caption,
};

#[derive(Serialize)]
pub struct Card {
    title: String,
    place: Option<Place>,
    /// Each term, with its entries.
    facts: Vec<(&'static str, Vec<String>)>,
    /// The closest rules, each with why it missed.
    misses: Vec<(String, String)>,
    /// Stands above the misses, or in their place.
    verdict: &'static str,
}

impl Card {
    pub fn new(report: &LoopReport, lines: &mut Lines, cx: &Context) -> Card {
        let LoopReport { span, function, contract, decision, .. } = report;
        let RoutingDecision { rule, also_matches, rewritten_by, notes, missing_caps, .. } = decision;
        let mut facts = vec![
            ("named by", Vec::from_iter(rule.clone())),
            ("rewritten by", rewritten_by.clone()),
            ("also matches", also_matches.clone()),
            ("carriers", contract.carriers.iter().map(ToString::to_string).collect()),
            ("exits", contract.exits().into_iter().map(str::to_owned).collect()),
            ("notes", notes.clone()),
        ];
        facts.retain(|(_, entries)| !entries.is_empty());
        let close = missing_caps.iter().filter(|miss| miss.is_close);
        let misses = Vec::from_iter(close.map(|miss| (miss.rule.clone(), miss.reason.clone())));
        let verdict = match (rewritten_by.is_empty(), misses.is_empty()) {
            _ if cx.rules.set.as_ref().is_none_or(|set| set.rules().is_empty()) => {
                "No rule came close: none is in force."
            }
            (true, true) => "Not rewritten, and no rule came close.",
            (true, false) => "Not rewritten. These rules came closest:",
            (false, true) => "No other rule came close.",
            (false, false) => "These other rules came closest:",
        };
        Card {
            title: loop_caption(cx.declarations.functions[*function].span, *span, cx),
            place: lines.place(*span, cx.sources),
            facts,
            misses,
            verdict,
        }
    }
}
