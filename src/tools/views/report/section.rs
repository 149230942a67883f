//! One function's part of the report.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Tables, card::Card, diagram::Diagram, edits::Changes, lines::Place};
use crate::{
    base::{
        listing::{Class, Line},
        source::Span,
    },
    ir::{
        op::{ValueId, VariableName},
        steptree::{self, Node, print::Printer},
    },
    middle::{context::Context, loops::Loop},
    pipeline::{Ir, Point, Stage},
    tools::views::{diff, graph::Graph},
};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Section {
    name: String,
    place: Option<Place>,
    /// The last line of the source that has code of it.
    last_line: u32,
    /// The passes that it went through. A pass may make it, or remove it.
    first_pass: usize,
    last_pass: usize,
    pub inlined_into: Vec<String>,
    cards: Vec<Card>,
    diagrams: Vec<TimedDiagram>,
    /// Only the passes that changed it.
    steps: Vec<Step>,
    /// The variable behind each name in StepTree, and behind each named value in JoinIR and MIR.
    variables: BTreeMap<String, usize>,
    values: BTreeMap<String, usize>,
    #[serde(skip)]
    loops: Vec<Span>,
    /// The listing that `steps` make.
    #[serde(skip)]
    latest: Option<(Stage, Vec<Line>)>,
}

#[derive(Serialize)]
struct Step {
    pass: usize,
    #[serde(flatten)]
    changes: Changes,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TimedDiagram {
    is_optimised: bool,
    /// `None` if the graph is too large.
    diagram: Option<Diagram>,
}

impl Section {
    pub(super) fn new(point: Point, ir: Ir, tables: &mut Tables, cx: &Context) -> Section {
        let span = cx.declarations.functions[ir.id()].span;
        let (mut last, mut loops) = (span, Vec::new());
        if let Ir::StepTree(function) = ir {
            last = last_token(function).max(span);
            loops.extend(Loop::all_in(function).iter().map(|(found, _)| found.step.span));
        }
        Section {
            name: tables.printer.names(&cx.declarations).function(ir.id())[1..].replace('"', ""),
            place: tables.lines.place(span, cx.sources),
            last_line: cx.sources.locate(last).map_or(0, |at| at.line),
            first_pass: point.index,
            last_pass: point.index,
            inlined_into: Vec::new(),
            cards: Vec::new(),
            diagrams: Vec::new(),
            steps: Vec::new(),
            variables: BTreeMap::new(),
            values: BTreeMap::new(),
            loops,
            latest: None,
        }
    }

    pub(super) fn observe(&mut self, point: Point, ir: Ir, tables: &mut Tables, cx: &Context) {
        self.last_pass = point.index;
        self.add_listing(point, ir, tables, cx);
        let Ir::Mir(function) = ir else { return };
        let is_optimised = point != tables.points.as_built();
        if !is_optimised {
            let reports = self.loops.iter().filter_map(|&span| cx.rules.report_at(span));
            self.cards.extend(reports.map(|report| Card::new(report, &mut tables.lines, cx)));
        }
        if !is_optimised || tables.points.all().last() == Some(&point) {
            let graph = Graph::cfg(function, tables.printer.names(&cx.declarations), cx);
            let diagram = Diagram::new(&graph, |line| tables.lines.add(line, ir, cx));
            self.diagrams.push(TimedDiagram { is_optimised, diagram });
        }
    }

    fn add_listing(&mut self, point: Point, ir: Ir, tables: &mut Tables, cx: &Context) {
        let mut lines = tables.printer.lines(ir, &cx.declarations);
        // The page names the inlined function beside its code, so it needs no table of the inlined calls.
        lines.retain(|line| line.tokens().next() != Some((Class::Keyword, "inlined")));
        let before = match &self.latest {
            Some((stage, before)) if *stage == point.stage => before.as_slice(),
            _ => &[],
        };
        if diff::is_same(before, &lines) {
            return;
        }
        let changes = Changes::between(before, &lines, |line| tables.lines.add(line, ir, cx));
        self.steps.push(Step { pass: point.index, changes });
        match ir {
            Ir::StepTree(function) => {
                let printer = Printer::new(&function.variables, &cx.declarations);
                let entry = |id| (printer.name(id).to_owned(), tables.variables.number(function.id, id));
                self.variables.extend(function.variables.indices().map(entry));
            }
            Ir::JoinIr(function) => self.add_values(&lines, |value| function.names[value], tables),
            Ir::Mir(function) => self.add_values(&lines, |value| function.values[value].name, tables),
        }
        self.latest = Some((point.stage, lines));
    }

    fn add_values(
        &mut self,
        lines: &[Line],
        name_of: impl Fn(ValueId) -> Option<VariableName>,
        tables: &mut Tables,
    ) {
        for (_, text) in lines.iter().flat_map(Line::tokens).filter(|&(class, _)| class == Class::Value) {
            // A named value is printed as `%name.number`.
            let name = || name_of(ValueId(text.rsplit_once('.')?.1.parse().ok()?));
            if !self.values.contains_key(text)
                && let Some(VariableName { function, variable, .. }) = name()
            {
                self.values.insert(text.into(), tables.variables.number(function, variable));
            }
        }
    }
}

fn last_token(function: &steptree::Function) -> Span {
    let mut last = Span::NONE;
    function.root().walk(&mut |node| match node {
        Node::Step(step) => last = last.max(step.span),
        Node::Expr(expr) => last = last.max(expr.span),
        Node::Block(_) => {}
    });
    last
}
