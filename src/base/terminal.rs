//! Users' text made safe to show on a terminal.

use std::fmt::{self, Write};

/// Shows control characters as escapes such as `\u{1b}`, so that text cannot move the cursor, change the
/// colours, turn the direction of writing or pass for another line.
pub struct Visible<T>(pub T);

impl<T: fmt::Display> fmt::Display for Visible<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.to_string().chars().try_for_each(|character| {
            if acts_on_terminal(character) {
                write!(f, "{}", character.escape_default())
            } else {
                f.write_char(character)
            }
        })
    }
}

/// As [`Visible`], but the text keeps its lines and tabs.
pub fn visible_lines(text: &str) -> String {
    let is_layout = |character| matches!(character, '\n' | '\t');
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if acts_on_terminal(character) && !is_layout(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

fn acts_on_terminal(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
