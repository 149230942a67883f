//! The text of an outline's nodes.

use super::shape::{Arm, ArmKind, Choice, Jump, Loop, Shape, Text};
use crate::{
    base::source::Span,
    tools::views::{
        graph::{Row, RowKind},
        markup::clip,
    },
};

/// In characters.
const WIDTH: usize = 60;
/// A longer condition is cut.
const MAX_TEST_ROWS: usize = 6;

pub fn statement(kind: RowKind, text: &Text) -> Row {
    Row::new(kind, &clip(&text.text, WIDTH), text.span)
}

/// The first few statements of a straight run, and a count of the others. A folded choice is one statement.
pub fn straight_run(run: &[Shape], most_statements: usize) -> Vec<Row> {
    let shown = if run.len() > most_statements { most_statements - 1 } else { run.len() };
    let mut rows = Vec::new();
    for shape in &run[..shown] {
        match shape {
            Shape::Plain(text) | Shape::Jump(text, _) | Shape::Loop(Loop { head: text, .. }) => {
                rows.push(statement(RowKind::Code, text))
            }
            Shape::Choice(choice) => rows.extend(folded(choice)),
        }
    }
    if shown < run.len() {
        rows.push(Row::new(RowKind::Remark, &format!("… {} more statements", run.len() - shown), Span::NONE));
    }
    rows
}

/// A condition says why the flow branches, so it is wrapped where a statement is cut.
pub fn condition(kind: RowKind, text: &str, span: Span) -> Vec<Row> {
    let mut lines = vec![String::new()];
    for word in text.split_inclusive(' ') {
        let length = lines.last().map_or(0, |line| line.chars().count());
        if length > 0 && length + word.chars().count() > WIDTH {
            if lines.len() == MAX_TEST_ROWS {
                lines[MAX_TEST_ROWS - 1].push('…');
                break;
            }
            lines.push("    ".into());
        }
        let last = lines.len() - 1;
        lines[last] += &clip(word, WIDTH);
    }
    let row = |(index, line): (usize, &String)| Row {
        continues: index > 0,
        ..Row::new(kind, line.trim_end(), span)
    };
    lines.iter().enumerate().map(row).collect()
}

/// A choice that stays within one node: a row for each arm.
pub fn folded(choice: &Choice) -> Vec<Row> {
    let mut rows = Vec::from_iter(choice.head.iter().map(|head| statement(RowKind::Code, head)));
    let indent = if choice.head.is_some() { "  " } else { "" };
    for arm in &choice.arms {
        let kind =
            if arm.body.iter().any(|it| it.has_jump(Jump::Leave)) { RowKind::Exit } else { RowKind::Code };
        rows.extend(condition(kind, &format!("{indent}{}", arm.text.text), arm.text.span));
        let last = rows.len() - 1;
        rows[last].line.plain(format_args!(" {{ {} }}", summary(arm)));
    }
    rows
}

/// `n = 0; break`, or `… break` if the arm would not fit on a row.
fn summary(arm: &Arm) -> String {
    let statements = arm.body.iter().map(|shape| match shape {
        Shape::Plain(text) | Shape::Jump(text, _) => Some(text.text.as_str()),
        Shape::Choice(_) | Shape::Loop(_) => None,
    });
    let whole = statements.collect::<Option<Vec<_>>>().map(|all| all.join("; "));
    whole.filter(|whole| arm.text.text.chars().count() + whole.chars().count() <= WIDTH).unwrap_or_else(
        || {
            let throws = |shape: &Shape| matches!(shape, Shape::Jump(it, _) if it.text.starts_with("throw"));
            let leave = if arm.body.iter().any(|shape| shape.any(&throws)) { " throw" } else { " return" };
            let jumps = [(Jump::Break, " break"), (Jump::Continue, " continue"), (Jump::Leave, leave)];
            let taken =
                jumps.into_iter().filter(|&(jump, _)| arm.body.iter().any(|shape| shape.has_jump(jump)));
            format!("…{}", Vec::from_iter(taken.map(|(_, word)| word)).join(" or"))
        },
    )
}

/// The label of the edge to an arm, where `true` and `false` would not tell the arms apart.
pub fn edge_label(arm: &Arm) -> String {
    let text = &arm.text.text;
    let test = text.split_once("if ").filter(|_| arm.kind == ArmKind::If);
    clip(test.map_or(text, |(_, test)| test), WIDTH / 2)
}
