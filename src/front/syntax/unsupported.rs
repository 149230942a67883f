//! Recognises the features that the language leaves out, so that an error can name them.

use super::{Rule, Tree, token::token_at};

/// What to say of a word that starts a feature which is not supported.
pub fn word(word: &str) -> Option<&'static str> {
    Some(match word {
        "for" => {
            "this kind of `for` loop is not supported; write `for i in a..b { … }` or `loop(condition) { … }`"
        }
        "include" => "`include` is not supported; write `using \"file.hako\" as Name`",
        "import" => "`import` is not supported; write `using \"file.hako\" as Name`",
        "global" => "`global` variables are not supported; use a field of a static box",
        "peek" => "`peek` is not supported; write `match`",
        "externcall" => "`externcall` is not supported",
        "enum" | "record" | "brand" => "an enum, a record or a brand is declared only at the top level",
        "guard" => "a guard is written `guard condition else { … }`",
        "postfix_catch" => "the macro `postfix_catch` is not supported; write `{ … } catch (e) { … }`",
        "with_cleanup" => "the macro `with_cleanup` is not supported; write `{ … } cleanup { … }`",
        "foreach" | "ny_foreach" | "ny_for" => {
            "`foreach` and other loop macros are not supported; write `loop`"
        }
        "box" | "flow" => "a box inside a function is not supported; declare it at the top level",
        _ => return None,
    })
}

/// The feature that caused the syntax error at `fault`, and its offset.
/// The item starts at `item`, and `open` are the entries that hold the fault.
pub(super) fn feature(
    tree: &Tree,
    open: &[usize],
    item: usize,
    fault: usize,
) -> Option<(&'static str, usize)> {
    let (before, rest) = tree.text.split_at(fault);
    let token = token_at(rest);
    let next_token = token_at(rest[token.len()..].trim_start());
    let inside = open.last().map(|&entry| (tree.entries[entry].rule, tree.entries[entry].start as usize));
    let static_block = "`static { … }` blocks are not supported";
    let message = match (token, inside) {
        ("for", _) => word(token)?,
        ("static", _) if next_token == "box" => word(next_token)?,
        ("static", _) if next_token == "{" => static_block,
        ("+", _) if before.ends_with('+') => "`++` is not supported; write `i += 1`",
        ("..", _) => "a range is not a value; it stands only in `loop i in a..b { … }`",
        ("{" | ")", Some((Rule::range, _))) => {
            "a loop over a collection is not supported; write `loop i in 0..xs.length() { … }`"
        }
        (":", Some((Rule::box_declaration, _))) => "`box C : P` is not supported; write `box C from P`",
        ("[", Some((Rule::arms, _))) => "array patterns are not supported",
        ("{" | "%{", Some((Rule::arms, _))) => "map patterns are not supported",
        (_, Some((Rule::block_property, start))) if before[..start].trim_end().ends_with("static") => {
            return Some((static_block, start));
        }
        (_, Some((Rule::then_value, start))) if is_postfix(&tree.text, start) => {
            return Some(("postfix `?` is not supported", start));
        }
        _ => return keyword_read_as_name(tree, item),
    };
    Some((message, fault))
}

/// Whether the `?` clings to what is before it and nothing follows it.
fn is_postfix(text: &str, at: usize) -> bool {
    let next = text[at + 1..].trim_start_matches([' ', '\t']).chars().next();
    !text[..at].ends_with(char::is_whitespace)
        && matches!(next, None | Some('\n' | ')' | ']' | '}' | ',' | ';'))
}

/// In `box B { … }` inside a function the grammar sees two names and a block, and fails further on.
fn keyword_read_as_name(tree: &Tree, item: usize) -> Option<(&'static str, usize)> {
    let line_start = tree.text[..item].rfind('\n').unwrap_or(0);
    let entries = tree.entries.iter().rev().take_while(|entry| entry.start as usize >= line_start);
    entries.filter(|entry| entry.rule == Rule::variable).find_map(|entry| {
        let (start, end) = (entry.start as usize, entry.end as usize);
        let message = word(tree.text.get(start..end)?)?;
        let next = tree.text[end..].strip_prefix(' ')?.chars().next()?;
        (next.is_alphanumeric() || next == '"').then_some((message, start))
    })
}
