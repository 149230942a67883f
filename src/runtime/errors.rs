//! The wording of runtime errors.

use super::{Outcome, Runtime, Unwind, Value, string::MAX_STRING_BYTES, trace::Trace};
use crate::{
    base::diagnostic,
    ir::{
        declarations::BoxKind,
        op::{BinaryOp, Kind, Literal, NullUse, Op},
    },
};

#[cold]
pub fn out_of_memory() -> Box<Unwind> {
    Unwind::error("out of memory")
}

#[cold]
pub fn string_too_long() -> Box<Unwind> {
    Unwind::error(format!("this String would be longer than the limit of {MAX_STRING_BYTES} bytes"))
}

#[cold]
pub fn index_out_of_range(index: i64, length: usize) -> Box<Unwind> {
    Unwind::error(format!("index {index} is out of range for an array of length {length}"))
}

/// Only MIR that was written by hand can give an operation what it does not take.
#[cold]
pub fn unfit_operands(op: Op) -> Box<Unwind> {
    Unwind::error(format!("`{}` cannot take these operands", op.spelling().mnemonic))
}

#[cold]
pub fn null_condition() -> Box<Unwind> {
    Unwind::error("null is neither true nor false").with_help("to test for null, write `x != null`")
}

#[cold]
pub fn null_use(usage: NullUse, name: &str) -> Box<Unwind> {
    Unwind::error(match usage {
        NullUse::Call => format!("cannot call `{name}` on null"),
        NullUse::Read => format!("cannot read `{name}` of null"),
        NullUse::Write => format!("cannot assign to `{name}` of null"),
    })
}

#[cold]
pub fn unsupported_member(owner: &str, name: &str) -> Box<Unwind> {
    Unwind::error(format!("`{owner}.{name}` is not supported"))
}

#[cold]
pub fn argument_count(callee: &str, expected: impl IntoIterator<Item = usize>, given: usize) -> Box<Unwind> {
    Unwind::error(diagnostic::wrong_argument_count(callee, expected, given))
}

#[cold]
pub fn unknown_method<'a>(owner: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Box<Unwind> {
    let error = Unwind::error(format!("{owner} has no method `{name}`"));
    match diagnostic::closest(name, known).as_slice() {
        [] => error,
        close => error.with_help(format!("did you mean `{}`?", close.join("` or `"))),
    }
}

/// A program's text can be of any length, and a message should not be.
pub fn shortened(text: &str) -> String {
    match text.char_indices().nth(2000) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.into(),
    }
}

impl Runtime {
    /// An expected failure, which a `catch` can take. The row of each built-in that comes here must say that it throws.
    #[cold]
    pub(super) fn throw(&mut self, message: impl AsRef<str>) -> Box<Unwind> {
        match self.new_string(message.as_ref()) {
            Ok(message) => Box::new(Unwind::Throw { value: message.value(), trace: Trace::new() }),
            Err(error) => error,
        }
    }

    /// Makes a throw of a runtime error.
    #[cold]
    pub(super) fn as_throw(&mut self, unwind: Box<Unwind>) -> Box<Unwind> {
        if let Unwind::Error(error) = &*unwind { self.throw(&error.message) } else { unwind }
    }

    /// A String, null, or a throw of the message.
    #[inline]
    pub(super) fn string_or_throw(&mut self, text: Result<Option<String>, String>) -> Outcome<Value> {
        match text {
            Ok(None) => Ok(Value::NULL),
            Ok(Some(text)) => Ok(self.new_string(&text)?.value()),
            Err(message) => Err(self.throw(message)),
        }
    }

    /// The name of a value's type, as messages give it.
    pub(super) fn describe(&self, value: Value) -> &'static str {
        match value.kind() {
            Kind::Null => "null",
            Kind::Bool | Kind::Int | Kind::Float | Kind::Str => self.type_name(value).trim_end_matches("Box"),
            _ => self.type_name(value),
        }
    }

    /// A value as a message shows it. That is not its text form, which could run user code.
    pub(super) fn quote(&self, value: Value) -> String {
        let declared = value.as_instance().map(|instance| &self.declarations.boxes[instance.box_id()]);
        match (value.to_literal(), declared) {
            (Some(Literal::Float(bits)), _) => format!("the Float {:?}", f64::from_bits(bits)),
            (Some(literal), _) => shortened(&literal.to_string()),
            (_, Some(declared)) if declared.kind == BoxKind::Variant => declared.name.to_string(),
            _ => format!("this {}", self.describe(value)),
        }
    }

    #[cold]
    pub(super) fn refusal(&self, needed: Value, found: Value) -> Box<Unwind> {
        match needed.as_str() {
            Some(needed) => Unwind::error(format!("{}, not {}", needed.text(), self.quote(found))),
            None => self.wrong_type("a refusal", "a String", needed),
        }
    }

    #[cold]
    pub(super) fn wrong_type(&self, what: &str, expected: &str, found: Value) -> Box<Unwind> {
        Unwind::error(format!("{what} needs {expected}, not {}", self.describe(found)))
    }

    #[cold]
    pub(super) fn dead_instance(&self, instance: Value, member: &str) -> Box<Unwind> {
        Unwind::error(format!("cannot use `{member}`: this {} has been finalised", self.describe(instance)))
    }

    #[cold]
    pub(super) fn bad_key(&self, object: Value) -> Box<Unwind> {
        let name = self.describe(object);
        let help = match object.as_instance() {
            Some(instance) if instance.is_dead() => format!("this {name} has been finalised"),
            Some(_) => {
                format!("a key is a text form: give {name} a `toString()` that tells its instances apart")
            }
            None => "a key is a text form, which would not tell this object from others".into(),
        };
        Unwind::error(format!("cannot use this {name} in a map key")).with_help(help)
    }

    /// For operands that [`super::arithmetic::pure_binary`] has refused.
    #[cold]
    pub(super) fn bad_operands(&self, op: BinaryOp, left: Value, right: Value) -> Box<Unwind> {
        if matches!(op, BinaryOp::Div | BinaryOp::Rem) && left.as_number().and(right.as_number()).is_some() {
            return Unwind::error("division by zero");
        }
        let (left, right) = (self.describe(left), self.describe(right));
        Unwind::error(format!("cannot apply `{}` to {left} and {right}", op.symbol()))
    }
}
