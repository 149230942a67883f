//! Programs with their shrinkable parts marked, as a proptest strategy.
//!
//! A part is `«stand-in¦text»`. Shrinking replaces it by its stand-in, or by a part inside it that has the
//! same stand-in and so the same type. What ends a loop is never marked, so a shrunk program ends too.

use std::{fmt, ops::Range};

use proptest::{
    prelude::Rng,
    strategy::{NewTree, Strategy, ValueTree},
    test_runner::TestRunner,
};

use crate::generator::Generator;

pub fn part(stand_in: &str, text: &str) -> String {
    format!("«{stand_in}¦{text}»")
}

struct Part {
    whole: Range<usize>,
    stand_in: Range<usize>,
}

/// Outer parts come first.
fn parts(marked: &str) -> Vec<Part> {
    let (mut parts, mut open) = (Vec::<Part>::new(), Vec::new());
    for (at, mark) in marked.match_indices(['«', '¦', '»']) {
        match mark {
            "«" => {
                open.push(parts.len());
                parts.push(Part { whole: at..at, stand_in: at + mark.len()..at });
            }
            "¦" => parts.last_mut().expect("a part is open").stand_in.end = at,
            _ => parts[open.pop().expect("a part is open")].whole.end = at + mark.len(),
        }
    }
    parts
}

/// Source text, without marks and indented.
pub struct Source(pub String);

impl fmt::Debug for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "\n{}", self.0)
    }
}

fn source(marked: &str) -> Source {
    let after_stand_in = |piece| str::rsplit(piece, '¦').next().unwrap_or(piece);
    let plain: String = marked.split(['«', '»']).map(after_stand_in).collect();
    let (mut text, mut depth) = (String::new(), 0);
    for line in plain.lines().map(str::trim).filter(|line| !line.is_empty()) {
        depth -= usize::from(line.starts_with('}') && depth > 0);
        text.extend([&"  ".repeat(depth), line, "\n"]);
        depth += usize::from(line.ends_with('{'));
    }
    Source(text)
}

#[derive(Debug)]
pub struct Programs;

impl Strategy for Programs {
    type Tree = Shrinker;
    type Value = Source;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let failing = Generator::new(runner.rng().next_u64()).program();
        Ok(Shrinker { failing, trial: None, part: 0, replacement: 0, has_progressed: false })
    }
}

pub struct Shrinker {
    /// The smallest program known to fail.
    failing: String,
    trial: Option<String>,
    part: usize,
    /// 0 is the part's stand-in; the rest are its inner parts.
    replacement: usize,
    has_progressed: bool,
}

impl Shrinker {
    /// Sweeps over the parts until a whole sweep has changed nothing.
    fn next_trial(&mut self) -> bool {
        const INNER_PARTS_TRIED: usize = 4;
        let (text, parts) = (&self.failing, parts(&self.failing));
        loop {
            let Some(outer) = parts.get(self.part) else {
                self.part = 0;
                if std::mem::take(&mut self.has_progressed) {
                    continue;
                }
                self.trial = None;
                return false;
            };
            let stand_in = &text[outer.stand_in.clone()];
            let inner = parts[self.part + 1..].iter().take_while(|inner| inner.whole.end < outer.whole.end);
            let inner = inner.filter(|inner| text[inner.stand_in.clone()] == *stand_in);
            let inner = inner.map(|inner| &text[inner.whole.clone()]).take(INNER_PARTS_TRIED);
            if let Some(smaller) = std::iter::once(stand_in).chain(inner).nth(self.replacement) {
                self.trial = Some([&text[..outer.whole.start], smaller, &text[outer.whole.end..]].concat());
                return true;
            }
            (self.part, self.replacement) = (self.part + 1, 0);
        }
    }
}

impl ValueTree for Shrinker {
    type Value = Source;

    fn current(&self) -> Source {
        source(self.trial.as_ref().unwrap_or(&self.failing))
    }

    /// The current program fails.
    fn simplify(&mut self) -> bool {
        if let Some(trial) = self.trial.take() {
            (self.failing, self.replacement, self.has_progressed) = (trial, 0, true);
        }
        self.next_trial()
    }

    /// The current program passes.
    fn complicate(&mut self) -> bool {
        self.replacement += 1;
        self.next_trial()
    }
}
