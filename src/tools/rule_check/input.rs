//! The value of one slot.

use std::fmt;

use super::{scaffold::function_maker, slots::Needs};
use crate::{
    base::{source::Span, symbol::Symbol},
    ir::{
        declarations::BoxId,
        op::{Literal, Op},
        steptree::Expr,
    },
};

/// How long a chain of slots that refer to one another is followed.
const MAX_REFERENCES: usize = 3;
/// Where the elements that pad a long array or map start, away from the usual small values.
pub const FIRST_PADDING: usize = 100;

#[derive(Clone, PartialEq)]
pub enum Input {
    Plain(Literal),
    /// `before`, then `count` copies of `unit`, then `after`.
    LongText {
        before: Symbol,
        unit: Symbol,
        count: usize,
        after: Symbol,
    },
    /// So many Integers of padding, then the elements.
    Array(usize, Vec<Input>),
    Map(usize, Vec<(Symbol, Input)>),
    /// A box that logs its calls and gives these answers in turn.
    Probe(Vec<Input>),
    /// A probe on which `fini` has been called.
    Finalised,
    /// A probe as a function of so many parameters.
    Function(usize, Vec<Input>),
    /// The very value of another slot.
    Same(Symbol),
    /// The size of one slot, less that of another, plus `offset`. The size of an Integer is its value. Keeping
    /// the relation lets a bound follow a text that changes.
    Near {
        to: Symbol,
        less: Option<Symbol>,
        offset: i64,
    },
}

impl Input {
    pub fn int(value: i64) -> Input {
        Input::Plain(Literal::Int(value))
    }

    pub fn text(value: &str) -> Input {
        Input::Plain(Literal::string(value))
    }

    pub fn is_probe(&self) -> bool {
        match self {
            Input::Array(_, elements) => elements.iter().any(Input::is_probe),
            Input::Map(_, entries) => entries.iter().any(|(_, value)| value.is_probe()),
            other => matches!(other, Input::Probe(_) | Input::Finalised | Input::Function(..)),
        }
    }

    /// Whether no number in it is further from 0 than `limit`.
    pub fn is_within(&self, limit: u64) -> bool {
        let all = |items: &[Input]| items.iter().all(|item| item.is_within(limit));
        match self {
            Input::Plain(Literal::Int(value)) => value.unsigned_abs() <= limit,
            Input::Plain(Literal::Float(bits)) => f64::from_bits(*bits).abs() <= limit as f64,
            Input::LongText { .. } | Input::Array(1.., _) | Input::Map(1.., _) => false,
            Input::Array(_, items) | Input::Probe(items) | Input::Function(_, items) => all(items),
            Input::Map(_, entries) => entries.iter().all(|(_, value)| value.is_within(limit)),
            _ => true,
        }
    }

    /// Visits each String value in it.
    pub fn for_each_text(&self, visit: &mut impl FnMut(Symbol)) {
        match self {
            Input::Plain(Literal::Str(text)) => visit(*text),
            &Input::LongText { before, unit, after, .. } => [before, unit, after].into_iter().for_each(visit),
            Input::Array(_, items) | Input::Probe(items) | Input::Function(_, items) => {
                items.iter().for_each(|item| item.for_each_text(visit))
            }
            Input::Map(_, entries) => entries.iter().for_each(|(_, value)| value.for_each_text(visit)),
            _ => {}
        }
    }

    /// A copy with each of those changed.
    pub fn with_texts(&self, change: &impl Fn(Symbol) -> Symbol) -> Input {
        let all = |items: &[Input]| items.iter().map(|item| item.with_texts(change)).collect();
        match self {
            Input::Plain(Literal::Str(text)) => Input::Plain(Literal::Str(change(*text))),
            &Input::LongText { before, unit, count, after } => {
                Input::LongText { before: change(before), unit: change(unit), count, after: change(after) }
            }
            Input::Array(count, elements) => Input::Array(*count, all(elements)),
            Input::Map(count, entries) => {
                Input::Map(*count, entries.iter().map(|(key, it)| (*key, it.with_texts(change))).collect())
            }
            Input::Probe(answers) => Input::Probe(all(answers)),
            Input::Function(arity, answers) => Input::Function(*arity, all(answers)),
            other => other.clone(),
        }
    }

    /// Code that makes the value, which must be settled and no alias. A probe is called `name` in its log.
    pub fn to_expr(&self, name: Symbol, probe: BoxId) -> Expr {
        let literal = |literal| Expr::literal(literal, Span::NONE);
        let op = |op, operands: Vec<Expr>| Expr::op(op, operands, Span::NONE);
        let padding = |count: usize| (FIRST_PADDING..FIRST_PADDING + count).map(|it| it as i64);
        let array = |count, elements: &[Input]| {
            let padding = padding(count).map(|it| literal(Literal::Int(it)));
            op(Op::NewArray, padding.chain(elements.iter().map(|it| it.to_expr(name, probe))).collect())
        };
        let new_probe = |answers| op(Op::New(probe), vec![literal(Literal::Str(name)), array(0, answers)]);
        match self {
            Input::Plain(value) => literal(*value),
            Input::LongText { before, unit, count, after } => {
                literal(Literal::string(&format!("{before}{}{after}", unit.as_str().repeat(*count))))
            }
            Input::Array(count, elements) => array(*count, elements),
            Input::Map(count, entries) => {
                let padding = padding(*count)
                    .map(|it| [Literal::string(&it.to_string()), Literal::Int(it)].map(literal));
                let entries =
                    entries.iter().map(|(key, it)| [literal(Literal::Str(*key)), it.to_expr(name, probe)]);
                op(Op::NewMap, padding.chain(entries).flatten().collect())
            }
            Input::Probe(answers) => new_probe(answers),
            Input::Finalised => new_probe(&[Input::int(0)]),
            Input::Function(arity, answers) => {
                op(Op::call_method(function_maker(*arity)), vec![new_probe(answers)])
            }
            Input::Same(_) | Input::Near { .. } => unreachable!("`settle` and the caller deal with these"),
        }
    }

    /// The same as source text. Long values call the functions that the witness declares.
    pub fn to_source(&self, name: Symbol) -> String {
        let list = |items: &[Input]| Vec::from_iter(items.iter().map(|it| it.to_source(name))).join(", ");
        let new_probe = |answers| format!("new Probe(\"{name}\", [{}])", list(answers));
        let quoted = |text: &Symbol| Literal::Str(*text);
        match self {
            Input::Plain(literal) => Source(*literal).to_string(),
            Input::LongText { before, unit, count, after } => {
                format!("{} + copies({}, {count}) + {}", quoted(before), quoted(unit), quoted(after))
            }
            Input::Array(0, elements) => format!("[{}]", list(elements)),
            Input::Array(count, elements) => format!("long_array({count}, [{}])", list(elements)),
            Input::Map(count, entries) => {
                let entries =
                    entries.iter().map(|(key, it)| format!("{} => {}", quoted(key), it.to_source(name)));
                let map = format!("%{{{}}}", Vec::from_iter(entries).join(", "));
                if *count == 0 { map } else { format!("long_map({count}, {map})") }
            }
            Input::Probe(answers) => new_probe(answers),
            Input::Finalised => new_probe(&[Input::int(0)]),
            Input::Function(arity, answers) => format!("{}.{}()", new_probe(answers), function_maker(*arity)),
            Input::Same(_) | Input::Near { .. } => unreachable!("`settle` and the caller deal with these"),
        }
    }
}

/// A constant as a program can write it.
struct Source(Literal);

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0 {
            Literal::Int(i64::MIN) => write!(f, "{} - 1", i64::MIN + 1),
            Literal::Float(bits) if f64::from_bits(bits).is_nan() => f.write_str("new MathBox().sqrt(-1)"),
            other => other.fmt(f),
        }
    }
}

/// Works out each `Near`. A `Same` stays only if it names an object that is no alias itself.
pub fn settle(inputs: &[Input], needs: &Needs) -> Vec<Input> {
    let settled = |input: &Input| match input {
        Input::Near { .. } => Input::int(size(input, inputs, needs, MAX_REFERENCES)),
        Input::Same(name) => match needs.find(*name).map(|index| &inputs[index]) {
            Some(Input::Same(_)) | None => Input::Array(0, Vec::new()),
            Some(plain @ Input::Plain(_)) => plain.clone(),
            Some(near @ Input::Near { .. }) => Input::int(size(near, inputs, needs, MAX_REFERENCES)),
            Some(_) => input.clone(),
        },
        _ => input.clone(),
    };
    inputs.iter().map(settled).collect()
}

fn size(input: &Input, inputs: &[Input], needs: &Needs, references: usize) -> i64 {
    let size_of = |name: &Symbol| match (needs.find(*name), references) {
        (Some(index), 1..) => size(&inputs[index], inputs, needs, references - 1),
        _ => 0,
    };
    let length = |text: &Symbol| text.as_str().chars().count();
    match input {
        Input::Plain(Literal::Int(value)) => *value,
        Input::Plain(Literal::Str(text)) => length(text) as i64,
        Input::LongText { before, unit, count, after } => {
            (length(before) + length(unit) * count + length(after)) as i64
        }
        Input::Array(count, elements) => (count + elements.len()) as i64,
        Input::Map(count, entries) => (count + entries.len()) as i64,
        Input::Same(name) => size_of(name),
        Input::Near { to, less, offset } => {
            size_of(to).wrapping_sub(less.as_ref().map_or(0, size_of)).wrapping_add(*offset)
        }
        _ => 0,
    }
}
