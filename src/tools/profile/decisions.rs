//! Records what the rules make of the program's loops while it is compiled.

use std::sync::Arc;

use crate::{
    base::source::Span,
    ir::{
        declarations::{Declarations, FunctionId, OrderedMap},
        steptree::{Function, Node},
    },
    middle::{
        context::Context,
        loops::{Miss, RoutingDecision},
        rules::{Fallbacks, RuleEngine},
    },
    passes::steptree::APPLY_LOOP_RULES,
    pipeline::{Ir, Pipeline, Point},
};

pub struct Decisions {
    by_loop: OrderedMap<Span, (FunctionId, RoutingDecision)>,
    /// How many of the engine's reports have been read.
    read: usize,
    pub fallbacks: Fallbacks,
    before_rules: Option<Point>,
    /// The functions with loops, as they met the rules. Only the run tells which loops need a nearest rule.
    functions: OrderedMap<FunctionId, Function>,
    declarations: Arc<Declarations>,
    rules: RuleEngine,
}

impl Decisions {
    /// Also has `rules` report what a profile needs.
    pub fn new(pipeline: &Pipeline, rules: &mut RuleEngine) -> Decisions {
        (rules.describe, rules.skips_nearest, rules.fallbacks) = (true, true, Some(Fallbacks::default()));
        let points = pipeline.points();
        Decisions {
            by_loop: OrderedMap::default(),
            read: 0,
            fallbacks: Fallbacks::default(),
            before_rules: points.windows(2).find(|pair| pair[1].name == APPLY_LOOP_RULES).map(|pair| pair[0]),
            functions: OrderedMap::default(),
            declarations: Arc::default(),
            rules: rules.anew(),
        }
    }

    pub fn observe(&mut self, point: Point, ir: Ir, cx: &Context) {
        if let Ir::StepTree(function) = ir
            && Some(point) == self.before_rules
            && function.root().any(&mut Node::is_loop)
        {
            self.functions.insert(function.id, function.clone());
            (self.declarations, self.rules.helpers) = (cx.declarations.clone(), cx.rules.helpers.clone());
        }
        let reports = cx.rules.reports();
        self.by_loop
            .extend(reports[self.read..].iter().map(|it| (it.span, (it.function, it.decision.clone()))));
        self.read = reports.len();
        if let Some(all) = &cx.rules.fallbacks {
            self.fallbacks.extend(&all[self.fallbacks.len()..]);
        }
    }

    pub(super) fn of(&self, source_loop: Span) -> RoutingDecision {
        self.by_loop.get(&source_loop).map(|(_, decision)| decision.clone()).unwrap_or_default()
    }

    pub(super) fn nearest_rule(&self, source_loop: Span) -> Option<Miss> {
        let (function, mut decision) = self.by_loop.get(&source_loop)?.clone();
        self.rules.add_nearest(
            source_loop,
            self.functions.get(&function)?,
            &self.declarations,
            &mut decision,
        );
        decision.missing_caps.into_iter().next()
    }
}
