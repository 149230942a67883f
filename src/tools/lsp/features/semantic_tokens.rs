//! The colour of every token. Some editors have no grammar for the language, so keywords and literals are included.

use std::ops::Range;

use lsp_types::{
    Position, SemanticToken, SemanticTokens, SemanticTokensLegend, SemanticTokensParams,
    SemanticTokensRangeParams,
};
use strum::VariantNames;

use super::program;
use crate::{
    base::source::Span,
    front::{
        modules::FileId,
        syntax::{Node, Rule, words},
    },
    tools::lsp::{
        analysis::{
            Analysis,
            declarations::Kind,
            names::{Detail, Names, Occurrence},
        },
        text::is_word_part,
        workspace::Workspace,
    },
};

#[derive(Clone, Copy, PartialEq, VariantNames)]
#[strum(serialize_all = "camelCase")]
enum Colour {
    Namespace,
    Class,
    Interface,
    Struct,
    Enum,
    EnumMember,
    Type,
    Function,
    Method,
    Property,
    Variable,
    Parameter,
    Keyword,
    String,
    Number,
    Comment,
    Operator,
    Decorator,
}

const DECLARATION: u32 = 1;
const DEFAULT_LIBRARY: u32 = 2;

pub fn legend() -> SemanticTokensLegend {
    SemanticTokensLegend {
        token_types: Colour::VARIANTS.iter().map(|&name| name.into()).collect(),
        token_modifiers: vec!["declaration".into(), "defaultLibrary".into()],
    }
}

/// A range of the written text, its colour and its modifiers.
type Token = (Range<usize>, Colour, u32);

pub fn full(workspace: &mut Workspace, parameters: SemanticTokensParams) -> Option<SemanticTokens> {
    let analysis = program(workspace, &parameters.text_document.uri)?;
    Some(encode(&analysis, 0..usize::MAX))
}

pub fn in_range(workspace: &mut Workspace, parameters: SemanticTokensRangeParams) -> Option<SemanticTokens> {
    let analysis = program(workspace, &parameters.text_document.uri)?;
    Some(encode(&analysis, analysis.entry().text.offsets(parameters.range)))
}

fn encode(analysis: &Analysis, wanted: Range<usize>) -> SemanticTokens {
    let text = &analysis.entry().text;
    let (mut data, mut last) = (Vec::new(), Position::default());
    for (range, colour, modifiers) in tokens(analysis) {
        let mut offset = range.start;
        // Not every editor takes a token that spans lines.
        for line in text.string[range].split('\n') {
            if !line.is_empty() && offset < wanted.end && wanted.start < offset + line.len() {
                let start = text.position(offset);
                data.push(SemanticToken {
                    delta_line: start.line - last.line,
                    delta_start: start.character - if start.line == last.line { last.character } else { 0 },
                    length: line.encode_utf16().count() as u32,
                    token_type: colour as u32,
                    token_modifiers_bitset: modifiers,
                });
                last = start;
            }
            offset += line.len() + 1;
        }
    }
    SemanticTokens { result_id: None, data }
}

/// In order.
fn tokens(analysis: &Analysis) -> Vec<Token> {
    let (source, tree) = (analysis.entry(), analysis.tree(FileId::ENTRY));
    let offsets = |span: Span| analysis.place(span).map_or(0..0, |(_, span)| source.offsets(span));
    let names = Names::new(analysis).all(FileId::ENTRY, |_| true);
    let leaves = tree.nodes().filter(|node| node.children().is_empty()).filter_map(|node| {
        let name = names.binary_search_by_key(&node.span(), |name| name.span).ok().map(|index| &names[index]);
        let (colour, modifiers) =
            name.filter(|_| node.rule != Rule::string).map(of_name).or(of_leaf(node).map(|it| (it, 0)))?;
        Some((offsets(node.span()), colour, modifiers))
    });
    let mut known =
        Vec::from_iter(leaves.chain(tree.comments().map(|(_, span)| (offsets(span), Colour::Comment, 0))));
    let attributes = tree.find_all(Rule::attribute).map(|it| offsets(it.children().required().span()).start);
    let attributes = Vec::from_iter(attributes);
    known.sort_by_key(|(range, ..)| (range.start, range.end));

    let (mut tokens, mut end, damage) = (Vec::new(), 0, source.damage());
    for (range, colour, modifiers) in
        known.into_iter().chain([(source.text.string.len()..0, Colour::Comment, 0)])
    {
        if range.start >= end {
            tokens.extend(keywords(&source.text.string, end..range.start, &damage));
            let colour =
                if attributes.binary_search(&range.start).is_ok() { Colour::Decorator } else { colour };
            end = range.end;
            tokens.extend((!range.is_empty()).then_some((range, colour, modifiers)));
        }
    }
    tokens
}

/// Keywords have no nodes: they are the words between the nodes. In damaged code, blanked names lie there too.
fn keywords<'a>(text: &'a str, gap: Range<usize>, damage: &'a [Range<usize>]) -> impl Iterator<Item = Token> {
    let words = text[gap].split(|it| !is_word_part(it)).filter(|word| !word.is_empty());
    words.filter_map(move |word| {
        let start = word.as_ptr().addr() - text.as_ptr().addr();
        let is_keyword = words::is_reserved(word)
            || matches!(word, "fn" | "from" | "box")
            || !damage.iter().any(|it| it.contains(&start));
        is_keyword.then_some((start..start + word.len(), Colour::Keyword, 0))
    })
}

fn of_leaf(node: Node) -> Option<Colour> {
    use Rule::*;
    Some(match node.rule {
        string | raw_string => Colour::String,
        number => Colour::Number,
        word => Colour::Property,
        prefix | infix | assign | minus if !node.text().starts_with(char::is_alphabetic) => Colour::Operator,
        _ => return None,
    })
}

fn of_name(name: &Occurrence) -> (Colour, u32) {
    let colour = match name.kind {
        Some(Kind::Box) => Colour::Class,
        Some(Kind::Interface) => Colour::Interface,
        Some(Kind::Record) => Colour::Struct,
        Some(Kind::Enum) => Colour::Enum,
        Some(Kind::Variant) => Colour::EnumMember,
        Some(Kind::Type) => Colour::Type,
        Some(Kind::Function) => Colour::Function,
        Some(Kind::Method) => Colour::Method,
        Some(Kind::Field | Kind::Property | Kind::Payload) => Colour::Property,
        Some(Kind::Alias | Kind::Module) => Colour::Namespace,
        Some(Kind::Parameter) => Colour::Parameter,
        Some(Kind::Variable | Kind::Table) | None => Colour::Variable,
    };
    let is_built_in = match &name.detail {
        Detail::Builtin(_) | Detail::Predefined(_) | Detail::BuiltinBox(_) => true,
        Detail::Member(site) => name.targets.is_empty() && !site.rows().is_empty(),
        _ => false,
    };
    (
        colour,
        if name.is_declaration() {
            DECLARATION
        } else if is_built_in {
            DEFAULT_LIBRARY
        } else {
            0
        },
    )
}
