//! `requires` and `ensures`, and the conditions of invariants.

use super::{body::Resolver, declare::parameter_names, statement::Tail};
use crate::{
    base::{source::Span, symbol::Symbol},
    front::syntax::{Node, Nodes, Rule},
    ir::{
        declarations::BoxId,
        form::Form,
        library::Builtin,
        op::{Literal, Op},
        steptree::{Block, Ensure, Expr, Function, Step, StepKind, add_temporary},
    },
};

/// A longer condition is not quoted in its error.
const LONGEST_QUOTE: usize = 80;

impl<'a> Resolver<'a, '_> {
    /// `parts` are the clauses, the block and its handlers.
    pub fn contracted_body(&mut self, parameters: Node<'a>, mut parts: Nodes<'a>, tail: Tail) -> Block {
        let clauses = parts.clone().take_while(|part| part.rule != Rule::block);
        let block = parts.find(|part| part.rule == Rule::block).expect("a function has a block");
        let id = self.scopes.function().id;
        let owner = self.output.signature(id).name;
        let of_kind = |rule| clauses.clone().filter(move |clause| clause.rule == rule);
        let mut steps = Vec::from_iter(of_kind(Rule::requires).map(|clause| self.clause(clause, owner)));
        let body = self.guarded_block(block, parts, tail);
        let Some(first) = of_kind(Rule::ensures).next() else {
            return if steps.is_empty() { body } else { steps.into_iter().chain(body).collect() };
        };
        self.lacks(Form::NoEnsure);
        let result = match parameter_names(parameters).any(|name| name.text() == "result") {
            true => self.scopes.temporary(),
            false => self.scopes.declare("result", Span::NONE),
        };
        let checks = of_kind(Rule::ensures).map(|clause| self.clause(clause, owner)).collect();
        steps.push(StepKind::Ensure(Box::new(Ensure { body, result, checks })).at(first.first_token()));
        steps
    }

    fn clause(&mut self, clause: Node<'a>, owner: Symbol) -> Step {
        let mut parts = clause.children();
        let (start, written) = (parts.next_token(), clause.text());
        let keyword = &written[..written.find(|it: char| !it.is_ascii_lowercase()).unwrap_or(written.len())];
        let quote = &written[(start.start - clause.span().start) as usize..];
        let mut message = format!("this `{keyword}` of `{owner}` does not hold");
        if quote.len() <= LONGEST_QUOTE && !quote.contains('\n') {
            message.extend([": ", quote]);
        }
        let condition = self.with_jumps(self.jumps.in_clause(), |this| this.condition(&mut parts));
        Step::unless(
            condition,
            Expr::op(Op::Builtin(Builtin::Panic), [Expr::literal(Literal::string(&message), start)], start),
        )
    }

    /// The body of a method that tests the invariants of its receiver, and then gives it.
    pub fn invariants(&mut self, owner: BoxId, clauses: &[Node<'a>]) -> Block {
        let declared = &self.output.program.declarations.boxes[owner];
        let (name, span) = (declared.name, declared.span);
        self.sees_fields = true;
        let mut steps = Vec::from_iter(clauses.iter().map(|&clause| self.clause(clause, name)));
        self.sees_fields = false;
        steps.push(StepKind::Return(self.me(span)).at(span));
        steps
    }

    /// In an invariant, the name of a field or a property stands for `me.name`.
    pub fn bare_field(&mut self, name: Node) -> Option<Expr> {
        let (owner, field) = (self.owner.filter(|_| self.sees_fields)?, Symbol::new(name.text()));
        let order = &self.output.program.declarations.boxes[owner].lookup_order;
        let is_member =
            order.iter().any(|&ancestor| self.outline.boxes[ancestor].members.contains_key(&field));
        is_member.then(|| Expr::op(Op::GetField(field), [self.me(name.span())], name.span()))
    }
}

/// Makes a function that has been resolved run `checks` when it returns, before or after its own `ensures`.
pub fn add_postcondition(function: &mut Function, checks: Block, goes_first: bool, span: Span) {
    if let Some(Step { kind: StepKind::Ensure(ensure), .. }) = function.body.last_mut() {
        let at = if goes_first { 0 } else { ensure.checks.len() };
        return drop(ensure.checks.splice(at..at, checks));
    }
    let (body, result) = (std::mem::take(&mut function.body), add_temporary(&mut function.variables));
    function.body.push(StepKind::Ensure(Box::new(Ensure { body, result, checks })).at(span));
    function.lacks = function.lacks.with(Form::NoEnsure);
}
