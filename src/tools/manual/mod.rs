//! The table of built-ins as text for people: what `doc` prints, and what an editor shows.

mod entry;
mod signature;
#[cfg(test)]
mod tests;

use strum::VariantArray;

pub use self::entry::Entry;
use self::signature::{call, result};
use crate::{
    base::diagnostic::closest,
    ir::{
        library::{Builtin, Method, Receiver, Row, SystemBox},
        op::Kind,
    },
    runtime::kind_names,
};

const WIDTH: usize = 100;

/// The built-in functions, or the methods of one type.
struct Topic {
    name: &'static str,
    other_names: Vec<&'static str>,
    about: &'static str,
    /// `None` for the functions.
    receiver: Option<Receiver>,
}

fn topics() -> Vec<Topic> {
    let topic = |name, kinds: &[Kind], short_names: &[&'static str], receiver, about| {
        let of_kinds = kinds.iter().flat_map(|&kind| kind_names(kind));
        Topic { name, other_names: of_kinds.chain(short_names).copied().collect(), about, receiver }
    };
    let values = [
        topic("functions", &[], &[], None, "The built-in functions."),
        topic(
            "Value",
            &[Kind::Bool, Kind::Null],
            &[],
            Some(Receiver::NonNull),
            "Every value has these methods. Null has only `is` and `as`.",
        ),
        topic("Number", &[Kind::Int, Kind::Float], &[], Some(Receiver::Number), "An Integer or a Float."),
        topic(
            "String",
            &[Kind::Str],
            &[],
            Some(Receiver::String),
            "Text. Positions count code points, from 0.",
        ),
        topic("ArrayBox", &[], &["Array"], Some(Receiver::Array), "A growable sequence, written `[a, b]`."),
        topic(
            "MapBox",
            &[],
            &["Map"],
            Some(Receiver::Map),
            "Values by key, written `%{\"k\" => v}`. A key is the text form of the argument.",
        ),
        topic("Instance", &[], &[], Some(Receiver::Instance), "An instance of any box of the program."),
        topic("Function", &[Kind::Function], &[], Some(Receiver::Function), "A function value."),
        topic("WeakRef", &[], &[], Some(Receiver::Weak), "What `weak x` gives."),
    ];
    let systems =
        SystemBox::VARIANTS.iter().filter(|system| !system.row().methods.is_empty()).map(|&system| {
            topic(
                system.into(),
                &[],
                system.row().predefined.as_slice(),
                Some(Receiver::System(system)),
                system.row().doc,
            )
        });
    values.into_iter().chain(systems).collect()
}

impl Topic {
    fn names(&self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.name).chain(self.other_names.iter().copied())
    }

    /// Those that a program can call by name.
    fn rows(&self) -> impl Iterator<Item = &'static Row> {
        let own = self.receiver.map_or(Builtin::ROWS, Receiver::own_rows);
        let shared = if self.receiver == Some(Receiver::NonNull) { Receiver::Any.own_rows() } else { &[] };
        own.iter().chain(shared).filter(|row| row.names.first().is_some_and(|name| !name.starts_with('@')))
    }

    /// For a system box: how `new` is written, and what it does.
    fn construction(&self) -> Option<(String, &'static str)> {
        let Some(Receiver::System(system)) = self.receiver else { return None };
        let new = format!("new {}", self.name);
        match system.row().constructor {
            Some(builtin) => Some((call(&new, builtin.row()), builtin.row().doc)),
            None => system.row().is_made_by_new.then(|| (new + "()", "")),
        }
    }

    /// The first line of a row's entry.
    fn heading(&self, row: &Row) -> String {
        let owner = if self.receiver.is_some() { &format!("{}.", self.name) } else { "" };
        let result = result(row).map(|result| format!(" -> {result}")).unwrap_or_default();
        format!("{owner}{}{result}", call(row.names[0], row))
    }

    fn entry(&self, row: &Row) -> String {
        format!("{}\n{}{}", self.heading(row), indented(row.doc), indented(&aliases(row)))
    }

    fn page(&self) -> String {
        let head = format!("{}\n{}", self.name, indented(self.about));
        let construction = self.construction().map(|(call, doc)| format!("{call}\n{}", indented(doc)));
        let entries = self.rows().map(|row| self.entry(row));
        Vec::from_iter([head].into_iter().chain(construction).chain(entries)).join("\n")
    }
}

fn aliases(row: &Row) -> String {
    match &row.names[1..] {
        [] => String::new(),
        aliases => format!("Also called `{}`.", aliases.join("`, `")),
    }
}

/// Every topic, with the names in it.
pub fn index() -> String {
    let listing = |topic: &Topic| {
        let names = Vec::from_iter(topic.rows().map(|row| row.names[0]));
        format!("{}\n{}", topic.name, indented(&names.join(" ")))
    };
    String::from_iter(topics().iter().map(listing))
        + "\nFor more, name a type, a function or a method: `hakorune doc String.padStart`\n"
}

/// The entries of a type, of `Type.method`, or of every method and function with that name. A miss gives the names that
/// may have been meant.
pub fn look_up(name: &str) -> Result<String, Vec<String>> {
    let topics = topics();
    let named = |name: &str| topics.iter().find(|topic| topic.names().any(|it| it == name));
    let names_in = |topic: &Topic| Vec::from_iter(topic.rows().flat_map(|row| row.names).copied());
    if let Some((owner, member)) = name.rsplit_once('.') {
        let Some(topic) = named(owner) else {
            let owners =
                topics.iter().filter(|topic| names_in(topic).contains(&member)).flat_map(Topic::names);
            let close = closest(owner, owners).into_iter();
            return Err(close.map(|owner| format!("{owner}.{member}")).collect());
        };
        let inherited = topic.receiver.and_then(|receiver| receiver.rows(Method::named(member)).next());
        let row = topic.rows().find(|row| row.names.contains(&member)).or(inherited);
        return row.map(|row| topic.entry(row)).ok_or_else(|| {
            closest(member, names_in(topic)).iter().map(|it| format!("{owner}.{it}")).collect()
        });
    }
    if let Some(topic) = named(name) {
        return Ok(topic.page());
    }
    let entry =
        |topic: &Topic| topic.rows().find(|row| row.names.contains(&name)).map(|row| topic.entry(row));
    match Vec::from_iter(topics.iter().filter_map(entry)) {
        entries if entries.is_empty() => {
            let known = topics.iter().flat_map(|topic| topic.names().chain(names_in(topic)));
            Err(closest(name, known).into_iter().map(String::from).collect())
        }
        entries => Ok(entries.join("\n")),
    }
}

/// In lines that fit the width.
fn indented(text: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut().filter(|line| line.chars().count() + word.chars().count() < WIDTH) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(format!("    {word}")),
        }
    }
    lines.into_iter().map(|line| line + "\n").collect()
}
