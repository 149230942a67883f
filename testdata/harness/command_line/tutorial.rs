//! Follows the tutorial as a user would: in an empty folder, with a copy of the binary on the PATH.

use std::{fs, process::Command};

use crate::{Finished, Sandbox};

/// A profile's figures differ from run to run. A line of `…` stands for any number of lines.
fn without_figures(text: &str) -> String {
    let plain = |line: &str| match Vec::from_iter(line.split_whitespace())[..] {
        ["profile:", ..] => line.replace(|it: char| it.is_ascii_digit(), "") + "\n",
        ["The", "run", "was", "short,", ..] => String::new(),
        [share, ref cells @ ..] if share.ends_with('%') => cells.join(" ") + "\n",
        ["…"] => "…".to_owned(),
        _ => format!("{line}\n"),
    };
    text.lines().map(plain).collect()
}

/// Whether `text` is `expected`, with any text for each `…`.
fn fits(text: &str, expected: &str) -> bool {
    let Some((head, tail)) = expected.split_once('…') else { return text == expected };
    let mut rests =
        text.strip_prefix(head).into_iter().flat_map(|rest| (0..=rest.len()).filter_map(|at| rest.get(at..)));
    rests.any(|rest| fits(rest, tail))
}

#[test]
fn the_tutorial_works_as_written() {
    let (home, project) = (Sandbox::with(&[]), Sandbox::with(&[]));
    home.shell("cp \"$HAKORUNE\" hakorune").success();
    let run = |line: &str| {
        let mut shell = Command::new("sh");
        shell.args(["-c", &format!("exec 2>&1; {line}")]).current_dir(project.0.path()).env_clear();
        let path = format!("{}:/usr/bin:/bin", home.0.path().display());
        Finished::of(shell.env("HOME", home.0.path()).env("PATH", path)).stdout
    };
    let mut commands = Vec::new();
    for block in include_str!("../../../docs/add-a-loop-pattern.md").split("```").skip(1).step_by(2) {
        let (kind, text) = block.split_once('\n').unwrap();
        if let Some((_, name)) = kind.split_once(" file=") {
            let path = project.0.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
            continue;
        }
        for example in format!("\n{}", text.trim_end()).split("\n$ ").skip(1) {
            let (line, expected) = example.split_once('\n').unwrap_or((example, ""));
            let output = run(line);
            assert!(
                fits(&without_figures(&output), &without_figures(expected)),
                "`{line}` printed:\n{output}"
            );
            commands.push(line.to_owned());
        }
    }
    for step in ["profile", "rules new", "rules check", "test"] {
        assert!(commands.iter().any(|line| line.starts_with(&format!("hakorune {step} "))), "no `{step}`");
    }
}
