//! What a pass changed in a listing, as the edits that make the new listing from the old.

use std::collections::BTreeMap;

use serde::Serialize;
use similar::{ChangeTag, capture_diff_slices};

use crate::{
    base::listing::{Class, Line},
    tools::views::{diff, relabel},
};

#[derive(Serialize)]
pub struct Changes {
    /// The new labels of the old blocks. They are applied first, and are no change in themselves.
    labels: BTreeMap<String, String>,
    edits: Vec<Edit>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Edit {
    Keep(usize),
    Remove(usize),
    Add(Vec<usize>),
    /// Replaces lines whose text stays, but not their indentation or their place in the source.
    Restate(Vec<usize>),
}

impl Changes {
    /// `store` gives the index of a new line.
    pub fn between(before: &[Line], after: &[Line], mut store: impl FnMut(&Line) -> usize) -> Changes {
        let relabelled = relabel::like(before, after);
        let tokens = |lines| <[Line]>::iter(lines).flat_map(Line::tokens);
        let labels = (tokens(before).zip(tokens(&relabelled)))
            .filter(|(old, new)| old.0 == Class::Label && old != new)
            .map(|(old, new)| (old.1.to_owned(), new.1.to_owned()));
        let mut changes = Changes { labels: labels.collect(), edits: Vec::new() };

        let [old, new] = [&relabelled, after].map(|lines| Vec::from_iter(lines.iter().map(Line::text)));
        let setting = |line: &Line| (line.indent(), line.span, line.inlined);
        for operation in capture_diff_slices(diff::ALGORITHM, &old, &new) {
            for change in operation.iter_changes(&old, &new) {
                let (old, new) = (change.old_index().unwrap_or(0), change.new_index().unwrap_or(0));
                changes.push(match change.tag() {
                    ChangeTag::Delete => Edit::Remove(1),
                    ChangeTag::Insert => Edit::Add(vec![store(&after[new])]),
                    ChangeTag::Equal if setting(&before[old]) == setting(&after[new]) => Edit::Keep(1),
                    ChangeTag::Equal => Edit::Restate(vec![store(&after[new])]),
                });
            }
        }
        changes
    }

    fn push(&mut self, edit: Edit) {
        match (self.edits.last_mut(), edit) {
            (Some(Edit::Keep(count)), Edit::Keep(more)) | (Some(Edit::Remove(count)), Edit::Remove(more)) => {
                *count += more
            }
            (Some(Edit::Add(lines)), Edit::Add(more)) | (Some(Edit::Restate(lines)), Edit::Restate(more)) => {
                lines.extend(more)
            }
            (_, edit) => self.edits.push(edit),
        }
    }
}
