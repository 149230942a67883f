//! Values for an example's free variables: mostly of the kind that their uses suggest, sometimes anything.

use std::{cmp::max_by_key, fmt};

use index_vec::{IndexVec, index_vec};

use crate::{
    base::source::Span,
    ir::{
        library::{Receiver, Takes},
        op::{BinaryOp, Kind, Literal, Op},
        steptree::{Expr, ExprKind, Function, Node, VarId},
    },
    middle::loops::Survey,
};

const EXTREMES: [i64; 9] =
    [i64::MAX, i64::MAX, i64::MAX - 1, i64::MAX - 2, i64::MAX - 3, i64::MIN, i64::MIN + 1, 1 << 62, 0];
const FLOATS: [f64; 8] = [f64::NAN, f64::NAN, 0.0, 0.1, 0.5, 1.0, 2.5, 1e17];
const OTHER_CHARACTERS: [&str; 8] = ["a", "x", "0", " ", "é", "語", "😀", "\n"];

#[derive(Clone)]
pub enum Input {
    Plain(Literal),
    Array(Vec<Literal>),
    /// With the keys 0, 1 and so on.
    Map(Vec<Literal>),
    /// A box that logs its calls and gives these answers in turn.
    Probe(Vec<Literal>),
    /// The same, as a function of so many parameters.
    Function(usize, Vec<Literal>),
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let list = |items: &[Literal]| items.iter().map(Literal::to_string).collect::<Vec<_>>().join(", ");
        match self {
            Input::Plain(literal) => literal.fmt(f),
            Input::Array(elements) => write!(f, "[{}]", list(elements)),
            Input::Map(values) => write!(f, "a map from 0, 1… to {}", list(values)),
            Input::Probe(answers) => write!(f, "a box that answers {}", list(answers)),
            Input::Function(_, answers) => write!(f, "a function that answers {}", list(answers)),
        }
    }
}

#[derive(Clone, Copy)]
enum Usage {
    Number,
    Flag,
    Sized,
    Text,
    Array,
    Object,
    Function(usize),
    Assumed(Kind),
}

impl Usage {
    /// How much a use of this kind says about a variable.
    fn weight(self) -> u8 {
        match self {
            Usage::Number => 0,
            Usage::Flag => 1,
            Usage::Sized => 2,
            Usage::Text => 3,
            Usage::Array => 4,
            Usage::Object | Usage::Function(_) => 5,
            Usage::Assumed(_) => 6,
        }
    }
}

pub struct Generator {
    /// One for each parameter; the first is `me`.
    usages: Vec<Usage>,
    pieces: Vec<String>,
    numbers: Vec<i64>,
    state: u64,
}

impl Generator {
    /// Takes the example before and after its rewrite, so that the tests of assumptions count as uses.
    pub fn new(functions: [&Function; 2]) -> Generator {
        let mut usages: IndexVec<VarId, _> = index_vec![Usage::Number; functions[1].variables.len()];
        let (mut pieces, mut numbers) = (Vec::new(), vec![1]);
        for (side, function) in functions.into_iter().enumerate() {
            let survey = Survey::of(function);
            function.root().walk(&mut |node| {
                let Node::Expr(expr) = node else { return };
                uses(expr, &survey, |variable, usage| {
                    usages[variable] = max_by_key(usage, usages[variable], |usage| usage.weight())
                });
                numbers.extend(expr.as_int());
                // What the check itself has added stands nowhere.
                if let Some(text) = expr.as_str().filter(|_| side == 0 && expr.span != Span::NONE) {
                    pieces.extend(text.chars().map(String::from).chain([text.to_owned()]));
                }
            });
        }
        let mut usages: Vec<Usage> =
            functions[0].parameters.iter().map(|&parameter| usages[parameter]).collect();
        usages[0] = Usage::Object;
        Generator { usages, pieces, numbers, state: 0 }
    }

    pub fn generate(&mut self) -> Vec<Input> {
        let (extreme, odd_one) = (self.chance(8), self.chance(30).then(|| self.below(self.usages.len())));
        let mut inputs: Vec<Option<Input>> = vec![None; self.usages.len()];
        let is_numeric = |usage| matches!(usage, Usage::Number | Usage::Assumed(Kind::Int));
        // Numbers come last, so that they can be the lengths of the rest.
        let mut order: Vec<_> = self.usages.iter().copied().enumerate().collect();
        order.sort_by_key(|&(_, usage)| is_numeric(usage));
        let mut lengths = vec![];
        for (index, usage) in order {
            let input = match usage {
                _ if index > 0 && (odd_one == Some(index) || self.chance(2)) => self.anything(),
                _ if is_numeric(usage) && extreme && self.chance(65) => {
                    Input::Plain(Literal::Int(self.pick(&EXTREMES)))
                }
                Usage::Number | Usage::Assumed(Kind::Int) => {
                    Input::Plain(Literal::Int(self.integer(&lengths)))
                }
                Usage::Assumed(Kind::Float) => Input::Plain(Literal::float(self.pick(&FLOATS))),
                Usage::Assumed(Kind::Map) => Input::Map(self.elements(0)),
                Usage::Flag | Usage::Assumed(Kind::Bool) => Input::Plain(Literal::Bool(self.chance(50))),
                Usage::Sized if self.chance(50) => Input::Array(self.elements(0)),
                Usage::Sized | Usage::Text | Usage::Assumed(Kind::Str) => Input::Plain(self.text()),
                Usage::Array | Usage::Assumed(_) => Input::Array(self.elements(0)),
                Usage::Object => Input::Probe(self.answers()),
                Usage::Function(arity) => Input::Function(arity, self.answers()),
            };
            match &input {
                Input::Plain(Literal::Str(text)) => lengths.push(text.as_str().chars().count() as i64),
                Input::Array(elements) | Input::Map(elements) => lengths.push(elements.len() as i64),
                _ => {}
            }
            inputs[index] = Some(input);
        }
        inputs.into_iter().flatten().collect()
    }

    /// SplitMix64, so that a check gives the same result every time.
    fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.state ^ self.state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        (mixed ^ mixed >> 31) as usize % bound
    }

    fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn integer(&mut self, lengths: &[i64]) -> i64 {
        match self.below(100) {
            0..30 => 0,
            30..55 if !lengths.is_empty() => self.pick(lengths),
            55..65 => {
                let index = self.below(self.numbers.len());
                self.numbers[index].wrapping_add(self.pick(&[-1, 0, 1]))
            }
            _ => self.below(13) as i64 - 2,
        }
    }

    fn piece(&mut self) -> String {
        if self.pieces.is_empty() || self.chance(25) {
            return self.pick(&OTHER_CHARACTERS).to_owned();
        }
        let index = self.below(self.pieces.len());
        let piece = self.pieces[index].clone();
        // A neighbour lies just inside or outside a range.
        match *piece.as_bytes() {
            [code @ 1..127] if self.chance(15) => char::from(self.pick(&[code - 1, code + 1])).into(),
            _ => piece,
        }
    }

    fn text(&mut self) -> Literal {
        let count = self.pick(&[0, 1, 1, 1, 2, 3, 4, 5, 6, 8]);
        let (mut text, mut piece) = (String::new(), self.piece());
        for _ in 0..count {
            text += &piece;
            if self.chance(65) {
                piece = self.piece();
            }
        }
        Literal::string(&text)
    }

    fn elements(&mut self, at_least: usize) -> Vec<Literal> {
        let (count, are_numbers) = (at_least + self.below(6), self.chance(70));
        let element = |_| match are_numbers {
            _ if self.chance(4) => self.oddity(),
            true => Literal::Int(self.integer(&[])),
            false => Literal::string(&self.piece()),
        };
        (0..count).map(element).collect()
    }

    fn answers(&mut self) -> Vec<Literal> {
        match self.chance(30) {
            true => (0..=self.below(4)).map(|_| Literal::Bool(self.chance(65))).collect(),
            false => self.elements(1),
        }
    }

    fn oddity(&mut self) -> Literal {
        let extreme = Literal::Int(self.pick(&EXTREMES));
        let (float, flag) = (Literal::float(self.pick(&FLOATS)), Literal::Bool(self.chance(50)));
        self.pick(&[Literal::Null, Literal::Null, float, float, flag, extreme, Literal::string("")])
    }

    fn anything(&mut self) -> Input {
        match self.below(10) {
            0..4 => Input::Plain(self.oddity()),
            4..7 => Input::Probe(self.answers()),
            7 => Input::Plain(self.text()),
            8 => Input::Plain(Literal::Int(self.integer(&[]))),
            _ => Input::Array(self.elements(0)),
        }
    }
}

/// Tells `note` what this one node suggests about the variables that are its operands.
fn uses(expr: &Expr, survey: &Survey, mut note: impl FnMut(VarId, Usage)) {
    let ExprKind::Op(op, operands) = &expr.kind else { return };
    let (indices, usage) = match *op {
        Op::HasKind(kind) => (0..1, Usage::Assumed(kind)),
        Op::Truth => (0..1, Usage::Flag),
        Op::CallValue => (0..1, Usage::Function(operands.len() - 1)),
        Op::CallMethod(_, method) => {
            match (Receiver::String.own_row(method), Receiver::Array.own_row(method)) {
                (Some(row), Some(_)) if row.parameters.is_empty() => (0..1, Usage::Sized),
                (Some(row), _) => {
                    (0..1 + row.takes().take_while(|&takes| takes == Takes::Text).count(), Usage::Text)
                }
                (None, Some(_)) => (0..1, Usage::Array),
                (None, None) => (0..1, Usage::Object),
            }
        }
        Op::GetField(_) | Op::SetField(_) => (0..1, Usage::Object),
        Op::Binary(op)
            if (op == BinaryOp::Add || op.is_comparison())
                && operands.iter().any(|it| survey.looks_like_text(it)) =>
        {
            (0..2, Usage::Text)
        }
        _ => return,
    };
    indices.filter_map(|index| operands.get(index)?.as_var()).for_each(|variable| note(variable, usage));
}
