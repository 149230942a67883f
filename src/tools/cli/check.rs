//! `hakorune check PATH… [--deny-warnings]`

use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::Args;
use rustc_hash::FxHashSet;

use super::{Failure, Outcome, Session, projects::Member};
use crate::{
    base::{
        diagnostic::{Diagnostic, limited},
        files,
        source::{SourceMap, Span},
        terminal::Visible,
    },
    engine::vm,
    front::warnings::Warnings,
    ir::mir,
    pipeline::{Verification, driver::Roots},
    tools::inventory,
};

#[derive(Args)]
pub struct Check {
    /// Files, and folders to search for `.hako` files. Each file is a program of its own, with what it imports
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Exit with 1 if there is any warning
    #[arg(long)]
    deny_warnings: bool,
}

impl Check {
    pub fn run(self, session: &mut Session) -> Outcome {
        if session.compiler.verification == Verification::Never {
            session.compiler.verification = Verification::AtEnd;
        }
        let mut members = session.members(&self.paths)?;
        members.extend(self.paths.iter().filter_map(|path| empty_folder(path, session)).map(Err));
        let mut has_warned = !session.compiler.warnings.is_empty();
        session.show_warnings();

        let (mut code, mut last, mut shown) = (ExitCode::SUCCESS, None, Shown::default());
        let shared_files = session.compiler.sources.files().len();
        for member in members {
            let outcome = member.map_err(Into::into).and_then(|member| check(member, &shown, session));
            session.warn_of_unsound_rules();
            let compiler = &mut session.compiler;
            shown.keep_new(&mut compiler.warnings, &compiler.sources);
            match outcome {
                Ok(module) => last = Some(module),
                Err(Failure::Errors(mut errors)) => {
                    shown.keep_new(&mut errors, &compiler.sources);
                    code = session.report(errors.into());
                }
                Err(failure) => code = session.report(failure),
            }
            has_warned |= !session.compiler.warnings.is_empty();
            session.show_warnings();
            // Each program reads its imports again, so a large folder would keep many copies of them.
            session.compiler.sources.truncate(shared_files);
        }
        std::mem::forget(last);
        Ok(if self.deny_warnings && has_warned { ExitCode::FAILURE } else { code })
    }
}

/// A check of nothing would pass, and hide a wrong path.
pub fn empty_folder(path: &Path, session: &Session) -> Option<Diagnostic> {
    let message = format!("there are no `.hako` files in `{}`", Visible(path.display()));
    let files = files::source_files(path, &session.compiler.sources.file_system);
    files.is_empty().then(|| Diagnostic::error(Span::NONE, message))
}

fn check(Member { file, rules }: Member, shown: &Shown, session: &mut Session) -> Outcome<mir::Module> {
    let compiler = &mut session.compiler;
    let program = compiler.load_and_warn(&file, Warnings::All)?;
    let mut warnings = std::mem::take(&mut compiler.warnings);
    warnings.retain(|warning| !shown.has(warning, &compiler.sources));
    // One mistake can cause many of the compiler's warnings, so they are limited. Each lint counts on its own.
    compiler.warnings = limited(warnings);
    let passes = compiler.pipeline.canonical_passes();
    compiler.warnings.extend(inventory::lint(&program, &rules, &passes, &compiler.sources));
    compiler.rules.set = Some(rules);
    let module = compiler.compile(program, Roots::All, None)?;
    compiler.timed("bytecode", |_| vm::compile_all(&module));
    Ok(module)
}

/// The diagnostics so far. Several programs may import one file, each by another path.
#[derive(Default)]
struct Shown(FxHashSet<Identity>);

/// The real path and offset, if there is a place, and the message.
type Identity = (Option<(PathBuf, usize)>, String);

impl Shown {
    fn has(&self, diagnostic: &Diagnostic, sources: &SourceMap) -> bool {
        self.0.contains(&identity(diagnostic, sources))
    }

    fn keep_new(&mut self, diagnostics: &mut Vec<Diagnostic>, sources: &SourceMap) {
        diagnostics.retain(|diagnostic| self.0.insert(identity(diagnostic, sources)));
    }
}

fn identity(diagnostic: &Diagnostic, sources: &SourceMap) -> Identity {
    let place = sources.locate(diagnostic.span).map(|location| {
        let path = PathBuf::from(&location.file.name);
        (sources.file_system.real_path(&path).unwrap_or(path), location.offset)
    });
    (place, diagnostic.message.clone())
}
