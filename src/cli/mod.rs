//! The command line. Each command has a file with its arguments and a `run`.

mod check;
mod completions;
mod options;
mod passes;
mod run;
mod session;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use self::{
    options::Options,
    session::{Failure, Outcome, Session, print},
};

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
    let Cli { command, run, options } = Cli::parse();
    let command = match (command, run) {
        (Some(command), None) => command,
        (None, Some(run)) => Command::Run(run),
        _ => wrong_usage("give either a file to run or a command"),
    };
    stacker::grow(STACK_BYTES, || {
        Session::run(options, |session| match command {
            Command::Run(run) => run.run(session),
            Command::Check(check) => check.run(session),
            Command::Passes => passes::run(session),
            Command::Completions(completions) => completions.run(),
        })
    })
}

fn wrong_usage(message: &str) -> ! {
    <Cli as clap::CommandFactory>::command().error(clap::error::ErrorKind::ArgumentConflict, message).exit()
}
