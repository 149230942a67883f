//! The command line. Each command has a file with its arguments and a `run`.

mod arguments;
mod build;
mod check;
mod completions;
mod doc;
mod dot;
mod dump;
mod fmt;
mod gate;
mod loops;
mod lsp;
mod new_rule;
mod opt;
mod options;
mod output;
mod passes;
mod place;
mod profile;
mod projects;
mod report;
mod rule_options;
mod rules;
mod run;
mod session;
mod subject;
mod test;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand, error::ErrorKind};

use self::{
    options::Options,
    session::{Failure, Outcome, Session, print},
};
use crate::{
    base::{
        diagnostic::{Diagnostic, Format},
        source::{SourceMap, Span},
    },
    engine::standalone,
    pipeline, runtime,
};

/// Compiles and runs Hakorune programs.
#[derive(Parser)]
#[command(
    name = "hakorune",
    version,
    arg_required_else_help = true,
    subcommand_negates_reqs = true,
    args_override_self = true,
    override_usage = "hakorune [OPTIONS] <FILE> [--] [ARGS]...\n       hakorune [OPTIONS] -e <CODE> [--] [ARGS]...\n       hakorune [OPTIONS] <COMMAND>",
    after_help = "Examples:\n  hakorune hello.hako\n  hakorune count.hako notes.txt\n  hakorune -e 'print(6 * 7)'\n  hakorune --dump-mir trim.hako"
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
    #[command(after_help = "Example:\n  hakorune run --backend vm count.hako notes.txt")]
    Run(run::Run),
    /// Compile every function, reachable or not, give warnings and lints, and run nothing
    #[command(
        after_help = "Examples:\n  hakorune check main.hako lib/text.hako\n  hakorune check src --deny-warnings"
    )]
    Check(check::Check),
    /// Rewrite source files in the standard layout
    #[command(
        after_help = "Examples:\n  hakorune fmt src\n  hakorune fmt --check src\n  hakorune fmt - < main.hako"
    )]
    Fmt(fmt::Fmt),
    /// Write an executable that runs the program without its source or this compiler
    #[command(after_help = "Example:\n  hakorune build count.hako -o count && ./count notes.txt")]
    Build(build::Build),
    /// Check programs against their expected output and their snapshots
    #[command(
        after_help = "A case is NAME.hako with NAME.stdout (and NAME.exit, .stderr, .args, .stdin), or with NAME.snap,\nwhich holds the output of the command in its folder's `command` file.\n\nExamples:\n  hakorune test\n  hakorune test tests --filter lexer --all-engines\n  hakorune test tests --update"
    )]
    Test(test::Test),
    /// Run a program, then report the time of each function and loop
    #[command(
        after_help = "Examples:\n  hakorune profile count.hako -- notes.txt\n  hakorune profile count.hako --json -o count.json -- notes.txt"
    )]
    Profile(profile::Profile),
    /// Print an IR, or what each pass changed in it
    #[command(
        after_help = "Examples:\n  hakorune dump --stage joinir --function trim text.hako\n  hakorune dump --after place-phis --diff text.hako"
    )]
    Dump(dump::Dump),
    /// Draw the control flow, in Graphviz's DOT language
    #[command(
        after_help = "Examples:\n  hakorune dot -O0 --function trim text.hako -o trim.svg\n  hakorune dot text.hako:14 -o loop.svg   # the loop at line 14\n  hakorune dot --view outline --function parse parser.hako -o parse.svg"
    )]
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
    /// List, draft, test and explain loop rules
    #[command(subcommand, after_help = "Example:\n  hakorune rules explain trim-scan lexer.hako:14")]
    Rules(rules::Rules),
    /// Describe a built-in method, function or box
    #[command(
        after_help = "Examples:\n  hakorune doc\n  hakorune doc FileBox\n  hakorune doc String.padStart"
    )]
    Doc(doc::Doc),
    /// List the pipeline, one pass a line
    #[command(after_help = "Example:\n  hakorune passes -O0")]
    Passes,
    /// Serve an editor, through the Language Server Protocol on stdin and stdout
    #[command(
        after_help = "An editor starts it; docs/editors.md sets up VS Code and Neovim.\n\nExample:\n  hakorune lsp --rules my-rules"
    )]
    Lsp(lsp::Lsp),
    /// Print a shell's completion script
    #[command(
        after_help = "Example:\n  hakorune completions bash > ~/.local/share/bash-completion/completions/hakorune"
    )]
    Completions(completions::Completions),
}

pub fn main() -> ExitCode {
    runtime::report_oversized_files();
    // Stages recurse on the source's nesting, deeper than the stack that a process starts with.
    let work = || standalone::attached_program().map_or_else(run_command, build::run_attached);
    runtime::stack::on_new_segment(work).unwrap_or_else(|| {
        let error = Diagnostic::error(Span::NONE, "out of memory: there is no room for a stack");
        Failure::from(error).report(&SourceMap::default(), Format::Human)
    })
}

/// A command line that starts with a file.
#[derive(Parser)]
#[command(args_override_self = true)]
struct PlainRun {
    #[command(flatten)]
    run: run::Run,
    #[command(flatten)]
    options: Options,
}

/// Describing every command to the parser is a large part of a short run, so it is left out where none can be meant.
/// A line that this refuses, or that asks for help, goes to the full parser.
fn parse_plain_run() -> Option<Cli> {
    let words = Vec::from_iter(std::env::args_os());
    let first = words.get(1)?.to_str()?;
    (first.contains(['.', '/']) && !first.starts_with('-')).then_some(())?;
    let command = PlainRun::command();
    let words = arguments::separate(&command, words);
    let PlainRun { run, options } =
        PlainRun::from_arg_matches(&command.try_get_matches_from(words).ok()?).ok()?;
    Some(Cli { command: None, run: Some(run), options })
}

fn parse_command_line() -> Result<Cli, clap::Error> {
    if let Some(cli) = parse_plain_run() {
        return Ok(cli);
    }
    let mut command = Cli::command();
    let words = arguments::separate(&command, std::env::args_os().collect());
    let matches = command.try_get_matches_from_mut(&words);
    Cli::from_arg_matches(&matches.map_err(|error| arguments::explain(error, &command, &words))?)
}

fn run_command() -> ExitCode {
    pipeline::name_in_crashes();
    let Cli { command, run, options } = parse_command_line().unwrap_or_else(|error| error.exit());
    let command = match (command, run) {
        (Some(command), None) => command,
        (None, Some(run)) => Command::Run(run),
        _ => Cli::command().error(ErrorKind::ArgumentConflict, "give either a file or a command").exit(),
    };
    Session::run(options, |session| match command {
        Command::Run(run) => run.run(session),
        Command::Check(check) => check.run(session),
        Command::Fmt(fmt) => fmt.run(session),
        Command::Build(build) => build.run(session),
        Command::Test(test) => test.run(session),
        Command::Profile(profile) => profile.run(session),
        Command::Dump(dump) => dump.run(session),
        Command::Dot(dot) => dot.run(session),
        Command::Report(report) => report.run(session),
        Command::Opt(opt) => opt.run(session),
        Command::Loops(loops) => loops.run(session),
        Command::Rules(rules) => rules.run(session),
        Command::Doc(doc) => doc.run(),
        Command::Passes => session.use_rules_for(None).and_then(|_| passes::run(session)),
        Command::Lsp(lsp) => lsp.run(session),
        Command::Completions(completions) => completions.run(),
    })
}
