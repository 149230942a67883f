//! What the rules make of the loops in the entry file. No rule's code runs, so no verdict is needed or stored.

use std::rc::Rc;

use super::Analysis;
use crate::{
    base::diagnostic::Diagnostic,
    front::modules::FileId,
    ir::steptree::{Function, Node},
    middle::{
        loops::LoopReport,
        rules::{RuleEngine, RuleSet},
    },
    pipeline::Pipeline,
    tools::inventory,
};

pub struct Loops {
    rules: Rc<RuleSet>,
    /// In source order.
    pub reports: Vec<LoopReport>,
    /// The lints, and the ties between rules.
    pub warnings: Vec<Diagnostic>,
}

impl Loops {
    pub fn new(analysis: &Analysis, rules: &Rc<RuleSet>, pipeline: &Pipeline) -> Loops {
        let mut loops = Loops { rules: rules.clone(), reports: Vec::new(), warnings: Vec::new() };
        let has_own_loop = |function: &Function| {
            analysis.file_of(analysis.declared().functions[function.id].span) == Some(FileId::ENTRY)
                && function.root().any(&mut Node::is_loop)
        };
        if !analysis.loaded.program.functions.iter().any(has_own_loop) {
            return loops;
        }
        let mut program = analysis.loaded.program.clone();
        inventory::canonicalize(&mut program, &pipeline.canonical_passes(), &analysis.source_map);
        let mut engine = RuleEngine::new(rules.clone()).describing();
        let facts = inventory::facts_of(&program);
        engine.helpers = inventory::helpers_of(&program);
        for function in program.functions.iter_mut().filter(|function| has_own_loop(function)) {
            loops.warnings.extend(rules.lint(function, &program.declarations, &engine.helpers));
            loops.warnings.extend(engine.route(function, &program.declarations));
            if pipeline.applies_rules() {
                engine.rewrite(function, &program.declarations, facts);
            }
        }
        loops.reports = engine.reports().to_vec();
        loops.reports.sort_by_key(|report| report.span);
        loops
    }

    pub fn follow(&self, rules: &Rc<RuleSet>) -> bool {
        Rc::ptr_eq(&self.rules, rules)
    }
}
