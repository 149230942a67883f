//! Runs an example before and after its rewrite, on the reference evaluator, and compares all that can be seen.

use std::{ops::AddAssign, sync::Arc};

use super::{
    example::{Example, function_called, function_maker},
    inputs::{Generator, Input},
};
use crate::{
    base::{diagnostic::Diagnostic, source::Span, symbol::Symbol},
    engine::{Ending, eval},
    ir::{
        declarations::{BoxId, Declarations, FunctionId},
        facts::Facts,
        library::Builtin,
        op::{Literal, Op},
        steptree::{Block, Expr, Function, Node, Program, StepKind, Try, VarId},
    },
    middle::rules::{Rule, RuleEngine, Text},
    runtime,
};

/// The blocks that one run may enter.
const FUEL: u64 = 200;
/// If the source loop ends but the rewrite runs out of fuel, the rewrite is run again with this much.
const AMPLE_FUEL: u64 = 10_000;
/// How many such second runs one example may have.
const SECOND_LOOKS: usize = 20;
/// The search stops at this many counterexamples, and the shortest is shown.
const COUNTEREXAMPLES: usize = 25;
/// What the rewrite's arm writes to stderr as it is entered.
const ENTERED: &str = "<entered>";

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub runs: usize,
    pub entered: usize,
    pub inconclusive: usize,
}

impl AddAssign for Tally {
    fn add_assign(&mut self, other: Tally) {
        self.runs += other.runs;
        self.entered += other.entered;
        self.inconclusive += other.inconclusive;
    }
}

struct Observed {
    /// Calls, prints and final values, one a line.
    events: Vec<String>,
    /// `None` if the fuel ran out.
    end: Option<Result<u8, Diagnostic>>,
    is_entered: bool,
}

impl Observed {
    fn error(&self) -> Option<&str> {
        Some(&self.end.as_ref()?.as_ref().err()?.message)
    }
}

pub fn run(
    rule: &Rule,
    text: &Text,
    example: &Example,
    inputs: usize,
    findings: &mut Vec<Diagnostic>,
) -> Tally {
    let mut sides = Side::pair(rule, example);
    let mut generator =
        Generator::new(sides.each_ref().map(|side| &side.program.functions[example.function]));
    let (mut tally, mut counterexamples, mut endless) = (Tally::default(), Vec::new(), None);
    let mut moved_errors = Vec::new();
    let mut second_looks = 0..SECOND_LOOKS;
    let place = |span: Span| Some(rule.position_of(text, example.offset_of(span)?));
    while tally.runs < inputs && counterexamples.len() < COUNTEREXAMPLES {
        let values = generator.generate();
        let [before, mut after] = sides.each_mut().map(|side| side.run(&values, FUEL));
        if before.end.is_some() && after.end.is_none() && second_looks.next().is_some() {
            after = sides[1].run(&values, AMPLE_FUEL);
            endless = endless.or_else(|| after.end.is_none().then(|| sides[0].describe(&values)));
        }
        let inconclusive = usize::from(before.end.is_none() || after.end.is_none());
        tally += Tally { runs: 1, entered: usize::from(after.is_entered), inconclusive };
        if let Some([source, rewrite]) = difference(&before, &after, place) {
            let input = format!("counterexample: {}", sides[0].describe(&values));
            let only_moves =
                before.events == after.events && before.error().is_some() && before.error() == after.error();
            let list = if only_moves { &mut moved_errors } else { &mut counterexamples };
            list.push(vec![
                input,
                format!("the source loop: {source}"),
                format!("the rewrite:     {rewrite}"),
            ]);
        }
    }
    let (name, span) = (rule.name(), rule.first_token_of(text));
    if let Some(help) = counterexamples.into_iter().min_by_key(|lines| lines[0].len()) {
        let message = format!("rule `{name}` is unsound: its rewrite changes what this example does");
        findings.push(Diagnostic { help, ..Diagnostic::error(span, message) });
    } else if let Some(help) = moved_errors.into_iter().min_by_key(|lines| lines[0].len()) {
        let message = format!("the rewrite of rule `{name}` reports an error at another place");
        findings.push(Diagnostic { help, ..Diagnostic::warning(span, message) });
    } else if let Some(input) = endless {
        let message = format!("the rewrite of rule `{name}` runs out of fuel where this example ends");
        findings.push(Diagnostic::warning(span, message).with_help(format!("input: {input}")));
    } else if tally.entered == 0 {
        let message = format!("the rewrite of rule `{name}` was never entered on this example");
        findings.push(Diagnostic::warning(span, message).with_help("no input met its assumptions"));
    }
    tally
}

/// The first thing that the two did differently. A run that was cut short counts as far as it got.
fn difference(
    before: &Observed,
    after: &Observed,
    place: impl Fn(Span) -> Option<String>,
) -> Option<[String; 2]> {
    let common = before.events.iter().zip(&after.events).take_while(|(ours, theirs)| ours == theirs).count();
    let next = |side: &Observed| match (side.events.get(common), &side.end) {
        (Some(event), _) => Some(event.clone()),
        (None, None) => None,
        (None, Some(Ok(code))) => Some(format!("ends, with exit code {code}")),
        (None, Some(Err(error))) => {
            let place = place(error.span).map_or(String::new(), |place| format!(" at {place}"));
            Some(format!("fails{place}: {}", error.message))
        }
    };
    let (source, rewrite) = (next(before)?, next(after)?);
    (source != rewrite).then_some([source, rewrite])
}

/// The example's program, with or without the rewrite.
struct Side {
    program: Program,
    declarations: Arc<Declarations>,
    example: FunctionId,
    show: FunctionId,
}

impl Side {
    fn pair(rule: &Rule, example: &Example) -> [Side; 2] {
        let mut programs = [example.program.clone(), example.program.clone()];
        let mut engine = RuleEngine::default();
        let mut mark = |steps: &mut Block| {
            let marker = Expr::op(Op::Builtin(Builtin::Error), [text(ENTERED)], Span::NONE);
            steps.insert(0, StepKind::Eval(marker).at(Span::NONE));
        };
        let mut dead = Vec::new();
        for function in &mut programs[1].functions {
            let found = engine.rewrite_with(
                &[rule],
                function,
                &example.program.declarations,
                Facts::default(),
                &mut mark,
            );
            dead.extend(found.into_iter().filter(|_| function.id == example.function));
        }
        let declarations = Arc::new(example.program.declarations.clone());
        let show = function_called("__show", &example.program);
        programs.map(|mut program| {
            show_final_values(&mut program.functions[example.function], &dead, show);
            Side { program, declarations: declarations.clone(), example: example.function, show }
        })
    }

    fn names(&self) -> impl Iterator<Item = Symbol> {
        let function = &self.program.functions[self.example];
        function.parameters.iter().map(|&parameter| function.variables[parameter].name)
    }

    fn describe(&self, values: &[Input]) -> String {
        let hidden = usize::from(!uses_me(&self.program.functions[self.example]));
        let pairs: Vec<_> =
            self.names().zip(values).skip(hidden).map(|(name, value)| format!("{name} = {value}")).collect();
        if pairs.is_empty() { "no input".to_owned() } else { pairs.join("; ") }
    }

    fn run(&mut self, values: &[Input], fuel: u64) -> Observed {
        let arguments: Vec<Expr> =
            self.names().zip(values).map(|(name, value)| construct(name, value)).collect();
        let result = Expr::op(Op::Call(self.example), arguments, Span::NONE);
        let shown = Expr::op(Op::Call(self.show), [text("result"), result], Span::NONE);
        let entry = self.program.declarations.entry.expect("the scaffold has a `main`");
        self.program.functions[entry].body = vec![StepKind::Eval(shown).at(Span::NONE)];

        let options = runtime::Options { captures_output: true, ..Default::default() };
        let (Ending { exit_code, stdout, stderr }, is_out_of_fuel) =
            eval::run_with_fuel(&self.program, self.declarations.clone(), options, fuel);
        let end = (!is_out_of_fuel).then_some(exit_code);
        let errors = stderr.lines().filter(|line| !line.ends_with(ENTERED)).filter(|_| end.is_some());
        let events = stdout.lines().chain(errors).map(str::to_owned).collect();
        Observed { events, end, is_entered: stderr.contains(ENTERED) }
    }
}

fn text(value: &str) -> Expr {
    Expr::literal(Literal::string(value), Span::NONE)
}

fn construct(name: Symbol, input: &Input) -> Expr {
    let array = |elements: &[Literal]| {
        Expr::op(
            Op::NewArray,
            Vec::from_iter(elements.iter().map(|&it| Expr::literal(it, Span::NONE))),
            Span::NONE,
        )
    };
    let probe = |answers| Expr::op(Op::New(BoxId(0)), [text(name.as_str()), array(answers)], Span::NONE);
    match input {
        Input::Plain(literal) => Expr::literal(*literal, Span::NONE),
        Input::Array(elements) => array(elements),
        Input::Map(values) => {
            let entry =
                |(key, &value): (usize, _)| [text(&key.to_string()), Expr::literal(value, Span::NONE)];
            Expr::op(Op::NewMap, Vec::from_iter(values.iter().enumerate().flat_map(entry)), Span::NONE)
        }
        Input::Probe(answers) => probe(answers),
        Input::Function(arity, answers) => {
            Expr::op(Op::call_method(function_maker(*arity)), [probe(answers)], Span::NONE)
        }
    }
}

fn uses_me(function: &Function) -> bool {
    Node::Block(&function.body).any(&mut |node| node.reads().contains(&function.parameters[0]))
}

/// However the function is left, it then shows its parameters and top-level locals, but for the `dead` ones.
fn show_final_values(function: &mut Function, dead: &[VarId], show: FunctionId) {
    let mut variables = function.parameters[usize::from(!uses_me(function))..].to_vec();
    let mut body = std::mem::take(&mut function.body);
    for step in &mut body {
        if let StepKind::Local(variable, value) = &mut step.kind {
            variables.push(*variable);
            function.body.push(StepKind::Local(*variable, Expr::null(step.span)).at(step.span));
            step.kind = StepKind::Assign(*variable, value.take());
        }
    }
    let shown = variables.into_iter().filter(|variable| !dead.contains(variable)).map(|variable| {
        let arguments = [text(function.variables[variable].name.as_str()), Expr::var(variable, Span::NONE)];
        StepKind::Eval(Expr::op(Op::Call(show), arguments, Span::NONE)).at(Span::NONE)
    });
    let guarded = Try { body, catches: Vec::new(), cleanup: Some(shown.collect()) };
    function.body.push(StepKind::Try(Box::new(guarded)).at(Span::NONE));
}
