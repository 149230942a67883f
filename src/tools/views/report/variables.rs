//! Gives each variable one number, in the source and in every IR, whatever else is spelt like it.

use std::collections::BTreeMap;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::{
    base::source::{SourceFile, SourceMap, Span},
    ir::{
        declarations::FunctionId,
        steptree::{Expr, ExprKind, Function, Node, Step, StepKind, VarId},
    },
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Identity {
    /// A lambda's captures and a rule's copies share the declaration of the variable that they stand for.
    Declaration(Span),
    /// `me`, or a variable that the compiler made.
    Undeclared(FunctionId, VarId),
}

#[derive(Default)]
pub struct Variables {
    identities: IndexSet<Identity, FxBuildHasher>,
    declarations: FxHashMap<(FunctionId, VarId), Span>,
    /// The words of the source that name variables.
    mentions: BTreeMap<Span, Identity>,
}

impl Variables {
    /// Passes add variables, so this is called after each.
    pub fn declare(&mut self, function: &Function) {
        let declared =
            function.variables.iter_enumerated().filter(|(_, variable)| variable.span != Span::NONE);
        self.declarations.extend(declared.map(|(id, variable)| ((function.id, id), variable.span)));
    }

    /// `function` is as the resolver made it.
    pub fn add_mentions(&mut self, function: &Function, sources: &SourceMap) {
        self.declare(function);
        let mut mention = |variable: VarId, span: Span| {
            // The resolver also writes reads and assignments of its own.
            let (name, written) =
                (function.variables[variable].name.as_str(), sources.locate(span).map(|at| at.text));
            if !name.is_empty() && (written == Some(name) || (name, written) == ("me", Some("this"))) {
                let identity = self.identity(function.id, variable);
                self.identities.insert(identity);
                self.mentions.insert(span, identity);
            }
        };
        function.variables.iter_enumerated().for_each(|(id, variable)| mention(id, variable.span));
        function.root().walk(&mut |node| match node {
            Node::Expr(&Expr { kind: ExprKind::Var(variable), span })
            | Node::Step(&Step { kind: StepKind::Assign(variable, _), span }) => mention(variable, span),
            _ => {}
        });
    }

    pub fn number(&mut self, function: FunctionId, variable: VarId) -> usize {
        self.identities.insert_full(self.identity(function, variable)).0
    }

    fn identity(&self, function: FunctionId, variable: VarId) -> Identity {
        let declaration = self.declarations.get(&(function, variable));
        declaration.map_or(Identity::Undeclared(function, variable), |&span| Identity::Declaration(span))
    }

    /// In order, the start and end of each mention as JavaScript counts them, and its variable's number.
    pub fn mentions_in(&self, file: &SourceFile) -> Vec<[usize; 3]> {
        let (mut bytes, mut units) = (0, 0);
        let mut advance = |position: u32| {
            let offset = (position - file.span.start) as usize;
            units += file.text[std::mem::replace(&mut bytes, offset)..offset].encode_utf16().count();
            units
        };
        let within = self.mentions.range(Span::new(file.span.start, 0)..Span::new(file.span.end, 0));
        let numbered =
            within.filter_map(|(span, identity)| Some((span, self.identities.get_index_of(identity)?)));
        numbered.map(|(span, number)| [advance(span.start), advance(span.end), number]).collect()
    }
}
