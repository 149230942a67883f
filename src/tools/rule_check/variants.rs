//! Other code for a candidate's holes. Nothing here knows the guards: the matcher refuses what they forbid.
//!
//! In the pools, `OLD` stands for what the hole held, and `V` and `W` for variables or fields of the loop.
//! `spy` becomes a box that logs its calls, and `other` a value that may be an alias of another.

use super::{
    candidate::{Candidate, Setting, Takes},
    dice::Dice,
    tokens::{self, Class},
};

/// Each is tried in each hole, with each variable.
#[rustfmt::skip]
const USUAL_EXPRESSIONS: &[&str] = &[
    "spy.next()", "other", "V", "OLD + V", "V.length()", "(V = V + 1)", "0", "2", "-1", "0.5", "\"a\"", "\"é\"", "\"\"",
    "null", "true", "[]", "other.length()", "other.pop()", "other.get(0)", "other.size", "OLD - 1", "6 / other",
    "OLD && spy.next()", "OLD || V == 2", "digit_helper(V)", "OLD - V", "20 - V.length()",
    "\"\" + V",
];
#[rustfmt::skip]
const RARE_EXPRESSIONS: &[&str] = &[
    "V + 1", "V - 1", "V * 2", "V % 3", "6 / V", "-V", "V + W", "V - W", "V.get(W)", "V.get(0)", "V.pop()",
    "V.length() - 1", "V.substring(W, W + 1)", "V.substring(1)", "V < W", "V == W", "V != 3", "V % 2 == 0", "!OLD",
    "OLD && V != 2", "spy.next() && OLD", "OLD || spy.next()", "spy.see(V)", "spy.see(OLD)", "OLD + 1", "OLD + \"é\"",
    "(other = OLD)", "(other = other + 1)", "V == 2 ? other : OLD", "[V]", "%{}", "1", "3", "false", "\"ab\"", "1.0",
    "9223372036854775807", "OLD || V == \"é\"", "OLD || V == \"\"", "OLD && V != \"a\"", "OLD || V > \"x\"",
    "blank_helper(V)", "loud_helper(V)", "OLD || digit_helper(V)", "digit_helper(OLD)",
];
#[rustfmt::skip]
const USUAL_STATEMENTS: &[&str] = &[
    "spy.next()", "print(V)", "V += 1", "V = other", "other = V", "V.push(1)", "V.pop()", "other.pop()", "other += 1",
    "if spy.next() { V += 1 }", "if spy.next() { V -= 1 }", "if spy.next() { break }", "if spy.next() { continue }",
    "if spy.next() { return 7 }", "if spy.next() { throw 7 }", "if V == 2 { break }", "if V == 2 { continue }",
    "if V == 2 { return V }", "if V == 2 { throw V }", "other = 6 / (other - 1)", "local kept = other",
    // These act in the second round, with no call or arithmetic that a guard might refuse.
    "if other == 1 { break }; other = 1", "if other == 1 { return 7 }; other = 1", "if other == 1 { throw 7 }; other = 1",
    "if other == 1 { other = 2; continue }; if other == 0 { other = 1 }", "if other == 0 { other = 1; V = 1 }",
];
#[rustfmt::skip]
const RARE_STATEMENTS: &[&str] = &[
    "break", "continue", "return V", "throw V", "V -= 1", "V += 2", "V += 64", "V = 0", "V = 1", "V = W", "V += W",
    "V = null", "V = 0.5", "V += \"é\"", "V = spy.next()", "spy.see(V)", "V = V.substring(1)", "V.set(0, 9)",
    "V.set(W, 9)", "V.push(W)", "V.clear()", "V.remove(W)", "V = []", "other.push(V)", "other.set(1, 9)",
    "other.clear()", "other += V", "if V == 2 { W += 1 }", "if V == 1 { W = other }", "if V == W { break }",
    "if V == 1 { V += 1; continue }", "if V == 1 { V += 1; break }", "if V == \"a\" { break }",
    "if V == \"é\" { W += 1 }", "if V == \"\" { break }", "if other { break }", "other = !other; if other { continue }",
    "local kept = V", "local kept = spy.next()", "loop(spy.next()) { break }", "loop(other < 2) { other += 1 }",
    "loop(V < 2) { V += 1 }", "fini { print(V) }", "if digit_helper(V) { break }",
    "{ if V == 2 { continue } } cleanup { print(V) }",
    "{ if V == 1 { throw V } } catch (thrown) { W += 1 }",
];
/// Each stands for `V`, and changes when `W` does.
const MOVING_VALUES: [&str; 3] = ["V.substring(W)", "(V + W)", "(V - W)"];
/// Each keeps the kind of an Integer or of a String, so that an assumption does not refuse it.
const SMALL_WRITES: [&str; 6] =
    ["V += 1", "V -= 1", "V = 0", "V += V", "V = V.substring(1)", "V = V.substring(0, 1)"];
const INTEGERS: [i64; 9] = [0, 1, 2, 3, -1, -2, 10, 1000, i64::MAX];
const WHOLE_FLOATS: [&str; 2] = ["1.0", "20.0"];
const CHARACTERS: [&str; 7] = [r#""a""#, r#"" ""#, r#""\\""#, r#""'""#, r#""0""#, r#""\n""#, r#""~""#];
const OTHER_TEXTS: [&str; 4] = [r#""é""#, r#""""#, r#""ab""#, r#""😀""#];
/// A token may be replaced by another of its row.
const ALIKE: [&[&str]; 5] = [
    &["<", "<=", ">", ">=", "==", "!="],
    &["+", "-"],
    &["+=", "-=", "="],
    &["&&", "||"],
    &["break", "continue", "return 7"],
];

/// The variants of a seed that are always tried. Each changes one hole, one variable or the setting.
pub fn usual(seed: &Candidate, constants: &[i64]) -> Vec<Candidate> {
    let places = seed.places();
    let mut variants = settings(seed, &places);
    for (index, hole) in seed.template.holes.iter().enumerate() {
        let old = &seed.fills[index];
        let over_places = |pool: &[&str]| -> Vec<String> {
            let each = |form: &&str| match form.contains('V') {
                true => places.iter().map(|place| instantiate(form, old, place, place)).collect(),
                false => vec![instantiate(form, old, "", "")],
            };
            pool.iter().flat_map(each).collect()
        };
        let fills: Vec<String> = match hole.takes {
            Takes::Expression => over_places(USUAL_EXPRESSIONS),
            Takes::Statements => {
                let added = over_places(USUAL_STATEMENTS).into_iter().chain(field_writes(&places));
                added.flat_map(|new| [sequence(&new, old), sequence(old, &new)]).collect()
            }
            Takes::Integer => INTEGERS.iter().chain(constants).map(i64::to_string).collect(),
            Takes::Character => CHARACTERS.map(str::to_owned).into_iter().chain(seed.fills.clone()).collect(),
            Takes::Variable => places.iter().cloned().chain(["me.held".to_owned()]).collect(),
            Takes::Name => seed.fills.clone(),
        };
        for fill in fills {
            variants.push(seed.with_fill(index, fill));
        }
        let disturbed = match hole.takes {
            Takes::Expression => format!("{} + disturb()", tokens::as_operand(old)),
            Takes::Statements => sequence("disturb()", old),
            _ => continue,
        };
        let disturbed = seed.with_fill(index, disturbed);
        variants.extend(places.iter().map(|place| disturbed.in_setting(Setting::Captured(place.clone()))));
    }
    variants
}

/// The variants in which a value changes from round to round that stays the same in the seed.
pub fn unsteady(seed: &Candidate) -> Vec<Candidate> {
    let code = seed.filled();
    let assigned = tokens::assigned_places(&code);
    let (moving, steady): (Vec<_>, Vec<_>) =
        seed.places().into_iter().partition(|it| assigned.contains(&&**it));
    let moved = |code: &str| {
        let forms = MOVING_VALUES.iter().flat_map(|form| moving.iter().map(move |other| (form, other)));
        Vec::from_iter(forms.map(|(form, other)| instantiate(form, "", &tokens::as_operand(code), other)))
    };
    let mut variants = Vec::new();
    for place in &steady {
        for code in moved(place) {
            let fills = seed.fills.iter().map(|fill| substituted(fill, place, &code)).collect();
            variants.push(Candidate { fills, ..seed.clone() });
        }
    }
    for (index, (hole, old)) in seed.template.holes.iter().zip(&seed.fills).enumerate() {
        let mut fills = if hole.takes == Takes::Expression { moved(old) } else { Vec::new() };
        for place in &steady {
            if matches!(hole.takes, Takes::Expression | Takes::Statements) {
                fills.extend(moved(place).iter().map(|code| substituted(old, place, code)));
            }
            if hole.takes == Takes::Statements {
                fills.extend(SMALL_WRITES.map(|form| sequence(&instantiate(form, "", place, ""), old)));
            }
        }
        variants.extend(fills.into_iter().filter(|fill| fill != old).map(|fill| seed.with_fill(index, fill)));
    }
    variants
}

/// The variants that bring in another kind of value: a variable in place of a literal, or a Float that equals an
/// Integer and so passes the same `Holds` tests.
pub fn of_other_kinds(seed: &Candidate) -> Vec<Candidate> {
    let mut variants = Vec::new();
    for (index, (hole, fill)) in seed.template.holes.iter().zip(&seed.fills).enumerate() {
        if hole.takes == Takes::Expression {
            variants.extend(WHOLE_FLOATS.map(|float| seed.with_fill(index, float.to_owned())));
        }
        for token in tokens::tokens(fill) {
            let others = match token.class {
                Class::Number => vec!["other".to_owned(), format!("{}.0", token.text)],
                Class::Text => vec!["other".to_owned()],
                _ => continue,
            };
            let fills = others.iter().map(|other| tokens::replaced(fill, token.range.clone(), other));
            variants.extend(fills.map(|fill| seed.with_fill(index, fill)));
        }
    }
    variants
}

/// The seed with a variable of its own in as many expression holes as `is_taken` allows.
pub fn most_general(seed: &Candidate, is_taken: impl Fn(&Candidate) -> bool) -> Candidate {
    let mut general = seed.clone();
    for (index, hole) in seed.template.holes.iter().enumerate() {
        let (places, mut name) = (general.places(), hole.plainest(index));
        if hole.takes == Takes::Expression && !places.contains(&general.fills[index]) {
            while places.contains(&name) {
                name.push('_');
            }
            general = Some(general.with_fill(index, name)).filter(&is_taken).unwrap_or(general);
        }
    }
    general
}

/// The fill with `code` wherever it had `place`. This reaches the holes that only a guard binds.
fn substituted(fill: &str, place: &str, code: &str) -> String {
    let uses = tokens::places(fill).into_iter().rev().filter(|range| fill[range.clone()] == *place);
    uses.fold(fill.to_owned(), |fill, range| tokens::replaced(&fill, range, code))
}

fn settings(seed: &Candidate, places: &[String]) -> Vec<Candidate> {
    let fields =
        places.iter().filter_map(|place| Some(Setting::Property(place.split_once('.')?.1.to_owned())));
    [Setting::InLoop, Setting::LocalsRead].into_iter().chain(fields).map(|it| seed.in_setting(it)).collect()
}

/// Statements that change a field without naming it as the loop does.
fn field_writes(places: &[String]) -> impl Iterator<Item = String> {
    places.iter().filter_map(|place| place.split_once('.')).flat_map(|(object, field)| {
        let through_alias = [" += 1", " = 3", " = \"a\""].map(|write| format!("other.{field}{write}"));
        through_alias.into_iter().chain([format!("{object}.disturb()"), format!("{object}.fini()")])
    })
}

/// One random change. `fresh` are variables that an earlier change brought in, which this one then favours.
pub fn random(parent: &Candidate, fresh: &[String], dice: &mut Dice) -> Option<Candidate> {
    let mut places = parent.places();
    if dice.chance(4) {
        return dice.pick_any(&settings(parent, &places));
    }
    places.extend(fresh.iter().cycle().take(if fresh.is_empty() { 0 } else { places.len() }).cloned());
    let holes = parent.template.holes.iter().enumerate();
    let weight = |takes| match takes {
        Takes::Statements => 6,
        Takes::Expression => 2,
        Takes::Integer | Takes::Character => 1,
        Takes::Variable | Takes::Name => 0,
    };
    let choices =
        holes.flat_map(|(index, hole)| std::iter::repeat_n((index, hole.takes), weight(hole.takes)));
    let (index, takes) = dice.pick_any(&Vec::from_iter(choices))?;
    let old = &parent.fills[index];
    let from_pools = |pools: [&[&str]; 2], dice: &mut Dice| {
        let pool = pools[usize::from(dice.chance(65))];
        Some(instantiate(dice.pick(pool), old, &dice.pick_any(&places)?, &dice.pick_any(&places)?))
    };
    let is_compound = tokens::tokens(old).len() > 2;
    let fill = match takes {
        Takes::Integer => dice.pick(&INTEGERS).to_string(),
        Takes::Character => dice.pick(&CHARACTERS).to_owned(),
        _ if is_compound && dice.chance(45) => with_other_token(old, &places, dice)?,
        Takes::Statements => {
            let new = from_pools([USUAL_STATEMENTS, RARE_STATEMENTS], dice)?;
            match (dice.pick_any(&tokens::statements(old)), dice.below(10)) {
                (None, _) => new,
                (Some(range), 0) => tokens::replaced(old, range, ""),
                (Some(range), 1) => tokens::replaced(old, range, &new),
                (Some(range), 2..7) => tokens::replaced(old, range.clone(), &sequence(&new, &old[range])),
                (Some(range), _) => tokens::replaced(old, range.clone(), &sequence(&old[range], &new)),
            }
        }
        _ => from_pools([USUAL_EXPRESSIONS, RARE_EXPRESSIONS], dice)?,
    };
    Some(parent.with_fill(index, fill))
}

/// The code with another literal, operator, exit or variable in one place.
fn with_other_token(code: &str, places: &[String], dice: &mut Dice) -> Option<String> {
    let all = tokens::tokens(code);
    let texts: Vec<&str> = all.iter().filter(|it| it.class == Class::Text).map(|it| it.text).collect();
    let mut edits = Vec::new();
    for token in &all {
        let other = match token.class {
            Class::Number => tokens::as_operand(&dice.pick(&INTEGERS[..6]).to_string()),
            Class::Text => dice.pick(&[&CHARACTERS[..], &OTHER_TEXTS, &texts].concat()).to_owned(),
            _ if let Some(row) = ALIKE.iter().find(|row| row.contains(&token.text)) => {
                dice.pick(row).to_owned()
            }
            _ => continue,
        };
        edits.push((token.range.clone(), other));
    }
    edits.extend(dice.pick_any(&tokens::places(code)).zip(dice.pick_any(places)));
    let (range, other) = dice.pick_any(&edits)?;
    Some(tokens::replaced(code, range, &other))
}

fn instantiate(form: &str, old: &str, first: &str, second: &str) -> String {
    let words = tokens::tokens(form).into_iter().rev();
    words.fold(form.to_owned(), |code, token| match token.text {
        "OLD" => tokens::replaced(&code, token.range, &tokens::as_operand(old)),
        "V" => tokens::replaced(&code, token.range, first),
        "W" => tokens::replaced(&code, token.range, second),
        _ => code,
    })
}

fn sequence(first: &str, second: &str) -> String {
    match (first.trim(), second.trim()) {
        (only, "") | ("", only) => only.to_owned(),
        (first, second) => format!("{first}; {second}"),
    }
}
