//! A rule's `fires` or `skips` example, as a program.

use super::{
    candidate::Setting,
    scaffold::{self, Scaffold},
};
use crate::{
    base::{diagnostic::Diagnostic, source::SourceMap},
    ir::steptree::Program,
    middle::rules::{Explanation, Rule, Text, Verdict},
    pipeline::CanonicalPasses,
};

pub struct Example {
    /// In canonical form.
    pub program: Program,
}

impl Example {
    pub fn load(rule: &Rule, text: &Text, passes: &CanonicalPasses) -> Result<Example, Diagnostic> {
        let snippet = rule.parse(text)?.function;
        if let Some(hole) = snippet.variables.iter().find(|variable| variable.name.as_str().contains('$')) {
            let within = text.range_of(hole.name.as_str());
            return Err(rule.error_at(text, within, "an example is plain code, and cannot have a hole"));
        }
        let code = &text.value;
        let (head, tail) = Scaffold::new(code, &Setting::Alone, rule)?.frame(true);
        let mut sources = SourceMap::default();
        let program =
            scaffold::load(format!("{head}{code}{tail}"), passes, &mut sources).map_err(|error| {
                let start = sources.files()[0].span.start + head.len() as u32;
                let offset = |position: u32| position.saturating_sub(start) as usize;
                Diagnostic {
                    span: rule.span_of(text, offset(error.span.start)..offset(error.span.end)),
                    ..error
                }
            })?;
        Ok(Example { program })
    }

    /// The loops that the rule matches, or else the failure that got furthest.
    pub fn matches(&self, rule: &Rule) -> Result<Vec<Verdict>, Option<Box<Explanation>>> {
        let functions = self.program.functions.iter();
        let (mut matched, mut furthest) = (Vec::new(), None::<Box<Explanation>>);
        for verdict in functions.flat_map(|function| rule.verdicts(function, &self.program.declarations)) {
            match verdict.outcome {
                Ok(_) => matched.push(verdict),
                Err(why) if furthest.as_ref().is_none_or(|best| why.rank > best.rank) => {
                    furthest = Some(why.into())
                }
                Err(_) => {}
            }
        }
        if matched.is_empty() { Err(furthest) } else { Ok(matched) }
    }
}
