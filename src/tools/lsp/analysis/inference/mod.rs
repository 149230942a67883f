//! Guesses the type of every variable, field and result, on StepTree as the resolver leaves it.
//!
//! The optimiser's inference needs a program without errors, and all the passes before it. This one must answer
//! between two keystrokes, so it ignores the order of statements: a variable has all the types that it is ever given.

mod annotations;
mod operations;
mod solver;
mod statements;

use index_vec::IndexVec;
use rustc_hash::FxHashMap;

use super::guess::Guess;
use crate::{
    base::{source::Span, symbol::Symbol},
    front::load::Loaded,
    ir::declarations::{BoxId, FunctionId},
};

#[derive(Default)]
pub struct Types {
    /// By the span of the declaration.
    pub variables: FxHashMap<Span, VariableType>,
    pub fields: FxHashMap<(BoxId, Symbol), Guess>,
    /// The boxes that have a member of each name.
    pub owners: FxHashMap<Symbol, Vec<BoxId>>,
    pub results: IndexVec<FunctionId, Guess>,
    /// In source order.
    pub sites: Vec<Site>,
    /// Where a variable without a declaration is used, such as `me`. In source order.
    pub receivers: Vec<(Span, Guess)>,
}

#[derive(Clone, Copy)]
pub struct VariableType {
    pub guess: Guess,
    pub is_parameter: bool,
}

/// A use of a member.
#[derive(Clone, Copy)]
pub struct Site {
    /// That of the name. An index is a call of `get` or `set` with the span of its bracket.
    pub span: Span,
    pub name: Symbol,
    pub receiver: Guess,
    pub access: Access,
    /// The first argument, if it is a String literal.
    pub literal: Option<Symbol>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Read,
    Write,
    /// With so many arguments.
    Call(usize),
}

impl Types {
    pub fn site(&self, span: Span) -> Option<&Site> {
        self.sites.get(self.sites.partition_point(|site| site.span < span)).filter(|site| site.span == span)
    }

    pub fn receiver(&self, span: Span) -> Option<Guess> {
        self.receivers
            .binary_search_by_key(&span, |&(span, _)| span)
            .ok()
            .map(|index| self.receivers[index].1)
    }
}

pub fn infer(loaded: &Loaded) -> Types {
    solver::solve(&loaded.program, &annotations::of(&loaded.modules, &loaded.program.declarations))
}
