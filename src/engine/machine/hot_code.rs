//! Compiles hot functions and loops, and remembers how each attempt went.

use std::{
    hash::{Hash, Hasher},
    rc::Rc,
};

use rustc_hash::{FxHashMap, FxHasher};

use super::{Machine, VersionId};
use crate::{
    engine::{
        native::{self, Job},
        profile,
        vm::Code,
    },
    ir::{cfg::BlockId, declarations::FunctionId, facts::Facts, mir::Function, op::ValueId},
    middle::{analysis::Callees, checkpoints::ActiveCheckpoints, context::Context},
    pipeline::hot::MAX_NEW_VALUES,
    runtime::Value,
};

/// A function that was too costly this often stays in bytecode.
const MOST_REFUSALS: u8 = 4;
/// After this many compilations, a function's code assumes nothing.
const MOST_GUESSES: u32 = 24;

/// Code that takes over a VM frame at a loop's header.
pub struct LoopEntry {
    pub address: usize,
    /// Its arguments.
    pub values: Vec<ValueId>,
    /// A frame of a later version may lack some of those.
    version: VersionId,
}

#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Caution {
    #[default]
    None,
    LeavesGuardsInLoops,
    AssumesNothing,
}

#[derive(Default)]
struct History {
    compilations: u32,
    refusals: u8,
    caution: Caution,
    /// Whether the code that calls go to has deoptimised.
    is_stale: bool,
    /// By the block that the code starts at: a digest of the feedback that it was made from.
    digests: FxHashMap<BlockId, u64>,
    loop_entries: FxHashMap<BlockId, Rc<LoopEntry>>,
}

#[derive(Default)]
pub struct HotCode<'a> {
    histories: FxHashMap<FunctionId, History>,
    /// Made when the first function is compiled.
    context: Option<Box<Context<'a>>>,
}

impl<'a> Machine<'a> {
    pub(super) fn compilations(&self, id: FunctionId) -> u32 {
        self.hot.histories.get(&id).map_or(0, |history| history.compilations)
    }

    pub(super) fn has_loop_entries(&self, id: FunctionId) -> bool {
        self.hot.histories.get(&id).is_some_and(|history| !history.loop_entries.is_empty())
    }

    pub(super) fn loop_entry(&self, code: &Code, header: BlockId) -> Option<Rc<LoopEntry>> {
        self.hot
            .histories
            .get(&code.id)?
            .loop_entries
            .get(&header)
            .filter(|it| code.version <= it.version)
            .cloned()
    }

    pub(super) fn wants_function_compiled(&self, id: FunctionId, calls: u64) -> bool {
        if self.jit.has_function(id) { self.hot.histories[&id].is_stale } else { calls > 2 }
    }

    pub(super) fn note_deoptimization(&mut self, id: FunctionId) {
        self.hot.histories.entry(id).or_default().is_stale = true;
    }

    /// Whether that worked. If not, calls go where they went before.
    pub(super) fn compile_function(&mut self, id: FunctionId) -> bool {
        let address =
            native::can_be_called(self, id).then(|| self.compile_from(id, BlockId::ENTRY, None)).flatten();
        self.hot.histories.entry(id).or_default().is_stale = false;
        address.map(|(address, _)| native::install(self, id, address)).is_some()
    }

    pub(super) fn compile_loop(
        &mut self,
        id: FunctionId,
        header: BlockId,
        value_of: &dyn Fn(ValueId) -> Value,
    ) {
        let entry = self.compile_from(id, header, Some(value_of)).map(|(address, version)| {
            let values = self.versions.resume_values(version).at(self.version(version), header).collect();
            Rc::new(LoopEntry { address, values, version })
        });
        let entries = &mut self.hot.histories.entry(id).or_default().loop_entries;
        entries.remove(&header);
        entries.extend(entry.map(|entry| (header, entry)));
        let has_entries = !entries.is_empty();
        self.versions.codes_of(id).for_each(|code| code.heat.has_loop_entries.set(has_entries));
    }

    fn compile_from(
        &mut self,
        id: FunctionId,
        start: BlockId,
        value_of: Option<&dyn Fn(ValueId) -> Value>,
    ) -> Option<(usize, VersionId)> {
        (self.hot.histories.entry(id).or_default().refusals < MOST_REFUSALS).then_some(())?;
        let _compiling = profile::compiling();
        let mut cx = self.hot.context.take().unwrap_or_else(|| self.new_context());
        let boxes = self.module.declarations.boxes.indices();
        cx.callees.shared = boxes.filter(|&of| !self.runtime.shared_instance(of).is_null()).collect();
        let compiled =
            self.prepare(id, start, value_of, &mut cx).and_then(|(function, checkpoints, version)| {
                let job = Job {
                    function: &function,
                    checkpoints: &checkpoints,
                    version,
                    is_loop: start != BlockId::ENTRY,
                };
                let address = native::compile(self, &job, cx.known())?;
                let source_loop = self.version(version).blocks[start].source_loop;
                self.plan
                    .watcher
                    .iter()
                    .for_each(|watcher| watcher(self.module, &function, job.is_loop.then_some(source_loop)));
                Some((address, version))
            });
        self.hot.context = Some(cx);
        let history = self.hot.histories.entry(id).or_default();
        history.compilations += 1;
        history.refusals += u8::from(compiled.is_none());
        compiled
    }

    fn prepare(
        &mut self,
        id: FunctionId,
        start: BlockId,
        value_of: Option<&dyn Fn(ValueId) -> Value>,
        cx: &mut Context,
    ) -> Option<(Function, ActiveCheckpoints, VersionId)> {
        let (first, passes) = (self.function(id), &self.plan.hot_passes);
        let observed = self.versions.with_feedback(id);
        if observed.is_none() && start == BlockId::ENTRY {
            return Some((first.clone(), ActiveCheckpoints::default(), VersionId::first_of(id)));
        }
        let is_observed = observed.is_some();
        let mut function = observed.unwrap_or_else(|| self.versions.latest_function(id).clone());
        let history = self.hot.histories.entry(id).or_default();
        // Failures that taught the VM nothing came from a guard that moved, or that no feedback can correct.
        if history.digests.get(&start) == Some(&digest(&function)) || history.refusals > 0 {
            history.caution = match history.caution {
                Caution::None => Caution::LeavesGuardsInLoops,
                _ => Caution::AssumesNothing,
            };
        }
        let speculates =
            is_observed && history.caution < Caution::AssumesNothing && history.compilations < MOST_GUESSES;
        cx.hoists_guards = speculates && history.caution == Caution::None;

        let room = (first.values.len() + MAX_NEW_VALUES).saturating_sub(function.values.len());
        passes.unguarded(&mut function, cx, start, if speculates { room } else { 0 }, &|it| {
            self.versions.with_feedback(it)
        });
        (super::values_in_use(&function) <= self.stack.largest_frame()).then_some(())?;
        history.digests.insert(start, digest(&function));
        let version = self.versions.add(&function);
        let values = self.versions.resume_values(version);
        // The VM may not have seen a value since it was made, but the code must be fit for the frame at hand.
        for (value_of, live) in value_of
            .iter()
            .flat_map(|it| values.at(self.versions.function(version), start).map(move |live| (it, live)))
        {
            function.values[live].seen = function.values[live].seen.union(value_of(live).exact_type());
        }
        let guarded = passes.guarded(function, cx, start, &values, speculates)?;
        Some((guarded.function, guarded.checkpoints, version))
    }

    fn new_context(&self) -> Box<Context<'a>> {
        let mut cx = Box::new(Context::new(self.module.declarations.clone(), &self.arenas.no_sources));
        cx.facts = Facts::default();
        self.module
            .functions
            .iter()
            .flatten()
            .flat_map(Function::insts)
            .for_each(|inst| cx.facts.note(inst.op));
        cx.callees = Callees::for_hot_code(self.module);
        cx
    }
}

/// Covers all that guards are made from, and not how often it was seen.
fn digest(function: &Function) -> u64 {
    let mut hasher = FxHasher::default();
    function.values.iter().for_each(|info| info.seen.hash(&mut hasher));
    function.blocks.iter().for_each(|block| (block.runs > 0.0).hash(&mut hasher));
    function.insts().for_each(|inst| inst.site.met.hash(&mut hasher));
    hasher.finish()
}
