//! Turns the engine's measurements into a profile of the source's functions and loops.

mod decisions;
mod regions;
mod table;

use std::time::Duration;

use serde::Serialize;

pub use self::{decisions::Decisions, regions::SourceRegions};
use crate::{
    base::{
        source::{SourceMap, Span},
        symbol::Symbol,
    },
    engine::profile::Measurements,
    ir::declarations::OrderedMap,
};

/// A loop with this much of the time may be worth a rule.
const HOT_SHARE: f64 = 0.05;
/// But not if that is less than this. Looking for its nearest rule would take longer than the run did.
const HOT_TIME: Duration = Duration::from_millis(1);

/// Functions and loops are listed hottest first.
#[derive(Serialize)]
pub struct Profile {
    /// The processor time of which the shares are parts.
    seconds: f64,
    compiling_seconds: f64,
    samples: u64,
    functions: Vec<FunctionEntry>,
    loops: Vec<LoopEntry>,
}

#[derive(Serialize)]
struct FunctionEntry {
    name: Symbol,
    file: String,
    line: u32,
    /// Includes its loops, but not what it calls.
    share: f64,
}

#[derive(Serialize)]
struct LoopEntry {
    file: String,
    line: u32,
    column: u32,
    function: Symbol,
    /// Includes neither its inner loops nor what it calls.
    share: f64,
    pattern: Option<String>,
    rule: Option<String>,
    rewritten: bool,
    rewritten_by: Vec<String>,
    assumption_failures: u64,
    assumption_failures_by_rule: OrderedMap<Symbol, u64>,
    /// Only for a hot loop that is not rewritten.
    nearest: Option<Nearest>,
}

#[derive(Serialize)]
struct Nearest {
    rule: String,
    reason: String,
    close: bool,
}

impl Profile {
    /// Lists each function of which the run needed code, and all of its loops.
    pub fn new(
        measured: &Measurements,
        regions: &SourceRegions,
        decisions: &Decisions,
        sources: &SourceMap,
    ) -> Self {
        let total: Duration = measured.times.iter().flatten().sum();
        let share = |time: Duration| time.div_duration_f64(total.max(Duration::from_nanos(1)));
        let mut failures = OrderedMap::<Span, OrderedMap<Symbol, u64>>::default();
        for (&(source_loop, rule), &count) in decisions.fallbacks.iter().zip(&measured.counts) {
            failures.entry(source_loop).or_default().insert(rule, count);
        }

        let (mut functions, mut loops) = (Vec::new(), Vec::new());
        for function in regions.functions() {
            let times = function.regions().filter_map(|region| measured.times[region]);
            let (Some(time), Some(at)) =
                (times.reduce(|sum, time| sum + time), sources.locate(function.span))
            else {
                continue;
            };
            let (name, file) = (function.name, &at.file.name);
            functions.push(FunctionEntry { name, file: file.clone(), line: at.line, share: share(time) });
            for &(span, region) in &function.loops {
                let Some(at) = sources.locate(span) else { continue };
                let decision = decisions.of(span);
                let by_rule = failures.swap_remove(&span).unwrap_or_default();
                let rewritten = !decision.rewritten_by.is_empty();
                let time = measured.times[region].unwrap_or_default();
                let is_hot = share(time) >= HOT_SHARE && time >= HOT_TIME;
                let nearest = if is_hot && !rewritten { decisions.nearest_rule(span) } else { None };
                loops.push(LoopEntry {
                    file: at.file.name.clone(),
                    line: at.line,
                    column: at.column(),
                    function: name,
                    share: share(time),
                    pattern: decision.pattern,
                    rule: decision.rule,
                    rewritten,
                    rewritten_by: decision.rewritten_by,
                    assumption_failures: by_rule.values().sum(),
                    assumption_failures_by_rule: by_rule,
                    nearest: nearest.map(|miss| Nearest {
                        rule: miss.rule,
                        reason: miss.reason,
                        close: miss.is_close,
                    }),
                });
            }
        }
        functions.sort_by(|a, b| b.share.total_cmp(&a.share));
        loops.sort_by(|a, b| b.share.total_cmp(&a.share));
        let (seconds, compiling_seconds) = (total.as_secs_f64(), measured.compiling.as_secs_f64());
        Profile { seconds, compiling_seconds, samples: measured.samples, functions, loops }
    }

    /// One line, so that it is the last line of stderr whatever the program wrote there.
    pub fn json(&self) -> String {
        serde_json::to_string(self).expect("its keys are strings") + "\n"
    }
}
