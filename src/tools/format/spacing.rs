//! The space between two tokens on one line.

use super::tokens::{Kind, Token};
use crate::front::syntax::Rule;

/// `bracket` is the innermost one that is open between them.
pub fn between(left: &Token, right: &Token, bracket: &str) -> &'static str {
    if right.starts_item && !matches!(left.kind, Kind::Open | Kind::Separator) {
        // Nothing else shows where one statement ends and the next starts.
        return "  ";
    }
    match (left.text, right.text) {
        // `--x` would look like a decrement.
        ("-", "-") => " ",
        ("{", ";" | ",") => " ",
        ("loop", "(") if right.rule == Rule::range => "",
        _ if clings_to_next(left) || clings_to_previous(right) => "",
        ("{", "}") if left.rule == Rule::map => "",
        (_, "}") if bracket == "%{" => "",
        _ => " ",
    }
}

fn clings_to_next(token: &Token) -> bool {
    match token.kind {
        Kind::Open => token.text != "{",
        Kind::Operator if matches!(token.rule, Rule::prefix | Rule::minus) => {
            matches!(token.text, "-" | "!" | "~")
        }
        Kind::Operator => matches!(token.text, "." | "?." | "::" | ".." | "@"),
        _ => false,
    }
}

pub fn clings_to_previous(token: &Token) -> bool {
    match (token.kind, token.text) {
        (Kind::Separator, _) | (Kind::Open, "<") | (Kind::Operator, "." | "?." | "::" | "..") => true,
        (Kind::Close, text) => text != "}",
        (Kind::Open, "(") => !matches!(token.rule, Rule::group | Rule::catch | Rule::range),
        (Kind::Open, "[") => token.rule != Rule::array,
        (Kind::Operator, ":") => token.rule != Rule::then_value,
        _ => false,
    }
}
