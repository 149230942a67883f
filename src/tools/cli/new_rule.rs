//! `hakorune rules new NAME FILE:LINE`

use std::{path::Path, process::ExitCode};

use super::{Failure, Outcome, Session, place, print};
use crate::{
    base::{diagnostic::Diagnostic, source::Span, terminal::Visible},
    front::{
        load::{self, Loaded},
        modules::FileId,
    },
    middle::rules::Selection,
    tools::{inventory, rule_draft::Drafter},
};

pub fn run(name: &str, place: &str, session: &mut Session) -> Outcome {
    if name.trim().is_empty() {
        return Err(Failure::Usage(Diagnostic::error(Span::NONE, "a rule needs a name")));
    }
    let (file, position) = place::split(place);
    // With `> rules/first.ron`, the shell has made that file, empty, by now.
    let selection = Selection { allows_empty_folders: true, ..session.selection(Some(Path::new(file)))? };
    let rules = session.use_rules(&selection)?;
    let compiler = &mut session.compiler;
    let Loaded { mut program, modules } = load::load_with_syntax(Path::new(file), &mut compiler.sources)?;
    let (tree, sources, passes) =
        (&modules[FileId::ENTRY].tree, &compiler.sources, &compiler.pipeline.canonical_passes());
    let source = place::loop_at(file, position, tree, sources)?;
    inventory::canonicalize(&mut program, passes, sources);
    print(&Drafter { name, rules: &rules, passes, sources }.draft(source, tree, &program)?)?;
    if let Ok(other) = rules.find(name) {
        let message = format!("there is a rule `{}` already, at {}", Visible(name), other.location());
        let help = "in a later folder the draft replaces it, and in the same folder it is an error";
        compiler.warnings.push(Diagnostic::warning(Span::NONE, message).with_help(help));
    }
    Ok(ExitCode::SUCCESS)
}
