use std::{collections::BTreeSet, sync::Arc};

use proptest::{collection::vec, prelude::*};

use super::cases;
use crate::{
    ir::declarations::FunctionId,
    runtime::{Array, Cell, Closure, Host, Key, Map, Options, Runtime, Value, object::HostKind},
};

/// Wraps `inner` in an object of each kind in turn, large ones included.
fn wrap(runtime: &mut Runtime, kind: usize, inner: Value) -> Value {
    match kind % 7 {
        0 => runtime.new_cell(inner),
        1 => runtime.new_host(HostKind::Future, inner),
        2 => runtime.new_closure(FunctionId(0), &[inner]),
        3 => runtime.new_closure(FunctionId(0), &[inner; 200]),
        4 => runtime.new_array(&[inner; 3]).unwrap().0,
        5 => runtime.new_array(&[inner; 200]).unwrap().0,
        _ => {
            let map = runtime.new_map();
            (0..12).for_each(|key| map.set(runtime, Key::int(key), inner).unwrap());
            map.0
        }
    }
}

fn unwrap(kind: usize, wrapper: Value) -> Value {
    match kind % 7 {
        0 => Cell(wrapper).get(),
        1 => Host(wrapper).value(),
        2 | 3 => Closure(wrapper).cells()[0],
        4 | 5 => Array(wrapper).get(2),
        _ => Map(wrapper).get(Key::int(11)),
    }
}

proptest! {
    #![proptest_config(cases(60))]

    /// A node is an array of its wrapped successors. Node 0 is the root, and weak references show who lives.
    #[test]
    fn exactly_the_reachable_objects_survive(
        gc_stress: bool,
        actions in vec((0..10, any::<usize>(), any::<usize>()), 1..300),
    ) {
        let mut runtime = Runtime::new(Arc::default(), Options { gc_stress, ..Options::default() });
        let root = runtime.new_array(&[]).unwrap();
        let (mut weaks, mut edges) = (vec![runtime.make_weak(root.0).unwrap()], vec![Vec::new()]);
        let mut alive = vec![0];
        for (action, from, to) in actions {
            let from = alive[from % alive.len()];
            let node = |weaks: &[Value], index: usize| Array(Host(weaks[index]).value());
            match action {
                0 => {
                    runtime.collect([&[root.0][..], &weaks]);
                    let (mut reached, mut pending) = (BTreeSet::from([0]), vec![0]);
                    while let Some(index) = pending.pop() {
                        pending.extend(edges[index].iter().filter(|&&next| reached.insert(next)));
                    }
                    alive = (0..weaks.len()).filter(|&index| !node(&weaks, index).0.is_null()).collect();
                    prop_assert_eq!(&alive, &Vec::from_iter(reached));
                    for &index in &alive {
                        for (&wrapper, &next) in node(&weaks, index).elements().iter().zip(&edges[index]) {
                            prop_assert_eq!(unwrap(index + next, wrapper).bits, node(&weaks, next).0.bits);
                        }
                    }
                }
                1..3 => prop_assert_eq!(node(&weaks, from).pop().is_null(), edges[from].pop().is_none()),
                _ => {
                    let to = if action < 6 { alive[to % alive.len()] } else { weaks.len() };
                    if to == weaks.len() {
                        let new = runtime.new_array(&[]).unwrap();
                        weaks.push(runtime.make_weak(new.0).unwrap());
                        edges.push(Vec::new());
                        alive.push(to);
                    }
                    let wrapper = wrap(&mut runtime, from + to, node(&weaks, to).0);
                    node(&weaks, from).push(&mut runtime, wrapper).unwrap();
                    edges[from].push(to);
                }
            }
        }
    }
}

#[test]
fn garbage_of_one_size_makes_room_for_another() {
    let mut runtime = Runtime::new(Arc::default(), Options::default());
    let mut pages = BTreeSet::new();
    for cells in 0..40 {
        while !runtime.wants_collection() {
            pages.insert(runtime.new_closure(FunctionId(0), &vec![Value::NULL; cells]).bits >> 12);
        }
        runtime.collect([]);
    }
    assert!(pages.len() << 12 < 3 << 20, "{} pages", pages.len());
}

#[test]
fn stress_mode_wants_a_collection_after_every_allocation_and_poisons() {
    let mut runtime = super::stressed_runtime();
    let kept = runtime.new_cell(Value::int(1));
    for _ in 0..3 {
        runtime.collect([&[kept][..]]);
        assert!(!runtime.wants_collection());
        let lost = runtime.new_cell(Value::int(2));
        assert!(runtime.wants_collection());
        runtime.collect([&[kept][..]]);
        assert_eq!((Cell(kept).get().as_int(), Cell(lost).get().as_int()), (Some(1), None));
    }
}
