//! Takes whole files as far as the rules, without lowering them.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{Session, apply, route};
use crate::{
    diagnostic::Diagnostic,
    passes::steptree::APPLY_LOOP_RULES,
    pipeline::{Context, Facts, Form, Pass, Run},
    source::{Pos, SourceMap},
    steptree::{Expr, ExprKind, Function, Node, Program},
    terminal::Visible,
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
                format!("cannot read `{}`: {error}", Visible(path.display())),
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

/// Takes every function through `passes` as far as the rules. With no rules, that is its canonical form.
pub fn run_rules<'a>(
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
    let before =
        passes.iter().take_while(|pass| pass.name != APPLY_LOOP_RULES && !pass.gives.has(Form::Cells));
    let rewrites = passes.iter().any(|pass| pass.name == APPLY_LOOP_RULES);
    for function in &mut program.functions {
        for pass in before.clone() {
            if let Run::Function(run) = pass.run {
                run(function, &mut cx);
            }
        }
        route::function(function, &mut cx);
        if rewrites {
            apply::function(function, &mut cx);
        }
    }
    cx
}
