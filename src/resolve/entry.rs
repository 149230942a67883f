//! Chooses what runs, and writes the function that calls it.

use super::{Output, declare::Outline, sequel, signature};
use crate::{
    declarations::{BoxId, FunctionId, FunctionKind, OrderedMap, Signature},
    modules::FileId,
    op::{Builtin, Op},
    steptree::{Expr, StepKind},
    symbol::Symbol,
};

/// A function that starts the program.
#[derive(Clone, Copy)]
pub struct Start {
    pub function: FunctionId,
    /// The box on whose shared instance it runs.
    pub receiver: Option<BoxId>,
}

pub fn define(outline: &Outline, output: &mut Output) -> Option<FunctionId> {
    let statements =
        outline.files[FileId::ENTRY].statements.map(|function| Start { function, receiver: None });
    let main = find_main(outline, output);
    let first = statements.or(main)?;
    let pos = output.signature(first.function).pos;
    let entry = signature(Symbol::new("<entry>"), FunctionKind::Function, 0, pos);
    let entry = output.declare(Signature { is_glue: true, ..entry });
    match statements.zip(main) {
        Some((statements, main)) => sequel::define(entry, statements, main, outline, output),
        None => output.program.functions[entry].body = vec![StepKind::Return(first.call(output)).at(pos)],
    }
    Some(entry)
}

impl Start {
    pub(super) fn call(self, output: &Output) -> Expr {
        let Signature { pos, parameter_count, .. } = *output.signature(self.function);
        let receiver = self.receiver.map(|owner| Expr::op(Op::Shared(owner), [], pos));
        let operands = receiver
            .into_iter()
            .chain([Expr::op(Op::Builtin(Builtin::Arguments), [], pos)])
            .chain(std::iter::repeat_with(|| Expr::null(pos)))
            .take(parameter_count as usize);
        Expr::op(Op::Call(self.function), operands.collect::<Vec<_>>(), pos)
    }
}

fn find_main(outline: &Outline, output: &Output) -> Option<Start> {
    let file = &outline.files[FileId::ENTRY];
    let main_of = |owner: BoxId, methods: &OrderedMap<(Symbol, u32), FunctionId>| {
        let (_, &function) = methods.iter().find(|((name, _), _)| name.as_str() == "main")?;
        Some(Start { function, receiver: Some(owner) })
    };
    (file.boxes.get("Main"))
        .and_then(|&main| main_of(main, &output.program.declarations.boxes[main].methods))
        .or_else(|| Some(Start { function: main_functions(outline).next()?, receiver: None }))
        .or_else(|| file.boxes.values().find_map(|&owner| main_of(owner, &outline.boxes[owner].methods)))
}

/// The entry file's top-level functions that are called `main`.
pub fn main_functions(outline: &Outline) -> impl Iterator<Item = FunctionId> {
    let functions = outline.functions_named.get("main").into_iter().flatten();
    functions.filter(|function| function.file == FileId::ENTRY).map(|function| function.id)
}
