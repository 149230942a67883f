//! Declarations in words, for hover, completion and signature help.

pub use crate::tools::manual::Entry;
use crate::{
    base::source::Span,
    tools::lsp::{
        analysis::{
            Analysis,
            declarations::{Declaration, Kind},
        },
        workspace::Source,
    },
};

const MAX_COMMENT_LINES: usize = 40;

impl Entry {
    /// Of what is declared with its name at that span.
    pub fn declared(analysis: &Analysis, name: Span) -> Option<Entry> {
        let (source, declaration) = analysis.declaration(name)?;
        let parameters = declaration.parameters.iter().map(|&it| on_one_line(source.written(it))).collect();
        Some(Entry {
            label: label(source, declaration),
            parameters,
            doc: plain(&comment_above(source, declaration)),
        })
    }

    pub fn markdown(&self) -> String {
        format!("{}\n\n{}", code_block(&self.label), self.doc).trim_end().to_owned()
    }
}

pub fn label(source: &Source, declaration: &Declaration) -> String {
    let from_name =
        || on_one_line(source.written(Span { start: declaration.name.start, ..declaration.header }));
    match declaration.owner {
        Some(owner) if declaration.kind == Kind::Variant => {
            format!("{}::{}", source.written(owner), from_name())
        }
        None if declaration.kind == Kind::Record => {
            let fields =
                Vec::from_iter(declaration.parameters.iter().map(|&it| on_one_line(source.written(it))));
            format!("record {} {{ {} }}", from_name(), fields.join(", "))
        }
        None if declaration.kind == Kind::Table => format!("static const {}[]", from_name()),
        Some(owner) => format!("{}.{}", source.written(owner), from_name()),
        None if declaration.kind == Kind::Function => format!("function {}", from_name()),
        None => on_one_line(source.written(declaration.header)),
    }
}

fn on_one_line(code: &str) -> String {
    Vec::from_iter(code.split_whitespace()).join(" ")
}

/// The line comments that stand directly above a declaration.
fn comment_above(source: &Source, declaration: &Declaration) -> String {
    let before = &source.text.string[..source.offsets(declaration.whole).start];
    let Some(before) = before.trim_end_matches([' ', '\t']).strip_suffix('\n') else { return String::new() };
    let lines = before.rsplit('\n').map(str::trim).skip_while(|line| line.starts_with('@'));
    let comments = lines.map_while(|line| line.strip_prefix("//").or(line.strip_prefix("# ")));
    let mut comments =
        Vec::from_iter(comments.take(MAX_COMMENT_LINES).map(|it| it.trim_start_matches('/').trim()));
    comments.reverse();
    comments.join("\n")
}

/// The user's text as Markdown in which it cannot make a link, an image or an HTML element. Its code spans stay.
pub fn plain(text: &str) -> String {
    let line = |line: &str| {
        let has_simple_spans = line.matches('`').count().is_multiple_of(2) && !line.contains("``");
        let (mut escaped, mut is_code) = (String::new(), false);
        for character in line.chars() {
            is_code ^= has_simple_spans && character == '`';
            let is_special = "\\[]<>*&#~".contains(character) || character == '`' && !has_simple_spans;
            escaped.extend((is_special && !is_code).then_some('\\'));
            escaped.push(character);
        }
        escaped
    };
    Vec::from_iter(text.lines().map(line)).join("\n")
}

pub fn code_block(code: &str) -> String {
    let longest_run = code.split(|it| it != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}hako\n{code}\n{fence}")
}
