//! Runs `main` after the top-level statements, unless they have called it or returned.
//!
//! Only the run can tell, so both facts are kept in the shared instance of a hidden box:
//!
//! ```text
//! <top>()   { …; <start>.reached_end = true }
//! main()    { <start>.entered_main = true; … }
//! <entry>() {
//!     local result = <top>()
//!     if <start>.reached_end == true && <start>.entered_main == null { return main() }
//!     return result
//! }
//! ```

use index_vec::IndexVec;

use super::{
    Output,
    declare::Outline,
    entry::{Start, main_functions},
};
use crate::{
    base::{source::Span, symbol::Symbol},
    ir::{
        declarations::{BoxId, BoxType, Field, FunctionId, FunctionKind, Signature},
        op::{BinaryOp, Literal, Op},
        steptree::{Expr, StepKind, add_temporary},
    },
};

pub fn define(entry: FunctionId, statements: Start, main: Start, outline: &Outline, output: &mut Output) {
    let span = output.signature(entry).span;
    let [reached_end, entered_main] = ["reached_end", "entered_main"].map(Symbol::new);
    let record = declare_record([reached_end, entered_main], span, output);
    let shared = |span| Expr::op(Op::Shared(record), [], span);
    let set = |field, span| {
        let operands = [shared(span), Expr::literal(Literal::Bool(true), span)];
        StepKind::Eval(Expr::op(Op::SetField(field), operands, span)).at(span)
    };
    let is = |field, value| {
        let read = Expr::op(Op::GetField(field), [shared(span)], span);
        Expr::binary(BinaryOp::Eq, read, Expr::literal(value, span), span)
    };

    output.program.functions[statements.function].body.push(set(reached_end, span));
    let mains = match main.receiver {
        Some(owner) => main_methods(owner, output),
        None => main_functions(outline).collect(),
    };
    for function in mains {
        let mark = set(entered_main, output.signature(function).span);
        output.program.functions[function].body.insert(0, mark);
    }

    let (run_statements, run_main) = (statements.call(output), main.call(output));
    let entry = &mut output.program.functions[entry];
    let result = add_temporary(&mut entry.variables);
    let condition = is(reached_end, Literal::Bool(true)).and(is(entered_main, Literal::Null));
    entry.body = vec![
        StepKind::Local(result, run_statements).at(span),
        StepKind::If { condition, then: vec![StepKind::Return(run_main).at(span)], otherwise: Vec::new() }
            .at(span),
        StepKind::Return(Expr::var(result, span)).at(span),
    ];
}

fn declare_record(fields: [Symbol; 2], span: Span, output: &mut Output) -> BoxId {
    let boxes = &mut output.program.declarations.boxes;
    let id = boxes.next_idx();
    let fields =
        fields.into_iter().map(|name| (name, Field { span, is_weak: false, is_declared: false })).collect();
    boxes.push(BoxType { lookup_order: vec![id], fields, ..BoxType::empty(Symbol::new("<start>"), span) });
    id
}

/// What a call of `main` runs on an instance of `owner` or of an heir, whatever its arguments.
fn main_methods(owner: BoxId, output: &mut Output) -> Vec<FunctionId> {
    let (name, boxes) = (Symbol::new("main"), &output.program.declarations.boxes);
    let is_heir: IndexVec<BoxId, bool> =
        boxes.iter().map(|declared| declared.lookup_order.contains(&owner)).collect();
    let mut methods = Vec::new();
    for heir in boxes.indices().filter(|&id| is_heir[id]) {
        let named = boxes[heir].methods.iter().filter(|((method, _), _)| *method == name);
        methods.extend(named.map(|(&identity, &method)| (heir, identity, method)));
    }
    for (heir, identity, method) in &mut methods {
        // A method that comes from another box also runs for that box, where it must not count.
        if !matches!(output.signature(*method).kind, FunctionKind::Method(home) if is_heir[home]) {
            *method = forwarder(*method, *heir, output);
            output.program.declarations.boxes[*heir].methods.insert(*identity, *method);
        }
    }
    let mut distinct: Vec<FunctionId> = methods.into_iter().map(|(.., method)| method).collect();
    distinct.sort_unstable();
    distinct.dedup();
    distinct
}

/// A method of `heir` that only calls the one that it inherits.
fn forwarder(inherited: FunctionId, heir: BoxId, output: &mut Output) -> FunctionId {
    let signature = output.signature(inherited).clone();
    let Signature { span, parameter_count, .. } = signature;
    let id = output.declare(Signature { kind: FunctionKind::Method(heir), is_glue: true, ..signature });
    let function = &mut output.program.functions[id];
    function.parameters = (0..parameter_count).map(|_| add_temporary(&mut function.variables)).collect();
    let arguments: Vec<Expr> =
        function.parameters.iter().map(|&argument| Expr::var(argument, span)).collect();
    function.body.push(StepKind::Return(Expr::op(Op::Call(inherited), arguments, span)).at(span));
    id
}
