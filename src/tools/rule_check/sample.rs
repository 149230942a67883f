//! Random inputs: mostly of the kind that a slot's uses suggest, sometimes anything.

use super::{
    dice::Dice,
    input::{Input, settle},
    slots::{Needs, Usage},
};
use crate::{base::symbol::Symbol, ir::op::Literal};

#[rustfmt::skip]
const EXTREMES: [i64; 12] = [
    i64::MAX, i64::MAX, i64::MAX - 1, i64::MAX - 2, i64::MAX - 3, i64::MIN, i64::MIN, i64::MIN + 1, 1 << 62, -1 << 62,
    (1 << 53) + 1, 1 << 40,
];
const FLOATS: [f64; 10] = [f64::NAN, f64::NAN, 0.0, -0.0, 0.1, 0.5, 1.0, 2.0, 2.5, 1e17];
const OTHER_CHARACTERS: [&str; 10] = ["a", "a", "b", "x", "0", " ", "é", "語", "😀", "\n"];
/// Those that built-in methods may treat specially.
const RARE_CHARACTERS: [&str; 12] =
    ["\t", "\r", "\0", "\u{7f}", "\u{a0}", "\u{3000}", "A", "ß", "9", "-", "+", "."];
/// Texts on which a built-in method is not the sum of its results on each character: case mappings that change
/// the length or depend on the neighbours, white space beyond ASCII, and numbers that only just parse or do not.
const AWKWARD_TEXTS: [&str; 8] =
    ["ßa", "ΑΣ", "İß", "aΣ ﬁ", "\u{a0}a \u{3000}", "-07", "+1.5", "9223372036854775808"];
const KEYS: [&str; 6] = ["a", "b", "0", "1", "2", "10"];

/// Inputs by the names of their slots, so that they can be carried over to a similar loop.
pub type Named = Vec<(Symbol, Input)>;

pub struct Sampler<'a> {
    needs: &'a Needs,
    pub dice: &'a mut Dice,
    /// Those of the input so far. Later texts borrow from them, so that one is often found in another.
    texts: Vec<&'static str>,
    /// If it is not empty, texts are made of these pieces alone, so that matches repeat and overlap.
    alphabet: Vec<String>,
}

impl<'a> Sampler<'a> {
    pub fn new(needs: &'a Needs, dice: &'a mut Dice) -> Self {
        Sampler { needs, dice, texts: Vec::new(), alphabet: Vec::new() }
    }

    pub fn fresh(&mut self) -> Vec<Input> {
        let is_extreme = self.dice.chance(12);
        if self.dice.chance(25) {
            self.alphabet = vec![self.piece(), self.piece()];
        }
        let mut inputs: Vec<_> =
            (0..self.needs.slots.len()).map(|slot| self.value(slot, is_extreme)).collect();
        if self.dice.chance(40) {
            self.solve_equations(&mut inputs);
        }
        if self.dice.chance(25) && !inputs.is_empty() {
            let slot = self.dice.below(inputs.len());
            inputs[slot] = self.misfit(slot);
        }
        inputs
    }

    fn solve_equations(&self, inputs: &mut [Input]) {
        for (input, slot) in inputs.iter_mut().zip(&self.needs.slots) {
            if let (Usage::Number, Some(solution)) = (slot.usage, &slot.solution) {
                input.clone_from(solution);
            }
        }
    }

    /// Keeps the values of `earlier`, and makes up those that it lacks.
    pub fn carried_over(&mut self, earlier: &Named) -> Vec<Input> {
        let slots = &self.needs.slots;
        for (_, input) in earlier {
            input.for_each_text(&mut |text| self.texts.push(text.as_str()));
        }
        let value = |slot: usize| match earlier.iter().find(|(name, _)| *name == slots[slot].name) {
            // Only a loop that calls a function has the means to make one.
            Some((_, input)) if !matches!(input, Input::Function(..)) => input.clone(),
            _ => self.value(slot, false),
        };
        (0..slots.len()).map(value).collect()
    }

    /// The same, and then changes up to two.
    pub fn like(&mut self, earlier: &Named) -> Vec<Input> {
        let (mut inputs, slots) = (self.carried_over(earlier), &self.needs.slots);
        for _ in 0..self.dice.below(3).min(slots.len()) {
            let (slot, is_extreme) = (self.dice.below(slots.len()), self.dice.chance(15));
            inputs[slot] =
                if self.dice.chance(15) { self.misfit(slot) } else { self.value(slot, is_extreme) };
        }
        inputs
    }

    /// The same, with one Integer as the equal Float, which passes every `Holds` that the Integer did.
    pub fn with_float(&mut self, earlier: &Named) -> Vec<Input> {
        let mut inputs = settle(&self.carried_over(earlier), self.needs);
        let integers = inputs.iter().enumerate().filter_map(|(slot, input)| match input {
            Input::Plain(Literal::Int(value)) => Some((slot, *value)),
            _ => None,
        });
        if let Some((slot, value)) = self.dice.pick_any(&Vec::from_iter(integers)) {
            inputs[slot] = Input::Plain(Literal::float(value as f64));
        }
        inputs
    }

    fn value(&mut self, slot: usize, is_extreme: bool) -> Input {
        let (name, usage) = (self.needs.slots[slot].name, self.needs.slots[slot].usage);
        let may_alias = !matches!(usage, Usage::Number | Usage::Function(_)) && name.as_str() != "me";
        let is_alike = |other| {
            other == usage
                || matches!(
                    (usage, other),
                    (Usage::Sized, Usage::Array | Usage::Map) | (Usage::Array, Usage::Sized | Usage::Map)
                )
        };
        if may_alias
            && self.dice.chance(if usage == Usage::Text { 5 } else { 25 })
            && let Some(other) = self.other_slot(slot, is_alike)
        {
            return Input::Same(other);
        }
        match usage {
            Usage::Number
                if is_extreme
                    && self.dice.chance(25)
                    && let Some(power) = self.power() =>
            {
                power
            }
            Usage::Number if is_extreme => self.extreme(slot),
            Usage::Number => self.integer(slot),
            Usage::Float => Input::Plain(Literal::float(self.dice.pick(&FLOATS))),
            Usage::Flag => Input::Plain(Literal::Bool(self.dice.chance(50))),
            Usage::Sized if self.dice.chance(50) => Input::Array(0, self.elements(0)),
            Usage::Sized | Usage::Text => self.text(),
            Usage::Array => Input::Array(0, self.elements(0)),
            Usage::Map => self.map(),
            Usage::Object => Input::Probe(self.answers()),
            Usage::Function(arity) => Input::Function(arity, self.answers()),
        }
    }

    /// A value that the code may not expect.
    fn misfit(&mut self, slot: usize) -> Input {
        let own = &self.needs.slots[slot];
        match self.dice.below(14) {
            0..3 if own.usage == Usage::Object => Input::Finalised,
            _ if own.name.as_str() == "me" => Input::Probe(self.answers()),
            _ if own.usage == Usage::Object && self.dice.chance(40) => self.map(),
            0..5 => self.oddity(),
            5..8 => Input::Probe(self.answers()),
            8 => self.text(),
            9 => self.small(),
            10 => self.map(),
            11 if let Some(other) = self.other_slot(slot, |_| true) => Input::Same(other),
            _ => Input::Array(0, self.elements(0)),
        }
    }

    fn other_slot(&mut self, own: usize, fits: impl Fn(Usage) -> bool) -> Option<Symbol> {
        let others =
            self.needs.slots.iter().enumerate().filter(|(index, it)| *index != own && fits(it.usage));
        self.dice.pick_any(&Vec::from_iter(others.map(|(_, slot)| slot.name)))
    }

    fn integer(&mut self, slot: usize) -> Input {
        let is_sized = |usage| matches!(usage, Usage::Sized | Usage::Text | Usage::Array | Usage::Map);
        match self.dice.below(100) {
            0..25 => Input::int(0),
            25..55 if let Some(to) = self.other_slot(slot, is_sized) => {
                let less = self.other_slot(slot, is_sized).filter(|&less| less != to && self.dice.chance(50));
                Input::Near { to, less, offset: self.dice.pick(&[0, 0, 0, 0, 0, -1, -1, 1, -2, 2]) }
            }
            55..65 if let Some(to) = self.other_slot(slot, |usage| usage == Usage::Number) => {
                let offset =
                    if self.dice.chance(40) { self.constant() } else { self.dice.below(9) as i64 - 4 };
                Input::Near { to, less: None, offset }
            }
            65..75 => Input::int(self.constant()),
            _ => match self.past_threshold() {
                0 => self.small(),
                size => Input::int(size as i64),
            },
        }
    }

    /// Half the time, a size at or a little past a threshold. Otherwise 0.
    fn past_threshold(&mut self) -> usize {
        let threshold = self.dice.pick_any(&Vec::from_iter(self.needs.thresholds()));
        threshold.filter(|_| self.dice.chance(50)).map_or(0, |size| size + self.dice.below(4))
    }

    fn extreme(&mut self, slot: usize) -> Input {
        match self.dice.below(10) {
            0..4 if let Some(to) = self.other_slot(slot, |usage| usage == Usage::Number) => {
                Input::Near { to, less: None, offset: self.dice.below(9) as i64 - 4 }
            }
            0..7 => Input::int(self.dice.pick(&EXTREMES)),
            7 => Input::int(self.constant()),
            _ => self.integer(slot),
        }
    }

    /// At or beside one of the largest powers of a constant, where a loop that divides by it gains a round.
    fn power(&mut self) -> Option<Input> {
        let bases = Vec::from_iter(self.needs.numbers.iter().copied().filter(|&number| number > 1));
        let base = self.dice.pick_any(&bases)?;
        let exponent = i64::MAX.ilog(base).saturating_sub(self.dice.below(4) as u32);
        Some(Input::int(base.pow(exponent).wrapping_add(self.dice.pick(&[-1, -1, 0, 1]))))
    }

    /// At or beside a constant of the loop or of the rule.
    fn constant(&mut self) -> i64 {
        self.dice.pick_any(&self.needs.numbers).unwrap_or(1).wrapping_add(self.dice.pick(&[-1, 0, 0, 1]))
    }

    fn small(&mut self) -> Input {
        Input::int(if self.dice.chance(40) {
            self.dice.below(3) as i64
        } else {
            self.dice.below(16) as i64 - 3
        })
    }

    fn piece(&mut self) -> String {
        if let Some(piece) = self.dice.pick_any(&self.alphabet) {
            return piece;
        }
        let borrowed = self.dice.pick_any(&self.texts).filter(|_| self.dice.chance(35));
        let text =
            borrowed.or_else(|| self.dice.pick_any(&self.needs.texts).filter(|_| self.dice.chance(70)));
        let Some(text) = text else {
            let index = self.dice.below(4 * RARE_CHARACTERS.len());
            return RARE_CHARACTERS
                .get(index)
                .unwrap_or(&OTHER_CHARACTERS[index % OTHER_CHARACTERS.len()])
                .to_string();
        };
        match self.dice.pick_any(&Vec::from_iter(text.chars())) {
            _ if text.len() < 8 && self.dice.chance(25) => text.to_owned(),
            // A neighbour lies just inside or outside a range.
            Some(code @ '\u{1}'..'\u{7f}') if self.dice.chance(15) => {
                char::from(self.dice.pick(&[code as u8 - 1, code as u8 + 1])).into()
            }
            character => character.into_iter().collect(),
        }
    }

    fn text(&mut self) -> Input {
        let text = Symbol::new(&self.characters());
        self.texts.push(text.as_str());
        Input::Plain(Literal::Str(text))
    }

    fn characters(&mut self) -> String {
        if let Some(whole) = self.dice.pick_any(&self.needs.texts).filter(|_| self.dice.chance(10)) {
            return whole.to_owned();
        }
        if let Some(other) = self.dice.pick_any(&self.texts).filter(|_| self.dice.chance(20)) {
            let start = self.dice.below(other.chars().count().max(1));
            return other.chars().skip(start).take(1 + self.dice.below(3)).collect();
        }
        if self.dice.chance(10) {
            return self.dice.pick(&AWKWARD_TEXTS).to_owned();
        }
        let count = self.dice.pick(&[0, 1, 1, 1, 2, 2, 3, 4, 5, 6, 8, 12]) + self.past_threshold();
        let (mut text, mut piece) = (String::new(), self.piece());
        for _ in 0..count {
            text += &piece;
            if self.dice.chance(65) {
                piece = self.piece();
            }
        }
        text
    }

    fn elements(&mut self, at_least: usize) -> Vec<Input> {
        let count = at_least + self.dice.pick(&[0, 0, 1, 2, 3, 3, 4, 5, 7]) + self.past_threshold();
        let style = self.dice.below(10);
        let element = |_| match style {
            _ if self.dice.chance(2) => Input::Probe(vec![Input::int(1)]),
            _ if self.dice.chance(2) => Input::Array(0, Vec::new()),
            _ if self.dice.chance(if style == 0 { 60 } else { 4 }) => self.oddity(),
            0..7 => self.small(),
            7 => Input::text(&self.piece()),
            _ => Input::text(self.dice.pick(&KEYS)),
        };
        (0..count).map(element).collect()
    }

    fn map(&mut self) -> Input {
        let mut keys = KEYS.map(Symbol::new);
        self.dice.shuffle(&mut keys);
        Input::Map(0, keys.into_iter().zip(self.elements(0)).collect())
    }

    fn answers(&mut self) -> Vec<Input> {
        match self.dice.chance(45) {
            true => (0..=self.dice.below(4)).map(|_| Input::int(self.dice.chance(45).into())).collect(),
            false => self.elements(1),
        }
    }

    fn oddity(&mut self) -> Input {
        let extreme = Literal::Int(self.dice.pick(&EXTREMES));
        let (float, flag) = (Literal::float(self.dice.pick(&FLOATS)), Literal::Bool(self.dice.chance(50)));
        let empty = Literal::string("");
        Input::Plain(self.dice.pick(&[
            Literal::Null,
            Literal::Null,
            float,
            float,
            float,
            flag,
            extreme,
            empty,
        ]))
    }
}
