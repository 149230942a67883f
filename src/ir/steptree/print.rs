//! The text form of StepTree, as close to source as the tree allows.
//!
//! The second variable called `x` is `x'2`, and a temporary is `%1`. [`Op::Truth`] is not shown.

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::{Catch, Expr, ExprKind, Function, Match, Pattern, Step, StepKind, VarId, Variable};
use crate::{
    base::{
        listing::{Class, Line},
        source::Span,
        symbol::Symbol,
    },
    ir::{
        declarations::{BoxId, Declarations, FunctionId},
        library::{Builtin, SystemBox},
        op::{Infix, Literal, Op},
    },
};

/// Gives the comment to put above an `if` or a loop. It may have several lines.
pub type Comments<'a> = &'a dyn Fn(&Step) -> Option<String>;

/// Prints parts of one function.
pub struct Printer<'a> {
    declarations: &'a Declarations,
    names: IndexVec<VarId, String>,
}

impl<'a> Printer<'a> {
    pub fn new(variables: &IndexVec<VarId, Variable>, declarations: &'a Declarations) -> Self {
        let mut seen = FxHashMap::default();
        let names = variables.iter().map(|variable| {
            let count = seen.entry(variable.name).or_insert(0);
            *count += 1;
            match (variable.name.as_str(), *count) {
                ("", count) => format!("%{count}"),
                (name, 1) => name.to_owned(),
                (name, count) => format!("{name}'{count}"),
            }
        });
        Printer { declarations, names: names.collect() }
    }

    /// Shows each name as it is, even one that several variables have.
    pub fn verbatim(variables: &IndexVec<VarId, Variable>, declarations: &'a Declarations) -> Self {
        Printer { declarations, names: variables.iter().map(|variable| variable.name.to_string()).collect() }
    }

    pub fn name(&self, variable: VarId) -> &str {
        &self.names[variable]
    }

    pub fn lines(&self, function: &Function, comments: Comments) -> Vec<Line> {
        let mut out = self.writer(Some(0), comments);
        out.line.span = self.declarations.functions.get(function.id).map_or(Span::NONE, |it| it.span);
        out.put(&["function ", out.function_name(function.id), "("]);
        out.variables(&function.parameters);
        out.put(&[") "]);
        if !function.captures.is_empty() {
            out.put(&["captures("]);
            out.variables(&function.captures);
            out.put(&[") "]);
        }
        out.block(&function.body, None);
        out.new_line();
        out.finished
    }

    /// On one line.
    pub fn expr(&self, expr: &Expr) -> String {
        let mut out = self.writer(None, &|_| None);
        out.expr(expr, LOOSEST);
        out.line.text().into()
    }

    /// On one line, without braces around them.
    pub fn steps(&self, steps: &[Step]) -> String {
        let mut out = self.writer(None, &|_| None);
        out.separated(steps, "; ", Writer::step);
        out.line.text().into()
    }

    pub fn pattern(&self, pattern: &Pattern) -> String {
        let variants = match pattern {
            Pattern::Any => return "_".into(),
            Pattern::Literals(literals) => {
                return Vec::from_iter(literals.iter().map(Literal::to_string)).join(" | ");
            }
            Pattern::Type(name, bound) => return format!("{name}({})", self.name(*bound)),
            Pattern::Variants(variants) => variants,
        };
        let boxes = variants.boxes.iter().map(|&of| self.declarations.boxes[of].name);
        let names =
            Vec::from_iter(boxes.chain(variants.types.iter().copied()).map(Symbol::as_str)).join(" | ");
        let binding = |&(bound, field): &(VarId, Symbol)| {
            format!("{}: {}", field.as_str().trim_matches(['<', '>']), self.name(bound))
        };
        match Vec::from_iter(variants.bindings.iter().map(binding)).join(", ") {
            bindings if bindings.is_empty() => names,
            bindings => format!("{names} {{ {bindings} }}"),
        }
    }

    fn writer<'w>(&'w self, depth: Option<usize>, comments: Comments<'w>) -> Writer<'w> {
        Writer { printer: self, comments, depth, line: Line::new(0), finished: Vec::new() }
    }
}

const POSTFIX: u8 = Infix::POSTFIX_LEVEL;
const PREFIX: u8 = Infix::PREFIX_LEVEL;
const LOOSEST: u8 = Infix::LOOSEST_LEVEL;

fn level(expr: &Expr) -> u8 {
    match &expr.kind {
        ExprKind::Op(Op::Truth, operands) => operands.first().map_or(POSTFIX, level),
        ExprKind::Op(Op::Unary(_), _) => PREFIX,
        ExprKind::Op(Op::Binary(op), _) => Infix::Binary(*op).level(),
        ExprKind::And(_) => Infix::And.level(),
        ExprKind::Or(_) => Infix::Or.level(),
        ExprKind::Coalesce(_) => Infix::Coalesce.level(),
        ExprKind::If(_) | ExprKind::Op(Op::SetField(_) | Op::Throw, _) => LOOSEST,
        _ => POSTFIX,
    }
}

struct Writer<'a> {
    printer: &'a Printer<'a>,
    comments: Comments<'a>,
    /// The indentation; `None` keeps everything on one line.
    depth: Option<usize>,
    line: Line,
    finished: Vec<Line>,
}

impl Writer<'_> {
    fn put(&mut self, pieces: &[&str]) {
        pieces.iter().for_each(|piece| _ = self.line.plain(piece));
    }

    fn separated<T>(&mut self, items: &[T], separator: &str, mut write: impl FnMut(&mut Self, &T)) {
        for (index, item) in items.iter().enumerate() {
            if index > 0 {
                self.put(&[separator]);
            }
            write(self, item);
        }
    }

    fn variable(&mut self, variable: VarId) {
        self.line.push(Class::Value, self.printer.name(variable));
    }

    fn variables(&mut self, variables: &[VarId]) {
        self.separated(variables, ", ", |out, &variable| out.variable(variable));
    }

    fn function_name(&self, id: FunctionId) -> &'static str {
        self.printer.declarations.functions.get(id).map_or("?", |signature| signature.name.as_str())
    }

    fn box_name(&self, id: BoxId) -> &'static str {
        self.printer.declarations.boxes.get(id).map_or("?", |declared| declared.name.as_str())
    }

    fn new_line(&mut self) {
        match self.depth {
            Some(depth) => self.finished.push(std::mem::replace(&mut self.line, Line::new(depth))),
            None => self.put(&[" "]),
        }
    }

    /// Writes `count` items between braces, one a line.
    fn braced(&mut self, count: usize, mut write: impl FnMut(&mut Self, usize)) {
        self.put(&["{"]);
        self.depth = self.depth.map(|depth| depth + 1);
        for index in 0..count {
            if index > 0 && self.depth.is_none() {
                self.put(&[";"]);
            }
            self.new_line();
            write(self, index);
        }
        self.depth = self.depth.map(|depth| depth - 1);
        if count > 0 {
            self.new_line();
        }
        self.put(&["}"]);
    }

    fn block(&mut self, steps: &[Step], value: Option<&Expr>) {
        self.braced(steps.len() + usize::from(value.is_some()), |out, index| match steps.get(index) {
            Some(step) => {
                for line in out.comment(step).iter().flat_map(|comment| comment.lines()) {
                    out.line.push(Class::Remark, format_args!("// {line}"));
                    out.new_line();
                }
                out.step(step);
            }
            None => value.into_iter().for_each(|value| out.expr(value, LOOSEST)),
        });
    }

    fn comment(&self, step: &Step) -> Option<String> {
        matches!(step.kind, StepKind::If { .. } | StepKind::Loop { .. }).then(|| (self.comments)(step))?
    }

    fn step(&mut self, step: &Step) {
        self.line.span = step.span;
        match &step.kind {
            StepKind::Local(variable, value) => {
                self.put(&["local "]);
                self.assignment(*variable, value);
            }
            StepKind::Assign(variable, value) => self.assignment(*variable, value),
            StepKind::Update { target, op, value } => {
                self.expr(target, POSTFIX);
                self.led_by(&[" ", op.symbol(), "= "], value);
            }
            StepKind::Eval(value) => self.expr(value, LOOSEST),
            StepKind::Block(steps) => self.block(steps, None),
            StepKind::If { condition, then, otherwise } => self.branch(condition, then, otherwise),
            StepKind::Loop { condition, body } => {
                self.led_by(&["loop("], condition);
                self.put(&[") "]);
                self.block(body, None);
            }
            StepKind::Break => self.put(&["break"]),
            StepKind::Continue => self.put(&["continue"]),
            StepKind::Return(value) => self.led_by(&["return "], value),
            StepKind::Try(guarded) => {
                self.put(&["try "]);
                self.block(&guarded.body, None);
                guarded.catches.iter().for_each(|catch| self.catch(catch));
                if let Some(cleanup) = &guarded.cleanup {
                    self.put(&[" cleanup "]);
                    self.block(cleanup, None);
                }
            }
            StepKind::Fini(steps) => {
                self.put(&["fini "]);
                self.block(steps, None);
            }
            StepKind::Range(range) => {
                self.led_by(&["loop ", self.printer.name(range.variable), " in "], &range.from);
                self.led_by(&[".."], &range.to);
                self.put(&[" "]);
                self.block(&range.body, None);
            }
            StepKind::Guard(guard) => {
                let pattern = guard.pattern.as_ref().map(|it| format!("let {} = ", self.printer.pattern(it)));
                self.led_by(&["guard ", &pattern.unwrap_or_default()], &guard.subject);
                self.put(&[" else "]);
                self.block(&guard.otherwise, None);
            }
            StepKind::Ensure(ensure) => {
                self.block(&ensure.body, None);
                self.put(&[" ensures (", self.printer.name(ensure.result), ") "]);
                self.block(&ensure.checks, None);
            }
        }
    }

    fn assignment(&mut self, variable: VarId, value: &Expr) {
        self.variable(variable);
        self.led_by(&[" = "], value);
    }

    fn led_by(&mut self, pieces: &[&str], expr: &Expr) {
        self.put(pieces);
        self.expr(expr, LOOSEST);
    }

    fn branch(&mut self, condition: &Expr, then: &[Step], otherwise: &[Step]) {
        self.led_by(&["if "], condition);
        self.put(&[" "]);
        self.block(then, None);
        match otherwise {
            [] => {}
            // A long chain stays at one depth, so its comments go before the `else`.
            [step @ Step { kind: StepKind::If { .. }, .. }] => {
                let comment = self.comment(step);
                for line in comment.iter().flat_map(|comment| comment.lines()) {
                    self.new_line();
                    self.line.push(Class::Remark, format_args!("// {line}"));
                }
                match comment {
                    Some(_) => self.new_line(),
                    None => self.put(&[" "]),
                }
                self.put(&["else "]);
                self.step(step);
            }
            _ => {
                self.put(&[" else "]);
                self.block(otherwise, None);
            }
        }
    }

    fn catch(&mut self, catch: &Catch) {
        let type_name = catch.type_name.map(|name| name.as_str());
        let binding = catch.binding.map(|variable| self.printer.name(variable));
        let head: Vec<&str> = type_name.into_iter().chain(binding).collect();
        self.put(&[" catch (", &head.join(" "), ") "]);
        self.block(&catch.body, None);
    }

    /// Adds parentheses if `expr` binds more loosely than `limit`.
    fn expr(&mut self, expr: &Expr, limit: u8) {
        let own = level(expr);
        if own > limit {
            self.led_by(&["("], expr);
            return self.put(&[")"]);
        }
        match &expr.kind {
            ExprKind::Literal(literal) => _ = self.line.push(Class::Literal, literal),
            ExprKind::Var(variable) => self.variable(*variable),
            ExprKind::Op(op, operands) => self.operation(*op, operands, own),
            ExprKind::And(sides) => self.infix(&sides[0], Infix::And, &sides[1]),
            ExprKind::Or(sides) => self.infix(&sides[0], Infix::Or, &sides[1]),
            ExprKind::Coalesce(sides) => self.infix(&sides[0], Infix::Coalesce, &sides[1]),
            ExprKind::If(parts) => {
                self.expr(&parts[0], LOOSEST - 1);
                self.led_by(&[" ? "], &parts[1]);
                self.led_by(&[" : "], &parts[2]);
            }
            ExprKind::Block(steps, value) => self.block(steps, Some(value)),
            ExprKind::Match(selection) => self.selection(selection),
            ExprKind::Lambda(id, captured) => {
                self.put(&["fn ", self.function_name(*id), " captures("]);
                self.variables(captured);
                self.put(&[")"]);
            }
        }
    }

    fn infix(&mut self, left: &Expr, operator: Infix, right: &Expr) {
        self.expr(left, operator.level());
        self.put(&[" ", operator.symbol(), " "]);
        self.expr(right, operator.level() - 1);
    }

    fn selection(&mut self, selection: &Match) {
        self.led_by(&["match "], &selection.subject);
        self.put(&[" "]);
        self.braced(selection.arms.len(), |out, index| {
            let arm = &selection.arms[index];
            out.put(&[&out.printer.pattern(&arm.pattern)]);
            arm.guard.iter().for_each(|guard| out.led_by(&[" if "], guard));
            out.led_by(&[" => "], &arm.value);
        });
    }

    fn call(&mut self, callee: &[&str], arguments: &[Expr]) {
        self.put(callee);
        self.put(&["("]);
        self.separated(arguments, ", ", |out, argument| out.expr(argument, LOOSEST));
        self.put(&[")"]);
    }

    fn operation(&mut self, op: Op, operands: &[Expr], own: u8) {
        match (op, operands) {
            (Op::Truth, [value]) => self.expr(value, own),
            (Op::Unary(op), [value]) => {
                self.put(&[op.symbol()]);
                self.expr(value, PREFIX);
            }
            (Op::Binary(op), [left, right]) => self.infix(left, Infix::Binary(op), right),
            (Op::NewArray, _) => {
                self.put(&["["]);
                self.separated(operands, ", ", |out, element| out.expr(element, LOOSEST));
                self.put(&["]"]);
            }
            (Op::NewMap, _) => {
                self.put(&["%{"]);
                self.separated(operands.as_chunks().0, ", ", |out, [key, value]| {
                    out.expr(key, LOOSEST);
                    out.led_by(&[" => "], value);
                });
                self.put(&["}"]);
            }
            (Op::GetField(name) | Op::SetField(name), [receiver, value @ ..]) => {
                self.expr(receiver, POSTFIX);
                self.put(&[".", name.as_str()]);
                value.iter().for_each(|value| self.led_by(&[" = "], value));
            }
            (Op::CallMethod(name, _), [receiver, arguments @ ..]) => {
                self.expr(receiver, POSTFIX);
                self.call(&[".", name.as_str()], arguments);
            }
            (Op::CallValue, [callee, arguments @ ..]) => {
                self.expr(callee, POSTFIX);
                self.call(&[], arguments);
            }
            // A file that is read without its imports has unknown names, and a quotation of it shows them as written.
            (Op::Fail(message), _)
                if self.depth.is_none()
                    && let Some(name) = message.as_str().split('`').nth(1) =>
            {
                if operands.is_empty() {
                    self.put(&[name])
                } else {
                    self.call(&[name], operands)
                }
            }
            (Op::Throw, [value]) => self.led_by(&["throw "], value),
            (Op::Call(id), _) => self.call(&[self.function_name(id)], operands),
            (Op::New(id), _) => self.call(&["new ", self.box_name(id)], operands),
            (Op::Assemble(id), _) => self.call(&[self.box_name(id)], operands),
            (Op::With(name), [record, value]) => {
                self.expr(record, POSTFIX);
                self.led_by(&[" with { ", name.as_str(), ": "], value);
                self.put(&[" }"]);
            }
            (Op::HasBox(id), _) => self.call(&["@has_box<", self.box_name(id), ">"], operands),
            (Op::NewSystem(_) | Op::Builtin(_), _) if let Some(system) = SystemBox::given_by(op) => {
                self.call(&["new ", system.into()], operands)
            }
            (Op::Shared(id), _) => self.put(&[self.box_name(id)]),
            (Op::Predefined(system), _) => self.put(&[system.into()]),
            (Op::FunctionValue(id), _) => self.put(&[self.function_name(id)]),
            (Op::Builtin(Builtin::Text), _) => self.call(&["str"], operands),
            (Op::Builtin(builtin), _) if let Some(name) = builtin.intrinsic_name() => {
                self.call(&["@", name], operands)
            }
            (Op::Builtin(builtin), _) => self.call(&[builtin.into()], operands),
            (Op::Scan(scan), _) => self.call(&["@", scan.into()], operands),
            (Op::HasKind(kind), _) => self.call(&["@is_", kind.into()], operands),
            (Op::HasField(name), _) => self.call(&["@has_field<", name.as_str(), ">"], operands),
            (Op::Allocate(id), _) => self.call(&["@allocate<", self.box_name(id), ">"], operands),
            (Op::Closure(id), _) => self.call(&["@closure<", self.function_name(id), ">"], operands),
            _ => self.call(&["@", &internal_name(op)], operands),
        }
    }
}

/// For an operation that has no syntax: `Capture(1)` is `capture<1>`.
fn internal_name(op: Op) -> String {
    let debug = format!("{op:?}");
    let (variant, detail) = debug.split_at(debug.find('(').unwrap_or(debug.len()));
    let mut name = String::new();
    for letter in variant.chars() {
        if letter.is_ascii_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.push(letter.to_ascii_lowercase());
    }
    match detail {
        "" => name,
        _ => format!("{name}<{}>", &detail[1..detail.len() - 1]),
    }
}
