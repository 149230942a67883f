//! One entry in parts, for an editor to lay out.

use std::sync::LazyLock;

use super::{Topic, aliases, signature::parameters, topics};
use crate::ir::library::{Receiver, Row, SystemBox};

static TOPICS: LazyLock<Vec<Topic>> = LazyLock::new(topics);

#[derive(Default)]
pub struct Entry {
    /// Such as `String.padStart(length: Integer, [fill]) -> String`.
    pub label: String,
    /// Each is a part of the label.
    pub parameters: Vec<String>,
    /// Markdown.
    pub doc: String,
}

impl Entry {
    /// `receiver` is `None` for a function.
    pub fn of_row(receiver: Option<Receiver>, row: &Row) -> Entry {
        let topic = |receiver| TOPICS.iter().find(|topic| topic.receiver == receiver);
        let topic = topic(receiver).or_else(|| topic(Some(Receiver::NonNull)));
        Entry {
            label: topic.map(|topic| topic.heading(row)).unwrap_or_default(),
            parameters: parameters(row),
            doc: [row.doc, &aliases(row)].join(" ").trim_end().to_owned(),
        }
    }

    /// Of a built-in type or a predefined object. If `new` takes arguments for it, the label shows them.
    pub fn of_type(name: &str) -> Entry {
        let Some(topic) = TOPICS.iter().find(|topic| topic.names().any(|it| it == name)) else {
            return Entry { label: name.to_owned(), ..Entry::default() };
        };
        let constructor = name.parse().ok().and_then(|system: SystemBox| system.row().constructor);
        let (label, doc) =
            topic.construction().filter(|_| constructor.is_some()).unwrap_or((name.to_owned(), ""));
        Entry {
            label,
            parameters: constructor.map(|builtin| parameters(builtin.row())).unwrap_or_default(),
            doc: [topic.about, doc].join(" ").trim_end().to_owned(),
        }
    }
}
