//! One self-contained page: the source, the loop decisions, the CFG, and the IR after each pass.
//!
//! This side gathers the data, and `page/data.js` describes it. The scripts in `page` build what is shown.

mod card;
mod diagram;
mod edits;
mod html;
mod lines;
mod placement;
mod section;
mod variables;

use std::collections::BTreeMap;

use serde::Serialize;

use self::{
    lines::{Lines, StoredLine},
    section::Section,
    variables::Variables,
};
use super::{places::short_name, selection::Points, text::IrPrinter};
use crate::{
    base::source::SourceMap,
    ir::declarations::FunctionId,
    middle::context::Context,
    pipeline::{Ir, Point},
};

pub struct Report<'a> {
    tables: Tables<'a>,
    sections: BTreeMap<FunctionId, Section>,
    /// The functions that hold a copy of each function in the end.
    inlined_into: BTreeMap<FunctionId, Vec<String>>,
}

/// What all functions share.
struct Tables<'a> {
    points: &'a Points,
    printer: IrPrinter,
    lines: Lines,
    variables: Variables,
}

#[derive(Serialize)]
struct Data<'a> {
    passes: Vec<Pass>,
    files: Vec<File<'a>>,
    lines: Vec<&'a StoredLine>,
    functions: Vec<&'a Section>,
}

#[derive(Serialize)]
struct Pass {
    title: String,
    stage: &'static str,
}

#[derive(Serialize)]
struct File<'a> {
    name: &'a str,
    short: &'a str,
    text: &'a str,
    mentions: Vec<[usize; 3]>,
}

impl<'a> Report<'a> {
    pub fn new(points: &'a Points) -> Self {
        let (printer, lines, variables, sections, inlined_into) = Default::default();
        Report { tables: Tables { points, printer, lines, variables }, sections, inlined_into }
    }

    /// To be called for every function, since one that is not shown may be inlined into one that is.
    pub fn observe(&mut self, point: Point, ir: Ir, cx: &Context, is_shown: bool) {
        match ir {
            Ir::StepTree(function) if point.index == 0 => {
                self.tables.variables.add_mentions(function, cx.sources)
            }
            Ir::StepTree(function) => self.tables.variables.declare(function),
            Ir::Mir(function) if self.tables.points.all().last() == Some(&point) => {
                let name = cx.declarations.functions[function.id].name.to_string();
                for call in &function.inlined {
                    let callers = self.inlined_into.entry(call.callee).or_default();
                    if !callers.contains(&name) {
                        callers.push(name.clone());
                    }
                }
            }
            _ => {}
        }
        if is_shown {
            let section =
                self.sections.entry(ir.id()).or_insert_with(|| Section::new(point, ir, &mut self.tables, cx));
            section.observe(point, ir, &mut self.tables, cx);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.sections.is_empty()
    }

    /// `omissions` say which functions the page leaves out, or why it has none.
    pub fn page(mut self, title: &str, omissions: &[String], sources: &SourceMap) -> String {
        for (id, section) in &mut self.sections {
            section.inlined_into = self.inlined_into.remove(id).unwrap_or_default();
        }
        let Tables { points, lines, variables, .. } = &self.tables;
        let pass = |&point: &Point| Pass { title: points.title(point), stage: point.stage.into() };
        let file = |span| {
            let file = sources.locate(span)?.file;
            let (short, mentions) = (short_name(file, sources), variables.mentions_in(file));
            Some(File { name: &file.name, short, text: &file.text, mentions })
        };
        let data = Data {
            passes: points.all().iter().map(pass).collect(),
            files: lines.files().filter_map(file).collect(),
            lines: lines.all().collect(),
            functions: self.sections.values().collect(),
        };
        html::page(title, omissions, (!self.is_empty()).then_some(&data))
    }
}
