//! The text of a function as it becomes native code, for `--trace-native`.

use crate::{
    base::{
        listing::{self, LineNumbers},
        source::{SourceMap, Span},
    },
    ir::{
        mir::{Function, Module, print::Printer},
        op::{Op, print::Names},
    },
};

/// `start` is set for code that starts at a loop, and has that loop's position if the source has the loop.
pub fn text(
    module: &Module,
    function: &Function,
    start: Option<Option<Span>>,
    sources: &SourceMap,
) -> String {
    let (declarations, numbers) = (&module.declarations, LineNumbers::From(sources));
    let names = Names::new(declarations);
    let from = match start.map(|span| span.and_then(|span| numbers.of(span))) {
        None => String::new(),
        Some(None) => " from a loop".into(),
        Some(Some(line)) => format!(" from the loop at line {line}"),
    };
    let guards = function.insts().filter(|inst| matches!(inst.op, Op::Hot(hot) if hot.is_guard())).count();
    let lines = Printer { declarations, names: &names }.function(function);
    let (name, size) = (names.function(function.id), function.size());
    format!("// native: {name}{from}; size {size}, guards {guards}\n{}\n", listing::render(&lines, numbers))
}
