//! Places a graph's boxes in ranks. `layout-rs` orders each rank and spaces it out.
//!
//! The crate's first steps are skipped: its test for cycles takes exponential time on a chain of branches.

use layout::{
    adt::dag::NodeHandle,
    core::{base::Orientation, geometry::Point, style::StyleAttr},
    std_shapes::shapes::{Element, ShapeKind},
    topo::{layout::VisualGraph, optimizer::EdgeCrossOptimizer, placer::Placer},
};

use crate::tools::views::graph::Graph;

/// Spacing takes time quadratic in the number of boxes and bends.
const MAX_ELEMENTS: usize = 4000;
/// Reducing edge crossings takes time cubic in the length of a rank. This bounds the sum of the cubes.
const MAX_UNTANGLING: usize = 20_000;

/// In pixels, of the boxes of one rank.
const WIDE: f64 = 1500.0;

pub struct Placement {
    /// The rank of each node.
    pub ranks: Vec<usize>,
    pub centers: Vec<f64>,
    /// For each edge, its x position in each rank between its ends, from the top.
    pub bends: Vec<Vec<f64>>,
}

/// `None` if the graph is too large.
pub fn place(graph: &Graph, widths: &[f64]) -> Option<Placement> {
    let ranks = choose_ranks(graph, widths)?;
    let ends = || graph.edges.iter().map(|edge| edge.ends());
    let mut visual = VisualGraph::new(Orientation::TopToBottom);
    visual.dag.set_validate(false);
    let boxes: Vec<_> = widths.iter().map(|&width| visual.add_node(element(width))).collect();
    let add_chain = |(top, bottom): (usize, usize)| {
        let bends: Vec<_> = (ranks[top] + 1..ranks[bottom]).map(|_| visual.add_node(bend())).collect();
        if top != bottom {
            let chain = [&[boxes[top]], bends.as_slice(), &[boxes[bottom]]].concat();
            chain.windows(2).for_each(|link| visual.dag.add_edge(link[0], link[1]));
        }
        bends
    };
    let bends: Vec<_> = ends().map(add_chain).collect();
    visual.dag.recompute_node_ranks();
    if visual.dag.ranks().iter().map(|rank| rank.len().pow(3)).sum::<usize>() <= MAX_UNTANGLING {
        EdgeCrossOptimizer::new(&mut visual.dag).optimize();
    }
    Placer::new(&mut visual).layout(false);
    let xs = compact(&visual);
    let centers = |handles: &Vec<NodeHandle>| handles.iter().map(|handle| xs[handle.get_index()]).collect();
    Some(Placement { ranks, centers: centers(&boxes), bends: bends.iter().map(centers).collect() })
}

/// Across a wide graph the edges run in flat bundles that no eye can follow, so it is drawn tall if it can be.
fn choose_ranks(graph: &Graph, widths: &[f64]) -> Option<Vec<usize>> {
    let ranks = graph.ranks();
    let mut rank_widths = vec![0.0; ranks.len()];
    ranks.iter().zip(widths).for_each(|(&rank, width)| rank_widths[rank] += width);
    let tall = rank_widths.iter().any(|&width| width > WIDE).then(|| graph.ranks_in_sequence());
    tall.into_iter().chain([ranks]).find(|ranks| {
        let lengths = graph.edges.iter().map(|edge| ranks[edge.from].abs_diff(ranks[edge.to]));
        ranks.len() + lengths.sum::<usize>() <= MAX_ELEMENTS
    })
}

/// Closes the wide gaps that `layout-rs` leaves, by averaging a layout packed to the left and one packed to
/// the right. Each rank keeps its order, and aligned boxes stay aligned.
fn compact(visual: &VisualGraph) -> Vec<f64> {
    let mut ranks = vec![0; visual.num_nodes()];
    for (rank, handles) in visual.dag.ranks().iter().enumerate() {
        handles.iter().for_each(|handle| ranks[handle.get_index()] = rank);
    }
    let column = |handle: &NodeHandle| visual.pos(*handle).center().x.round() as i64;
    let half_width = |handle: &NodeHandle| visual.pos(*handle).size(true).x / 2.0;
    let mut handles: Vec<NodeHandle> = visual.iter_nodes().collect();
    handles.sort_by_key(column);
    let mut xs = vec![0.0; handles.len()];
    for direction in [0.5, -0.5] {
        let mut filled = vec![0.0; visual.dag.num_levels()];
        for aligned in handles.chunk_by(|a, b| column(a) == column(b)) {
            let needs = aligned.iter().map(|handle| filled[ranks[handle.get_index()]] + half_width(handle));
            let x = needs.fold(0.0, f64::max);
            for handle in aligned {
                filled[ranks[handle.get_index()]] = x + half_width(handle);
                xs[handle.get_index()] += x * direction;
            }
        }
        handles.reverse();
    }
    xs
}

/// `layout-rs` keeps 60 units between boxes. Reporting each box as narrower halves that gap.
fn element(width: f64) -> Element {
    let size = Point::new((width - 30.0).max(1.0), 10.0);
    Element::create(ShapeKind::new_box(""), StyleAttr::simple(), Orientation::TopToBottom, size)
}

fn bend() -> Element {
    let mut bend = Element::empty_connector(Orientation::TopToBottom);
    bend.pos.set_size(Point::new(6.0, 1.0));
    bend
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::Index};

    use super::*;
    use crate::{
        base::listing::Line,
        tools::views::graph::{Edge, Node},
    };

    fn graph(count: usize, edges: impl Iterator<Item = (usize, usize)>) -> Graph {
        let node = |_| Node { rows: Vec::new(), innermost_loop: None };
        let edges = edges.map(|(from, to)| Edge::new(from, to, None)).collect();
        Graph { title: Line::new(0), nodes: (0..count).map(node).collect(), edges, loops: Vec::new() }
    }

    #[test]
    fn a_chain_of_diamonds_is_placed_and_a_huge_fan_is_declined() {
        let diamonds = (0..100)
            .flat_map(|index| [(0, 1), (0, 2), (1, 3), (2, 3)].map(|(a, b)| (3 * index + a, 3 * index + b)));
        assert_eq!(place(&graph(301, diamonds), &[90.0; 301]).unwrap().ranks[300], 200);
        let fan = (0..499).flat_map(|index| [(index, index + 1), (index, 500)]);
        assert!(place(&graph(501, fan), &[90.0; 501]).is_none());
    }

    #[test]
    fn the_cases_of_a_wide_dispatch_follow_one_another() {
        // Each case is a test and a chain of five boxes.
        let case = |test: usize| (test..test + 5).map(|node| (node, node + 1)).chain([(test, test + 6)]);
        let dispatch = graph(61, (0..10).flat_map(|index| case(6 * index)));
        let most_abreast = |width| {
            let ranks = place(&dispatch, &[width; 61]).unwrap().ranks;
            ranks.iter().map(|rank| ranks.iter().filter(|&other| other == rank).count()).max()
        };
        assert_eq!([100.0, 400.0].map(most_abreast), [Some(6), Some(2)]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

        /// Each node has an earlier one that leads to it, and one more edge to anywhere.
        #[test]
        fn boxes_never_overlap(nodes in prop::collection::vec((40.0..700.0, any::<[Index; 2]>()), 1..12)) {
            let edges = nodes.iter().enumerate().skip(1).flat_map(|(node, (_, [earlier, any]))| {
                [(earlier.index(node), node), (node, any.index(nodes.len()))]
            });
            let widths: Vec<f64> = nodes.iter().map(|&(width, _)| width).collect();
            let Placement { ranks, centers, .. } = place(&graph(nodes.len(), edges), &widths).unwrap();
            for (a, b) in (0..nodes.len()).flat_map(|a| (0..a).map(move |b| (a, b))) {
                prop_assert!(ranks[a] != ranks[b] || (centers[a] - centers[b]).abs() >= (widths[a] + widths[b]) / 2.0);
            }
        }
    }
}
