//! Takes a program through the pipeline.

use std::{
    io::Write,
    sync::Arc,
    time::{Duration, Instant},
};

use index_vec::{IndexVec, index_vec};

use super::{Ir, Observer, Pipeline, Point, activity, reach::Reach, trace};
use crate::{
    base::diagnostic::Diagnostic,
    ir::{declarations::FunctionId, facts::Facts, form::Forms, joinir, mir, steptree},
    middle::{
        context::Context,
        lower::{lower, spill_if_needed},
        merge::merge,
        observers::Observers,
        pass::{Pass, Run},
        rules::Helpers,
    },
    pipeline::parity::Expectations,
};

/// When the verifiers run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Verification {
    #[default]
    Never,
    /// Only the finished MIR is verified.
    AtEnd,
    AfterEachPass,
}

/// What watches a run of the pipeline. No pass can see these.
#[derive(Default)]
pub struct Monitors<'t, 'o> {
    pub verification: Verification,
    /// The time of each pass is appended to this, in pipeline order.
    pub timings: Option<&'t mut Vec<(&'static str, Duration)>>,
    pub observer: Option<Observer<'o>>,
}

impl Pipeline {
    /// Compiles what the entry reaches, or everything if `cx.facts` says that all functions are roots.
    /// `cx` holds the program's declarations. The only error is a verifier's.
    pub fn run(
        &self,
        functions: IndexVec<FunctionId, steptree::Function>,
        cx: &mut Context,
        monitors: Monitors,
    ) -> Result<mir::Module, Diagnostic> {
        let original = cx.declarations.clone();
        let mut reach = Reach::of(&functions, &original, cx.facts.all_functions_are_roots);
        take_in(reach.facts, &functions, cx);
        let declarations = cx.declarations.clone();
        if cx.rules.set.is_some() {
            let reached = reach.functions.iter().map(|&id| &functions[id]);
            cx.rules.helpers = Helpers::of(reached, &declarations, cx.facts);
        }
        let mut sources: IndexVec<FunctionId, _> = functions.into_iter().map(Some).collect();
        let mut functions: IndexVec<FunctionId, _> = index_vec![None; declarations.functions.len()];
        let points = self.points();
        let mut runner = Runner { times: vec![Duration::ZERO; points.len()], points, monitors, cx, next: 0 };

        // Each function goes as far as it can alone, while its IR is in the cache.
        let (leading, mut rest) = split_function_passes(&self.mir);
        let mut compiled = 0;
        while let Some(&id) = reach.functions.get(compiled) {
            let source = sources[id].take().expect("a function is reached once");
            runner.cx.facts.observes_collection &= runner.cx.observers.include_function(id);
            let mut function = runner.build(self, source)?;
            if !reach.facts.all_functions_are_roots {
                // A rule may call a method that the source does not name.
                function.insts().for_each(|inst| reach.note(inst.op, inst.args.len()));
            }
            runner.cx.facts = reach.facts;
            runner.run_passes(leading, &mut function)?;
            functions[id] = Some(function);
            compiled += 1;
        }

        let mut module = mir::Module { declarations, functions };
        runner.next = runner.points.len() - rest.len();
        while let Some((whole_program, after)) = rest.split_first() {
            runner.timed(None, |cx| whole_program.run_on(&mut module, cx));
            let (point, following);
            (point, (following, rest)) = (runner.next, split_function_passes(after));
            for function in module.functions.iter_mut().flatten() {
                runner.next = point;
                runner.arrive(function, Forms::NONE)?;
                runner.run_passes(following, function)?;
            }
            runner.next = point + following.len();
            if runner.monitors.verification == Verification::AfterEachPass {
                for function in module.functions.iter().flatten() {
                    let checked = mir::verify_calls(function, &module);
                    checked.map_err(|why| runner.broken(function.id, "MIR", &why.to_string()))?;
                }
            }
            runner.next += 1;
        }
        if runner.monitors.verification == Verification::AtEnd {
            runner.next -= 1;
            module
                .functions
                .iter()
                .flatten()
                .try_for_each(|function| runner.verify(function, Forms::NONE))?;
        }
        if let Some(timings) = &mut runner.monitors.timings {
            timings.extend(runner.points.iter().map(|point| point.name).zip(runner.times).skip(1));
        }
        Ok(module)
    }

    /// Takes one function as far as it can go without the others. `cx` has been through [`take_in`].
    pub(super) fn run_alone(
        &self,
        source: steptree::Function,
        cx: &mut Context,
    ) -> Result<mir::Function, Diagnostic> {
        let (points, facts) = (self.points(), cx.facts);
        cx.facts.observes_collection &= cx.observers.include_function(source.id);
        let mut runner = Runner { times: Vec::new(), points, monitors: Monitors::default(), cx, next: 0 };
        let mut function = runner.build(self, source)?;
        runner.cx.facts = facts;
        runner.run_passes(split_function_passes(&self.mir).0, &mut function)?;
        Ok(function)
    }
}

/// Tells `cx` what the program's code may do.
pub(super) fn take_in(facts: Facts, functions: &IndexVec<FunctionId, steptree::Function>, cx: &mut Context) {
    cx.facts = facts;
    if facts.observes_collection {
        cx.observers = Observers::find(functions.iter(), &cx.declarations);
        let unobserved = functions.indices().filter(|&id| !cx.observers.include_function(id));
        Arc::make_mut(&mut cx.declarations).never_observed = unobserved.collect();
    }
}

type MirPasses<'p> = &'p [&'static Pass<mir::Function>];

/// The passes before the first whole-program one, and the rest.
fn split_function_passes(passes: MirPasses<'_>) -> (MirPasses<'_>, MirPasses<'_>) {
    passes.split_at(passes.iter().take_while(|pass| matches!(pass.run, Run::Function(_))).count())
}

struct Runner<'r, 'c, 'o> {
    points: Vec<Point>,
    /// The time spent on the way to each point.
    times: Vec<Duration>,
    /// The point that the function at hand comes to next.
    next: usize,
    cx: &'r mut Context<'c>,
    monitors: Monitors<'r, 'o>,
}

impl Runner<'_, '_, '_> {
    fn build(
        &mut self,
        pipeline: &Pipeline,
        mut tree: steptree::Function,
    ) -> Result<mir::Function, Diagnostic> {
        self.next = 0;
        self.arrive(&tree, Forms::NONE)?;
        self.run_passes(&pipeline.steptree, &mut tree)?;

        let span = self.cx.declarations.functions[tree.id].span;
        spill_if_needed(&mut tree, span);
        let expectations = self.cx.rules.strict.then(|| {
            let routed_by = (!pipeline.changes_loops_after_rules()).then_some(&self.cx.rules);
            Expectations::of(&tree, routed_by)
        });
        let mut joined = self.timed(Some(tree.id), move |cx| lower(&tree, span, cx.facts));
        self.arrive(&joined, Forms::NONE)?;
        self.run_passes(&pipeline.joinir, &mut joined)?;

        if self.cx.rules.trace {
            _ = std::io::stderr().write_all(trace::loops(&joined, self.cx).as_bytes());
        }
        let function = self.timed(Some(joined.id), |_| merge(joined));
        self.arrive(&function, Forms::NONE)?;
        expectations.map_or(Ok(()), |expected| expected.check(&function))?;
        Ok(function)
    }

    fn run_passes<F: Unit>(&mut self, passes: &[&Pass<F>], function: &mut F) -> Result<(), Diagnostic> {
        let mut forms = Forms::NONE;
        for pass in passes {
            let Run::Function(run) = pass.run else { unreachable!("{} needs the whole program", pass.name) };
            self.timed(Some(function.ir().id()), |cx| run(function, cx));
            forms = forms.union(pass.gives);
            self.arrive(function, forms)?;
        }
        Ok(())
    }

    fn timed<T>(&mut self, function: Option<FunctionId>, work: impl FnOnce(&mut Context) -> T) -> T {
        let start = self.monitors.timings.is_some().then(Instant::now);
        let name = function.map(|id| self.cx.declarations.functions[id].name);
        let result = activity::during(self.points[self.next].name, name, || work(self.cx));
        if let Some(start) = start {
            self.times[self.next] += start.elapsed();
        }
        result
    }

    fn arrive(&mut self, function: &impl Unit, forms: Forms) -> Result<(), Diagnostic> {
        if self.monitors.verification == Verification::AfterEachPass {
            self.verify(function, forms)?;
        }
        if let Some(observer) = &mut self.monitors.observer {
            observer(self.points[self.next], function.ir(), self.cx);
        }
        self.next += 1;
        Ok(())
    }

    fn verify(&self, function: &impl Unit, forms: Forms) -> Result<(), Diagnostic> {
        let (ir, declarations) = (function.ir(), &self.cx.declarations);
        let (stage, checked) = match ir {
            Ir::StepTree(function) => ("StepTree", steptree::verify(function, declarations, forms)),
            Ir::JoinIr(function) => ("JoinIR", joinir::verify(function, declarations, forms)),
            Ir::Mir(function) => ("MIR", mir::verify(function, declarations).map_err(|why| why.to_string())),
        };
        checked.map_err(|why| self.broken(ir.id(), stage, &why))
    }

    fn broken(&self, function: FunctionId, stage: &str, why: &str) -> Diagnostic {
        let (signature, pass) = (&self.cx.declarations.functions[function], self.points[self.next].name);
        let (when, help) = match self.monitors.verification {
            Verification::AtEnd => ("at the end of the pipeline".into(), "; `--verify` names the pass"),
            _ => (format!("after `{pass}`"), ""),
        };
        let message = format!("the {stage} of `{}` is broken {when}: {why}", signature.name);
        Diagnostic::error(signature.span, message).with_help(format!("this is a fault in the compiler{help}"))
    }
}

/// A function in any of the IRs.
trait Unit {
    fn ir(&self) -> Ir<'_>;
}

impl Unit for steptree::Function {
    fn ir(&self) -> Ir<'_> {
        Ir::StepTree(self)
    }
}

impl Unit for joinir::Function {
    fn ir(&self) -> Ir<'_> {
        Ir::JoinIr(self)
    }
}

impl Unit for mir::Function {
    fn ir(&self) -> Ir<'_> {
        Ir::Mir(self)
    }
}
