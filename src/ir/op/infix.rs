//! The infix operators, and how tightly each binds.

use super::BinaryOp::{self, *};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Infix {
    Binary(BinaryOp),
    And,
    Or,
    Coalesce,
}

/// Each operator's spellings and level. All associate to the left.
const OPERATORS: [(Infix, &[&str], u8); 19] = [
    (Infix::Binary(Mul), &["*"], 3),
    (Infix::Binary(Div), &["/"], 3),
    (Infix::Binary(Rem), &["%"], 3),
    (Infix::Binary(Shl), &["<<"], 4),
    (Infix::Binary(Shr), &[">>"], 4),
    (Infix::Binary(Add), &["+"], 5),
    (Infix::Binary(Sub), &["-"], 5),
    (Infix::Binary(Lt), &["<"], 6),
    (Infix::Binary(Le), &["<="], 6),
    (Infix::Binary(Gt), &[">"], 6),
    (Infix::Binary(Ge), &[">="], 6),
    (Infix::Binary(Eq), &["=="], 7),
    (Infix::Binary(Ne), &["!="], 7),
    (Infix::Binary(BitAnd), &["&"], 8),
    (Infix::Binary(BitXor), &["^"], 9),
    (Infix::Binary(BitOr), &["|"], 10),
    (Infix::And, &["&&", "and"], 11),
    (Infix::Or, &["||", "or"], 12),
    (Infix::Coalesce, &["??"], 13),
];

impl Infix {
    /// The levels of the forms on either side of the table. `?:` is the loosest.
    pub const POSTFIX_LEVEL: u8 = 1;
    pub const PREFIX_LEVEL: u8 = 2;
    pub const LOOSEST_LEVEL: u8 = 14;

    /// The operator of that spelling, with its [level](Infix::level).
    pub fn spelled(text: &str) -> Option<(Infix, u8)> {
        OPERATORS
            .iter()
            .find(|(_, spellings, _)| spellings.contains(&text))
            .map(|&(infix, _, level)| (infix, level))
    }

    fn row(self) -> (&'static str, u8) {
        let &(_, spellings, level) =
            OPERATORS.iter().find(|row| row.0 == self).expect("each operator has a row");
        (spellings[0], level)
    }

    pub fn symbol(self) -> &'static str {
        self.row().0
    }

    /// A lower level binds more tightly. The numbers are those of the language reference.
    pub fn level(self) -> u8 {
        self.row().1
    }
}
