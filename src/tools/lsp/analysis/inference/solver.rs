//! Visits each function, and again whenever something that it reads has grown.

use std::collections::VecDeque;

use index_vec::{IndexVec, index_vec};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Access, Site, Types, VariableType, annotations::Annotations};
use crate::{
    base::{index::index_type, source::Span, symbol::Symbol},
    ir::{
        declarations::{BoxId, FunctionId, FunctionKind},
        library::Method,
        steptree::{Function, Program, StepKind, VarId, query::always_exits},
        types::Type,
    },
    tools::lsp::analysis::guess::Guess,
};

/// After so many visits, all that a function writes may be anything. That ends the growth.
const MAX_VISITS: u32 = 16;

index_type!(
    /// Something that has a type: a function's result, a variable or a field.
    Slot
);

#[derive(Default)]
struct Cell {
    guess: Guess,
    readers: SmallVec<[FunctionId; 2]>,
}

#[derive(Clone, Default)]
struct Progress {
    /// The slot of its result, which those of its variables follow.
    first_slot: u32,
    visits: u32,
    is_waiting: bool,
    sites: Vec<Site>,
    receivers: Vec<(Span, Guess)>,
}

pub struct Solver<'a> {
    pub program: &'a Program,
    pub annotations: &'a Annotations,
    /// What a method gives on every built-in type that has it.
    pub agreed_results: FxHashMap<Method, Option<Type>>,
    cells: IndexVec<Slot, Cell>,
    /// Without a box, a name stands for that field of any box. Without a name too, for every field.
    fields: FxHashMap<(Option<BoxId>, Option<Symbol>), Slot>,
    progress: IndexVec<FunctionId, Progress>,
    waiting: VecDeque<FunctionId>,
    pub current: FunctionId,
}

pub fn solve(program: &Program, annotations: &Annotations) -> Types {
    let mut solver = Solver {
        program,
        annotations,
        agreed_results: FxHashMap::default(),
        cells: IndexVec::new(),
        fields: FxHashMap::default(),
        progress: IndexVec::new(),
        waiting: program.functions.indices().collect(),
        current: FunctionId(0),
    };
    // For each box, an instance of it or of an heir.
    let mut families: IndexVec<BoxId, _> = index_vec![Type::NEVER; program.declarations.boxes.len()];
    for (heir, declared) in program.declarations.boxes.iter_enumerated() {
        declared.lookup_order.iter().for_each(|&id| families[id] = families[id].union(Type::instance(heir)));
    }
    program.functions.iter().for_each(|function| solver.add_slots(function, &families));
    while let Some(function) = solver.waiting.pop_front() {
        solver.visit(&program.functions[function]);
    }
    solver.finish()
}

impl Solver<'_> {
    fn add_slots(&mut self, function: &Function, families: &IndexVec<BoxId, Type>) {
        let (first_slot, signature) =
            (self.cells.next_idx().0, &self.program.declarations.functions[function.id]);
        self.progress.push(Progress { first_slot, is_waiting: true, ..Progress::default() });
        for span in std::iter::once(signature.span).chain(function.variables.iter().map(|it| it.span)) {
            self.add_cell(span);
        }
        for (index, &parameter) in function.parameters.iter().enumerate() {
            let slot = self.variable_of(function.id, parameter);
            let guess = &mut self.cells[slot].guess;
            *guess = match (index, signature.kind) {
                (0, FunctionKind::Method(owner)) => Guess::exactly(families[owner]),
                _ => guess.or(Guess::UNKNOWN),
            };
        }
    }

    fn add_cell(&mut self, name: Span) -> Slot {
        let annotated = self.annotations.of_names.get(&name).map(|&it| Guess { possible: Type::NEVER, ..it });
        self.cells.push(Cell { guess: annotated.unwrap_or_default(), ..Cell::default() })
    }

    fn finish(self) -> Types {
        let mut types = Types::default();
        for function in &self.program.functions {
            types.results.push(self.cells[self.result_of(function.id)].guess);
            let parameters = FxHashSet::from_iter(&function.parameters);
            for (id, variable) in function.variables.iter_enumerated().filter(|(_, it)| it.span != Span::NONE)
            {
                let guess = self.cells[self.variable_of(function.id, id)].guess;
                let known = VariableType { guess, is_parameter: parameters.contains(&id) };
                types.variables.entry(variable.span).or_insert(known);
            }
        }
        for (&key, &slot) in &self.fields {
            if let (Some(owner), Some(name)) = key {
                let wider = [(None, Some(name)), (None, None)].map(|key| self.fields.get(&key));
                let guesses = wider.into_iter().flatten().map(|&it| self.cells[it].guess.possible);
                let own = self.cells[slot].guess;
                types.fields.insert(
                    (owner, name),
                    Guess { possible: guesses.fold(own.possible, Type::union), ..own },
                );
            }
        }
        for progress in self.progress {
            types.sites.extend(progress.sites);
            types.receivers.extend(progress.receivers);
        }
        for (id, declared) in self.program.declarations.boxes.iter_enumerated() {
            let methods = declared.methods.keys().map(|(name, _)| name);
            for &name in methods.chain(declared.fields.keys()).chain(declared.properties.keys()) {
                let owners = types.owners.entry(name).or_default();
                owners.extend((owners.last() != Some(&id)).then_some(id));
            }
        }
        types.sites.sort_by_key(|site| site.span);
        types.receivers.sort_by_key(|&(span, _)| span);
        types
    }

    pub fn result_of(&self, function: FunctionId) -> Slot {
        Slot(self.progress[function].first_slot)
    }

    pub fn variable_of(&self, function: FunctionId, variable: VarId) -> Slot {
        Slot(self.progress[function].first_slot + 1 + variable.0)
    }

    pub fn variable(&self, variable: VarId) -> Slot {
        self.variable_of(self.current, variable)
    }

    pub fn field(&mut self, owner: Option<BoxId>, name: Option<Symbol>) -> Slot {
        if let Some(&known) = self.fields.get(&(owner, name)) {
            return known;
        }
        let declared =
            owner.zip(name).and_then(|(id, name)| self.program.declarations.boxes[id].fields.get(&name));
        let slot = self.add_cell(declared.map_or(Span::NONE, |field| field.span));
        self.fields.insert((owner, name), slot);
        slot
    }

    pub fn read(&mut self, slot: Slot) -> Guess {
        let Cell { guess, readers } = &mut self.cells[slot];
        if readers.last() != Some(&self.current) {
            readers.push(self.current);
        }
        *guess
    }

    pub fn write(&mut self, slot: Slot, value: Guess) {
        let value = if self.progress[self.current].visits > MAX_VISITS { Guess::UNKNOWN } else { value };
        let Cell { guess, readers } = &mut self.cells[slot];
        let grown = guess.or(value);
        if grown != std::mem::replace(guess, grown) {
            for reader in readers.drain(..) {
                if !std::mem::replace(&mut self.progress[reader].is_waiting, true) {
                    self.waiting.push_back(reader);
                }
            }
        }
    }

    pub fn note(&mut self, site: Site) {
        self.progress[self.current].sites.push(site);
    }

    fn visit(&mut self, function: &Function) {
        self.current = function.id;
        let progress = &mut self.progress[function.id];
        (progress.is_waiting, progress.visits) = (false, progress.visits + 1);
        progress.sites.clear();
        progress.receivers.clear();
        self.node(function.root());
        let body = match function.body.last().map(|last| &last.kind) {
            Some(StepKind::Ensure(ensure)) => &ensure.body,
            _ => &function.body,
        };
        if !always_exits(body) {
            self.write(self.result_of(function.id), Guess::exactly(Type::NULL));
        }
    }

    /// The receiver of the member that has just been read, which is now written too.
    pub fn note_update(&mut self, member: Span) -> Guess {
        let site = self.progress[self.current].sites.iter_mut().rfind(|site| site.span == member);
        site.map_or(Guess::UNKNOWN, |site| {
            site.access = Access::Write;
            site.receiver
        })
    }

    pub fn note_undeclared(&mut self, name: Span, guess: Guess) {
        self.progress[self.current].receivers.push((name, guess));
    }
}
