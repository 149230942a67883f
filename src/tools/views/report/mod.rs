//! One self-contained page: the source, the loop decisions, the CFG, and the IR after each pass.

mod decisions;
mod lines;
mod placement;
mod section;
mod svg;

use std::{
    collections::BTreeMap,
    fmt::{self, Display, Formatter},
};

use lines::{Source, SourceKey};
use rustc_hash::FxHashSet;
use section::Section;

use super::{markup::Escaped, selection::Points, text::IrPrinter};
use crate::{
    base::source::{SourceMap, Span},
    ir::declarations::FunctionId,
    middle::{context::Context, loops::Loop},
    pipeline::{Ir, Point},
};

pub struct Report<'a> {
    points: &'a Points,
    /// The last point before MIR is optimised.
    as_built: Point,
    printer: IrPrinter,
    sections: BTreeMap<FunctionId, Section>,
    variables: FxHashSet<&'static str>,
    pub omits_imports: bool,
}

impl<'a> Report<'a> {
    pub fn new(points: &'a Points, as_built: Point) -> Self {
        let (printer, sections, variables) = Default::default();
        Report { points, as_built, printer, sections, variables, omits_imports: false }
    }

    /// To be called only for the functions that the page shows.
    pub fn observe(&mut self, point: Point, ir: Ir, cx: &Context) {
        let section = self.sections.entry(ir.id()).or_insert_with(|| {
            let name = &self.printer.names(&cx.declarations).function(ir.id())[1..];
            Section::new(name, cx.declarations.functions[ir.id()].span)
        });
        section.add_listing(
            point,
            self.points.title(point),
            self.printer.lines(ir, &cx.declarations),
            cx.sources,
        );
        match ir {
            Ir::StepTree(function) if point.index == 0 => {
                section.loops = Loop::all_in(function).iter().map(|(found, _)| found.step.span).collect();
                self.variables.extend(function.variables.iter().map(|variable| variable.name.as_str()));
            }
            Ir::Mir(_) if point == self.as_built => section.add_overview(ir, &mut self.printer, cx),
            Ir::Mir(_) if self.points.all().last() == Some(&point) => {
                section.add_last_picture(ir, &mut self.printer, cx)
            }
            _ => {}
        }
    }

    pub fn is_empty(&self) -> bool {
        self.sections.is_empty()
    }

    pub fn page(&self, title: &str, sources: &SourceMap) -> impl Display {
        fmt::from_fn(move |f| {
            writeln!(f, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">")?;
            writeln!(f, "<title>{}</title>", Escaped(title))?;
            writeln!(f, "<style>\n{}</style>\n</head>\n<body>", include_str!("report.css"))?;
            self.header(f, title, sources)?;
            writeln!(f, "<main>")?;
            self.sources(f, sources)?;
            for (index, section) in self.sections.values().enumerate() {
                writeln!(f, "<section class=\"function\"{}>", if index == 0 { "" } else { " hidden" })?;
                writeln!(f, "{section}</section>")?;
            }
            writeln!(f, "</main>\n<script>\n{}</script>\n</body>\n</html>", include_str!("report.js"))
        })
    }

    fn header(&self, f: &mut Formatter, title: &str, sources: &SourceMap) -> fmt::Result {
        writeln!(f, "<header><h1>{}</h1><label>Function <select>", Escaped(title))?;
        for section in self.sections.values() {
            writeln!(
                f,
                "<option{}>{}</option>",
                SourceKey::of(section.span, sources),
                Escaped(&section.name)
            )?;
        }
        writeln!(f, "</select></label><small>Select a line, a value or a block to follow it.")?;
        writeln!(f, "Select a heading to fold its column.</small>")?;
        if self.omits_imports {
            writeln!(f, "<small>Imported functions are left out; <code>--imports</code> adds them.</small>")?;
        }
        writeln!(f, "</header>")
    }

    /// The files that hold a function of the page.
    fn sources(&self, f: &mut Formatter, sources: &SourceMap) -> fmt::Result {
        let locations = self.sections.values().filter_map(|section| sources.locate(section.span));
        let shown: FxHashSet<Span> = locations.map(|location| location.file.span).collect();
        writeln!(f, "<aside id=\"source\">")?;
        for file in sources.files().iter().filter(|file| shown.contains(&file.span)) {
            let source = Source { file, variables: &self.variables };
            writeln!(f, "<h2>{}</h2><div class=\"listing\">\n{source}</div>", Escaped(&file.name))?;
        }
        writeln!(f, "</aside>")
    }
}
