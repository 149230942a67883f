//! The methods of a RegexBox. Its content is the pattern, and the compiled form is kept outside the heap.

use std::rc::Rc;

use regex::{Regex, RegexBuilder};
use rustc_hash::FxHashMap;

use super::Call;
use crate::{
    base::limits::{MAX_COMPILED_PATTERN_BYTES, MAX_PATTERN_BYTES},
    ir::library::{
        SystemBox,
        methods::RegexMethod::{self, *},
    },
    runtime::{Host, Outcome, Runtime, Str, Value, errors, object::HostKind, string::MAX_STRING_BYTES},
};

/// What a compiled pattern counts as toward the next collection, which frees those that were forgotten.
const COMPILED_COST: usize = 256 << 10;
const MOST_RECENT: usize = 32;

#[derive(Default)]
pub struct Regexes {
    /// By the address of the RegexBox.
    of_objects: FxHashMap<u64, (Value, Rc<Regex>)>,
    /// A `new` in a loop need not compile its pattern again.
    recent: Vec<Rc<Regex>>,
}

impl Regexes {
    pub fn retain(&mut self, is_live: impl Fn(Value) -> bool) {
        self.of_objects.retain(|_, (object, _)| is_live(*object));
    }
}

pub fn new(runtime: &mut Runtime, pattern: Value) -> Outcome<Value> {
    let text = pattern.as_str().ok_or_else(|| runtime.wrong_type("`new RegexBox`", "a String", pattern))?;
    let regex = match runtime.regexes.recent.iter().find(|regex| regex.as_str() == text.text()) {
        Some(regex) => regex.clone(),
        None => {
            let regex = Rc::new(compile(text.text()).map_err(|message| runtime.throw(message))?);
            runtime.heap.charge(COMPILED_COST);
            runtime.regexes.recent.truncate(MOST_RECENT - 1);
            runtime.regexes.recent.insert(0, regex.clone());
            regex
        }
    };
    let object = runtime.new_host(HostKind::System(SystemBox::Regex), pattern).value();
    runtime.regexes.of_objects.insert(object.bits(), (object, regex));
    Ok(object)
}

fn compile(pattern: &str) -> Result<Regex, String> {
    if pattern.len() > MAX_PATTERN_BYTES {
        return Err(format!("this pattern is longer than the limit of {MAX_PATTERN_BYTES} bytes"));
    }
    RegexBuilder::new(pattern).size_limit(MAX_COMPILED_PATTERN_BYTES).build().map_err(|error| {
        let cause = match error {
            regex::Error::CompiledTooBig(limit) => {
                format!("compiled, it is larger than the limit of {limit} bytes")
            }
            other => syntax_fault(&other.to_string(), pattern),
        };
        format!("bad pattern `{}`: {cause}", errors::shortened(pattern))
    })
}

/// Makes one line of the crate's report, which shows the pattern indented by four, with `^` under the fault.
fn syntax_fault(report: &str, pattern: &str) -> String {
    let mut lines = report.lines().rev();
    let cause = lines.next().unwrap_or_default().trim_start_matches("error: ");
    match lines.next().and_then(|marks| marks.find('^')?.checked_sub(4)) {
        Some(position) if !pattern.contains('\n') => format!("{cause}, at position {position}"),
        _ => cause.into(),
    }
}

pub(super) fn call(runtime: &mut Runtime, object: Host, method: RegexMethod, call: &Call) -> Outcome<Value> {
    let regex = runtime.regexes.of_objects[&object.value().bits()].1.clone();
    let subject = call.optional_string(runtime, 0)?.unwrap_or(Str::empty());
    let text = subject.text();
    let part =
        |found: Option<regex::Match>| found.map_or(Value::NULL, |it| subject.part(it.as_str()).value());
    Ok(match method {
        Test => Value::bool(regex.is_match(text)),
        Find => part(regex.find(text)),
        FindAll => runtime.array_of_parts(subject, regex.find_iter(text).map(|found| found.as_str()))?,
        Captures => match regex.captures(text) {
            Some(groups) => runtime.new_array(&Vec::from_iter(groups.iter().map(part)))?.value(),
            None => Value::NULL,
        },
        Replace => {
            let replaced = replace(&regex, text, call.string(runtime, 1)?.text())?;
            runtime.new_string(&replaced)?.value()
        }
        Split => runtime.array_of_parts(subject, regex.split(text))?,
        Pattern => object.content(),
    })
}

enum Piece<'a> {
    Text(&'a str),
    Group(usize),
}

/// The crate would read `$1_` as a group called `1_`, and drop it. Here a number ends at its last digit, and a `$` that
/// names no group stays as it is.
fn pieces<'a>(regex: &Regex, mut template: &'a str) -> Vec<Piece<'a>> {
    let group = |name: &str| match name.parse::<usize>() {
        Ok(number) => (number < regex.captures_len()).then_some(number),
        Err(_) => regex.capture_names().position(|it| it == Some(name)),
    };
    let is_of_name = |it: char| it.is_alphanumeric() || it == '_';
    let mut pieces = Vec::new();
    while let Some((before, after)) = template.split_once('$') {
        let (name, rest) = match after.strip_prefix('{') {
            Some(inside) => {
                let rest = inside.trim_start_matches(is_of_name);
                rest.strip_prefix('}').map_or(("", after), |end| (&inside[..inside.len() - rest.len()], end))
            }
            None => {
                let is_number = after.starts_with(|it: char| it.is_ascii_digit());
                let end =
                    after.find(|it: char| if is_number { !it.is_ascii_digit() } else { !is_of_name(it) });
                after.split_at(end.unwrap_or(after.len()))
            }
        };
        let (piece, rest) = match group(name) {
            Some(number) => (Piece::Group(number), rest),
            None => (Piece::Text("$"), after.strip_prefix('$').unwrap_or(after)),
        };
        pieces.extend([Piece::Text(before), piece]);
        template = rest;
    }
    pieces.push(Piece::Text(template));
    pieces
}

fn replace(regex: &Regex, text: &str, template: &str) -> Outcome<String> {
    let (pieces, mut replaced, mut done) = (pieces(regex, template), String::new(), 0);
    let has_groups = pieces.iter().any(|piece| matches!(piece, Piece::Group(_)));
    let mut groups = regex.capture_locations();
    for found in regex.find_iter(text) {
        if has_groups {
            regex.captures_read_at(&mut groups, text, found.start());
        }
        replaced.push_str(&text[done..found.start()]);
        done = found.end();
        for piece in &pieces {
            let piece = match *piece {
                Piece::Text(piece) => piece,
                Piece::Group(number) => groups.get(number).map_or("", |(start, end)| &text[start..end]),
            };
            if replaced.len() + piece.len() > MAX_STRING_BYTES {
                return Err(errors::string_too_long());
            }
            replaced.push_str(piece);
        }
    }
    Ok(replaced + &text[done..])
}
