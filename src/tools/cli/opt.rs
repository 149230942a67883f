//! `hakorune opt FILE.mir --pass NAME`

use std::{path::PathBuf, process::ExitCode};

use clap::Args;

use super::{Failure, Outcome, Session, dump::Changes, print, run::runtime_options};
use crate::{
    base::{diagnostic::Diagnostic, files, listing::LineNumbers, source::Span},
    engine::eval,
    ir::mir::{self, parse::ParsedModule},
    middle::pass::Pass,
    passes::mir::PASSES,
    tools::views::diff,
};

#[derive(Args)]
pub struct Opt {
    /// MIR text, as `hakorune dump` prints it
    file: PathBuf,
    /// The pass to run; may be repeated. With none, the file is only verified and printed
    #[arg(long, value_name = "NAME")]
    pass: Vec<String>,
    #[command(flatten)]
    changes: Changes,
    /// Run the result instead of printing it, and check each value against its type
    #[arg(long, conflicts_with = "diff")]
    run: bool,
}

impl Opt {
    pub fn run(self, session: &mut Session) -> Outcome {
        let passes: Vec<_> = self.pass.iter().map(|name| find_pass(name)).collect::<Outcome<_>>()?;
        let sources = &mut session.compiler.sources;
        let text = files::read_text(&self.file, sources)?;
        let ParsedModule { mut module, noted_lines } =
            mir::parse::module(sources.add(sources.file_system.name_of(&self.file), text))?;
        for pass in passes {
            let before = self.changes.diff.then(|| module.clone());
            pass.run_alone(&mut module, sources)?;
            if let Some(before) = before {
                print(&diff::of_modules(&before, &module, self.changes.context.into(), pass.name))?;
            }
        }
        if self.run {
            return execute(&module, session);
        }
        if !self.changes.diff {
            print(&mir::print::module(&module, LineNumbers::Noted(&noted_lines)))?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn find_pass(name: &str) -> Outcome<&'static Pass<mir::Function>> {
    PASSES.iter().find(|pass| pass.name == name).ok_or_else(|| {
        let error = Diagnostic::error(Span::NONE, format!("there is no MIR pass `{name}`"))
            .with_suggestions(name, PASSES.iter().map(|pass| pass.name))
            .with_help("`hakorune passes` lists the passes, each with its IR");
        Failure::Usage(error)
    })
}

fn execute(module: &mir::Module, session: &Session) -> Outcome {
    let Some(entry) = module.declarations.entry else {
        return Err(Diagnostic::error(Span::NONE, "`--run` needs an `entry function`").into());
    };
    let options = runtime_options(&[], session.options.gc_stress)?;
    Ok(ExitCode::from(eval::mir::run(module, entry, options).exit_code?))
}
