//! Shapes: the lists of keys that records share.
//!
//! A shape's keys are names or literals of the program, so they are never freed and have one address each.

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
    computed_count: usize,
}

impl Default for Shapes {
    fn default() -> Self {
        Shapes {
            all: vec![Shape::default(), Shape::default()],
            successors: FxHashMap::default(),
            computed_count: 0,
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
                let key = Str::from(Symbol::existing(text.text())?).value();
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
