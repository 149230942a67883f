//! Puts syntax errors into plain words.

use super::{
    Rule, Tree,
    delimiters::{Imbalance, first_imbalance},
    foreign_syntax,
    token::{token_at, token_span},
    unsupported, words,
};
use crate::base::{
    diagnostic::Diagnostic,
    limits::{MAX_ITEM_BYTES, MAX_NESTING},
    source::Span,
};

#[derive(Clone, Copy)]
pub enum Fault {
    Expected(Rule, &'static str),
    ReservedName,
    Hole,
    Intrinsic,
    TooDeep,
    TooLarge,
}

pub struct Report {
    pub diagnostic: Diagnostic,
    /// Whether errors found further on in the file can be trusted.
    pub can_resume: bool,
}

/// For a rule that marks a syntax error, what should have stood there.
#[inline]
pub fn expectation(rule: Rule) -> Option<&'static str> {
    Some(match rule {
        Rule::expected_annotation => "`:` and the type of the field",
        Rule::expected_argument => "`,` or `)`",
        Rule::expected_arguments => "`(` and the arguments",
        Rule::expected_arm => "a pattern or `}`",
        Rule::expected_arms => "`{` and the arms of the `match`",
        Rule::expected_arrow => "`=>`",
        Rule::expected_binding => "a name, `,` or the end of the pattern",
        Rule::expected_block => "`{`",
        Rule::expected_box_name => "the name of a box",
        Rule::expected_check_item => "a condition or `}`",
        Rule::expected_close_bracket => "`]`",
        Rule::expected_close_paren => "`)`",
        Rule::expected_colon => "`:`",
        Rule::expected_dots => "`..` and the end of the range",
        Rule::expected_element => "`,` or `]`",
        Rule::expected_else => "`else` and the block of the guard",
        Rule::expected_entry => "`,` or `}`",
        Rule::expected_equals => "`=`",
        Rule::expected_exposure => "the name of a method or `}`",
        Rule::expected_expression => "an expression",
        Rule::expected_field => "the name of a field or method",
        Rule::expected_init => "`name: value` or `}`",
        Rule::expected_member => "a field, a method or `}`",
        Rule::expected_members => "`{` and the members of the box",
        Rule::expected_module => "a module name or a quoted path on the line of `using`",
        Rule::expected_name => "a name",
        Rule::expected_parameter => "a parameter name, `,` or `)`",
        Rule::expected_parameters => "`(` and the parameters",
        Rule::expected_payload_type => "a type, `,` or `)`",
        Rule::expected_property_name => "`as name: Type` after the block of a property",
        Rule::expected_record_members => "`{` and the fields of the record",
        Rule::expected_same_line => "the alias on the line of `using`",
        Rule::expected_statement => "a statement",
        Rule::expected_table => "a table, as in `static const NAME: u16[] = [1, 2]`",
        Rule::expected_transition => "`-> Enum::Variant by method`",
        Rule::expected_typed_field => "`name: Type` or `}`",
        Rule::expected_variant => "a variant or `}`",
        Rule::expected_variant_name => "the name of a variant",
        Rule::expected_variants => "`{` and the variants of the enum",
        _ => return None,
    })
}

/// Explains the fault at offset `at` of the item that starts at `item`, inside the entries `open`.
pub fn explain(tree: &Tree, open: &[usize], item: usize, fault: Fault, at: usize) -> Report {
    let text = &*tree.text;
    let span_at = |offset| token_span(text, tree.span, offset);
    let span = span_at(at);
    let token = token_at(&text[at..]);
    let fatal = |diagnostic| Report { diagnostic, can_resume: false };
    if let Some(diagnostic) = foreign_character(token, span) {
        return Report { diagnostic, can_resume: true };
    }
    let feature = unsupported::feature(tree, open, item, at);
    match first_imbalance(text, item, at) {
        Some(Imbalance::TooDeep(bracket)) => return fatal(too_deep(span_at(bracket))),
        Some(Imbalance::Unclosed(opening)) if opening <= at + 1 && feature.is_none() => {
            let error = unclosed(&text[opening..], span_at(opening));
            // In `print(#a)` a comment has swallowed the closing bracket.
            let help = text[opening..]
                .starts_with("(#")
                .then(|| foreign_syntax::advice(text, opening + 1))
                .flatten();
            return fatal(help.into_iter().fold(error, Diagnostic::with_help));
        }
        _ => {}
    }
    if let Some(opening) = runaway_string(tree, at) {
        return fatal(unclosed(&text[opening..], span_at(opening)));
    }
    let diagnostic = match (fault, feature) {
        (Fault::TooDeep, _) => return fatal(too_deep(span)),
        (Fault::TooLarge, _) => return fatal(too_large(span)),
        (Fault::ReservedName, _) => {
            let help = foreign_syntax::advice(text, at);
            help.into_iter().fold(words::reserved_name(token, span), Diagnostic::with_help)
        }
        (Fault::Hole, _) => Diagnostic::error(span, "`$` marks a hole, which is legal only in a rule file"),
        (Fault::Intrinsic, _) => {
            Diagnostic::error(span, "`@` marks an intrinsic, which is legal only in a rule file")
        }
        (Fault::Expected(..), Some((message, at))) => Diagnostic::error(span_at(at), message),
        (Fault::Expected(rule, expected), None) => {
            let (expected, help) = advice(rule, text[..at].trim_end(), token).unwrap_or((expected, None));
            let error = Diagnostic::error(span, format!("expected {expected}, found {}", describe(token)));
            let help = foreign_syntax::advice(text, at).or(help.map(String::from));
            help.into_iter().fold(error, Diagnostic::with_help)
        }
    };
    Report { diagnostic, can_resume: true }
}

/// The start of a string whose closing quote is missing. Such a string runs on to the opening quote of the
/// next one, so it spans lines and a word follows it directly.
fn runaway_string(tree: &Tree, at: usize) -> Option<usize> {
    let last = tree.entries.last().filter(|last| last.rule == Rule::string && last.end as usize == at)?;
    let start = last.start as usize;
    (tree.text[start..at].contains('\n') && tree.text[at..].starts_with(char::is_alphanumeric))
        .then_some(start)
}

fn too_deep(span: Span) -> Diagnostic {
    Diagnostic::error(span, format!("the code is nested too deeply: the limit is {MAX_NESTING} levels"))
}

fn too_large(span: Span) -> Diagnostic {
    let limit = MAX_ITEM_BYTES >> 20;
    Diagnostic::error(span, format!("this declaration or statement is too large: the limit is {limit} MiB"))
}

pub(super) fn unclosed(opening: &str, span: Span) -> Diagnostic {
    let (what, closing) = match opening.as_bytes()[0] {
        b'(' => ("`(`", "`)`"),
        b'[' => ("`[`", "`]`"),
        b'{' => ("`{`", "`}`"),
        b'/' => ("comment", "`*/`"),
        _ => ("string", "closing quote"),
    };
    Diagnostic::error(span, format!("this {what} is never closed"))
        .with_help(format!("add the missing {closing}"))
}

/// The error for a character that no token starts with.
pub(super) fn foreign_character(token: &str, span: Span) -> Option<Diagnostic> {
    let character = token.chars().next()?;
    if character.is_ascii_graphic() || character.is_alphabetic() || character == '\n' {
        return None;
    }
    let code = format!("U+{:04X}", character as u32);
    let invisible = || Diagnostic::error(span, format!("unexpected invisible character {code}"));
    Some(match character {
        '“' | '”' | '„' | '‘' | '’' => {
            Diagnostic::error(span, format!("unexpected curly quote `{character}`"))
                .with_help("write strings with straight quotes: \"text\"")
        }
        _ if character.is_whitespace() => invisible().with_help("replace it with an ordinary space"),
        _ if character.escape_debug().len() > 1 => invisible(),
        _ => Diagnostic::error(span, format!("unexpected character `{character}` ({code})")),
    })
}

fn describe(token: &str) -> String {
    match token.chars().next() {
        None => "the end of the file".into(),
        Some('\n') => "the end of the line".into(),
        Some('"' | '\'') => "a string".into(),
        _ if words::is_reserved(token) => format!("the reserved word `{token}`"),
        _ => format!("`{token}`"),
    }
}

/// A better account of what was expected, and how to mend it.
fn advice(rule: Rule, before: &str, token: &str) -> Option<(&'static str, Option<&'static str>)> {
    let starts_element = before.ends_with(['(', '[', '{', ',']);
    let help = match (rule, token) {
        (Rule::expected_argument, _) if starts_element => return Some(("an expression or `)`", None)),
        (Rule::expected_element, _) if starts_element => return Some(("an expression or `]`", None)),
        (Rule::expected_entry, _) if starts_element => return Some(("a key or `}`", None)),
        (Rule::expected_binding, "(" | "{" | "::") => {
            let help = "patterns do not nest; bind a name, and `match` on it";
            return Some(("`,` or the end of the pattern", Some(help)));
        }
        (Rule::expected_binding, _) if !token.starts_with(char::is_alphabetic) && starts_element => {
            return Some(("a name", Some("to test a payload, bind it and add a guard: `Some(n) if n == 1`")));
        }
        (Rule::expected_arrow, ".") => {
            return Some(("`=>`", Some("a variant follows `::`, as in `Colour::Red`")));
        }
        (Rule::expected_expression, "=") if before.ends_with("..") => {
            return Some((
                "the end of the range",
                Some("a range leaves its end out; to include `b`, write `a..b + 1`"),
            ));
        }
        (Rule::expected_block, "requires" | "ensures") => {
            return Some((
                "`{`",
                Some("only a method, or a function that is declared with `function`, has a contract"),
            ));
        }
        (Rule::expected_typed_field, "=") => {
            return Some((
                "another field or `}`",
                Some("give the field's value where the whole value is made"),
            ));
        }
        (Rule::expected_annotation, "(") => {
            return Some((
                "`:` and a type",
                Some("only a box has methods; write a function that takes the value"),
            ));
        }
        (Rule::expected_block, "=") => return Some(("`{`", Some("to compare, write `==`"))),
        (Rule::expected_block, _) => return Some(("`{`", Some("the braces around a body are required"))),
        (Rule::expected_statement, ":") if before.ends_with(['"', '\'']) => {
            "a map with string keys is written `%{\"k\" => 1}`"
        }
        (Rule::expected_statement, ")" | "]" | "}") => "no bracket that it could close is open here",
        (Rule::expected_expression, "else") => "`else` must follow the block of an `if`, with no `;` between",
        (Rule::expected_expression, "catch" | "cleanup") => {
            "a handler follows a bare block, an expression or a body, with no `;` between"
        }
        (Rule::expected_expression, "weak") => "write `weak x`, without parentheses",
        _ => return None,
    };
    let starts_statement = rule == Rule::expected_statement || token != "weak";
    Some((if starts_statement { "a statement" } else { "an expression" }, Some(help)))
}
