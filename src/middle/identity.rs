//! Parses the algebraic identities on first use. `passes/mir/identities.ron` holds and explains them.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::ir::op::{Kind, Literal, Op, Operand};

pub struct Identity {
    pub from: Term,
    pub to: Term,
}

pub enum Term {
    Literal(Literal),
    /// With its index in the [`Bindings`].
    Variable(usize, Constraint),
    Apply(Op, Vec<Term>),
}

#[derive(Clone, Copy)]
pub enum Constraint {
    Any,
    Kind(Kind),
    Constant(Kind),
}

pub type Bindings = [Option<Operand>; 3];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    from: String,
    to: String,
}

/// The identities, indexed by the [`group`] of their outermost operation.
static RULES: LazyLock<Vec<Vec<Identity>>> = LazyLock::new(|| {
    let written: Vec<Written> =
        ron::from_str(include_str!("../../passes/mir/identities.ron")).expect("bad identities.ron");
    let mut groups = Vec::new();
    for rule in written {
        let mut variables = Vec::new();
        let (Some(from @ Term::Apply(op, _)), Some(to)) =
            (parse(&rule.from, &mut variables), parse(&rule.to, &mut variables))
        else {
            panic!("bad rule in identities.ron: {}", rule.from)
        };
        let group = group(op).expect("only operators are parsed");
        groups.resize_with(groups.len().max(group + 1), Vec::new);
        groups[group].push(Identity { from, to });
    }
    groups
});

fn group(op: Op) -> Option<usize> {
    match op {
        Op::Truth => Some(0),
        Op::Unary(_) => Some(1),
        Op::Binary(op) => Some(2 + op as usize),
        _ => None,
    }
}

/// The rules that may match this operation.
pub fn rules_for(op: Op) -> &'static [Identity] {
    group(op).and_then(|group| RULES.get(group)).map_or(&[], Vec::as_slice)
}

/// Each operation has a fixed number of operands, so brackets are only for the reader.
fn parse<'t>(text: &'t str, variables: &mut Vec<&'t str>) -> Option<Term> {
    let mut words = text.split([' ', '(', ')']).filter(|word| !word.is_empty());
    term(&mut words, variables).filter(|_| words.next().is_none())
}

fn term<'t>(words: &mut impl Iterator<Item = &'t str>, variables: &mut Vec<&'t str>) -> Option<Term> {
    let word = words.next()?;
    let operator = word.parse().map(|op| (Op::Binary(op), 2)).or(word.parse().map(|op| (Op::Unary(op), 1)));
    if let Some((op, count)) = operator.ok().or((word == "truth").then_some((Op::Truth, 1))) {
        return Some(Term::Apply(op, (0..count).map(|_| term(words, variables)).collect::<Option<_>>()?));
    }
    let number = word.parse().map(Literal::Int).ok().or(word.parse().map(Literal::float).ok());
    let text = || Some(Literal::string(word.strip_prefix('"')?.strip_suffix('"')?));
    if let Some(literal) = number.or(word.parse().map(Literal::Bool).ok()).or_else(text) {
        return Some(Term::Literal(literal));
    }
    let (name, constraint) = match word.split_once(':') {
        None => (word, Constraint::Any),
        Some((name, "const")) => (name, Constraint::Constant(Kind::Int)),
        Some((name, "float_const")) => (name, Constraint::Constant(Kind::Float)),
        Some((name, kind)) => (name, Constraint::Kind(kind.parse().ok()?)),
    };
    if !variables.contains(&name) {
        variables.push(name);
    }
    Some(Term::Variable(variables.iter().position(|&known| known == name)?, constraint))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{ir::types::Type, middle::analysis::results};

    /// `None` if the term fails, and `Err` if a variable's value does not meet its constraint.
    fn evaluate(term: &Term, values: [Literal; 3]) -> Result<Option<Literal>, ()> {
        match *term {
            Term::Literal(literal) => Ok(Some(literal)),
            Term::Variable(index, constraint) => {
                let kind = match constraint {
                    Constraint::Any => Type::ANY,
                    Constraint::Kind(kind) | Constraint::Constant(kind) => Type::of(kind),
                };
                kind.covers(Type::of_literal(values[index])).then_some(Some(values[index])).ok_or(())
            }
            Term::Apply(op, ref terms) => {
                let operands =
                    terms.iter().map(|term| evaluate(term, values)).collect::<Result<Vec<_>, _>>()?;
                let operands: Option<Vec<_>> =
                    operands.into_iter().map(|it| it.map(Operand::Const)).collect();
                Ok(operands.and_then(|operands| results::constant(op, &operands)))
            }
        }
    }

    #[test]
    fn every_identity_holds() {
        let integers = [0, 1, -1, 2, 7, -13, i64::MAX, i64::MIN].map(Literal::Int);
        let floats = [0.0, -0.0, 1.5, 5e-324, f64::INFINITY, f64::NAN].map(Literal::float);
        let others = [
            Literal::Null,
            Literal::Bool(true),
            Literal::Bool(false),
            Literal::string(""),
            Literal::string("é"),
        ];
        let samples = [&integers[..], &floats, &others].concat();
        let count = samples.len();
        for (number, rule) in RULES.iter().flatten().enumerate() {
            let mut matched = 0;
            for choice in 0..count.pow(3) {
                let values = [1, count, count * count].map(|weight| samples[choice / weight % count]);
                let Ok(before) = evaluate(&rule.from, values) else { continue };
                let after = evaluate(&rule.to, values).unwrap();
                // Compared as text, since no program can tell one NaN from another.
                assert!(
                    before.is_some() && before.map(|it| it.to_string()) == after.map(|it| it.to_string()),
                    "rule {number} on {values:?}"
                );
                matched += 1;
            }
            assert!(matched > 0, "rule {number} matches nothing");
        }
    }
}
