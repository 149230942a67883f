//! How pictures and the report name a place in the source.

use std::path::is_separator;

use crate::{
    base::source::{SourceFile, SourceMap, Span},
    middle::context::Context,
};

/// The shortest end of the file's path that no other loaded file shares.
pub fn short_name<'a>(file: &'a SourceFile, sources: &SourceMap) -> &'a str {
    let is_unique = |&start: &usize| {
        sources
            .files()
            .iter()
            .all(|other| other.name == file.name || !other.name.ends_with(&file.name[start..]))
    };
    let separators = file.name.rmatch_indices(is_separator).map(|(start, _)| start);
    let is_bare_name = |end: &str| sources.files().iter().any(|other| other.name == end);
    let mut ends = separators.filter(is_unique).map(|start| &file.name[start + 1..]);
    ends.find(|end| !is_bare_name(end)).unwrap_or(&file.name)
}

/// `text.hako:12`
pub fn file_and_line(span: Span, sources: &SourceMap) -> Option<String> {
    sources.locate(span).map(|at| format!("{}:{}", short_name(at.file, sources), at.line))
}

/// `:12`, or `text.hako:12` if that is not the file of `home`.
pub fn line_from(home: Span, span: Span, sources: &SourceMap) -> Option<String> {
    let at = sources.locate(span)?;
    let is_home = sources.locate(home).is_some_and(|home| home.file.span == at.file.span);
    Some(format!("{}:{}", if is_home { "" } else { short_name(at.file, sources) }, at.line))
}

/// `trim loop, line 6`, or `trim loop of Text.trim, text.hako:6` if it was inlined into the function at `home`.
pub fn loop_caption(home: Span, span: Span, cx: &Context) -> String {
    let report = cx.rules.report_at(span);
    let pattern = report.and_then(|report| report.decision.pattern.as_ref());
    let kind = pattern.map_or("loop".into(), |pattern| format!("{pattern} loop"));
    let Some(at) = cx.sources.locate(span) else { return kind };
    match report.map(|report| &cx.declarations.functions[report.function]).filter(|it| it.span != home) {
        Some(owner) => format!("{kind} of {}, {}:{}", owner.name, short_name(at.file, cx.sources), at.line),
        None => format!("{kind}, line {}", at.line),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn short_names_tell_files_apart() {
        let mut sources = SourceMap::default();
        for name in ["main.hako", "lib/main.hako", "x/a/text.hako", "x/b/text.hako", "x/b/context.hako"] {
            sources.add(name.into(), String::new());
        }
        let names = Vec::from_iter(sources.files().iter().map(|file| short_name(file, &sources)));
        assert_eq!(names, ["main.hako", "lib/main.hako", "a/text.hako", "b/text.hako", "context.hako"]);
    }
}
