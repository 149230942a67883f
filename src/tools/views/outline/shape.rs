//! A function reduced to its structure: statements, choices and loops, each with its text.

use super::Quotes;
use crate::{
    base::source::{SourceMap, Span},
    ir::{
        op::{Literal, Op},
        steptree::{
            Expr, ExprKind, Function, Match, Node, Pattern, Step, StepKind, Try, VarId, print::Printer,
        },
    },
};

pub struct Text {
    pub text: String,
    pub span: Span,
}

pub enum Shape {
    Plain(Text),
    Jump(Text, Jump),
    Choice(Choice),
    Loop(Loop),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Jump {
    Break,
    Continue,
    /// `return` or `throw`.
    Leave,
}

/// A whole chain of `else if`, a `match`, or a block with its handlers.
pub struct Choice {
    /// What stands before the arms, such as `match x`. An `if` has only arms.
    pub head: Option<Text>,
    pub arms: Vec<Arm>,
    /// Whether one of the arms is always taken.
    pub is_exhaustive: bool,
}

pub struct Arm {
    pub kind: ArmKind,
    /// `else if x < 0`, `"a" | "b" =>` or `catch`.
    pub text: Text,
    pub body: Vec<Shape>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ArmKind {
    If,
    Else,
    /// An arm of a `match`, or a handler.
    Case,
    /// A `cleanup` or `fini` block. It runs on every way out, so the outline draws it to one side.
    Aside,
}

pub struct Loop {
    /// Its span identifies the source loop.
    pub head: Text,
    pub is_endless: bool,
    pub body: Vec<Shape>,
}

pub struct Reader<'a> {
    pub function: &'a Function,
    /// Set for a method that the source declares.
    pub method_name: Option<Span>,
    /// Unset for a lambda, which may itself stand in a clause.
    pub is_declared: bool,
    pub printer: Printer<'a>,
    /// What is not found here is printed from the tree.
    pub quotes: &'a Quotes,
    pub sources: &'a SourceMap,
}

impl Reader<'_> {
    pub fn block(&self, steps: &[Step]) -> Vec<Shape> {
        let mut shapes = Vec::new();
        steps.iter().for_each(|step| self.step(step, &mut shapes));
        shapes
    }

    fn step(&self, step: &Step, shapes: &mut Vec<Shape>) {
        let word = |text: &str| Text { text: text.into(), span: step.span };
        // The steps that tell when to test a box's invariants have the place of the method's name.
        let is_added = Some(step.span) == self.method_name;
        match &step.kind {
            StepKind::Block(steps) => steps.iter().for_each(|step| self.step(step, shapes)),
            StepKind::Ensure(ensure) => {
                let arms = vec![Arm {
                    kind: ArmKind::Aside,
                    text: word("on return"),
                    body: self.block(&ensure.checks),
                }];
                if !arms[0].body.is_empty() {
                    shapes.push(Shape::Choice(Choice {
                        head: Some(word("contract")),
                        arms,
                        is_exhaustive: false,
                    }));
                }
                shapes.extend(self.block(&ensure.body));
            }
            StepKind::Try(guarded) if is_added => shapes.extend(self.block(&guarded.body)),
            _ if is_added => {}
            _ if let Some(span) = self.quotes.clause(step.span).filter(|_| self.is_declared) => {
                if !matches!(shapes.last(), Some(Shape::Plain(last)) if last.span == span) {
                    shapes.push(Shape::Plain(Text { text: self.quotes.text(span, self.sources), span }));
                }
            }
            StepKind::Eval(Expr { kind: ExprKind::Block(_, value), .. })
                if let (Some(head), ExprKind::Match(selection)) =
                    (self.quote(self.quotes.test_head(step.span)), &value.kind) =>
            {
                let arms = [(ArmKind::If, &*head), (ArmKind::Else, "else")].into_iter().zip(&selection.arms);
                let arms = arms.map(|((kind, text), arm)| Arm {
                    kind,
                    text: word(text),
                    body: self.value(&arm.value),
                });
                shapes.push(Shape::Choice(Choice { head: None, arms: arms.collect(), is_exhaustive: true }));
            }
            StepKind::If { .. } => self.chain(step, shapes),
            StepKind::Local(variable, value) if self.is_temporary(*variable) && is_null(value) => {}
            StepKind::Loop { condition, body } => {
                let head = self.quote(self.quotes.loop_head(step.span));
                let head = word(&head.unwrap_or_else(|| format!("loop({})", self.printer.expr(condition))));
                let mut inside = self.inside(condition);
                inside.extend(self.block(body));
                shapes.push(Shape::Loop(Loop {
                    head,
                    is_endless: condition.as_bool() == Some(true),
                    body: inside,
                }));
            }
            StepKind::Range(range) => {
                shapes.extend([&range.from, &range.to].into_iter().flat_map(|bound| self.inside(bound)));
                let head =
                    word(&self.quote(self.quotes.loop_head(step.span)).unwrap_or_else(|| "loop".into()));
                shapes.push(Shape::Loop(Loop { head, is_endless: false, body: self.block(&range.body) }));
            }
            StepKind::Guard(guard) => {
                shapes.extend(self.inside(&guard.subject));
                let head = self.quote(self.quotes.test_head(step.span)).unwrap_or_else(|| "guard".into());
                let arms = vec![Arm {
                    kind: ArmKind::If,
                    text: word(&format!("{head} else")),
                    body: self.block(&guard.otherwise),
                }];
                shapes.push(Shape::Choice(Choice { head: None, arms, is_exhaustive: false }));
            }
            StepKind::Break => shapes.push(Shape::Jump(word("break"), Jump::Break)),
            StepKind::Continue => shapes.push(Shape::Jump(word("continue"), Jump::Continue)),
            StepKind::Try(guarded) => shapes.push(Shape::Choice(self.handlers(guarded, step.span))),
            StepKind::Fini(steps) => {
                let arms =
                    vec![Arm { kind: ArmKind::Aside, text: word("on the way out"), body: self.block(steps) }];
                shapes.push(Shape::Choice(Choice { head: Some(word("fini")), arms, is_exhaustive: false }));
            }
            StepKind::Local(_, value)
            | StepKind::Assign(_, value)
            | StepKind::Update { value, .. }
            | StepKind::Eval(value)
            | StepKind::Return(value) => self.simple(step, value, shapes),
        }
    }

    fn simple(&self, step: &Step, value: &Expr, shapes: &mut Vec<Shape>) {
        let statement = self.quotes.statement(step.span);
        let span = statement.unwrap_or(step.span);
        // `local a, b` is one statement, but several steps.
        let is_repeated =
            statement.is_some() && matches!(shapes.last(), Some(Shape::Plain(last)) if last.span == span);
        let text = self.quote(statement).unwrap_or_else(|| self.printer.steps(std::slice::from_ref(step)));
        let leaves =
            matches!(step.kind, StepKind::Return(_)) || matches!(value.kind, ExprKind::Op(Op::Throw, _));
        if let ExprKind::Match(selection) = &value.kind {
            let head = text.split_once(" {").map_or(text.as_str(), |(head, _)| head);
            shapes.push(Shape::Choice(self.selection(selection, Text { text: head.into(), span }, leaves)));
            return;
        }
        let inside = self.inside(value);
        let is_plain = inside.is_empty();
        shapes.extend(inside);
        if leaves {
            shapes.push(Shape::Jump(Text { text, span }, Jump::Leave));
        } else if !(is_repeated && is_plain) {
            shapes.push(Shape::Plain(Text { text, span }));
        }
    }

    /// An `if`, with all its `else if`.
    fn chain(&self, first: &Step, shapes: &mut Vec<Shape>) {
        let (mut arms, mut rest) = (Vec::new(), std::slice::from_ref(first));
        while let [Step { kind: StepKind::If { condition, then, otherwise }, span }] = rest {
            shapes.extend(self.inside(condition));
            let test =
                self.quote(self.quotes.condition(*span)).unwrap_or_else(|| self.printer.expr(condition));
            let text = format!("{} {test}", if arms.is_empty() { "if" } else { "else if" });
            arms.push(Arm { kind: ArmKind::If, text: Text { text, span: *span }, body: self.block(then) });
            rest = otherwise;
        }
        if !rest.is_empty() {
            let text = Text { text: "else".into(), span: Span::NONE };
            arms.push(Arm { kind: ArmKind::Else, text, body: self.block(rest) });
        }
        shapes.push(Shape::Choice(Choice { head: None, arms, is_exhaustive: !rest.is_empty() }));
    }

    /// `leaves` is set if the function returns the value of the arms.
    fn selection(&self, selection: &Match, head: Text, leaves: bool) -> Choice {
        let mut choice = Choice { head: Some(head), arms: Vec::new(), is_exhaustive: false };
        for arm in &selection.arms {
            let mut text = self.printer.pattern(&arm.pattern);
            text.extend(arm.guard.iter().map(|guard| format!(" if {}", self.printer.expr(guard))));
            choice.is_exhaustive |= matches!(arm.pattern, Pattern::Any) && arm.guard.is_none();
            let mut body = self.value(&arm.value);
            if leaves {
                let result = match body.pop_if(|last| matches!(last, Shape::Plain(_))) {
                    Some(Shape::Plain(result)) => result,
                    _ => Text { text: "return".into(), span: Span::NONE },
                };
                body.push(Shape::Jump(result, Jump::Leave));
            }
            let text = Text { text: text + " =>", span: arm.value.span };
            choice.arms.push(Arm { kind: ArmKind::Case, text, body });
        }
        choice.is_exhaustive |= leaves;
        choice
    }

    fn handlers(&self, guarded: &Try, span: Span) -> Choice {
        let arm = |kind, text: String, steps| Arm {
            kind,
            text: Text { text, span: Span::NONE },
            body: self.block(steps),
        };
        let mut arms = vec![arm(ArmKind::Case, "body".into(), &guarded.body)];
        for catch in &guarded.catches {
            let text = catch.type_name.map_or("catch".into(), |name| format!("catch {name}"));
            arms.push(arm(ArmKind::Case, text, &catch.body));
        }
        arms.extend(guarded.cleanup.iter().map(|steps| arm(ArmKind::Aside, "cleanup".into(), steps)));
        Choice { head: Some(Text { text: "try".into(), span }), arms, is_exhaustive: true }
    }

    /// An expression that stands for a block, as in the arm of a `match`.
    fn value(&self, expr: &Expr) -> Vec<Shape> {
        if let ExprKind::Block(steps, value) = &expr.kind {
            let mut shapes = self.block(steps);
            if !is_null(value) && !value.as_var().is_some_and(|result| self.is_temporary(result)) {
                shapes.extend(self.value(value));
            }
            return shapes;
        }
        let mut shapes = self.inside(expr);
        shapes.push(Shape::Plain(Text { text: self.printer.expr(expr), span: expr.span }));
        shapes
    }

    /// The loops and jumps within an expression, which would otherwise hide in its text.
    fn inside(&self, expr: &Expr) -> Vec<Shape> {
        let mut is_flow = |node: Node| {
            matches!(
                node,
                Node::Step(Step { kind: StepKind::Break | StepKind::Continue | StepKind::Return(_), .. })
            ) || node.is_loop()
        };
        let mut shapes = Vec::new();
        if Node::Expr(expr).any(&mut is_flow) {
            self.flow_in(expr, &mut shapes);
        }
        shapes
    }

    fn flow_in(&self, expr: &Expr, shapes: &mut Vec<Shape>) {
        let text = |text: String| Text { text, span: expr.span };
        let test = |condition, negation, value| {
            let text = text(format!("if {negation}({})", self.printer.expr(condition)));
            Arm { kind: ArmKind::If, text, body: self.value(value) }
        };
        let (first, arms) = match &expr.kind {
            ExprKind::Block(steps, value) => {
                shapes.extend(self.block(steps));
                return shapes.extend(self.inside(value));
            }
            ExprKind::Match(selection) => {
                shapes.extend(self.inside(&selection.subject));
                let head = text(format!("match {}", self.printer.expr(&selection.subject)));
                return shapes.push(Shape::Choice(self.selection(selection, head, false)));
            }
            ExprKind::If(parts) => {
                let otherwise =
                    Arm { kind: ArmKind::Else, text: text("else".into()), body: self.value(&parts[2]) };
                (&parts[0], vec![test(&parts[0], "", &parts[1]), otherwise])
            }
            ExprKind::And(sides) => (&sides[0], vec![test(&sides[0], "", &sides[1])]),
            ExprKind::Or(sides) => (&sides[0], vec![test(&sides[0], "!", &sides[1])]),
            ExprKind::Coalesce(sides) => (&sides[0], vec![test(&sides[0], "null == ", &sides[1])]),
            ExprKind::Op(_, operands) => {
                return shapes.extend(operands.iter().flat_map(|it| self.inside(it)));
            }
            ExprKind::Literal(_) | ExprKind::Var(_) | ExprKind::Lambda(..) => return,
        };
        shapes.extend(self.inside(first));
        shapes.push(Shape::Choice(Choice { head: None, is_exhaustive: arms.len() == 2, arms }));
    }

    /// A block that is used as a value may pass it through a variable that the source does not have.
    fn is_temporary(&self, variable: VarId) -> bool {
        self.function.variables[variable].name.as_str().is_empty()
    }

    fn quote(&self, span: Option<Span>) -> Option<String> {
        span.map(|span| self.quotes.text(span, self.sources))
    }
}

fn is_null(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Literal(Literal::Null))
}

impl Shape {
    fn children(&self) -> impl Iterator<Item = &Shape> {
        let (arms, body): (&[Arm], &[Shape]) = match self {
            Shape::Plain(_) | Shape::Jump(..) => (&[], &[]),
            Shape::Choice(choice) => (&choice.arms, &[]),
            Shape::Loop(repeated) => (&[], &repeated.body),
        };
        arms.iter().flat_map(|arm| &arm.body).chain(body)
    }

    /// Whether this shape or one inside it passes the test.
    pub fn any(&self, test: &impl Fn(&Shape) -> bool) -> bool {
        test(self) || self.children().any(|child| child.any(test))
    }

    /// How many statements it has, counting itself.
    pub fn size(&self) -> usize {
        1 + self.children().map(Shape::size).sum::<usize>()
    }

    pub fn has_loop(&self) -> bool {
        self.any(&|shape| matches!(shape, Shape::Loop(_)))
    }

    pub fn has_any_jump(&self) -> bool {
        self.any(&|shape| matches!(shape, Shape::Jump(..)))
    }

    pub fn has_jump(&self, wanted: Jump) -> bool {
        self.any(&|shape| matches!(shape, Shape::Jump(_, jump) if *jump == wanted))
    }

    /// Whether the next statement can be reached. A loop counts as ending.
    pub fn falls_through(&self) -> bool {
        match self {
            Shape::Plain(_) | Shape::Loop(_) => true,
            Shape::Jump(..) => false,
            Shape::Choice(Choice { arms, is_exhaustive, .. }) => {
                let goes_on =
                    |arm: &Arm| arm.kind != ArmKind::Aside && arm.body.iter().all(Shape::falls_through);
                !is_exhaustive || arms.iter().any(goes_on)
            }
        }
    }
}
