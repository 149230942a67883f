//! What running an instruction can do besides giving its result.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effects(u8);

impl Effects {
    pub const ALL: Effects = Effects(u8::MAX);
    /// May allocate or collect. Native code saves no roots around a call without it.
    pub const ALLOCATES: Effects = Effects(1);

    pub fn has(self, any_of: Effects) -> bool {
        self.0 & any_of.0 != 0
    }
}
