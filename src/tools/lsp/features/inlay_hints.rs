//! The name of each loop's pattern, and of the rules that rewrite it, after the `{` of its body.

use lsp_types::{InlayHint, InlayHintLabel, InlayHintParams, InlayHintTooltip};

use super::{hover::loop_card, markdown, program};
use crate::{
    base::source::Span,
    front::{modules::FileId, syntax::Rule},
    tools::lsp::workspace::Workspace,
};

pub fn hints(workspace: &mut Workspace, parameters: InlayHintParams) -> Option<Vec<InlayHint>> {
    let analysis = program(workspace, &parameters.text_document.uri)?;
    let rules = workspace.projects.rules(&analysis.entry().path, &mut workspace.files);
    let loops = analysis.loops(&rules.set, workspace.pipeline);
    let hints = analysis.tree(FileId::ENTRY).nodes().filter_map(|node| {
        let index = loops.reports.binary_search_by_key(&node.span().start, |it| it.span.start).ok()?;
        let (report, body) =
            (&loops.reports[index], node.children().last().filter(|it| it.rule == Rule::block)?);
        let position = analysis.own_range(Span::new(body.span().start, 1))?.end;
        let rewrites = report.decision.rewritten_by.join(", ");
        let label = match (report.decision.pattern.as_deref().unwrap_or("no pattern"), &*rewrites) {
            (pattern, "") => pattern.to_owned(),
            (pattern, rules) => format!("{pattern} → {rules}"),
        };
        (parameters.range.start..=parameters.range.end).contains(&position).then(|| InlayHint {
            position,
            label: InlayHintLabel::String(label),
            tooltip: Some(InlayHintTooltip::MarkupContent(markdown(loop_card(report, &rules.set)))),
            padding_left: Some(true),
            padding_right: None,
            kind: None,
            text_edits: None,
            data: None,
        })
    });
    Some(hints.collect())
}
