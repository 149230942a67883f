//! Draws a graph as SVG, without Graphviz.

use std::fmt::{self, Display, Formatter};

use super::{
    lines::SourceKey,
    placement::{Placement, place},
};
use crate::{
    base::{
        listing::{Class, Line},
        source::SourceMap,
    },
    tools::views::{
        graph::{Edge, Graph},
        markup::{Escaped, PICTURE_WIDTH, clip},
    },
};

/// For the 11-pixel monospace font that `report.css` sets.
const CHARACTER_WIDTH: f64 = 6.65;
const LINE_HEIGHT: f64 = 15.0;
const PADDING: f64 = 6.0;
const ROW_GAP: f64 = 46.0;
const MARGIN: f64 = 24.0;

pub struct Svg<'a> {
    graph: &'a Graph,
    sources: &'a SourceMap,
    /// The lines of each node, with their CSS classes.
    contents: Vec<Vec<(&'static str, Line)>>,
    widths: Vec<f64>,
    placement: Placement,
    /// The top of each row, and last the end of the picture.
    tops: Vec<f64>,
    /// For each edge, the x positions where it meets its upper box and its lower box.
    ports: Vec<[f64; 2]>,
}

impl<'a> Svg<'a> {
    /// `None` if the graph is too large.
    pub fn new(graph: &'a Graph, sources: &'a SourceMap) -> Option<Self> {
        let mut contents = vec![Vec::new(); graph.nodes.len()];
        for headed in &graph.loops {
            let mut caption = Line::new(0);
            caption.plain(&headed.caption).span = headed.span;
            contents[headed.header].push(("caption", caption));
        }
        for (lines, node) in contents.iter_mut().zip(&graph.nodes) {
            lines.push(("label", node.label.clone()));
            lines.extend(node.merges.iter().map(|line| ("phi", line.clone())));
            lines.extend(node.body.iter().map(|line| ("code", line.clone())));
        }
        let width = |lines: &Vec<(_, Line)>| {
            let widest = lines.iter().map(|(_, line)| columns(&clip(line.text(), PICTURE_WIDTH))).max();
            (widest.unwrap_or(0) as f64 * CHARACTER_WIDTH + 2.0 * PADDING).ceil()
        };
        let widths: Vec<f64> = contents.iter().map(width).collect();
        let placement = place(graph, &widths)?;
        let mut heights = vec![0; placement.rows.iter().max()? + 1];
        for (&row, lines) in placement.rows.iter().zip(&contents) {
            heights[row] = lines.len().max(heights[row]);
        }
        let mut tops = vec![0.0];
        for (row, height) in heights.into_iter().enumerate() {
            tops.push(tops[row] + height as f64 * LINE_HEIGHT + ROW_GAP);
        }
        let ports = spread_ports(graph, &placement, &widths);
        Some(Svg { graph, sources, contents, widths, placement, tops, ports })
    }

    fn top(&self, node: usize) -> f64 {
        self.tops[self.placement.rows[node]]
    }

    fn bottom(&self, node: usize) -> f64 {
        self.top(node) + self.contents[node].len() as f64 * LINE_HEIGHT
    }

    fn right(&self, node: usize) -> f64 {
        self.placement.centers[node] + self.widths[node] / 2.0
    }

    fn node(&self, f: &mut Formatter, node: usize) -> fmt::Result {
        let (width, top) = (self.widths[node], self.top(node));
        let kind = if self.graph.nodes[node].innermost_loop.is_some() { "block looped" } else { "block" };
        writeln!(f, r#"<g class="{kind}" transform="translate({:.0} {top})">"#, self.right(node) - width)?;
        for (index, (style, line)) in self.contents[node].iter().enumerate() {
            let y = index as f64 * LINE_HEIGHT;
            write!(f, r#"<g class="{style}"{}>"#, SourceKey::of(line.span, self.sources))?;
            write!(f, r#"<rect y="{y}" width="{width}" height="{LINE_HEIGHT}"/>"#)?;
            write!(f, r#"<text x="{PADDING}" y="{}">"#, y + LINE_HEIGHT - 4.0)?;
            tokens(f, line)?;
            writeln!(f, "</text></g>")?;
        }
        writeln!(f, r#"<rect class="frame" width="{width}" height="{}"/></g>"#, self.bottom(node) - top)
    }

    /// Runs straight down through each row and curves only between rows, so that it crosses no box.
    fn edge(&self, f: &mut Formatter, index: usize, edge: Edge) -> fmt::Result {
        let (upper, lower) = edge.ends();
        let kind = edge.condition.map_or("jump", |holds| if holds { "true" } else { "false" });
        write!(f, r#"<g class="edge {kind}{}">"#, if edge.is_back() { " back" } else { "" })?;
        let [start, end] = self.ports[index];
        let (first_y, last_y) = (self.bottom(upper), self.top(lower));
        if upper == lower {
            let x = self.right(upper);
            write!(
                f,
                r#"<path d="M{x:.0} {}C{1:.0} {0} {1:.0} {2} {x:.0} {2}"/>"#,
                first_y - 7.0,
                x + 26.0,
                last_y + 7.0
            )?;
            return writeln!(f, r#"<path class="head" d="M{x:.0} {}l8 -3v8z"/></g>"#, last_y + 7.0);
        }
        write!(f, r#"<path d="M{start:.0} {first_y}"#)?;
        let mut x = start;
        let stops = self.placement.bends[index].iter().copied().chain([end]);
        for (next, y) in stops.zip(&self.tops[self.placement.rows[upper] + 1..]) {
            let (from, to) = (y - ROW_GAP + 13.0, y - 9.0);
            write!(f, "V{from}C{x:.0} {0} {next:.0} {0} {next:.0} {to}", (from + to) / 2.0)?;
            x = next;
        }
        write!(f, r#"V{last_y}"/>"#)?;
        let (tip, tip_y, length, tail, tail_y) = if edge.is_back() {
            (start, first_y, 7, end, last_y - 4.0)
        } else {
            (end, last_y, -7, start, first_y + 10.0)
        };
        write!(f, r#"<path class="head" d="M{tip:.0} {tip_y}l-4 {length}h8z"/>"#)?;
        if edge.condition.is_some() {
            write!(f, r#"<text x="{:.0}" y="{tail_y}">{kind}</text>"#, tail + 4.0)?;
        }
        writeln!(f, "</g>")
    }
}

impl Display for Svg<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let sides =
            (0..self.widths.len()).flat_map(|node| [self.right(node) - self.widths[node], self.right(node)]);
        let xs = sides.chain(self.placement.bends.iter().flatten().copied());
        let left = xs.clone().fold(f64::INFINITY, f64::min) - MARGIN;
        let width = xs.fold(left, f64::max) + MARGIN - left;
        // A wide picture shrinks to fit its column, as far as it stays legible.
        let least = width * 0.8;
        let height = self.tops[self.tops.len() - 1];
        writeln!(
            f,
            r#"<svg width="{width:.0}" style="min-width:{least:.0}px" viewBox="{left:.0} -8 {width:.0} {height}">"#
        )?;
        (0..self.contents.len()).try_for_each(|node| self.node(f, node))?;
        self.graph.edges.iter().enumerate().try_for_each(|(index, &edge)| self.edge(f, index, edge))?;
        writeln!(f, "</svg>")
    }
}

/// Spreads the edges over each side of a box, in the order of where they lead.
fn spread_ports(graph: &Graph, placement: &Placement, widths: &[f64]) -> Vec<[f64; 2]> {
    let mut sides = vec![[Vec::new(), Vec::new()]; graph.nodes.len()];
    for (index, edge) in graph.edges.iter().enumerate().filter(|(_, edge)| edge.from != edge.to) {
        let (upper, lower) = edge.ends();
        let bends = &placement.bends[index];
        sides[upper][0].push((*bends.first().unwrap_or(&placement.centers[lower]), index));
        sides[lower][1].push((*bends.last().unwrap_or(&placement.centers[upper]), index));
    }
    let mut ports = vec![[0.0; 2]; graph.edges.len()];
    for (node, sides) in sides.into_iter().enumerate() {
        for (side, mut edges) in sides.into_iter().enumerate() {
            edges.sort_by(|a, b| a.0.total_cmp(&b.0));
            let step = widths[node] / edges.len() as f64;
            for (place, (_, index)) in edges.into_iter().enumerate() {
                ports[index][side] =
                    placement.centers[node] - widths[node] / 2.0 + step * (place as f64 + 0.5);
            }
        }
    }
    ports
}

fn tokens(f: &mut Formatter, line: &Line) -> fmt::Result {
    let mut room = Some(PICTURE_WIDTH);
    for (class, text) in line.tokens() {
        let Some(width) = room else { break };
        room = width.checked_sub(text.chars().count());
        let shown = clip(text, width);
        match class {
            Class::Plain => write!(f, "{}", Escaped(&shown))?,
            _ => write!(f, r#"<tspan class="{}">{}</tspan>"#, <&str>::from(class), Escaped(&shown))?,
        }
    }
    Ok(())
}

/// Characters from the CJK blocks on take two columns.
fn columns(text: &str) -> usize {
    text.chars().map(|character| 1 + usize::from(character >= '\u{2e80}')).sum()
}
