//! Joins loading and the pipeline, for the commands.

use std::{
    path::Path,
    sync::Arc,
    time::{Duration, Instant},
};

use crate::{
    base::{diagnostic::Diagnostic, source::SourceMap},
    front::{
        load::load_program,
        warnings::{self, Warnings},
    },
    ir::{mir, steptree::Program},
    middle::{context::Context, rules::RuleEngine},
    pipeline::{Monitors, Observer, Pipeline, QuickStart, Verification},
};

/// What lasts from one stage, and one input file, to the next.
pub struct Compiler {
    pub sources: SourceMap,
    pub pipeline: Pipeline,
    pub verification: Verification,
    /// Each compilation starts [anew](RuleEngine::anew) from this.
    pub rules: RuleEngine,
    /// Not yet shown.
    pub warnings: Vec<Diagnostic>,
    /// `None` unless they were asked for.
    pub timings: Option<Vec<(&'static str, Duration)>>,
}

/// Where compilation starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Roots {
    /// Only what a run can reach is compiled.
    Entry,
    All,
}

impl Compiler {
    pub fn load(&mut self, entry: &Path) -> Result<Program, Vec<Diagnostic>> {
        Ok(self.timed("load", |sources| load_program(entry, sources))?.program)
    }

    /// As [`Self::load`], and adds to the warnings that are to be shown.
    pub fn load_and_warn(&mut self, entry: &Path, wanted: Warnings) -> Result<Program, Vec<Diagnostic>> {
        let loaded = self.timed("load", |sources| load_program(entry, sources))?;
        let found = self.timed("warnings", |sources| warnings::find(&loaded, sources, wanted));
        self.warnings.extend(found);
        Ok(loaded.program)
    }

    pub fn compile(
        &mut self,
        program: Program,
        roots: Roots,
        observer: Option<Observer>,
    ) -> Result<mir::Module, Diagnostic> {
        let mut cx = Context::new(Arc::new(program.declarations), &self.sources);
        cx.facts.all_functions_are_roots = roots == Roots::All;
        cx.rules = self.rules.anew();
        cx.rules.trace = traces_loops();
        let monitors = Monitors { verification: self.verification, timings: self.timings.as_mut(), observer };
        let module = self.pipeline.run(program.functions, &mut cx, monitors);
        self.warnings.append(&mut cx.warnings);
        module
    }

    /// Gives the program back if it is smaller than `least_size`, or if it must be compiled before it runs: a user's rule
    /// has to be checked first, and what watches the compilation has to see all of it.
    pub fn start_quickly(&self, program: Program, least_size: usize) -> Result<QuickStart<'_>, Box<Program>> {
        let rules = &self.rules;
        let is_watched = self.verification != Verification::Never || self.timings.is_some() || traces_loops();
        if is_watched
            || rules.strict
            || rules.rewrite_limit.is_some()
            || rules.set.as_ref().is_some_and(|set| set.has_user_rules())
        {
            return Err(program.into());
        }
        QuickStart::new(&self.pipeline, program, &self.sources, rules.anew(), least_size)
    }

    /// Counts work outside the pipeline among the timings.
    pub fn timed<T>(&mut self, name: &'static str, work: impl FnOnce(&mut SourceMap) -> T) -> T {
        let start = Instant::now();
        let result = work(&mut self.sources);
        self.timings.iter_mut().for_each(|timings| timings.push((name, start.elapsed())));
        result
    }
}

fn traces_loops() -> bool {
    std::env::var_os("NYASH_JOINIR_DEBUG").is_some_and(|value| !value.is_empty() && value != "0")
}
