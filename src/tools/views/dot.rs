//! Graphs in Graphviz's DOT language.

use std::fmt::{self, Display, Formatter};

use super::{
    graph::{Edge, Graph, Row, RowKind},
    markup::{Escaped, clip},
    places::{file_and_line, line_from},
};
use crate::base::source::{SourceMap, Span};

/// One drawing, with a cluster for each function and each loop.
pub struct Dot<'a> {
    /// The lines above the drawing. The first is its heading.
    pub legend: &'a [String],
    pub graphs: &'a [Graph],
    pub sources: &'a SourceMap,
}

const PREAMBLE: &str = r##"digraph {
  graph [fontname="monospace", fontsize=10, labeljust=l, labelloc=t, nodesep=0.4, ranksep=0.3, newrank=true]
  node [fontname="monospace", fontsize=10, shape=plain]
  edge [fontname="monospace", fontsize=10, arrowsize=0.7, color="#57606a"]"##;

/// These alternate with depth, so that a loop stands out from the one around it.
const LOOP_FILLS: [&str; 2] = ["#dbe9fb", "#f0f6fe"];
/// Graphviz refuses a very long piece of text, such as a name of many thousand letters.
const MAX_TEXT: usize = 1000;
const LINE_BREAK: &str = r#"<br align="left"/>"#;

impl Display for Dot<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "{PREAMBLE}")?;
        write!(f, "  graph [label=<")?;
        for (index, line) in self.legend.iter().enumerate() {
            match index {
                0 => write!(f, "<b>{}</b>{LINE_BREAK}", text(line))?,
                _ => write!(f, "{}{LINE_BREAK}", text(line))?,
            }
        }
        writeln!(f, ">]")?;
        for (index, graph) in self.graphs.iter().enumerate() {
            self.function(f, &format!("f{index}"), graph)?;
        }
        writeln!(f, "}}")
    }
}

impl Dot<'_> {
    fn function(&self, f: &mut Formatter, id: &str, graph: &Graph) -> fmt::Result {
        writeln!(f, "  subgraph cluster_{id} {{")?;
        writeln!(f, r##"    graph [label=<{}>, color="#d0d7de"]"##, self.title(graph))?;
        let mut open_loops = 0;
        for (index, node) in graph.nodes.iter().enumerate() {
            let (headed, depth) = (graph.loop_headed_by(index), graph.depth(node));
            (depth - usize::from(headed.is_some())..open_loops).try_for_each(|_| writeln!(f, "    }}"))?;
            open_loops = depth;
            if let Some(headed) = headed {
                let (caption, fill) = (text(&headed.caption), LOOP_FILLS[depth % 2]);
                writeln!(f, "    subgraph cluster_{id}_loop{index} {{")?;
                writeln!(
                    f,
                    r#"    graph [label=<<b>{caption}</b>>, style="rounded,filled", fillcolor="{fill}","#
                )?;
                writeln!(f, r##"      color="#6e9fdc", fontcolor="#0a4a9e"]"##)?;
            }
            writeln!(f, "    {id}_{index} [label=<")?;
            writeln!(f, r##"      <table cellborder="0" cellspacing="0" color="#57606a" bgcolor="white">"##)?;
            node.rows.iter().try_for_each(|row| self.row(f, row, graph.title.span))?;
            writeln!(f, "      </table>\n    >]")?;
        }
        (0..open_loops).try_for_each(|_| writeln!(f, "    }}"))?;
        let ranks = graph.ranks();
        for edge in &graph.edges {
            // Left alone, Graphviz puts an exit beside its loop, and edges to it cut through the loop.
            let length =
                graph.loop_left_by(edge).map_or(1, |_| ranks[edge.to].saturating_sub(ranks[edge.from]));
            writeln!(f, "    {}", arrow(id, edge, length))?;
        }
        writeln!(f, "  }}")
    }

    fn title(&self, graph: &Graph) -> String {
        let rows = Row::wrapped(RowKind::Label, &graph.title);
        let mut title =
            String::from_iter(rows.iter().map(|row| format!("<b>{}</b>{LINE_BREAK}", text(row.line.text()))));
        title.extend(file_and_line(graph.title.span, self.sources).map(|place| faint(&place) + LINE_BREAK));
        title
    }

    /// `home` is the span of the function.
    fn row(&self, f: &mut Formatter, row: &Row, home: Span) -> fmt::Result {
        let style = match row.kind {
            RowKind::Caption | RowKind::Label => r##" bgcolor="#e4e8ec""##,
            RowKind::Merge | RowKind::Test => r##" bgcolor="#fff3c4""##,
            RowKind::Origin | RowKind::Inlined => r##" bgcolor="#f5edff""##,
            RowKind::Exit => r##" bgcolor="#ffe3e0""##,
            RowKind::Code | RowKind::Remark => "",
        };
        let shown = match row.kind {
            RowKind::Origin => format!(r##"<font color="#6639ba"><i>{}</i></font>"##, text(row.line.text())),
            RowKind::Remark => faint(row.line.text()),
            _ => text(row.line.text()),
        };
        let place = line_from(home, row.line.span, self.sources).filter(|_| !row.continues);
        let place = place.map_or(String::new(), |place| faint(&format!(" {place}")));
        writeln!(
            f,
            r#"      <tr><td align="left"{style}>{shown}</td><td align="right"{style}>{place}</td></tr>"#
        )
    }
}

fn arrow(id: &str, edge: &Edge, least_ranks: usize) -> String {
    let (word, color) = match edge.condition {
        Some(true) => ("true", "#1a7f37"),
        Some(false) => ("false", "#cf222e"),
        None if edge.is_back() => ("back", "#0a4a9e"),
        None => ("", "#57606a"),
    };
    let mut attributes = Vec::new();
    let label = edge.label.as_ref().map_or(format!(r#"" {word}""#), |label| format!("< {}>", text(label)));
    if edge.label.is_some() || !word.is_empty() {
        attributes.push(format!(r#"label={label}, color="{color}", fontcolor="{color}""#));
    }
    if edge.is_back() {
        attributes.push("style=dashed, penwidth=1.5".into());
    }
    if least_ranks > 1 {
        attributes.push(format!("minlen={least_ranks}"));
    }
    let attributes =
        if attributes.is_empty() { String::new() } else { format!(" [{}]", attributes.join(", ")) };
    format!("{id}_{} -> {id}_{}{attributes}", edge.from, edge.to)
}

fn faint(words: &str) -> String {
    format!(r##"<font color="#6e7781">{}</font>"##, text(words))
}

/// Graphviz expands `\N` and the like even in HTML-like labels.
fn text(text: &str) -> String {
    Escaped(&clip(text, MAX_TEXT)).to_string().replace('\\', r"\\")
}
