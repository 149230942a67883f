//! A profile as text.

use std::fmt::Write;

use super::{FunctionEntry, LoopEntry, Nearest, Profile};
use crate::{base::terminal::Visible, middle::loops::listing::columns};

/// How many of the hottest rows a table shows. Past them it shows only the rows that matter.
const USUAL_ROWS: usize = 12;
const NOTABLE_SHARE: f64 = 0.01;
/// With fewer, a share can be wrong by a tenth of the whole.
const ENOUGH_SAMPLES: u64 = 100;

impl Profile {
    pub fn table(&self) -> String {
        let (running, compiling) = (self.seconds * 1e3, self.compiling_seconds * 1e3);
        let noun = if self.samples == 1 { "sample" } else { "samples" };
        let mut text = format!(
            "profile: {running:.1} ms running ({} {noun}), {compiling:.1} ms making code\n",
            self.samples
        );
        if self.samples < ENOUGH_SAMPLES {
            text += "The run was short, so the shares are rough. Give the program more to do.\n";
        }
        text += &section(
            ["  self", "function", "location"],
            &self.functions,
            |function| function.share >= NOTABLE_SHARE,
            |function| (function.row(), String::new()),
        );
        text += &section(
            ["  self", "loop", "function", "pattern", "rewritten by", "assumptions failed"],
            &self.loops,
            |it| it.share >= NOTABLE_SHARE || it.assumption_failures > 0,
            |it| {
                let place = self.place_of(it);
                (it.row(&place), it.remark(&place))
            },
        );
        text
    }

    /// With the column, if the line has another loop.
    fn place_of(&self, LoopEntry { file, line, column, .. }: &LoopEntry) -> String {
        match self
            .loops
            .iter()
            .any(|other| other.line == *line && other.column != *column && other.file == *file)
        {
            true => format!("{file}:{line}:{column}"),
            false => format!("{file}:{line}"),
        }
    }
}

/// `show` gives an entry's cells, and any lines to go under them.
fn section<Entry, const N: usize>(
    heading: [&str; N],
    entries: &[Entry],
    matters: impl Fn(&Entry) -> bool,
    show: impl Fn(&Entry) -> ([String; N], String),
) -> String {
    if entries.is_empty() {
        return String::new();
    }
    let shown = entries.iter().enumerate().filter(|&(index, entry)| index < USUAL_ROWS || matters(entry));
    let heading = (heading.map(str::to_owned), String::new());
    let (rows, remarks): (Vec<_>, Vec<_>) =
        [heading].into_iter().chain(shown.map(|(_, it)| show(it))).unzip();
    let left_out = entries.len() + 1 - rows.len();
    let mut text = "\n".to_owned();
    text.extend(columns(rows).into_iter().zip(remarks).map(|(line, remark)| line + &remark));
    if left_out > 0 {
        _ = writeln!(text, "        and {left_out} more, which `--json` lists");
    }
    text
}

fn percent(share: f64) -> String {
    format!("{:5.1}%", 100.0 * share)
}

impl FunctionEntry {
    fn row(&self) -> [String; 3] {
        [percent(self.share), self.name.to_string(), format!("{}:{}", self.file, self.line)]
    }
}

impl LoopEntry {
    fn row(&self, place: &str) -> [String; 6] {
        let failures = match self.assumption_failures_by_rule.len() {
            0 => "-".to_owned(),
            _ if self.rewritten_by.len() == 1 || self.assumption_failures == 0 => {
                self.assumption_failures.to_string()
            }
            _ => {
                let failed = self.assumption_failures_by_rule.iter().filter(|&(_, &count)| count > 0);
                Vec::from_iter(failed.map(|(rule, count)| format!("{count} ({rule})"))).join(", ")
            }
        };
        [
            percent(self.share),
            place.to_owned(),
            self.function.to_string(),
            self.pattern.as_deref().unwrap_or("(none)").to_owned(),
            if self.rewritten { self.rewritten_by.join(", ") } else { "-".to_owned() },
            failures,
        ]
    }

    fn remark(&self, place: &str) -> String {
        let remark = match &self.nearest {
            None => return String::new(),
            Some(Nearest { rule, reason, close: true }) => format!("nearest {rule}: {reason}"),
            Some(Nearest { rule, .. }) => {
                let place = shlex::try_quote(place).unwrap_or(place.into());
                format!(
                    "no rule came close (the nearest is {rule}); `hakorune rules new NAME {place}` drafts one"
                )
            }
        };
        format!("          {}\n", Visible(remark))
    }
}
