//! What each name in a body refers to. It is recorded only for a tool that asks.

use super::{body::Resolver, data::Data};
use crate::{
    base::source::Span,
    front::syntax::Node,
    ir::{
        declarations::{BoxId, FunctionId},
        library::{Builtin, SystemBox},
        steptree::VarId,
    },
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Meaning {
    /// The variable that is declared at this span.
    Variable(Span),
    Box(BoxId),
    /// A name that stands for several overloads is mentioned once for each.
    Function(FunctionId),
    /// The enum, record, brand, table, variant or field that is declared at this span. A built-in one has none.
    /// A pattern is mentioned once for each variant that it fits.
    Data(Span),
    Builtin(Builtin),
    Predefined(SystemBox),
}

/// The names after a `.` are not here, since what they mean depends on the receiver's value.
pub type Mentions = Vec<(Span, Meaning)>;

impl Resolver<'_, '_> {
    #[inline]
    pub fn mention(&mut self, name: Span, meaning: Meaning) {
        if let Some(mentions) = &mut self.output.mentions {
            mentions.push((name, meaning));
        }
    }

    pub fn mention_data(&mut self, name: Node, data: Data) {
        if let Some(mentions) = &mut self.output.mentions {
            let mut declared = self.outline.declarations_of(name.text(), data).peekable();
            let built_in = declared.peek().is_none().then_some(Span::NONE);
            mentions.extend(declared.chain(built_in).map(|span| (name.span(), Meaning::Data(span))));
        }
    }

    #[inline]
    pub fn mention_variable(&mut self, name: Node, variable: VarId) {
        if let Some(mentions) = &mut self.output.mentions {
            mentions.push((name.span(), Meaning::Variable(self.scopes.function().variables[variable].span)));
        }
    }
}
