//! The IR at one point of the pipeline, as text.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    selection::Functions,
    text::{IrPrinter, with_contracts},
};
use crate::{
    base::listing::{self, LineNumbers},
    ir::{
        declarations::{Declarations, FunctionId},
        mir,
    },
    middle::context::Context,
    pipeline::{Ir, Point},
};

/// Each function's text, in the order of declaration.
pub struct Dump<'a> {
    point: Point,
    ends_stage: bool,
    functions: Functions<'a>,
    printer: IrPrinter,
    texts: BTreeMap<FunctionId, String>,
    /// Set for the whole program's MIR, which is printed so that it can be read back.
    declarations: Option<Arc<Declarations>>,
}

impl<'a> Dump<'a> {
    pub fn new(point: Point, ends_stage: bool, functions: Functions<'a>) -> Self {
        let (printer, texts) = Default::default();
        Dump { point, ends_stage, functions, printer, texts, declarations: None }
    }

    pub fn observe(&mut self, point: Point, ir: Ir, cx: &Context) {
        if point != self.point || !self.functions.has(cx.declarations.functions[ir.id()].name) {
            return;
        }
        let lines = match ir {
            Ir::StepTree(function) => with_contracts(function, &cx.declarations, self.ends_stage),
            _ => self.printer.lines(ir, &cx.declarations),
        };
        self.texts.insert(ir.id(), listing::render(&lines, LineNumbers::From(cx.sources)));
        if matches!(ir, Ir::Mir(_)) && self.functions.is_all() {
            self.declarations = Some(cx.declarations.clone());
        }
    }

    pub fn finish(mut self, numbers: LineNumbers) -> String {
        match &self.declarations {
            Some(declarations) => mir::print::program(declarations, numbers, |_, id| self.texts.remove(&id)),
            None => self.texts.into_values().collect::<Vec<_>>().join("\n"),
        }
    }
}
