//! The pass manager.

mod activity;
mod canonical;
pub mod driver;
mod file;
pub mod hot;
mod observer;
pub mod parity;
mod quick_start;
mod reach;
mod run;
#[cfg(test)]
mod tests;
mod trace;

pub use activity::name_in_crashes;
pub use canonical::CanonicalPasses;
pub use file::Omissions;
pub use observer::{Ir, Observer, Point, Stage};
pub use quick_start::QuickStart;
pub use run::{Monitors, Verification};

use crate::{
    ir::{joinir, mir, steptree},
    middle::pass::Pass,
};

/// The passes to run over each IR, in order.
pub struct Pipeline {
    pub steptree: Vec<&'static Pass<steptree::Function>>,
    pub joinir: Vec<&'static Pass<joinir::Function>>,
    pub mir: Vec<&'static Pass<mir::Function>>,
    /// A pipeline file does not change these.
    pub hot: hot::HotPasses,
}

impl Pipeline {
    pub fn points(&self) -> Vec<Point> {
        fn stage<F>(
            stage: Stage,
            maker: &'static str,
            passes: &[&Pass<F>],
        ) -> impl Iterator<Item = (Stage, &'static str)> {
            std::iter::once(maker).chain(passes.iter().map(|pass| pass.name)).map(move |name| (stage, name))
        }
        stage(Stage::StepTree, "resolve", &self.steptree)
            .chain(stage(Stage::JoinIr, "lower", &self.joinir))
            .chain(stage(Stage::Mir, "merge", &self.mir))
            .enumerate()
            .map(|(index, (stage, name))| Point { index, stage, name })
            .collect()
    }
}
