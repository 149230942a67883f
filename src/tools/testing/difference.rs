//! Diffs and excerpts that fit on a screen, however long the texts are. The random tests include this file too.

use std::time::Duration;

const MOST_LINES: usize = 60;
const MOST_COLUMNS: usize = 400;
/// Of lines that are removed together, or added together. So what was removed cannot hide what took its place.
const MOST_LINES_IN_A_ROW: usize = 25;
/// How many lines are compared after the first that differs.
const COMPARED_LINES: usize = 2_000;

pub fn diff(expected_name: &str, expected: &str, actual_name: &str, actual: &str) -> String {
    let common = expected.bytes().zip(actual.bytes()).take_while(|(ours, theirs)| ours == theirs).count();
    let [expected, actual] = [expected, actual].map(|text| {
        let end = memchr::memchr_iter(b'\n', &text.as_bytes()[common..]).nth(COMPARED_LINES);
        end.map_or(text, |end| &text[..=common + end])
    });
    let diff = similar::TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(expected, actual);
    let mut text =
        excerpt(&shorten_runs(&diff.unified_diff().header(expected_name, actual_name).to_string()));
    let same = &expected[..expected.floor_char_boundary(common)];
    let column = same.chars().rev().take_while(|&character| character != '\n').count() + 1;
    if column >= MOST_COLUMNS {
        let [ours, theirs] =
            [expected, actual].map(|it| String::from_iter(it[same.len()..].chars().take(40)));
        text += &format!("the first difference is in column {column}: {ours:?} became {theirs:?}\n");
    }
    text
}

fn shorten_runs(diff: &str) -> String {
    let (lines, mut text) = (Vec::from_iter(diff.split_inclusive('\n')), String::new());
    for run in lines.chunk_by(|a, b| a.bytes().next() == b.bytes().next()) {
        text.extend(run.iter().copied().take(MOST_LINES_IN_A_ROW));
        text.extend((run.len() > MOST_LINES_IN_A_ROW).then_some("…\n"));
    }
    text
}

/// The start of the text, and of each of its lines.
pub fn excerpt(text: &str) -> String {
    let mut lines = text.split_terminator('\n');
    let shortened = |line: &str| match line.char_indices().nth(MOST_COLUMNS) {
        Some((end, _)) => format!("{}…\n", &line[..end]),
        None => format!("{line}\n"),
    };
    let shown: String = lines.by_ref().take(MOST_LINES).map(shortened).collect();
    if lines.next().is_some() { shown + "…\n" } else { shown }
}
