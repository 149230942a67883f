use std::collections::VecDeque;

use proptest::{collection::vec, prelude::*};

use super::{cases, collect, stressed_runtime};
use crate::{
    ir::op::Packing,
    runtime::{Array, Value, array::storage::ArrayData},
};

fn words(value: Value) -> (u64, u64) {
    (value.meta(), value.bits())
}

fn storage_size(array: Array) -> usize {
    // SAFETY: that is an array's layout.
    unsafe { &*(array.value().bits() as *const ArrayData) }.storage().1
}

proptest! {
    #![proptest_config(cases(60))]

    /// The batches are long enough to cross between small and large storage, and to shrink it, at both ends.
    #[test]
    fn an_array_equals_a_queue(batches in vec((0..9usize, prop_oneof![0..4usize, 0..400usize, 0..2500usize], 0..8), 1..12)) {
        let mut runtime = stressed_runtime();
        let (array, mut model) = (runtime.new_array(&[]).unwrap(), VecDeque::new());
        for (action, count, kind) in batches {
            for number in 0..count {
                let value = match kind {
                    0 => Value::float(number as f64),
                    1 | 3 => Value::bool(number % 3 == 0),
                    2 => Value::int((1 << 47) - 300 + number as i64),
                    _ => Value::int(2 - number as i64),
                };
                let at = [model.len(), 0, model.len().min(2), model.len().saturating_sub(1)][action % 4];
                match action {
                    0..4 => {
                        array.insert(&mut runtime, at as i64, value).unwrap();
                        model.insert(at, words(value));
                    }
                    4 => {
                        array.push(&mut runtime, value).unwrap();
                        model.push_back(words(value));
                    }
                    5..8 => {
                        let removed = words(array.remove(&mut runtime, at as i64));
                        prop_assert_eq!(removed, model.remove(at).unwrap_or(words(Value::NULL)));
                    }
                    _ => if let Some(element) = model.get_mut(number) {
                        array.set(&mut runtime, number as i64, value).unwrap();
                        *element = words(value);
                    },
                }
            }
            if count % 4 == 1 && model.len() < 5000 {
                array.push_all(&mut runtime, array).unwrap();
                model.extend(model.clone());
            }
            let rest = array.slice(&mut runtime, model.len() / 3..model.len()).unwrap();
            prop_assert!(rest.elements().map(words).eq(model.range(model.len() / 3..).copied()));
            collect(&mut runtime, &[array.value()]);
            prop_assert!(array.elements().map(words).eq(model.iter().copied()));
        }
    }
}

#[test]
fn an_array_has_the_narrowest_packing_that_its_values_have_needed() {
    let mut runtime = stressed_runtime();
    let array = runtime.new_array(&[Value::int(1), Value::int(2)]).unwrap();
    assert_eq!(array.packing(), Packing::Ints);
    array.set(&mut runtime, 0, Value::float(0.5)).unwrap();
    assert_eq!((array.packing(), array.get(1).as_int()), (Packing::Numbers, Some(2)));
    array.push(&mut runtime, Value::int(1 << 47)).unwrap();
    assert_eq!((array.packing(), array.get(0).as_float()), (Packing::Mixed, Some(0.5)));
    array.clear();
    array.push(&mut runtime, Value::float(1.0)).unwrap();
    assert_eq!(array.packing(), Packing::Floats);
}

#[test]
fn an_array_that_is_emptied_gives_its_storage_back() {
    let mut runtime = stressed_runtime();
    for way in 0..3 {
        let array = runtime.new_array(&vec![Value::int(1); 100_000]).unwrap();
        while array.length() > 10 {
            match way {
                0 => array.clear(),
                1 => _ = array.pop(&mut runtime),
                _ => _ = array.remove(&mut runtime, 0),
            }
        }
        assert!(storage_size(array) <= 16 << 10, "{way}");
    }
}

/// The first element moves through each byte of a word, and the array then grows, is repacked or is emptied.
#[test]
fn a_long_queue_of_bools_takes_a_byte_for_each() {
    let mut runtime = stressed_runtime();
    let flag = |number: usize| Value::bool(number.is_multiple_of(3));
    for (moves, ending) in (0..20).flat_map(|moves| (0..4).map(move |ending| (moves, ending))) {
        let mut model = VecDeque::from_iter((0..17_001).map(flag));
        let array = runtime.new_array(model.make_contiguous()).unwrap();
        for number in 0..moves {
            if moves < 10 {
                array.remove(&mut runtime, 1);
                model.remove(1);
            } else {
                array.insert(&mut runtime, 1, flag(number)).unwrap();
                model.insert(1, flag(number));
            }
        }
        collect(&mut runtime, &[array.value()]);
        assert!(array.packing() == Packing::Bools && storage_size(array) < 17_100);
        while ending > 1 && model.pop_back().is_some() {
            array.remove(&mut runtime, if ending == 2 { 0 } else { model.len() as i64 });
        }
        for value in (0..40).map(|number| if ending == 0 { flag(number) } else { Value::int(number as i64) })
        {
            array.push(&mut runtime, value).unwrap();
            model.push_back(value);
        }
        collect(&mut runtime, &[array.value()]);
        assert!(array.elements().map(words).eq(model.into_iter().map(words)), "{moves} {ending}");
    }
}
