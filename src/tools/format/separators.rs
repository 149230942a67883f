//! Places commas and semicolons, and drops those that say nothing.

use super::tokens::{Kind, Token};
use crate::front::syntax::Rule;

/// A separator that starts a line goes to the end of the code before it.
pub fn move_to_line_ends(tokens: &mut [Token]) {
    for index in 0..tokens.len() {
        if let [token, next, ..] = &mut tokens[index..]
            && token.kind == Kind::Separator
            && token.is_on_new_line()
        {
            hand_on(token, next);
        }
    }
}

/// Gives the line breaks and comments before a token to the next one.
fn hand_on<'a>(token: &mut Token<'a>, next: &mut Token<'a>) {
    *next.first_breaks() = std::mem::take(&mut token.breaks).max(*next.first_breaks());
    token.comments.append(&mut next.comments);
    next.comments = std::mem::take(&mut token.comments);
}

pub fn drop_redundant(tokens: &mut Vec<Token>) {
    drop_where(tokens, |before, _, _| matches!(before, None | Some(Kind::Open | Kind::Separator)));
    drop_where(tokens, |_, separator, next| {
        // Where commas make a list, the author may end each line with one.
        let is_of_list = separator.text == "," && separator.rule != Rule::members;
        match next.kind {
            _ if next.is_on_new_line() && is_of_list => false,
            Kind::Close | Kind::End => true,
            // A line that starts with `-` would go on with the one above it.
            _ => next.is_on_new_line() && next.text != "-",
        }
    });
}

/// `is_redundant` is given the kind of the last token that stays, a separator, and the token after that.
fn drop_where(tokens: &mut Vec<Token>, is_redundant: impl Fn(Option<Kind>, &Token, &Token) -> bool) {
    let mut kept: usize = 0;
    for index in 0..tokens.len() {
        let before = kept.checked_sub(1).map(|last| tokens[last].kind);
        match &mut tokens[index..] {
            [token, next, ..] if token.kind == Kind::Separator && is_redundant(before, token, next) => {
                hand_on(token, next)
            }
            _ => {
                tokens.swap(kept, index);
                kept += 1;
            }
        }
    }
    tokens.truncate(kept);
}
