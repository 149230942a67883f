//! Reads a pipeline file, and refuses an order that cannot work.

use serde::Deserialize;

use super::{Pipeline, hot::HotPasses};
use crate::{
    base::{diagnostic::Diagnostic, source::Span},
    front::syntax::{data_files::ron_error, token_span},
    ir::form::Forms,
    middle::pass::{Necessity, Pass},
    passes,
};

const STANDARD: &str = include_str!("../../passes/pipeline.ron");
/// The newest format, and that of a file without a `version`.
const FORMAT: u32 = 1;

/// The names are borrowed, so that each one's address gives its place in the file.
#[derive(Deserialize)]
#[serde(rename = "Pipeline", deny_unknown_fields)]
struct File<'a> {
    #[serde(default, rename = "version", deserialize_with = "known_format")]
    _version: (),
    #[serde(borrow)]
    steptree: Vec<&'a str>,
    joinir: Vec<&'a str>,
    mir: Vec<&'a str>,
}

fn known_format<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<(), D::Error> {
    match u32::deserialize(deserializer)? {
        FORMAT => Ok(()),
        other => Err(serde::de::Error::custom(format!("this release reads format {FORMAT}, not {other}"))),
    }
}

/// What the command line takes out of a pipeline.
#[derive(Clone, Copy, Default)]
pub struct Omissions<'a> {
    pub disabled: &'a [String],
    pub optimizations: bool,
}

impl Pipeline {
    pub fn standard(omissions: Omissions) -> Result<Pipeline, Diagnostic> {
        Pipeline::parse(STANDARD, Span::NONE, omissions)
    }

    /// `span` is that of `text`, or [`Span::NONE`] if it is in no source map.
    pub fn parse(text: &str, span: Span, omissions: Omissions) -> Result<Pipeline, Diagnostic> {
        let reader = Reader { text, span, omissions };
        let file: File =
            ron::from_str(text).map_err(|error| ron_error(text, span, &error, "bad pipeline file"))?;
        for name in omissions.disabled {
            let hot = passes::hot::PASSES.iter().find(|pass| pass.name == name);
            if let Some(pass) = hot.filter(|pass| pass.necessity == Necessity::Required) {
                return Err(missing(pass, Span::NONE, "cannot be disabled"));
            }
            if hot.is_none()
                && name != passes::hot::INLINING.0
                && !all_names().any(|(_, known)| known == name)
            {
                return Err(unknown_pass(name, Span::NONE));
            }
        }
        Ok(Pipeline {
            steptree: reader.stage(passes::steptree::PASSES, &file.steptree)?,
            joinir: reader.stage(passes::joinir::PASSES, &file.joinir)?,
            mir: reader.stage(passes::mir::PASSES, &file.mir)?,
            hot: HotPasses::standard(omissions),
        })
    }
}

/// Each pass with the list that it belongs in.
fn all_names() -> impl Iterator<Item = (&'static str, &'static str)> {
    (passes::steptree::PASSES.iter().map(|pass| ("steptree", pass.name)))
        .chain(passes::joinir::PASSES.iter().map(|pass| ("joinir", pass.name)))
        .chain(passes::mir::PASSES.iter().map(|pass| ("mir", pass.name)))
}

fn unknown_pass(name: &str, span: Span) -> Diagnostic {
    match all_names().find(|&(_, known)| known == name) {
        Some((list, _)) => Diagnostic::error(span, format!("the pass `{name}` belongs in the list `{list}`")),
        None => Diagnostic::error(span, format!("there is no pass `{name}`"))
            .with_suggestions(name, all_names().map(|(_, known)| known))
            .with_help("`hakorune passes` lists them"),
    }
}

struct Reader<'a> {
    text: &'a str,
    span: Span,
    omissions: Omissions<'a>,
}

impl Reader<'_> {
    fn stage<F>(
        &self,
        table: &'static [Pass<F>],
        names: &[&str],
    ) -> Result<Vec<&'static Pass<F>>, Diagnostic> {
        let mut chosen: Vec<&Pass<F>> = Vec::with_capacity(names.len());
        let mut given = Forms::NONE;
        let implied = || table.iter().filter(|pass| pass.is_implied).map(|pass| pass.name);
        let written = names.iter().filter(|&&name| implied().all(|it| it != name)).map(|&name| {
            let offset = name.as_ptr().addr() - self.text.as_ptr().addr();
            (name, self.span.part(offset..offset + name.len()))
        });
        for (name, span) in implied().map(|name| (name, Span::NONE)).chain(written) {
            let pass = table.iter().find(|pass| pass.name == name).ok_or_else(|| unknown_pass(name, span))?;
            let is_disabled = self.omissions.disabled.iter().any(|disabled| disabled == name);
            match pass.necessity {
                Necessity::Required if is_disabled => {
                    return Err(missing(pass, Span::NONE, "cannot be disabled"));
                }
                Necessity::Optimization if self.omissions.optimizations => continue,
                _ if is_disabled => continue,
                _ => {}
            }
            let giver =
                |form| table.iter().find(|other| other.gives.has(form)).map_or("", |other| other.name);
            if let Some(form) = pass.needs.iter().find(|&form| !given.has(form)) {
                let message = format!("the pass `{name}` needs `{}` to run before it", giver(form));
                return Err(Diagnostic::error(span, message).with_help(format!("it needs the form {form:?}")));
            }
            if let Some(form) = pass.precedes.iter().find(|&form| given.has(form)) {
                let message = format!("the pass `{name}` must run before `{}`", giver(form));
                return Err(
                    Diagnostic::error(span, message).with_help(format!("it cannot take the form {form:?}"))
                );
            }
            given = given.union(pass.gives);
            chosen.push(pass);
        }
        let mut required =
            table.iter().filter(|pass| pass.necessity == Necessity::Required && !pass.is_implied);
        match required.find(|pass| !names.contains(&pass.name)) {
            Some(pass) => Err(missing(pass, token_span(self.text, self.span, 0), "is not in the pipeline")),
            None => Ok(chosen),
        }
    }
}

fn missing<F>(pass: &Pass<F>, span: Span, problem: &str) -> Diagnostic {
    Diagnostic::error(span, format!("the required pass `{}` {problem}", pass.name))
        .with_help(format!("later stages rely on it: it {}", pass.about))
}
