//! Works out what code does for each possible character, for the guards `CharTest`, `RunOf` and `RunUntil`.
//!
//! This is symbolic execution. Each path through the code carries the set of characters that take it, and
//! each test on the character splits that set.

mod choices;

use std::ops::{BitAnd, BitOr, Not};

use super::types::{Types, assigned_field};
use crate::{
    ir::{
        library::Method,
        op::{BinaryOp, Kind, Literal, Op, UnaryOp},
        steptree::{Expr, ExprKind, Node, Step, StepKind, VarId},
    },
    middle::loops::Survey,
    runtime::{Value, arithmetic},
};

/// The analysis gives up on code that has more paths, or takes more steps, than this.
const MAX_PATHS: usize = 160;
const MAX_WORK: usize = 5_000;

/// A set of the strings that reading one character can give.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Chars {
    ascii: u128,
    /// Stands for all the characters that are not ASCII.
    wide: bool,
    /// `""`, which is read past either end of a string.
    empty: bool,
}

impl Chars {
    const NONE: Chars = Chars { ascii: 0, wide: false, empty: false };
    const ALL: Chars = Chars { ascii: u128::MAX, wide: true, empty: true };
    const WIDE: Chars = Chars { wide: true, ..Chars::NONE };

    /// The ASCII characters, and `""`, that pass the test.
    fn passing(test: impl Fn(&str) -> bool) -> Chars {
        let passes = |&code: &u8| test(char::from(code).encode_utf8(&mut [0; 1]));
        Chars {
            ascii: (0..128).filter(passes).fold(0, |all, code| all | 1 << code),
            wide: false,
            empty: test(""),
        }
    }

    pub fn without_empty(self) -> Chars {
        Chars { empty: false, ..self }
    }

    /// The members, if they are all ASCII characters.
    pub fn as_text(self) -> Option<String> {
        let rests = std::iter::successors(Some(self.ascii), |rest| Some(rest & rest.wrapping_sub(1)));
        let members = rests.take_while(|&rest| rest != 0).map(|rest| char::from(rest.trailing_zeros() as u8));
        (!self.wide && !self.empty).then(|| members.collect())
    }
}

impl BitAnd for Chars {
    type Output = Chars;

    fn bitand(self, other: Chars) -> Chars {
        Chars {
            ascii: self.ascii & other.ascii,
            wide: self.wide & other.wide,
            empty: self.empty & other.empty,
        }
    }
}

impl BitOr for Chars {
    type Output = Chars;

    fn bitor(self, other: Chars) -> Chars {
        !(!self & !other)
    }
}

impl Not for Chars {
    type Output = Chars;

    fn not(self) -> Chars {
        Chars { ascii: !self.ascii, wide: !self.wide, empty: !self.empty }
    }
}

/// The characters for which a condition may hold, and those for which it may not. They can overlap.
#[derive(Clone, Copy)]
struct Split {
    yes: Chars,
    no: Chars,
}

impl Split {
    const UNKNOWN: Split = Split { yes: Chars::ALL, no: Chars::ALL };

    fn exactly(yes: Chars) -> Split {
        Split { yes, no: !yes }
    }

    fn constant(holds: bool) -> Split {
        Split::exactly(if holds { Chars::ALL } else { Chars::NONE })
    }

    /// Runs `test` on each ASCII character and on `""`. `for_wide` is the outcome for all other characters,
    /// if they share one.
    fn by(test: impl Fn(&str) -> bool, for_wide: Option<bool>) -> Split {
        let yes = Chars::passing(test);
        Split {
            yes: Chars { wide: for_wide != Some(false), ..yes },
            no: Chars { wide: for_wide != Some(true), ..!yes },
        }
    }

    fn flipped(self) -> Split {
        Split { yes: self.no, no: self.yes }
    }
}

/// What is known of a value.
#[derive(Clone, Copy)]
enum Known {
    Character,
    Literal(Literal),
    /// `text.indexOf(character)`
    IndexIn(&'static str),
    Test(Split),
    /// The first literal if the test holds, and the second if not.
    Choice(Split, Literal, Literal),
    Unknown,
}

/// One path through the code, and the characters that take it.
#[derive(Clone)]
struct Path<'a> {
    chars: Chars,
    /// The variables declared on the way; the latest entry counts.
    locals: Vec<(VarId, Known)>,
    /// The outcomes of the conditions met since anything was last assigned.
    outcomes: Vec<(&'a Expr, bool)>,
    /// How many statements of the expected effect this path has run.
    done: usize,
    /// The character expression may now give another character, because one of its variables was assigned.
    has_moved: bool,
}

pub struct Reader<'a> {
    character: &'a Expr,
    types: &'a Types,
    survey: &'a Survey,
    /// The characters for which the code may do something other than the expected effect.
    special: Chars,
    work: &'a mut usize,
}

impl<'a> Reader<'a> {
    pub fn new(character: &'a Expr, types: &'a Types, survey: &'a Survey, work: &'a mut usize) -> Self {
        Reader { character, types, survey, special: Chars::NONE, work }
    }

    fn start() -> Path<'a> {
        Path { chars: Chars::ALL, locals: Vec::new(), outcomes: Vec::new(), done: 0, has_moved: false }
    }

    /// The characters for which the test holds, if it is pure and depends on nothing else.
    pub fn passing(mut self, test: &Expr) -> Option<Chars> {
        let Split { yes, no } = self.split(test, Chars::ALL, &Reader::start());
        let overlap = yes & no;
        // An undecided non-ASCII case is harmless: `yes` then includes it, and `as_text` refuses the set.
        (self.special == Chars::NONE && (overlap == Chars::NONE || overlap == Chars::WIDE)).then_some(yes)
    }

    /// The characters for which the steps do `effect` and nothing else, and then end or `continue`.
    pub fn doing_only(mut self, steps: &'a [Step], effect: &[Step]) -> Chars {
        for path in self.block(steps, effect, vec![Reader::start()]) {
            self.finish(&path, effect);
        }
        !self.special
    }

    fn finish(&mut self, path: &Path, effect: &[Step]) {
        if path.done != effect.len() {
            self.special = self.special | path.chars;
        }
    }

    fn block(&mut self, steps: &'a [Step], effect: &[Step], mut paths: Vec<Path<'a>>) -> Vec<Path<'a>> {
        for step in steps {
            paths.retain(|path| path.chars & !self.special != Chars::NONE);
            if paths.len() > MAX_PATHS || *self.work > MAX_WORK {
                self.special = Chars::ALL;
                paths.clear();
            }
            if paths.is_empty() {
                break;
            }
            paths = self.step(step, effect, paths);
        }
        paths
    }

    fn step(&mut self, step: &'a Step, effect: &[Step], mut paths: Vec<Path<'a>>) -> Vec<Path<'a>> {
        match &step.kind {
            StepKind::Block(steps) => return self.block(steps, effect, paths),
            StepKind::If { condition, then, otherwise } => {
                let mut arms = [Vec::new(), Vec::new()];
                for path in paths {
                    let Split { yes, no } = self.split(condition, path.chars, &path);
                    for (holds, chars) in
                        [(true, yes), (false, no)].into_iter().filter(|arm| arm.1 != Chars::NONE)
                    {
                        let mut taken = Path { chars, ..path.clone() };
                        taken.outcomes.extend((yes & no != Chars::NONE).then_some((condition, holds)));
                        *self.work += taken.locals.len() + taken.outcomes.len();
                        arms[usize::from(!holds)].push(taken);
                    }
                }
                let [yes, no] = arms;
                paths = self.block(then, effect, yes);
                paths.append(&mut self.block(otherwise, effect, no));
            }
            StepKind::Continue => paths.drain(..).for_each(|path| self.finish(&path, effect)),
            _ => paths.iter_mut().for_each(|path| self.simple_step(step, effect, path)),
        }
        paths
    }

    fn simple_step(&mut self, step: &Step, effect: &[Step], path: &mut Path) {
        let moves = |variable| Node::Expr(self.character).any(&mut |node| node.reads().contains(variable));
        let is_local = |variable: &VarId| path.locals.iter().any(|(local, _)| local == variable);
        match (&step.kind, effect.get(path.done).map(|wanted| &wanted.kind)) {
            (StepKind::Local(variable, value) | StepKind::Assign(variable, value), _)
                if matches!(step.kind, StepKind::Local(..)) || is_local(variable) =>
            {
                path.has_moved |= moves(variable);
                let known = self.value(value, path.chars, path);
                path.locals.push((*variable, known));
            }
            (StepKind::Assign(variable, value), Some(StepKind::Assign(target, wanted)))
                if variable == target && self.is_alike(wanted, value, path) =>
            {
                path.has_moved |= moves(variable);
                path.done += 1;
            }
            (StepKind::Eval(value), Some(StepKind::Eval(wanted))) if self.is_alike(wanted, value, path) => {
                path.has_moved |= Node::Expr(value)
                    .any(&mut |node| matches!(node, Node::Step(_)) || assigned_field(node).is_some());
                path.done += 1;
            }
            _ => self.special = self.special | path.chars,
        }
        if path.has_moved || !matches!(step.kind, StepKind::Local(..)) {
            path.outcomes.clear();
        }
    }

    /// Whether `value` computes `wanted`. In `wanted`, the character expression means the character that was
    /// current when the iteration began.
    fn is_alike(&self, wanted: &Expr, value: &Expr, path: &Path) -> bool {
        if wanted.same_as(self.character) {
            return matches!(self.lookup(value, path), Some(Known::Character));
        }
        match (&wanted.kind, &value.kind) {
            (ExprKind::Op(Op::CallMethod(_, Method::INDEX_OF), ours), _)
                if let [text, sought] = &ours[..]
                    && let Some(text) = text.as_str()
                    && sought.same_as(self.character)
                    && let Some(known) = self.lookup(value, path) =>
            {
                is_index_in(text, known, path.chars)
            }
            (&ExprKind::Literal(ours), ExprKind::Var(_)) => {
                matches!(self.lookup(value, path), Some(Known::Literal(theirs)) if ours == theirs)
            }
            (ExprKind::Op(op, ours), ExprKind::Op(other, theirs))
                if op == other && ours.len() == theirs.len() =>
            {
                let commutes =
                    || *op == Op::Binary(BinaryOp::Add) && self.types.analyse(value).kind == Some(Kind::Int);
                let alike = |(ours, theirs)| self.is_alike(ours, theirs, path);
                ours.iter().zip(theirs).all(alike) || commutes() && ours.iter().rev().zip(theirs).all(alike)
            }
            _ => wanted.same_as(value),
        }
    }

    /// What is known without evaluating anything.
    fn lookup(&self, expr: &Expr, path: &Path) -> Option<Known> {
        match expr.kind {
            _ if !path.has_moved && expr.same_as(self.character) => Some(Known::Character),
            ExprKind::Literal(literal) => Some(Known::Literal(literal)),
            ExprKind::Var(variable) => match path.locals.iter().rfind(|&&(local, _)| local == variable) {
                Some(&(_, known)) => Some(known),
                None => Some(self.survey.constant(variable).map_or(Known::Unknown, Known::Literal)),
            },
            _ => expr.as_int().map(|value| Known::Literal(Literal::Int(value))),
        }
    }

    /// Splits `chars`, the characters that reach the condition, by its outcome.
    fn split(&mut self, condition: &Expr, chars: Chars, path: &Path) -> Split {
        let split = match self.value(condition, chars, path) {
            Known::Test(split) => split,
            Known::Literal(Literal::Bool(holds)) => Split::constant(holds),
            _ => Split::UNKNOWN,
        };
        Split { yes: split.yes & chars, no: split.no & chars }
    }

    fn value(&mut self, expr: &Expr, chars: Chars, path: &Path) -> Known {
        *self.work += 1;
        if *self.work > MAX_WORK {
            self.special = Chars::ALL;
            return Known::Unknown;
        }
        if let Some(known) = self.lookup(expr, path) {
            return known;
        }
        if let Some(&(_, holds)) = path.outcomes.iter().find(|(earlier, _)| earlier.same_as(expr)) {
            return Known::Test(Split::constant(holds));
        }
        if let Some(helper) = self.types.helpers.callee(expr) {
            return self.call(helper, expr, chars, path);
        }
        let split = match &expr.kind {
            ExprKind::If(parts) => return self.choice(parts, chars, path),
            ExprKind::And(sides) => {
                let left = self.split(&sides[0], chars, path);
                let right = self.split(&sides[1], left.yes, path);
                Split { yes: right.yes, no: left.no | right.no }
            }
            ExprKind::Or(sides) => {
                let left = self.split(&sides[0], chars, path);
                let right = self.split(&sides[1], left.no, path);
                Split { yes: left.yes | right.yes, no: right.no }
            }
            ExprKind::Op(Op::Unary(UnaryOp::Not), operands) => {
                self.split(&operands[0], chars, path).flipped()
            }
            _ => return self.operation(expr, chars, path).unwrap_or_else(|| self.opaque(expr, chars)),
        };
        Known::Test(split)
    }

    fn opaque(&mut self, expr: &Expr, chars: Chars) -> Known {
        *self.work += Node::Expr(expr).size();
        if self.types.analyse(expr).impurity.is_some() {
            self.special = self.special | chars;
        }
        Known::Unknown
    }

    /// The result of an operation, if what is known of its operands shows that it is pure.
    fn operation(&mut self, expr: &Expr, chars: Chars, path: &Path) -> Option<Known> {
        let ExprKind::Op(op, operands) = &expr.kind else { return None };
        let is_lookup = matches!(op, Op::CallMethod(_, Method::INDEX_OF | Method::FIND | Method::CONTAINS));
        if !is_lookup && !op.gives_bool() {
            return None;
        }
        let known: Vec<Known> = operands.iter().map(|operand| self.value(operand, chars, path)).collect();
        Some(Known::Test(match (*op, &known[..]) {
            (Op::Truth, &[Known::Test(split)]) => split,
            (Op::Truth, &[Known::Choice(split, yes, no)]) => {
                split.then([yes, no], |literal| arithmetic::truth(literal.into()).map(Split::constant))?
            }
            (Op::Truth, &[Known::Character]) => Split::exactly(Chars::ALL.without_empty()),
            (Op::Truth, &[Known::Literal(literal)]) => Split::constant(arithmetic::truth(literal.into())?),
            (Op::CallMethod(_, method), &[Known::Literal(Literal::Str(text)), Known::Character]) => {
                let index = Known::IndexIn(text.as_str());
                match method {
                    Method::CONTAINS => compare(BinaryOp::Ge, index, Known::Literal(Literal::Int(0)))?,
                    _ => return Some(index),
                }
            }
            (Op::Binary(op), &[left, right]) => {
                compare(op, left, right).or_else(|| compare(op.mirrored()?, right, left))?
            }
            _ => return None,
        }))
    }
}

/// Whether the value is `text.indexOf(character)` for each of `chars`.
fn is_index_in(text: &'static str, value: Known, chars: Chars) -> bool {
    match value {
        Known::IndexIn(other) => {
            chars & !Chars::passing(|it| text.find(it) == other.find(it)) == Chars::NONE
                && text.is_ascii()
                && other.is_ascii()
        }
        Known::Literal(Literal::Int(_)) => compare(BinaryOp::Eq, Known::IndexIn(text), value)
            .is_some_and(|split| chars & split.no == Chars::NONE),
        _ => false,
    }
}

fn compare(op: BinaryOp, left: Known, right: Known) -> Option<Split> {
    let Known::Literal(literal) = right else { return None };
    let holds = |order: std::cmp::Ordering| match op {
        BinaryOp::Eq => order.is_eq(),
        BinaryOp::Ne => order.is_ne(),
        BinaryOp::Lt => order.is_lt(),
        BinaryOp::Le => order.is_le(),
        BinaryOp::Gt => order.is_gt(),
        _ => order.is_ge(),
    };
    let is_equality = matches!(op, BinaryOp::Eq | BinaryOp::Ne);
    Some(match (left, literal) {
        (Known::Character, Literal::Str(text)) => match text.as_str().as_bytes() {
            &[code] if is_equality => {
                let equal = Split::exactly(Chars { ascii: 1 << code, ..Chars::NONE });
                if op == BinaryOp::Eq { equal } else { equal.flipped() }
            }
            bytes => {
                let for_wide =
                    bytes.first().is_none_or(u8::is_ascii).then(|| holds(std::cmp::Ordering::Greater));
                Split::by(|character| holds(character.cmp(text.as_str())), for_wide)
            }
        },
        (Known::Character, _) if is_equality => Split::constant(op == BinaryOp::Ne),
        (Known::IndexIn(text), Literal::Int(bound)) if text.is_ascii() => {
            let index = |character: &str| text.find(character).map_or(-1, |index| index as i64);
            Split::by(|character| holds(index(character).cmp(&bound)), Some(holds((-1).cmp(&bound))))
        }
        (Known::Test(split), _) => {
            compare(op, Known::Choice(split, Literal::Bool(true), Literal::Bool(false)), right)?
        }
        (Known::Choice(split, yes, no), _) => {
            split.then([yes, no], |it| compare(op, Known::Literal(it), right))?
        }
        (Known::Literal(Literal::Int(own)), Literal::Int(other)) => Split::constant(holds(own.cmp(&other))),
        (Known::Literal(own), _) if is_equality => Split::constant(
            arithmetic::equals(Value::from(own), Value::from(literal)) == (op == BinaryOp::Eq),
        ),
        _ => return None,
    })
}
