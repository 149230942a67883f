//! Properties of an IR that passes give and need.

use strum::{EnumIter, IntoEnumIterator};

#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumIter)]
pub enum Form {
    /// StepTree has no range loop.
    NoRange,
    /// StepTree has no `guard`.
    NoGuard,
    /// StepTree has no `check`.
    NoCheck,
    /// StepTree has no postcondition.
    NoEnsure,
    /// StepTree has no read of a constant table.
    NoTableRead,
    /// StepTree has no `+=` and the like.
    PlainAssign,
    /// StepTree has no `match`.
    NoMatch,
    /// StepTree has no `??`.
    NoCoalesce,
    /// StepTree has no `fini` statement.
    NoFini,
    /// StepTree has no lambda expression and no captured variable, only cells.
    Cells,
    /// StepTree has no `new`.
    NoNew,
    /// Every join function is called.
    ReachableJoins,
    /// Each JoinIR parameter has its role.
    ParamRoles,
    /// Each JoinIR loop has its boundary.
    Boundaries,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Forms(u32);

impl Forms {
    pub const NONE: Forms = Forms(0);

    pub const fn with(self, form: Form) -> Forms {
        Forms(self.0 | 1 << form as u32)
    }

    pub fn union(self, other: Forms) -> Forms {
        Forms(self.0 | other.0)
    }

    pub fn has(self, form: Form) -> bool {
        self.0 & 1 << form as u32 != 0
    }

    pub fn iter(self) -> impl Iterator<Item = Form> {
        Form::iter().filter(move |&form| self.has(form))
    }
}
