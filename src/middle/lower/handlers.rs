//! Lowers `break`, `continue`, `return` and `throw`, and the `catch` and `cleanup` blocks on their way.
//!
//! A cleanup block is lowered once. Each exit calls it with a selector, a number that says which exit it is.
//! The block ends by testing the selector and continuing that exit.

use super::{Lowering, builder::LabelId};
use crate::{
    base::{source::Span, symbol::Symbol},
    ir::{
        joinir::JoinKind,
        library::Builtin,
        op::{BinaryOp, Literal, Op, Operand, Operands},
        steptree::{Block, Catch, Step, Try, layout::EnvLayout},
    },
};

pub enum Scope {
    Loop {
        header: LabelId,
        exit: LabelId,
    },
    /// A body with `catch` clauses.
    Catch(LabelId),
    /// The code that a cleanup guards, with the exits from it that have been lowered so far.
    Cleanup(LabelId, Vec<Exit>),
    /// The cleanup block itself.
    Cleaning(LabelId),
}

/// A way out of a block. Its number is the selector.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    End,
    Break,
    Continue,
    Return,
    Throw,
}

/// The value that is returned or thrown, and the trace of the throw.
type Payload = [Operand; 2];

impl Lowering<'_> {
    pub(super) fn apply(&mut self, op: Op, args: Operands, span: Span) -> Operand {
        if self.handler_count == 0 {
            return self.builder.emit(op, args, span, false);
        }
        match op {
            Op::Throw => self.leave(Exit::Throw, [args[0], Operand::int(span.to_bits())], span),
            Op::Rethrow => self.leave(Exit::Throw, [args[0], args[1]], span),
            _ if self.facts.throws && may_pass_on_a_throw(op, &args) => {
                return self.apply_catching(op, args, span);
            }
            _ => return self.builder.emit(op, args, span, false),
        }
        Operand::NULL
    }

    fn apply_catching(&mut self, op: Op, args: Operands, span: Span) -> Operand {
        let result = self.builder.emit(op, args, span, true);
        let has_thrown = self.emit(Op::HasThrown, &[], span);
        self.when(has_thrown, span, |lowering| {
            let thrown_at = lowering.emit(Op::ThrownAt, &[], span);
            let value = lowering.emit(Op::TakeThrown, &[], span);
            lowering.leave(Exit::Throw, [value, thrown_at], span);
        });
        result
    }

    /// Keeps a value that is being returned or thrown alive while a cleanup runs, for `weak_to_strong`.
    pub(super) fn keep_carried_across(&mut self, op: Op, span: Span) {
        if self.facts.observes_collection && op.may_run_user_code() && !self.carried.is_empty() {
            self.builder.emit(Op::KeepAlive, self.carried.as_slice().into(), span, false);
        }
    }

    /// Jumps to the innermost scope that handles this exit, or else leaves the function.
    pub(super) fn leave(&mut self, exit: Exit, payload: Payload, span: Span) {
        if !self.builder.is_reachable() {
            return;
        }
        for scope in self.scopes.iter_mut().rev() {
            match (scope, exit) {
                (Scope::Loop { exit: label, .. }, Exit::Break)
                | (Scope::Loop { header: label, .. }, Exit::Continue)
                | (Scope::Cleaning(label), Exit::Throw) => return self.builder.jump(*label, &[]),
                (Scope::Catch(label), Exit::Throw) => return self.builder.jump(*label, &payload),
                (Scope::Cleanup(label, exits), _) => {
                    if !exits.contains(&exit) {
                        exits.push(exit);
                    }
                    let results = [Operand::int(exit as i64), payload[0], payload[1]];
                    return self.builder.jump(*label, &results[..2 + usize::from(self.facts.throws)]);
                }
                _ => {}
            }
        }
        match exit {
            Exit::Return => self.builder.give_back(payload[0]),
            Exit::Throw => _ = self.emit(Op::Rethrow, &payload, span),
            Exit::End | Exit::Break | Exit::Continue => unreachable!("a scope takes this exit"),
        }
    }

    pub(super) fn guard(&mut self, step: &Step, guarded: &Try) {
        let Some(cleanup) = &guarded.cleanup else { return self.body_and_catches(step, guarded) };
        let label = self.builder.label(JoinKind::KCleanup, step.span, self.layouts.within(step));
        let scope = self.inside(Scope::Cleanup(label, Vec::new()), |lowering| {
            lowering.body_and_catches(step, guarded);
            lowering.leave(Exit::End, [Operand::NULL; 2], step.span);
        });
        let (Scope::Cleanup(_, exits), Some(results)) = (scope, self.builder.bind(label)) else { return };
        self.carried.push(results[1]);
        if guarded.cleanup_may_throw {
            self.block(cleanup)
        } else {
            self.clean_up(step, cleanup)
        }
        self.carried.pop();
        let payload = [results[1], results.get(2).copied().unwrap_or(Operand::NULL)];
        self.resume(results[0], &exits, payload, step.span);
    }

    fn body_and_catches(&mut self, step: &Step, guarded: &Try) {
        if guarded.catches.is_empty() {
            return self.block(&guarded.body);
        }
        let join = self.builder.label(JoinKind::JoinK, step.span, self.layouts.within(step));
        let landing = self.builder.label(JoinKind::KCatch, step.span, self.layouts.within(step));
        self.inside(Scope::Catch(landing), |lowering| lowering.block(&guarded.body));
        self.builder.jump(join, &[]);
        if let Some(thrown) = self.builder.bind(landing) {
            guarded.catches.iter().for_each(|catch| self.catch(catch, thrown[0], join, step.span));
            self.leave(Exit::Throw, [thrown[0], thrown[1]], step.span);
        }
        self.builder.bind(join);
    }

    /// Lowers one `catch` clause, and continues on the path where its type does not match.
    fn catch(&mut self, catch: &Catch, thrown: Operand, join: LabelId, span: Span) {
        let handle = |lowering: &mut Self| {
            catch.binding.into_iter().for_each(|binding| lowering.builder.assign(binding, thrown));
            lowering.block(&catch.body);
            lowering.builder.jump(join, &[]);
        };
        let Some(name) = catch.type_name else { return handle(self) };
        let fits =
            self.emit(Op::Builtin(Builtin::IsType), &[thrown, Operand::Const(Literal::Str(name))], span);
        self.when(fits, span, handle);
    }

    fn clean_up(&mut self, step: &Step, cleanup: &Block) {
        let done = self.builder.label(JoinKind::JoinK, step.span, self.layouts.within(step));
        let escaped = self.builder.label(JoinKind::KCatch, step.span, EnvLayout::new());
        self.inside(Scope::Cleaning(escaped), |lowering| lowering.block(cleanup));
        self.builder.jump(done, &[]);
        if self.builder.bind(escaped).is_some() {
            self.emit(Op::Fail(Symbol::new("a throw escaped from a cleanup block")), &[], step.span);
        }
        self.builder.bind(done);
    }

    /// Continues the exit that `selector` names. [`Exit::End`] falls through.
    fn resume(&mut self, selector: Operand, exits: &[Exit], payload: Payload, span: Span) {
        let mut jumps: Vec<Exit> = exits.iter().copied().filter(|&exit| exit != Exit::End).collect();
        let untested = if exits.contains(&Exit::End) { None } else { jumps.pop() };
        for exit in jumps {
            let is_chosen = self.emit(Op::Binary(BinaryOp::Eq), &[selector, Operand::int(exit as i64)], span);
            self.when(is_chosen, span, |lowering| lowering.leave(exit, payload, span));
        }
        untested.into_iter().for_each(|exit| self.leave(exit, payload, span));
    }

    /// Branches on the condition. `leaving` lowers the true side, which must end in a jump. Lowering then
    /// continues on the false side.
    fn when(&mut self, condition: Operand, span: Span, leaving: impl FnOnce(&mut Self)) {
        let [yes, no] = [(); 2].map(|()| self.builder.label(JoinKind::Arm, span, EnvLayout::new()));
        self.builder.branch(condition, yes.into(), no.into());
        if self.builder.bind(yes).is_some() {
            leaving(self);
        }
        self.builder.bind(no);
    }

    fn inside(&mut self, handler: Scope, lower: impl FnOnce(&mut Self)) -> Scope {
        self.scopes.push(handler);
        self.handler_count += 1;
        lower(self);
        self.handler_count -= 1;
        self.scopes.pop().expect("it was pushed")
    }

    fn emit(&mut self, op: Op, args: &[Operand], span: Span) -> Operand {
        self.builder.emit(op, args.into(), span, false)
    }
}

/// Adding an Integer literal never calls a `toString`, so it cannot throw.
fn may_pass_on_a_throw(op: Op, args: &[Operand]) -> bool {
    op.may_run_user_code()
        && !(op == Op::Binary(BinaryOp::Add) && args.iter().any(|arg| arg.as_int().is_some()))
}
