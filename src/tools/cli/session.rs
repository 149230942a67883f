//! What all commands share: the compiler as the options set it up, and how output and failure are handled.

use std::{
    io::{self, Write},
    mem::ManuallyDrop,
    process::ExitCode,
    time::Duration,
};

use super::Options;
use crate::{
    base::{
        diagnostic::{self, Diagnostic, Format},
        files,
        source::{SourceMap, Span},
    },
    ir::declarations::OrderedMap,
    pipeline::{Omissions, Pipeline, Verification, driver::Compiler},
    runtime::{READER_GONE_STATUS, StandardStream},
};

pub struct Session {
    pub options: Options,
    pub compiler: Compiler,
}

pub type Outcome<T = ExitCode> = Result<T, Failure>;

pub enum Failure {
    /// Exits with 1.
    Errors(Vec<Diagnostic>),
    /// A wrong command line; exits with 2.
    Usage(Diagnostic),
    /// Whoever reads stdout has had enough, which calls for no message.
    StdoutClosed,
}

impl From<Vec<Diagnostic>> for Failure {
    fn from(errors: Vec<Diagnostic>) -> Self {
        Failure::Errors(errors)
    }
}

impl From<Diagnostic> for Failure {
    fn from(error: Diagnostic) -> Self {
        Failure::Errors(vec![error])
    }
}

impl Session {
    pub fn run(options: Options, command: impl FnOnce(&mut Session) -> Outcome) -> ExitCode {
        let (mut sources, format) = (SourceMap::default(), options.message_format);
        let pipeline = match choose_pipeline(&options, &mut sources) {
            Ok(pipeline) => pipeline,
            Err(failure) => return failure.report(&sources, format),
        };
        let rules = options.rules.engine();
        let verification = if options.verify { Verification::AfterEachPass } else { Verification::Never };
        let timings = options.time_passes.then(Vec::new);
        let compiler = Compiler { sources, pipeline, verification, rules, warnings: Vec::new(), timings };
        // The process is about to end, and freeing would only take time.
        let mut session = ManuallyDrop::new(Session { options, compiler });
        let outcome = command(&mut session);
        session.warn_of_unsound_rules();
        session.show_warnings();
        session.compiler.timings.iter().for_each(|timings| print_error(&timing_table(timings)));
        outcome.unwrap_or_else(|failure| session.report(failure))
    }

    pub fn show_warnings(&mut self) {
        let warnings = std::mem::take(&mut self.compiler.warnings);
        show(&warnings, &self.compiler.sources, self.options.message_format);
    }

    pub fn report(&self, failure: Failure) -> ExitCode {
        failure.report(&self.compiler.sources, self.options.message_format)
    }
}

impl Failure {
    /// For a report that goes on after it. It has no colour.
    pub fn text(&self, sources: &SourceMap) -> String {
        let errors = match self {
            Failure::Errors(errors) => errors,
            Failure::Usage(error) => std::slice::from_ref(error),
            Failure::StdoutClosed => &[],
        };
        let line = |error: &Diagnostic| match sources.locate(error.span) {
            Some(at) => format!("{at}: {}\n", error.message),
            None => format!("{}\n", error.message),
        };
        errors.iter().map(line).collect()
    }

    pub fn report(self, sources: &SourceMap, format: Format) -> ExitCode {
        let (errors, code) = match self {
            Failure::Errors(errors) => (errors, 1),
            Failure::Usage(error) => (vec![error], 2),
            Failure::StdoutClosed => (Vec::new(), READER_GONE_STATUS),
        };
        show(&errors, sources, format);
        ExitCode::from(code)
    }
}

fn choose_pipeline(options: &Options, sources: &mut SourceMap) -> Outcome<Pipeline> {
    let optimizations = options.optimization_level == 0 || options.dump_mir;
    let omissions = Omissions { disabled: &options.disable_pass, optimizations };
    let pipeline = match &options.pipeline {
        None => Pipeline::standard(omissions),
        Some(path) => {
            let file = files::read_source(path, sources)?;
            Pipeline::parse(&file.text, file.span, omissions)
        }
    };
    // An error that lies in no file comes from `--disable-pass`.
    pipeline.map_err(|error| if error.span == Span::NONE { Failure::Usage(error) } else { error.into() })
}

/// Writes to stdout.
pub fn print(text: &str) -> Outcome<()> {
    print_bytes(text.as_bytes())
}

pub fn print_bytes(bytes: &[u8]) -> Outcome<()> {
    StandardStream::Stdout.write_all(bytes).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => Failure::StdoutClosed,
        _ => Diagnostic::error(Span::NONE, format!("cannot write to stdout: {error}")).into(),
    })
}

/// There is nowhere to report that stderr failed.
pub fn print_error(text: &str) {
    _ = StandardStream::Stderr.write_all(text.as_bytes());
}

fn show(diagnostics: &[Diagnostic], sources: &SourceMap, format: Format) {
    if !diagnostics.is_empty() {
        print_error(&diagnostic::render(diagnostics, sources, format));
    }
}

/// One row a name, however often it ran.
fn timing_table(timings: &[(&'static str, Duration)]) -> String {
    let mut rows = OrderedMap::<_, Duration>::default();
    timings.iter().for_each(|&(name, time)| *rows.entry(name).or_default() += time);
    let total: Duration = rows.values().sum();
    let row = |(name, time): (&str, Duration)| {
        let share = 100.0 * time.div_duration_f64(total.max(Duration::from_nanos(1)));
        format!("{:10.3} ms {share:5.1}%  {name}\n", time.as_secs_f64() * 1e3)
    };
    rows.into_iter().chain([("total", total)]).map(row).collect()
}
