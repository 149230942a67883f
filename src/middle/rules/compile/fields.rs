//! Holes for the names of fields, as in `me.$pos`. Such a hole stays in the tree as the field's name.

use super::{Checked, Compiled, Compiler, HoleKind, Purpose, hole_called};
use crate::{
    base::symbol::Symbol,
    ir::{
        op::Op,
        steptree::{Expr, ExprKind, Function, Node, NodeMut, StepKind, VarId},
    },
    middle::rules::format::Text,
};

impl Compiled {
    /// The hole that this name of a field is, if it is one. `$_` is none, since it binds nothing.
    pub fn field_hole(&self, name: Symbol) -> Option<VarId> {
        self.holes.position(|hole| hole.kind == HoleKind::Field && hole.name == name)
    }
}

impl Compiler<'_> {
    pub(super) fn add_field_holes(&mut self, root: Node, text: &Text, purpose: Purpose) -> Checked<()> {
        let mut members = Vec::new();
        root.walk(&mut |node| {
            if let Node::Expr(Expr { kind: ExprKind::Op(op, _), span }) = node
                && let Op::GetField(name) | Op::SetField(name) | Op::CallMethod(name, _) = *op
                && name.as_str().starts_with('$')
            {
                members.push((*op, name, *span));
            }
        });
        for (op, name, span) in members {
            if matches!(op, Op::CallMethod(..)) {
                return Err(self.error(text, span, "the name of a method cannot be a hole"));
            }
            if name.as_str() == "$_" && purpose == Purpose::Pattern {
                continue;
            }
            let known = hole_called(&self.holes, &name.as_str()[1..]);
            let hole = known.unwrap_or_else(|| self.add_hole(name, HoleKind::Field));
            if self.holes[hole].kind != HoleKind::Field {
                let message = format!("the hole `{name}` is used as two kinds: code and a field's name");
                return Err(self.error(text, span, message));
            }
            self.check_bound(hole, text, span, purpose)?;
            self.bound.insert(hole);
        }
        Ok(())
    }
}

/// In `$o.f += e` the hole looks like a variable, which the expansion would read twice. It may stand for a call,
/// so this hides it in a block.
pub fn evaluate_receivers_once(rewrite: &mut Function) {
    NodeMut::Block(&mut rewrite.body).rewrite_steps(|step| {
        if let StepKind::Update { target, .. } = &mut step.kind
            && let ExprKind::Op(Op::GetField(_), operands) = &mut target.kind
        {
            operands[0] = Expr::block(Vec::new(), operands[0].take(), target.span);
        }
    });
}
