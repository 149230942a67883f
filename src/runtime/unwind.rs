//! The ways in which an operation can end without a value.

use super::{Value, trace::Trace};
use crate::{
    base::{limits::MAX_CALL_DEPTH, source::Span},
    ir::declarations::FunctionId,
};

pub type Outcome<T> = Result<T, Box<Unwind>>;

#[derive(Debug)]
pub enum Unwind {
    Error(RuntimeError),
    /// Whoever runs code before passing it on must keep `value` among the roots.
    Throw {
        value: Value,
        trace: Trace,
    },
    Exit(u8),
}

#[derive(Debug)]
pub struct RuntimeError {
    pub message: String,
    pub help: Option<String>,
    pub span: Span,
    /// Innermost first.
    pub stack: Vec<(FunctionId, Span)>,
    /// How deep the stack got then depends on the engine, so only its outermost calls are shown.
    pub is_overflow: bool,
}

impl Unwind {
    #[cold]
    pub fn error(message: impl Into<String>) -> Box<Unwind> {
        let error = RuntimeError {
            message: message.into(),
            help: None,
            span: Span::NONE,
            stack: Vec::new(),
            is_overflow: false,
        };
        Box::new(Unwind::Error(error))
    }

    #[cold]
    pub fn stack_overflow() -> Box<Unwind> {
        Box::new(Unwind::Error(RuntimeError {
            message: "stack overflow: calls are nested too deeply".into(),
            help: Some(format!(
                "the limit is {} nested calls, or fewer if they fill the stack",
                MAX_CALL_DEPTH
            )),
            span: Span::NONE,
            stack: Vec::new(),
            is_overflow: true,
        }))
    }

    pub(super) fn with_help(mut self: Box<Self>, help: impl Into<String>) -> Box<Unwind> {
        if let Unwind::Error(error) = &mut *self {
            error.help = Some(help.into());
        }
        self
    }

    /// Records a frame that is being left, with the position of the operation that failed in it.
    /// The first such position is the error's.
    pub fn passed_through(&mut self, function: FunctionId, at: Span) {
        match self {
            Unwind::Error(RuntimeError { span, stack, .. }) => {
                stack.push((function, at));
                if *span == Span::NONE {
                    *span = at;
                }
            }
            Unwind::Throw { trace, .. } => trace.frames.push((function, at)),
            Unwind::Exit(_) => {}
        }
    }

    pub fn is_throw(&self) -> bool {
        matches!(self, Unwind::Throw { .. })
    }
}
