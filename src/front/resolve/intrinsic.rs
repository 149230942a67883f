//! `@scan_while(…)` and the other intrinsics of a rule's snippets.

use strum::VariantNames;

use super::body::Resolver;
use crate::{
    base::diagnostic::Diagnostic,
    front::syntax::Node,
    ir::{
        op::{Op, Scan},
        steptree::Expr,
    },
};

impl<'a> Resolver<'a, '_> {
    pub fn intrinsic(&mut self, name: Node<'a>, arguments: Node<'a>) -> Expr {
        let arguments = self.list(None, arguments);
        match name.text().parse() {
            Ok(scan) if arguments.len() == 4 => Expr::op(Op::Scan(scan), arguments, name.span()),
            Ok(_) => {
                let message = format!("`@{}` takes a text, an index, a bound and a set", name.text());
                self.error(Diagnostic::error(name.span(), message))
            }
            Err(_) => self.error(unknown(name)),
        }
    }
}

/// The error for `@name(…)` as a statement, which the grammar reads as an attribute.
pub fn used_as_statement(attribute: Node) -> Diagnostic {
    let name = attribute.children().required();
    if !Scan::VARIANTS.contains(&name.text()) {
        return unknown(name);
    }
    Diagnostic::error(
        name.span(),
        format!("`@{}` does nothing as a statement: it only gives an index", name.text()),
    )
    .with_help(format!("write `$i = @{}(…)`", name.text()))
}

fn unknown(name: Node) -> Diagnostic {
    let error = Diagnostic::error(name.span(), format!("unknown intrinsic `@{}`", name.text()))
        .with_suggestions(name.text(), Scan::VARIANTS.iter().copied());
    if !error.help.is_empty() {
        return error;
    }
    error.with_help(format!("the intrinsics are `@{}`", Scan::VARIANTS.join("`, `@")))
}
