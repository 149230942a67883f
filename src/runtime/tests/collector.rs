use std::collections::BTreeSet;

use proptest::{collection::vec, prelude::*};

use super::{cases, collect, new_runtime};
use crate::{
    ir::declarations::FunctionId,
    runtime::{Key, KeySource, Runtime, Value, object::HostKind},
};

/// Wraps `inner` in an object of each kind in turn, large ones included.
fn wrap(runtime: &mut Runtime, kind: usize, inner: Value) -> Value {
    match kind % 7 {
        0 => runtime.new_cell(inner),
        1 => runtime.new_host(HostKind::Future, inner).value(),
        2 => runtime.new_closure(FunctionId(0), &[inner]),
        3 => runtime.new_closure(FunctionId(0), &[inner; 200]),
        4 => runtime.new_array(&[inner; 3]).unwrap().value(),
        5 => runtime.new_array(&[inner; 200]).unwrap().value(),
        _ => {
            let map = runtime.new_map(0);
            (0..12).for_each(|key| map.set(runtime, Key::int(key), KeySource::Computed, inner).unwrap());
            map.value()
        }
    }
}

fn unwrap(runtime: &Runtime, kind: usize, wrapper: Value) -> Value {
    match kind % 7 {
        0 => wrapper.as_cell().unwrap().get(),
        1 => wrapper.as_host().unwrap().content(),
        2 | 3 => wrapper.as_closure().unwrap().cell(0).unwrap(),
        4 | 5 => wrapper.as_array().unwrap().get(2),
        _ => wrapper.as_map().unwrap().get(&runtime.shapes, Key::int(11)),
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
        let mut runtime = new_runtime(gc_stress);
        let root = runtime.new_array(&[]).unwrap();
        let (mut weaks, mut edges) = (vec![runtime.make_weak(root.value()).unwrap()], vec![Vec::new()]);
        let mut alive = vec![0];
        for (action, from, to) in actions {
            let from = alive[from % alive.len()];
            let target = |weaks: &[Value], index: usize| weaks[index].as_host().unwrap().content();
            let node = |weaks: &[Value], index: usize| target(weaks, index).as_array().unwrap();
            match action {
                0 => {
                    collect(&mut runtime, &[&[root.value()], &weaks[..]].concat());
                    let (mut reached, mut pending) = (BTreeSet::from([0]), vec![0]);
                    while let Some(index) = pending.pop() {
                        pending.extend(edges[index].iter().filter(|&&next| reached.insert(next)));
                    }
                    alive = (0..weaks.len()).filter(|&index| !target(&weaks, index).is_null()).collect();
                    prop_assert_eq!(&alive, &Vec::from_iter(reached));
                    for &index in &alive {
                        for (wrapper, &next) in node(&weaks, index).elements().zip(&edges[index]) {
                            prop_assert_eq!(unwrap(&runtime, index + next, wrapper).bits(), node(&weaks, next).value().bits());
                        }
                    }
                }
                1..3 => prop_assert_eq!(node(&weaks, from).pop(&mut runtime).is_null(), edges[from].pop().is_none()),
                _ => {
                    let to = if action < 6 { alive[to % alive.len()] } else { weaks.len() };
                    if to == weaks.len() {
                        let new = runtime.new_array(&[]).unwrap();
                        weaks.push(runtime.make_weak(new.value()).unwrap());
                        edges.push(Vec::new());
                        alive.push(to);
                    }
                    let wrapper = wrap(&mut runtime, from + to, node(&weaks, to).value());
                    node(&weaks, from).push(&mut runtime, wrapper).unwrap();
                    edges[from].push(to);
                }
            }
        }
    }
}

#[test]
fn garbage_of_one_size_makes_room_for_another() {
    let mut runtime = new_runtime(false);
    let mut pages = BTreeSet::new();
    for cells in 0..40 {
        while !runtime.wants_collection() {
            pages.insert(runtime.new_closure(FunctionId(0), &vec![Value::NULL; cells]).bits() >> 12);
        }
        collect(&mut runtime, &[]);
    }
    assert!(pages.len() << 12 < 3 << 20, "{} pages", pages.len());
}

#[test]
fn stress_mode_wants_a_collection_after_every_allocation_and_poisons() {
    let mut runtime = super::stressed_runtime();
    let kept = runtime.new_cell(Value::int(1));
    for _ in 0..3 {
        collect(&mut runtime, &[kept]);
        assert!(!runtime.wants_collection());
        let lost = runtime.new_cell(Value::int(2));
        assert!(runtime.wants_collection());
        collect(&mut runtime, &[kept]);
        assert_eq!(
            (kept.as_cell().unwrap().get().as_int(), lost.as_cell().unwrap().get().as_int()),
            (Some(1), None)
        );
    }
}
