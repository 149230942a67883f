//! The part of a pipeline that runs before the loop rules. Programs and the rules' own code both go through it,
//! so a pattern and a loop that are written alike are still alike when they meet.

use std::sync::Arc;

use super::Pipeline;
use crate::{
    base::source::SourceMap,
    ir::{facts::Facts, form::Form, steptree::Function},
    middle::{
        context::Context,
        pass::{Necessity, Pass, Run},
        rules::Canonicalizer,
    },
    passes::steptree::APPLY_LOOP_RULES,
};

#[derive(Clone)]
pub struct CanonicalPasses(Vec<&'static Pass<Function>>);

impl Pipeline {
    /// The passes before the rules. In a pipeline without the rules, those before the last place where they could run.
    pub fn canonical_passes(&self) -> CanonicalPasses {
        let is_before_rules = |pass: &&Pass<_>| pass.name != APPLY_LOOP_RULES && !pass.gives.has(Form::Cells);
        CanonicalPasses(self.steptree.iter().copied().take_while(is_before_rules).collect())
    }

    /// Whether a loop pass follows the rules, so that their reports may no longer describe the loops.
    pub(super) fn changes_loops_after_rules(&self) -> bool {
        let after_rules = self.steptree.iter().skip_while(|pass| pass.name != APPLY_LOOP_RULES).skip(1);
        after_rules.map(|pass| pass.necessity).any(|necessity| necessity != Necessity::Required)
    }

    pub fn applies_rules(&self) -> bool {
        self.steptree.iter().any(|pass| pass.name == APPLY_LOOP_RULES)
    }
}

impl CanonicalPasses {
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.iter().map(|pass| pass.name)
    }

    pub fn run(&self, function: &mut Function, cx: &mut Context) {
        self.run_those(|_| true, function, cx);
    }

    fn run_those(&self, is_wanted: fn(Necessity) -> bool, function: &mut Function, cx: &mut Context) {
        for pass in self.0.iter().filter(|pass| is_wanted(pass.necessity)) {
            let Run::Function(run) = pass.run else { unreachable!("only MIR has whole-program passes") };
            run(function, cx);
        }
    }

    /// A rule's code belongs to no program, so it has no declarations. The default facts are right for it,
    /// because no rule rewrites a program that can observe collection.
    fn run_on_rule_code(&self, is_wanted: fn(Necessity) -> bool, function: &mut Function) {
        let sources = SourceMap::default();
        let mut cx = Context::new(Arc::default(), &sources);
        cx.facts = Facts::default();
        self.run_those(is_wanted, function, &mut cx);
    }
}

/// The required passes expand sugar, and the optional ones respell loops. A pipeline file cannot put a loop pass
/// before the expansions, so running the two groups in turn keeps the pipeline's order.
impl Canonicalizer for CanonicalPasses {
    fn expand(&self, function: &mut Function) {
        self.run_on_rule_code(|necessity| necessity == Necessity::Required, function);
    }

    fn canonicalize(&self, function: &mut Function) {
        self.run_on_rule_code(|necessity| necessity != Necessity::Required, function);
    }
}
