//! The table of a rule's holes, and the checks that each hole has one kind and is bound before it is used.

use index_vec::{IndexVec, index_vec};

use super::{Checked, Compiler, Purpose};
use crate::{
    base::{source::Span, symbol::Symbol},
    ir::{
        op::Op,
        steptree::{Block, Expr, ExprKind, Function, Node, Step, StepKind, VarId},
    },
    middle::rules::format::Text,
};

#[derive(Clone, Copy)]
pub struct Hole {
    /// The name as written, with its `$` but without a suffix such as `:var`.
    pub name: Symbol,
    pub kind: HoleKind,
    /// Whether the pattern declares it, as in `local $x = …`.
    pub is_declared: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HoleKind {
    Expr,
    /// A hole that is used only as a condition. It binds the whole test, including the conversion to Bool,
    /// so that an error in that conversion keeps its position.
    Condition,
    Var,
    Int,
    Char,
    Steps,
    /// The name in `$o.$f`. It is bound to that name as a string literal.
    Field,
    /// A plain name in a pattern: the variable or box of that name.
    Named,
    /// A new variable that the rewrite declares.
    Fresh,
}

/// Replaces each `${name}` by what `value_of` gives for `name`.
pub fn interpolate(text: &str, mut value_of: impl FnMut(&str) -> String) -> String {
    let (mut result, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("${")
        && let Some((name, after)) = after.split_once('}')
    {
        result += before;
        result += &value_of(name);
        rest = after;
    }
    result + rest
}

/// The hole `$name` or `$$name`.
pub fn hole_called(holes: &IndexVec<VarId, Hole>, name: &str) -> Option<VarId> {
    let is_it =
        |hole: &Hole| hole.kind != HoleKind::Fresh && hole.name.as_str().trim_start_matches('$') == name;
    holes.position(is_it)
}

impl Compiler<'_> {
    pub(super) fn add_hole(&mut self, name: Symbol, kind: HoleKind) -> VarId {
        self.holes.push(Hole { name, kind, is_declared: false })
    }

    /// The hole, if the text is nothing but one that is bound.
    pub(super) fn bound_hole(&self, text: &Text) -> Option<VarId> {
        let hole = self.holes.position(|hole| hole.name.as_str() == text.value)?;
        (self.bound.contains(&hole) && !matches!(&*text.value, "" | "$_" | "$$_")).then_some(hole)
    }

    /// The hole that a variable of a parsed snippet stands for. It is added if it is new.
    pub(super) fn hole_for(
        &mut self,
        function: &Function,
        variable: VarId,
        text: &Text,
        purpose: Purpose,
    ) -> Checked<VarId> {
        let name = function.variables[variable].name;
        let spelling = name.as_str();
        let is_hole = spelling.starts_with('$') && !spelling.contains("${");
        let is_free = function.parameters.contains(&variable);
        if purpose == Purpose::Rewrite && !is_hole && !is_free {
            self.check_mentions(spelling, text, text.range_of(spelling).start)?;
            return Ok(self.add_hole(name, HoleKind::Fresh));
        }
        let kind = match spelling {
            _ if spelling.starts_with("$$") => HoleKind::Steps,
            _ if is_free && !is_hole => HoleKind::Named,
            _ => HoleKind::Expr,
        };
        let bare = spelling.trim_start_matches('$');
        let is_same = |hole: &Hole| {
            let other = hole.name.as_str();
            hole.kind != HoleKind::Fresh
                && other.starts_with('$') == is_hole
                && other.trim_start_matches('$') == bare
        };
        match self.holes.position(is_same).filter(|_| !matches!(spelling, "" | "$_" | "$$_")) {
            Some(hole) if self.holes[hole].name == name => Ok(hole),
            Some(_) => {
                let message = format!("the hole `{bare}` is used as two kinds: `${bare}` and `$${bare}`");
                Err(self.rule.error_at(text, text.range_of(spelling), message))
            }
            None => Ok(self.add_hole(name, kind)),
        }
    }

    pub(super) fn set_kind(&mut self, hole: VarId, spelling: Symbol, text: &Text, span: Span) -> Checked<()> {
        let kind = match spelling.as_str() {
            "var" => HoleKind::Var,
            "int" => HoleKind::Int,
            "char" => HoleKind::Char,
            _ => {
                let error = self.error(text, span, format!("unknown kind of hole `{spelling}`"));
                return Err(error.with_help("the kinds are `var`, `int` and `char`"));
            }
        };
        let Hole { name, kind: before, .. } = self.holes[hole];
        if before != kind && !matches!(before, HoleKind::Expr | HoleKind::Condition) {
            let before = format!("{before:?}").to_lowercase();
            return Err(self.error(
                text,
                span,
                format!("the hole `{name}` is used as two kinds: {before} and {spelling}"),
            ));
        }
        self.holes[hole].kind = kind;
        Ok(())
    }

    pub(super) fn check_uses(&mut self, node: Node, text: &Text, purpose: Purpose) -> Checked<()> {
        let (hole, span, misfits): (_, _, &[HoleKind]) = match node {
            Node::Step(Step { kind: StepKind::Eval(Expr { kind: ExprKind::Var(hole), span }), .. }) => {
                return self.check_bound(*hole, text, *span, purpose);
            }
            Node::Expr(Expr { kind: ExprKind::Var(hole), span }) => {
                (Some(*hole), *span, &[HoleKind::Steps, HoleKind::Field])
            }
            Node::Step(Step { kind: StepKind::Local(hole, _) | StepKind::Assign(hole, _), span }) => {
                (Some(*hole), *span, &[HoleKind::Steps, HoleKind::Field, HoleKind::Int, HoleKind::Char])
            }
            _ => (None, Span::NONE, &[]),
        };
        if let Some(hole) = hole {
            let Hole { name, kind, .. } = self.holes[hole];
            if misfits.contains(&kind) {
                let is = match kind {
                    HoleKind::Steps => "statements",
                    HoleKind::Field => "a field's name",
                    _ => "a literal",
                };
                let used_as = if matches!(node, Node::Expr(_)) { "an expression" } else { "a variable" };
                let message = format!("the hole `{name}` is used as two kinds: {is} and {used_as}");
                return Err(self.error(text, span, message));
            }
            self.check_bound(hole, text, span, purpose)?;
            self.holes[hole].is_declared |= purpose == Purpose::Pattern
                && matches!(node, Node::Step(Step { kind: StepKind::Local(..), .. }));
        }
        let mut result = Ok(());
        node.for_each_child(|child| {
            if result.is_ok() {
                result = self.check_uses(child, text, purpose);
            }
        });
        result
    }

    pub(super) fn check_bound(&self, hole: VarId, text: &Text, span: Span, purpose: Purpose) -> Checked<()> {
        let Hole { name, kind, .. } = self.holes[hole];
        if purpose == Purpose::Pattern || kind == HoleKind::Fresh || self.bound.contains(&hole) {
            return Ok(());
        }
        let what = if name.as_str().starts_with('$') { "hole" } else { "name" };
        let message = format!("unbound {what} `{name}`: neither the pattern nor an earlier guard binds it");
        let bound = self
            .bound
            .iter()
            .map(|&hole| self.holes[hole].name.as_str())
            .filter(|name| !name.ends_with("$_"));
        Err(self.error(text, span, message).with_suggestions(name.as_str(), bound))
    }

    /// Checks each `${name}` in `words`, which stand in `text` at `offset`.
    pub(super) fn check_mentions(&self, words: &str, text: &Text, offset: usize) -> Checked<()> {
        let mut unbound = None;
        interpolate(words, |name| {
            if !hole_called(&self.holes, name).is_some_and(|hole| self.bound.contains(&hole)) {
                unbound.get_or_insert(name.to_owned());
            }
            String::new()
        });
        unbound.map_or(Ok(()), |name| {
            let mention = format!("${{{name}}}");
            let start = offset + words.find(&mention).unwrap_or(0);
            let message = format!("unbound hole `${name}` in `{mention}`");
            Err(self.rule.error_at(text, start..start + mention.len(), message))
        })
    }

    /// Gives the kind `Condition` to each new hole, from index `first` on, that is used only as a whole condition.
    pub(super) fn find_conditions(&mut self, steps: &Block, first: usize) {
        let mut other_uses: IndexVec<VarId, _> = index_vec![None; self.holes.len()];
        Node::Block(steps).walk(&mut |node| {
            let (hole, count) = match node {
                Node::Expr(expr) => match expr.operand_of(Op::Truth) {
                    Some(tested) => (tested.as_var(), -1),
                    None => (expr.as_var(), 1),
                },
                Node::Step(Step { kind: StepKind::Local(hole, _) | StepKind::Assign(hole, _), .. }) => {
                    (Some(*hole), 1)
                }
                _ => (None, 0),
            };
            if let Some(hole) = hole {
                *other_uses[hole].get_or_insert(0) += count;
            }
        });
        for (hole, other_uses) in self.holes.iter_mut().zip(other_uses).skip(first) {
            if hole.kind == HoleKind::Expr && other_uses == Some(0) {
                hole.kind = HoleKind::Condition;
            }
        }
    }
}
