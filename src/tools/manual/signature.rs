//! A row's parameters and result, in the words of the reference.

use crate::ir::{
    library::{Gives, Row, Takes},
    op::Kind,
    types::Type,
};

/// Such as `padStart(length: Integer, [fill])`.
pub(super) fn call(name: &str, row: &Row) -> String {
    format!("{name}({})", parameters(row).join(", "))
}

pub(super) fn parameters(row: &Row) -> Vec<String> {
    let parameters = row.parameters.iter().enumerate().map(|(index, &(name, takes))| {
        let parameter = match takes.accepted() {
            _ if takes == Takes::Many => return format!("{name}…"),
            Type::ANY => name.into(),
            ty => format!("{name}: {}", type_words(ty)),
        };
        if index < row.required { parameter } else { format!("[{parameter}]") }
    });
    parameters.collect()
}

/// `None` if it gives nothing of use.
pub(super) fn result(row: &Row) -> Option<String> {
    Some(match row.gives {
        _ if row.gives_nothing() => return None,
        Gives::Plain(ty) => type_words(ty),
        Gives::Data(outer, inner) if outer != inner => type_words(outer),
        Gives::ArrayOf(ty) => format!("Array of {}", type_words(ty)),
        Gives::Contents | Gives::Results => "Array".into(),
        Gives::ChosenNumber => "Number".into(),
        Gives::Data(..)
        | Gives::Subject
        | Gives::Content
        | Gives::ContentOrNull
        | Gives::ArgumentElement
        | Gives::Holder
        | Gives::Field
        | Gives::CallResult => "Value".into(),
    })
}

fn type_words(ty: Type) -> String {
    if ty == Type::NUMBER {
        return "Number".into();
    }
    let word = |kind| match kind {
        Kind::Null => "null",
        Kind::Bool => "Bool",
        Kind::Int => "Integer",
        Kind::Float => "Float",
        Kind::Str => "String",
        Kind::Array => "Array",
        Kind::Map => "Map",
        Kind::Function => "Function",
        Kind::Instance | Kind::Cell | Kind::Host => "object",
    };
    let null_last = ty.without(Kind::Null).kinds().chain(ty.intersection(Type::NULL).kinds());
    Vec::from_iter(null_last.map(word)).join(" or ")
}
