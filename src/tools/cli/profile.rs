//! `hakorune profile FILE [--json] [-o OUT] [-- ARGS]`

use std::{ffi::OsString, mem::ManuallyDrop, path::PathBuf, process::ExitCode, sync::Arc};

use clap::Args;

use super::{
    Failure, Outcome, Session,
    options::Backend,
    output::{self, Output},
    run::{execute, runtime_options},
    session::print_error,
};
use crate::{
    base::{diagnostic::Diagnostic, source::Span},
    engine::profile::{self, Side},
    middle::context::Context,
    pipeline::{Ir, driver::Roots},
    tools::profile::{Decisions, Profile as Report, SourceRegions},
};

#[derive(Args)]
pub struct Profile {
    /// The program's entry file
    file: PathBuf,
    /// Report as one line of JSON
    #[arg(long)]
    json: bool,
    /// Where to write the report [default: stderr]
    #[arg(short, long, value_name = "OUT")]
    output: Option<PathBuf>,
    /// What `main` receives. The `--` is needed only before an option
    #[arg(last = true)]
    args: Vec<OsString>,
}

impl Profile {
    pub fn run(self, session: &mut Session) -> Outcome {
        if session.options.backend == Backend::Eval || session.options.dump_mir {
            let message =
                "`profile` runs the compiled program, so it takes no `--backend eval` or `--dump-mir`";
            return Err(Failure::Usage(Diagnostic::error(Span::NONE, message)));
        }
        let options = runtime_options(&self.args, session.options.gc_stress)?;
        session.use_rules_for(Some(&self.file))?;
        let program = session.compiler.load(&self.file)?;
        let regions = SourceRegions::of(&program);
        let mut decisions = Decisions::new(&session.compiler.pipeline, &mut session.compiler.rules);
        let mut observe = |point, ir: Ir, cx: &Context| decisions.observe(point, ir, cx);
        let module =
            ManuallyDrop::new(session.compiler.compile(program, Roots::Entry, Some(&mut observe))?);
        session.require_sound_rules()?;
        session.show_warnings();
        if let Some(path) = &self.output {
            output::refuse_early(path, &session.compiler.sources)?;
        }

        let regions = Arc::new(regions.for_compiled(&module.declarations));
        let side = profile::start(regions.clone(), decisions.fallbacks.len())
            .map_err(|error| Diagnostic::error(Span::NONE, format!("cannot profile: {error}")))?;
        let Side::Watcher(status, measured) = side else {
            return Ok(ExitCode::from(execute(&module, options, session)?.exit_code?));
        };
        // The program's process has shown them.
        session.compiler.timings = None;
        let report = Report::new(&measured, &regions, &decisions, &session.compiler.sources);
        let written = self.write(&if self.json { report.json() } else { report.table() }, session);
        match written.map_err(|failure| session.report(failure)) {
            Err(code) if status.success() => Ok(code),
            _ => Ok(profile::end_like(status)),
        }
    }

    /// A report that cannot go to its file goes to stderr, since the run may have been long.
    fn write(&self, report: &str, session: &Session) -> Outcome<()> {
        let sources = &session.compiler.sources;
        let written = self
            .output
            .as_ref()
            .map(|path| output::write(path, report.as_bytes(), Output::Document, sources));
        if matches!(written, None | Some(Err(Failure::Errors(_)))) {
            print_error(report);
        }
        written.unwrap_or(Ok(()))
    }
}
