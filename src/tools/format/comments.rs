//! Lines up the comments at the ends of lines, and moves block comments as a whole.

use std::iter::repeat_n;

/// The least space between code and the comment after it.
const GAP: usize = 2;

/// Comments are not lined up across lines whose lengths differ by more than this.
const MOST_PADDING: usize = 40;

/// The text on its line before `offset`.
pub fn line_before(text: &str, offset: usize) -> &str {
    text[..offset].rsplit('\n').next().unwrap_or_default()
}

/// Writes a comment without the spaces that end its lines. If all its later lines start with `old_indent`, that
/// becomes `new_indent` spaces.
pub fn write(text: &mut String, comment: &str, old_indent: &str, new_indent: usize) {
    let mut lines = comment.split('\n').map(|line| line.trim_end_matches([' ', '\t', '\r']));
    text.extend(lines.next());
    let moves = lines.clone().all(|line| line.is_empty() || line.starts_with(old_indent));
    for line in lines {
        text.push('\n');
        match line.strip_prefix(old_indent).filter(|_| moves && !line.is_empty()) {
            Some(rest) => {
                text.extend(repeat_n(' ', new_indent));
                text.push_str(rest);
            }
            None => text.push_str(line),
        }
    }
}

/// The comments that stand to the right of the code. They are printed with no space before them at first.
#[derive(Default)]
pub struct Margin {
    remarks: Vec<Remark>,
}

#[derive(Clone, Copy)]
struct Remark {
    /// Its offset in the printed text.
    offset: usize,
    /// The width and level of the code that it is about.
    width: usize,
    level: usize,
    source_column: usize,
    /// Whether it has a line to itself, and goes on with the remark above.
    is_sequel: bool,
}

impl Margin {
    pub fn add(&mut self, offset: usize, width: usize, level: usize, source_column: usize) {
        self.remarks.push(Remark { offset, width, level, source_column, is_sequel: false });
    }

    /// Whether a comment on the line after `text` was written under a remark, rather than at `indent` with the code.
    pub fn goes_on(&self, text: &str, source_column: usize, indent: usize) -> bool {
        self.remarks.last().is_some_and(|last| {
            last.source_column == source_column
                && source_column.min(last.width + GAP) > indent
                && last.offset >= text.len() - line_before(text, text.len()).len()
        })
    }

    pub fn add_sequel(&mut self, offset: usize) {
        self.remarks.extend(self.remarks.last().map(|&last| Remark { offset, is_sequel: true, ..last }));
    }

    /// Puts the spaces in, so that the remarks of neighbouring lines start in one column.
    pub fn align(&self, text: &str) -> String {
        let (mut aligned, mut copied) = (String::with_capacity(text.len()), 0);
        let mut rest = &self.remarks[..];
        while !rest.is_empty() {
            let (length, width) = first_run(rest, text);
            for remark in &rest[..length] {
                aligned.push_str(&text[copied..remark.offset]);
                aligned.extend(repeat_n(' ', width + GAP - if remark.is_sequel { 0 } else { remark.width }));
                copied = remark.offset;
            }
            rest = &rest[length..];
        }
        aligned + &text[copied..]
    }
}

/// How many of the remarks line up with the first, and the width of the widest code among them.
fn first_run(remarks: &[Remark], text: &str) -> (usize, usize) {
    let (mut narrowest, mut widest) = (remarks[0].width, remarks[0].width);
    for (index, pair) in remarks.windows(2).enumerate() {
        let (above, remark) = (pair[0], pair[1]);
        let is_next_line = text[above.offset..remark.offset].matches('\n').nth(1).is_none();
        let spread = widest.max(remark.width) - narrowest.min(remark.width);
        if !is_next_line || remark.level != above.level || spread > MOST_PADDING {
            return (index + 1, widest);
        }
        (narrowest, widest) = (narrowest.min(remark.width), widest.max(remark.width));
    }
    (remarks.len(), widest)
}
