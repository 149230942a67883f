//! The source text of statements and conditions. StepTree keeps only one token of each.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use crate::{
    base::source::{SourceMap, Span},
    front::{
        modules::Modules,
        syntax::{Node, Rule},
    },
};

const SIMPLE_STATEMENTS: [Rule; 6] =
    [Rule::action, Rule::local, Rule::return_value, Rule::throw, Rule::nowait, Rule::local_function];

#[derive(Default)]
pub struct Quotes {
    /// The end of each statement that is no `if`, loop or block, by its start.
    statements: BTreeMap<u32, u32>,
    /// The condition of each `if`, by the start of its step.
    conditions: FxHashMap<u32, Span>,
    /// From each loop's keyword to the end of its condition, by its start.
    loop_heads: FxHashMap<u32, Span>,
    /// From each `guard` or `if some` to the end of what it tests, by its start.
    test_heads: FxHashMap<u32, Span>,
    /// The end of each `requires`, `ensures`, `invariant` and `transition`, by its start.
    clauses: BTreeMap<u32, u32>,
    /// The end of each comment, by its start.
    comments: BTreeMap<u32, u32>,
}

impl Quotes {
    pub fn of(modules: &Modules) -> Quotes {
        let mut quotes = Quotes::default();
        let ends = |span: Span| (span.start, span.end);
        for tree in modules.iter().map(|module| &module.tree) {
            quotes.comments.extend(tree.comments().map(|(_, span)| ends(span)));
            let statements = SIMPLE_STATEMENTS.iter().flat_map(|&rule| tree.find_all(rule));
            quotes.statements.extend(statements.map(|node| ends(node.span())));
            tree.find_all(Rule::if_else).for_each(|node| quotes.add_conditions(node));
            let clauses = [Rule::requires, Rule::ensures, Rule::invariant, Rule::transition];
            quotes
                .clauses
                .extend(clauses.iter().flat_map(|&rule| tree.find_all(rule)).map(|node| ends(node.span())));
            for node in tree.find_all(Rule::guard_else).chain(tree.find_all(Rule::if_some)) {
                // The first part may itself be a block that is used as a value.
                let tested = node
                    .children()
                    .enumerate()
                    .take_while(|&(index, part)| index == 0 || part.rule != Rule::block);
                let (start, end) = (node.span().start, tested.last().map_or(0, |(_, last)| last.span().end));
                quotes.test_heads.insert(start, Span { start, end });
            }
            for node in tree.find_all(Rule::loop_while) {
                let keyword = node.first_token();
                let condition = node.children().take(node.children().count() - 1);
                let end = condition.last().map_or(keyword.end, |last| last.span().end);
                quotes.loop_heads.insert(keyword.start, Span { start: keyword.start, end });
            }
        }
        quotes
    }

    /// An `if` holds its conditions as flat runs of operands and operators, each followed by a block.
    fn add_conditions(&mut self, if_else: Node) {
        let mut step = Some(if_else.span().start);
        let mut run: Option<(u32, Node)> = None;
        for part in if_else.children() {
            match run {
                Some((start, last))
                    if part.rule == Rule::block
                        && !matches!(last.rule, Rule::prefix | Rule::infix | Rule::then_value) =>
                {
                    self.conditions
                        .insert(step.take().unwrap_or(start), Span { start, end: last.span().end });
                    run = None;
                }
                _ => run = Some((run.map_or(part.span().start, |(start, _)| start), part)),
            }
        }
    }

    /// The statement that the token belongs to.
    pub fn statement(&self, token: Span) -> Option<Span> {
        let (&start, &end) = self.statements.range(..=token.start).next_back()?;
        (token.start < end).then_some(Span { start, end })
    }

    pub fn condition(&self, step: Span) -> Option<Span> {
        self.conditions.get(&step.start).copied()
    }

    pub fn test_head(&self, step: Span) -> Option<Span> {
        self.test_heads.get(&step.start).copied()
    }

    /// The contract's clause that the token belongs to.
    pub fn clause(&self, token: Span) -> Option<Span> {
        let (&start, &end) = self.clauses.range(..=token.start).next_back()?;
        (token.start < end).then_some(Span { start, end })
    }

    pub fn loop_head(&self, step: Span) -> Option<Span> {
        self.loop_heads.get(&step.start).copied()
    }

    /// The text on one line, without its comments.
    pub fn text(&self, span: Span, sources: &SourceMap) -> String {
        let comments = self.comments.range(span.start..span.end).map(|(&start, &end)| (start, end));
        let (mut start, mut lines) = (span.start, Vec::new());
        for (end, next) in comments.chain([(span.end, span.end)]) {
            let code = sources.locate(Span { start, end }).map_or("", |location| location.text);
            lines.extend(code.lines().map(str::trim).filter(|line| !line.is_empty()));
            start = next;
        }
        lines.join(" ")
    }
}
