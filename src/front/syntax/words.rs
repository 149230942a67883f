//! Reserved words.

use crate::base::{diagnostic::Diagnostic, source::Span};

/// A reserved word that is an expression.
pub fn is_value(word: &str) -> bool {
    matches!(word, "me" | "this" | "true" | "false" | "null" | "void")
}

#[rustfmt::skip]
pub fn is_reserved(word: &str) -> bool {
    is_value(word) || matches!(word,
        "and" | "await" | "break" | "catch" | "cleanup" | "continue" | "else" | "fini" | "for" | "function"
        | "if" | "local" | "loop" | "match" | "new" | "not" | "nowait" | "or" | "outbox" | "return" | "static"
        | "throw" | "try" | "using" | "weak" | "while")
}

pub fn reserved_name(word: &str, span: Span) -> Diagnostic {
    let error = Diagnostic::error(span, format!("`{word}` is a reserved word and cannot be a name"));
    if word == "local" {
        error.with_help("a field or a parameter is declared by its name alone")
    } else {
        error
    }
}
