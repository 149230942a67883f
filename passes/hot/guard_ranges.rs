//! `loop(i < n) { … guard_index i + k, length … }` becomes `guard_range first, n, k, length; loop(i < n) { … }`.
//!
//! Where the loop counts up to that very length, no guard is left at all.

use rustc_hash::FxHashMap;

use crate::{
    ir::{
        cfg::{BlockId, Cfg},
        mir::{Function, Terminator},
        op::{BinaryOp, Hot, Inst, Kind, Op, Operand, ValueId},
        types::Type,
    },
    middle::context::Context,
};

/// A counter that grows by no more than this at a step cannot wrap while it is below a length.
const MAX_STEP: i64 = 1 << 30;
/// A loop with fewer rounds on average tests less if it keeps its guards.
const LEAST_ROUNDS: f32 = 6.0;

/// `counter` goes up from `first`. In all that `body` dominates it is below `bound`, or with `is_inclusive`, at most that.
struct Count {
    counter: Operand,
    first: Operand,
    bound: Operand,
    is_inclusive: bool,
    entry: BlockId,
    body: BlockId,
}

struct Definitions<'a>(FxHashMap<ValueId, (BlockId, Option<&'a Inst>)>);

pub fn run(function: &mut Function, cx: &mut Context) {
    let cfg = function.cfg();
    let (loops, mut definitions) = (cfg.loops(), Definitions(FxHashMap::default()));
    for (id, block) in function.block_ids().zip(&function.blocks).filter(|&(id, _)| loops.depth(id) > 0) {
        definitions.0.extend(block.phis.iter().map(|phi| (phi.dest, (id, None))));
        definitions.0.extend(block.insts.iter().map(|inst| (inst.dest, (id, Some(inst)))));
    }
    let counts: FxHashMap<BlockId, Count> = loops
        .headers()
        .iter()
        .filter_map(|&it| Some((it, count(function, it, &cfg, &definitions)?)))
        .collect();
    let mut leaves_early = Vec::new();
    for &id in cfg.order() {
        let successors = function.blocks[id].terminator.successors();
        let left =
            successors.flat_map(|to| loops.enclosing(id).take_while(move |&it| !loops.contains(it, to)));
        leaves_early.extend(left.filter(|&header| header != id));
    }
    let mut proved = Vec::new();
    for (id, block) in function.block_ids().zip(&function.blocks) {
        let Some((&header, count)) = loops.innermost(id).and_then(|header| counts.get_key_value(&header))
        else {
            continue;
        };
        let is_invariant =
            |operand| definitions.home(operand).is_none_or(|home| !loops.contains(header, home));
        let runs_each_round =
            cfg.predecessors(header).all(|it| it == count.entry || cfg.dominators().dominates(id, it));
        let is_long = function.blocks[header].runs >= LEAST_ROUNDS * function.blocks[count.entry].runs;
        let may_hoist = cx.hoists_guards && runs_each_round && is_long && !leaves_early.contains(&header);
        for (place, inst) in
            block.insts.iter().enumerate().filter(|_| cfg.dominators().dominates(count.body, id))
        {
            let (Op::Hot(Hot::GuardIndex), &[index, length]) = (inst.op, &inst.args[..]) else { continue };
            let Some(offset) = definitions.offset(index, count.counter) else { continue };
            let starts_inside = count
                .first
                .as_int()
                .zip(offset.as_int())
                .is_some_and(|(first, offset)| (-MAX_STEP..=0).contains(&offset) && first >= -offset);
            if starts_inside && count.bound == length && !count.is_inclusive {
                proved.push((id, place, None));
            } else if may_hoist && [count.bound, offset, length].into_iter().all(is_invariant) {
                proved.push((
                    id,
                    place,
                    Some((header, count.is_inclusive, [count.first, count.bound, offset, length])),
                ));
            }
        }
    }
    let mut preheaders = FxHashMap::default();
    for (id, place, range) in proved {
        let guard = &mut function.blocks[id].insts[place];
        guard.op = Op::Narrow;
        guard.args.truncate(1);
        let site = guard.site;
        if let Some((header, is_inclusive, operands)) = range {
            let preheader = *preheaders.entry(header).or_insert_with(|| function.preheader(header, &cfg));
            let dest = function.add_value(None, Type::NULL);
            let guard = Inst::new(dest, Op::Hot(Hot::GuardRange(is_inclusive)), operands, site);
            function.blocks[preheader].insts.push(guard);
        }
    }
}

fn count(function: &Function, header: BlockId, cfg: &Cfg, definitions: &Definitions) -> Option<Count> {
    let block = &function.blocks[header];
    let (Terminator::Branch { condition, then, otherwise }, test) = (block.terminator, block.insts.last()?)
    else {
        return None;
    };
    let Op::Binary(op) = test.op else { return None };
    let are_integers = test.args.iter().all(|&side| function.type_of(side).is(Kind::Int));
    let (op, body, exit) = match cfg.loops().contains(header, then) {
        true => (op, then, otherwise),
        false => (op.negated()?, otherwise, then),
    };
    let is_sole_way_in = cfg.sole_predecessor(body).is_some() && !cfg.loops().contains(header, exit);
    (are_integers && condition == test.dest.into() && is_sole_way_in).then_some(())?;
    let (counter, bound) = match op {
        BinaryOp::Lt | BinaryOp::Le => (test.args[0], test.args[1]),
        BinaryOp::Gt | BinaryOp::Ge => (test.args[1], test.args[0]),
        _ => return None,
    };
    let phi = block.phis.iter().find(|phi| counter == phi.dest.into())?;
    let steps_up =
        |input| definitions.offset(input, counter)?.as_int().filter(|it| (0..=MAX_STEP).contains(it));
    let mut others = phi
        .inputs
        .iter()
        .filter(|&&(from, input)| !cfg.is_back_edge(from, header) || steps_up(input).is_none());
    let &(entry, first) = others.next().filter(|_| others.next().is_none())?;
    Some(Count {
        counter,
        first,
        bound,
        is_inclusive: matches!(op, BinaryOp::Le | BinaryOp::Ge),
        entry,
        body,
    })
}

impl Definitions<'_> {
    /// `None` for what is in no loop.
    fn home(&self, operand: Operand) -> Option<BlockId> {
        Some(self.0.get(&operand.as_value()?)?.0)
    }

    /// What is added to `counter` to give the Integer `sum`.
    fn offset(&self, sum: Operand, counter: Operand) -> Option<Operand> {
        if sum == counter {
            return Some(Operand::int(0));
        }
        let inst = self.0.get(&sum.as_value()?)?.1?;
        match (inst.op, &inst.args[..]) {
            (Op::Binary(BinaryOp::Add), &[own, other] | &[other, own]) if own == counter => Some(other),
            (Op::Binary(BinaryOp::Sub), &[own, other]) if own == counter => {
                other.as_int()?.checked_neg().map(Operand::int)
            }
            _ => None,
        }
    }
}
