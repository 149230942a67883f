//! Adds the line breaks that a body needs once it spans lines. An item that spans lines shares them with no other.
//!
//! ```text
//! if a { b             if a {
//!   loop {               b
//!   }  c }       →       loop {
//!                        }
//!                        c
//!                      }
//! ```

use super::tokens::{Kind, Token};

/// A token's index, and the number of line breaks up to it.
#[derive(Clone, Copy)]
struct Place {
    index: usize,
    line: usize,
}

struct Bracket {
    opening: Place,
    is_body: bool,
    latest_item: Option<Place>,
}

pub fn open_up_bodies(tokens: &mut [Token]) {
    let mut open = vec![Bracket { opening: Place { index: 0, line: 0 }, is_body: true, latest_item: None }];
    let mut line = 0;
    for index in 0..tokens.len() {
        let (kind, starts_item) = (tokens[index].kind, tokens[index].starts_item);
        let here = Place { index, line: line + usize::from(tokens[index].is_on_new_line()) };
        let body = open.last_mut().filter(|bracket| bracket.is_body);
        if let Some(body) = body.filter(|_| starts_item || matches!(kind, Kind::Close | Kind::End)) {
            if let Some(item) = body.latest_item.replace(here).filter(|item| item.line < line) {
                start_line(&mut tokens[item.index..]);
                start_line(&mut tokens[index..]);
            }
            if kind == Kind::Close && body.opening.line < here.line {
                start_line(&mut tokens[body.opening.index + 1..]);
                start_line(&mut tokens[index..]);
            }
        }
        match kind {
            Kind::Open => open.push(Bracket {
                opening: here,
                is_body: tokens[index].is_brace_of_body(),
                latest_item: None,
            }),
            Kind::Close => drop(open.pop()),
            _ => {}
        }
        line = here.line;
    }
}

/// Has the first of the tokens that is no separator start a line.
fn start_line(tokens: &mut [Token]) {
    if let Some(token) = tokens.iter_mut().find(|token| token.kind != Kind::Separator)
        && !token.is_on_new_line()
    {
        token.breaks = 1;
    }
}
