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
    /// Makes a record, or an enum value with a payload.
    pub assembles: bool,
    /// Every function is compiled, and may be called with anything, as for `check` and `dump`.
    pub all_functions_are_roots: bool,
    /// A bit for each system box that the program has an object of.
    made: u32,
    /// A bit for each system box that has a throwing method with the name of one that the program calls. Names such as
    /// `get` and `size` are everywhere, so they count only once the box is made too.
    may_throw: u32,
}

impl Facts {
    pub const UNKNOWN: Facts = Facts {
        throws: true,
        calls_fini: true,
        observes_collection: true,
        assembles: true,
        all_functions_are_roots: true,
        made: u32::MAX,
        may_throw: u32::MAX,
    };

    /// Those of a program with no operation yet.
    pub fn new(all_functions_are_roots: bool) -> Facts {
        Facts { all_functions_are_roots, ..Facts::default() }
    }

    /// False for a system box of which no object can exist.
    pub fn may_have(self, receiver: Receiver) -> bool {
        let Receiver::System(system) = receiver else { return true };
        self.all_functions_are_roots || self.made & bit(system) != 0
    }

    /// Takes in that the program has this operation.
    #[inline]
    pub fn note(&mut self, op: Op) {
        match op {
            Op::Throw | Op::Rethrow => self.throws = true,
            Op::Assemble(_) => self.assembles = true,
            Op::CallMethod(_, Method::FINI) => self.calls_fini = true,
            Op::CallMethod(_, Method::WEAK_TO_STRONG) => self.observes_collection = true,
            Op::CallMethod(_, method) if !self.throws => {
                for (receiver, _) in method.rows().filter(|(_, row)| row.has(Effect::Throws)) {
                    match receiver {
                        Receiver::System(system) => self.may_throw |= bit(system),
                        _ => self.throws = true,
                    }
                }
            }
            Op::Builtin(builtin) => self.throws |= builtin.row().has(Effect::Throws),
            _ => {}
        }
        if let Some(system) = SystemBox::given_by(op) {
            self.made |= system.row().fields.iter().fold(bit(system), |all, &field| all | bit(field));
        }
        self.throws |= self.made & self.may_throw != 0;
    }
}

fn bit(system: SystemBox) -> u32 {
    1 << system as u32
}
