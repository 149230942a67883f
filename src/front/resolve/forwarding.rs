//! `delegate f exposes { a, b as c }`: methods that pass a call on to what a field holds.
//!
//! A method takes a fixed number of arguments, so there is one for each number with which the program could call it.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::{
    Output,
    declare::{Collector, Member, Outline},
};
use crate::{
    base::{diagnostic::Diagnostic, symbol::Symbol},
    front::syntax::{Node, Rule},
    ir::{
        declarations::BoxId,
        op::Op,
        steptree::{Expr, StepKind, add_temporary},
    },
};

/// The counts of the calls that no one writes by name: `toString()`, `x[i]` and `x[i] = v`.
const IMPLICIT_COUNTS: [usize; 3] = [0, 1, 2];

/// Each method of the target, with the name under which it is exposed.
fn exposures(delegate: Node<'_>) -> impl Iterator<Item = (Node<'_>, Node<'_>)> {
    let list = delegate.child(Rule::exposures).into_iter().flat_map(Node::children);
    list.filter_map(|exposure| exposure.children().peek().zip(exposure.children().last()))
}

/// Comes after all files, and before boxes inherit.
pub fn add_forwarders<'a>(outline: &mut Outline<'a>, output: &mut Output) {
    let counts = argument_counts(outline);
    let mut exposed = FxHashSet::default();
    for (owner, delegate) in std::mem::take(&mut outline.delegates) {
        let (field, file) = (delegate.children().required(), outline.boxes[owner].file);
        if !declares_field(outline, owner, Symbol::new(field.text())) {
            let error = Diagnostic::error(
                field.span(),
                format!("`{}` is not a declared field of this box", field.text()),
            );
            output
                .errors
                .push(error.with_help(format!("declare it among the members: `{}: Type`", field.text())));
        }
        if exposures(delegate).next().is_none() {
            let error = Diagnostic::error(delegate.first_token(), "this `delegate` exposes nothing");
            output.errors.push(
                error.with_help("list the methods to forward, as in `exposes { open, size as length }`"),
            );
        }
        for (target, name) in exposures(delegate) {
            let is_own =
                outline.boxes[owner].methods.keys().any(|(method, _)| method.as_str() == name.text());
            let problem = match exposed.insert((owner, name.text())) {
                false => "is exposed twice",
                true if is_own => "is also a method of this box",
                true => {
                    let mut collector = Collector { outline, output, file };
                    counts.iter().for_each(|&count| collector.forwarder(owner, field, target, name, count));
                    continue;
                }
            };
            let error = Diagnostic::error(name.span(), format!("`{}` {problem}", name.text()));
            output
                .errors
                .push(error.with_help(format!("give it another name: `{} as other`", target.text())));
        }
    }
}

fn declares_field(outline: &Outline, owner: BoxId, field: Symbol) -> bool {
    let (mut seen, mut pending) = (FxHashSet::default(), vec![owner]);
    while let Some(id) = pending.pop() {
        let declared = &outline.boxes[id];
        if matches!(declared.members.get(&field), Some(Member::Field(_))) {
            return true;
        }
        let parents =
            declared.parents.iter().filter_map(|&parent| outline.box_of_type(declared.file, parent));
        pending.extend(parents.filter(|&parent| seen.insert(parent)));
    }
    false
}

/// One set serves all exposed names, since a forwarder may call another.
fn argument_counts(outline: &Outline) -> BTreeSet<usize> {
    let names = outline.delegates.iter().flat_map(|&(_, delegate)| exposures(delegate));
    let names = FxHashSet::from_iter(names.map(|(_, name)| name.text()));
    let exposes_constructor = ["birth", "pack", "init"].iter().any(|name| names.contains(name));
    let mut counts = BTreeSet::from(IMPLICIT_COUNTS);
    for tree in outline.files.iter().map(|file| &file.module.tree) {
        let rules = [Rule::field, Rule::optional_field, Rule::variable, Rule::word];
        let callees = rules.into_iter().flat_map(|rule| tree.find_all(rule));
        let lists = callees
            .filter(|callee| exposes_constructor || names.contains(callee.text()))
            .filter_map(Node::following);
        let written = lists.filter(|list| list.rule == Rule::arguments).map(Node::expression_count);
        // A `|>` adds an argument.
        counts.extend(written.flat_map(|count| [count, count + 1]));
    }
    counts
}

impl Collector<'_, '_> {
    fn forwarder(&mut self, owner: BoxId, field: Node, target: Node, name: Node, count: usize) {
        let id = self.declare_method(owner, name.text(), count as u32, name.span());
        self.outline.boxes[owner].methods.insert((Symbol::new(name.text()), count as u32), id);
        self.output.program.declarations.functions[id].is_glue = true;
        let (function, span) = (&mut self.output.program.functions[id], target.span());
        function.parameters = (0..=count).map(|_| add_temporary(&mut function.variables)).collect();
        let mut operands = Vec::from_iter(function.parameters.iter().map(|&it| Expr::var(it, span)));
        operands[0] = Expr::op(Op::GetField(Symbol::new(field.text())), [operands[0].take()], field.span());
        let call = Expr::op(Op::call_method(Symbol::new(target.text())), operands, span);
        function.body.push(StepKind::Return(call).at(span));
    }
}
