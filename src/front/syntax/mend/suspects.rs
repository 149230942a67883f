//! An unfinished line can read on into the lines after it, as `total =` does above a method. The parser then fails in
//! good code. So each line that may be the unfinished one is tried, first ended with a `;` and then left out.

use std::{cmp::Reverse, collections::BTreeSet, ops::Range};

use super::{MISSING_BRACE, Mended, Repair, balance::indentation_of, mend_after};
use crate::front::syntax::Rule;

/// Each try parses the whole text. With more bytes or repairs than these, that is not worth the wait.
const MAX_BYTES: usize = 1 << 20;
const MAX_REPAIRS: usize = 48;

/// `plain` is the text mended wherever the parser failed. The best result keeps the most declarations, and then harms
/// the fewest lines.
pub fn least_harmful(text: &str, plain: Mended) -> Mended {
    if text.len() > MAX_BYTES || plain.changes.ranges().count() > MAX_REPAIRS {
        return plain;
    }
    let Mended { tree, changes } = &plain;
    let brace = changes.inserted.iter().find(|&it| tree.text[it.clone()].contains(MISSING_BRACE));
    let doubts =
        [brace.map(|it| changes.written_offset(it.start)), harmed_lines(text, &plain).first().copied()];
    if doubts == [None, None] {
        return plain;
    }
    let places = doubts.into_iter().chain([changes.first_faulty]).flatten();
    let mut suspects = Vec::from_iter(places.flat_map(|at| code_lines_back(text, at).take(2)));
    suspects.sort_by_key(|line| Reverse(line.start));
    suspects.dedup();
    // The `;` goes after the next line's indentation, by which braces are paired.
    let next_lines = suspects.iter().map(|line| line.end + 1).filter(|&start| start <= text.len());
    let ended = next_lines.map(|start| Repair::Insert(start + indentation_of(&text[start..]), ";"));
    let others =
        ended.chain(suspects.iter().cloned().map(Repair::Blank)).map(|it| mend_after(text, Some(it)));
    let loss = |it: &Mended| (Reverse(declaration_count(it)), harmed_lines(text, it).len());
    std::iter::once(plain).chain(others).min_by_key(loss).expect("there is the plain one")
}

/// The starts of the lines that lost text, or had text put into their middle.
fn harmed_lines(text: &str, Mended { changes, .. }: &Mended) -> BTreeSet<usize> {
    let written = |it: &Range<usize>| changes.written_offset(it.start)..changes.written_offset(it.end);
    let is_within_line = |&at: &usize| {
        let line = line_around(text, at);
        !text[line.start..at].trim_ascii().is_empty() && !text[at..line.end].trim_ascii().is_empty()
    };
    let split = changes.inserted.iter().map(|it| written(it).start).filter(is_within_line);
    let blanked = changes.blanked.iter().map(written).filter(|it| !it.is_empty()).flat_map(|range| {
        let breaks = memchr::memchr_iter(b'\n', &text.as_bytes()[range.start..range.end - 1]);
        breaks.map(move |at| range.start + at + 1).chain([range.start])
    });
    split.chain(blanked).map(|at| line_around(text, at).start).collect()
}

/// Counts only those that were written. A method counts twice, so that it is not passed off as a function.
fn declaration_count(Mended { tree, changes }: &Mended) -> usize {
    use Rule::*;
    let lists = tree
        .entries
        .iter()
        .filter(|it| matches!(it.rule, named_member | parameters | members | variants | record_members));
    lists.filter(|list| !changes.inserted.iter().any(|it| it.contains(&(list.start as usize)))).count()
}

/// From the line that holds `at` to the start of the text.
fn code_lines_back(text: &str, at: usize) -> impl Iterator<Item = Range<usize>> {
    let earlier = |line: &Range<usize>| Some(line_around(text, line.start.checked_sub(1)?));
    std::iter::successors(Some(line_around(text, at)), earlier).filter(|line| {
        let code = text[line.clone()].trim_ascii();
        !code.is_empty() && !code.starts_with(['/', '*', '#'])
    })
}

fn line_around(text: &str, at: usize) -> Range<usize> {
    let start = text[..at].rfind('\n').map_or(0, |newline| newline + 1);
    start..text[at..].find('\n').map_or(text.len(), |length| at + length)
}

#[cfg(test)]
mod tests {
    use crate::front::syntax::{Rule, mend::mend};

    const PROGRAM: &str = "box A {\n  one(x) {\n    return x\n  }\n\n  // Why.\n  two() { return \"a\" }\n}\n\n\
                           box B {\n  three(y) {\n    return y\n  }\n}\nfunction four(z) {\n}\n";

    /// Types each line a character at a time, at each of the places.
    fn assert_declarations_stay(lines: &[&str], places: &[&str]) {
        let mut faults = Vec::new();
        for (line, place) in lines.iter().flat_map(|line| places.iter().map(move |place| (line, place))) {
            let (before, after) = PROGRAM.split_at(PROGRAM.find(place).unwrap());
            for end in 1..=line.len() {
                let mended = mend(&[before, &line[..end], "\n", after].concat());
                let written = |rule| Vec::from_iter(mended.tree.find_all(rule).map(|it| it.text()));
                let starts_one = |rule, start: &str| written(rule).iter().any(|it| it.starts_with(start));
                let is_whole =
                    ["one(x)", "two()", "three(y)"].iter().all(|it| starts_one(Rule::named_member, it))
                        && ["box A", "box B"].iter().all(|it| starts_one(Rule::box_declaration, it))
                        && starts_one(Rule::parameters, "(z)");
                if !is_whole && mended.changes.ranges().next().is_some() {
                    faults.push(format!("{:?} above {place:?}: {:?}", &line[..end], mended.tree.text));
                }
            }
        }
        assert!(faults.is_empty(), "{faults:#?}");
    }

    #[test]
    fn a_new_member_leaves_the_others() {
        let lines =
            ["  new_one(x, y: Int): i64 {", "  total: Array<i64> = [1, f(", "  delegate part exposes {"];
        assert_declarations_stay(&lines, &["  one(", "  // Why", "}\n\nbox B"]);
    }

    #[test]
    fn a_new_item_leaves_the_others() {
        let lines = [
            "static function f(a, b) {",
            "box Z from A {",
            "enum E<T> { V(",
            "using a.b as C",
            "local a = %{",
        ];
        assert_declarations_stay(&lines, &["box A", "box B", "function four"]);
    }

    #[test]
    fn a_statement_at_any_depth_leaves_the_other_methods() {
        let lines = ["if x {", "  loop(x < 3) {", "    print(r\"abc", "    print(r#\"a", "  }"];
        assert_declarations_stay(&lines, &["    return x", "  }\n\n  // Why"]);
    }
}
