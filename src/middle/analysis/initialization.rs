//! The fields whose first null nobody can see, because they are assigned before the instance is used.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use crate::ir::{
    cfg::BlockId,
    declarations::{BoxId, FunctionId},
    library::Method,
    mir::{Function, Module, Terminator},
    op::{Inst, Op, Operand},
};

/// By box, a bit for each such slot. It is a fact about every run, so it outlives the calls that show it.
#[derive(Debug)]
pub struct Initialized(IndexVec<BoxId, u64>);

impl Initialized {
    pub fn find(module: &Module) -> Initialized {
        let mut slots: IndexVec<BoxId, _> = index_vec![u64::MAX; module.declarations.boxes.len()];
        let mut search = Search { module, summaries: FxHashMap::default(), depth: 0 };
        for block in module.functions.iter().flatten().flat_map(|function| &function.blocks) {
            for (index, inst) in block.insts.iter().enumerate() {
                if let Op::Assemble(id) = inst.op {
                    slots[id] &= bit(inst.args.len() as u32).wrapping_sub(1);
                }
                let (Op::New(id) | Op::Shared(id) | Op::Allocate(id)) = inst.op else { continue };
                let mut progress = Progress::default();
                let subject = Subject { id, is_shared: inst.op == Op::Shared(id) };
                if subject.is_shared {
                    for &initializer in &module.declarations.boxes[id].initializers {
                        progress.call(search.summary(initializer, subject), false);
                    }
                } else if inst.op == Op::Allocate(id) {
                    for next in block.insts[index + 1..].iter().take(MAX_SETUP) {
                        search.step(next, inst.dest.into(), subject, &mut progress);
                    }
                }
                slots[id] &= progress.assigned & !progress.seen_unset;
            }
        }
        Initialized(slots)
    }

    pub fn has(&self, id: BoxId, slot: u32) -> bool {
        self.0[id] & bit(slot) != 0
    }
}

fn bit(slot: u32) -> u64 {
    1u64.checked_shl(slot).unwrap_or(0)
}

/// The instance that is being set up.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Subject {
    id: BoxId,
    /// Any code can reach a shared instance, by the box's name.
    is_shared: bool,
}

#[derive(Clone, Copy, Default)]
struct Progress {
    /// On every path so far.
    assigned: u64,
    seen_unset: u64,
}

impl Progress {
    const ESCAPES: Progress = Progress { assigned: 0, seen_unset: u64::MAX };

    fn read(&mut self, slots: u64) {
        self.seen_unset |= slots & !self.assigned;
    }

    fn call(&mut self, callee: Progress, may_stop_early: bool) {
        self.read(callee.seen_unset);
        if !may_stop_early {
            self.assigned |= callee.assigned;
        }
    }
}

/// The calls that set an instance up are among this many instructions after its allocation.
const MAX_SETUP: usize = 16;
/// Methods that a constructor calls on `me` are followed this deep.
const MAX_DEPTH: u32 = 8;

struct Search<'a> {
    module: &'a Module,
    summaries: FxHashMap<(FunctionId, Subject), Progress>,
    depth: u32,
}

impl Search<'_> {
    /// What a method does to its `me`.
    fn summary(&mut self, method: FunctionId, subject: Subject) -> Progress {
        if let Some(&known) = self.summaries.get(&(method, subject)) {
            return known;
        }
        let Some(function) = self.module.functions[method].as_ref().filter(|_| self.depth < MAX_DEPTH) else {
            return Progress::ESCAPES;
        };
        self.summaries.insert((method, subject), Progress::ESCAPES);
        self.depth += 1;
        let summary = self.walk(function, subject);
        self.depth -= 1;
        self.summaries.insert((method, subject), summary);
        summary
    }

    /// One walk is enough: a loop's header dominates its latches, so they have assigned no less.
    fn walk(&mut self, function: &Function, subject: Subject) -> Progress {
        let Some(me) = function.parameters.first().map(|&me| Operand::from(me)) else {
            return Progress::ESCAPES;
        };
        let mut assigned_before: IndexVec<BlockId, _> = index_vec![u64::MAX; function.blocks.len()];
        assigned_before[BlockId::ENTRY] = 0;
        let mut summary = Progress { assigned: u64::MAX, seen_unset: 0 };
        for &id in function.cfg().order() {
            let block = &function.blocks[id];
            let mut progress = Progress { assigned: assigned_before[id], seen_unset: 0 };
            if block.phis.iter().flat_map(|phi| &phi.inputs).any(|&(_, input)| input == me) {
                progress.read(u64::MAX);
            }
            for inst in &block.insts {
                self.step(inst, me, subject, &mut progress);
            }
            if let Terminator::Return(result) = block.terminator {
                progress.read(if result == me { u64::MAX } else { 0 });
                summary.assigned &= progress.assigned;
            }
            block.terminator.successors().for_each(|next| assigned_before[next] &= progress.assigned);
            summary.seen_unset |= progress.seen_unset;
        }
        summary
    }

    fn step(&mut self, inst: &Inst, me: Operand, subject: Subject, progress: &mut Progress) {
        let declared = &self.module.declarations.boxes[subject.id];
        let uses = inst.args.iter().filter(|&&arg| arg == me).count();
        if uses == 0 {
            let is_quiet = matches!(inst.op, Op::NewArray | Op::NewMap | Op::NewSystem(_) | Op::Unary(_))
                || matches!(inst.op, Op::Binary(_)) && inst.args.iter().all(|arg| arg.as_value().is_none());
            return progress.read(if subject.is_shared && !is_quiet { u64::MAX } else { 0 });
        }
        let slot = match inst.op {
            Op::GetField(name) | Op::SetField(name) => declared.slot(name),
            Op::GetSlot(slot) | Op::SetSlot(slot) => Some(slot),
            _ => None,
        };
        let callee = match inst.op {
            Op::CallMethod(_, Method::FINI) => None,
            Op::CallMethod(name, _) => declared.method(name, inst.args.len() - 1),
            Op::GetField(name) => declared.properties.get(&name).copied(),
            Op::Call(callee) => Some(callee),
            _ => None,
        };
        match (inst.op, slot, callee) {
            (Op::KeepAlive, ..) => {}
            _ if uses > 1 || inst.args[0] != me => progress.read(u64::MAX),
            (Op::SetField(_) | Op::SetSlot(_), Some(slot), _) => progress.assigned |= bit(slot),
            (_, Some(slot), _) => progress.read(bit(slot)),
            (_, _, Some(callee)) => progress.call(self.summary(callee, subject), inst.catches),
            _ => progress.read(u64::MAX),
        }
    }
}
