//! Reading and changing one place in a JSON text. All the rest stays as it is written: its layout, the order of its keys
//! and the digits of its numbers, which `parse` and `stringify` would not keep.

use std::ops::Range;

use serde::de::IgnoredAny;

use super::describe_fault;
use crate::runtime::errors::shortened;

/// An element or an entry. Its ranges are of bytes in the text.
struct Member {
    /// Empty for an element, and at its start.
    key: Range<usize>,
    value: Range<usize>,
}

/// The members of a value. A value that is neither an array nor an object has none.
struct Container<'a> {
    text: &'a str,
    whole: Range<usize>,
    members: Vec<Member>,
}

/// Where the one value in `text` lies, if the text is valid.
fn checked(text: &str) -> Result<Range<usize>, String> {
    serde_json::from_str::<IgnoredAny>(text).map_err(|error| describe_fault(&error, text))?;
    Ok(text.len() - text.trim_start().len()..text.trim_end().len())
}

/// The next key or value from `at` on, in a valid text. `None` at a closing bracket.
fn next_value(text: &str, at: usize) -> Option<Range<usize>> {
    let rest = text[at..].trim_start().trim_start_matches([',', ':']).trim_start();
    let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
    (!rest.starts_with([']', '}'])).then(|| values.next())??.ok()?;
    let start = text.len() - rest.len();
    Some(start..start + values.byte_offset())
}

impl<'a> Container<'a> {
    fn at(text: &'a str, whole: Range<usize>) -> Self {
        let mut container = Container { text, whole, members: Vec::new() };
        let mut at = container.whole.start + 1;
        while (container.is_object() || container.is_array())
            && let Some(first) = next_value(text, at)
        {
            let member = match container.is_object().then(|| next_value(text, first.end)).flatten() {
                Some(value) => Member { key: first, value },
                None => Member { key: first.start..first.start, value: first },
            };
            at = member.value.end;
            container.members.push(member);
        }
        container
    }

    fn is_object(&self) -> bool {
        self.text[self.whole.start..].starts_with('{')
    }

    fn is_array(&self) -> bool {
        self.text[self.whole.start..].starts_with('[')
    }

    fn is_named(&self, index: usize, step: &str) -> bool {
        if self.is_array() {
            return step.parse() == Ok(index);
        }
        serde_json::from_str::<String>(&self.text[self.members[index].key.clone()])
            .is_ok_and(|key| key == step)
    }

    /// Of a repeated key the last counts, as it does for `parse`.
    fn find(&self, step: &str) -> Option<Range<usize>> {
        (0..self.members.len())
            .rfind(|&index| self.is_named(index, step))
            .map(|index| self.members[index].value.clone())
    }

    /// The comma and the white space before a member other than the first.
    fn gap_before(&self, index: usize) -> &'a str {
        &self.text[self.members[index - 1].value.end..self.members[index].key.start]
    }

    /// The text with one more member, which is laid out as the last one is.
    fn with_member(&self, key: Option<&str>, value: &str) -> String {
        let Some(last) = self.members.last() else {
            let inside = self.whole.start + 1..self.whole.end - 1;
            return spliced(self.text, inside, &entry(key, ": ", value));
        };
        let colon = &self.text[last.key.end..last.value.start];
        let gap = match (self.members.len(), &self.text[self.whole.start + 1..last.key.start]) {
            (1, "") if colon != ":" => ", ".into(),
            (1, indentation) => format!(",{indentation}"),
            (count, _) => self.gap_before(count - 1).into(),
        };
        spliced(self.text, last.value.end..last.value.end, &(gap + &entry(key, colon, value)))
    }

    /// The text without the members of that name. There is at least one.
    fn without(&self, step: &str) -> String {
        let mut kept = String::new();
        for (index, member) in
            self.members.iter().enumerate().filter(|&(index, _)| !self.is_named(index, step))
        {
            if !kept.is_empty() {
                kept += self.gap_before(index);
            }
            kept += &self.text[member.key.start..member.value.end];
        }
        let replaced = match &self.members[..] {
            [first, .., last] if !kept.is_empty() => first.key.start..last.value.end,
            _ => self.whole.start + 1..self.whole.end - 1,
        };
        spliced(self.text, replaced, &kept)
    }
}

fn entry(key: Option<&str>, colon: &str, value: &str) -> String {
    key.map_or_else(|| value.into(), |key| format!("{}{colon}{value}", serde_json::Value::from(key)))
}

fn spliced(text: &str, old: Range<usize>, new: &str) -> String {
    [&text[..old.start], new, &text[old.end..]].concat()
}

/// Follows the path as far as it leads. Gives the value that it reached, and the steps that are left.
fn follow<'p>(text: &str, mut path: &'p [String]) -> Result<(Range<usize>, &'p [String]), String> {
    let mut value = checked(text)?;
    while let [step, rest @ ..] = path
        && let Some(inner) = Container::at(text, value.clone()).find(step)
    {
        (value, path) = (inner, rest);
    }
    Ok((value, path))
}

fn shown(path: &[String]) -> String {
    if path.is_empty() { "the top level".into() } else { format!("`{}`", shortened(&path.join("."))) }
}

pub(super) fn text_at(text: &str, path: &[String]) -> Result<Option<String>, String> {
    follow(text, path).map(|(value, rest)| rest.is_empty().then(|| text[value].into()))
}

pub(super) fn set_at(text: &str, path: &[String], value: &str) -> Result<String, String> {
    let value = &value[checked(value).map_err(|fault| format!("the new value is {fault}"))?];
    let (reached, rest) = follow(text, path)?;
    let [step, deeper @ ..] = rest else { return Ok(spliced(text, reached, value)) };
    let value =
        deeper.iter().rfold(value.to_owned(), |value, key| format!("{{{}}}", entry(Some(key), ": ", &value)));
    let container = Container::at(text, reached);
    let cause = match container.members.len() {
        _ if container.is_object() => return Ok(container.with_member(Some(step), &value)),
        _ if !container.is_array() => "is neither an object nor an array".into(),
        length if step.parse() == Ok(length) => return Ok(container.with_member(None, &value)),
        length => format!("is an array of length {length}"),
    };
    Err(format!("cannot set {}: {} {cause}", shown(path), shown(&path[..path.len() - rest.len()])))
}

pub(super) fn remove_at(text: &str, path: &[String]) -> Result<String, String> {
    let (step, parent) = path.split_last().ok_or("cannot remove the top level")?;
    let (reached, rest) = follow(text, parent)?;
    let container = Container::at(text, reached);
    if !rest.is_empty() || container.find(step).is_none() {
        return Err(format!("cannot remove {}: there is no such place", shown(path)));
    }
    Ok(container.without(step))
}
