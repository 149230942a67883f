//! What a loop needs as input, and the constants that it and its rewrite tell apart.

use std::cmp::max_by_key;

use rustc_hash::FxHashMap;

use super::input::Input;
use crate::{
    base::{source::Span, symbol::Symbol},
    ir::{
        library::{Method, Receiver, Takes},
        op::{BinaryOp, Kind, Op},
        steptree::{Expr, ExprKind, Function, Node, Step, StepKind, VarId},
    },
    middle::loops::Survey,
};

/// The kind of value that the code seems to expect.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    Number,
    Float,
    Flag,
    /// A String or an array.
    Sized,
    Text,
    Array,
    Map,
    Object,
    Function(usize),
}

/// A parameter, or a field of one.
pub struct Slot {
    /// Such as `i` or `me.pos`.
    pub name: Symbol,
    /// The slot of the object, and the field's name.
    pub field: Option<(usize, Symbol)>,
    pub usage: Usage,
    /// How sure the usage is.
    weight: u8,
    /// Whether a condition or a method call reads it.
    pub steers: bool,
    /// An [`Input::Near`] that makes some `==` true, such as that of `Holds("$m == $needle.length()")`.
    pub solution: Option<Input>,
}

#[derive(Default)]
pub struct Needs {
    /// The parameters come first.
    pub slots: Vec<Slot>,
    pub numbers: Vec<i64>,
    pub texts: Vec<&'static str>,
    /// The slot of each parameter, and of each local that starts as a copy of a slot.
    slot_of: FxHashMap<VarId, usize>,
}

impl Needs {
    /// Takes the function before and after its rewrite, so that the tests of assumptions count as uses.
    pub fn of(functions: [&Function; 2]) -> Needs {
        let mut needs = Needs::default();
        for &parameter in &functions[0].parameters {
            let slot = needs.add(functions[0].variables[parameter].name, None);
            needs.slot_of.insert(parameter, slot);
        }
        for function in functions {
            let survey = Survey::of(function);
            function.root().walk(&mut |node| needs.note(node, &survey));
        }
        functions[0].root().walk(&mut |node| match node {
            Node::Step(Step {
                kind: StepKind::If { condition, .. } | StepKind::Loop { condition, .. },
                ..
            })
            | Node::Expr(condition @ Expr { kind: ExprKind::Op(Op::CallMethod(..), _), .. }) => {
                needs.note_steering(condition)
            }
            _ => {}
        });
        needs
    }

    pub fn find(&self, name: Symbol) -> Option<usize> {
        self.slots.iter().position(|slot| slot.name == name)
    }

    /// The constants that a short run can be made to pass, as the 8 of `Holds("$i + 8 <= $n")`.
    pub fn thresholds(&self) -> impl Iterator<Item = usize> {
        self.numbers.iter().filter(|number| (5..=64).contains(*number)).map(|&number| number as usize)
    }

    fn add(&mut self, name: Symbol, field: Option<(usize, Symbol)>) -> usize {
        self.find(name).unwrap_or_else(|| {
            let (usage, weight) =
                if name.as_str() == "me" { (Usage::Object, u8::MAX) } else { (Usage::Number, 0) };
            self.slots.push(Slot { name, field, usage, weight, steers: false, solution: None });
            self.slots.len() - 1
        })
    }

    fn slot(&mut self, expr: &Expr) -> Option<usize> {
        match &expr.kind {
            ExprKind::Var(variable) => self.slot_of.get(variable).copied(),
            ExprKind::Op(Op::GetField(field), operands) => {
                let owner = self.slot(&operands[0])?;
                let name = Symbol::new(&format!("{}.{field}", self.slots[owner].name));
                Some(self.add(name, Some((owner, *field))))
            }
            _ => None,
        }
    }

    fn note_steering(&mut self, code: &Expr) {
        Node::Expr(code).walk(&mut |node| {
            if let Node::Expr(expr) = node
                && let Some(slot) = self.slot(expr)
            {
                self.slots[slot].steers = true;
            }
        });
    }

    fn solve(&mut self, unknown: &Expr, value: &Expr) -> Option<()> {
        let (slot, solution) = (self.slot(unknown)?, self.as_near(value)?);
        self.slots[slot].solution = Some(solution);
        Some(())
    }

    /// The value, if it is one size, less at most one other, plus constants.
    fn as_near(&mut self, value: &Expr) -> Option<Input> {
        let (mut pending, mut added, mut taken, mut offset) =
            (vec![(value, 1)], Vec::new(), Vec::new(), 0i64);
        while let Some((term, sign)) = pending.pop() {
            match term.as_binary() {
                Some((BinaryOp::Add, left, right)) => pending.extend([(left, sign), (right, sign)]),
                Some((BinaryOp::Sub, left, right)) => pending.extend([(left, sign), (right, -sign)]),
                _ if let Some(number) = term.as_int() => {
                    offset = offset.wrapping_add(number.wrapping_mul(sign))
                }
                _ => {
                    let slot = self.slot(match &term.kind {
                        ExprKind::Op(Op::CallMethod(_, Method::LENGTH), operands) => &operands[0],
                        _ => term,
                    })?;
                    (if sign > 0 { &mut added } else { &mut taken }).push(self.slots[slot].name);
                }
            }
        }
        let (&[to], [] | [_]) = (&added[..], &taken[..]) else { return None };
        Some(Input::Near { to, less: taken.pop(), offset })
    }

    fn note(&mut self, node: Node, survey: &Survey) {
        if let Node::Step(Step { kind: StepKind::Local(variable, value), .. }) = node
            && let Some(slot) = self.slot(value)
        {
            self.slot_of.insert(*variable, slot);
        }
        let Node::Expr(expr) = node else { return };
        self.slot(expr);
        self.numbers.extend(expr.as_int().filter(|number| !self.numbers.contains(number)));
        self.texts.extend(expr.as_str().filter(|text| !self.texts.contains(text) && expr.span != Span::NONE));
        let ExprKind::Op(op, operands) = &expr.kind else { return };
        if let Some((BinaryOp::Eq, left, right)) = expr.as_binary() {
            _ = self.solve(left, right).or_else(|| self.solve(right, left));
        }
        let Some((count, usage, weight)) = suggestion(*op, operands, survey) else { return };
        for operand in operands.iter().take(count) {
            if let Some(slot) = self.slot(operand) {
                let slot = &mut self.slots[slot];
                (slot.usage, slot.weight) = max_by_key((usage, weight), (slot.usage, slot.weight), |it| it.1);
            }
        }
    }
}

/// What an operation suggests about how many of its first operands, and how strongly.
fn suggestion(op: Op, operands: &[Expr], survey: &Survey) -> Option<(usize, Usage, u8)> {
    Some(match op {
        Op::HasKind(kind) => {
            let usage = match kind {
                Kind::Int => Usage::Number,
                Kind::Float => Usage::Float,
                Kind::Bool => Usage::Flag,
                Kind::Str => Usage::Text,
                Kind::Array => Usage::Array,
                Kind::Map => Usage::Map,
                _ => Usage::Object,
            };
            (1, usage, 7)
        }
        Op::Truth => (1, Usage::Flag, 1),
        Op::CallValue => (1, Usage::Function(operands.len() - 1), 6),
        Op::CallMethod(_, method) => {
            match (Receiver::String.own_row(method), Receiver::Array.own_row(method)) {
                (Some(row), Some(_)) if row.parameters.is_empty() => (1, Usage::Sized, 2),
                (Some(row), _) => {
                    (1 + row.takes().take_while(|&takes| takes == Takes::Text).count(), Usage::Text, 3)
                }
                (None, Some(_)) => (1, Usage::Array, 4),
                (None, None) if Receiver::Map.own_row(method).is_some() => (1, Usage::Map, 5),
                (None, None) if Receiver::Any.own_row(method).is_some() => return None,
                (None, None) => (1, Usage::Object, 6),
            }
        }
        Op::GetField(_) | Op::SetField(_) | Op::HasField(_) => (1, Usage::Object, 6),
        Op::Binary(op)
            if (op == BinaryOp::Add || op.is_comparison())
                && operands.iter().any(|it| survey.looks_like_text(it)) =>
        {
            (2, Usage::Text, 3)
        }
        _ => return None,
    })
}
