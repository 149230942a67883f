//! Constants.

use std::fmt::{self, Write};

use serde::{Deserialize, Serialize};

use crate::base::symbol::Symbol;

/// Two literals are equal if they are the same constant, which is not the language's `==`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Literal {
    Null,
    Bool(bool),
    Int(i64),
    /// The bits of an `f64`.
    Float(u64),
    Str(Symbol),
}

impl Literal {
    pub fn float(value: f64) -> Literal {
        Literal::Float(value.to_bits())
    }

    pub fn string(text: &str) -> Literal {
        Literal::Str(Symbol::new(text))
    }
}

impl fmt::Display for Literal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Literal::Null => f.write_str("null"),
            Literal::Bool(value) => write!(f, "{value}"),
            Literal::Int(value) => write!(f, "{value}"),
            Literal::Float(bits) => match f64::from_bits(bits) {
                whole if whole.fract() == 0.0 => write!(f, "{whole}.0"),
                value => write!(f, "{value}"),
            },
            Literal::Str(text) => {
                f.write_char('"')?;
                for character in text.as_str().chars() {
                    match character {
                        '"' | '\\' => write!(f, "\\{character}")?,
                        '\n' => f.write_str("\\n")?,
                        '\t' => f.write_str("\\t")?,
                        '\r' => f.write_str("\\r")?,
                        _ if character.is_control() => write!(f, "\\u{:04x}", character as u32)?,
                        _ => f.write_char(character)?,
                    }
                }
                f.write_char('"')
            }
        }
    }
}
