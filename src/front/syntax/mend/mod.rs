//! Gives a tree for any text, by changing the text until the grammar accepts it. An editor needs this for the code
//! that is being typed.
//!
//! The least change comes first: `f(a, ` gets its `)`, and `box.` a name. Where that does not help, the token, the
//! statement and then the function's body are blanked out. If that harms other lines, [`suspects`] looks for the one line
//! that is to blame.

mod balance;
mod splice;
mod suspects;

use std::ops::Range;

use super::{Rule, Tree, error::Fault, parse::Reader, recovery::faulty_lines, token::token_at};
use crate::base::{limits::MAX_ERRORS, source::Span};

/// How much text may be parsed again, besides a few times the whole.
const SPARE_BYTES: usize = 2 << 20;
/// After so many faults in one function, its statements are blanked; after twice as many, its body.
const MAX_SMALL_REPAIRS: usize = 6;
const MAX_QUOTES: usize = 4;
const MISSING_BRACE: &str = "\n}\n";

pub struct Mended {
    /// Its spans count from 0, in the mended text.
    pub tree: Tree,
    pub changes: Changes,
}

/// How a mended text differs from what was written. The ranges are of the mended text.
#[derive(Default)]
pub struct Changes {
    /// In order.
    inserted: Vec<Range<usize>>,
    blanked: Vec<Range<usize>>,
    /// Whether a string or a comment ran on to the end.
    had_open_quote: bool,
    /// The written offset of the first member or item that failed once quotes and braces were paired.
    first_faulty: Option<usize>,
}

impl Changes {
    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.inserted.iter().chain(&self.blanked).cloned()
    }

    pub fn written_offset(&self, mended: usize) -> usize {
        let before = self.inserted.iter().take_while(|range| range.start < mended);
        mended - before.map(|range| range.end.min(mended) - range.start).sum::<usize>()
    }

    /// Where text was inserted at this very offset, the result lies before it.
    pub fn mended_offset(&self, written: usize) -> usize {
        self.inserted.iter().fold(written, |at, range| if range.start < at { at + range.len() } else { at })
    }
}

enum Repair {
    Insert(usize, &'static str),
    Blank(Range<usize>),
}

pub fn mend(text: &str) -> Mended {
    suspects::least_harmful(text, mend_after(text, None))
}

/// Makes the `first` repair, and then each that the parser asks for.
fn mend_after(text: &str, first: Option<Repair>) -> Mended {
    let mut mender =
        Mender { reader: Reader::new(text, Span::new(0, text.len())), changes: Changes::default() };
    first.into_iter().for_each(|repair| mender.apply(repair));
    mender.read_items(SPARE_BYTES + 8 * text.len());
    let Mender { reader: Reader { mut tree, .. }, changes } = mender;
    tree.span = Span::new(0, tree.text.len());
    Mended { tree, changes }
}

struct Mender {
    reader: Reader,
    changes: Changes,
}

impl Mender {
    fn text(&self) -> &str {
        &self.reader.tree.text
    }

    fn read_items(&mut self, mut budget: usize) {
        let (mut offset, mut is_balanced) = (0, false);
        // The start of the function that had the latest fault, and how many it has had.
        let (mut function, mut faults) = (0, 0);
        while offset < self.text().len() {
            let mut kept = (self.reader.tree.entries.len(), self.reader.tree.comments.len());
            let (fault, at) = match self.reader.read(Rule::item, offset) {
                Ok(end) => {
                    offset = end;
                    continue;
                }
                Err(fault) => fault,
            };
            if !std::mem::replace(&mut is_balanced, true) && self.balance() {
                (offset, kept) = (0, (0, 0));
            } else {
                let start = self.function_start(at);
                self.changes.first_faulty =
                    self.changes.first_faulty.or(Some(self.changes.written_offset(start)));
                faults = if start == function { faults + 1 } else { 0 };
                function = start;
                budget = budget.saturating_sub(self.text().len() - offset);
                let repair = if budget == 0 { None } else { self.choose(fault, at, faults, offset) };
                self.apply(repair.unwrap_or(Repair::Blank(offset..self.text().len())));
            }
            self.reader.tree.entries.truncate(kept.0);
            self.reader.tree.comments.truncate(kept.1);
        }
    }

    /// Pairs the quotes and braces, whose absence shows only far away. Gives whether that changed anything.
    fn balance(&mut self) -> bool {
        let (mut scan, earlier) = (balance::Scan::of(self.text()), self.changes.ranges().count());
        self.changes.had_open_quote = scan.has_open_quote;
        for _ in 0..MAX_QUOTES {
            let Some((at, quote)) = balance::missing_quote(self.text(), &scan) else { break };
            self.apply(Repair::Insert(at, quote));
            scan = balance::Scan::of(self.text());
        }
        let balance::Braces { missing, stray } = balance::unpaired_braces(self.text(), &scan);
        if missing.len() + stray.len() <= MAX_ERRORS {
            stray.into_iter().for_each(|at| self.apply(Repair::Blank(at..at + 1)));
            missing.into_iter().rev().for_each(|at| self.apply(Repair::Insert(at, MISSING_BRACE)));
        }
        self.changes.ranges().count() > earlier
    }

    /// The open nodes from the member or top-level item that holds the fault inward.
    fn open_in_function(&self) -> &[usize] {
        let Reader { tree, open, .. } = &self.reader;
        let members = open.iter().position(|&entry| tree.entries[entry].rule == Rule::members);
        &open[members.map_or(0, |depth| depth + 1)..]
    }

    fn function_start(&self, fault: usize) -> usize {
        self.open_in_function().first().map_or(fault, |&entry| self.reader.tree.entries[entry].start as usize)
    }

    /// `item` is where the faulty top-level item starts. What lies before it stays as it is.
    fn choose(&self, fault: Fault, at: usize, earlier_faults: usize, item: usize) -> Option<Repair> {
        let is_slip = !matches!(fault, Fault::TooDeep | Fault::TooLarge);
        let is_small = is_slip && earlier_faults < MAX_SMALL_REPAIRS;
        if let Some(missing) = self.missing_text(fault, at).filter(|_| is_small) {
            return Some(Repair::Insert(at, missing));
        }
        let text = self.text();
        let token = token_at(&text[at..]);
        let token = (is_small && !token.contains(['{', '}'])).then(|| at..at + token.len());
        let mut open = self.open_in_function().iter().map(|&entry| self.reader.tree.entries[entry]);
        let body_start = open.find(|entry| entry.rule == Rule::block).map(|block| block.start as usize);
        let statement = || {
            let lines = faulty_lines(&self.reader.tree, &self.reader.open, at)?;
            let is_inside = lines.start > self.function_start(at) || body_start.is_none();
            (is_slip && is_inside && earlier_faults < 2 * MAX_SMALL_REPAIRS)
                .then(|| lines.start.max(item)..lines.end)
        };
        let body = || Some(body_start? + 1..balance::closing_brace(text, body_start?)?);
        let member = || {
            let start = self.function_start(at);
            let line_end = text[at..].find('\n').map_or(text.len(), |length| at + length);
            let opening = text[start..line_end].find('{').map(|length| start + length);
            let closing = opening.and_then(|opening| balance::closing_brace(text, opening));
            Some(start..closing.map_or(line_end, |closing| closing + 1))
        };
        let has_code =
            |range: &Range<usize>| text.get(range.clone()).is_some_and(|it| !it.trim_ascii().is_empty());
        (token.filter(has_code))
            .or_else(|| statement().filter(has_code))
            .or_else(|| body().filter(has_code))
            .or_else(|| member().filter(has_code))
            .map(Repair::Blank)
    }

    /// What the writer has yet to type at the fault, if it looks like that.
    fn missing_text(&self, fault: Fault, at: usize) -> Option<&'static str> {
        use Rule::*;
        let Reader { tree, open, .. } = &self.reader;
        let comments = tree.comments.iter().rev().skip_while(|comment| comment.start as usize >= at);
        let mut before = tree.text[..at].trim_ascii_end();
        for comment in comments {
            if before.len() <= comment.start as usize || before.len() > comment.end as usize {
                break;
            }
            before = tree.text[..comment.start as usize].trim_ascii_end();
        }
        let expected = match fault {
            Fault::Expected(expected, _) => expected,
            Fault::ReservedName if tree.text[before.len()..at].contains('\n') => expected_name,
            _ => return None,
        };
        let innermost = open.last().map(|&entry| tree.entries[entry].rule);
        Some(match expected {
            expected_expression => match innermost {
                Some(arguments) if before.ends_with(['(', ',']) => ")\n",
                Some(array) if before.ends_with(['[', ',']) => "]\n",
                _ if before.ends_with(|last| "=+-*/%<>!&|^?:~([".contains(last)) => " null\n",
                _ if ["if", "loop", "while", "match", "throw", " in", ".."]
                    .iter()
                    .any(|it| before.ends_with(it)) =>
                {
                    " null\n"
                }
                _ => return None,
            },
            expected_field | expected_name | expected_box_name | expected_variant_name => " _\n",
            expected_argument | expected_close_paren | expected_parameter => ")\n",
            expected_element | expected_close_bracket => "]\n",
            expected_arguments | expected_parameters => "()\n",
            expected_block
            | expected_members
            | expected_arms
            | expected_variants
            | expected_record_members => "{}\n",
            expected_binding if innermost == Some(payload_names) => ")\n",
            expected_payload_type => ")\n",
            expected_annotation => ": _\n",
            expected_dots => "..null\n",
            expected_else => "else {}\n",
            expected_colon => ": null\n",
            expected_arrow => "=> null\n",
            expected_equals => "= null\n",
            _ => return None,
        })
    }

    fn apply(&mut self, repair: Repair) {
        let (text, Changes { inserted, blanked, .. }) = (&mut self.reader.tree.text, &mut self.changes);
        match repair {
            Repair::Blank(range) => {
                let blank = text[range.clone()].bytes().map(|byte| if byte == b'\n' { '\n' } else { ' ' });
                let blank = String::from_iter(blank);
                text.replace_range(range.clone(), &blank);
                blanked.push(range);
            }
            Repair::Insert(at, missing) => {
                text.insert_str(at, missing);
                let is_nested = inserted.iter().any(|range| range.start < at && at < range.end);
                for range in inserted.iter_mut().chain(blanked).filter(|range| range.end > at) {
                    range.start += if range.start >= at { missing.len() } else { 0 };
                    range.end += missing.len();
                }
                if !is_nested {
                    let index = inserted.partition_point(|range| range.start < at);
                    inserted.insert(index, at..at + missing.len());
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The mended text, with its white space squeezed.
    fn mended(text: &str) -> String {
        let Mended { tree, changes } = mend(text);
        for written in 0..=text.len() {
            assert_eq!(changes.written_offset(changes.mended_offset(written)), written);
        }
        Vec::from_iter(tree.text.split_whitespace()).join(" ")
    }

    #[test]
    fn half_typed_code_is_completed() {
        assert_eq!(mended("f() {\n  a.\n}"), "f() { a. _ }");
        assert_eq!(mended("f() {\n  g(h(a, // why\n  return\n}"), "f() { g(h(a, // why ) ) return }");
        assert_eq!(mended("f() {\n  local a =\n  return\n}"), "f() { local a = null return }");
        assert_eq!(mended("f() {\n  if a.b\n}"), "f() { if a.b {} }");
    }

    #[test]
    fn indentation_places_a_missing_brace() {
        assert_eq!(mended("box A {\n  f() {\n    a\n  g() {\n  }\n}"), "box A { f() { a } g() { } }");
        assert_eq!(mended("f() {\n  if a {\n    b\n  c\n}\ng() {}"), "f() { if a { b } c } g() {}");
        assert_eq!(mended("box A {\n  f() {\n    }\n    a\n  }\n}"), "box A { f() { a } }");
    }

    #[test]
    fn only_the_string_without_its_quote_is_closed() {
        assert_eq!(mended("a = \"1\n2\"\nb = \"3\nc = \"4\"\n"), "a = \"1 2\" b = \"3 \" c = \"4\"");
    }

    #[test]
    fn a_body_that_is_past_help_is_blanked() {
        let deep = format!("f() {{ {} }}\ng() {{ a }}", "(".repeat(3_000));
        let stack = crate::base::limits::stack_segment_bytes();
        assert_eq!(stacker::grow(stack, || mended(&deep)), "f() { } g() { a }");
    }
}
