//! `hakorune rules new NAME FILE:LINE`

use std::{path::Path, process::ExitCode};

use super::{Failure, Outcome, Session, print, rules::file_and_line};
use crate::{
    base::{
        diagnostic::Diagnostic,
        source::{SourceMap, Span},
        terminal::Visible,
    },
    front::{
        load::{self, Loaded},
        modules::FileId,
        syntax::{Node, Rule, Tree},
    },
    middle::rules::Selection,
    tools::{inventory, rule_draft::Drafter},
};

/// How many loops an error lists.
const MAX_LISTED: usize = 20;

pub fn run(name: &str, place: &str, session: &mut Session) -> Outcome {
    if name.trim().is_empty() {
        return Err(Failure::Usage(Diagnostic::error(Span::NONE, "a rule needs a name")));
    }
    let (file, line) = file_and_line(place);
    // With `> rules/first.ron`, the shell has made that file, empty, by now.
    let selection = Selection { allows_empty_folders: true, ..session.selection(Some(Path::new(file)))? };
    let rules = session.use_rules(&selection)?;
    let compiler = &mut session.compiler;
    let Loaded { mut program, modules } = load::load_with_syntax(Path::new(file), &mut compiler.sources)?;
    let (tree, sources, passes) =
        (&modules[FileId::ENTRY].tree, &compiler.sources, &compiler.pipeline.canonical_passes());
    let source = loop_at(file, line, tree, sources)?;
    inventory::canonicalize(&mut program, passes, sources);
    print(&Drafter { name, rules: &rules, passes, sources }.draft(source, tree, &program)?)?;
    if let Ok(other) = rules.find(name) {
        let message = format!("there is a rule `{}` already, at {}", Visible(name), other.location());
        let help = "in a later folder the draft replaces it, and in the same folder it is an error";
        compiler.warnings.push(Diagnostic::warning(Span::NONE, message).with_help(help));
    }
    Ok(ExitCode::SUCCESS)
}

/// The first loop that starts on the line, or else the innermost one round it.
pub fn loop_at<'t>(
    file: &str,
    line: Option<u32>,
    tree: &'t Tree,
    sources: &SourceMap,
) -> Result<Node<'t>, Diagnostic> {
    let lines = |node: &Node| {
        let first = sources.locate(node.span()).map_or(0, |location| location.line);
        first..=first + node.text().matches('\n').count() as u32
    };
    let mut loops = Vec::from_iter(tree.find_all(Rule::loop_while).map(|node| (lines(&node), node)));
    let file = Visible(file);
    let message = match line {
        _ if loops.is_empty() => format!("`{file}` has no loops"),
        None => format!("give the line of a loop, as in `{file}:{}`", loops[0].0.start()),
        Some(line) => {
            let starting = loops.iter().find(|(lines, _)| *lines.start() == line);
            if let Some((_, node)) =
                starting.or_else(|| loops.iter().rfind(|(lines, _)| lines.contains(&line)))
            {
                return Ok(*node);
            }
            format!("there is no loop at {file}:{line}")
        }
    };
    loops.sort_by_key(|(lines, _)| lines.start().abs_diff(line.unwrap_or(0)));
    let further = loops.split_off(loops.len().min(MAX_LISTED)).len();
    loops.sort_by_key(|(_, node)| node.span());
    let mut error = Diagnostic::error(Span::NONE, message);
    for (lines, node) in loops {
        let head = node.text().lines().next().unwrap_or_default();
        error.help.push(format!("{file}:{}: {head}", lines.start()));
    }
    error
        .help
        .extend((further > 0).then(|| format!("`hakorune loops {file}` lists these and {further} more")));
    Err(error)
}
