//! The `[cf_loop/joinir]` trace: each loop's header PHIs, latch inputs and exits, as the merge makes them.

use std::fmt::Write;

use index_vec::{IndexVec, index_vec};

use crate::{
    ir::{
        joinir::{Function, JoinId, Loop},
        op::{Operand, ValueId},
    },
    middle::context::Context,
};

pub fn loops(function: &Function, cx: &Context) -> String {
    let mut callers: IndexVec<JoinId, _> = index_vec![Vec::new(); function.joins.len()];
    for (id, join) in function.join_ids().zip(&function.joins) {
        join.tail.calls().for_each(|call| callers[call.target].push((id, call)));
    }
    let value = |value: ValueId| match function.names[value] {
        Some(name) => format!("%{name}.{}", value.0),
        None => format!("%{}", value.0),
    };
    let binding = |(parameter, argument)| match argument {
        Operand::Value(argument) => format!(" {} <- {}", value(parameter), value(argument)),
        Operand::Const(literal) => format!(" {} <- {literal}", value(parameter)),
    };
    let mut trace = String::new();
    let mut say = |text: String| _ = writeln!(trace, "[cf_loop/joinir] {text}");
    for Loop { step, exit, boundary, .. } in &function.loops {
        let (header, name) = (&function.joins[*step], cx.declarations.functions[function.id].name);
        let place = cx.sources.locate(header.span).map(|place| format!(" at {place}")).unwrap_or_default();
        say(format!("loop{place} in {name}: header b{}", step.0));
        for parameter in &header.parameters {
            say(format!("  header PHI {} ({:?})", value(parameter.value), parameter.role));
        }
        for &(caller, call) in [*step].iter().chain(exit).flat_map(|&target: &JoinId| &callers[target]) {
            let edge = match call.target {
                target if target != *step => format!("exit to b{}", target.0),
                _ if caller < *step => "entry input".into(),
                _ => "latch input".into(),
            };
            let bindings: Vec<String> = function.bindings(call).map(binding).collect();
            say(format!("  {edge} from b{}:{}", caller.0, bindings.join(",")));
        }
        boundary.expr_result.into_iter().for_each(|result| say(format!("  expr_result {}", value(result))));
    }
    trace
}
