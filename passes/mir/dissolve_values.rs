//! `%1 = assemble $Point(%x, %y); … get_slot 0(%1)` becomes just `%x`, through PHIs too.
//!
//! A record or an enum value has no identity, so a PHI of values can become one PHI for each field, and one that tells
//! the variant. Where the value is needed whole, such as after its loop, it is made again.

use rustc_hash::FxHashMap;

use crate::{
    ir::{
        cfg::BlockId,
        declarations::{BoxId, Declarations},
        mir::{Function, Phi, Rewrite},
        op::{BinaryOp, Hot, Inst, Literal, Op, Operand, Operands, Site, ValueId},
        types::Type,
    },
    middle::{
        analysis::value_webs::{ValueWebs, Web, made_box},
        context::Context,
    },
};

/// Each round uncovers the values that were fields of others.
const MOST_ROUNDS: usize = 3;

pub fn run(function: &mut Function, cx: &mut Context) {
    let declarations = &*cx.declarations;
    for _ in 0..MOST_ROUNDS {
        let assembles = |inst: &Inst| !inst.args.is_empty() && made_box(inst, declarations).is_some();
        if !cx.facts.assembles || !function.insts().any(assembles) {
            return;
        }
        forward_fields(function, declarations);
        let webs = ValueWebs::of(function, declarations);
        if webs.is_empty() {
            return;
        }
        let slot_types = slot_types(function);
        Dissolver { function, declarations, webs: &webs, parts: FxHashMap::default(), slot_types }.run();
    }
}

/// This holds for a value that escapes too.
fn forward_fields(function: &mut Function, declarations: &Declarations) {
    function.rewrite(|rewriter, inst| {
        let Op::GetSlot(slot) = inst.op else { return None };
        let maker = rewriter.definition(rewriter.origin(inst.args[0]))?;
        let field = *made_box(maker, declarations).and(maker.args.get(slot as usize))?;
        let fits = rewriter.ty(inst.dest.into()).covers(rewriter.ty(field));
        Some(if fits { Rewrite::Use(field) } else { Rewrite::to(Op::Narrow, &[field]) })
    });
}

/// The index of the value's box among those of its web, and then the fields of each of those boxes. Only those of the
/// value's own box are set.
type Parts = Vec<Option<Operand>>;

struct Dissolver<'a> {
    function: &'a mut Function,
    declarations: &'a Declarations,
    webs: &'a ValueWebs,
    parts: FxHashMap<ValueId, Parts>,
    /// What the function's loads say of each slot. Inference gives a slot one type for the whole program.
    slot_types: FxHashMap<(BoxId, u32), Type>,
}

impl Dissolver<'_> {
    fn run(mut self) {
        let cfg = self.function.cfg();
        let mut split = Vec::new();
        for &id in cfg.order() {
            for phi in std::mem::take(&mut self.function.blocks[id].phis) {
                let Some(web) = self.webs.get(phi.dest.into()) else {
                    self.function.blocks[id].phis.push(phi);
                    continue;
                };
                let parts = (0..self.start(web, None)).map(|_| self.function.add_value(None, Type::NEVER));
                let parts = Vec::from_iter(parts);
                self.parts.insert(phi.dest, parts.iter().map(|&part| Some(part.into())).collect());
                split.push((id, phi, parts));
            }
            for inst in std::mem::take(&mut self.function.blocks[id].insts) {
                self.instruction(id, inst);
            }
            if let Some(operand) = self.function.blocks[id].terminator.operand() {
                let whole = self.whole(operand, id, false, Site::default());
                self.function.blocks[id].terminator.operand_mut().into_iter().for_each(|it| *it = whole);
            }
        }
        for &id in cfg.order() {
            let mut phis = std::mem::take(&mut self.function.blocks[id].phis);
            for (from, input) in phis.iter_mut().flat_map(|phi| &mut phi.inputs) {
                *input = self.whole(*input, *from, false, Site::default());
            }
            self.function.blocks[id].phis = phis;
        }
        self.add_phis(split);
    }

    /// Where the fields of that box start among the parts. Without a box, the number of parts.
    fn start(&self, web: &Web, of: Option<BoxId>) -> usize {
        let earlier = web.boxes.iter().take_while(|&&other| Some(other) != of);
        1 + earlier.map(|&other| self.declarations.boxes[other].fields.len()).sum::<usize>()
    }

    fn parts_of(&self, web: &Web, of: BoxId, fields: &[Operand]) -> Parts {
        let mut parts = vec![None; self.start(web, None)];
        parts[0] = Some(index_in(web, of));
        parts[self.start(web, Some(of))..].iter_mut().zip(fields).for_each(|(part, &it)| *part = Some(it));
        parts
    }

    /// `None` in code that no run reaches, where the value cannot be of that box.
    fn field(&self, value: ValueId, web: &Web, of: BoxId, slot: usize) -> Option<Operand> {
        *self.parts[&value].get(self.start(web, Some(of)) + slot)?
    }

    fn instruction(&mut self, block: BlockId, mut inst: Inst) {
        let source = inst.args.first().and_then(|&first| first.as_value().zip(self.webs.get(first)));
        match (inst.op, source, self.webs.get(inst.dest.into())) {
            (Op::Assemble(of) | Op::Shared(of), _, Some(web)) => {
                let fields =
                    Operands::from_iter(inst.args.iter().map(|&it| self.whole(it, block, false, inst.site)));
                self.parts.insert(inst.dest, self.parts_of(web, of, &fields));
                return;
            }
            (_, Some((source, _)), Some(_)) => {
                self.parts.insert(inst.dest, self.parts[&source].clone());
                return;
            }
            (Op::HasBox(of), Some((source, web)), _) => {
                let own = self.parts[&source][0].expect("every value has a box");
                (inst.op, inst.args) =
                    (Op::Binary(BinaryOp::Eq), [own, index_in(web, of)].into_iter().collect());
            }
            (Op::GetSlot(slot), Some((source, web)), _) => {
                let of = self.function.values[source].ty.instance_of().expect("or it would be pinned");
                let field = self.field(source, web, of, slot as usize).unwrap_or(Operand::NULL);
                (inst.op, inst.args) = (Op::Narrow, [field].into_iter().collect());
            }
            (op, ..) => {
                let site = inst.site;
                inst.args
                    .iter_mut()
                    .for_each(|arg| *arg = self.whole(*arg, block, op.is_only_for_the_vm(), site));
            }
        }
        self.function.blocks[block].insts.push(inst);
    }

    /// Makes a dissolved value again, at the end of what the block has so far.
    fn whole(&mut self, operand: Operand, block: BlockId, is_for_the_vm: bool, site: Site) -> Operand {
        let Some((value, web)) = operand.as_value().zip(self.webs.get(operand)) else { return operand };
        let of = self.function.values[value].ty.instance_of().expect("or it would be pinned");
        let slots = 0..self.declarations.boxes[of].fields.len();
        let fields =
            Vec::from_iter(slots.map(|slot| self.field(value, web, of, slot).unwrap_or(Operand::NULL)));
        let op = match is_for_the_vm {
            _ if fields.is_empty() => Op::Shared(of),
            true => Op::Hot(Hot::Rebuild(of)),
            false => Op::Assemble(of),
        };
        self.emit(block, op, &fields, Type::instance(of), site)
    }

    fn emit(&mut self, block: BlockId, op: Op, operands: &[Operand], ty: Type, site: Site) -> Operand {
        let dest = self.function.add_value(None, ty);
        self.function.blocks[block].insts.push(Inst::new(dest, op, operands.iter().copied(), site));
        dest.into()
    }

    /// The parts of a PHI's input. Those of a record from elsewhere are loaded on the way in.
    fn arriving_parts(&mut self, web: &Web, from: BlockId, input: Operand) -> Parts {
        if let Some(parts) = input.as_value().and_then(|value| self.parts.get(&value)) {
            return parts.clone();
        }
        let of = web.boxes[0];
        let fields = (0..self.declarations.boxes[of].fields.len() as u32).map(|slot| {
            let ty = self.slot_types.get(&(of, slot)).copied().unwrap_or(Type::ANY);
            self.emit(from, Op::GetSlot(slot), &[input], ty, Site::default())
        });
        let fields = Vec::from_iter(fields);
        self.parts_of(web, of, &fields)
    }

    fn add_phis(&mut self, split: Vec<(BlockId, Phi, Vec<ValueId>)>) {
        let mut phis = Vec::new();
        for (block, phi, dests) in split {
            let web = self.webs.get(phi.dest.into()).expect("it was split");
            let arriving = phi.inputs.iter().map(|&(from, it)| (from, self.arriving_parts(web, from, it)));
            let arriving = Vec::from_iter(arriving);
            for (index, dest) in dests.into_iter().enumerate() {
                phis.push((
                    block,
                    dest,
                    Vec::from_iter(arriving.iter().map(|(from, parts)| (*from, parts[index]))),
                ));
            }
        }
        self.grow_types(&phis);
        // The field of another variant is never read. A constant of its type keeps the PHI's type narrow.
        let constants = [Literal::Int(0), Literal::float(0.0), Literal::Bool(false), Literal::string("")];
        for (_, dest, inputs) in &mut phis {
            let fits = |&it: &Literal| self.function.values[*dest].ty.covers(Type::of_literal(it));
            let unset = constants.into_iter().find(fits).map_or(Operand::NULL, Operand::Const);
            inputs.iter_mut().for_each(|(_, input)| _ = input.get_or_insert(unset));
        }
        self.grow_types(&phis);
        for (block, dest, inputs) in phis {
            let inputs = inputs.into_iter().filter_map(|(from, input)| Some((from, input?))).collect();
            self.function.blocks[block].phis.push(Phi { dest, inputs });
        }
    }

    fn grow_types(&mut self, phis: &[NewPhi]) {
        let mut is_growing = true;
        while std::mem::take(&mut is_growing) {
            for (_, dest, inputs) in phis {
                let types = inputs.iter().filter_map(|&(_, input)| Some(self.function.type_of(input?)));
                let ty = types.fold(self.function.values[*dest].ty, Type::union);
                is_growing |= ty != std::mem::replace(&mut self.function.values[*dest].ty, ty);
            }
        }
    }
}

type NewPhi = (BlockId, ValueId, Vec<(BlockId, Option<Operand>)>);

fn slot_types(function: &Function) -> FxHashMap<(BoxId, u32), Type> {
    let mut types = FxHashMap::default();
    for inst in function.insts() {
        if let Op::GetSlot(slot) = inst.op
            && let Some(of) = function.type_of(inst.args[0]).instance_of()
        {
            let known = types.entry((of, slot)).or_insert(Type::ANY);
            *known = function.values[inst.dest].ty.intersection(*known);
        }
    }
    types
}

fn index_in(web: &Web, of: BoxId) -> Operand {
    Operand::int(web.boxes.iter().position(|&other| other == of).map_or(-1, |index| index as i64))
}
