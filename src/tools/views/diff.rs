//! What passes changed, as unified diffs.

use std::collections::BTreeMap;

use similar::{Algorithm, TextDiff};

use super::{
    relabel,
    selection::{Functions, Points},
    text::IrPrinter,
};
use crate::{
    base::{
        listing::{self, Line, LineNumbers},
        symbol::Symbol,
    },
    ir::{declarations::FunctionId, mir},
    middle::context::Context,
    pipeline::{Ir, Point},
};

/// Lines such as `jump b3` recur. Patience diff aligns the unique lines first, so they do not mislead it.
pub const ALGORITHM: Algorithm = Algorithm::Patience;

/// One function's change. Empty if there is none.
fn unified(before: &[Line], after: &[Line], context: usize, function: &str, pass: &str) -> String {
    if is_same(before, after) {
        return String::new();
    }
    let [old, new] =
        [&relabel::like(before, after), after].map(|it| listing::render(it, LineNumbers::Hidden));
    let diff = TextDiff::configure().algorithm(ALGORITHM).diff_lines(&old, &new);
    let [from, to] = ["before", "after"].map(|when| format!("{function} {when} {pass}"));
    diff.unified_diff().context_radius(context).header(&from, &to).to_string()
}

pub fn is_same(before: &[Line], after: &[Line]) -> bool {
    before.iter().map(Line::text).eq(after.iter().map(Line::text))
}

/// What one pass changed in each function of a module.
pub fn of_modules(before: &mir::Module, after: &mir::Module, context: usize, pass: &str) -> String {
    let mut printer = IrPrinter::default();
    let mut diffs = String::new();
    for (id, signature) in after.declarations.functions.iter().enumerate() {
        let [old, new] = [before, after].map(|module| match module.functions.get(id) {
            Some(Some(function)) => printer.lines(Ir::Mir(function), &after.declarations),
            _ => Vec::new(),
        });
        diffs += &unified(&old, &new, context, signature.name.as_str(), pass);
    }
    diffs
}

/// The changes that some points of the pipeline made.
pub struct Diffs<'a> {
    points: &'a Points,
    /// Whether to show each point of the pipeline.
    is_chosen: Vec<bool>,
    functions: Functions<'a>,
    context: usize,
    printer: IrPrinter,
    latest: BTreeMap<FunctionId, Version>,
    /// By point and function.
    diffs: BTreeMap<(usize, FunctionId), String>,
}

struct Version {
    name: Symbol,
    point: Point,
    lines: Vec<Line>,
}

impl<'a> Diffs<'a> {
    pub fn new(points: &'a Points, chosen: &[Point], functions: Functions<'a>, context: usize) -> Self {
        let is_chosen = points.all().iter().map(|point| chosen.contains(point)).collect();
        let (printer, latest, diffs) = Default::default();
        Diffs { points, is_chosen, functions, context, printer, latest, diffs }
    }

    pub fn observe(&mut self, point: Point, ir: Ir, cx: &Context) {
        let name = cx.declarations.functions[ir.id()].name;
        if !self.is_chosen.iter().skip(point.index).take(2).any(|&it| it) || !self.functions.has(name) {
            return;
        }
        let lines = self.printer.lines(ir, &cx.declarations);
        // The first text of an IR has nothing to be compared with.
        let before = self.latest.remove(&ir.id()).filter(|before| before.point.stage == point.stage);
        self.record(point, ir.id(), name, before.as_ref().map_or(&[], |before| &before.lines), &lines);
        self.latest.insert(ir.id(), Version { name, point, lines });
    }

    fn record(&mut self, point: Point, id: FunctionId, name: Symbol, before: &[Line], after: &[Line]) {
        if self.is_chosen[point.index] {
            let diff = unified(before, after, self.context, name.as_str(), &self.points.title(point));
            self.diffs.insert((point.index, id), diff);
        }
    }

    pub fn finish(mut self) -> String {
        // A function that is not seen at the next point was removed there.
        for (id, last) in std::mem::take(&mut self.latest) {
            if let Some(&next) = self.points.all().get(last.point.index + 1) {
                self.record(next, id, last.name, &last.lines, &[]);
            }
        }
        self.diffs.into_values().collect()
    }
}
