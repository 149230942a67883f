//! The loop inventory, as a table and as JSON.

use std::{cmp::Reverse, fmt::Write};

use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::{Carrier, LoopReport, LoopSkeleton, Miss, ScopedName};
use crate::{
    base::{source::SourceMap, symbol::Symbol, terminal::Visible},
    ir::declarations::{Declarations, OrderedMap},
};

/// How many carriers a row of the table shows.
const MAX_CARRIERS: usize = 4;

#[derive(Serialize)]
pub struct Entry {
    file: String,
    line: u32,
    column: u32,
    function: Symbol,
    depth: u32,
    pattern: Option<String>,
    rule: Option<String>,
    also_matches: Vec<String>,
    rewritten: bool,
    rewritten_by: Vec<String>,
    carriers: Vec<CarrierEntry>,
    has_break: bool,
    has_continue: bool,
    has_return: bool,
    skeleton: LoopSkeleton,
    condition_scope: Vec<ScopedName>,
    notes: Vec<String>,
    missing_caps: Vec<String>,
    #[serde(skip)]
    exits: Vec<&'static str>,
}

#[derive(Serialize)]
struct CarrierEntry {
    name: Symbol,
    update: &'static str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    deltas: Vec<i64>,
    #[serde(skip)]
    text: String,
}

impl Entry {
    pub fn new(report: LoopReport, declarations: &Declarations, sources: &SourceMap) -> Option<Entry> {
        let LoopReport { span, function, depth, skeleton, contract, condition_scope, decision } = report;
        let location = sources.locate(span)?;
        let carrier = |carrier: &Carrier| CarrierEntry {
            name: carrier.name,
            update: (&carrier.update).into(),
            deltas: carrier.update.deltas().to_vec(),
            text: carrier.to_string(),
        };
        Some(Entry {
            file: location.file.name.clone(),
            line: location.line,
            column: location.column(),
            function: declarations.functions[function].name,
            depth,
            pattern: decision.pattern,
            rule: decision.rule,
            also_matches: decision.also_matches,
            rewritten: !decision.rewritten_by.is_empty(),
            rewritten_by: decision.rewritten_by,
            carriers: contract.carriers.iter().map(carrier).collect(),
            has_break: contract.has_break,
            has_continue: contract.has_continue,
            has_return: contract.has_return,
            skeleton,
            condition_scope,
            notes: decision.notes,
            missing_caps: decision.missing_caps.iter().map(Miss::to_string).collect(),
            exits: contract.exits(),
        })
    }

    fn pattern(&self) -> &str {
        self.pattern.as_deref().unwrap_or("(none)")
    }

    fn row(&self) -> [String; 5] {
        let list = |items: String| if items.is_empty() { "-".to_owned() } else { items };
        let mut carriers: Vec<_> =
            self.carriers.iter().take(MAX_CARRIERS).map(|it| it.text.clone()).collect();
        if self.carriers.len() > MAX_CARRIERS {
            carriers.push(format!("{} more", self.carriers.len() - MAX_CARRIERS));
        }
        let location = format!("{}:{}", self.file, self.line);
        let (rewrites, exits) = (self.rewritten_by.join(", "), self.exits.join(", "));
        [location, self.pattern().to_owned(), list(rewrites), list(exits), list(carriers.join(", "))]
    }
}

/// One object a line.
pub fn json(entries: &[Entry]) -> String {
    let objects = entries.iter().map(|entry| serde_json::to_string(entry).expect("its keys are strings"));
    match entries {
        [] => "[]\n".to_owned(),
        _ => format!("[\n{}\n]\n", objects.collect::<Vec<_>>().join(",\n")),
    }
}

pub fn table(entries: &[Entry]) -> String {
    let mut text = String::new();
    for file in entries.chunk_by(|a, b| a.file == b.file) {
        let heading = ["location", "pattern", "rewritten by", "exits", "carriers"].map(str::to_owned);
        let mut lines =
            columns([heading].into_iter().chain(file.iter().map(Entry::row)).collect()).into_iter();
        text.extend(lines.next());
        for (entry, line) in file.iter().zip(lines) {
            text += &line;
            let word = if entry.rewritten { "missed" } else { "nearest" };
            text.extend(entry.missing_caps.first().map(|miss| format!("    {word} {}\n", Visible(miss))));
        }
        text.push('\n');
    }
    if !entries.is_empty() {
        text += &totals("file", entries, |entry| &entry.file, false);
        text += &totals("pattern", entries, Entry::pattern, true);
    }
    let share =
        |count: usize| format!("{count} ({:.1}%)", 100.0 * count as f64 / entries.len().max(1) as f64);
    let named = share(entries.iter().filter(|entry| entry.pattern.is_some()).count());
    let rewritten = share(entries.iter().filter(|entry| entry.rewritten).count());
    let noun = if entries.len() == 1 { "loop" } else { "loops" };
    _ = writeln!(text, "{} {noun}: {named} with a pattern, {rewritten} rewritten", entries.len());
    text
}

fn totals(heading: &str, entries: &[Entry], key: impl Fn(&Entry) -> &str, by_count: bool) -> String {
    let mut groups = OrderedMap::<&str, (usize, usize)>::default();
    for entry in entries {
        let (loops, rewritten) = groups.entry(key(entry)).or_default();
        (*loops, *rewritten) = (*loops + 1, *rewritten + usize::from(entry.rewritten));
    }
    if by_count {
        groups.sort_by_cached_key(|_, &(loops, _)| Reverse(loops));
    }
    let rows = groups
        .iter()
        .map(|(key, (loops, rewritten))| [loops.to_string(), rewritten.to_string(), key.to_string()]);
    columns([["loops", "rewritten", heading].map(str::to_owned)].into_iter().chain(rows).collect()).concat()
        + "\n"
}

/// The rows as lines, with their cells aligned.
pub fn columns<const N: usize>(rows: Vec<[String; N]>) -> Vec<String> {
    let rows = Vec::from_iter(rows.into_iter().map(|row| row.map(|cell| Visible(cell).to_string())));
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0));
    let line = |row: [String; N]| {
        let padded =
            row.iter().zip(widths).map(|(cell, width)| cell.clone() + &" ".repeat(width + 2 - cell.width()));
        padded.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.into_iter().map(line).collect()
}
