//! The records and enum values whose making a function can see, grouped by the PHIs through which they meet.

use index_vec::{IndexVec, index_vec};
use petgraph::unionfind::UnionFind;

use crate::{
    base::index::Lists,
    ir::{
        declarations::{BoxId, Declarations, OrderedMap},
        mir::Function,
        op::{Inst, Op, Operand, ValueId},
    },
};

/// A web with more variants, or more fields in all, would need too many PHIs.
const MOST_BOXES: usize = 8;
const MOST_FIELDS: usize = 24;

#[derive(Default)]
pub struct Web {
    pub boxes: Vec<BoxId>,
    has_phis: bool,
    /// The deepest loop in which one of its values is made.
    depth: u32,
    /// The deepest loop in which one is needed whole.
    escape_depth: Option<u32>,
    /// Set if one is needed whole where its box is not known.
    is_pinned: bool,
}

pub struct ValueWebs {
    roots: IndexVec<ValueId, Option<usize>>,
    webs: OrderedMap<usize, Web>,
}

impl ValueWebs {
    pub fn of(function: &Function, declarations: &Declarations) -> ValueWebs {
        let (cfg, is_visible) = (function.cfg(), visible_values(function, declarations));
        let visible = |operand: Operand| operand.as_value().filter(|&value| is_visible[value]);
        let mut sets = UnionFind::<usize>::new(function.values.len());
        for_each_copy(function, |dest, source| {
            visible(source)
                .filter(|_| is_visible[dest])
                .inspect(|source| _ = sets.union(dest.index(), source.index()));
        });
        let roots = function.values.indices().map(|it| is_visible[it].then(|| sets.find_mut(it.index())));
        let mut found = ValueWebs { roots: roots.collect(), webs: OrderedMap::default() };
        for &id in cfg.order() {
            let (block, depth) = (&function.blocks[id], cfg.loops().depth(id));
            for phi in &block.phis {
                for &(from, input) in &phi.inputs {
                    let Some(web) = found.web_mut(phi.dest.into()) else {
                        found.note_escape(function, input, Some(cfg.loops().depth(from)));
                        continue;
                    };
                    web.has_phis = true;
                    web.add(function.type_of(input).instance_of().filter(|_| visible(input).is_none()));
                }
            }
            for inst in &block.insts {
                if let (Some(of), Some(web)) = (made_box(inst, declarations), found.web_mut(inst.dest.into()))
                {
                    web.add(Some(of));
                    web.depth = web.depth.max(depth);
                }
                let is_of_one_box = || function.type_of(inst.args[0]).instance_of().is_some();
                match inst.op {
                    Op::HasBox(_) => {}
                    Op::GetSlot(_) if is_of_one_box() => {}
                    op if is_renaming(op) && is_visible[inst.dest] => {}
                    op => {
                        let depth = (!op.is_only_for_the_vm()).then_some(depth);
                        inst.args.iter().for_each(|&arg| found.note_escape(function, arg, depth));
                    }
                }
            }
            block
                .terminator
                .operand()
                .into_iter()
                .for_each(|it| found.note_escape(function, it, Some(depth)));
        }
        found.webs.retain(|_, web| web.is_worth_dissolving(declarations));
        found
    }

    pub fn is_empty(&self) -> bool {
        self.webs.is_empty()
    }

    /// The web of a value that is better kept as its fields.
    pub fn get(&self, operand: Operand) -> Option<&Web> {
        self.webs.get(&(*self.roots.get(operand.as_value()?)?)?)
    }

    fn web_mut(&mut self, operand: Operand) -> Option<&mut Web> {
        Some(self.webs.entry(self.roots[operand.as_value()?]?).or_default())
    }

    /// Without a depth, the value is needed only if the VM takes over.
    fn note_escape(&mut self, function: &Function, operand: Operand, depth: Option<u32>) {
        if let Some(web) = self.web_mut(operand) {
            web.is_pinned |= function.type_of(operand).instance_of().is_none();
            web.escape_depth = web.escape_depth.max(depth);
        }
    }
}

impl Web {
    fn add(&mut self, of: Option<BoxId>) {
        self.boxes.extend(of.filter(|of| self.boxes.len() <= MOST_BOXES && !self.boxes.contains(of)));
    }

    /// A value that escapes is made again there, which must happen less often than it was made.
    fn is_worth_dissolving(&self, declarations: &Declarations) -> bool {
        let field_count: usize = self.boxes.iter().map(|&of| declarations.boxes[of].fields.len()).sum();
        !self.is_pinned
            && (1..=MOST_BOXES).contains(&self.boxes.len())
            && (1..=MOST_FIELDS).contains(&field_count)
            && self.escape_depth.is_none_or(|depth| self.has_phis && depth < self.depth)
    }
}

/// The box of the plain value that the instruction makes.
pub fn made_box(inst: &Inst, declarations: &Declarations) -> Option<BoxId> {
    let (Op::Assemble(of) | Op::Shared(of)) = inst.op else { return None };
    let declared = &declarations.boxes[of];
    (declared.is_plain() && declared.fields.len() == inst.args.len()).then_some(of)
}

fn is_renaming(op: Op) -> bool {
    matches!(op, Op::Narrow | Op::NotNull(..))
}

fn for_each_copy(function: &Function, mut visit: impl FnMut(ValueId, Operand)) {
    for block in &function.blocks {
        block.phis.iter().for_each(|phi| phi.inputs.iter().for_each(|&(_, input)| visit(phi.dest, input)));
        block
            .insts
            .iter()
            .filter(|inst| is_renaming(inst.op))
            .for_each(|inst| visit(inst.dest, inst.args[0]));
    }
}

/// The values that are made here, and the copies of those. A loop's PHI may also start as a record from elsewhere.
fn visible_values(function: &Function, declarations: &Declarations) -> IndexVec<ValueId, bool> {
    let cfg = function.cfg();
    let mut is_visible: IndexVec<ValueId, _> = index_vec![false; function.values.len()];
    let mut copies = Lists::new(function.values.len());
    for_each_copy(function, |dest, source| {
        source.as_value().into_iter().for_each(|it| copies.push(it.index(), dest))
    });
    let made = function.insts().filter(|inst| made_box(inst, declarations).is_some());
    let mut pending = Vec::from_iter(made.map(|inst| inst.dest));
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut is_visible[value], true) {
            pending.extend(copies.get(value.index()));
        }
    }

    // A PHI with any other input is hidden after all, and so are its copies.
    let is_of_one_record = |phi: ValueId| function.values[phi].ty.common(Some).is_some();
    for &id in cfg.order() {
        for phi in function.blocks[id].phis.iter().filter(|phi| is_visible[phi.dest]) {
            let is_fit = |&(from, input): &(_, Operand)| {
                input.as_value().is_some_and(|value| is_visible[value])
                    || cfg.loops().is_header(id) && !cfg.is_back_edge(from, id) && is_of_one_record(phi.dest)
            };
            pending.extend((!phi.inputs.iter().all(is_fit)).then_some(phi.dest));
        }
    }
    while let Some(value) = pending.pop() {
        if std::mem::take(&mut is_visible[value]) {
            pending.extend(copies.get(value.index()));
        }
    }
    is_visible
}
