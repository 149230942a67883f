//! What a pass is: a name, a job, and its place in the order.

use crate::{
    base::{diagnostic::Diagnostic, source::SourceMap},
    ir::{
        declarations::Signature,
        facts::Facts,
        form::{Form, Forms},
        mir,
    },
    middle::{analysis::Callees, context::Context},
};

/// A pass over the IR whose functions are `F`.
pub struct Pass<F> {
    pub name: &'static str,
    /// One line for `hakorune passes`.
    pub about: &'static str,
    pub run: Run<F>,
    pub necessity: Necessity,
    /// It runs first in its stage, whatever a pipeline file says. So a file that is older than the pass still works.
    pub is_implied: bool,
    /// The forms that earlier passes must have given the IR.
    pub needs: Forms,
    /// The forms that this pass establishes. The verifier checks them after every later pass over the same IR.
    pub gives: Forms,
    /// The forms that this pass cannot handle, and that no earlier pass may therefore give.
    pub precedes: Forms,
}

pub enum Run<F> {
    Function(fn(&mut F, &mut Context)),
    /// Only MIR has such passes.
    WholeProgram(fn(&mut mir::Module, &mut Context)),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Necessity {
    /// Every pipeline must have it.
    Required,
    Optional,
    /// Optional, and left out by `-O0`.
    Optimization,
}

impl<F> Pass<F> {
    const fn new(name: &'static str, run: Run<F>, necessity: Necessity) -> Self {
        let none = Forms::NONE;
        Pass { name, about: "", run, necessity, is_implied: false, needs: none, gives: none, precedes: none }
    }

    pub const fn required(name: &'static str, run: fn(&mut F, &mut Context)) -> Self {
        Self::new(name, Run::Function(run), Necessity::Required)
    }

    pub const fn implied(name: &'static str, run: fn(&mut F, &mut Context), gives: Form) -> Self {
        Pass { is_implied: true, ..Self::required(name, run).gives(gives) }
    }

    pub const fn optional(name: &'static str, run: fn(&mut F, &mut Context)) -> Self {
        Self::new(name, Run::Function(run), Necessity::Optional)
    }

    pub const fn about(self, about: &'static str) -> Self {
        Pass { about, ..self }
    }

    pub const fn needs(self, form: Form) -> Self {
        Pass { needs: self.needs.with(form), ..self }
    }

    pub const fn gives(self, form: Form) -> Self {
        Pass { gives: self.gives.with(form), ..self }
    }

    pub const fn precedes(self, form: Form) -> Self {
        Pass { precedes: self.precedes.with(form), ..self }
    }
}

impl Pass<mir::Function> {
    pub const fn optimization(name: &'static str, run: fn(&mut mir::Function, &mut Context)) -> Self {
        Self::new(name, Run::Function(run), Necessity::Optimization)
    }

    /// An optimisation that sees all functions at once.
    pub const fn whole_program(name: &'static str, run: fn(&mut mir::Module, &mut Context)) -> Self {
        Self::new(name, Run::WholeProgram(run), Necessity::Optimization)
    }

    /// Runs and verifies this pass outside a pipeline. With an entry the module is a whole program; without one,
    /// any function may be called with anything.
    pub fn run_alone(&self, module: &mut mir::Module, sources: &SourceMap) -> Result<(), Diagnostic> {
        let mut cx = Context::new(module.declarations.clone(), sources);
        cx.facts = Facts::new(module.declarations.entry.is_none());
        module
            .functions
            .iter()
            .flatten()
            .flat_map(mir::Function::insts)
            .for_each(|inst| cx.facts.note(inst.op));
        cx.callees = Callees::read_from(module);
        self.run_on(module, &mut cx);
        module.functions.iter().flatten().try_for_each(|function| {
            let verdict = mir::verify(function, &module.declarations);
            verdict.and_then(|()| mir::verify_calls(function, module)).map_err(|why| {
                let Signature { name, span, .. } = module.declarations.functions[function.id];
                Diagnostic::error(span, format!("the MIR of `{name}` is broken after `{}`: {why}", self.name))
            })
        })
    }

    /// Runs this pass on every function of a module.
    pub fn run_on(&self, module: &mut mir::Module, cx: &mut Context) {
        match self.run {
            Run::Function(run) => {
                module.functions.iter_mut().flatten().for_each(|function| run(function, cx))
            }
            Run::WholeProgram(run) => {
                run(module, cx);
                cx.declarations = module.declarations.clone();
            }
        }
    }
}
