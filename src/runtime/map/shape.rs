//! Shapes: the lists of keys that records share.
//!
//! A shape's keys are interned, so they are never freed and have one address each. Most are names or literals of the
//! program. Another key, such as a column's name in a file, is interned once it recurs in the same place.

use std::cell::OnceCell;

use rustc_hash::FxHashMap;

use super::Key;
use crate::{
    base::symbol::Symbol,
    runtime::{Str, Value},
};

pub const MOST_SHAPES: usize = 1 << 13;
pub(super) const MOST_KEYS: usize = 32;
/// A map that is filled with computed keys may take them in any order, and make a shape for each prefix. This leaves
/// most shapes to the records that the source spells out.
const MOST_COMPUTED_SHAPES: usize = MOST_SHAPES / 4;
/// The keys of dictionaries recur too, so they get only a part of that share. It also bounds the text that is kept.
const MOST_INTERNED_KEYS: usize = MOST_COMPUTED_SHAPES / 2;
const LONGEST_INTERNED_KEY: usize = 64;
const SIGHTINGS: usize = 256;
/// A shape with more keys gets an index.
const MOST_SEARCHED: usize = 8;
const BUCKETS: usize = 4 * MOST_KEYS;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct ShapeId(u16);

impl ShapeId {
    /// Stands for no shape: the map is a [`super::table::Table`].
    pub const TABLE: ShapeId = ShapeId(0);
    pub const EMPTY: ShapeId = ShapeId(1);

    pub fn index(self) -> usize {
        self.0.into()
    }
}

/// Whether the program's text has the key at the place that stores it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum KeySource {
    Written,
    Computed,
}

#[derive(Default)]
struct Shape {
    /// A key's index is its slot.
    keys: Vec<Value>,
    /// Open-addressed; each bucket is 0 or a slot + 1.
    index: OnceCell<Box<[u8; BUCKETS]>>,
    /// The successor that was last asked for, and its last key.
    latest: Option<(Value, ShapeId)>,
}

pub struct Shapes {
    all: Vec<Shape>,
    /// By the added key's two words.
    successors: FxHashMap<(ShapeId, u64, u64), ShapeId>,
    /// By the removed slot. `None` if such a map must be a table.
    remainders: FxHashMap<(ShapeId, usize), Option<ShapeId>>,
    computed_count: usize,
    interned_count: usize,
    /// The hashes of shapes with a key that is not interned, as they were lately asked for.
    sightings: Box<[u32; SIGHTINGS]>,
}

impl Default for Shapes {
    fn default() -> Self {
        Shapes {
            all: vec![Shape::default(), Shape::default()],
            successors: FxHashMap::default(),
            remainders: FxHashMap::default(),
            computed_count: 0,
            interned_count: 0,
            sightings: Box::new([0; SIGHTINGS]),
        }
    }
}

impl Shapes {
    pub(super) fn keys(&self, shape: ShapeId) -> &[Value] {
        &self.all[shape.index()].keys
    }

    #[inline]
    pub fn slot(&self, shape: ShapeId, key: Key) -> Option<usize> {
        let shape = &self.all[shape.index()];
        if shape.keys.len() <= MOST_SEARCHED {
            shape.keys.iter().position(|&stored| key.matches(stored))
        } else {
            shape.indexed_slot(key)
        }
    }

    /// The shape with one more key, which this one lacks. `None` if such a map must be a table.
    #[inline]
    pub(super) fn with_key(&mut self, shape: ShapeId, key: Key, source: KeySource) -> Option<ShapeId> {
        match self.all[shape.index()].latest {
            Some((added, successor)) if key.matches(added) => Some(successor),
            _ => self.find_successor(shape, key, source),
        }
    }

    #[inline(never)]
    fn find_successor(&mut self, shape: ShapeId, key: Key, source: KeySource) -> Option<ShapeId> {
        let (text, count) = (key.0.as_str()?, self.keys(shape).len());
        let words = |key: Value| (shape, key.meta(), key.bits());
        let (key, successor) = match self.successors.get(&words(key.0)) {
            Some(&known) => (key.0, known),
            None => {
                let key = Str::from(
                    Symbol::existing(text.text()).or_else(|| self.intern_if_recurring(shape, text))?,
                )
                .value();
                if !self.successors.contains_key(&words(key)) {
                    let is_allowed =
                        source == KeySource::Written || self.computed_count < MOST_COMPUTED_SHAPES;
                    (is_allowed && count < MOST_KEYS && self.all.len() < MOST_SHAPES).then_some(())?;
                    self.computed_count += usize::from(source == KeySource::Computed);
                    self.successors.insert(words(key), ShapeId(self.all.len() as u16));
                    self.all.push(Shape { keys: [self.keys(shape), &[key]].concat(), ..Shape::default() });
                }
                (key, self.successors[&words(key)])
            }
        };
        self.all[shape.index()].latest = Some((key, successor));
        Some(successor)
    }

    fn intern_if_recurring(&mut self, shape: ShapeId, key: Str) -> Option<Symbol> {
        (self.interned_count < MOST_INTERNED_KEYS && key.byte_length() <= LONGEST_INTERNED_KEY)
            .then_some(())?;
        let hash = Key(key.value()).hash().wrapping_add(shape.0.into());
        (std::mem::replace(&mut self.sightings[hash as usize % SIGHTINGS], hash) == hash).then_some(())?;
        self.interned_count += 1;
        Some(Symbol::new(key.text()))
    }

    /// The shape that is left when a slot is removed, and the later ones move up.
    pub(super) fn without_slot(&mut self, shape: ShapeId, slot: usize) -> Option<ShapeId> {
        if let Some(&known) = self.remainders.get(&(shape, slot)) {
            return known;
        }
        let mut keys = self.keys(shape).to_vec();
        keys.remove(slot);
        let left = keys
            .into_iter()
            .try_fold(ShapeId::EMPTY, |left, key| self.with_key(left, Key(key), KeySource::Computed));
        *self.remainders.entry((shape, slot)).or_insert(left)
    }

    /// The shape of a literal with these keys, if it has one and they all differ.
    pub fn of_literal(&mut self, keys: impl IntoIterator<Item = Key>) -> Option<ShapeId> {
        keys.into_iter().try_fold(ShapeId::EMPTY, |shape, key| {
            self.slot(shape, key).is_none().then(|| self.with_key(shape, key, KeySource::Written))?
        })
    }
}

impl Shape {
    #[inline(never)]
    fn indexed_slot(&self, key: Key) -> Option<usize> {
        let buckets_from = |key: Key| (key.hash() as usize..).map(|at| at % BUCKETS);
        let index = self.index.get_or_init(|| {
            let mut index = Box::new([0; BUCKETS]);
            for (&key, entry) in self.keys.iter().zip(1..) {
                let free = buckets_from(Key(key)).find(|&at| index[at] == 0);
                index[free.expect("most buckets are free")] = entry;
            }
            index
        });
        let mut slots = buckets_from(key).map_while(|at| usize::from(index[at]).checked_sub(1));
        slots.find(|&slot| key.matches(self.keys[slot]))
    }
}
