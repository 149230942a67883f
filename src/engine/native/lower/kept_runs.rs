//! The run of ASCII that a walk through a text has reached, kept in variables for as long as the text is.
//!
//! A read inside it needs no test of which text a cursor serves. That pays where a loop reads one text throughout.

use cranelift_codegen::ir::{self, types::I64};
use cranelift_frontend::{FunctionBuilder, Variable};
use indexmap::IndexMap;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::{Lowering, characters::Run};
use crate::{
    ir::{
        cfg::BlockId,
        mir::Function,
        op::{BinaryOp, Kind, Met, Op, Operand, ValueId},
    },
    middle::analysis::Liveness,
};

/// Each takes three registers, or places in the frame.
const MOST_KEPT: usize = 4;

/// The three words of a [`Run`].
#[derive(Clone, Copy)]
pub struct KeptRun([Variable; 3]);

#[derive(Default)]
pub struct KeptRuns {
    with_texts: Vec<(ValueId, KeptRun)>,
    by_read: FxHashMap<ValueId, KeptRun>,
}

impl KeptRuns {
    /// For the hottest walks through text that is mostly ASCII, in loops that do not define the text.
    pub fn declare(builder: &mut FunctionBuilder, function: &Function, liveness: &Liveness) -> KeptRuns {
        let mut kept = KeptRuns::default();
        if !function.insts().any(|inst| inst.site.met.has(Met::MOSTLY_ASCII)) {
            return kept;
        }
        let (cfg, walks) = (function.cfg(), walks(function));
        let (mut homes, mut found) = (FxHashMap::default(), IndexMap::<_, (f32, Vec<ValueId>)>::new());
        for &id in cfg.order() {
            let block = &function.blocks[id];
            homes.extend(block.definitions().map(|value| (value, id)));
            let Some(header) = cfg.loops().innermost(id) else { continue };
            for read in block.insts.iter().filter(|inst| inst.site.met.has(Met::MOSTLY_ASCII)) {
                let [Operand::Value(text), Operand::Value(position), ..] = read.args[..] else { continue };
                let text = liveness.owner(text);
                let home = homes.get(&text).copied().unwrap_or(BlockId::ENTRY);
                if function.values[text].ty.may_be(Kind::Str) && !cfg.loops().contains(header, home) {
                    let (runs, reads) = found.entry((text, walks.find(position.index()))).or_default();
                    *runs += block.runs;
                    reads.push(read.dest);
                }
            }
        }
        found.sort_by(|_, a, _, b| b.0.total_cmp(&a.0));
        for ((text, _), (_, reads)) in found.into_iter().take(MOST_KEPT) {
            let run = KeptRun([I64; 3].map(|word| builder.declare_var(word)));
            kept.with_texts.push((text, run));
            kept.by_read.extend(reads.into_iter().map(|read| (read, run)));
        }
        kept
    }

    /// The one for the instruction with this result.
    pub fn for_read(&self, read: ValueId) -> Option<KeptRun> {
        self.by_read.get(&read).copied()
    }
}

/// Groups the positions that follow one from another. Two walks that shared a run would keep replacing it.
fn walks(function: &Function) -> UnionFind<usize> {
    let (cfg, mut walks) = (function.cfg(), UnionFind::new(function.values.len()));
    let mut link = |position: ValueId, earlier: Operand| {
        if let Some(earlier) = earlier.as_value() {
            walks.union(position.index(), earlier.index());
        }
    };
    for &id in cfg.order() {
        let block = &function.blocks[id];
        for phi in &block.phis {
            // A loop's index may go far from the position that it starts at.
            let follows = |from| !cfg.loops().is_header(id) || cfg.loops().contains(id, from);
            phi.inputs
                .iter()
                .filter(|&&(from, _)| follows(from))
                .for_each(|&(_, input)| link(phi.dest, input));
        }
        for inst in &block.insts {
            match (inst.op, &inst.args[..]) {
                (Op::Narrow, &[earlier])
                | (Op::Binary(BinaryOp::Add | BinaryOp::Sub), &[earlier, Operand::Const(_)])
                | (Op::Scan(_), &[_, earlier, ..]) => link(inst.dest, earlier),
                _ => {}
            }
        }
    }
    walks
}

impl Lowering<'_, '_, '_> {
    /// For each new value of a text, which starts at that address.
    pub(super) fn empty_kept_runs(&mut self, text: ValueId, start: ir::Value) {
        for index in 0..self.kept_runs.with_texts.len() {
            let (of, kept) = self.kept_runs.with_texts[index];
            if of == text {
                let zero = self.int(0);
                self.keep_run(kept, Run { first: zero, count: zero, base: start });
            }
        }
    }

    pub(super) fn keep_run(&mut self, KeptRun(variables): KeptRun, run: Run) {
        for (variable, word) in variables.into_iter().zip([run.first, run.count, run.base]) {
            self.b.def_var(variable, word);
        }
    }

    pub(super) fn kept_run(&mut self, KeptRun(variables): KeptRun) -> Run {
        let [first, count, base] = variables.map(|variable| self.b.use_var(variable));
        Run { first, count, base }
    }
}
