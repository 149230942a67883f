//! The `Appends` guard: finds the paths through statements that only add one value, with text round it, to a String.

use crate::ir::{
    op::{BinaryOp, Literal},
    steptree::{Expr, Step, StepKind, VarId},
};

/// Paths beyond so many are not followed.
const MAX_PATHS: usize = 8;

/// What one path does: `if test { out = out + before + element + after }`.
pub struct Appending {
    pub before: Expr,
    pub after: Expr,
    pub test: Expr,
}

#[derive(Clone, Default)]
struct Path<'a> {
    tests: Vec<Expr>,
    /// What is appended, in order. `None` is the element.
    pieces: Vec<Option<&'a Expr>>,
    /// The locals that hold the element.
    copies: Vec<VarId>,
}

pub fn paths(steps: &[Step], out: VarId, element: &Expr) -> Vec<Appending> {
    let span = element.span;
    let text = |pieces: &[Option<&Expr>]| {
        let pieces =
            pieces.iter().flatten().filter(|piece| piece.as_str() != Some("")).map(|&piece| piece.clone());
        let sum = pieces.reduce(|all, piece| Expr::binary(BinaryOp::Add, all, piece, span));
        sum.unwrap_or_else(|| Expr::literal(Literal::string(""), span))
    };
    let finish = |path: Path| {
        let [before, after] = path.pieces.split(Option::is_none).collect::<Vec<_>>()[..] else { return None };
        let test =
            path.tests.into_iter().reduce(Expr::and).unwrap_or(Expr::literal(Literal::Bool(true), span));
        Some(Appending { before: text(before), after: text(after), test })
    };
    follow(steps, out, element, vec![Path::default()]).into_iter().filter_map(finish).collect()
}

/// Drops each path that does anything else.
fn follow<'a>(steps: &'a [Step], out: VarId, element: &Expr, mut paths: Vec<Path<'a>>) -> Vec<Path<'a>> {
    for step in steps {
        match &step.kind {
            _ if paths.is_empty() => break,
            StepKind::Local(copy, value) if value.same_as(element) => {
                paths.iter_mut().for_each(|path| path.copies.push(*copy));
            }
            StepKind::Assign(variable, value) if *variable == out => {
                paths.retain_mut(|path| path.append(value, out, element))
            }
            StepKind::If { condition, then, otherwise } => {
                let arms = [(then, condition.clone()), (otherwise, condition.clone().negated())];
                let through = |(arm, test): (&'a Vec<Step>, Expr)| {
                    let mut taken = paths.clone();
                    taken.iter_mut().for_each(|path| path.tests.push(test.clone()));
                    follow(arm, out, element, taken)
                };
                paths = arms.into_iter().flat_map(through).take(MAX_PATHS).collect();
            }
            _ => paths.clear(),
        }
    }
    paths
}

impl<'a> Path<'a> {
    /// Whether `value` is a sum that starts with `out`. Among Strings and one other value, its brackets do not matter.
    fn append(&mut self, value: &'a Expr, out: VarId, element: &Expr) -> bool {
        let (mut pending, mut terms) = (vec![value], Vec::new());
        while let Some(term) = pending.pop() {
            match term.as_binary() {
                Some((BinaryOp::Add, left, right)) if !term.same_as(element) => pending.extend([right, left]),
                _ => terms.push(term),
            }
        }
        let is_element =
            |term: &Expr| term.same_as(element) || term.as_var().is_some_and(|it| self.copies.contains(&it));
        let pieces: Vec<_> = terms[1..].iter().map(|&term| (!is_element(term)).then_some(term)).collect();
        self.pieces.extend(pieces);
        terms[0].as_var() == Some(out)
    }
}
