//! Reads the files beside a case, and holds a run to them.

use std::{fs::File, path::Path};

use encoding_rs::Encoding;

use super::{
    Case, Fault, cannot_read,
    difference::{diff, excerpt},
    process::{Behaviour, Ending, text_of},
    shown,
};
use crate::base::file_system::{Contents, FileSystem};

/// Any of these beside a program makes it a case that is run.
pub const EXTENSIONS: [&str; 5] = ["stdout", "exit", "stderr", "args", "stdin"];
/// How many lines show how far a run got.
const LAST_LINES: usize = 5;

/// Opening a pipe would wait for ever, outside any time limit.
fn require_plain_file(path: &Path) -> Result<(), Fault> {
    let metadata = path.metadata().map_err(|error| cannot_read(path, error))?;
    if metadata.is_file() { Ok(()) } else { Err(cannot_read(path, "it is not a plain file")) }
}

pub fn open(path: &Path) -> Result<File, Fault> {
    require_plain_file(path)?;
    File::open(path).map_err(|error| cannot_read(path, error))
}

fn read_bytes(path: &Path) -> Result<Vec<u8>, Fault> {
    require_plain_file(path)?;
    match FileSystem::default().read(path).map_err(|error| cannot_read(path, error))? {
        Contents::Disk(bytes) => Ok(bytes),
        Contents::Buffer(text) => Ok(text.into_bytes()),
    }
}

/// Without what an editor or a checkout may add: a byte-order mark, and CR before LF.
fn plain_text(bytes: Vec<u8>) -> String {
    let text = match Encoding::for_bom(&bytes) {
        Some((encoding, _)) => encoding.decode(&bytes).0.into_owned(),
        None => text_of(bytes),
    };
    text.replace("\r\n", "\n")
}

pub fn read(path: &Path) -> Result<String, Fault> {
    read_bytes(path).map(plain_text)
}

/// A diff, unless the file holds the text. A program may print CR itself, so the exact bytes count too.
pub fn difference_from(path: &Path, actual: &str) -> Result<Option<String>, Fault> {
    let bytes = read_bytes(path)?;
    if text_of(bytes.clone()) == actual {
        return Ok(None);
    }
    let expected = plain_text(bytes);
    Ok((expected != actual).then(|| diff(&shown(path).to_string(), &expected, "actual", actual)))
}

pub fn check(case: &Case, actual: &Behaviour) -> Result<(), Fault> {
    let mut faults = Vec::from_iter(wrong_stdout(case, &actual.stdout)?);
    let code = case.companion("exit").map_or(Ok(0), |path| exit_code(&path))?;
    if actual.ending != Ending::Exited(code.into()) {
        faults.push(format!("expected exit code {code}, but got {}\n", actual.ending));
    }
    if let Some(path) = case.companion("stderr") {
        let mut rest = actual.stderr.as_str();
        for (piece, line) in read(&path)?.lines().zip(1..) {
            let Some((_, after)) = rest.split_once(piece) else {
                faults.push(excerpt(&format!("{}:{line}: stderr lacks `{piece}`", shown(&path))));
                break;
            };
            rest = after;
        }
    }
    if faults.is_empty() { Ok(()) } else { Err(faults.concat() + &stderr_of(actual)) }
}

fn wrong_stdout(case: &Case, actual: &str) -> Result<Option<Fault>, Fault> {
    Ok(match case.companion("stdout") {
        Some(path) => difference_from(&path, actual)?.map(|diff| format!("wrong output:\n{diff}")),
        None => (!actual.is_empty()).then(|| {
            let path = case.file.with_extension("stdout");
            format!("there is no `{}`, but the program printed:\n{}", shown(&path), excerpt(actual))
        }),
    })
}

fn exit_code(path: &Path) -> Result<u8, Fault> {
    read(path)?
        .trim()
        .parse()
        .map_err(|_| format!("{}:1:1: expected an exit code, from 0 to 255", shown(path)))
}

/// Empty if stderr was.
pub fn stderr_of(behaviour: &Behaviour) -> String {
    if behaviour.stderr.is_empty() {
        String::new()
    } else {
        format!("stderr:\n{}", excerpt(&behaviour.stderr))
    }
}

/// Empty if stdout was.
pub fn end_of_stdout(Behaviour { stdout, .. }: &Behaviour) -> String {
    let lines = stdout.split_inclusive('\n').rev().take(LAST_LINES);
    match lines.map(str::len).sum() {
        0 => String::new(),
        length => format!("the end of stdout:\n{}", excerpt(&stdout[stdout.len() - length..])),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_end_of_stdout_is_its_last_lines() {
        let end_of = |stdout: &str| {
            end_of_stdout(&Behaviour {
                stdout: stdout.into(),
                stderr: String::new(),
                ending: Ending::Exited(0),
            })
        };
        assert_eq!(end_of("1\n2\n3\n4\n5\n6\né"), "the end of stdout:\n3\n4\n5\n6\né\n");
        assert_eq!(end_of(""), "");
    }
}
