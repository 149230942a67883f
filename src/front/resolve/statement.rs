//! Blocks and statements.

use std::mem;

use smallvec::SmallVec;

use super::body::Resolver;
use crate::{
    base::{diagnostic::Diagnostic, source::Span, symbol::Symbol},
    front::syntax::{Node, Nodes, Rule},
    ir::{
        form::Form,
        library::Builtin,
        op::{BinaryOp, Literal, Op, UnaryOp},
        steptree::{Block, Catch, Expr, ExprKind, Range, Step, StepKind, Try, VarId},
    },
};

/// Where the value of a block's last statement goes.
#[derive(Clone, Copy)]
pub enum Tail {
    Discard,
    Return,
    Store(VarId),
}

/// Each condition of an `if`, with its resolved block and the span of the branch.
type Branches<T> = SmallVec<[(Expr, T, Span); 1]>;

/// For each way of leaving, why it is a compile error here, if it is one.
#[derive(Clone, Copy)]
pub struct Jumps {
    from_loop: Option<&'static str>,
    from_function: Option<&'static str>,
    by_throw: Option<&'static str>,
}

impl Jumps {
    pub const FUNCTION: Jumps =
        Jumps { from_loop: Some("is outside any loop"), from_function: None, by_throw: None };

    pub fn in_loop(self) -> Jumps {
        Jumps { from_loop: None, ..self }
    }

    pub fn in_initializer(self) -> Jumps {
        Jumps { from_function: Some("cannot leave a field's initialiser"), ..self }
    }

    pub fn in_clause(self) -> Jumps {
        Jumps { by_throw: None, ..self.sealed("cannot leave a contract's condition") }
    }

    pub fn in_block_expression(self) -> Jumps {
        let reason = Some("cannot leave a block that is used as a value");
        Jumps { from_loop: self.from_loop.or(reason), from_function: reason, ..self }
    }

    fn sealed(self, reason: &'static str) -> Jumps {
        Jumps {
            from_loop: self.from_loop.or(Some(reason)),
            from_function: Some(reason),
            by_throw: Some(reason),
        }
    }
}

impl<'a> Resolver<'a, '_> {
    pub fn with_jumps<T>(&mut self, jumps: Jumps, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = mem::replace(&mut self.jumps, jumps);
        let built = build(self);
        self.jumps = outer;
        built
    }

    pub fn scoped<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.scopes.mark();
        let built = build(self);
        self.scopes.leave(mark);
        built
    }

    pub fn block(&mut self, block: Node<'a>, tail: Tail) -> Block {
        self.scoped(|this| this.statements(contents(block), tail))
    }

    pub fn statements(&mut self, statements: impl Iterator<Item = Node<'a>> + Clone, tail: Tail) -> Block {
        let mut steps = Vec::with_capacity(statements.clone().count());
        let mut statements = statements.filter(|statement| statement.rule != Rule::attribute).peekable();
        self.chain(|this| {
            while let Some(statement) = statements.next() {
                this.statement(
                    statement,
                    if statements.peek().is_some() { Tail::Discard } else { tail },
                    &mut steps,
                );
            }
            // All that follows a `fini` ends up inside it.
            for fini in steps.iter().filter(|step| matches!(step.kind, StepKind::Fini(_))) {
                this.link(fini.span);
            }
        });
        steps
    }

    fn statement(&mut self, statement: Node<'a>, tail: Tail, steps: &mut Block) {
        let span = statement.first_token();
        let mut parts = statement.children();
        let step = match statement.rule {
            Rule::action => return self.action(statement, tail, steps),
            Rule::local => return self.locals(parts, span, steps),
            Rule::if_else => return steps.extend(self.if_statement(statement, tail)),
            Rule::if_some => StepKind::Eval(self.if_some(statement, |this, branch| {
                Expr::block(this.block(branch, tail), Expr::null(span), span)
            })),
            Rule::guard_else => self.guard(parts),
            Rule::context => self.scoped(|this| {
                let (name, annotation) = (parts.required(), parts.accept(Rule::annotation));
                this.note_annotation(name.span(), annotation);
                let value = this.expression(&mut parts);
                let declaration = StepKind::Local(this.declare(name), value).at(span);
                StepKind::Block([declaration].into_iter().chain(this.block(parts.required(), tail)).collect())
            }),
            Rule::loop_while if let Some(range) = parts.accept(Rule::range) => {
                self.range_loop(range, parts.required())
            }
            Rule::loop_while => self.loop_statement(parts, span),
            Rule::break_loop => self.loop_jump("break", StepKind::Break, span),
            Rule::continue_loop => self.loop_jump("continue", StepKind::Continue, span),
            Rule::return_value => {
                self.check_jump("return", self.jumps.from_function, span);
                StepKind::Return(if parts.is_empty() {
                    Expr::null(span)
                } else {
                    self.expression(&mut parts)
                })
            }
            Rule::throw => {
                self.check_jump("throw", self.jumps.by_throw, span);
                StepKind::Eval(Expr::op(Op::Throw, [self.expression(&mut parts)], span))
            }
            Rule::scope => {
                let block = parts.required();
                let has_handlers = !parts.is_empty();
                let body = self.guarded_block(block, parts, tail);
                if has_handlers {
                    return steps.extend(body);
                }
                StepKind::Block(body)
            }
            Rule::fini => StepKind::Fini(self.sealed_block(parts.required(), "cannot leave a `fini` block")),
            Rule::nowait => {
                let name = parts.required();
                let future = Expr::op(Op::Builtin(Builtin::Future), [self.expression(&mut parts)], span);
                StepKind::Local(self.declare(name), future)
            }
            Rule::local_function => {
                let name = parts.required();
                let variable = self.declare(name);
                steps.push(StepKind::Local(variable, Expr::null(span)).at(span));
                StepKind::Assign(variable, self.lambda(parts, name.text(), name.span()))
            }
            Rule::using => return,
            other => unreachable!("{other:?} is not a statement"),
        };
        steps.push(step.at(span));
    }

    fn check_jump(&mut self, keyword: &str, objection: Option<&str>, span: Span) {
        if let Some(objection) = objection {
            self.error(Diagnostic::error(span, format!("`{keyword}` {objection}")));
        }
    }

    fn loop_jump(&mut self, keyword: &str, jump: StepKind, span: Span) -> StepKind {
        self.check_jump(keyword, self.jumps.from_loop, span);
        self.loop_jump_count += 1;
        jump
    }

    fn locals(&mut self, mut parts: Nodes<'a>, span: Span, steps: &mut Block) {
        while let Some(name) = parts.accept(Rule::name) {
            self.note_annotation(name.span(), parts.accept(Rule::annotation));
            let value = match parts.accept(Rule::initializer) {
                Some(initializer) => self.expression(&mut initializer.children()),
                None => {
                    self.note_bare_local(name);
                    Expr::null(name.span())
                }
            };
            steps.push(StepKind::Local(self.declare(name), value).at(span));
        }
        if let Some(cleanup) = parts.next() {
            let block = self.sealed_block(cleanup.children().required(), "cannot leave a `cleanup` block");
            steps.push(StepKind::Fini(block).at(cleanup.first_token()));
        }
    }

    /// One step, or none if the chain of `else if` is too long.
    fn if_statement(&mut self, statement: Node<'a>, tail: Tail) -> Block {
        self.chain(|this| {
            let (branches, mut rest) = this.branches(statement, |this, block| this.block(block, tail));
            for (condition, then, span) in branches.into_iter().rev() {
                let step = StepKind::If { condition, then, otherwise: rest.take().unwrap_or_default() };
                rest = this.link(span).then(|| vec![step.at(span)]);
            }
            rest.unwrap_or_default()
        })
    }

    /// The branches of an `if`, and its final `else` block.
    pub fn branches<T>(
        &mut self,
        if_else: Node<'a>,
        mut build: impl FnMut(&mut Self, Node<'a>) -> T,
    ) -> (Branches<T>, Option<T>) {
        let mut parts = if_else.children();
        let mut branches = Branches::new();
        let mut span = if_else.first_token();
        loop {
            let condition = self.condition(&mut parts);
            branches.push((condition, build(self, parts.required()), span));
            let Some(next) = parts.peek() else { return (branches, None) };
            if parts.clone().nth(1).is_none() {
                return (branches, Some(build(self, next)));
            }
            span = next.first_token();
        }
    }

    fn loop_statement(&mut self, mut parts: Nodes<'a>, span: Span) -> StepKind {
        self.with_jumps(self.jumps.in_loop(), |this| {
            let always = Expr::literal(Literal::Bool(true), span);
            let jumps_before = this.loop_jump_count;
            let condition = parts.clone().nth(1).is_some().then(|| this.condition(&mut parts));
            let condition_jumps = this.loop_jump_count != jumps_before;
            let mut body = this.block(parts.required(), Tail::Discard);
            match condition {
                // Later stages expect every `break` and `continue` of a loop in its body.
                Some(condition) if condition_jumps => {
                    let condition = Expr::op(Op::Unary(UnaryOp::Not), [condition], span);
                    let exit = StepKind::If {
                        condition,
                        then: vec![StepKind::Break.at(span)],
                        otherwise: Vec::new(),
                    };
                    body.insert(0, exit.at(span));
                    StepKind::Loop { condition: always, body }
                }
                condition => StepKind::Loop { condition: condition.unwrap_or(always), body },
            }
        })
    }

    fn range_loop(&mut self, range: Node<'a>, block: Node<'a>) -> StepKind {
        self.lacks(Form::NoRange);
        let mut parts = range.children();
        let name = parts.required();
        let [(first, from), (second, to)] =
            [(); 2].map(|()| (parts.next_token(), self.expression(&mut parts)));
        self.scoped(|this| {
            let variable = this.declare(name);
            this.range_variables.insert(name.span());
            let body = this.with_jumps(this.jumps.in_loop(), |this| this.block(block, Tail::Discard));
            StepKind::Range(Box::new(Range { variable, from, to, body, bound_spans: [first, second] }))
        })
    }

    /// An assignment, or an expression with its handlers.
    pub fn action(&mut self, action: Node<'a>, tail: Tail, steps: &mut Block) {
        let span = action.first_token();
        let mut parts = action.children();
        if let Some(operator) = action.child(Rule::assign) {
            return steps.push(self.assignment(parts, operator));
        }
        let jumps = self.jumps_under(&parts);
        let value = self.with_jumps(jumps, |this| this.expression(&mut parts));
        let step = match tail {
            Tail::Discard => StepKind::Eval(value),
            Tail::Return => StepKind::Return(value),
            Tail::Store(variable) => StepKind::Assign(variable, value),
        };
        let step = if parts.is_empty() { step } else { self.handlers(vec![step.at(span)], parts, tail) };
        steps.push(step.at(span));
    }

    fn assignment(&mut self, mut parts: Nodes<'a>, operator: Node<'a>) -> Step {
        let span = parts.next_token();
        let op = match operator.text() {
            "+=" => Some(BinaryOp::Add),
            "-=" => Some(BinaryOp::Sub),
            "*=" => Some(BinaryOp::Mul),
            "/=" => Some(BinaryOp::Div),
            _ => None,
        };
        let mut written = parts.clone().take_while(|part| part.rule != Rule::assign);
        let first = written.next().expect("an assignment has a target");
        let (length, last) = written.fold((1, first), |(length, _), part| (length + 1, part));
        if length == 1 && first.rule == Rule::variable {
            parts.nth(1);
            return match op {
                None => self.assign_variable(first, &mut parts).at(span),
                Some(op) => self.update_variable(first, op, &mut parts).at(operator.span()),
            };
        }
        let target = self.chain(|this| this.operand(&mut parts, None));
        let is_one_operand =
            parts.find(|part| matches!(part.rule, Rule::infix | Rule::then_value | Rule::assign));
        let is_member = matches!(last.rule, Rule::field | Rule::index)
            && matches!(target.kind, ExprKind::Op(Op::GetField(_) | Op::CallMethod(..), _));
        if matches!(target.kind, ExprKind::Op(Op::Builtin(Builtin::TableElement), _)) {
            return StepKind::Eval(self.error(constant_target(span))).at(span);
        }
        if !is_member || is_one_operand.is_none_or(|next| next.rule != Rule::assign) {
            return StepKind::Eval(self.error(bad_target(span))).at(span);
        }
        if let (ExprKind::Op(Op::GetField(name), _), Some(owner), 2, "me" | "this") =
            (&target.kind, self.owner, length, first.text())
        {
            self.assigned_fields.entry(owner).or_default().push((*name, target.span));
        }
        let value = self.expression(&mut parts);
        match (op, target) {
            (None, Expr { kind: ExprKind::Op(read, mut operands), span: member }) => {
                let write =
                    if let Op::GetField(name) = read { Op::SetField(name) } else { self.method_call("set") };
                operands.push(value);
                StepKind::Eval(Expr::op(write, operands, member)).at(span)
            }
            (Some(op), target) => {
                StepKind::Update { target: Box::new(target), op, value }.at(operator.span())
            }
            (None, _) => unreachable!("a member is read by an operation"),
        }
    }

    /// The steps of a block, inside one `Try` if it has handlers.
    pub fn guarded_block(&mut self, block: Node<'a>, handlers: Nodes<'a>, tail: Tail) -> Block {
        let body = self.with_jumps(self.jumps_under(&handlers), |this| this.block(block, tail));
        if handlers.is_empty() {
            body
        } else {
            vec![self.handlers(body, handlers, tail).at(block.first_token())]
        }
    }

    /// A `throw` need not leave a `cleanup` or `fini` block if a `catch` inside it comes first.
    fn jumps_under(&self, handlers: &Nodes) -> Jumps {
        let by_throw = self.jumps.by_throw.filter(|_| !handlers.clone().any(|part| part.rule == Rule::catch));
        Jumps { by_throw, ..self.jumps }
    }

    fn handlers(&mut self, body: Block, mut handlers: Nodes<'a>, tail: Tail) -> StepKind {
        let catches = self.chain(|this| {
            let catches: Vec<Catch> = std::iter::from_fn(|| handlers.accept(Rule::catch))
                .map(|catch| this.catch(catch, tail))
                .collect();
            catches.iter().for_each(|_| _ = this.link(body.first().map_or(Span::NONE, |step| step.span)));
            catches
        });
        let cleanup = handlers.next().map(|cleanup| {
            self.sealed_block(cleanup.children().required(), "cannot leave a `cleanup` block")
        });
        StepKind::Try(Box::new(Try { body, catches, cleanup, cleanup_may_throw: false }))
    }

    fn catch(&mut self, catch: Node<'a>, tail: Tail) -> Catch {
        let mut parts = catch.children();
        let (type_name, binding) = match (parts.accept(Rule::name), parts.accept(Rule::name)) {
            (binding, None) => (None, binding),
            both => both,
        };
        let type_name = type_name.map(Node::text).filter(|name| !matches!(*name, "Error" | "Exception"));
        self.scoped(|this| Catch {
            type_name: type_name.map(Symbol::new),
            binding: binding.map(|name| this.declare(name)),
            body: this.block(parts.required(), tail),
        })
    }

    fn sealed_block(&mut self, block: Node<'a>, reason: &'static str) -> Block {
        self.with_jumps(self.jumps.sealed(reason), |this| this.block(block, Tail::Discard))
    }

    /// The value that these statements have as a block.
    pub fn value_of(&mut self, statements: impl Iterator<Item = Node<'a>> + Clone, span: Span) -> Expr {
        let mark = self.scopes.mark();
        let statements = statements.filter(|statement| statement.rule != Rule::attribute);
        let count = statements.clone().count();
        let is_plain = |part: Node| !matches!(part.rule, Rule::assign | Rule::catch | Rule::cleanup);
        let has_fini = statements.clone().any(|statement| {
            statement.rule == Rule::fini
                || statement.rule == Rule::local && statement.child(Rule::cleanup).is_some()
        });
        let (steps, value) = match statements.clone().last() {
            Some(last) if !has_fini && last.rule == Rule::action && last.children().all(is_plain) => (
                self.statements(statements.take(count - 1), Tail::Discard),
                self.expression(&mut last.children()),
            ),
            Some(last) if !has_fini && matches!(last.rule, Rule::if_else | Rule::if_some) => {
                (self.statements(statements.take(count - 1), Tail::Discard), self.primary(last))
            }
            Some(last)
                if has_fini
                    || matches!(last.rule, Rule::scope | Rule::context)
                    || last.rule == Rule::action && last.child(Rule::assign).is_none() =>
            {
                let result = self.scopes.temporary();
                let steps = StepKind::Block(self.statements(statements, Tail::Store(result)));
                (
                    vec![StepKind::Local(result, Expr::null(span)).at(span), steps.at(span)],
                    Expr::var(result, span),
                )
            }
            _ => (self.statements(statements, Tail::Discard), Expr::null(span)),
        };
        self.scopes.leave(mark);
        if steps.is_empty() { value } else { Expr::block(steps, value, span) }
    }
}

/// The statements of a branch, which is a block or a further `if`.
pub fn contents(branch: Node<'_>) -> Nodes<'_> {
    if branch.rule == Rule::block { branch.children() } else { branch.alone() }
}

pub fn bad_target(span: Span) -> Diagnostic {
    Diagnostic::error(span, "cannot assign to this")
        .with_help("the target of an assignment is a variable, a field `o.name` or an element `a[i]`")
}

pub fn constant_target(span: Span) -> Diagnostic {
    Diagnostic::error(span, "cannot assign to a constant table")
        .with_help("for values that change, use an array")
}
