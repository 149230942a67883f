//! The word in which running code tells the sampler where it is.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::RegionId;

/// Holds [`Position::word`].
pub static POSITION: AtomicUsize = AtomicUsize::new(0);

#[derive(Clone, Copy)]
pub enum Position {
    /// The address of an instruction, which is even. Zero before the program starts.
    Bytecode(usize),
    Compiling,
    Region(RegionId),
}

impl Position {
    #[inline(always)]
    pub fn word(self) -> usize {
        match self {
            Position::Bytecode(address) => address,
            Position::Compiling => usize::MAX,
            Position::Region(region) => 2 * region.index() + 1,
        }
    }

    #[inline(always)]
    pub fn publish(self) {
        POSITION.store(self.word(), Relaxed);
    }

    pub fn current() -> Position {
        match POSITION.load(Relaxed) {
            usize::MAX => Position::Compiling,
            word if word % 2 == 1 => Position::Region(RegionId::new(word / 2)),
            address => Position::Bytecode(address),
        }
    }
}

/// Puts the earlier position back when it is dropped.
pub struct Compiling(Position);

/// While the result lives, time goes to no region.
pub fn compiling() -> Compiling {
    let earlier = Position::current();
    Position::Compiling.publish();
    Compiling(earlier)
}

impl Drop for Compiling {
    fn drop(&mut self) {
        self.0.publish();
    }
}
