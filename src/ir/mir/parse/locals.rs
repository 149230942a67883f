//! The values and blocks of one function. Each gets a provisional id when it is first mentioned, and its
//! final id once the function is read.

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use super::cursor::Parsed;
use crate::{
    base::{diagnostic::Diagnostic, source::Span, symbol::Symbol},
    ir::{
        cfg::BlockId,
        declarations::OrderedMap,
        mir::{Block, Function, ValueInfo, Violation},
        op::{Operand, ValueId, VariableName},
        steptree::VarId,
        types::Type,
    },
};

/// How a value is written: `%i.3`, `%i` and `%3` are three different values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum ValueName {
    Written(Option<Symbol>, Option<u32>),
    Unread(Span),
}

struct Mention {
    /// The span of the definition, or of the first use until the definition is read.
    span: Span,
    is_defined: bool,
}

#[derive(Default)]
pub struct Locals {
    values: OrderedMap<ValueName, (Mention, Type)>,
    labels: OrderedMap<Symbol, Mention>,
    /// In the order of the text.
    blocks: Vec<(BlockId, Block)>,
}

/// Where each value and block is defined, and how it is written there.
#[derive(Default)]
pub struct Places {
    values: FxHashMap<ValueId, (Span, ValueName)>,
    blocks: IndexVec<BlockId, (Span, Symbol)>,
}

impl Places {
    /// Turns a verifier's error into a diagnostic. Ids such as `b2` and `%7` get their names from the text.
    pub fn explain(&self, violation: Violation) -> Diagnostic {
        let as_written = |word: &str| {
            let index: usize = word.get(1..)?.parse().ok()?;
            match word.as_bytes()[0] {
                b'b' => Some(format!("`{}`", self.blocks.get(index)?.1)),
                b'%' => Some(format!("`{}`", self.values.get(&ValueId::new(index))?.1.text())),
                _ => None,
            }
        };
        let words = violation.message.split(' ').map(|word| as_written(word).unwrap_or_else(|| word.into()));
        let span = match violation.value.and_then(|value| self.values.get(&value)) {
            Some(&(span, _)) => span,
            None => self.blocks[violation.block.unwrap_or(BlockId::ENTRY)].0,
        };
        Diagnostic::error(span, words.collect::<Vec<_>>().join(" "))
    }
}

impl Mention {
    fn used_at(span: Span) -> Mention {
        Mention { span, is_defined: false }
    }

    fn define(&mut self, span: Span, noun: &str) -> Parsed<()> {
        if std::mem::replace(self, Mention { span, is_defined: true }).is_defined {
            return Err(Diagnostic::error(span, format!("this {noun} is already defined")));
        }
        Ok(())
    }
}

impl ValueName {
    fn variable(self) -> Option<Symbol> {
        if let ValueName::Written(name, _) = self { name } else { None }
    }

    fn number(self) -> Option<usize> {
        if let ValueName::Written(_, Some(number)) = self { Some(number as usize) } else { None }
    }

    fn text(self) -> String {
        let parts = self.variable().map(|name| name.to_string()).into_iter();
        format!(
            "%{}",
            parts.chain(self.number().map(|number| number.to_string())).collect::<Vec<_>>().join(".")
        )
    }
}

impl Locals {
    pub fn use_value(&mut self, name: ValueName, span: Span) -> ValueId {
        let entry = self.values.entry(name);
        let id = ValueId::new(entry.index());
        entry.or_insert((Mention::used_at(span), Type::ANY));
        id
    }

    pub fn define_value(&mut self, name: ValueName, ty: Type, span: Span) -> Parsed<ValueId> {
        let id = self.use_value(name, span);
        let (mention, slot) = &mut self.values[id.index()];
        *slot = ty;
        mention.define(span, "value").map(|()| id)
    }

    pub fn define_unread(&mut self, span: Span) -> ValueId {
        let mention = Mention { span, is_defined: true };
        ValueId::new(self.values.insert_full(ValueName::Unread(span), (mention, Type::ANY)).0)
    }

    pub fn use_label(&mut self, label: Symbol, span: Span) -> BlockId {
        let entry = self.labels.entry(label);
        let id = BlockId::new(entry.index());
        entry.or_insert(Mention::used_at(span));
        id
    }

    pub fn define_block(&mut self, label: Symbol, span: Span, block: Block) -> Parsed<()> {
        let id = self.use_label(label, span);
        self.blocks.push((id, block));
        self.labels[id.index()].define(span, "block")
    }

    /// Moves the blocks and values into `function`, under their final ids.
    pub fn settle(mut self, function: &mut Function, spare_numbers: &mut usize) -> Parsed<Places> {
        self.check_defined()?;
        let (value_ids, block_ids) = (self.value_ids(spare_numbers), self.block_ids());
        let value_count = value_ids.iter().max().map_or(0, |last| last.index() + 1);
        let mut places = Places::default();
        function.values = index_vec![ValueInfo::new(None, Type::ANY); value_count];
        for (&id, (name, (mention, ty))) in value_ids.iter().zip(&self.values) {
            // The text does not say which values share a variable.
            let own = |spelling| VariableName { spelling, function: function.id, variable: VarId(id.0) };
            function.values[id] = ValueInfo::new(name.variable().map(own), *ty);
            places.values.insert(id, (mention.span, *name));
        }
        function.parameters.iter_mut().for_each(|parameter| *parameter = value_ids[*parameter]);
        self.blocks.sort_by_key(|&(id, _)| block_ids[id]);
        for (id, mut block) in self.blocks {
            places.blocks.extend(self.labels.get_index(id.index()).map(|(&label, at)| (at.span, label)));
            block.terminator.for_each_target_mut(|target| *target = block_ids[*target]);
            block.for_each_operand_mut(|operand| {
                if let Operand::Value(value) = operand {
                    *value = value_ids[*value];
                }
            });
            for phi in &mut block.phis {
                phi.dest = value_ids[phi.dest];
                phi.inputs.iter_mut().for_each(|(from, _)| *from = block_ids[*from]);
            }
            block.insts.iter_mut().for_each(|inst| inst.dest = value_ids[inst.dest]);
            function.blocks.push(block);
        }
        Ok(places)
    }

    fn check_defined(&self) -> Parsed<()> {
        if let Some((name, (mention, _))) = self.values.iter().find(|(_, (mention, _))| !mention.is_defined) {
            let defined = self.values.iter().filter(|(_, (mention, _))| mention.is_defined);
            let defined: Vec<String> = defined.map(|(name, _)| name.text()).collect();
            return Err(Diagnostic::error(mention.span, format!("`{}` is not defined", name.text()))
                .with_suggestions(&name.text(), defined.iter().map(String::as_str)));
        }
        match self.labels.iter().find(|(_, mention)| !mention.is_defined) {
            Some((label, mention)) => {
                Err(Diagnostic::error(mention.span, format!("there is no block `{label}`")))
            }
            None => Ok(()),
        }
    }

    /// A value keeps the number that it is written with, unless another has it or it is absurdly large.
    fn value_ids(&self, spare_numbers: &mut usize) -> IndexVec<ValueId, ValueId> {
        let wanted =
            || self.values.keys().map(|name| name.number().filter(|&number| number < *spare_numbers));
        let mut is_taken = vec![false; wanted().flatten().max().map_or(0, |last| last + 1)];
        let mut fresh = is_taken.len()..;
        let mut choose = |wanted: Option<usize>| {
            wanted.filter(|&number| !std::mem::replace(&mut is_taken[number], true)).or_else(|| fresh.next())
        };
        let ids = wanted().filter_map(&mut choose).map(ValueId::new).collect();
        *spare_numbers -= is_taken.len();
        ids
    }

    /// Blocks keep their numbers if the labels are exactly `b0` to `bN`, with `b0` first. Otherwise they are
    /// numbered in the order of the text.
    fn block_ids(&self) -> IndexVec<BlockId, BlockId> {
        let number = |label: &Symbol| {
            let number: usize = label.as_str().strip_prefix('b')?.parse().ok()?;
            (number < self.labels.len() && label.as_str() == format!("b{number}"))
                .then(|| BlockId::new(number))
        };
        let written: Option<IndexVec<BlockId, BlockId>> = self.labels.keys().map(number).collect();
        written
            .filter(|ids| self.blocks.first().is_some_and(|&(id, _)| ids[id] == BlockId::ENTRY))
            .unwrap_or_else(|| {
                let mut ids: IndexVec<BlockId, _> = index_vec![BlockId::ENTRY; self.labels.len()];
                self.blocks.iter().enumerate().for_each(|(index, &(id, _))| ids[id] = BlockId::new(index));
                ids
            })
    }
}
