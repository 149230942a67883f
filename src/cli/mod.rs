//! The command line. Each command has a file with its arguments and a `run`.

mod build;
mod check;
mod completions;
mod dot;
mod dump;
mod loops;
mod opt;
mod options;
mod output;
mod passes;
mod report;
mod rule_options;
mod rules;
mod run;
mod session;
mod subject;

use std::process::ExitCode;

use clap::{
    CommandFactory, Parser, Subcommand,
    error::{ContextKind, ContextValue, ErrorKind},
};

use self::{
    options::Options,
    session::{Failure, Outcome, Session, print},
};
use crate::{diagnostic::closest, pipeline, standalone};

/// Stages recurse on the source's nesting, and engines on some calls. Only what is used gets memory.
const STACK_BYTES: usize = 256 << 20;

/// Compiles and runs Hakorune programs.
#[derive(Parser)]
#[command(
    name = "hakorune",
    version,
    arg_required_else_help = true,
    subcommand_negates_reqs = true,
    override_usage = "hakorune [OPTIONS] <FILE> [-- <ARGS>...]\n       hakorune [OPTIONS] <COMMAND>",
    after_help = "Examples:\n  hakorune hello.hako\n  hakorune count.hako -- notes.txt\n  hakorune --dump-mir trim.hako"
)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    run: Option<run::Run>,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    /// Run a program (the default command)
    #[command(after_help = "Example:\n  hakorune run --backend vm count.hako -- notes.txt")]
    Run(run::Run),
    /// Compile every function, reachable or not, and run nothing
    #[command(after_help = "Example:\n  hakorune check main.hako lib/text.hako")]
    Check(check::Check),
    /// Write an executable that runs the program without its source or this compiler
    #[command(after_help = "Example:\n  hakorune build count.hako -o count && ./count notes.txt")]
    Build(build::Build),
    /// Print an IR, or what each pass changed in it
    #[command(
        after_help = "Examples:\n  hakorune dump --stage joinir --function trim text.hako\n  hakorune dump --after place-phis --diff text.hako"
    )]
    Dump(dump::Dump),
    /// Draw the control flow, in Graphviz's DOT language
    #[command(after_help = "Example:\n  hakorune dot -O0 --function trim text.hako -o trim.svg")]
    Dot(dot::Dot),
    /// Write one HTML page with the source, the loop decisions, the CFG and every pass's changes
    #[command(after_help = "Example:\n  hakorune report text.hako -o text.html")]
    Report(report::Report),
    /// Read MIR text, run a pass on it and print the result
    #[command(after_help = "Example:\n  hakorune opt loop.mir --pass remove-trivial-phis --diff")]
    Opt(opt::Opt),
    /// List the loops of files and folders, each with its pattern, carriers and exits
    #[command(after_help = "Examples:\n  hakorune loops src\n  hakorune loops lexer.hako --json")]
    Loops(loops::Loops),
    /// List, test and explain loop rules
    #[command(subcommand, after_help = "Example:\n  hakorune rules explain trim-scan lexer.hako:14")]
    Rules(rules::Rules),
    /// List the pipeline, one pass a line
    #[command(after_help = "Example:\n  hakorune passes -O0")]
    Passes,
    /// Print a shell's completion script
    #[command(
        after_help = "Example:\n  hakorune completions bash > ~/.local/share/bash-completion/completions/hakorune"
    )]
    Completions(completions::Completions),
}

pub fn main() -> ExitCode {
    if let Some(attached) = standalone::attached_program() {
        return stacker::grow(STACK_BYTES, || build::run_attached(attached));
    }
    pipeline::name_in_crashes();
    let Cli { command, run, options } =
        Cli::try_parse().unwrap_or_else(|error| suggest_command(error).exit());
    let command = match (command, run) {
        (Some(command), None) => command,
        (None, Some(run)) => Command::Run(run),
        _ => Cli::command().error(ErrorKind::ArgumentConflict, "give either a file or a command").exit(),
    };
    stacker::grow(STACK_BYTES, || {
        Session::run(options, |session| match command {
            Command::Run(run) => run.run(session),
            Command::Check(check) => check.run(session),
            Command::Build(build) => build.run(session),
            Command::Dump(dump) => dump.run(session),
            Command::Dot(dot) => dot.run(session),
            Command::Report(report) => report.run(session),
            Command::Opt(opt) => opt.run(session),
            Command::Loops(loops) => loops.run(session),
            Command::Rules(rules) => rules.run(session),
            Command::Passes => passes::run(session),
            Command::Completions(completions) => completions.run(),
        })
    })
}

/// A misspelt command is taken for the file to run, and what follows it for the mistake.
fn suggest_command(mut error: clap::Error) -> clap::Error {
    let (cli, first) = (Cli::command(), std::env::args_os().nth(1).unwrap_or_default());
    let names = || cli.get_subcommands().map(clap::Command::get_name);
    if let [close, ..] = closest(&first.to_string_lossy(), names())[..]
        && names().all(|name| name != first)
    {
        error.insert(ContextKind::SuggestedSubcommand, ContextValue::String(close.into()));
    } else if matches!(error.kind(), ErrorKind::UnknownArgument | ErrorKind::InvalidSubcommand)
        && std::path::Path::new(&first).is_file()
    {
        let tip = format!("a program's own arguments follow `--`: hakorune {} -- ARGS", first.display());
        error.insert(ContextKind::Suggested, ContextValue::StyledStrs(vec![tip.into()]));
    }
    error
}
