//! The methods of a JSONBox.

mod edit;
mod parse;
mod stringify;

use super::{Call, wrong_argument};
use crate::{
    base::limits::MAX_JSON_DEPTH,
    ir::library::methods::JsonMethod::{self, *},
    runtime::{Outcome, Runtime, Value},
};

const MOST_INDENT: i64 = 100;

pub(super) fn call(runtime: &mut Runtime, method: JsonMethod, call: &Call) -> Outcome<Value> {
    let text = match method {
        Parse => return parse::parse(runtime, call.string(runtime, 0)?),
        Stringify => match call.int_or(runtime, 1, 0)? {
            indent @ 0..=MOST_INDENT => {
                Ok(Some(stringify::stringify(runtime, call.arguments[0], indent as usize)?))
            }
            indent => Err(format!("cannot indent by {indent}: it must be from 0 to {MOST_INDENT}")),
        },
        TextAt => edit::text_at(call.string(runtime, 0)?.text(), &path(runtime, call)?),
        SetAt => {
            let (text, value) = (call.string(runtime, 0)?, call.string(runtime, 2)?);
            edit::set_at(text.text(), &path(runtime, call)?, value.text()).map(Some)
        }
        RemoveAt => edit::remove_at(call.string(runtime, 0)?.text(), &path(runtime, call)?).map(Some),
    };
    runtime.string_or_throw(text)
}

/// The keys and indices in the second argument, as texts.
fn path(runtime: &mut Runtime, call: &Call) -> Outcome<Vec<String>> {
    let steps = call.array(runtime, 1)?;
    if steps.length() > MAX_JSON_DEPTH {
        return Err(runtime.throw(format!("this path is longer than the limit of {MAX_JSON_DEPTH} steps")));
    }
    let text = |step: Value| {
        let text =
            step.as_str().map(|key| key.text().to_owned()).or(step.as_int().map(|index| index.to_string()));
        text.ok_or_else(|| {
            wrong_argument(runtime, call.name.as_str(), "a path of Strings and Integers", step)
        })
    };
    steps.elements().map(text).collect()
}

/// The crate counts columns in bytes, and has its own words for the limit.
fn describe_fault(error: &serde_json::Error, text: &str) -> String {
    let line = text.split('\n').nth(error.line().saturating_sub(1)).unwrap_or_default();
    let column = line.char_indices().take_while(|&(at, _)| at < error.column()).count().max(1);
    let message = error.to_string();
    let cause = match message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause) {
        "recursion limit exceeded" => {
            &format!("it is nested deeper than the limit of {MAX_JSON_DEPTH} levels")
        }
        cause => &cause.replace("EOF while parsing", "the text ends in"),
    };
    format!("bad JSON at line {}, column {column}: {cause}", error.line())
}
