//! The rules that depend on whether a variable is assigned to. A variable is known by the span of its declaration.

use rustc_hash::FxHashMap;

use super::{body::Resolver, declare::FileOutline};
use crate::{
    base::diagnostic::Diagnostic,
    front::syntax::Node,
    ir::{
        op::Op,
        steptree::{ExprKind, NodeMut, VarId},
    },
};

impl<'a> Resolver<'a, '_> {
    #[inline]
    pub fn note_assignment(&mut self, name: Node, variable: VarId) {
        let declaration = self.scopes.function().variables[variable].span;
        if self.range_variables.contains(&declaration) {
            let message =
                format!("cannot assign to `{}`, which counts the rounds of a range loop", name.text());
            let help = "copy it into a `local`, or write the loop as `loop(condition) { … }`";
            self.error(Diagnostic::error(name.span(), message).with_help(help));
        }
        if self.outline.has_brands || !self.locals_like_aliases.is_empty() {
            self.assigned.insert(declaration);
        }
    }

    /// For `local X`, without a value.
    pub fn note_bare_local(&mut self, name: Node) {
        let has_alias = |file: &FileOutline| file.module.aliases.contains_key(name.text());
        if self.outline.files.get(self.file).is_some_and(has_alias)
            && let Some(aliased) = self.outline.own_or_aliased_box(self.file, name.text())
        {
            self.locals_like_aliases.push((name.span(), aliased));
        }
    }

    /// In `X.m(…)`, a bare `local X` that nothing assigns to gives way to the file's alias `X`.
    pub fn uncover_aliases(&mut self) {
        let unassigned =
            self.locals_like_aliases.iter().filter(|(declaration, _)| !self.assigned.contains(declaration));
        let shared =
            |&(declaration, of)| (declaration, self.instance(Op::Shared, of, Vec::new(), declaration).kind);
        let receivers = FxHashMap::from_iter(unassigned.map(shared));
        for function in self.output.program.functions.iter_mut().filter(|_| !receivers.is_empty()) {
            NodeMut::Block(&mut function.body).rewrite_exprs(|expr| {
                if let ExprKind::Op(Op::CallMethod(..), operands) = &mut expr.kind
                    && let Some(shared) =
                        operands[0].as_var().and_then(|it| receivers.get(&function.variables[it].span))
                {
                    operands[0].kind = shared.clone();
                }
            });
        }
    }
}
