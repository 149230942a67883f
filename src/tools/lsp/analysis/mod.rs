//! What is known of one program: an entry file with all that it imports.
//!
//! The loader and the resolver run at once. The rest is worked out when it is first asked for.

pub mod declarations;
pub mod guess;
pub mod inference;
pub mod loops;
pub mod members;
pub mod names;

use std::{
    cell::{OnceCell, RefCell},
    rc::Rc,
};

use index_vec::IndexVec;

use self::{declarations::Declaration, inference::Types, loops::Loops};
use super::workspace::{Source, projects::Problem};
use crate::{
    base::{
        diagnostic::Diagnostic,
        source::{SourceMap, Span},
    },
    front::{
        load,
        modules::{FileId, Modules},
        resolve::{self, Findings, Mentions},
        syntax::Tree,
        warnings::{self, Warnings},
    },
    ir::declarations::Declarations,
    middle::rules::RuleSet,
    pipeline::Pipeline,
};

pub struct Loaded {
    pub sources: IndexVec<FileId, Rc<Source>>,
    pub modules: Modules,
    /// It holds the mended texts.
    pub source_map: SourceMap,
    pub errors: Vec<Diagnostic>,
    /// Of the project file.
    pub problems: Vec<Problem>,
}

/// Its spans are those of its source map.
pub struct Analysis {
    pub sources: IndexVec<FileId, Rc<Source>>,
    pub loaded: load::Loaded,
    pub source_map: SourceMap,
    /// Those of the loader and the resolver. Syntax errors are in the sources.
    pub errors: Vec<Diagnostic>,
    pub problems: Vec<Problem>,
    pub mentions: Mentions,
    types: OnceCell<Types>,
    warnings: OnceCell<Vec<Diagnostic>>,
    loops: RefCell<Option<Rc<Loops>>>,
}

impl Analysis {
    pub fn new(Loaded { sources, modules, source_map, mut errors, problems }: Loaded) -> Analysis {
        let Findings { program, errors: mut resolver_errors, mentions } = resolve::findings(&modules);
        errors.append(&mut resolver_errors);
        let (loaded, (types, warnings, loops)) = (load::Loaded { program, modules }, Default::default());
        Analysis { sources, loaded, source_map, errors, problems, mentions, types, warnings, loops }
    }

    pub fn entry(&self) -> &Source {
        &self.sources[FileId::ENTRY]
    }

    pub fn tree(&self, file: FileId) -> &Tree {
        &self.loaded.modules[file].tree
    }

    pub fn declared(&self) -> &Declarations {
        &self.loaded.program.declarations
    }

    pub fn types(&self) -> &Types {
        self.types.get_or_init(|| inference::infer(&self.loaded))
    }

    pub fn warnings(&self) -> &[Diagnostic] {
        self.warnings.get_or_init(|| warnings::find(&self.loaded, &self.source_map, Warnings::All))
    }

    pub fn loops(&self, rules: &Rc<RuleSet>, pipeline: &Pipeline) -> Rc<Loops> {
        let mut known = self.loops.borrow_mut();
        known.take_if(|loops| !loops.follow(rules));
        known.get_or_insert_with(|| Rc::new(Loops::new(self, rules, pipeline))).clone()
    }

    pub fn file_of(&self, span: Span) -> Option<FileId> {
        let files_so_far =
            self.loaded.modules.raw.partition_point(|it| it.tree.source().1.start <= span.start);
        let file = FileId(files_so_far.checked_sub(1)? as u32);
        (span.start <= self.tree(file).source().1.end).then_some(file)
    }

    /// The file that holds a span, and the span as that file counts it.
    pub fn place(&self, span: Span) -> Option<(&Rc<Source>, Span)> {
        let file = self.file_of(span)?;
        let base = self.tree(file).source().1.start;
        Some((&self.sources[file], Span { start: span.start - base, end: span.end - base }))
    }

    /// The range of a span, if that is in the entry file.
    pub fn own_range(&self, span: Span) -> Option<lsp_types::Range> {
        let (source, span) = self.place(span).filter(|_| self.file_of(span) == Some(FileId::ENTRY))?;
        Some(source.range(span))
    }

    /// The text as it was written. It is empty for what mending has added.
    pub fn written(&self, span: Span) -> &str {
        self.place(span).map_or("", |(source, span)| source.written(span))
    }

    /// Where an offset of a file's written text is among the spans.
    pub fn position(&self, file: FileId, offset: usize) -> u32 {
        self.tree(file).source().1.start + self.sources[file].mended_offset(offset)
    }

    /// What is declared with its name at this span. A variable has no such declaration.
    pub fn declaration(&self, name: Span) -> Option<(&Source, &Declaration)> {
        let (source, name) = self.place(name)?;
        let declarations = source.declarations();
        let index = declarations.binary_search_by_key(&name, |declaration| declaration.name).ok()?;
        Some((source, &declarations[index]))
    }
}
