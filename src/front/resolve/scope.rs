//! The variables that are visible, in a function and in the lambdas that are open inside it.

use rustc_hash::FxHashMap;

use super::empty_function;
use crate::{
    base::{source::Span, symbol::Symbol},
    ir::{
        declarations::FunctionId,
        steptree::{Function, VarId, add_temporary},
    },
};

#[derive(Clone, Copy)]
struct Binding {
    frame: usize,
    variable: VarId,
}

/// A function that is being built.
pub struct Frame {
    pub function: Function,
    /// The enclosing function's variable for each of `function.captures`.
    pub captured: Vec<VarId>,
    own_names: FxHashMap<VarId, VarId>,
}

#[derive(Default)]
pub struct Scopes<'a> {
    frames: Vec<Frame>,
    visible: FxHashMap<&'a str, Binding>,
    /// Each declaration of the open scopes, with the binding that it hides.
    declared: Vec<(&'a str, Option<Binding>)>,
}

impl<'a> Scopes<'a> {
    pub fn begin_function(&mut self, id: FunctionId) {
        let frame =
            Frame { function: empty_function(id), captured: Vec::new(), own_names: FxHashMap::default() };
        self.frames.push(frame);
    }

    /// Also leaves the scopes that were opened since `mark`.
    pub fn end_function(&mut self, mark: usize) -> Frame {
        self.leave(mark);
        let frame = self.frames.pop().expect("a function was begun");
        if self.frames.is_empty() && !self.visible.is_empty() {
            self.visible = FxHashMap::default();
        }
        frame
    }

    pub fn function(&mut self) -> &mut Function {
        &mut self.frames.last_mut().expect("a function was begun").function
    }

    pub fn is_in_lambda(&self) -> bool {
        self.frames.len() > 1
    }

    /// Opens a scope.
    pub fn mark(&self) -> usize {
        self.declared.len()
    }

    pub fn leave(&mut self, mark: usize) {
        for (name, hidden) in self.declared.drain(mark..).rev() {
            match hidden {
                Some(binding) => self.visible.insert(name, binding),
                None => self.visible.remove(name),
            };
        }
    }

    pub fn declare(&mut self, name: &'a str, span: Span) -> VarId {
        let variable = self.function().add_variable(Symbol::new(name), span);
        let hidden = self.visible.insert(name, Binding { frame: self.frames.len() - 1, variable });
        self.declared.push((name, hidden));
        variable
    }

    /// Declares a name for the rest of the function, whatever scopes are open. The name must not be visible
    /// yet, and the function must not be a lambda.
    pub fn declare_for_function(&mut self, name: &'a str, span: Span) -> VarId {
        let variable = self.function().add_variable(Symbol::new(name), span);
        self.visible.insert(name, Binding { frame: 0, variable });
        variable
    }

    pub fn temporary(&mut self) -> VarId {
        add_temporary(&mut self.function().variables)
    }

    /// Unlike [`Self::find`], it captures nothing.
    pub fn sees(&self, name: &str) -> bool {
        self.visible.contains_key(name)
    }

    /// The innermost function's variable of that name, captured if need be.
    #[inline]
    pub fn find(&mut self, name: &str) -> Option<VarId> {
        let Binding { frame, variable } = *self.visible.get(name)?;
        Some((frame + 1..self.frames.len()).fold(variable, |outer, inner| self.capture(inner, outer)))
    }

    fn capture(&mut self, frame: usize, outer: VarId) -> VarId {
        let shared = &mut self.frames[frame - 1].function.variables[outer];
        shared.is_captured = true;
        let shared = *shared;
        let Frame { function, captured, own_names } = &mut self.frames[frame];
        *own_names.entry(outer).or_insert_with(|| {
            let own = function.variables.push(shared);
            function.captures.push(own);
            captured.push(outer);
            own
        })
    }

    /// In no particular order.
    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.visible.keys().copied()
    }
}
