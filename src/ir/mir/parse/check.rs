//! Checks parsed MIR for what passes assume, and what the compiler's own output always satisfies.

use index_vec::IndexVec;

use super::{cursor::Parsed, locals::Places};
use crate::{
    base::{diagnostic::Diagnostic, source::Span},
    ir::{
        declarations::{BoxId, Declarations, FunctionId, FunctionKind},
        mir::{Function, Module, verify, verify_calls},
        op::{Inst, Op},
    },
};

/// `places` locates each function's values and blocks in the text, for errors.
pub fn module(module: &Module, places: &IndexVec<FunctionId, Places>) -> Parsed<()> {
    signatures(module)?;
    members(&module.declarations)?;
    for function in module.functions.iter().flatten() {
        let places = &places[function.id];
        verify(function, &module.declarations).map_err(|violation| places.explain(violation))?;
        function.insts().try_for_each(|inst| instruction(inst, function, &module.declarations))?;
    }
    for function in module.functions.iter().flatten() {
        verify_calls(function, module).map_err(|violation| places[function.id].explain(violation))?;
    }
    Ok(())
}

fn require(holds: bool, span: Span, message: impl FnOnce() -> String) -> Parsed<()> {
    if holds { Ok(()) } else { Err(Diagnostic::error(span, message())) }
}

fn signatures(module: &Module) -> Parsed<()> {
    let functions = &module.declarations.functions;
    for (index, signature) in functions.iter().enumerate() {
        let (span, count) = (signature.span, signature.parameter_count);
        require(signature.kind == FunctionKind::Function || count > 0, span, || {
            "a method's first parameter is `me`, and a lambda's is its function value".into()
        })?;
        let is_entry = module.declarations.entry == Some(FunctionId::new(index));
        require(!is_entry || (count == 0 && module.functions[index].is_some()), span, || {
            "the entry must have a body and no parameters".into()
        })?;
        // Overloads differ in their number of parameters, so a repeated number also catches a cycle.
        let overloads = std::iter::successors(signature.next_overload, |&id| functions[id].next_overload);
        let mut counts = vec![count];
        for overload in overloads.map(|id| &functions[id]) {
            require(
                overload.kind == FunctionKind::Lambda && !counts.contains(&overload.parameter_count),
                span,
                || "`or` must lead to lambdas with other numbers of parameters".into(),
            )?;
            counts.push(overload.parameter_count);
        }
    }
    Ok(())
}

fn members(declarations: &Declarations) -> Parsed<()> {
    for declared in &declarations.boxes {
        let methods = declared.methods.iter().map(|(&(_, count), &id)| (id, count));
        let getters = declared.properties.values().chain(&declared.initializers).map(|&id| (id, 0));
        for (id, count) in methods.chain(getters) {
            let signature = &declarations.functions[id];
            let is_method = matches!(signature.kind, FunctionKind::Method(_));
            require(is_method && signature.parameter_count - 1 == count, declared.span, || {
                format!(
                    "this box needs `{}` to be a method with `me` and {count} more parameters",
                    signature.name
                )
            })?;
        }
    }
    Ok(())
}

fn instruction(inst: &Inst, function: &Function, declarations: &Declarations) -> Parsed<()> {
    let span = inst.site.span;
    match inst.op {
        Op::Closure(lambda) | Op::FunctionValue(lambda) => {
            let is_lambda = declarations.functions[lambda].kind == FunctionKind::Lambda;
            require(is_lambda, span, || format!("`{}` must name a lambda", inst.op.spelling().mnemonic))
        }
        Op::GetSlot(slot) | Op::SetSlot(slot) => {
            let has_slot = |id: BoxId| (slot as usize) < declarations.boxes[id].fields.len();
            let fits = match function.type_of(inst.args[0]).boxes() {
                Some(mut boxes) => boxes.all(has_slot),
                None => (0..declarations.boxes.len()).map(BoxId::new).any(has_slot),
            };
            require(fits, span, || format!("the receiver has no slot {slot}"))
        }
        _ => Ok(()),
    }
}
