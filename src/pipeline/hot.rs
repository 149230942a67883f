//! Takes a hot function from what the VM runs to what becomes native code.

use super::{Omissions, activity};
use crate::{
    ir::{
        cfg::BlockId,
        declarations::FunctionId,
        mir::{self, Function},
        op::{Met, Op},
        types::Type,
    },
    middle::{
        checkpoints::{ActiveCheckpoints, ResumeValues, add_checkpoints, enter_at_loop, split_after_effects},
        context::Context,
        pass::{Necessity, Pass, Run},
    },
    passes::{self, hot::inline_hot_calls},
};

pub use inline_hot_calls::MAX_NEW_VALUES;

#[derive(Clone)]
pub struct HotPasses {
    pub inlines: bool,
    pub passes: Vec<&'static Pass<Function>>,
    /// Whether the verifier runs after each pass. A fault that it finds is a crash, since the program is running.
    pub verifies: bool,
}

pub struct Guarded {
    pub function: Function,
    pub checkpoints: ActiveCheckpoints,
}

impl HotPasses {
    pub fn standard(omissions: Omissions) -> HotPasses {
        let is_kept = |name: &str| !omissions.optimizations && omissions.disabled.iter().all(|it| it != name);
        let find =
            |name: &&str| passes::hot::PASSES.iter().chain(passes::mir::PASSES).find(|it| it.name == *name);
        let all = passes::hot::ORDER.iter().map(|name| find(name).expect("the order names known passes"));
        // Guards look for the checkpoint after an effect in the same block.
        let is_needed =
            |pass: &Pass<Function>| pass.necessity == Necessity::Required || pass.name == "merge-blocks";
        HotPasses {
            inlines: is_kept(passes::hot::INLINING.0),
            passes: all.filter(|pass| is_needed(pass) || is_kept(pass.name)).collect(),
            verifies: cfg!(debug_assertions),
        }
    }

    /// Makes the unguarded function. It keeps the numbers of all blocks and values.
    pub fn unguarded(
        &self,
        function: &mut Function,
        cx: &mut Context,
        start: BlockId,
        room: usize,
        callee: &dyn Fn(FunctionId) -> Option<Function>,
    ) {
        if self.inlines && room > 0 {
            self.step(passes::hot::INLINING.0, function, cx, |it, cx| {
                inline_hot_calls::run(it, cx, start, room, callee)
            });
        }
        self.step("add-checkpoints", function, cx, |it, cx| split_after_effects(it, cx.known()));
    }

    /// `None` if a guard has no checkpoint, which is a fault in a pass.
    pub fn guarded(
        &self,
        mut function: Function,
        cx: &mut Context,
        start: BlockId,
        values: &ResumeValues,
        speculates: bool,
    ) -> Option<Guarded> {
        self.step("add-checkpoints", &mut function, cx, |function, _| {
            if !speculates {
                forget_feedback(function);
            }
            for entered in function.cfg().loops().enclosing(start).chain([start]) {
                function.blocks[entered].runs = function.blocks[entered].runs.max(1.0);
            }
            function.spread_runs();
            add_checkpoints(function, values);
            if start != BlockId::ENTRY {
                enter_at_loop(function, start);
            }
        });
        for pass in &self.passes {
            let Run::Function(run) = pass.run else { unreachable!("{} needs the whole program", pass.name) };
            self.step(pass.name, &mut function, cx, run);
        }
        let checkpoints = ActiveCheckpoints::find(&function, cx.known());
        let mut guards = function.insts().filter(|inst| matches!(inst.op, Op::Hot(hot) if hot.is_guard()));
        let is_served = guards.all(|guard| checkpoints.serving(guard.dest).is_some());
        drop(guards);
        assert!(is_served || !self.verifies, "a guard has no checkpoint");
        is_served.then_some(Guarded { function, checkpoints })
    }

    fn step(
        &self,
        name: &'static str,
        function: &mut Function,
        cx: &mut Context,
        run: impl FnOnce(&mut Function, &mut Context),
    ) {
        activity::during(name, Some(cx.declarations.functions[function.id].name), || {
            run(function, cx);
            if self.verifies
                && let Err(why) = mir::verify_body(function, &cx.declarations)
            {
                panic!("the MIR is broken: {why}");
            }
        });
    }
}

/// Every block then counts as run, and nothing as seen.
fn forget_feedback(function: &mut Function) {
    function.values.iter_mut().for_each(|info| info.seen = Type::NEVER);
    for block in &mut function.blocks {
        block.runs = 1.0;
        block.insts.iter_mut().for_each(|inst| inst.site.met = Met::NOTHING);
    }
}
