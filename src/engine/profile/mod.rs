//! Measures the processor time of each region of the source.
//!
//! A timer's signal samples the running code. Native code is known by the processor's program counter. For
//! anything else the handler reads the [`POSITION`], which a profiled run writes before each bytecode instruction
//! and before each call out of native code. So the runtime's time goes to the code that called it.
//!
//! The program runs in a child process and counts in shared memory. The parent can then report however the child ends.

mod position;
mod sampler;
#[cfg_attr(not(target_os = "linux"), path = "unsupported.rs")]
mod system;

use std::{io, process::ExitStatus, sync::Arc, time::Duration};

use index_vec::IndexVec;

use self::sampler::Sampler;
pub use self::system::{end_like, fork_and_wait};
pub(super) use self::{
    position::{POSITION, Position, compiling},
    sampler::sampler,
};
use crate::{
    base::{index::index_type, source::Span},
    ir::declarations::FunctionId,
};

index_type!(
    /// A part of the source whose time is added up.
    RegionId
);

/// How the source is divided.
pub trait Regions: Send + Sync {
    fn count(&self) -> usize;
    /// With [`Span::NONE`], the function's own region. `None` leaves the code to the function it was inlined in.
    fn at(&self, function: FunctionId, span: Span) -> Option<RegionId>;
}

pub struct Measurements {
    /// `None` for a region of which no code was needed.
    pub times: IndexVec<RegionId, Option<Duration>>,
    /// How many samples fell in a region.
    pub samples: u64,
    /// Spent on making bytecode and native code.
    pub compiling: Duration,
    /// What the program's `count` operations counted.
    pub counts: Vec<u64>,
}

/// Which of the two processes this is.
pub enum Side {
    /// It is being sampled, and should now run the program.
    Program,
    /// The other process has ended.
    Watcher(ExitStatus, Measurements),
}

/// Splits the process in two. It should have one thread, and may do this once.
pub fn start(regions: Arc<dyn Regions>, counter_count: usize) -> io::Result<Side> {
    let sampler = Sampler::new(regions, counter_count)?;
    match system::fork_and_wait()? {
        Some(status) => Ok(Side::Watcher(status, sampler.measurements())),
        None => {
            sampler.install();
            system::start_sampling().map(|()| Side::Program)
        }
    }
}
