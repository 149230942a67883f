//! A function's control-flow graph, kept between passes.

use std::{cell::RefCell, rc::Rc};

use super::Function;
use crate::ir::cfg::Cfg;

#[derive(Clone, Debug, Default)]
pub(super) struct Cache(RefCell<Option<Rc<Cfg>>>);

impl Function {
    /// Reused until an edge changes. Each call compares the edges, so passes need not invalidate it.
    pub fn cfg(&self) -> Rc<Cfg> {
        let targets = || self.blocks.iter().map(|block| block.terminator.targets());
        let mut cached = self.cfg.0.borrow_mut();
        match &*cached {
            Some(cfg) if cfg.targets().iter().copied().eq(targets()) => cfg.clone(),
            _ => cached.insert(Rc::new(Cfg::new(targets().collect()))).clone(),
        }
    }
}
