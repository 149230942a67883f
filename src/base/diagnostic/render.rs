//! Diagnostics as text for people and as JSON for editors.

use std::io::IsTerminal;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde_json::json;

use super::{Diagnostic, Severity, StackFrame, stack};
use crate::base::{
    source::{Location, SourceMap},
    terminal::visible_lines,
};

/// Characters of a source line that are shown on each side of the mark.
const CONTEXT: usize = 70;
/// Bytes of a span that are marked. A name or a string may be of any size.
const MARK_LENGTH: usize = 60;
/// Characters of a message that are shown. It may quote a thrown value or a name of any size.
const MESSAGE_LENGTH: usize = 1_000;
const MESSAGE_LINES: usize = 20;
const HELP_LINES: usize = 200;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// The source line with a mark, in colour on a terminal
    #[default]
    Human,
    /// One JSON object a line
    Json,
}

/// The text to write to stderr. Unless it is empty it ends with a newline.
pub fn render(diagnostics: &[Diagnostic], sources: &SourceMap, format: Format) -> String {
    let render_one = |diagnostic| match format {
        Format::Human => human(diagnostic, sources) + "\n",
        Format::Json => json(diagnostic, sources).to_string() + "\n",
    };
    let rendered: Vec<String> = diagnostics.iter().map(render_one).collect();
    rendered.join(if format == Format::Human { "\n" } else { "" })
}

fn renderer() -> Renderer {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let is_dumb = std::env::var_os("TERM").is_some_and(|terminal| terminal == "dumb");
    let has_colour = std::io::stderr().is_terminal() && !is_set("NO_COLOR") && !is_dumb;
    // Lines are cut before they get here.
    if has_colour { Renderer::styled() } else { Renderer::plain() }.term_width(CONTEXT * 16)
}

fn human(diagnostic: &Diagnostic, sources: &SourceMap) -> String {
    let location = sources.locate(diagnostic.span);
    let level = match (diagnostic.severity, location) {
        (Severity::Error, Some(location)) => Level::ERROR.with_name(Some(location.to_string())),
        (Severity::Warning, Some(location)) => Level::WARNING.with_name(Some(format!("{location}: warning"))),
        (Severity::Error, None) => Level::ERROR,
        (Severity::Warning, None) => Level::WARNING,
    };
    let mut group = Group::with_title(level.primary_title(shorten(&diagnostic.message)));
    if let Some(location) = location.filter(|location| !location.file.text.is_empty()) {
        let (line, mark) = excerpt(location);
        let snippet = Snippet::source(line).line_start(location.line as usize);
        group = group.element(snippet.annotation(AnnotationKind::Primary.span(mark)));
    }
    group = group.elements(diagnostic.help.iter().map(|help| Level::HELP.message(shorten_each_line(help))));
    if diagnostic.stack.len() > 1 {
        group = group.element(Level::NOTE.message(call_stack(&diagnostic.stack, sources)));
    }
    renderer().render(&[group])
}

/// Help can quote a whole program, which is of use only if it is complete.
fn shorten_each_line(help: &str) -> String {
    Vec::from_iter(help.split('\n').take(HELP_LINES).map(shorten)).join("\n")
}

fn shorten(message: &str) -> String {
    let by_length = message.char_indices().nth(MESSAGE_LENGTH).map(|(at, _)| at);
    let by_lines = message.match_indices('\n').nth(MESSAGE_LINES).map(|(at, _)| at);
    match by_length.into_iter().chain(by_lines).min() {
        Some(cut) => visible_lines(&message[..cut]) + "…",
        None => visible_lines(message),
    }
}

/// The text of the span, as far as it lies on its first line.
fn on_first_line(location: Location<'_>) -> &str {
    location.text.lines().next().unwrap_or("")
}

/// The part of the source line that is shown, and the range to mark in it.
fn excerpt(location: Location) -> (String, std::ops::Range<usize>) {
    let (before, rest) = location.file.text.split_at(location.offset);
    let before = before.rsplit('\n').next().unwrap_or("");
    let rest = rest.lines().next().unwrap_or("");
    let (token, after) =
        rest.split_at(rest.floor_char_boundary(on_first_line(location).len().min(MARK_LENGTH)));
    let mut line = match before.char_indices().nth_back(CONTEXT) {
        Some((cut, _)) if cut > 0 => format!("…{}", visible_lines(&before[cut..])),
        _ => visible_lines(before),
    };
    let start = line.len();
    line += &visible_lines(token);
    let mark = start..line.len();
    match after.char_indices().nth(CONTEXT) {
        Some((cut, _)) => line.extend([&visible_lines(&after[..cut]), "…"]),
        None => line += &visible_lines(after),
    }
    (line, mark)
}

fn call_stack(frames: &[StackFrame], sources: &SourceMap) -> String {
    let mut text = String::from("the calls in progress, innermost first:");
    let folded = stack::fold(frames);
    for (index, run) in folded.runs.iter().enumerate() {
        if index == stack::RUNS_AT_EACH_END && folded.omitted > 0 {
            text += &format!("\n… {} more calls …", folded.omitted);
        }
        for frame in run.frames {
            text += &format!("\n{}", shorten(frame.function.as_str()));
            text.extend(sources.locate(frame.span).map(|location| format!(" at {location}")));
        }
        match (run.frames.len(), run.repeats) {
            (_, 1) => {}
            (1, repeats) => text += &format!("\n… that call is repeated {} more times", repeats - 1),
            (length, repeats) => {
                text += &format!("\n… those {length} calls are repeated {} more times", repeats - 1)
            }
        }
    }
    text
}

fn json(diagnostic: &Diagnostic, sources: &SourceMap) -> serde_json::Value {
    let location = sources.locate(diagnostic.span);
    // A span that starts at a line break marks that break, which takes one column.
    let length = location.map(|at| on_first_line(at).chars().count().max(at.text.len().min(1)) as u32);
    let folded = stack::fold(&diagnostic.stack);
    let frames = folded.runs.iter().flat_map(|run| run.frames.iter().map(move |frame| (frame, run.repeats)));
    let stack = frames.map(|(frame, repeats)| {
        let location = sources.locate(frame.span);
        json!({
            "function": frame.function.as_str(),
            "file": location.map(|at| &at.file.name),
            "line": location.map(|at| at.line),
            "column": location.map(|at| at.column()),
            "count": repeats,
        })
    });
    json!({
        "severity": if diagnostic.severity == Severity::Error { "error" } else { "warning" },
        "message": diagnostic.message,
        "file": location.map(|at| &at.file.name),
        "line": location.map(|at| at.line),
        "column": location.map(|at| at.column()),
        "end_column": location.zip(length).map(|(at, length)| at.column() + length),
        "help": diagnostic.help,
        "stack": stack.collect::<Vec<_>>(),
        "omitted_calls": folded.omitted,
    })
}
