//! Takes whole files as far as the rules, without lowering them.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::Session;
use crate::{
    diagnostic::Diagnostic,
    pipeline::{Context, Facts, Pass, Run},
    source::{Pos, SourceMap},
    steptree::{Expr, ExprKind, Function, Node, Program},
};

/// The `.hako` files under a folder, sorted, or the file itself. Links to folders are not followed.
pub fn source_files(path: &Path) -> Vec<Result<PathBuf, Diagnostic>> {
    if !path.is_dir() {
        return vec![Ok(path.to_owned())];
    }
    let entries = fs::read_dir(path).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = match entries {
        Ok(paths) => paths,
        Err(error) => {
            return vec![Err(Diagnostic::error(
                Pos::NONE,
                format!("cannot read `{}`: {error}", path.display()),
            ))];
        }
    };
    paths.retain(|path| match path.is_dir() {
        true => !path.is_symlink(),
        false => path.extension().is_some_and(|extension| extension == "hako"),
    });
    paths.sort();
    paths.iter().flat_map(|path| source_files(path)).collect()
}

/// Runs `passes` up to and including the one called `last`, over every function.
pub fn run_through<'a>(
    last: &str,
    passes: &[&Pass<Function>],
    program: &mut Program,
    session: Session,
    sources: &'a SourceMap,
) -> Context<'a> {
    let mut cx = Context::new(Arc::new(program.declarations.clone()), sources);
    (cx.facts, cx.loops) = (Facts::default(), session);
    for function in &program.functions {
        function.root().walk(&mut |node| {
            if let Node::Expr(Expr { kind: ExprKind::Op(op, _), .. }) = node {
                cx.facts.note(*op);
            }
        });
    }
    let count = passes.iter().position(|pass| pass.name == last).map_or(passes.len(), |index| index + 1);
    for function in &mut program.functions {
        for pass in &passes[..count] {
            if let Run::Function(run) = pass.run {
                run(function, &mut cx);
            }
        }
    }
    cx
}
