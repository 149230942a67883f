//! Collects the graphs that `dot` draws, and says on the picture which stage they show.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::{
    graph::Graph,
    outline::{Detail, Quotes, outline},
    places::loop_caption,
    selection::Points,
    text::IrPrinter,
};
use crate::{
    base::source::Span,
    ir::declarations::FunctionId,
    middle::{context::Context, loops::Loop},
    passes::steptree::APPLY_LOOP_RULES,
    pipeline::{Ir, Point, Stage},
};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum View {
    /// The MIR's blocks and edges
    Cfg,
    /// The source's branches and loops, with straight runs and chains of conditions folded
    Outline,
    /// The MIR's dominator tree
    Dom,
    /// The join functions and their tail calls
    Joinir,
}

impl View {
    pub fn stage(self) -> Stage {
        match self {
            View::Outline => Stage::StepTree,
            View::Joinir => Stage::JoinIr,
            View::Cfg | View::Dom => Stage::Mir,
        }
    }
}

/// Watches a compilation.
pub struct Drawing<'a> {
    points: &'a Points,
    quotes: &'a Quotes,
    /// The one loop to draw.
    only: Option<Span>,
    /// What was asked for, and then what to draw instead if the loop is not there.
    sheets: Vec<Sheet>,
    source_loops: BTreeMap<FunctionId, Vec<Span>>,
    /// The index of the last point at which some function's MIR had the loop.
    last_seen: usize,
    /// The rules that have rewritten the loop.
    rewritten_by: Vec<String>,
    printer: IrPrinter,
}

struct Sheet {
    view: View,
    point: Point,
    graphs: BTreeMap<FunctionId, Graph>,
    /// The least that an outline has.
    detail: Detail,
}

pub struct Picture {
    pub view: View,
    /// The first line names the stage.
    pub legend: Vec<String>,
    pub graphs: Vec<Graph>,
}

impl<'a> Drawing<'a> {
    /// `after` is the point that the user chose, if any.
    pub fn new(
        points: &'a Points,
        quotes: &'a Quotes,
        view: View,
        after: Option<Point>,
        only: Option<Span>,
    ) -> Self {
        let as_written = points.all()[0];
        let usual = if view == View::Outline { as_written } else { points.end_of(view.stage()) };
        let mut wanted = vec![(view, after.unwrap_or(usual))];
        if only.is_some() && after.is_none() {
            wanted.extend((view.stage() == Stage::Mir).then(|| (view, points.as_built())));
            wanted.push((View::Outline, as_written));
        }
        let sheet = |(view, point)| Sheet { view, point, graphs: BTreeMap::new(), detail: Detail::Branches };
        let (sheets, source_loops, printer) =
            (wanted.into_iter().map(sheet).collect(), BTreeMap::new(), IrPrinter::default());
        Drawing {
            points,
            quotes,
            only,
            sheets,
            source_loops,
            last_seen: 0,
            rewritten_by: Vec::new(),
            printer,
        }
    }

    /// To be called only for the functions that may be drawn.
    pub fn observe(&mut self, point: Point, ir: Ir, cx: &Context) {
        let has_loop = match ir {
            Ir::StepTree(function) if point.index == 0 => {
                let spans = Loop::all_in(function).into_iter().map(|(found, _)| found.step.span);
                self.source_loops.insert(function.id, spans.collect());
                true
            }
            Ir::Mir(function) if self.only.is_some() => {
                let mut marked =
                    function.block_ids().filter(|&id| function.blocks[id].source_loop == self.only);
                let has_loop = marked.any(|id| function.cfg().loops().is_header(id));
                self.last_seen = self.last_seen.max(if has_loop { point.index } else { 0 });
                has_loop
            }
            _ => true,
        };
        for index in 0..self.sheets.len() {
            if self.sheets[index].point == point && has_loop {
                self.draw(index, ir, cx);
            }
        }
        // Only by now have the rules named the loops of an outline.
        if point == self.points.end_of(Stage::StepTree) {
            if let Some(report) = self.only.and_then(|span| cx.rules.report_at(span)) {
                self.rewritten_by.clone_from(&report.decision.rewritten_by);
            }
            for graph in self.sheets.iter_mut().filter_map(|sheet| sheet.graphs.get_mut(&ir.id())) {
                graph
                    .loops
                    .iter_mut()
                    .for_each(|it| it.caption = loop_caption(graph.title.span, it.span, cx));
            }
        }
    }

    fn draw(&mut self, sheet: usize, ir: Ir, cx: &Context) {
        let (sheet, names) = (&mut self.sheets[sheet], self.printer.names(&cx.declarations));
        let narrow = |graph: Graph| match self.only {
            Some(span) => graph.only_loop(span),
            None => Some(graph),
        };
        let graph = match ir {
            Ir::StepTree(function) => {
                // Once a pass has changed the tree, the source no longer says what it does.
                let quotes = if sheet.point.index == 0 { self.quotes } else { &Quotes::default() };
                outline(function, self.only, quotes, cx).map(|(graph, detail)| {
                    sheet.detail = sheet.detail.max(detail);
                    graph
                })
            }
            Ir::JoinIr(function) => narrow(Graph::joins(function, names, cx)),
            Ir::Mir(function) if sheet.view == View::Dom => narrow(Graph::dominators(function, names, cx)),
            Ir::Mir(function) => narrow(Graph::cfg(function, names, cx)),
        };
        sheet.graphs.extend(graph.map(|graph| (ir.id(), graph)));
    }

    pub fn finish(mut self) -> Picture {
        let chosen = self.sheets.iter().position(|sheet| !sheet.graphs.is_empty()).unwrap_or(0);
        let mut sheet = self.sheets.swap_remove(chosen);
        let mut legend = Vec::from(self.stage_of(&sheet));
        if chosen > 0 {
            legend[1] =
                match self.points.all().get(self.last_seen + 1).filter(|_| sheet.view != View::Outline) {
                    Some(&remover) => format!("After `{}` this loop is gone.", self.points.title(remover)),
                    None => "No loop is compiled: a rule replaces it, or it cannot repeat.".into(),
                };
        }
        let is_after_rules =
            self.points.all()[..=sheet.point.index].iter().any(|it| it.name == APPLY_LOOP_RULES);
        if is_after_rules && !self.rewritten_by.is_empty() {
            legend.push(format!(
                "Rewritten by `{}`. This is only what is still a loop, such as the fallback.",
                self.rewritten_by.join("`, `")
            ));
            legend.push("`--function NAME` in place of the line draws the rewrite too.".into());
        }
        match self.only {
            Some(span) => self.keep_one_copy(&mut sheet, span, &mut legend),
            None if sheet.point.index > 0 => legend.extend(self.lost_loops(&sheet)),
            None => {}
        }
        legend.extend(match sheet.detail {
            Detail::Branches => None,
            Detail::Jumps => Some("To fit, some branches that hold no jump and no loop are folded.".into()),
            Detail::Above(_) => Some("To fit, some branches that hold no loop are folded.".into()),
        });
        if sheet.detail > Detail::Branches && sheet.graphs.values().any(|graph| !graph.loops.is_empty()) {
            legend.push("`FILE:LINE` unfolds the loop at that line.".into());
        }
        if sheet.graphs.is_empty() {
            legend.push("There is no function to draw.".into());
        }
        Picture { view: sheet.view, legend, graphs: sheet.graphs.into_values().collect() }
    }

    /// What the sheet shows, and how to get the other stage.
    fn stage_of(&self, &Sheet { view, point, .. }: &Sheet) -> [String; 2] {
        let (pass, as_built) = (self.points.title(point), self.points.as_built());
        let ir = if view == View::Dom { "Dominator tree of the MIR" } else { "MIR" };
        let (heading, other) = match view {
            View::Outline if point.index == 0 => {
                ("Outline of the source as written".into(), "`--view cfg` draws the compiled code.")
            }
            View::Outline => (
                format!("Outline of the StepTree after `{pass}`"),
                "Without `--after`: the source as written.",
            ),
            View::Joinir => (
                format!("JoinIR after `{pass}`, before optimisation"),
                "`--view cfg` draws the optimised MIR.",
            ),
            _ if point == as_built => {
                (format!("{ir} before optimisation"), "Without `-O0` or `--after`: the optimised MIR.")
            }
            _ if point == self.points.end_of(Stage::Mir) => (
                format!("{ir} after optimisation"),
                "`-O0` draws it before, and `--view outline` as written.",
            ),
            _ => (format!("{ir} after `{pass}`"), "`-O0` draws it before optimisation, and no option after."),
        };
        [heading, other.into()]
    }

    /// Keeps the function in which the loop is written, or else the first into which it was inlined.
    fn keep_one_copy(&self, sheet: &mut Sheet, span: Span, legend: &mut Vec<String>) {
        let is_home = |id: &&FunctionId| self.source_loops.get(id).is_some_and(|loops| loops.contains(&span));
        let kept = sheet.graphs.keys().find(is_home).or(sheet.graphs.keys().next()).copied();
        if sheet.graphs.len() > 1 {
            legend.push(format!("Other functions with a copy of this loop: {}.", sheet.graphs.len() - 1));
        }
        sheet.graphs.retain(|&id, _| Some(id) == kept);
    }

    fn lost_loops(&self, sheet: &Sheet) -> Option<String> {
        let drawn =
            FxHashSet::from_iter(sheet.graphs.values().flat_map(|graph| &graph.loops).map(|it| it.span));
        let written = sheet.graphs.keys().filter_map(|id| self.source_loops.get(id)).flatten();
        match written.filter(|span| !drawn.contains(span)).count() {
            0 => None,
            1 => Some("One loop of the source is gone at this stage.".into()),
            lost => Some(format!("{lost} loops of the source are gone at this stage.")),
        }
    }
}
