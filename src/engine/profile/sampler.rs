//! Knows the region of each address of code, and adds up the samples.

use std::{
    collections::BTreeMap,
    io,
    ops::Range,
    sync::{
        Arc, Mutex, OnceLock, PoisonError,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    time::Duration,
};

use super::{Measurements, Position, RegionId, Regions, system::shared_counters};
use crate::{
    base::source::Span,
    ir::{mir::Function, op::Site},
    runtime,
};

static SAMPLER: OnceLock<Sampler> = OnceLock::new();

/// `None` unless this process is being profiled.
#[inline(always)]
pub fn sampler() -> Option<&'static Sampler> {
    SAMPLER.get()
}

pub struct Sampler {
    regions: Arc<dyn Regions>,
    /// Bytecode and native code, by the address at which each piece starts: its end and its region.
    code: Mutex<BTreeMap<usize, (usize, Option<RegionId>)>>,
    /// By region. A region that has code has at least one.
    nanoseconds: &'static [AtomicU64],
    samples: &'static AtomicU64,
    compiling_nanoseconds: &'static AtomicU64,
    counters: &'static [AtomicU64],
}

impl Sampler {
    pub(super) fn new(regions: Arc<dyn Regions>, counter_count: usize) -> io::Result<Sampler> {
        let (totals, rest) = shared_counters(2 + regions.count() + counter_count)?.split_at(2);
        let (nanoseconds, counters) = rest.split_at(regions.count());
        let (samples, compiling_nanoseconds) = (&totals[0], &totals[1]);
        Ok(Sampler { regions, code: Mutex::default(), nanoseconds, samples, compiling_nanoseconds, counters })
    }

    pub(super) fn install(self) {
        runtime::counters::install(self.counters);
        SAMPLER.get_or_init(|| self);
    }

    /// The region of the function's code outside its loops.
    pub fn region_of(&self, function: &Function) -> Option<RegionId> {
        self.with_code(self.regions.at(function.id, Span::NONE))
    }

    /// `None` also for code that the compiler made up, which belongs with its neighbours.
    pub fn region_at(&self, function: &Function, site: Site) -> Option<RegionId> {
        let mut frames = function.frames_at(site).take_while(|&(_, span)| span != Span::NONE);
        self.with_code(frames.find_map(|(function, span)| self.regions.at(function, span)))
    }

    fn with_code(&self, region: Option<RegionId>) -> Option<RegionId> {
        region.inspect(|region| _ = self.nanoseconds[region.index()].fetch_max(1, Relaxed))
    }

    /// `pieces` gives the offsets at which the region may change, in ascending order and starting with 0. Whatever
    /// was known of these addresses is forgotten.
    pub fn add_code(&self, addresses: Range<usize>, mut pieces: Vec<(usize, Option<RegionId>)>) {
        pieces.dedup_by_key(|&mut (_, region)| region);
        let mut code = self.code.lock().unwrap_or_else(PoisonError::into_inner);
        code.extract_if(addresses.clone(), |_, _| true).for_each(drop);
        let in_place = |(offset, region)| (addresses.start + offset, (addresses.end, region));
        code.extend(pieces.into_iter().map(in_place));
    }

    /// Runs in a signal handler, so it must not allocate or wait for a lock.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux has the timer"))]
    pub(super) fn sample(&self, program_counter: usize, nanoseconds: u64) {
        let Ok(code) = self.code.try_lock() else { return };
        let piece_at = |address: usize| {
            let (_, &(end, region)) = code.range(..=address).next_back()?;
            (address < end).then_some(region)
        };
        let region = match (piece_at(program_counter), Position::current()) {
            (Some(native), _) => native,
            (None, Position::Bytecode(address)) => piece_at(address).flatten(),
            (None, Position::Region(region)) => Some(region),
            (None, Position::Compiling) => {
                self.compiling_nanoseconds.fetch_add(nanoseconds, Relaxed);
                None
            }
        };
        if let Some(region) = region {
            self.nanoseconds[region.index()].fetch_add(nanoseconds, Relaxed);
            self.samples.fetch_add(1, Relaxed);
        }
    }

    pub(super) fn measurements(&self) -> Measurements {
        let time =
            |nanoseconds: &AtomicU64| nanoseconds.load(Relaxed).checked_sub(1).map(Duration::from_nanos);
        Measurements {
            times: self.nanoseconds.iter().map(time).collect(),
            samples: self.samples.load(Relaxed),
            compiling: Duration::from_nanos(self.compiling_nanoseconds.load(Relaxed)),
            counts: self.counters.iter().map(|counter| counter.load(Relaxed)).collect(),
        }
    }
}
