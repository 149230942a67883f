//! The versions of each function. The first is the module's. A later one has the callees inlined that proved hot, and
//! keeps the numbers of all blocks and values of the one before.

use std::rc::Rc;

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;
use typed_arena::Arena;

use crate::{
    base::{index::index_type, source::SourceMap},
    engine::vm::Code,
    ir::{
        cfg::BlockId,
        declarations::FunctionId,
        mir::{Function, Module},
    },
    middle::{analysis::BoxSwitch, checkpoints::ResumeValues},
};

index_type!(
    /// Of two versions of a function, the later has the higher number.
    VersionId
);

impl VersionId {
    pub fn first_of(function: FunctionId) -> VersionId {
        VersionId(function.0)
    }
}

/// What frames refer to. It lasts as long as the run.
#[derive(Default)]
pub struct Arenas {
    modules: Arena<Module>,
    functions: Arena<Function>,
    codes: Arena<Code>,
    /// A pass is given one, though none that runs on hot code looks at the source.
    pub no_sources: SourceMap,
}

pub struct Versions<'a> {
    firsts: IndexVec<FunctionId, Option<&'a Function>>,
    arenas: &'a Arenas,
    codes: IndexVec<VersionId, Option<&'a Code>>,
    later: FxHashMap<VersionId, (&'a Function, Rc<ResumeValues>)>,
    /// Each function's later versions, oldest first.
    lines: FxHashMap<FunctionId, Vec<VersionId>>,
}

impl<'a> Versions<'a> {
    pub fn new(module: &'a Module, arenas: &'a Arenas) -> Self {
        let codes = index_vec![None; module.functions.len()];
        let firsts = module.functions.iter().map(Option::as_ref).collect();
        Versions { firsts, arenas, codes, later: FxHashMap::default(), lines: FxHashMap::default() }
    }

    /// For a function that the module lacks.
    pub fn add_first(&mut self, function: Function) -> VersionId {
        let id = function.id;
        self.firsts[id] = Some(self.arenas.functions.alloc(function));
        VersionId::first_of(id)
    }

    /// There must be no later versions yet. Bytecode stays, so the new module must not change a function that has some.
    pub fn replace_module(&mut self, module: Module) -> &'a Module {
        assert!(self.later.is_empty());
        let module = &*self.arenas.modules.alloc(module);
        self.firsts = module.functions.iter().map(Option::as_ref).collect();
        self.codes.resize(self.firsts.len(), None);
        module
    }

    pub fn function(&self, version: VersionId) -> &'a Function {
        match self.firsts.get(version.index()) {
            Some(first) => first.expect("a function that is called was found reachable"),
            None => self.later[&version].0,
        }
    }

    /// Only a later version can be resumed.
    pub fn resume_values(&self, version: VersionId) -> Rc<ResumeValues> {
        self.later[&version].1.clone()
    }

    pub fn code(&self, version: VersionId) -> Option<&'a Code> {
        self.codes[version]
    }

    pub fn keep_code(&mut self, code: Code) -> &'a Code {
        let code = &*self.arenas.codes.alloc(code);
        self.codes[code.version] = Some(code);
        code
    }

    fn line(&self, id: FunctionId) -> impl DoubleEndedIterator<Item = VersionId> {
        [VersionId::first_of(id)].into_iter().chain(self.lines.get(&id).into_iter().flatten().copied())
    }

    pub fn codes_of(&self, id: FunctionId) -> impl Iterator<Item = &'a Code> {
        self.line(id).filter_map(|version| self.codes[version])
    }

    fn latest(&self, id: FunctionId) -> VersionId {
        self.line(id).next_back().expect("there is a first version")
    }

    pub fn latest_function(&self, id: FunctionId) -> &'a Function {
        self.function(self.latest(id))
    }

    /// A copy of the latest version, with all that the VM has seen in any. `None` if the VM has not run the function.
    pub fn with_feedback(&self, id: FunctionId) -> Option<Function> {
        self.codes[VersionId::first_of(id)]?;
        let mut function = self.latest_function(id).clone();
        self.codes_of(id).for_each(|code| code.feedback.add_to(&mut function));
        BoxSwitch::find_all(&function).values().for_each(|switch| switch.count_skipped_tests(&mut function));
        function.spread_runs();
        (function.blocks[BlockId::ENTRY].runs > 0.0).then_some(function)
    }

    /// `function` was made from the latest version. If it is no different, that version stays.
    pub fn add(&mut self, function: &Function) -> VersionId {
        let latest = self.latest(function.id);
        let size = |function: &Function| (function.blocks.len(), function.values.len());
        if self.later.contains_key(&latest) && size(self.function(latest)) == size(function) {
            return latest;
        }
        let version = self.codes.push(None);
        self.later.insert(
            version,
            (self.arenas.functions.alloc(function.clone()), Rc::new(ResumeValues::of(function))),
        );
        self.lines.entry(function.id).or_default().push(version);
        version
    }
}
