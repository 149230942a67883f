//! All the small inputs of a loop: short texts and arrays, every position round their ends, and the extremes.

use std::fmt;

use super::{
    input::Input,
    slots::{Needs, Usage},
};
use crate::ir::op::Literal;

const MAX_LENGTH: usize = 5;
const MAX_OWN_CHARACTERS: usize = 3;

pub struct SmallCases {
    /// The values of each slot.
    domains: Vec<Vec<Input>>,
    pub extent: Extent,
}

/// What "small" came to, within the budget.
#[derive(Clone, Default)]
pub struct Extent {
    pub length: usize,
    /// Empty if no slot is a text.
    alphabet: String,
    has_arrays: bool,
}

impl SmallCases {
    /// The slots that steer nothing keep their value in `base`. `None` if even the shortest cases are too many.
    pub fn new(needs: &Needs, base: &[Input], budget: usize) -> Option<SmallCases> {
        let alphabet = alphabet(needs);
        let has =
            |wanted: &[Usage]| needs.slots.iter().any(|slot| slot.steers && wanted.contains(&slot.usage));
        let of_length = |length| {
            let domain = |(slot, held): (usize, &Input)| {
                domain(needs, slot, length, &alphabet).unwrap_or_else(|| vec![held.clone()])
            };
            let alphabet = if has(&[Usage::Text, Usage::Sized]) { alphabet.clone() } else { String::new() };
            let extent = Extent { length, alphabet, has_arrays: has(&[Usage::Array]) };
            SmallCases { domains: base.iter().enumerate().map(domain).collect(), extent }
        };
        (0..=MAX_LENGTH).map(of_length).take_while(|cases| cases.count() <= budget).last()
    }

    pub fn count(&self) -> usize {
        self.domains.iter().fold(1, |count, domain| count.saturating_mul(domain.len()))
    }

    pub fn case(&self, mut index: usize) -> Vec<Input> {
        let next = |domain: &Vec<Input>| {
            let value = domain[index % domain.len()].clone();
            index /= domain.len();
            value
        };
        self.domains.iter().map(next).collect()
    }
}

/// The first characters that the code names, and one that it does not, which is not ASCII.
fn alphabet(needs: &Needs) -> String {
    let mut alphabet = Vec::new();
    for character in needs.texts.iter().flat_map(|text| text.chars()) {
        if !alphabet.contains(&character) && alphabet.len() < MAX_OWN_CHARACTERS {
            alphabet.push(character);
        }
    }
    if alphabet.is_empty() {
        alphabet.push('a');
    }
    alphabet.extend(['é', '語'].into_iter().find(|it| !alphabet.contains(it)));
    alphabet.into_iter().collect()
}

fn domain(needs: &Needs, slot: usize, length: usize, alphabet: &str) -> Option<Vec<Input>> {
    let earlier_arrays = needs.slots[..slot].iter().filter(|slot| slot.usage == Usage::Array);
    Some(match needs.slots[slot].usage {
        _ if !needs.slots[slot].steers => return None,
        Usage::Number => {
            (-2..=length as i64 + 1).chain([i64::MIN, i64::MAX - 1, i64::MAX]).map(Input::int).collect()
        }
        Usage::Flag => [false, true].map(|flag| Input::Plain(Literal::Bool(flag))).into(),
        Usage::Text | Usage::Sized => {
            let texts = sequences(&Vec::from_iter(alphabet.chars()), length).into_iter();
            texts.map(|text| Input::text(&String::from_iter(text))).collect()
        }
        Usage::Array => {
            let arrays = sequences(&[0, 1].map(Input::int), length).into_iter().map(|it| Input::Array(0, it));
            arrays.chain(earlier_arrays.map(|slot| Input::Same(slot.name))).collect()
        }
        _ => return None,
    })
}

/// Every sequence of up to `length` items, shortest first.
fn sequences<T: Clone>(items: &[T], length: usize) -> Vec<Vec<T>> {
    let (mut all, mut next) = (vec![Vec::new()], 0);
    while all[next].len() < length {
        let shorter = all[next].clone();
        all.extend(items.iter().map(|item| [&shorter[..], std::slice::from_ref(item)].concat()));
        next += 1;
    }
    all
}

impl fmt::Display for Extent {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Extent { length, alphabet, has_arrays } = self;
        if !alphabet.is_empty() {
            write!(f, "all texts over {} to length {length}, ", Literal::string(alphabet))?;
        }
        if *has_arrays {
            write!(f, "all arrays of 0 and 1 to length {length}, ")?;
        }
        write!(f, "all Integers from -2 to {} and the extremes", length + 1)
    }
}
