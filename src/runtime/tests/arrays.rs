use std::collections::VecDeque;

use proptest::{collection::vec, prelude::*};

use super::{cases, collect, stressed_runtime};
use crate::runtime::Value;

proptest! {
    #![proptest_config(cases(50))]

    /// The batches are long enough to cross between small and large storage, both ways.
    #[test]
    fn an_array_used_as_a_queue_keeps_its_order(batches in vec((0..300, 0..300, 0..2i64), 1..12)) {
        let mut runtime = stressed_runtime();
        let (array, mut model) = (runtime.new_array(&[]).unwrap(), VecDeque::new());
        let mut numbers = 0..;
        for (pushes, removals, index) in batches {
            for number in numbers.by_ref().take(pushes as usize) {
                array.push(&mut runtime, Value::int(number)).unwrap();
                model.push_back(number);
            }
            for _ in 0..removals {
                prop_assert_eq!(array.remove(index).as_int(), model.remove(index as usize));
            }
            collect(&mut runtime, &[array.value()]);
            prop_assert!(array.elements().map(|element| element.bits() as i64).eq(model.iter().copied()));
        }
    }
}
