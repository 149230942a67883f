//! What `hakorune test` prints: each failure, a line of progress on a terminal, and the closing count.

use std::{
    io::{self, IsTerminal, Write},
    path::Path,
};

use super::{Fault, shown};
use crate::{base::terminal::visible_lines, runtime::StandardStream};

#[derive(Default)]
pub struct Tally {
    pub passed: usize,
    pub failed: usize,
    pub updated: usize,
    pub rule_folders: usize,
    /// Source files that are not cases.
    pub others: usize,
}

impl Tally {
    /// Counts a failure, and gives its report.
    pub fn failure(&mut self, path: &Path, faults: &[Fault]) -> String {
        self.failed += 1;
        let lines = faults.iter().flat_map(|fault| fault.split_terminator('\n'));
        let indented: String = lines.map(|line| format!("  {}\n", visible_lines(line))).collect();
        format!("FAILED {}\n{indented}\n", shown(path))
    }

    pub fn summary(&self) -> String {
        let counted = |count: usize, one: &str, many: &str| match count {
            0 => None,
            1 => Some(format!("; 1 {one}")),
            _ => Some(format!("; {count} {many}")),
        };
        let remarks = [
            counted(self.updated, "snapshot updated", "snapshots updated"),
            counted(self.rule_folders, "folder of rules checked", "folders of rules checked"),
            counted(self.others, "source file has no expectations", "source files have no expectations"),
        ];
        format!(
            "{} passed, {} failed{}\n",
            self.passed,
            self.failed,
            String::from_iter(remarks.into_iter().flatten())
        )
    }
}

/// A line on stderr that is written over, if that is a terminal.
pub struct Progress {
    is_visible: bool,
}

impl Progress {
    pub fn new() -> Progress {
        Progress {
            is_visible: io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|it| it != "dumb"),
        }
    }

    pub fn show(&self, text: &str) {
        if self.is_visible {
            _ = StandardStream::Stderr.write_all(format!("\r\x1b[K{text}").as_bytes());
        }
    }

    pub fn clear(&self) {
        self.show("");
    }
}
