//! Operators, by precedence climbing over the flat run of an expression's nodes.

use super::body::Resolver;
use crate::{
    base::{diagnostic::Diagnostic, source::Span, symbol::Symbol},
    front::syntax::{Node, Nodes, Rule},
    ir::{
        library::Builtin,
        op::{BinaryOp, Infix, Literal, Op, UnaryOp},
        steptree::{Expr, ExprKind, StepKind},
    },
};

/// An operator and its level. `|>` and `?:` are looser than all of these.
fn infix(operator: Node) -> Option<(Infix, u8)> {
    (operator.rule == Rule::infix).then(|| Infix::spelled(operator.text()))?
}

fn is_suffix(node: Node) -> bool {
    matches!(node.rule, Rule::field | Rule::optional_field | Rule::arguments | Rule::index)
        || matches!(node.rule, Rule::variant_name | Rule::inits | Rule::with)
}

impl<'a> Resolver<'a, '_> {
    pub fn condition(&mut self, nodes: &mut Nodes<'a>) -> Expr {
        let start = nodes.next_token();
        self.expression(nodes).into_condition(start)
    }

    /// Takes one expression from the front of `nodes`.
    pub fn expression(&mut self, nodes: &mut Nodes<'a>) -> Expr {
        self.chain(|this| {
            // The `c ? a :` parts that wait for their last operand.
            let mut choices = Vec::new();
            let mut value = loop {
                let start = nodes.next_token();
                let value = this.pipeline(nodes);
                let Some(then) = nodes.accept(Rule::then_value) else { break value };
                choices.push((
                    value.into_condition(start),
                    this.expression(&mut then.children()),
                    then.first_token(),
                ));
            };
            while let Some((condition, then, span)) = choices.pop() {
                value = this.linked(Expr::choice(condition, then, value, span));
            }
            value
        })
    }

    fn pipeline(&mut self, nodes: &mut Nodes<'a>) -> Expr {
        let mut value = self.binary(nodes, Infix::LOOSEST_LEVEL);
        while let Some(operator) = nodes.accept(Rule::infix) {
            if operator.text() != "|>" || nodes.peek().is_some_and(|next| next.rule == Rule::prefix) {
                let error = Diagnostic::error(operator.span(), "the right side of `|>` must be a call alone");
                self.error(error.with_help("put the pipeline in parentheses"));
            }
            value = self.operand(nodes, Some(value));
            value = self.linked(value);
        }
        value
    }

    /// Takes the operators that bind tighter than the level `limit`.
    fn binary(&mut self, nodes: &mut Nodes<'a>, limit: u8) -> Expr {
        self.chain(|this| {
            let start = nodes.next_token();
            let mut left = this.operand(nodes, None);
            while let Some((op, level)) = nodes.peek().and_then(infix).filter(|&(_, level)| level < limit) {
                let span = nodes.required().span();
                let right_start = nodes.next_token();
                let right = this.binary(nodes, level);
                let conditions = |left: Expr, right: Expr| {
                    Box::new([left.into_condition(start), right.into_condition(right_start)])
                };
                let joined = match op {
                    Infix::Binary(op) => ExprKind::Op(Op::Binary(op), vec![left, right]),
                    Infix::And => ExprKind::And(conditions(left, right)),
                    Infix::Or => ExprKind::Or(conditions(left, right)),
                    Infix::Coalesce => ExprKind::Coalesce(Box::new([left, right])),
                };
                left = this.linked(joined.at(span));
            }
            left
        })
    }

    /// A primary with its prefixes and suffixes. `piped` becomes the first argument of its last call.
    pub fn operand(&mut self, nodes: &mut Nodes<'a>, piped: Option<Expr>) -> Expr {
        let mut prefixes = Vec::new();
        while let Some(prefix) = nodes.accept(Rule::prefix) {
            prefixes.push((prefix, nodes.next_token()));
        }
        let mut value = self.suffixed(nodes, piped);
        while let Some((prefix, operand_start)) = prefixes.pop() {
            value = self.linked(apply_prefix(prefix, value, operand_start));
        }
        value
    }

    fn suffixed(&mut self, nodes: &mut Nodes<'a>, mut piped: Option<Expr>) -> Expr {
        let primary = nodes.required();
        if piped.is_none() && !nodes.peek().is_some_and(is_suffix) {
            return self.primary(primary);
        }
        let mut value = match primary.rule {
            Rule::variable if let Some(value) = self.data_use(primary, nodes, &mut piped) => value,
            Rule::variable => match self.call_arguments(nodes, &mut piped) {
                Some(arguments) => self.call_name(primary, arguments),
                None => self.box_under_alias(primary, nodes).unwrap_or_else(|| self.primary(primary)),
            },
            Rule::new | Rule::from_call if !nodes.peek().is_some_and(is_suffix) => {
                self.keyword_call(primary, piped.take())
            }
            _ => self.primary(primary),
        };
        while let Some(suffix) = nodes.peek().filter(|&next| is_suffix(next)) {
            let span = suffix.first_token();
            let applied = match suffix.rule {
                Rule::arguments => {
                    let arguments = self.call_arguments(nodes, &mut piped).unwrap_or_default();
                    call(Op::CallValue, value, arguments, span)
                }
                Rule::index => {
                    let index = self.expression(&mut nodes.required().children());
                    Expr::op(self.method_call("get"), [value, index], span)
                }
                Rule::field => self.member(value, nodes, &mut piped),
                Rule::with => self.copy_with(value, nodes.required()),
                Rule::variant_name => {
                    let error = Diagnostic::error(
                        nodes.required().first_token(),
                        "`::` must follow the name of an enum",
                    );
                    self.error(error.with_help("a member of any other value follows a `.`"))
                }
                Rule::inits => {
                    let error = Diagnostic::error(
                        nodes.required().first_token(),
                        "these fields must follow the name of a record",
                    );
                    self.error(
                        error.with_help("to copy a record with other fields, write `r with { name: value }`"),
                    )
                }
                _ => {
                    let receiver = self.scopes.temporary();
                    let is_null =
                        Expr::binary(BinaryOp::Eq, Expr::var(receiver, span), Expr::null(span), span);
                    let member = self.member(Expr::var(receiver, span), nodes, &mut piped);
                    let guarded = Expr::choice(is_null, Expr::null(span), member, span);
                    Expr::block(vec![StepKind::Local(receiver, value).at(span)], guarded, span)
                }
            };
            value = self.linked(applied);
        }
        match piped {
            Some(argument) => Expr::op(Op::CallValue, [value, argument], primary.first_token()),
            None => value,
        }
    }

    fn member(&mut self, receiver: Expr, nodes: &mut Nodes<'a>, piped: &mut Option<Expr>) -> Expr {
        let name = nodes.required();
        match self.call_arguments(nodes, piped) {
            Some(arguments) => call(self.method_call(name.text()), receiver, arguments, name.span()),
            None => Expr::op(Op::GetField(Symbol::new(name.text())), [receiver], name.span()),
        }
    }

    /// The arguments, if a call comes next. At the end of the operand a piped value makes one.
    pub fn call_arguments(&mut self, nodes: &mut Nodes<'a>, piped: &mut Option<Expr>) -> Option<Vec<Expr>> {
        let written = nodes.accept(Rule::arguments);
        let first = piped.take_if(|_| !nodes.peek().is_some_and(is_suffix));
        match written {
            Some(arguments) => Some(self.list(first, arguments)),
            None => first.map(|argument| vec![argument]),
        }
    }

    /// The expressions that are the children of `list`, after `first`.
    pub fn list(&mut self, first: Option<Expr>, list: Node<'a>) -> Vec<Expr> {
        let mut values = Vec::from_iter(first);
        let mut nodes = list.children();
        while !nodes.is_empty() {
            values.push(self.expression(&mut nodes));
        }
        values
    }
}

/// An operation on a receiver and arguments.
pub fn call(op: Op, receiver: Expr, mut arguments: Vec<Expr>, span: Span) -> Expr {
    arguments.reserve_exact(1);
    arguments.insert(0, receiver);
    Expr::op(op, arguments, span)
}

fn apply_prefix(prefix: Node, operand: Expr, operand_start: Span) -> Expr {
    let span = prefix.span();
    let op = match (prefix.text(), &operand.kind) {
        ("-", &ExprKind::Literal(literal)) if let Some(negative) = negated(literal) => {
            return Expr::literal(negative, span);
        }
        ("-", _) => Op::Unary(UnaryOp::Neg),
        ("~", _) => Op::Unary(UnaryOp::BitNot),
        ("weak", _) => Op::Builtin(Builtin::Weak),
        ("await", _) => Op::Builtin(Builtin::Await),
        _ => return Expr::op(Op::Unary(UnaryOp::Not), [operand.into_condition(operand_start)], span),
    };
    Expr::op(op, [operand], span)
}

pub fn negated(number: Literal) -> Option<Literal> {
    match number {
        Literal::Int(value) => Some(Literal::Int(value.wrapping_neg())),
        Literal::Float(bits) => Some(Literal::float(-f64::from_bits(bits))),
        _ => None,
    }
}
