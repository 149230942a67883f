use proptest::{collection::vec, prelude::*, sample::select};
use strum::IntoEnumIterator;

use super::{cases, collect, stressed_runtime};
use crate::{
    base::symbol::Symbol,
    ir::op::Scan,
    runtime::{CharSet, Str, Value},
};

/// Few distinct characters, so that searches succeed; half of the texts are ASCII.
fn text(longest: usize) -> impl Strategy<Value = String> {
    let of = move |alphabet: &'static [char]| vec(select(alphabet), 0..longest).prop_map(String::from_iter);
    prop_oneof![of(&['a', 'a', 'a', 'b', ' ', '\0']), of(&['a', 'a', 'b', 'é', '日', '😀'])]
}

fn model_substring(text: &str, from: i64, to: i64) -> String {
    text.chars().take(to.max(0) as usize).skip(from.max(0) as usize).collect()
}

#[derive(Clone, Debug)]
enum Action {
    New(String),
    Concat(usize),
    AppendInt(i64),
    Substring(i64, i64),
    Repeat(i64),
    Collect,
}

fn action() -> impl Strategy<Value = Action> {
    prop_oneof![
        text(12).prop_map(Action::New),
        (0..4usize).prop_map(Action::Concat),
        (-20..1000i64).prop_map(Action::AppendInt),
        (-2..200i64, -2..400i64).prop_map(|(from, to)| Action::Substring(from, to)),
        (-1..90i64).prop_map(Action::Repeat),
        Just(Action::Collect),
    ]
}

proptest! {
    #![proptest_config(cases(200))]

    /// The strings are held in an array, where the collector may replace a slice by a copy.
    #[test]
    fn no_operation_changes_another_string(actions in vec((0..4usize, 0..4usize, action()), 1..60)) {
        let mut runtime = stressed_runtime();
        let strings = runtime.new_array(&[Str::empty().value(); 4]).unwrap();
        let mut models = vec![String::new(); 4];
        for (from, to, action) in actions {
            let (string, model) = (strings.get(from as i64).as_str().unwrap(), &models[from]);
            let (result, expected) = match action {
                Action::Concat(_) | Action::Repeat(_) if model.len() > 3000 => continue,
                Action::New(text) => (runtime.new_string(&text).unwrap(), text),
                Action::Concat(other) => {
                    let joined = runtime.concat(string, strings.get(other as i64).as_str().unwrap());
                    (joined.unwrap(), model.clone() + &models[other])
                }
                Action::AppendInt(n) => (runtime.concat_int(string, n).unwrap(), format!("{model}{n}")),
                Action::Substring(a, b) => (runtime.substring(string, a, b), model_substring(model, a, b)),
                Action::Repeat(n) => (runtime.repeat(string, n).unwrap(), model.repeat(n.max(0) as usize)),
                Action::Collect => {
                    collect(&mut runtime, &[strings.value()]);
                    continue;
                }
            };
            strings.set(&mut runtime, to as i64, result.value()).unwrap();
            models[to] = expected;
            for (string, model) in strings.elements().zip(&models) {
                let string = string.as_str().unwrap();
                prop_assert_eq!(string.bytes(), model.as_bytes());
                prop_assert_eq!(string.length(), model.chars().count());
                prop_assert_eq!(result.equals(string), models[to] == *model);
                prop_assert_eq!(result.compare(string), models[to].cmp(model));
            }
        }
    }

    /// Slices of one text share an index, whichever of them is read first.
    #[test]
    fn slices_of_a_long_text_are_read_rightly(
        piece in text(40),
        reads in vec((0..3000i64, 0..3000i64, 0..3000i64), 1..20),
    ) {
        let mut runtime = stressed_runtime();
        let model: Vec<char> = format!("{}{piece}é", "a".repeat(100)).chars().cycle().take(3000).collect();
        let whole = runtime.new_string(&String::from_iter(&model)).unwrap();
        let slices = reads.iter().map(|&(from, to, at)| (runtime.substring(whole, from, to), from, to, at));
        let slices = Vec::from_iter(slices);
        collect(&mut runtime, &[whole.value()]);
        for (slice, from, to, at) in slices {
            let expected = model.get((from + at) as usize).filter(|_| from + at < to);
            prop_assert_eq!(runtime.char_code(slice, at), expected.map_or(-1, |&character| character as i64));
            let trimmed = slice.part(slice.text().trim_matches('a'));
            prop_assert_eq!(trimmed.length(), trimmed.text().chars().count());
        }
    }

    #[test]
    fn searches_count_code_points(
        whole in text(300),
        queries in vec((0..400i64, text(5), -3..310i64), 1..12),
    ) {
        let mut runtime = stressed_runtime();
        let whole_string = runtime.new_string(&whole).unwrap();
        for (length, needle, from) in queries {
            let string = runtime.substring(whole_string, 0, length);
            let model: Vec<char> = whole.chars().take(length as usize).collect();
            let sought: Vec<char> = needle.chars().collect();
            let matches = || (0..=model.len() as i64).filter(|&at| model[at as usize..].starts_with(&sought));
            let needle = runtime.new_string(&needle).unwrap();
            let first = matches().find(|&at| at >= from);
            prop_assert_eq!(runtime.index_of(string, needle, from), first.unwrap_or(-1));
            let last = matches().rfind(|&at| at <= from);
            prop_assert_eq!(runtime.last_index_of(string, needle, from), last.unwrap_or(-1));
            prop_assert_eq!(runtime.char_code(string, from), model.get(from as usize).map_or(-1, |&c| c as i64));
        }
    }

    #[test]
    fn scans_equal_their_loops(text in text(8), repeats in 1..30usize, set in text(5), ends in vec(-3..60i64, 2)) {
        let mut runtime = stressed_runtime();
        let model: Vec<char> = text.chars().flat_map(|c| std::iter::repeat_n(c, repeats)).collect();
        let string = runtime.new_string(&String::from_iter(&model)).unwrap();
        let is_member = |at: i64| model.get(at as usize).is_some_and(|&c| set.contains(c));
        for scan in Scan::iter() {
            let (mut i, bound) = (ends[0], ends[1]);
            let members = matches!(scan, Scan::While | Scan::BackWhile);
            match scan {
                Scan::While | Scan::Until => while i < bound && is_member(i) == members { i += 1 },
                Scan::BackWhile | Scan::BackUntil => while i > bound && is_member(i - 1) == members { i -= 1 },
            }
            prop_assert_eq!(runtime.scan(scan, string, ends[0], bound, &CharSet::new(&set)), i, "{:?}", scan);
        }
    }
}

#[test]
fn appending_moves_a_string_only_logarithmically_often() {
    let mut runtime = stressed_runtime();
    let character = runtime.new_string("é").unwrap();
    let (mut string, mut moves) = (Str::empty(), 0);
    for _ in 0..100_000 {
        let longer = runtime.concat(string, character).unwrap();
        moves += usize::from(longer.value().bits() != string.value().bits());
        string = longer;
    }
    assert_eq!(string.length(), 100_000);
    assert!(moves < 30, "{moves}");
}

#[test]
fn a_short_slice_is_copied_out_of_a_dead_buffer_unless_a_root_holds_it() {
    let mut runtime = stressed_runtime();
    let large = runtime.new_string(&"0123456789".repeat(10_000)).unwrap();
    let slice = runtime.substring(large, 3, 6).value();
    let array = runtime.new_array(&[slice]).unwrap();
    collect(&mut runtime, &[array.value(), slice]);
    assert_eq!((array.get(0).bits(), slice.as_str().unwrap().text()), (slice.bits(), "345"));
    collect(&mut runtime, &[array.value(), Value::NULL]);
    assert_ne!(array.get(0).bits(), slice.bits());
    assert_eq!(array.get(0).as_str().unwrap().text(), "345");
}

#[test]
fn growing_a_string_at_both_ends_moves_it_only_logarithmically_often() {
    let mut runtime = stressed_runtime();
    let [open, close] = ["é(", ")"].map(|text| Str::from(Symbol::new(text)));
    let (mut string, mut moves) = (runtime.repeat(close, 300).unwrap(), 0);
    for round in 0..50_000 {
        let opened = runtime.concat(open, string).unwrap();
        let longer = runtime.concat(opened, close).unwrap();
        moves += usize::from(longer.value().bits() + 3 != string.value().bits());
        string = longer;
        if round % 1000 == 0 {
            collect(&mut runtime, &[string.value()]);
        }
    }
    assert!(string.text() == "é(".repeat(50_000) + &")".repeat(50_300));
    assert!(moves < 50, "{moves}");
}

#[test]
fn a_slice_of_any_size_is_copied_out_of_a_much_larger_buffer() {
    let mut runtime = stressed_runtime();
    for (whole, part) in [(1000, 10), (100_000, 3000), (4_000_000, 500_000)] {
        let large = runtime.new_string(&"0123456789".repeat(whole / 10)).unwrap();
        let slice = runtime.substring(large, 0, part).value();
        let array = runtime.new_array(&[slice]).unwrap();
        collect(&mut runtime, &[array.value()]);
        assert_ne!(array.get(0).bits(), slice.bits());
        collect(&mut runtime, &[array.value()]);
        assert!(array.get(0).as_str().unwrap().text() == "0123456789".repeat(part as usize / 10));
    }
}
