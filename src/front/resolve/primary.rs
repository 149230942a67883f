//! The expressions that operators join: literals, collections, `if`, `match` and the rest.

use super::{
    body::{Resolver, fail},
    statement::contents,
};
use crate::{
    base::{diagnostic::Diagnostic, source::Span},
    front::syntax::{Node, Nodes, Rule, literal},
    ir::{
        form::Form,
        library::Builtin,
        op::{Literal, Op},
        steptree::{Expr, StepKind},
    },
};

impl<'a> Resolver<'a, '_> {
    pub fn primary(&mut self, node: Node<'a>) -> Expr {
        let span = node.first_token();
        let mut parts = node.children();
        match node.rule {
            Rule::variable => self.name_value(node),
            Rule::number | Rule::string | Rule::raw_string => {
                self.note_no_brand(span);
                Expr::literal(self.literal(node), span)
            }
            Rule::group => match node.child(Rule::assign) {
                Some(operator) => self.assignment_value(parts, operator, span),
                None => self.expression(&mut parts),
            },
            Rule::array => Expr::op(Op::NewArray, self.list(None, node), span),
            Rule::map => {
                let mut operands = Vec::new();
                while let Some(key) = parts.next() {
                    operands.push(Expr::literal(Literal::string(&literal::string(key)), key.span()));
                    operands.push(self.expression(&mut parts));
                }
                Expr::op(Op::NewMap, operands, span)
            }
            Rule::block => {
                self.with_jumps(self.jumps.in_block_expression(), |this| this.value_of(parts, span))
            }
            Rule::if_some => self.if_some(node, Self::branch_value),
            Rule::check => self.check(parts.last().expect("a check has its items"), span),
            Rule::externcall => {
                let symbol = literal::string(parts.required());
                let message =
                    format!("`externcall` is not supported: this calls the native function `{symbol}`");
                fail(&message, self.list(None, parts.required()), span)
            }
            Rule::if_else => self.if_value(node),
            Rule::match_value => self.chain(|this| this.match_value(node)),
            Rule::new | Rule::from_call => self.keyword_call(node, None),
            Rule::lambda => self.lambda(parts, "lambda", span),
            Rule::intrinsic => self.intrinsic(parts.required(), parts.required()),
            other => unreachable!("{other:?} is not an expression"),
        }
    }

    /// `(x = e)`
    fn assignment_value(&mut self, mut parts: Nodes<'a>, operator: Node, span: Span) -> Expr {
        let (Some(name), Some(_), "=") =
            (parts.accept(Rule::variable), parts.accept(Rule::assign), operator.text())
        else {
            let message = "an assignment has a value only in the form `(variable = value)`";
            return self.error(Diagnostic::error(operator.span(), message));
        };
        let step = self.assign_variable(name, &mut parts);
        let value = if let StepKind::Assign(variable, _) = step {
            Expr::var(variable, span)
        } else {
            Expr::null(span)
        };
        Expr::block(vec![step.at(span)], value, span)
    }

    pub fn literal(&mut self, token: Node) -> Literal {
        match token.rule {
            Rule::number => literal::number(token).unwrap_or_else(|error| {
                self.error(error);
                Literal::Int(0)
            }),
            Rule::constant => literal::constant(token.text()).unwrap_or(Literal::Null),
            _ => Literal::string(&literal::string(token)),
        }
    }

    fn branch_value(&mut self, branch: Node<'a>) -> Expr {
        self.value_of(contents(branch), branch.first_token())
    }

    fn if_value(&mut self, if_else: Node<'a>) -> Expr {
        self.chain(|this| {
            let (branches, last) = this.branches(if_else, Self::branch_value);
            let last = last.unwrap_or_else(|| Expr::null(if_else.first_token()));
            let branches = branches.into_iter().rev();
            branches.fold(last, |rest, (condition, then, span)| {
                this.linked(Expr::choice(condition, then, rest, span))
            })
        })
    }

    fn check(&mut self, items: Node<'a>, span: Span) -> Expr {
        self.lacks(Form::NoCheck);
        let condition = |item: Node<'a>| {
            let mut parts = item.children();
            parts.accept(Rule::label);
            self.condition(&mut parts)
        };
        Expr::op(Op::Builtin(Builtin::Check), Vec::from_iter(items.children().map(condition)), span)
    }
}
