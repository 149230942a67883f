//! Folds the repeats in a call stack.

use super::StackFrame;

/// The most frames in a cycle that is folded.
const LONGEST_CYCLE: usize = 8;
/// Of a stack that stays long, only the two ends are kept.
pub const RUNS_AT_EACH_END: usize = 8;

/// Frames that follow each other `repeats` times.
pub struct Run<'a> {
    pub frames: &'a [StackFrame],
    pub repeats: usize,
}

pub struct Folded<'a> {
    pub runs: Vec<Run<'a>>,
    /// The calls that are left out after the first [`RUNS_AT_EACH_END`] runs.
    pub omitted: usize,
}

pub fn fold(mut rest: &[StackFrame]) -> Folded<'_> {
    let mut runs = Vec::new();
    while !rest.is_empty() {
        let cycle = (1..=LONGEST_CYCLE.min(rest.len())).map(|length| {
            let frames = &rest[..length];
            Run { frames, repeats: rest.chunks_exact(length).take_while(|next| *next == frames).count() }
        });
        let longest = cycle.filter(|run| run.repeats >= 3).rev().max_by_key(Run::calls);
        let run = longest.unwrap_or(Run { frames: &rest[..1], repeats: 1 });
        rest = &rest[run.calls()..];
        runs.push(run);
    }
    let middle = RUNS_AT_EACH_END..runs.len().saturating_sub(RUNS_AT_EACH_END);
    let omitted = if middle.len() > 1 { runs.drain(middle).map(|run| run.calls()).sum() } else { 0 };
    Folded { runs, omitted }
}

impl Run<'_> {
    fn calls(&self) -> usize {
        self.frames.len() * self.repeats
    }
}
