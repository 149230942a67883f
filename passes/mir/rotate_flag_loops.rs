//! `loop(flag) { A; flag = test }` becomes `if flag { loop { A; if !test { break } } }`.
//!
//! Where a latch sets the flag to a constant, `thread-jumps` can then send it straight to the body or the
//! exit. A flag such as `done` or `is_ch_match` then costs nothing.

use crate::{
    ir::{
        cfg::{BlockId, Cfg},
        mir::{Duplicator, Function},
    },
    middle::{analysis::decided_edges, context::Context},
};

pub fn run(function: &mut Function, _: &mut Context) {
    let cfg = function.cfg();
    let headers = cfg.loops().headers().iter();
    let chosen: Vec<_> =
        headers.filter_map(|&header| Some((header, next_header(function, header, &cfg)?))).collect();
    if chosen.is_empty() {
        return;
    }
    let mut duplicator = Duplicator::new(function, &cfg);
    for (header, next) in chosen {
        // An earlier rotation may have added predecessors that `cfg` does not know.
        let is_intact = function.blocks[header].phis[0].inputs.len() == cfg.predecessors(header).count();
        if is_intact && duplicator.is_cheap_to_copy(function, header, &cfg) {
            let (latches, entries): (Vec<_>, Vec<_>) =
                cfg.predecessors(header).partition(|&from| cfg.is_back_edge(from, header));
            duplicator.copy(function, &[header], &entries);
            duplicator.copy(function, &[header], &latches);
            function.blocks[next].source_loop = function.blocks[header].source_loop;
        }
    }
    duplicator.finish(function);
}

/// The first block of the loop's body, if rotating the loop lets a latch skip the header's test.
fn next_header(function: &Function, header: BlockId, cfg: &Cfg) -> Option<BlockId> {
    decided_edges(function, header).iter().find(|&&(from, _)| cfg.is_back_edge(from, header))?;
    let mut inside =
        function.blocks[header].terminator.successors().filter(|&to| cfg.loops().contains(header, to));
    inside.next().filter(|&body| inside.next().is_none() && cfg.sole_predecessor(body) == Some(header))
}
