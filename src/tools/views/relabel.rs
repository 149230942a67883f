//! Passes renumber blocks. This gives the blocks of the old text their new labels, so that a diff shows only
//! real changes.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::listing::{Class, Line};

/// Returns `before` with the labels that its blocks have in `after`. A removed block gets a `'` if another
/// block now has its label.
///
/// Distinct blocks keep distinct labels, so a wrong guess can lengthen a diff but never hide a change.
pub fn like(before: &[Line], after: &[Line]) -> Vec<Line> {
    let pairs = Pairs::of(&blocks(before), &blocks(after));
    let rename = |line: &Line| {
        let mut result = Line::new(line.indent());
        result.span = line.span;
        for (class, text) in line.tokens() {
            match pairs.new_labels.get(text) {
                Some(label) if class == Class::Label => result.push(class, label),
                _ if class == Class::Label && pairs.taken.contains(text) => {
                    result.push(class, format_args!("{text}'"))
                }
                _ => result.push(class, text),
            };
        }
        result
    };
    before.iter().map(rename).collect()
}

struct Block<'a> {
    label: &'a str,
    body: Vec<&'a Line>,
}

fn blocks(lines: &[Line]) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    for line in lines {
        match (line.tokens().next(), blocks.last_mut()) {
            (Some((Class::Label, label)), _) => blocks.push(Block { label, body: Vec::new() }),
            (_, Some(block)) if line.indent() > 0 => block.body.push(line),
            _ => {}
        }
    }
    blocks
}

fn tokens_of(class: Class, line: &Line) -> impl Iterator<Item = &str> {
    line.tokens().filter_map(move |(own, text)| (own == class).then_some(text))
}

/// Identifies a line across a renumbering: by the value that it defines, or else by its text without labels.
fn identity(line: &Line) -> String {
    match line.tokens().next() {
        Some((Class::Value, value)) => value.into(),
        _ => line.tokens().filter_map(|(class, text)| (class != Class::Label).then_some(text)).collect(),
    }
}

#[derive(Default)]
struct Pairs<'a> {
    new_labels: FxHashMap<&'a str, &'a str>,
    taken: FxHashSet<&'a str>,
}

impl<'a> Pairs<'a> {
    fn of(before: &[Block<'a>], after: &[Block<'a>]) -> Self {
        let mut pairs = Pairs::default();
        before.iter().zip(after).take(1).for_each(|(old, new)| pairs.offer(old.label, new.label));
        // First, pair blocks that share a line which occurs only once in `after`.
        let mut homes: FxHashMap<String, Option<&str>> = FxHashMap::default();
        for block in after {
            for line in &block.body {
                homes.entry(identity(line)).and_modify(|home| *home = None).or_insert(Some(block.label));
            }
        }
        for block in before {
            let home = block.body.iter().find_map(|line| *homes.get(&identity(line))?);
            home.into_iter().for_each(|home| pairs.offer(block.label, home));
        }
        // Then pair the targets of matching jumps in blocks that are already paired.
        let ends: FxHashMap<&str, &Line> =
            after.iter().filter_map(|block| Some((block.label, *block.body.last()?))).collect();
        for block in before {
            let new_end = pairs.new_labels.get(block.label).and_then(|label| ends.get(label));
            if let Some((old, new)) =
                block.body.last().zip(new_end).filter(|(old, new)| identity(old) == identity(new))
            {
                let targets = tokens_of(Class::Label, old).zip(tokens_of(Class::Label, new));
                targets.for_each(|(old, new)| pairs.offer(old, new));
            }
        }
        pairs
    }

    fn offer(&mut self, old: &'a str, new: &'a str) {
        if !self.new_labels.contains_key(old) && self.taken.insert(new) {
            self.new_labels.insert(old, new);
        }
    }
}
