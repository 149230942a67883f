//! `loop { %2 = call_method length(%s); … }` becomes `%2 = call_method length(%s); loop { … }`.
//!
//! An instruction moves out of each loop that changes neither its operands nor the memory that it reads. It
//! must be cheap and unable to fail, unless it is the first thing that the loop does anyway. In hot code, a guard
//! moves out of each loop that runs it in every round.

use index_vec::{IndexVec, index_vec};

use crate::{
    ir::{
        cfg::{BlockId, Cfg},
        effects::Effects,
        library::Method,
        mir::Function,
        op::{Inst, Kind, Op, ValueId},
    },
    middle::{
        analysis::{Footprint, Footprints},
        context::Context,
    },
};

pub fn run(function: &mut Function, cx: &mut Context) {
    let cfg = function.cfg();
    let loops = cfg.loops();
    if loops.headers().is_empty() {
        return;
    }
    let footprints = Footprints::of(function, &cfg, cx.known());
    // By value: the innermost loop that defines it.
    let mut homes: IndexVec<ValueId, Option<BlockId>> = index_vec![None; function.values.len()];
    let mut hoisted: Vec<(BlockId, Inst)> = Vec::new();
    for &id in cfg.order().iter().filter(|&&id| loops.depth(id) > 0) {
        function.blocks[id].phis.iter().for_each(|phi| homes[phi.dest] = loops.innermost(id));
        let mut insts = std::mem::take(&mut function.blocks[id].insts);
        let mut runs_first = loops.is_header(id);
        let guard_reach = if cx.hoists_guards && function.blocks[id].runs > 0.0 {
            loops_always_running(id, &cfg)
        } else {
            0
        };
        insts.retain(|inst| {
            let Footprint { effects, reads } = footprints.get(inst.dest);
            let is_invariant = |&header: &BlockId| {
                let mut operand_homes = inst.args.iter().filter_map(|arg| homes[arg.as_value()?]);
                !operand_homes.any(|home| loops.contains(header, home))
                    && !footprints.of_loops[header].has(reads.unwrap_or_default())
            };
            let reach = match reads {
                _ if inst.catches || inst.op.gives_bool() => 0,
                Some(_) if matches!(inst.op, Op::Hot(hot) if hot.is_guard()) => guard_reach,
                Some(_) if effects == Effects::NONE && is_cheap(function, inst) => usize::MAX,
                Some(_) => usize::from(runs_first && effects.is_within(Effects::FAILS | Effects::ALLOCATES)),
                None => usize::from(runs_first && inst.op == Op::Narrow),
            };
            let Some(header) = loops.enclosing(id).take(reach).take_while(is_invariant).last() else {
                runs_first &= effects == Effects::NONE;
                homes[inst.dest] = loops.innermost(id);
                return true;
            };
            homes[inst.dest] = loops.parent(header);
            hoisted.push((header, inst.clone()));
            false
        });
        function.blocks[id].insts = insts;
    }
    let mut preheaders: IndexVec<BlockId, _> = index_vec![None; function.blocks.len()];
    for (header, inst) in hoisted {
        let preheader = *preheaders[header].get_or_insert_with(|| function.preheader(header, &cfg));
        function.blocks[preheader].insts.push(inst);
    }
}

/// How many of the loops round the block run it in every round. A loop with several ways in has no checkpoint before it.
fn loops_always_running(block: BlockId, cfg: &Cfg) -> usize {
    let mut inner = block;
    let always_runs = |&header: &BlockId| {
        let within = std::mem::replace(&mut inner, header);
        let is_other =
            |&from: &BlockId| !cfg.is_back_edge(from, header) || !cfg.dominators().dominates(within, from);
        cfg.predecessors(header).filter(is_other).count() == 1
    };
    cfg.loops().enclosing(block).take_while(always_runs).count()
}

/// Whether it does no harm to run the instruction when the loop would not have.
fn is_cheap(function: &Function, inst: &Inst) -> bool {
    match inst.op {
        Op::CallMethod(_, Method::GET) => function.type_of(inst.args[0]).is(Kind::Array),
        Op::CallMethod(_, method) => {
            matches!(method, Method::LENGTH | Method::TO_FLOAT)
        }
        Op::Builtin(builtin) => builtin.intrinsic_name().is_none(),
        Op::Scan(_) | Op::GetField(_) => false,
        _ => true,
    }
}
