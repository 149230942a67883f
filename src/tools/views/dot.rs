//! Graphs in Graphviz's DOT language.

use std::fmt::{self, Display, Formatter};

use super::{
    graph::{Edge, Graph, Node},
    markup::{Escaped, PICTURE_WIDTH, clip},
};
use crate::base::listing::{Line, LineNumbers};

/// One drawing, with a cluster for each function and each loop.
pub struct Dot<'a> {
    pub graphs: &'a [Graph],
    pub numbers: LineNumbers<'a>,
}

const PREAMBLE: &str = r##"digraph {
  graph [fontname="monospace", fontsize=10, labeljust=l, nodesep=0.4, ranksep=0.3, newrank=true]
  node [fontname="monospace", fontsize=10, shape=plain]
  edge [fontname="monospace", fontsize=10, arrowsize=0.7, color="#57606a"]"##;

/// These alternate with depth, so that a loop stands out from the one around it.
const LOOP_FILLS: [&str; 2] = ["#dbe9fb", "#f0f6fe"];

impl Display for Dot<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        writeln!(f, "{PREAMBLE}")?;
        for (index, graph) in self.graphs.iter().enumerate() {
            self.function(f, &format!("f{index}"), graph)?;
        }
        writeln!(f, "}}")
    }
}

impl Dot<'_> {
    fn function(&self, f: &mut Formatter, id: &str, graph: &Graph) -> fmt::Result {
        writeln!(f, "  subgraph cluster_{id} {{")?;
        writeln!(f, r##"    graph [label=<<b>{}</b>>, color="#d0d7de"]"##, text(graph.title.text()))?;
        let mut open_loops = 0;
        for (index, node) in graph.nodes.iter().enumerate() {
            let headed = node.innermost_loop.map(|id| &graph.loops[id]).filter(|it| it.header == index);
            let depth = graph.depth(node);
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
            self.table(f, node)?;
            writeln!(f, "    >]")?;
        }
        (0..open_loops).try_for_each(|_| writeln!(f, "    }}"))?;
        let rows = graph.rows();
        for &edge in &graph.edges {
            // Left alone, Graphviz puts an exit beside its loop, and edges to it cut through the loop.
            let leaves_loop = graph.depth(&graph.nodes[edge.from]) > graph.depth(&graph.nodes[edge.to]);
            let length = if leaves_loop && edge.condition.is_some() {
                rows[edge.to].saturating_sub(rows[edge.from])
            } else {
                1
            };
            writeln!(f, "    {}", arrow(id, edge, length))?;
        }
        writeln!(f, "  }}")
    }

    fn table(&self, f: &mut Formatter, node: &Node) -> fmt::Result {
        writeln!(f, r##"      <table cellborder="0" cellspacing="0" color="#57606a" bgcolor="white">"##)?;
        self.row(f, &node.label, r##" bgcolor="#e4e8ec""##)?;
        node.merges.iter().try_for_each(|line| self.row(f, line, r##" bgcolor="#fff3c4""##))?;
        node.body.iter().try_for_each(|line| self.row(f, line, ""))?;
        writeln!(f, "      </table>")
    }

    fn row(&self, f: &mut Formatter, line: &Line, style: &str) -> fmt::Result {
        write!(
            f,
            r#"      <tr><td align="left"{style}>{}</td><td align="right"{style}>"#,
            text(line.text())
        )?;
        if let Some(number) = self.numbers.of(line.span) {
            write!(f, r##"<font color="#6e7781"> :{number}</font>"##)?;
        }
        writeln!(f, "</td></tr>")
    }
}

fn arrow(id: &str, edge: Edge, least_rows: usize) -> String {
    let mut attributes = Vec::new();
    match edge.condition {
        Some(true) => attributes.push(r##"label=" true", color="#1a7f37", fontcolor="#1a7f37""##),
        Some(false) => attributes.push(r##"label=" false", color="#cf222e", fontcolor="#cf222e""##),
        None if edge.is_back() => attributes.push(r##"label=" back", color="#0a4a9e", fontcolor="#0a4a9e""##),
        None => {}
    }
    if edge.is_back() {
        attributes.push("style=dashed, penwidth=1.5");
    }
    let length = format!("minlen={least_rows}");
    if least_rows > 1 {
        attributes.push(&length);
    }
    let attributes =
        if attributes.is_empty() { String::new() } else { format!(" [{}]", attributes.join(", ")) };
    format!("{id}_{} -> {id}_{}{attributes}", edge.from, edge.to)
}

/// Graphviz expands `\N` and the like even in HTML-like labels.
fn text(text: &str) -> String {
    Escaped(&clip(text, PICTURE_WIDTH)).to_string().replace('\\', r"\\")
}
