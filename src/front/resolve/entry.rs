//! Chooses what runs, and writes the function that calls it.

use super::{Output, declare::Outline, sequel, signature};
use crate::{
    base::symbol::Symbol,
    front::modules::FileId,
    ir::{
        declarations::{BoxId, FunctionId, FunctionKind, OrderedMap, Signature},
        library::Builtin,
        op::Op,
        steptree::{Expr, StepKind},
    },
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
    let span = output.signature(first.function).span;
    let entry = signature(Symbol::new("<entry>"), FunctionKind::Function, 0, span);
    let entry = output.declare(Signature { is_glue: true, ..entry });
    match statements.zip(main) {
        Some((statements, main)) => sequel::define(entry, statements, main, outline, output),
        None => output.program.functions[entry].body = vec![StepKind::Return(first.call(output)).at(span)],
    }
    Some(entry)
}

impl Start {
    pub(super) fn call(self, output: &Output) -> Expr {
        let Signature { span, parameter_count, .. } = *output.signature(self.function);
        let receiver = self.receiver.map(|owner| Expr::op(Op::Shared(owner), [], span));
        let operands = receiver
            .into_iter()
            .chain([Expr::op(Op::Builtin(Builtin::Arguments), [], span)])
            .chain(std::iter::repeat_with(|| Expr::null(span)))
            .take(parameter_count as usize);
        Expr::op(Op::Call(self.function), operands.collect::<Vec<_>>(), span)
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
