use std::collections::BTreeMap;

use proptest::{collection::vec, prelude::*};

use super::{cases, collect, new_runtime, stressed_runtime};
use crate::runtime::{Key, Value};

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
        let (map, mut model) = (runtime.new_map(), BTreeMap::new());
        let consecutive = (0..run).map(|number| (11, (number - 2).to_string()));
        for (step, (action, text)) in (0..).zip(consecutive.chain(actions)) {
            let key = match text.parse::<i64>() {
                Ok(integer) if step % 2 == 0 && integer.to_string() == text => Key::int(integer),
                _ => Key::string(runtime.new_string(&text).unwrap()),
            };
            prop_assert_eq!(map.get(key).as_int(), model.get(&text).copied());
            match action {
                0 => collect(&mut runtime, &[map.value()]),
                1..5 => prop_assert_eq!(map.remove(&mut runtime, key).unwrap(), model.remove(&text).is_some()),
                _ => {
                    map.set(&mut runtime, key, Value::int(step)).unwrap();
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
    let map = runtime.new_map();
    let keys = (0..150_000).map(|number| match number / 1000 % 2 {
        0 => Key::int(number * 7),
        _ => Key::string(runtime.new_string(&format!("row{number}")).unwrap()),
    });
    let keys: Vec<Key> = keys.collect();
    (0..).zip(&keys).for_each(|(number, &key)| map.set(&mut runtime, key, Value::int(number)).unwrap());
    assert_eq!(map.size(), keys.len());
    assert!((0..).zip(&keys).all(|(number, &key)| map.get(key).as_int() == Some(number)));
}
