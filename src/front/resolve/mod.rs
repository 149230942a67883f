//! Syntax trees to StepTree: declarations are collected first, and then the names in each body are resolved.

mod assigned;
mod body;
mod brands;
mod call;
mod contracts;
mod data;
mod data_use;
mod declare;
mod entry;
mod expression;
mod forwarding;
mod inherit;
mod intrinsic;
mod invariants;
mod lost_imports;
mod mentions;
mod names;
mod patterns;
mod primary;
mod property;
mod records;
mod scope;
mod selection;
mod sequel;
mod statement;
mod tables;
#[cfg(test)]
mod tests;
mod transitions;
mod variable;
mod variants;

use index_vec::IndexVec;

use self::body::Resolver;
pub use self::{
    data::Data,
    declare::{Member, Outline},
    mentions::{Meaning, Mentions},
};
use crate::{
    base::{diagnostic::Diagnostic, source::Span, symbol::Symbol},
    front::{
        modules::Modules,
        syntax::{self, Rule},
    },
    ir::{
        declarations::{FunctionId, FunctionKind, Signature},
        form::Forms,
        steptree::{Function, Program, VarId},
    },
};

/// When an unknown name is an error.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NameErrors {
    /// At compile time.
    Reported,
    /// Only when that code runs. Imported files are always treated so.
    Deferred,
}

/// `name_errors` applies to the entry file, which is the first of `modules`.
pub fn program(modules: &Modules, name_errors: NameErrors) -> Result<Program, Vec<Diagnostic>> {
    let output = resolve_into(Output::default(), modules, name_errors);
    if output.errors.is_empty() { Ok(output.program) } else { Err(output.errors) }
}

/// All that the resolver finds, for a tool that works on faulty programs too.
pub struct Findings {
    /// It must not be compiled if there are errors.
    pub program: Program,
    pub errors: Vec<Diagnostic>,
    /// In source order.
    pub mentions: Mentions,
}

pub fn findings(modules: &Modules) -> Findings {
    let output = Output { mentions: Some(Vec::new()), ..Output::default() };
    let Output { program, errors, mentions } = resolve_into(output, modules, NameErrors::Reported);
    let mut mentions = mentions.unwrap_or_default();
    mentions.sort_by_key(|&(span, _)| span);
    mentions.dedup();
    Findings { program, errors, mentions }
}

fn resolve_into(mut output: Output, modules: &Modules, name_errors: NameErrors) -> Output {
    let outline = Outline::collect(modules, &mut output);
    inherit::link_boxes(&outline, &mut output);
    invariants::add_last_initializers(&outline, &mut output);
    let mut resolver = Resolver::new(&outline, &mut output);
    resolver.has_imports = name_errors == NameErrors::Reported;
    for body in &outline.bodies {
        resolver.resolve(body, name_errors);
    }
    resolver.uncover_aliases();
    if outline.has_brands {
        resolver.check_brands();
    }
    resolver.add_transitions();
    let assigned_fields = resolver.assigned_fields;
    if outline.has_box_invariants {
        invariants::wrap_methods(&outline, &mut output);
    }
    inherit::lay_out_fields(&outline, &assigned_fields, &mut output.program.declarations);
    output.program.declarations.entry = entry::define(&outline, &mut output);
    output.errors.sort_by_key(|error| error.span);
    output
}

/// The declarations of the files, for a tool that asks what a name means. No body is resolved.
pub fn outline(modules: &Modules) -> Outline<'_> {
    Outline::collect(modules, &mut Output::default())
}

/// A hole that is written with a kind, as `$i:var` is: its variable, the kind, and where it stands.
pub type HoleKind = (VarId, Symbol, Span);

/// Resolves the statements of a rule. Their free variables become parameters, in the order of first use.
/// The spans count from `start`.
pub fn snippet(text: &str, start: u32) -> Result<(Function, Vec<HoleKind>), Diagnostic> {
    let tree = syntax::parse_snippet(text, start)?;
    if let Some(attribute) = tree.find_all(Rule::attribute).next() {
        return Err(intrinsic::used_as_statement(attribute));
    }
    let mut output = Output::default();
    let span = Span::new(start, text.len());
    let id = output.declare(signature(Symbol::new("<snippet>"), FunctionKind::Function, 0, span));
    let kinds = Resolver::new(&Outline::default(), &mut output).resolve_snippet(id, tree.items());
    match output.errors.into_iter().next() {
        Some(error) => Err(error),
        None => Ok((output.program.functions.swap_remove(id), kinds)),
    }
}

#[derive(Default)]
struct Output {
    program: Program,
    errors: Vec<Diagnostic>,
    /// Absent unless a tool asks for them.
    mentions: Option<Mentions>,
}

impl Output {
    /// Adds a function whose body is still empty.
    fn declare(&mut self, signature: Signature) -> FunctionId {
        let id = self.program.declarations.functions.push(signature);
        self.program.functions.push(empty_function(id));
        id
    }

    fn signature(&self, function: FunctionId) -> &Signature {
        &self.program.declarations.functions[function]
    }
}

fn empty_function(id: FunctionId) -> Function {
    Function {
        id,
        variables: IndexVec::new(),
        parameters: Vec::new(),
        captures: Vec::new(),
        lacks: Forms::NONE,
        body: Vec::new(),
    }
}

fn signature(name: Symbol, kind: FunctionKind, parameter_count: u32, span: Span) -> Signature {
    Signature { name, kind, parameter_count, span, is_glue: false, next_overload: None }
}
