//! One version of one `.hako` file, parsed as far as it can be.
//!
//! Its spans count from 0 in the mended text. Its ranges and offsets are of the text as written.

use std::{
    borrow::Cow,
    cell::OnceCell,
    ops::Range,
    path::{Path, PathBuf},
};

use crate::{
    base::{
        diagnostic::Diagnostic,
        limits::MAX_FILE_BYTES,
        source::{SourceMap, Span},
    },
    front::syntax::{
        self, Tree,
        mend::{Mended, mend},
    },
    tools::lsp::{
        analysis::declarations::{self, Declaration},
        text::Text,
    },
};

pub struct Source {
    pub path: PathBuf,
    pub text: Text,
    mended: Mended,
    errors: OnceCell<Vec<(Range<usize>, Diagnostic)>>,
    declarations: OnceCell<Vec<Declaration>>,
}

impl Source {
    /// `earlier` is another version of the file, most of whose tree may serve again.
    pub fn new(path: &Path, text: String, earlier: Option<&Source>) -> Source {
        if text.len() as u64 > MAX_FILE_BYTES {
            let message = format!("this file is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20);
            return Source::unreadable(path, Diagnostic::error(Span::NONE, message));
        }
        let mended = match earlier {
            Some(earlier) => {
                earlier.mended.after_edit(&Source::readable(&earlier.text.string), &Source::readable(&text))
            }
            None => mend(&Source::readable(&text)),
        };
        let (errors, declarations) = Default::default();
        Source { path: path.to_owned(), text: Text::new(text), mended, errors, declarations }
    }

    pub fn unreadable(path: &Path, error: Diagnostic) -> Source {
        Source { errors: vec![(0..0, error)].into(), ..Source::new(path, String::new(), None) }
    }

    pub fn is_unreadable(&self) -> bool {
        self.text.string.is_empty() && !self.errors().is_empty()
    }

    /// A byte-order mark that an editor has left in its buffer becomes as many spaces as it has bytes.
    pub fn readable(text: &str) -> Cow<'_, str> {
        text.strip_prefix('\u{feff}').map_or(text.into(), |rest| format!("   {rest}").into())
    }

    pub fn tree(&self) -> &Tree {
        &self.mended.tree
    }

    /// The syntax errors, as the compiler reports them.
    pub fn errors(&self) -> &[(Range<usize>, Diagnostic)] {
        self.errors.get_or_init(|| {
            if self.mended.changes.ranges().next().is_none() {
                return Vec::new();
            }
            let mut sources = SourceMap::default();
            let file = sources.add(String::new(), Source::readable(&self.text.string).into_owned());
            let offset = |position: u32| position.saturating_sub(file.span.start) as usize;
            let errors = syntax::parse_file(file).err().unwrap_or_default().into_iter();
            errors.map(|error| (offset(error.span.start)..offset(error.span.end), error)).collect()
        })
    }

    /// In source order.
    pub fn declarations(&self) -> &[Declaration] {
        self.declarations.get_or_init(|| declarations::of(self.tree()))
    }

    /// The functions and statements that had to be mended. What is found in them may be wrong.
    pub fn damage(&self) -> Vec<Range<usize>> {
        let around = |changed: Range<usize>| {
            let changed = Span { start: changed.start as u32, end: changed.end as u32 };
            let function = self.function_around(changed.start).unwrap_or(changed);
            self.offsets(Span { start: function.start, end: function.end.max(changed.end) })
        };
        self.mended.changes.ranges().map(around).collect()
    }

    /// The member or top-level item that holds a position.
    pub fn function_around(&self, position: u32) -> Option<Span> {
        let path = self.tree().path_to(position);
        let members = path.iter().position(|node| node.rule == syntax::Rule::members);
        path.get(members.map_or(0, |depth| depth + 1)).map(|node| node.span())
    }

    pub fn offsets(&self, span: Span) -> Range<usize> {
        self.mended.changes.written_offset(span.start as usize)
            ..self.mended.changes.written_offset(span.end as usize)
    }

    pub fn range(&self, span: Span) -> lsp_types::Range {
        self.text.range(self.offsets(span))
    }

    pub fn written(&self, span: Span) -> &str {
        self.text.string.get(self.offsets(span)).unwrap_or_default()
    }

    pub fn mended_offset(&self, offset: usize) -> u32 {
        self.mended.changes.mended_offset(offset) as u32
    }
}
