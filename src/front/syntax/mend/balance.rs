//! Finds where a half-typed file lacks a closing quote or brace, or has a brace too many. Indentation decides.

use crate::front::syntax::{Rule, delimiters::delimiters};

/// How many strings are tried as the one that lacks its quote. Each try reads the rest of the file.
const MAX_SUSPECTS: usize = 8;

/// Where to insert what, so that a string or comment ends on its own line and no longer swallows the code after it.
pub fn missing_quote(text: &str, scan: &Scan) -> Option<(usize, &'static str)> {
    let suspects = &scan.runaways;
    let tries = suspects.iter().enumerate().take(MAX_SUSPECTS).map(|(index, &start)| {
        let closing = match text.as_bytes()[start] {
            b'\'' => " '",
            b'/' => " */",
            b'r' => {
                const RAW: &str = " \"########";
                &RAW[..RAW.len().min(1 + text[start..].find('"').unwrap_or(1))]
            }
            _ => " \"",
        };
        let end = text[start..].find('\n').map_or(text.len(), |length| start + length);
        // A string that is meant to span lines would leave its own closing quote astray.
        let closed = [&text[start..end], closing, &text[end..]].concat();
        let later = Scan::of(&closed).runaways.len();
        (index + later, later, end, closing)
    });
    let (left, _, end, closing) = tries.min()?;
    (left < suspects.len()).then_some((end, closing))
}

/// What a text has of the delimiters that matter here, up to the first string or comment that never ends.
#[derive(Default)]
pub struct Scan {
    /// The starts of the strings that span lines, and of the one that never ends.
    runaways: Vec<usize>,
    braces: Vec<usize>,
    pub has_open_quote: bool,
}

impl Scan {
    pub fn of(text: &str) -> Scan {
        let mut scan = Scan::default();
        for (rule, start, token) in delimiters(text, 0) {
            match (rule, token) {
                (Rule::unclosed, _) => {
                    scan.runaways.push(start);
                    return Scan { has_open_quote: true, ..scan };
                }
                (Rule::string | Rule::raw_string, _) if token.contains('\n') => scan.runaways.push(start),
                (_, "{" | "}") => scan.braces.push(start),
                _ => {}
            }
        }
        scan
    }
}

#[derive(Default)]
pub struct Braces {
    /// Where a `}` belongs.
    pub missing: Vec<usize>,
    pub stray: Vec<usize>,
}

struct Brace {
    at: usize,
    indentation: usize,
    starts_line: bool,
}

/// Finds nothing if the braces are equal in number, however the code is indented.
pub fn unpaired_braces(text: &str, scan: &Scan) -> Braces {
    let braces = Vec::from_iter(scan.braces.iter().map(|&at| (at, text.as_bytes()[at] == b'{')));
    let mut surplus: isize = braces.iter().map(|&(_, opens)| if opens { 1 } else { -1 }).sum();
    let (mut found, mut open) = (Braces::default(), Vec::<Brace>::new());
    let (mut line_start, mut indentation, mut searched) = (0, indentation_of(text), 0);
    for (at, opens) in braces {
        if let Some(newline) = text[searched..at].rfind('\n') {
            line_start = searched + newline + 1;
            indentation = indentation_of(&text[line_start..]);
        }
        searched = at;
        let brace = Brace { at, indentation, starts_line: line_start + indentation == at };
        if opens {
            open.push(brace);
            continue;
        }
        while let [.., outer, inner] = &open[..]
            && surplus > 0
            && brace.starts_line
            && (outer.indentation >= indentation && inner.indentation > indentation)
        {
            found.missing.push(end_of_block(text, inner, line_start));
            open.pop();
            surplus -= 1;
        }
        let is_too_deep =
            |inner: &Brace| surplus < 0 && inner.at < line_start && inner.indentation < indentation;
        if open.last().is_none_or(is_too_deep) {
            found.stray.push(at);
            surplus += 1;
        } else {
            open.pop();
        }
    }
    let mut limit = text.len();
    for (index, brace) in open.iter().enumerate() {
        // Each search is linear, and so many open braces are no slip of the hand.
        limit = if index < MAX_SUSPECTS { end_of_block(text, brace, text.len()) } else { limit };
        found.missing.push(limit);
    }
    found.missing.sort_unstable();
    found
}

/// The offset of the brace that closes the one at `opening`.
pub fn closing_brace(text: &str, opening: usize) -> Option<usize> {
    let mut depth = 0;
    let paired = delimiters(text, opening).take_while(|&(rule, ..)| rule != Rule::unclosed);
    paired.filter(|&(_, _, token)| matches!(token, "{" | "}")).map(|(_, at, _)| at).find(|&at| {
        depth += if text.as_bytes()[at] == b'{' { 1 } else { -1 };
        depth == 0
    })
}

/// The start of the first line of code after the brace that is not indented further than the brace's own.
fn end_of_block(text: &str, opening: &Brace, limit: usize) -> usize {
    let newlines = memchr::memchr_iter(b'\n', &text.as_bytes()[opening.at..limit]);
    let is_outside = |&start: &usize| {
        let indentation = indentation_of(&text[start..]);
        indentation <= opening.indentation && !text[start + indentation..].starts_with(['\n', '/', '#'])
    };
    newlines
        .map(|newline| opening.at + newline + 1)
        .find(is_outside)
        .map_or(limit, |start| if text[start..].trim_start().is_empty() { limit } else { start })
}

pub fn indentation_of(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}
