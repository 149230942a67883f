//! Reserved words, and the words of features that the language leaves out.

use crate::{diagnostic::Diagnostic, source::Pos};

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

pub fn reserved_name(word: &str, pos: Pos) -> Diagnostic {
    Diagnostic::error(pos, format!("`{word}` is a reserved word and cannot be a name"))
}

/// What to say of a word that starts a feature which is not supported.
pub fn unsupported_feature(word: &str) -> Option<&'static str> {
    Some(match word {
        "for" => "`for` loops are not supported; write `loop(condition) { … }`",
        "include" => "`include` is not supported; write `using \"file.hako\" as Name`",
        "import" => "`import` is not supported; write `using \"file.hako\" as Name`",
        "global" => "`global` variables are not supported; use a field of a static box",
        "peek" => "`peek` is not supported; write `match`",
        "externcall" => "`externcall` is not supported",
        "postfix_catch" => "the macro `postfix_catch` is not supported; write `{ … } catch (e) { … }`",
        "with_cleanup" => "the macro `with_cleanup` is not supported; write `{ … } cleanup { … }`",
        "foreach" | "ny_foreach" | "ny_for" => {
            "`foreach` and other loop macros are not supported; write `loop`"
        }
        "box" | "flow" => "a box inside a function is not supported; declare it at the top level",
        _ => return None,
    })
}
