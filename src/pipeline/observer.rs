//! The hook through which views see the IR between passes.

use crate::{
    ir::{declarations::FunctionId, joinir, mir, steptree},
    middle::context::Context,
};

#[derive(Clone, Copy)]
#[expect(clippy::enum_variant_names, reason = "JoinIR is its name")]
pub enum Ir<'a> {
    StepTree(&'a steptree::Function),
    JoinIr(&'a joinir::Function),
    Mir(&'a mir::Function),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Stage {
    StepTree,
    JoinIr,
    Mir,
}

/// A place in the pipeline: after a pass, or after `resolve`, `lower` or `merge`, which make the three IRs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point {
    /// Its position in [`Pipeline::points`](super::Pipeline::points). A name may occur there more than once.
    pub index: usize,
    pub stage: Stage,
    pub name: &'static str,
}

/// Called for each compiled function at each point. One function's points come in order, but
/// different functions are interleaved.
pub type Observer<'o> = &'o mut dyn FnMut(Point, Ir, &Context);

impl Ir<'_> {
    pub fn id(self) -> FunctionId {
        match self {
            Ir::StepTree(function) => function.id,
            Ir::JoinIr(function) => function.id,
            Ir::Mir(function) => function.id,
        }
    }
}
