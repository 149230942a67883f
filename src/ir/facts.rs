//! What the compiled functions of a program may do, taken together.

use crate::ir::{
    library::{Effect, Method, Receiver, SystemBox},
    op::Op,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Facts {
    pub throws: bool,
    /// Without a call of `fini()`, no instance is ever dead.
    pub calls_fini: bool,
    /// Calls `weak_to_strong`.
    pub observes_collection: bool,
    /// Every function is compiled, and may be called with anything, as for `check` and `dump`.
    pub all_functions_are_roots: bool,
}

impl Facts {
    pub const UNKNOWN: Facts =
        Facts { throws: true, calls_fini: true, observes_collection: true, all_functions_are_roots: true };

    /// Takes in that the program has this operation.
    #[inline]
    pub fn note(&mut self, op: Op) {
        match op {
            Op::Throw | Op::Rethrow => self.throws = true,
            // Nearly every program calls some `get`, and only that of `env` throws.
            Op::Predefined(SystemBox::Env) => self.throws = true,
            Op::CallMethod(_, Method::FINI) => self.calls_fini = true,
            Op::CallMethod(_, Method::WEAK_TO_STRONG) => self.observes_collection = true,
            Op::CallMethod(_, method) => self.throws = self.throws || throws_apart_from_env(method),
            Op::Builtin(builtin) => self.throws |= builtin.row().has(Effect::Throws),
            _ => {}
        }
    }
}

fn throws_apart_from_env(method: Method) -> bool {
    method
        .rows()
        .any(|(receiver, row)| receiver != Receiver::System(SystemBox::Env) && row.has(Effect::Throws))
}
