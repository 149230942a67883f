//! What passes changed, as unified diffs.

use std::collections::BTreeMap;

use similar::{Algorithm, TextDiff};

use super::{
    selection::{Functions, Points},
    text::IrPrinter,
};
use crate::{
    declarations::FunctionId,
    listing::{self, LineNumbers},
    pipeline::{Context, Ir, Point},
    symbol::Symbol,
};

/// Lines such as `jump b3` recur, so matching starts from those that do not.
pub const ALGORITHM: Algorithm = Algorithm::Patience;

/// Empty if the texts are equal.
pub fn unified(before: &str, after: &str, context: usize, subject: &str, pass: &str) -> String {
    let diff = TextDiff::configure().algorithm(ALGORITHM).diff_lines(before, after);
    let (old, new) = (format!("{subject} before {pass}"), format!("{subject} after {pass}"));
    diff.unified_diff().context_radius(context).header(&old, &new).to_string()
}

/// The changes that some points of the pipeline made.
pub struct Diffs<'a> {
    points: &'a Points,
    /// By point.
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
    text: String,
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
        let text = listing::render(&self.printer.lines(ir, &cx.declarations), LineNumbers::Hidden);
        // The first text of an IR has nothing to be compared with.
        let before = self.latest.remove(&ir.id()).filter(|before| before.point.stage == point.stage);
        self.record(point, ir.id(), name, before.as_ref().map_or("", |before| &before.text), &text);
        self.latest.insert(ir.id(), Version { name, point, text });
    }

    fn record(&mut self, point: Point, id: FunctionId, name: Symbol, before: &str, after: &str) {
        if self.is_chosen[point.index] && before != after {
            let diff = unified(before, after, self.context, name.as_str(), &self.points.title(point));
            self.diffs.insert((point.index, id), diff);
        }
    }

    pub fn finish(mut self) -> String {
        // A function that is not seen at the next point was removed there.
        for (id, last) in std::mem::take(&mut self.latest) {
            if let Some(&next) = self.points.all().get(last.point.index + 1) {
                self.record(next, id, last.name, &last.text, "");
            }
        }
        self.diffs.into_values().collect()
    }
}
