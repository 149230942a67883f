//! For each constant key that native code uses, a table by shape that says where a record keeps it.
//!
//! So one load finds the key, however many shapes a place meets. An entry is filled when it is first needed.

use std::cell::Cell;

use rustc_hash::FxHashMap;

use crate::{
    base::symbol::Symbol,
    runtime::{
        Key, KeySource, Map, Outcome, Runtime, Value,
        map::{MOST_SHAPES, ShapeId, shape_word},
    },
};

/// A place of 0 is not known yet, or belongs to a table.
pub const ABSENT: u8 = 1;
/// The place of slot 0. Each further slot adds this too, so a place times 8 gives an offset.
pub const FIRST_PLACE: u8 = 2;

pub struct KeyTable {
    key: Key,
    pub places: Box<[Cell<u8>]>,
    /// For a shape that lacks the key: the [`shape_word`] once it is added, or 0. Empty unless some code stores the key.
    pub additions: Box<[Cell<u32>]>,
}

#[derive(Default)]
pub struct KeyTables(FxHashMap<Symbol, Box<KeyTable>>);

impl KeyTables {
    /// The table and its parts never move.
    pub fn get(&mut self, key: Symbol, is_stored: bool) -> &KeyTable {
        let table = self.0.entry(key).or_insert_with(|| {
            let places = vec![Cell::new(0); MOST_SHAPES].into();
            Box::new(KeyTable { key: Key::string(key.into()), places, additions: Box::default() })
        });
        if is_stored && table.additions.is_empty() {
            table.additions = vec![Cell::new(0); MOST_SHAPES].into();
        }
        table
    }
}

impl KeyTable {
    pub fn lookup(&self, runtime: &Runtime, map: Map) -> Option<Value> {
        self.learn(runtime, map.shape());
        map.lookup(&runtime.shapes, self.key)
    }

    pub fn set(&self, runtime: &mut Runtime, map: Map, value: Value) -> Outcome<()> {
        let before = map.shape();
        self.learn(runtime, before);
        map.set(runtime, self.key, KeySource::Written, value)?;
        if ![before, ShapeId::TABLE].contains(&map.shape()) {
            self.additions[before.index()].set(shape_word(map.shape(), map.size()));
        }
        Ok(())
    }

    fn learn(&self, runtime: &Runtime, shape: ShapeId) {
        if shape != ShapeId::TABLE {
            let slot = runtime.shapes.slot(shape, self.key);
            self.places[shape.index()].set(slot.map_or(ABSENT, |slot| FIRST_PLACE * (slot as u8 + 1)));
        }
    }
}
