//! The machine's part in a [quick start](crate::pipeline::QuickStart).

use super::{Machine, VersionId};
use crate::{
    engine::{native::Jit, vm::Code},
    ir::declarations::FunctionId,
    pipeline::QuickStart,
};

/// Each piece of bytecode reports its work in amounts of this size.
pub const REPORTED_WORK: i64 = 5_000;

pub struct Starting<'a> {
    pub program: QuickStart<'a>,
    /// The work left before the whole program is worth compiling.
    pub patience: i64,
}

impl<'a> Machine<'a> {
    /// The version that a call of the function runs at first.
    pub fn first_version(&mut self, id: FunctionId) -> VersionId {
        let Some(starting) = &mut self.starting else { return VersionId::first_of(id) };
        self.versions.add_first(starting.program.build(id))
    }

    /// Whether the run is still in its quick start, in which no native code is made. If so, this takes note that `code`,
    /// which is running, has used up its patience.
    pub(super) fn is_starting(&mut self, code: &Code) -> bool {
        let Some(starting) = &mut self.starting else { return false };
        starting.patience -= code.heat.full_patience.get() - code.heat.patience.get();
        if let Some(starting) = self.starting.take_if(|starting| starting.patience < 0) {
            self.compile_whole_program(starting.program, code);
        }
        self.start_counting(code);
        true
    }

    #[cold]
    fn compile_whole_program(&mut self, program: QuickStart, innermost: &Code) {
        let mut running = Vec::from_iter(self.vm.waiting_codes().chain([innermost]));
        running.sort_unstable_by_key(|code| code.id);
        running.dedup_by_key(|code| code.id);
        let functions = running.iter().map(|code| self.function(code.id).clone()).collect();
        self.module = self.versions.replace_module(program.finish(functions));
        self.runtime.add_functions(self.module.declarations.clone());
        self.vm.forget_codes(self.module.functions.len());
        self.jit = Jit::new(self.module.functions.len());
        for code in running {
            code.heat.calls.set(0);
            self.start_counting(code);
        }
    }
}
