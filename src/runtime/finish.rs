//! The end of a run.

use rustc_hash::FxHashSet;

use super::{Engine, Outcome, READER_GONE_STATUS, Runtime, Unwind, Value, errors, holding, text::text_of};
use crate::{
    base::{
        diagnostic::{Diagnostic, StackFrame},
        source::Span,
    },
    ir::declarations::FunctionId,
};

/// Writes out all buffered output, and gives the exit code or the error to report.
pub fn finish(engine: &mut impl Engine, outcome: Outcome<Value>) -> Result<u8, Diagnostic> {
    super::out_of_memory::release_reserve();
    let result = match outcome {
        Ok(result) if result.as_int().is_some() || result.as_bool().is_some() => Ok(result.bits() as u8),
        Ok(_) => Ok(0),
        Err(unwind) => conclude(engine, *unwind),
    };
    let streams = &mut engine.runtime().streams;
    // Files go first, since stdout is the more likely to block.
    let files = streams.flush_files();
    [streams.flush_stdout(), files].into_iter().fold(result, |result, flush| {
        match (result, flush.map_err(|unwind| *unwind)) {
            (Ok(_), Err(Unwind::Error(failure))) => Err(Diagnostic::error(failure.span, failure.message)),
            (Err(first), Err(Unwind::Error(failure))) => {
                Err(first.with_help(format!("also: {}", failure.message)))
            }
            (Ok(_), Err(Unwind::Exit(_))) => Ok(READER_GONE_STATUS),
            (result, _) => result,
        }
    })
}

fn conclude(engine: &mut impl Engine, unwind: Unwind) -> Result<u8, Diagnostic> {
    match unwind {
        Unwind::Exit(code) => Ok(code),
        Unwind::Error(error) => {
            let mut help = Vec::from_iter(error.help);
            let mut stack = engine.runtime().visible_frames(&error.stack);
            let mut span = error.span;
            if error.is_overflow
                && let Some(repeat) = start_of_runaway(&stack)
            {
                stack.drain(..repeat);
                span = stack[0].span;
                help.push("only the outermost calls are listed, up to where the recursion starts".into());
            }
            Err(Diagnostic { help, stack, ..Diagnostic::error(span, error.message) })
        }
        Unwind::Throw { value, trace } => {
            let frames = trace.all_frames();
            let span =
                frames.iter().map(|&(_, span)| span).find(|&span| span != Span::NONE).unwrap_or(Span::NONE);
            let stack = engine.runtime().visible_frames(&frames);
            let (text, help) = thrown_text(engine, value);
            Err(Diagnostic { help, stack, ..Diagnostic::error(span, format!("uncaught throw: {text}")) })
        }
    }
}

/// The value's text form, or else a stand-in and help that says why.
fn thrown_text(engine: &mut impl Engine, value: Value) -> (String, Vec<String>) {
    let cause = match holding(engine, &[value], |engine| text_of(engine, value)).map_err(|unwind| *unwind) {
        Ok(text) => return (errors::shortened(text.text()), Vec::new()),
        Err(Unwind::Error(error)) => error.message,
        Err(_) => "it did not return".into(),
    };
    let help = format!("a text method of the thrown value failed: {cause}");
    (format!("<{} instance>", engine.runtime().type_name(value)), vec![help])
}

/// The outermost repeat of a call that is still being made where the stack ran out.
/// Unlike the call that found no room, it is the same on every engine.
fn start_of_runaway(stack: &[StackFrame]) -> Option<usize> {
    const RECENT_CALLS: usize = 1_000;
    let recent: FxHashSet<Span> = stack.iter().take(RECENT_CALLS).map(|frame| frame.span).collect();
    let mut seen = FxHashSet::default();
    stack.iter().rposition(|frame| recent.contains(&frame.span) && !seen.insert(frame.span))
}

impl Runtime {
    fn visible_frames(&self, stack: &[(FunctionId, Span)]) -> Vec<StackFrame> {
        // MIR that was written by hand can pass anything off as a trace.
        let functions = &self.declarations.functions;
        let frames = stack.iter().filter_map(|&(function, span)| Some((functions.get(function)?, span)));
        let frames = frames.filter(|(signature, _)| !signature.is_glue);
        frames.map(|(signature, span)| StackFrame { function: signature.name, span }).collect()
    }
}
