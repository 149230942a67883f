//! Writes a counterexample as a whole program, and runs that program with and without the rule.

use std::sync::Arc;

use super::{
    candidate::Setting,
    input::{FIRST_PADDING, Input},
    scaffold,
    search::{Counterexample, unnamed},
    trial::{AMPLE_FUEL, FELL_THROUGH, Run, Trial, engine_for, exceed_size_limits, keep_off_the_disk},
};
use crate::{
    base::source::SourceMap,
    engine::{Ending, eval},
    ir::{facts::Facts, op::Literal, steptree::Program},
    middle::rules::Rule,
    pipeline::CanonicalPasses,
    runtime,
};

/// How much of a result is shown, round the first difference.
const LINES_SHOWN: usize = 6;
const CHARACTERS_SHOWN: usize = 120;

pub struct Witness {
    pub program: String,
    /// Without the rule, and with it.
    pub results: [String; 2],
}

pub fn write(found: &Counterexample, trial: &mut Trial, rule: &Rule, passes: &CanonicalPasses) -> Witness {
    let run = trial.run(&unnamed(&found.inputs), found.fuel);
    let changes = changed_values(&run);
    let is_changed = |name: &&&str| changes.iter().any(|[line, _]| line.starts_with(&format!("{name} = ")));
    let shown = Vec::from_iter(trial.scaffold.parameters.iter().filter(is_changed));
    let prints = |print: fn(&str) -> String| Vec::from_iter(shown.iter().map(|name| print(name))).join("; ");
    let values = prints(|name| format!("print(\"{name} = \" + {name})"));
    let kinds = prints(|name| format!("print(\"{name} is a String: \" + isType({name}, \"String\"))"));
    let code = found.candidate.code();
    // Only a `cleanup` sees the variables after a `return` or a `throw`.
    let bodies = [
        format!("{code}\n{values}"),
        format!("{{\n{code}\n}} cleanup {{ {values} }}"),
        format!("{code}\n{kinds}"),
    ];
    let programs = bodies.map(|body| program(body.trim_end(), found, trial, &changes));
    for program in &programs {
        if let Some([without, with]) = results(program, found, rule, passes).filter(|[a, b]| a != b) {
            return Witness { program: program.clone(), results: excerpts(&without, &with) };
        }
    }
    // Printing does not tell `[1]` from `["1"]`, or an array from its copy.
    let [program, ..] = programs;
    let [without, with] =
        [0, 1].map(|side| changes.iter().map(|lines| format!("leaves {}", lines[side])).collect::<Vec<_>>());
    Witness { program, results: excerpts(&without, &with) }
}

/// The lines of [`eval::Observation::values`] that differ.
fn changed_values(run: &Run) -> Vec<[String; 2]> {
    let pairs = run.source.values.lines().zip(run.rewrite.iter().flat_map(|it| it.values.lines()));
    pairs.filter(|(ours, theirs)| ours != theirs).map(|(ours, theirs)| [ours.into(), theirs.into()]).collect()
}

fn program(body: &str, found: &Counterexample, trial: &Trial, changes: &[[String; 2]]) -> String {
    let Trial { scaffold, needs, .. } = trial;
    let inputs = unnamed(&found.inputs);
    let variable = |slot: usize| match needs.slots[slot].name.as_str() {
        "me" => "object".to_owned(),
        name => name.replace('.', "_"),
    };
    let value = |slot: usize| match &inputs[slot] {
        plain @ Input::Plain(_) => plain.to_source(needs.slots[slot].name),
        Input::Same(name) => variable(needs.find(*name).expect("a settled alias names a slot")),
        _ => variable(slot),
    };
    let (mut locals, mut fields, mut endings, mut prints) =
        (String::new(), String::new(), String::new(), String::new());
    for (index, (slot, input)) in needs.slots.iter().zip(&inputs).enumerate() {
        if !matches!(input, Input::Plain(_) | Input::Same(_)) {
            locals += &format!("local {} = {}\n", variable(index), input.to_source(slot.name));
        }
        let is_changed = |slot: usize| {
            let line = format!("the caller's {} = ", needs.slots[slot].name);
            changes.iter().any(|[ours, _]| ours.starts_with(&line))
        };
        if let Some((owner, field)) =
            slot.field.filter(|&(owner, _)| !matches!(inputs[owner], Input::Plain(_) | Input::Array(..)))
        {
            fields += &format!("{}.{} = {}\n", value(owner), scaffold.storage_of(field), value(index));
            if is_changed(owner) {
                prints += &format!("print({}.{field})\n", value(owner));
            }
        }
        match input {
            Input::Finalised => endings += &format!("{}.fini()\n", variable(index)),
            Input::Array(..) if is_changed(index) => prints += &format!("print({})\n", variable(index)),
            Input::Map(..) if is_changed(index) => {
                prints += &format!("print([{0}.keys(), {0}.values()])\n", variable(index))
            }
            _ => {}
        }
    }
    let first = usize::from(scaffold.uses_me);
    let arguments = Vec::from_iter((first..first + scaffold.parameters.len()).map(value)).join(", ");
    let call = format!("{}example({arguments})", if scaffold.uses_me { "object." } else { "" });
    let shows_result = changes.iter().any(|[line, _]| line.starts_with("the result"));
    let (ending, call) = if shows_result {
        (format!("\nreturn {FELL_THROUGH}"), format!("print({call})"))
    } else {
        (String::new(), call)
    };
    let (head, tail) = scaffold.frame(inputs.iter().any(Input::is_probe));
    let body =
        Vec::from_iter(format!("{body}{ending}").lines().map(|line| format!("  {}", line.trim()))).join("\n");
    format!("{head}{body}{tail}{}{locals}{fields}{endings}{call}\n{prints}", makers(&locals))
}

/// The functions that make the long values in `code`. They have no loop, which the rule might rewrite.
fn makers(code: &str) -> String {
    let all = [
        (
            "copies(",
            "text, n) { return n == 0 ? \"\" : copies(text + text, n / 2) + (n % 2 == 1 ? text : \"\") }"
                .to_owned(),
        ),
        (
            "long_array(",
            format!(
                "n, rest) {{ local all = [] count_into(all, {FIRST_PADDING}, n) append(all, rest, 0) return all }}\n\
            function count_into(all, from, n) {{ if n == 1 {{ all.push(from) }} else if n > 1 {{ \
            count_into(all, from, n / 2) count_into(all, from + n / 2, n - n / 2) }} }}\n\
            function append(all, rest, at) {{ if at < rest.length() {{ all.push(rest[at]) append(all, rest, at + 1) }} }}"
            ),
        ),
        (
            "long_map(",
            format!(
                "n, map) {{ number(map, {FIRST_PADDING}, n) return map }}\n\
            function number(map, from, n) {{ if n == 1 {{ map.set(from, from) }} else if n > 1 {{ \
            number(map, from, n / 2) number(map, from + n / 2, n - n / 2) }} }}"
            ),
        ),
    ];
    all.iter()
        .filter(|(call, _)| code.contains(call))
        .map(|(call, rest)| format!("function {call}{rest}\n"))
        .collect()
}

/// What the program prints and how it ends, without the rule and with it.
fn results(
    text: &str,
    found: &Counterexample,
    rule: &Rule,
    passes: &CanonicalPasses,
) -> Option<[Vec<String>; 2]> {
    let mut sources = SourceMap::default();
    let source = scaffold::load(text.to_owned(), passes, &mut sources).ok()?;
    let mut rewritten = source.clone();
    for function in &mut rewritten.functions {
        engine_for(&source).rewrite_with(
            &[rule],
            function,
            &source.declarations,
            Facts::default(),
            &mut |_| {},
        );
        if found.candidate.setting == Setting::PastSizeLimits {
            exceed_size_limits(function);
        }
    }
    let run = |mut program: Program| {
        keep_off_the_disk(&mut program);
        let options = runtime::Options { captures_output: true, ..Default::default() };
        let declarations = Arc::new(program.declarations.clone());
        let (Ending { exit_code, stdout, stderr }, is_endless) =
            eval::run_with_fuel(&program, declarations, options, 16 * found.fuel + AMPLE_FUEL);
        let printed =
            stdout.lines().chain(stderr.lines()).map(|line| format!("prints {}", Literal::string(line)));
        let end = match exit_code {
            _ if is_endless => "does not end".to_owned(),
            Ok(0) => "ends".to_owned(),
            Ok(code) => format!("exits with {code}"),
            Err(error) => {
                let place = sources.locate(error.span).map(|at| format!(" at {}:{}", at.line, at.column()));
                format!("fails{}: {}", place.unwrap_or_default(), error.message)
            }
        };
        printed.chain([end]).collect()
    };
    Some([source, rewritten].map(run))
}

/// A few events of each side, from just before their first difference.
fn excerpts(ours: &[String], theirs: &[String]) -> [String; 2] {
    let common = ours.iter().zip(theirs).take_while(|(ours, theirs)| ours == theirs).count();
    let start = common.saturating_sub(LINES_SHOWN / 2);
    [ours, theirs].map(|events| {
        let mut shown: Vec<String> =
            events[start..].iter().take(LINES_SHOWN).map(|it| shortened(it)).collect();
        if start > 0 {
            shown.insert(0, format!("after {start} equal lines"));
        }
        if start + LINES_SHOWN < events.len() {
            shown.extend(["…".to_owned(), shortened(&events[events.len() - 1])]);
        }
        shown.join(", ")
    })
}

fn shortened(event: &str) -> String {
    let characters: Vec<char> = event.chars().collect();
    if characters.len() <= CHARACTERS_SHOWN {
        return event.to_owned();
    }
    let (start, end) =
        (&characters[..CHARACTERS_SHOWN / 2], &characters[characters.len() - CHARACTERS_SHOWN / 2..]);
    let omitted = characters.len() - CHARACTERS_SHOWN;
    format!("{}…({omitted} more)…{}", String::from_iter(start), String::from_iter(end))
}
