//! `add %1, 0` becomes `%1` for an Integer, and so on by the rules in `identities.ron`.

use crate::{
    ir::{
        mir::{Function, Rewrite, Rewriter},
        op::{Inst, Op, Operand, Operands},
        types::Type,
    },
    middle::{
        analysis::results,
        context::Context,
        identity::{self, Bindings, Constraint, Term},
    },
};

pub fn run(function: &mut Function, _: &mut Context) {
    function.rewrite(|rewriter, inst| {
        identity::rules_for(inst.op).iter().find_map(|rule| {
            let mut bindings = Bindings::default();
            matches_inst(rewriter, &rule.from, inst, &mut bindings).then(|| match &rule.to {
                Term::Apply(op, terms) => Rewrite::Become(*op, build_all(rewriter, terms, &bindings)),
                term => Rewrite::Use(build(rewriter, term, &bindings)),
            })
        })
    });
}

fn matches_inst(rewriter: &Rewriter, term: &Term, inst: &Inst, bindings: &mut Bindings) -> bool {
    let Term::Apply(op, terms) = term else { return false };
    // Operands are matched last first: constants come last, and rule out a match most cheaply.
    *op == inst.op
        && terms.iter().zip(&inst.args).rev().all(|(term, &arg)| matches(rewriter, term, arg, bindings))
}

fn matches(rewriter: &Rewriter, term: &Term, operand: Operand, bindings: &mut Bindings) -> bool {
    match *term {
        Term::Literal(literal) => operand == Operand::Const(literal),
        Term::Apply(..) => {
            rewriter.definition(operand).is_some_and(|inst| matches_inst(rewriter, term, inst, bindings))
        }
        Term::Variable(index, constraint) => {
            *bindings[index].get_or_insert(operand) == operand
                && match constraint {
                    Constraint::Any => true,
                    Constraint::Kind(kind) => rewriter.ty(operand).is(kind),
                    Constraint::Constant(kind) => {
                        operand.as_value().is_none() && rewriter.ty(operand).is(kind)
                    }
                }
        }
    }
}

fn build_all(rewriter: &mut Rewriter, terms: &[Term], bindings: &Bindings) -> Operands {
    terms.iter().map(|term| build(rewriter, term, bindings)).collect()
}

fn build(rewriter: &mut Rewriter, term: &Term, bindings: &Bindings) -> Operand {
    match *term {
        Term::Literal(literal) => Operand::Const(literal),
        Term::Variable(index, _) => bindings[index].expect("the left side binds every variable"),
        Term::Apply(op, ref terms) => {
            let operands = build_all(rewriter, terms, bindings);
            let ty = match op {
                _ if op.gives_bool() => Type::BOOL,
                Op::Binary(op) => results::binary(op, rewriter.ty(operands[0]), rewriter.ty(operands[1])),
                _ => rewriter.ty(operands[0]),
            };
            results::constant(op, &operands).map_or_else(|| rewriter.emit(op, &operands, ty), Operand::Const)
        }
    }
}
