//! Chooses what runs, and writes the function that calls it.

use super::{Output, declare::Outline, signature};
use crate::{
    declarations::{BoxId, FunctionId, FunctionKind, OrderedMap, Signature},
    modules::FileId,
    op::{Builtin, Op},
    steptree::{Expr, StepKind},
    symbol::Symbol,
};

pub fn define(outline: &Outline, output: &mut Output) -> Option<FunctionId> {
    let (receiver, main) = choose(outline, output)?;
    let Signature { pos, parameter_count, .. } = *output.signature(main);
    let receiver = receiver.map(|owner| Expr::op(Op::Shared(owner), [], pos));
    let operands = receiver
        .into_iter()
        .chain([Expr::op(Op::Builtin(Builtin::Arguments), [], pos)])
        .chain(std::iter::repeat_with(|| Expr::null(pos)))
        .take(parameter_count as usize);
    let call = Expr::op(Op::Call(main), operands.collect::<Vec<_>>(), pos);
    let entry = signature(Symbol::new("<entry>"), FunctionKind::Function, 0, pos);
    let entry = output.declare(Signature { is_glue: true, ..entry });
    output.program.functions[entry].body.push(StepKind::Return(call).at(pos));
    Some(entry)
}

/// The function that runs, and the box on whose shared instance it does.
fn choose(outline: &Outline, output: &Output) -> Option<(Option<BoxId>, FunctionId)> {
    let file = &outline.files[FileId::ENTRY];
    let main_of = |owner: BoxId, methods: &OrderedMap<(Symbol, u32), FunctionId>| {
        methods.iter().find(|((name, _), _)| name.as_str() == "main").map(|(_, &main)| (Some(owner), main))
    };
    let functions = outline.functions_named.get("main").into_iter().flatten();
    let mut own_functions = functions.filter(|function| function.file == FileId::ENTRY);
    (file.boxes.get("Main"))
        .and_then(|&main| main_of(main, &output.program.declarations.boxes[main].methods))
        .or_else(|| Some((None, file.statements?)))
        .or_else(|| Some((None, own_functions.next()?.id)))
        .or_else(|| file.boxes.values().find_map(|&owner| main_of(owner, &outline.boxes[owner].methods)))
}
