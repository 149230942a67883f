//! The geometry of a graph, which the page draws without Graphviz. All lengths are in pixels.

use serde::Serialize;
use unicode_width::UnicodeWidthStr;

use super::placement::{Placement, place};
use crate::{
    base::listing::Line,
    tools::views::graph::{Edge, Graph, Row, RowKind},
};

/// For the font that `page/diagram.css` sets.
const CHARACTER_WIDTH: f64 = 6.65;
const LINE_HEIGHT: f64 = 15.0;
const PADDING: f64 = 7.0;
const RANK_GAP: f64 = 46.0;
const MARGIN: f64 = 30.0;
const TOP_MARGIN: f64 = 12.0;

#[derive(Serialize)]
pub struct Diagram {
    width: i64,
    height: i64,
    /// The entry comes first.
    blocks: Vec<Block>,
    arrows: Vec<Arrow>,
}

#[derive(Serialize)]
struct Block {
    x: i64,
    y: i64,
    width: i64,
    /// How many loops hold it.
    depth: usize,
    /// Each row's kind, and the index of its line.
    rows: Vec<(RowKind, usize)>,
}

#[derive(Serialize)]
struct Arrow {
    /// `jump`, `true` or `false`, and then `back` for a back edge.
    kind: String,
    /// Both are SVG paths.
    line: String,
    head: String,
    /// Where `true` or `false` is written.
    #[serde(skip_serializing_if = "Option::is_none")]
    label: Option<[i64; 2]>,
}

struct Geometry {
    widths: Vec<f64>,
    heights: Vec<f64>,
    placement: Placement,
    /// The top of each rank, and last the end of the picture.
    tops: Vec<f64>,
}

impl Diagram {
    /// `None` if the graph is too large. `store` gives the index of a line.
    pub fn new(graph: &Graph, mut store: impl FnMut(&Line) -> usize) -> Option<Diagram> {
        let contents = Vec::from_iter(graph.nodes.iter().enumerate().map(|(index, node)| {
            let caption =
                graph.loop_headed_by(index).map(|it| Row::new(RowKind::Caption, &it.caption, it.span));
            Vec::from_iter(caption.into_iter().chain(node.rows.iter().cloned()))
        }));
        let geometry = Geometry::new(graph, &contents)?;
        let block = |(index, rows): (usize, &Vec<Row>)| Block {
            x: geometry.left(index) as i64,
            y: geometry.top(index) as i64,
            width: geometry.widths[index] as i64,
            depth: graph.depth(&graph.nodes[index]),
            rows: rows.iter().map(|row| (row.kind, store(&row.line))).collect(),
        };
        let rights = (0..contents.len()).map(|node| geometry.left(node) + geometry.widths[node]);
        let right = rights.chain(geometry.placement.bends.iter().flatten().copied()).fold(0.0, f64::max);
        let ports = geometry.ports(graph);
        Some(Diagram {
            width: (right + MARGIN) as i64,
            height: geometry.tops[geometry.tops.len() - 1] as i64,
            blocks: contents.iter().enumerate().map(block).collect(),
            arrows: graph
                .edges
                .iter()
                .enumerate()
                .map(|(index, edge)| geometry.arrow(index, edge, ports[index]))
                .collect(),
        })
    }
}

impl Geometry {
    fn new(graph: &Graph, contents: &[Vec<Row>]) -> Option<Geometry> {
        let width = |rows: &Vec<Row>| {
            let widest = rows.iter().map(|row| row.line.text().width()).max();
            (widest.unwrap_or(0) as f64 * CHARACTER_WIDTH + 2.0 * PADDING).ceil()
        };
        let widths = Vec::from_iter(contents.iter().map(width));
        let heights = Vec::from_iter(contents.iter().map(|rows| rows.len() as f64 * LINE_HEIGHT));
        let mut placement = place(graph, &widths)?;
        let lefts = placement.centers.iter().zip(&widths).map(|(center, width)| center - width / 2.0);
        let left = lefts.chain(placement.bends.iter().flatten().copied()).fold(f64::INFINITY, f64::min);
        let xs = placement.centers.iter_mut().chain(placement.bends.iter_mut().flatten());
        xs.for_each(|x| *x = (*x - left + MARGIN).round());

        let mut tallest = vec![0.0; placement.ranks.iter().max()? + 1];
        for (&rank, height) in placement.ranks.iter().zip(&heights) {
            tallest[rank] = height.max(tallest[rank]);
        }
        let mut tops = vec![TOP_MARGIN];
        tallest.into_iter().enumerate().for_each(|(rank, height)| tops.push(tops[rank] + height + RANK_GAP));
        Some(Geometry { widths, heights, placement, tops })
    }

    fn left(&self, node: usize) -> f64 {
        (self.placement.centers[node] - self.widths[node] / 2.0).round()
    }

    fn top(&self, node: usize) -> f64 {
        self.tops[self.placement.ranks[node]]
    }

    /// Runs straight down through each rank and curves only between ranks, so that it crosses no box.
    fn arrow(&self, index: usize, edge: &Edge, [start, end]: [f64; 2]) -> Arrow {
        let (upper, lower) = edge.ends();
        let condition = edge.condition.map_or("jump", |holds| if holds { "true" } else { "false" });
        let kind = format!("{condition}{}", if edge.is_back() { " back" } else { "" });
        let (first_y, last_y) = (self.top(upper) + self.heights[upper], self.top(lower));
        if upper == lower {
            let (x, from, to) = (self.left(upper) + self.widths[upper], first_y - 7.0, last_y + 7.0);
            let line = format!("M{x} {from}C{0} {from} {0} {to} {x} {to}", x + 26.0);
            return Arrow { kind, line, head: format!("M{x} {to}l8 -3v8z"), label: None };
        }
        let (mut line, mut x) = (format!("M{start} {first_y}"), start);
        let stops = self.placement.bends[index].iter().copied().chain([end]);
        for (next, y) in stops.zip(&self.tops[self.placement.ranks[upper] + 1..]) {
            if next != x {
                let (from, to) = (y - RANK_GAP + 13.0, y - 9.0);
                line += &format!("V{from}C{x} {0} {next} {0} {next} {to}", (from + to) / 2.0);
            }
            x = next;
        }
        line += &format!("V{last_y}");
        let (head, label) = match edge.is_back() {
            true => (format!("M{start} {first_y}l-4 7h8z"), [end + 4.0, last_y - 4.0]),
            false => (format!("M{end} {last_y}l-4 -7h8z"), [start + 4.0, first_y + 10.0]),
        };
        Arrow { kind, line, head, label: edge.condition.map(|_| label.map(|it| it as i64)) }
    }

    /// For each edge, the x positions where it meets its upper box and its lower box. The edges of one side of a
    /// box are spread over it, in the order of where they lead.
    fn ports(&self, graph: &Graph) -> Vec<[f64; 2]> {
        let Placement { centers, bends, .. } = &self.placement;
        let mut sides = vec![[Vec::new(), Vec::new()]; graph.nodes.len()];
        for (index, edge) in graph.edges.iter().enumerate().filter(|(_, edge)| edge.from != edge.to) {
            let (upper, lower) = edge.ends();
            sides[upper][0].push((*bends[index].first().unwrap_or(&centers[lower]), index));
            sides[lower][1].push((*bends[index].last().unwrap_or(&centers[upper]), index));
        }
        let mut ports = vec![[0.0; 2]; graph.edges.len()];
        for (node, sides) in sides.into_iter().enumerate() {
            for (side, mut edges) in sides.into_iter().enumerate() {
                edges.sort_by(|a, b| a.0.total_cmp(&b.0));
                let step = self.widths[node] / edges.len() as f64;
                for (place, (_, index)) in edges.into_iter().enumerate() {
                    ports[index][side] = (self.left(node) + step * (place as f64 + 0.5)).round();
                }
            }
        }
        ports
    }
}
