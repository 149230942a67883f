//! Brands. They leave no trace in the tree, so what is evident of each value is noted beside it, by its span.

use rustc_hash::FxHashMap;

use super::{body::Resolver, data::Data};
use crate::{
    base::{
        diagnostic::{Diagnostic, wrong_argument_count},
        source::Span,
    },
    front::syntax::{self, Nodes, Rule},
    ir::{
        declarations::{BoxId, FunctionId, FunctionKind},
        op::Op,
        steptree::{Expr, ExprKind, Function, Node, Program, Step, StepKind, VarId},
    },
};

/// For an expression, or the name in a declaration: its brand, or `None` if it evidently has none.
pub type Evidence<'a> = FxHashMap<Span, Option<&'a str>>;

impl<'a> Resolver<'a, '_> {
    /// Takes `(x)` or `.unwrap(x)`.
    pub fn brand_use(
        &mut self,
        name: syntax::Node<'a>,
        nodes: &mut Nodes<'a>,
        piped: &mut Option<Expr>,
    ) -> Option<Expr> {
        let mut rest = nodes.clone();
        let member = rest.accept(Rule::field);
        member.is_none_or(|member| member.text() == "unwrap").then_some(())?;
        let mut arguments = self.call_arguments(&mut rest, piped)?;
        *nodes = rest;
        if arguments.len() != 1 {
            let callee = format!("`{}{}`", name.text(), member.map_or("", |_| ".unwrap"));
            let error = Diagnostic::error(name.span(), wrong_argument_count(&callee, [1], arguments.len()));
            return Some(self.error(error.with_help("a brand wraps exactly one value")));
        }
        let value = arguments.pop()?;
        self.brands.insert(value.span, member.is_none().then(|| name.text()));
        Some(value)
    }

    #[inline]
    pub fn note_no_brand(&mut self, literal: Span) {
        if self.outline.has_brands {
            self.brands.insert(literal, None);
        }
    }

    /// Notes a variable's annotation, if it is a brand.
    #[inline]
    pub fn note_annotation(&mut self, name: Span, annotation: Option<syntax::Node<'a>>) {
        if self.outline.has_brands
            && let Some(type_name) = annotation.and_then(|it| it.child(Rule::type_name))
            && self.outline.data_of_type(self.file, type_name) == Some(Data::Brand)
            && let Some(last) =
                type_name.children().last().filter(|last| last.span().end == type_name.span().end)
        {
            self.brands.insert(name, Some(last.text()));
        }
    }

    /// Comes after all bodies, when it is known which variables are assigned to.
    pub fn check_brands(&mut self) {
        let (program, mut errors) = (&self.output.program, Vec::new());
        // A lambda comes after the function whose variables it shares.
        let mut of_variables = self.brands.clone();
        for function in &program.functions {
            let declared_at = |variable: VarId| function.variables[variable].span;
            function.root().walk(&mut |node| {
                let brand_of = |value: &Expr| {
                    let variable = value.as_var().map(declared_at).filter(|it| !self.assigned.contains(it));
                    self.brands.get(&value.span).or_else(|| of_variables.get(&variable?)).copied()
                };
                if let Node::Step(Step { kind: StepKind::Local(variable, value), .. }) = node
                    && let Some(brand) = brand_of(value).filter(|_| declared_at(*variable) != Span::NONE)
                {
                    of_variables.entry(declared_at(*variable)).or_insert(brand);
                } else if let Node::Expr(Expr { kind: ExprKind::Op(op, operands), .. }) = node
                    && let Some(callee) =
                        evident_callee(*op, operands, function, program, &self.owners_of_lambdas)
                {
                    let callee = &program.functions[callee];
                    for (&parameter, argument) in callee.parameters.iter().zip(operands) {
                        let parameter = callee.variables[parameter];
                        if let Some((&Some(wanted), given)) =
                            self.brands.get(&parameter.span).zip(brand_of(argument))
                            && given != Some(wanted)
                        {
                            errors.push(mismatch(parameter.name.as_str(), wanted, given, argument.span));
                        }
                    }
                }
            });
        }
        errors.into_iter().for_each(|error| _ = self.error(error));
    }
}

/// The function that `f(…)`, `me.m(…)` or `Box.m(…)` calls.
fn evident_callee(
    op: Op,
    operands: &[Expr],
    caller: &Function,
    program: &Program,
    owners: &FxHashMap<FunctionId, BoxId>,
) -> Option<FunctionId> {
    let Op::CallMethod(name, _) = op else {
        return if let Op::Call(callee) = op { Some(callee) } else { None };
    };
    let receiver = match (&operands[0].kind, program.declarations.functions[caller.id].kind) {
        (&ExprKind::Op(Op::Shared(id), _), _) => id,
        (&ExprKind::Var(variable), _) if caller.variables[variable].name.as_str() != "me" => return None,
        (ExprKind::Var(_), FunctionKind::Method(owner)) => owner,
        (ExprKind::Var(_), _) => *owners.get(&caller.id)?,
        _ => return None,
    };
    program.declarations.boxes[receiver].method(name, operands.len() - 1)
}

fn mismatch(parameter: &str, wanted: &str, given: Option<&str>, span: Span) -> Diagnostic {
    let (found, value) = match given {
        Some(given) => (format!("the brand `{given}`"), format!("{given}.unwrap(…)")),
        None => ("no brand".into(), "…".into()),
    };
    Diagnostic::error(
        span,
        format!("the parameter `{parameter}` needs the brand `{wanted}`, but this has {found}"),
    )
    .with_help(format!("if that is meant, write `{wanted}({value})`"))
}
