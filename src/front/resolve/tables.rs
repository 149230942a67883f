//! Constant tables. Each is an array in the shared instance of a hidden box, made when it is first read.

use std::ops::RangeInclusive;

use super::{body::Resolver, data::ELEMENTS};
use crate::{
    base::{diagnostic::Diagnostic, source::Span, symbol::Symbol},
    front::syntax::{Node, Nodes, Rule, literal::integer_range},
    ir::{
        declarations::BoxId,
        form::Form,
        library::Builtin,
        op::{Infix, Literal, Op},
        steptree::{Block, Expr, ExprKind, StepKind},
    },
    runtime::{Value, arithmetic},
};

impl<'a> Resolver<'a, '_> {
    /// The body of the hidden box's initialiser.
    pub fn table(&mut self, declaration: Node<'a>) -> Block {
        let mut parts = declaration.children();
        let (span, element_type, list) = (parts.required().span(), parts.required(), parts.required());
        let Some(range) = integer_range(element_type.text()) else {
            let error = Diagnostic::error(element_type.span(), "a table holds only integers");
            self.error(
                error.with_help("its type is one of i8, i16, i32, i64, isize, u8, u16, u32, u64 and usize"),
            );
            return Vec::new();
        };
        if let Some(foreign) = first_foreign_part(list) {
            let help =
                "an element is made of integers, parentheses and the operators `+ - * / % << >> & | ^`";
            self.error(
                Diagnostic::error(foreign.first_token(), "this cannot be computed at compile time")
                    .with_help(help),
            );
            return Vec::new();
        }
        let (mut parts, mut elements) = (list.children(), Vec::new());
        while let Some(start) = parts.peek().map(Node::first_token) {
            let written = self.expression(&mut parts);
            let element = computed(&written).and_then(|value| match range.contains(&value) {
                true => Ok(Expr::literal(Literal::Int(value), start)),
                false => Err(out_of_range(value, element_type.text(), &range).or_at(start)),
            });
            elements.push(element.unwrap_or_else(|error| self.error(error)));
        }
        let operands = [self.me(span), Expr::op(Op::NewArray, elements, span)];
        vec![StepKind::Eval(Expr::op(Op::SetField(Symbol::new(ELEMENTS)), operands, span)).at(span)]
    }

    /// Takes `[i]` or `.length()`.
    pub fn table_use(
        &mut self,
        name: Node<'a>,
        table: BoxId,
        length: usize,
        nodes: &mut Nodes<'a>,
    ) -> Option<Expr> {
        let Some(index) = nodes.accept(Rule::index) else {
            let mut rest = nodes.clone();
            rest.accept(Rule::field).filter(|field| field.text() == "length")?;
            rest.accept(Rule::arguments).filter(|arguments| arguments.children().is_empty())?;
            *nodes = rest;
            return Some(Expr::literal(Literal::Int(length as i64), name.span()));
        };
        self.lacks(Form::NoTableRead);
        let span = index.first_token();
        let elements =
            Expr::op(Op::GetField(Symbol::new(ELEMENTS)), [Expr::op(Op::Shared(table), [], span)], span);
        let needed = format!("an index of the table `{}` must be an Integer in 0..{length}", name.text());
        let operands =
            [elements, self.expression(&mut index.children()), Expr::literal(Literal::string(&needed), span)];
        Some(Expr::op(Op::Builtin(Builtin::TableElement), operands, span))
    }
}

fn first_foreign_part(list: Node) -> Option<Node> {
    list.children().find_map(|part| {
        let is_allowed = match part.rule {
            Rule::group => return first_foreign_part(part),
            Rule::number => !part.text().contains('.'),
            Rule::prefix => part.text() == "-",
            Rule::infix => {
                matches!(Infix::spelled(part.text()), Some((Infix::Binary(op), _)) if !op.is_comparison())
            }
            _ => false,
        };
        (!is_allowed).then_some(part)
    })
}

fn computed(element: &Expr) -> Result<i64, Diagnostic> {
    let operand = |operand| computed(operand).map(Value::int);
    let value = match &element.kind {
        ExprKind::Op(Op::Unary(op), operands) => arithmetic::pure_unary(*op, operand(&operands[0])?),
        ExprKind::Op(Op::Binary(op), sides) => {
            arithmetic::pure_binary(*op, operand(&sides[0])?, operand(&sides[1])?)
        }
        // Anything but an Integer has been reported.
        _ => return Ok(element.as_int().unwrap_or(0)),
    };
    let error = || Diagnostic::error(element.span, "division by zero").with_help("change the divisor");
    value.and_then(Value::as_int).ok_or_else(error)
}

fn out_of_range(value: i64, element_type: &str, range: &RangeInclusive<i64>) -> Diagnostic {
    Diagnostic::error(Span::NONE, format!("{value} does not fit in `{element_type}`")).with_help(format!(
        "that holds {} to {}; give the table a wider type",
        range.start(),
        range.end()
    ))
}
