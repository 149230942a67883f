//! The expressions that operators join: literals, collections, `if`, `match` and the rest.

use super::{body::Resolver, expression::negated};
use crate::{
    base::{diagnostic::Diagnostic, source::Span, symbol::Symbol},
    front::syntax::{Node, Nodes, Rule, literal},
    ir::{
        op::{Literal, Op},
        steptree::{Arm, Expr, ExprKind, Match, Pattern, StepKind},
    },
};

impl<'a> Resolver<'a, '_> {
    pub fn primary(&mut self, node: Node<'a>) -> Expr {
        let span = node.first_token();
        let mut parts = node.children();
        match node.rule {
            Rule::variable => self.name_value(node),
            Rule::number | Rule::string | Rule::raw_string => Expr::literal(self.literal(node), span),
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

    fn literal(&mut self, token: Node) -> Literal {
        match token.rule {
            Rule::number => literal::number(token).unwrap_or_else(|error| {
                self.error(error);
                Literal::Int(0)
            }),
            Rule::constant => literal::constant(token.text()).unwrap_or(Literal::Null),
            _ => Literal::string(&literal::string(token)),
        }
    }

    pub fn if_value(&mut self, if_else: Node<'a>) -> Expr {
        self.chain(|this| {
            let (branches, last) =
                this.branches(if_else, |this, block| this.value_of(block.children(), block.first_token()));
            let last = last.unwrap_or_else(|| Expr::null(if_else.first_token()));
            let branches = branches.into_iter().rev();
            branches.fold(last, |rest, (condition, then, span)| {
                this.linked(Expr::choice(condition, then, rest, span))
            })
        })
    }

    fn match_value(&mut self, node: Node<'a>) -> Expr {
        let mut parts = node.children();
        let subject = self.expression(&mut parts);
        let mut arms: Vec<Arm> =
            parts.required().children().map(|arm| self.scoped(|this| this.arm(arm))).collect();
        arms.sort_by_key(|arm| matches!(arm.pattern, Pattern::Any));
        for arm in &arms {
            let tests = if let Pattern::Literals(literals) = &arm.pattern { literals.len() } else { 1 };
            (0..tests).for_each(|_| _ = self.link(arm.value.span));
        }
        ExprKind::Match(Box::new(Match { subject, arms })).at(node.first_token())
    }

    fn arm(&mut self, arm: Node<'a>) -> Arm {
        let mut parts = arm.children();
        let pattern = self.pattern(parts.required());
        let guard = parts.accept(Rule::guard).map(|guard| self.condition(&mut guard.children()));
        let span = parts.next_token();
        Arm { pattern, guard, value: self.value_of(parts, span) }
    }

    fn pattern(&mut self, pattern: Node<'a>) -> Pattern {
        let mut parts = pattern.children();
        match pattern.rule {
            Rule::wildcard => Pattern::Any,
            Rule::type_pattern => {
                Pattern::Type(Symbol::new(parts.required().text()), self.declare(parts.required()))
            }
            _ => {
                let mut literals = Vec::new();
                while !parts.is_empty() {
                    let minus = parts.accept(Rule::minus);
                    let literal = self.literal(parts.required());
                    literals.push(minus.and_then(|_| negated(literal)).unwrap_or(literal));
                }
                Pattern::Literals(literals)
            }
        }
    }
}
