//! Runs one loop with and without its rewrite, on the reference evaluator, and compares all that can be seen.

use std::sync::Arc;

use super::{
    candidate::{Candidate, Setting},
    input::{self, Input},
    scaffold::{self, Scaffold},
    slots::Needs,
};
use crate::{
    base::{
        source::{SourceMap, Span},
        symbol::Symbol,
    },
    engine::eval::{Call, Observation, Observer},
    ir::{
        declarations::{BoxId, FunctionId},
        facts::Facts,
        library::{Builtin, Method, SystemBox},
        op::{Literal, Op},
        steptree::{Block, Expr, ExprKind, Function, Program, StepKind, VarId, Variable},
    },
    middle::rules::{Rule, RuleEngine},
    pipeline::CanonicalPasses,
    tools::inventory,
};

/// A run that does not end on this much more fuel than the other side's is taken to be endless.
pub const AMPLE_FUEL: u64 = 100_000;
/// A loop whose numbers are all this small cannot need [`AMPLE_FUEL`], unless it is endless.
const SMALL: u64 = 24;
/// What the rewrite's arm writes to stderr as it is entered.
const ENTERED: &str = "<entered>";

/// What the function returns after the statements. No search takes a Float for one of the rule's constants.
pub const FELL_THROUGH: &str = "0.25";

pub struct Trial {
    pub scaffold: Scaffold,
    pub needs: Needs,
    /// Without the rewrite, and with it.
    programs: [Program; 2],
    example: FunctionId,
    probe: BoxId,
    /// The parameters, but for those that a guard has proved dead.
    watched: Vec<VarId>,
    /// Has a variable for each slot.
    setup: Function,
    observer: Observer,
}

pub struct Run {
    pub source: Observation,
    /// `None` if there was nothing to compare it with.
    pub rewrite: Option<Observation>,
    pub is_entered: bool,
    pub differs: bool,
}

impl Run {
    /// Whether the source loop ended, and without an error.
    pub fn is_clean(&self) -> bool {
        matches!(self.source.end, Some(Ok(_)))
    }

    /// Whether both sides do the same and then fail alike, wherever that is.
    pub fn fails_alike(&self) -> bool {
        let Some(rewrite) = &self.rewrite else { return false };
        matches!((&self.source.end, &rewrite.end), (Some(Err(ours)), Some(Err(theirs))) if ours.message == theirs.message)
            && (&self.source.stdout, &self.source.values) == (&rewrite.stdout, &rewrite.values)
    }
}

impl Trial {
    /// `None` unless the candidate is valid code that the rule rewrites.
    pub fn new(candidate: &Candidate, rule: &Rule, passes: &CanonicalPasses) -> Option<Trial> {
        let code = candidate.code();
        let scaffold = Scaffold::new(&code, &candidate.setting, rule).ok()?;
        let (head, tail) = scaffold.frame(true);
        let text = format!("{head}{code}\nreturn {FELL_THROUGH}{tail}");
        let mut source = scaffold::load(text, passes, &mut SourceMap::default()).ok()?;
        let example = scaffold.example_in(&source);

        let (mut function, mut is_rewritten) = (source.functions[example].clone(), false);
        let mut mark = |steps: &mut Block| {
            let marker = Expr::literal(Literal::string(ENTERED), Span::NONE);
            let report = Expr::op(Op::Builtin(Builtin::Error), [marker], Span::NONE);
            steps.insert(0, StepKind::Eval(report).at(Span::NONE));
            is_rewritten = true;
        };
        let dead = engine_for(&source).rewrite_with(
            &[rule],
            &mut function,
            &source.declarations,
            Facts::default(),
            &mut mark,
        );
        if !is_rewritten || candidate.setting == Setting::PastSizeLimits && !exceed_size_limits(&mut function)
        {
            return None;
        }
        let mut rewritten = source.clone();
        rewritten.functions[example] = function;
        [&mut source, &mut rewritten].into_iter().for_each(keep_off_the_disk);

        let original = &source.functions[example];
        let needs = Needs::of([original, &rewritten.functions[example]]);
        let setup = Function {
            id: example,
            variables: needs.slots.iter().map(|slot| Variable::new(slot.name, Span::NONE)).collect(),
            parameters: (0..original.parameters.len()).map(VarId::new).collect(),
            captures: Vec::new(),
            lacks: Default::default(),
            body: Vec::new(),
        };
        let watched = original.parameters.iter().copied().filter(|it| !dead.contains(it)).collect();
        let probe = source.declarations.boxes.position(|it| it.name.as_str() == "Probe")?;
        let observer = Observer::new(Arc::new(source.declarations.clone()));
        Some(Trial {
            scaffold,
            needs,
            programs: [source, rewritten],
            example,
            probe,
            watched,
            setup,
            observer,
        })
    }

    pub fn run(&mut self, inputs: &[Input], fuel: u64) -> Run {
        let inputs = input::settle(inputs, &self.needs);
        self.setup.body = self.set_up(&inputs);
        let mut source = self.observe(0, fuel);
        let is_small = source.end.is_none()
            && inputs.iter().all(|input| input.is_within(SMALL))
            && self.needs.numbers.iter().all(|number| number.unsigned_abs() <= SMALL);
        // The rewrite of a loop that is merely very long might fill the memory in one step.
        if source.end.is_none() && source.stdout.is_empty() && !is_small {
            return Run { source, rewrite: None, is_entered: false, differs: false };
        }
        let mut rewrite = self.observe(1, if source.end.is_some() { 4 * fuel } else { fuel });
        let mut is_one_endless = false;
        if source.end.is_some() && rewrite.end.is_none() {
            rewrite = self.observe(1, 16 * fuel + AMPLE_FUEL);
            is_one_endless = rewrite.end.is_none();
        } else if is_small && rewrite.end.is_some() {
            source = self.observe(0, fuel + AMPLE_FUEL);
            is_one_endless = source.end.is_none();
        }
        let is_entered = rewrite.stderr.contains(ENTERED);
        // A loop that reads the clock, say, differs even from itself.
        let differs = is_one_endless || !agree(&source, &rewrite) && agree(&source, &self.observe(0, fuel));
        Run { source, rewrite: Some(rewrite), is_entered, differs }
    }

    fn observe(&mut self, side: usize, fuel: u64) -> Observation {
        let Trial { programs, setup, watched, example, .. } = self;
        self.observer.observe(Call { program: &programs[side], setup, function: *example, watched, fuel })
    }

    /// Makes the values, then the aliases, then sets the fields, and then finalises.
    fn set_up(&self, inputs: &[Input]) -> Block {
        let read = |slot: usize| Expr::var(VarId::new(slot), Span::NONE);
        let (mut steps, mut aliases, mut fields, mut endings) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (index, (slot, input)) in self.needs.slots.iter().zip(inputs).enumerate() {
            match input {
                Input::Same(name) => aliases
                    .extend(self.needs.find(*name).map(|it| StepKind::Local(VarId::new(index), read(it)))),
                _ => steps.push(StepKind::Local(VarId::new(index), input.to_expr(slot.name, self.probe))),
            }
            if let Some((owner, field)) = slot.field {
                let set = Op::SetField(self.scaffold.storage_of(field));
                fields.push(StepKind::Eval(Expr::op(set, [read(owner), read(index)], Span::NONE)));
            }
            if *input == Input::Finalised {
                let fini = Op::call_method(Symbol::new("fini"));
                endings.push(StepKind::Eval(Expr::op(fini, [read(index)], Span::NONE)));
            }
        }
        [steps, aliases, fields, endings].into_iter().flatten().map(|step| step.at(Span::NONE)).collect()
    }
}

/// A run that was cut short counts as far as it got.
fn agree(ours: &Observation, theirs: &Observation) -> bool {
    fn errors(side: &Observation) -> impl Iterator<Item = &str> {
        side.stderr.lines().filter(|line| !line.ends_with(ENTERED))
    }
    let is_start_of = |short: &Observation, long: &Observation| {
        short.end.is_none() && long.stdout.starts_with(&short.stdout)
    };
    match ours.end.is_some() && theirs.end.is_some() {
        true => {
            (&ours.stdout, &ours.end, &ours.values) == (&theirs.stdout, &theirs.end, &theirs.values)
                && errors(ours).eq(errors(theirs))
        }
        false => is_start_of(ours, theirs) || is_start_of(theirs, ours),
    }
}

/// An engine with no rules of its own, whose guards see through the program's helpers.
pub fn engine_for(program: &Program) -> RuleEngine {
    let mut engine = RuleEngine::default();
    engine.helpers = inventory::helpers_of(program);
    engine
}

/// Gives no rounds to each intrinsic that has a limit on them. False if the function calls none.
pub fn exceed_size_limits(function: &mut Function) -> bool {
    let mut has_any = false;
    function.root_mut().rewrite_exprs(|expr| {
        if let ExprKind::Op(
            Op::Builtin(Builtin::PushCopies | Builtin::PushCounting | Builtin::Repeat),
            operands,
        ) = &mut expr.kind
            && let Some(bound) = operands.last_mut()
        {
            let (span, lowest) = (bound.span, Expr::literal(Literal::Int(i64::MIN), bound.span));
            *bound = ExprKind::Block(vec![StepKind::Eval(bound.take()).at(span)], Box::new(lowest)).at(span);
            has_any = true;
        }
    });
    has_any
}

/// Random texts must not become the names of files or programs. Nor may a trial wait, or differ from run to run.
pub fn keep_off_the_disk(program: &mut Program) {
    let mut has_env = false;
    for function in &mut program.functions {
        function.root_mut().rewrite_exprs(|expr| {
            has_env |= matches!(expr.kind, ExprKind::Op(Op::Predefined(SystemBox::Env), _));
        });
    }
    for function in &mut program.functions {
        function.root_mut().rewrite_exprs(|expr| {
            let ExprKind::Op(op, operands) = &mut expr.kind else { return };
            let refusal = match (*op, operands.len()) {
                (Op::NewSystem(SystemBox::File), _) => "a rule's check opens no files",
                (Op::CallMethod(_, Method::RUN), 3 | 4) if has_env => "a rule's check runs no programs",
                (
                    Op::NewSystem(SystemBox::Timer) | Op::Builtin(Builtin::NewRandom | Builtin::NewDateTime),
                    0,
                ) => "a rule's check uses neither the clock nor chance",
                _ => return,
            };
            *op = Op::Fail(Symbol::new(refusal));
        });
    }
}
