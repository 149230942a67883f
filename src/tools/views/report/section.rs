//! One function's part of the report: a row of columns, and an index to them.

use std::fmt::{self, Display, Formatter};

use super::{decisions::Decision, lines::Changes, svg::Svg};
use crate::{
    base::{
        listing::Line,
        source::{SourceMap, Span},
    },
    middle::context::Context,
    pipeline::{Ir, Point, Stage},
    tools::views::{
        diff,
        graph::{Graph, View},
        markup::Escaped,
        relabel,
        text::IrPrinter,
    },
};

pub struct Section {
    pub name: String,
    pub span: Span,
    /// The positions of its source loops.
    pub loops: Vec<Span>,
    /// The loop decisions and the CFG as built, which come before the passes.
    overview: Vec<Column>,
    passes: Vec<Column>,
    idle_passes: Vec<String>,
    latest: Option<(Stage, Vec<Line>)>,
}

struct Column {
    title: String,
    subtitle: &'static str,
    /// Its CSS class.
    kind: &'static str,
    html: String,
}

impl Section {
    pub fn new(name: &str, span: Span) -> Section {
        let (loops, overview, passes, idle_passes) = Default::default();
        Section {
            name: name.trim_matches('"').into(),
            span,
            loops,
            overview,
            passes,
            idle_passes,
            latest: None,
        }
    }

    /// A pass that changed nothing gets no column.
    pub fn add_listing(&mut self, point: Point, title: String, lines: Vec<Line>, sources: &SourceMap) {
        let before = self.latest.take().filter(|&(stage, _)| stage == point.stage).map(|(_, before)| before);
        if before.as_ref().is_some_and(|before| diff::is_same(before, &lines)) {
            self.idle_passes.push(title);
        } else {
            let before = before.map(|before| relabel::like(&before, &lines));
            let changes = Changes { before: before.as_ref().unwrap_or(&lines), after: &lines, sources };
            let html = format!("<div class=\"listing\">\n{changes}</div>");
            let subtitle = match point.stage {
                Stage::StepTree => "StepTree",
                Stage::JoinIr => "JoinIR",
                Stage::Mir => "MIR",
            };
            self.passes.push(Column { title, subtitle, kind: point.stage.into(), html });
        }
        self.latest = Some((point.stage, lines));
    }

    pub fn add_overview(&mut self, ir: Ir, printer: &mut IrPrinter, cx: &Context) {
        let reports = self.loops.iter().filter_map(|&span| cx.rules.report_at(span));
        let cards: String =
            reports.map(|report| Decision { report, sources: cx.sources }.to_string()).collect();
        if !cards.is_empty() {
            let html = format!("<div>{cards}</div>");
            self.overview.push(Column { title: "loops".into(), subtitle: "decisions", kind: "loops", html });
        }
        self.overview.push(picture("CFG", "before optimisation", ir, printer, cx));
    }

    pub fn add_last_picture(&mut self, ir: Ir, printer: &mut IrPrinter, cx: &Context) {
        self.passes.push(picture("final CFG", "", ir, printer, cx));
    }
}

const TOO_LARGE: &str = "<p class=\"notice\">This graph is too large to draw here. <code>hakorune dot</code> gives it as DOT.</p>";

fn picture(title: &str, subtitle: &'static str, ir: Ir, printer: &mut IrPrinter, cx: &Context) -> Column {
    let graph = Graph::of(ir, View::Cfg, printer, cx);
    let svg = graph.as_ref().and_then(|graph| Svg::new(graph, cx.sources));
    let html = format!("<div>{}</div>", svg.map_or(TOO_LARGE.into(), |svg| svg.to_string()));
    Column { title: title.into(), subtitle, kind: "picture", html }
}

impl Display for Section {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let columns = || self.overview.iter().chain(&self.passes);
        writeln!(f, "<nav>")?;
        for (index, Column { title, kind, .. }) in columns().enumerate() {
            writeln!(f, "<button class=\"{kind}\" value=\"{index}\">{}</button>", Escaped(title))?;
        }
        writeln!(f, "<details><summary>{} passes changed nothing here</summary>", self.idle_passes.len())?;
        self.idle_passes.iter().try_for_each(|title| writeln!(f, "<span>{}</span>", Escaped(title)))?;
        writeln!(f, "</details></nav>\n<div class=\"columns\">")?;
        for Column { title, subtitle, kind, html } in columns() {
            writeln!(f, "<div class=\"column {kind}\"><h2>{}<small>{subtitle}</small></h2>", Escaped(title))?;
            writeln!(f, "{html}</div>")?;
        }
        writeln!(f, "</div>")
    }
}
