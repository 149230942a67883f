use std::collections::BTreeMap;

use proptest::{collection::vec, prelude::*};

use super::{cases, collect, new_runtime, stressed_runtime};
use crate::{
    base::symbol::Symbol,
    runtime::{Key, KeySource, Value, map::ShapeId},
};

/// Numerals, near-numerals, and words of every length that the hash treats differently.
fn key() -> impl Strategy<Value = String> {
    let prefix =
        proptest::sample::select(&["", "", "-", "0", "k", "key_", "éééé", "a long key of many bytes "][..]);
    (prefix, 0..25).prop_map(|(prefix, number)| format!("{prefix}{number}"))
}

proptest! {
    #![proptest_config(cases(400))]

    #[test]
    fn a_map_equals_a_sorted_table_of_texts(run in 0..24, actions in vec((0..12, key()), 1..200)) {
        let mut runtime = stressed_runtime();
        let (map, mut model) = (runtime.new_map(0), BTreeMap::new());
        let consecutive = (0..run).map(|number| (11, (number - 2).to_string()));
        for (step, (action, text)) in (0..).zip(consecutive.chain(actions)) {
            let key = match text.parse::<i64>() {
                Ok(integer) if step % 2 == 0 && integer.to_string() == text => Key::int(integer),
                _ => Key::string(runtime.new_string(&text).unwrap()),
            };
            prop_assert_eq!(map.get(&runtime.shapes, key).as_int(), model.get(&text).copied());
            match action {
                0 => collect(&mut runtime, &[map.value()]),
                1..5 => prop_assert_eq!(map.remove(&mut runtime, key).unwrap(), model.remove(&text).is_some()),
                _ => {
                    map.set(&mut runtime, key, KeySource::Computed, Value::int(step)).unwrap();
                    model.insert(text, step);
                }
            }
        }
        let entries = map.sorted_entries(&mut runtime).into_iter();
        let entries: Vec<_> = entries.map(|(key, value)| (key.text().to_owned(), value.bits() as i64)).collect();
        prop_assert_eq!(entries, Vec::from_iter(model));
    }
}

#[test]
fn a_map_too_large_for_the_cache_finds_every_key() {
    let mut runtime = new_runtime(false);
    let map = runtime.new_map(0);
    let keys = (0..150_000).map(|number| match number / 1000 % 2 {
        0 => Key::int(number * 7),
        _ => Key::string(runtime.new_string(&format!("row{number}")).unwrap()),
    });
    let keys: Vec<Key> = keys.collect();
    (0..).zip(&keys).for_each(|(number, &key)| {
        map.set(&mut runtime, key, KeySource::Computed, Value::int(number)).unwrap()
    });
    assert_eq!(map.size(), keys.len());
    assert!((0..).zip(&keys).all(|(number, &key)| map.get(&runtime.shapes, key).as_int() == Some(number)));
}

#[test]
fn a_record_shares_its_shape_and_becomes_a_table_when_it_must() {
    let mut runtime = stressed_runtime();
    let names = Vec::from_iter((0..40).map(|number| Symbol::new(&format!("field{number}"))));
    let maps = [runtime.new_map(0), runtime.new_map(3)];
    for (count, name) in (1..).zip(&names) {
        let copy = runtime.new_string(name.as_str()).unwrap();
        for (map, key) in maps.into_iter().zip([Key::string((*name).into()), Key::string(copy)]) {
            map.set(&mut runtime, key, KeySource::Computed, Value::int(count)).unwrap();
        }
        collect(&mut runtime, &maps.map(|map| map.value()));
        assert_eq!(maps[0].shape(), maps[1].shape());
        assert_eq!(maps[0].shape() == ShapeId::TABLE, count > 32);
        for (number, &name) in (1..).zip(&names) {
            let found = maps.map(|map| map.get(&runtime.shapes, Key::string(name.into())).as_int());
            assert_eq!(found, [(number <= count).then_some(number); 2]);
        }
    }
}

#[test]
fn computed_keys_that_recur_get_a_shape_which_a_removal_keeps() {
    let mut runtime = stressed_runtime();
    let mut row = |columns: &[&str]| {
        let map = runtime.new_map(0);
        for (&column, number) in columns.iter().zip(0..) {
            let key = Key::string(runtime.new_string(&format!("recurring {column}")).unwrap());
            map.set(&mut runtime, key, KeySource::Computed, Value::int(number)).unwrap();
        }
        map
    };
    let rows = [(); 5].map(|()| row(&["a", "b", "c"]));
    let (first, last, shorter) = (rows[0], rows[4], row(&["a", "c"]));
    assert_eq!((first.shape() == ShapeId::TABLE, last.shape() == ShapeId::TABLE), (true, false));

    let middle = Key::string(runtime.new_string("recurring b").unwrap());
    assert!(last.remove(&mut runtime, middle).unwrap());
    assert_eq!(last.shape(), shorter.shape());
    assert_eq!(Vec::from_iter(last.values().map(Value::as_int)), [Some(0), Some(2)]);
}

#[test]
fn many_keys_with_a_long_common_prefix_are_sorted() {
    let mut runtime = new_runtime(false);
    let (map, mut texts) = (runtime.new_map(0), Vec::new());
    for number in 0..1000 {
        texts.push(format!("user:{}{}", "0".repeat(number % 11), number * 7919 % 1009));
        let key = Key::string(runtime.new_string(&texts[number]).unwrap());
        map.set(&mut runtime, key, KeySource::Computed, Value::NULL).unwrap();
    }
    texts.sort();
    assert_eq!(
        Vec::from_iter(map.sorted_entries(&mut runtime).iter().map(|(key, _)| key.text().to_owned())),
        texts
    );
}
