//! After an edit inside one function's body, parses only that body again.

use std::ops::Range;

use super::{Changes, Mended, balance, mend};
use crate::{
    base::source::Span,
    front::syntax::{Rule, Tree, tree::Entry},
};

impl Mended {
    /// The result for `new`, given that this is the one for `old`. For text that parses it is what [`mend`] gives.
    pub fn after_edit(&self, old: &str, new: &str) -> Mended {
        self.with_new_body(old, new).unwrap_or_else(|| mend(new))
    }

    fn with_new_body(&self, old: &str, new: &str) -> Option<Mended> {
        let same_start = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
        let index = self.body_around(self.changes.mended_offset(same_start) as u32)?;
        let body = self.tree.entries[index];
        let (start, end) = (body.start as usize, body.end as usize);
        // A repair outside the body may be needless now.
        self.changes.ranges().all(|changed| start < changed.start && changed.end < end).then_some(())?;
        let rest = &old[self.changes.written_offset(end) - "}".len()..];
        let new_body = new.get(start..new.strip_suffix(rest)?.len() + "}".len())?;

        // Mending goes by the indentation, so the body keeps that of its first line.
        let indentation = balance::indentation_of(&old[old[..start].rfind('\n').map_or(0, |at| at + 1)..]);
        let piece = mend(&(" ".repeat(indentation) + new_body));
        // A string or a comment that starts in the body may end outside it.
        if piece.changes.had_open_quote {
            return None;
        }
        let whole = |entry: &Entry| {
            (entry.start as usize, entry.end as usize) == (indentation, piece.tree.text.len())
        };
        let is_inside =
            |changed: Range<usize>| indentation < changed.start && changed.end < piece.tree.text.len();
        let is_one_block =
            matches!(&piece.tree.entries[..], [_, block, ..] if block.rule == Rule::block && whole(block));
        (is_one_block && piece.changes.ranges().all(is_inside))
            .then(|| self.spliced(index, &piece, indentation))
    }

    /// The index of the block, directly in a function or a member, whose braces enclose the position.
    fn body_around(&self, position: u32) -> Option<usize> {
        let entries = &self.tree.entries;
        let mut holders =
            (0..entries.len()).filter(|&it| entries[it].start < position && position < entries[it].end);
        holders.find(|&it| {
            matches!(entries[it].rule, Rule::function | Rule::bare_function | Rule::named_member)
        })?;
        holders.next().filter(|&it| entries[it].rule == Rule::block)
    }

    /// Puts the block of `piece`, which starts at `indentation` in it, in place of the one at `index`.
    fn spliced(&self, index: usize, piece: &Mended, indentation: usize) -> Mended {
        let Tree { text, entries, comments, .. } = &self.tree;
        let (old, new_entries, new_text) =
            (entries[index], &piece.tree.entries[1..], &piece.tree.text[indentation..]);
        let text = [&text[..old.start as usize], new_text, &text[old.end as usize..]].concat();
        let outside =
            |at: u32| if at < old.end { at } else { at - old.end + old.start + new_text.len() as u32 };
        let inside = |at: u32| at - indentation as u32 + old.start;
        let after = |next: u32| {
            if next < old.next { next } else { next - old.next + (index + new_entries.len()) as u32 }
        };

        let kept = |it: &Entry| Entry {
            start: outside(it.start),
            end: outside(it.end),
            next: after(it.next),
            ..*it
        };
        let added = |it: &Entry| Entry {
            start: inside(it.start),
            end: inside(it.end),
            next: it.next - 1 + index as u32,
            ..*it
        };
        let (earlier, later) =
            (entries[..index].iter().map(kept), entries[old.next as usize..].iter().map(kept));
        let entries = earlier.chain(new_entries.iter().map(added)).chain(later).collect();

        let comments = (comments.iter().filter(|it| it.start < old.start).cloned())
            .chain(piece.tree.comments.iter().map(|it| inside(it.start)..inside(it.end)))
            .chain(
                comments.iter().filter(|it| it.start >= old.end).map(|it| outside(it.start)..outside(it.end)),
            );
        let moved = |ranges: &[Range<usize>]| {
            ranges.iter().map(|it| inside(it.start as u32) as usize..inside(it.end as u32) as usize).collect()
        };
        Mended {
            tree: Tree { span: Span::new(0, text.len()), text, entries, comments: comments.collect() },
            changes: Changes {
                inserted: moved(&piece.changes.inserted),
                blanked: moved(&piece.changes.blanked),
                ..Changes::default()
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PROGRAM: &str = "// é\nbox A {\n  f(a) { // one\n    if a { g(\"}\") }\n  } catch (e) { }\n  \
                           g(b) { /* two */ }\n}\nfunction h() {\n  return 1 # three\n}\nh() // four\n";

    /// Each text is typed at each place, and then taken back.
    #[test]
    fn text_that_parses_has_the_same_tree_either_way() {
        let (whole, mut splices) = (mend(PROGRAM), 0);
        for (at, _) in PROGRAM.char_indices() {
            for typed in ["x ", "é.", "{ y }", "} k() {", "/*", "//", "\"", "{", "/* new */"] {
                let edited = [&PROGRAM[..at], typed, &PROGRAM[at..]].concat();
                splices += usize::from(whole.with_new_body(PROGRAM, &edited).is_some());
                let (quick, slow) = (whole.after_edit(PROGRAM, &edited), mend(&edited));
                let parses = |it: &Mended| it.changes.ranges().next().is_none();
                assert_eq!(parses(&quick), parses(&slow), "{edited}");
                assert!(
                    !parses(&slow) || format!("{:?}", quick.tree) == format!("{:?}", slow.tree),
                    "{edited}"
                );
                assert_eq!(
                    format!("{:?}", quick.after_edit(&edited, PROGRAM).tree),
                    format!("{:?}", whole.tree),
                    "{edited}"
                );
            }
        }
        assert!(splices > 200, "{splices}");
    }
}
