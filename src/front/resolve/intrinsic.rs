//! `@scan_while(…)` and the other intrinsics of a rule's snippets.

use strum::IntoEnumIterator;

use super::body::Resolver;
use crate::{
    base::diagnostic::Diagnostic,
    front::syntax::Node,
    ir::{
        library::Builtin,
        op::{Kind, Op, Scan},
        steptree::Expr,
    },
};

const KIND_TESTS: [(&str, Kind); 4] =
    [("is_int", Kind::Int), ("is_str", Kind::Str), ("is_array", Kind::Array), ("is_map", Kind::Map)];

/// Each intrinsic, by its name without the `@`.
fn all() -> impl Iterator<Item = (&'static str, Op)> {
    let scans = Scan::iter().map(|scan| (scan.into(), Op::Scan(scan)));
    let rows = Builtin::ALL.iter().filter_map(|&it| Some((it.intrinsic_name()?, Op::Builtin(it))));
    scans.chain(rows).chain(KIND_TESTS.map(|(name, kind)| (name, Op::HasKind(kind))))
}

fn find(name: Node) -> Result<Op, Diagnostic> {
    all().find(|&(known, _)| known == name.text()).map(|(_, op)| op).ok_or_else(|| unknown(name))
}

impl<'a> Resolver<'a, '_> {
    pub fn intrinsic(&mut self, name: Node<'a>, arguments: Node<'a>) -> Expr {
        let arguments = self.list(None, arguments);
        let op = match find(name) {
            Ok(op) => op,
            Err(error) => return self.error(error),
        };
        let (count, takes) = match op {
            Op::Builtin(builtin) => {
                let names: Vec<&str> = builtin.row().parameters.iter().map(|&(name, _)| name).collect();
                (names.len(), format!("`({})`", names.join(", ")))
            }
            Op::Scan(_) => (4, "a text, an index, a bound and a set".to_owned()),
            _ => (1, "one value".to_owned()),
        };
        if arguments.len() != count {
            return self.error(Diagnostic::error(name.span(), format!("`@{}` takes {takes}", name.text())));
        }
        Expr::op(op, arguments, name.span())
    }
}

/// The error for `@name(…)` as a statement, which the grammar reads as an attribute.
pub fn used_as_statement(attribute: Node) -> Diagnostic {
    let name = attribute.children().required();
    if let Err(error) = find(name) {
        return error;
    }
    Diagnostic::error(name.span(), format!("`@{}` does nothing as a statement", name.text()))
        .with_help(format!("write `$i = @{}(…)`", name.text()))
}

fn unknown(name: Node) -> Diagnostic {
    let names: Vec<&str> = all().map(|(name, _)| name).collect();
    let error = Diagnostic::error(name.span(), format!("unknown intrinsic `@{}`", name.text()))
        .with_suggestions(name.text(), names.iter().copied());
    if !error.help.is_empty() {
        return error;
    }
    error.with_help(format!("the intrinsics are `@{}`", names.join("`, `@")))
}
