//! Inputs that keep a loop going for many rounds.

use super::{dice::Dice, input::Input, slots::Needs};
use crate::{base::symbol::Symbol, ir::op::Literal};

/// The size at which stretches are tried out, to find those that lengthen the run.
pub const TRIAL_SIZE: usize = 40;
/// Just past the sizes of common buffers and counters.
const USUAL_SIZES: [usize; 4] = [300, 1_100, 9_000, 100_003];
const MAX_OWN_CONSTANTS: usize = 6;

/// One way to make an input larger. The same `seed` makes the same choices at any size.
pub struct Stretch {
    pub base: Vec<Input>,
    pub seed: u64,
}

impl Stretch {
    pub fn to(&self, size: usize) -> Vec<Input> {
        let mut dice = Dice(self.seed);
        let stretch = |input: &Input| match input {
            Input::Plain(Literal::Int(_)) | Input::Near { .. } if dice.chance(35) => {
                Input::int(if dice.chance(85) { size as i64 } else { -(size as i64) })
            }
            Input::Plain(Literal::Str(text)) if dice.chance(65) => long_text(text.as_str(), size, &mut dice),
            Input::Array(_, elements) if dice.chance(65) => Input::Array(size, elements.clone()),
            Input::Map(_, entries) if dice.chance(65) => Input::Map(size, entries.clone()),
            _ => input.clone(),
        };
        self.base.iter().map(stretch).collect()
    }
}

/// Repeats one or two of its characters where they stand.
fn long_text(text: &str, size: usize, dice: &mut Dice) -> Input {
    let characters: Vec<char> = if text.is_empty() { vec!['a'] } else { text.chars().collect() };
    let start = dice.below(characters.len());
    let end = characters.len().min(start + dice.pick(&[1, 1, 2]));
    let [before, unit, after] = [0..start, start..end, end..characters.len()]
        .map(|range| Symbol::new(&String::from_iter(&characters[range])));
    Input::LongText { before, unit, count: size.div_ceil(end - start), after }
}

/// The usual sizes, and those round the constants of the loop and its rewrite. None is above `limit`.
pub fn sizes(needs: &Needs, limit: usize) -> Vec<usize> {
    let numbers = needs.numbers.iter().map(|number| number.unsigned_abs() as usize);
    let constants = numbers.chain(needs.texts.iter().map(|text| text.chars().count()));
    let constants = constants.filter(|size| (12..limit).contains(size)).take(MAX_OWN_CONSTANTS);
    let own = constants.flat_map(|size| [size - 1, size, size + 1, size + 20]);
    let mut sizes: Vec<usize> = own.chain(USUAL_SIZES).filter(|&size| size <= limit).collect();
    sizes.sort_unstable();
    sizes.dedup();
    sizes
}
