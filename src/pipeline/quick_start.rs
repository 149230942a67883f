//! Lets a large program start before it is compiled.
//!
//! At first each function is built when it is called, with no rule and no optimisation. Most runs of a large program
//! end like that. Once one has gone on long enough to repay it, the whole program goes through the pipeline, and all
//! later calls use the result. Calls in progress finish in the code that they began in. That code has a function id
//! of its own, so that the two can exist side by side.

use std::sync::Arc;

use index_vec::{IndexVec, index_vec};

use super::{Monitors, Pipeline, reach::Reach, run::take_in};
use crate::{
    base::source::SourceMap,
    ir::{
        declarations::FunctionId,
        mir,
        steptree::{self, Program},
    },
    middle::{context::Context, rules::RuleEngine},
};

const NO_VERIFIER: &str = "only a verifier can fail, and a quick start has none";

pub struct QuickStart<'a> {
    pipeline: &'a Pipeline,
    functions: IndexVec<FunctionId, steptree::Function>,
    /// It has no rules.
    cx: Context<'a>,
    rules: RuleEngine,
    /// In StepTree nodes: the size of all that a run can reach, and of the largest function.
    pub size: usize,
    pub largest: usize,
}

impl<'a> QuickStart<'a> {
    /// Gives the program back if it is smaller than `least_size`.
    pub(super) fn new(
        pipeline: &'a Pipeline,
        Program { declarations, functions }: Program,
        sources: &'a SourceMap,
        rules: RuleEngine,
        least_size: usize,
    ) -> Result<Self, Box<Program>> {
        let Reach { size, largest, facts, .. } = Reach::of(&functions, &declarations, false);
        if size < least_size {
            return Err(Box::new(Program { declarations, functions }));
        }
        let mut cx = Context::new(Arc::new(declarations), sources);
        take_in(facts, &functions, &mut cx);
        Arc::make_mut(&mut cx.declarations).functions.raw.extend_from_within(..);
        Ok(QuickStart { pipeline, functions, cx, rules, size, largest })
    }

    /// The declarations, with no function's body.
    pub fn empty_module(&self) -> mir::Module {
        let declarations = self.cx.declarations.clone();
        mir::Module { functions: index_vec![None; declarations.functions.len()], declarations }
    }

    /// The result has the id of the function's copy.
    pub fn build(&mut self, id: FunctionId) -> mir::Function {
        let mut function =
            self.pipeline.run_alone(self.functions[id].clone(), &mut self.cx).expect(NO_VERIFIER);
        function.id = FunctionId::new(self.functions.len() + id.index());
        function
    }

    /// Compiles the whole program. The module also has the `running` functions, unchanged, which `build` gave.
    pub fn finish(mut self, running: Vec<mir::Function>) -> mir::Module {
        let original = |copy: &mir::Function| FunctionId::new(copy.id.index() - self.functions.len());
        self.cx.running = running.into_iter().map(|copy| (original(&copy), copy)).collect();
        self.cx.rules = self.rules;
        let mut module =
            self.pipeline.run(self.functions, &mut self.cx, Monitors::default()).expect(NO_VERIFIER);
        for (_, copy) in self.cx.running {
            let id = copy.id;
            module.functions[id] = Some(copy);
        }
        module
    }
}
