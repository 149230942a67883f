//! Prints a function in whichever IR it is.

use std::sync::Arc;

use crate::{
    base::listing::Line,
    ir::{
        declarations::Declarations,
        joinir, mir,
        op::print::Names,
        steptree::{self, Node, Step, StepKind, VarId, contract::StepTreeContract, layout::Layouts},
    },
    pipeline::Ir,
};

/// Keeps the [`Names`] until a pass changes the declarations.
#[derive(Default)]
pub struct IrPrinter(Option<(Arc<Declarations>, Names)>);

impl IrPrinter {
    pub fn names(&mut self, declarations: &Arc<Declarations>) -> &Names {
        self.0.take_if(|(known, _)| !Arc::ptr_eq(known, declarations));
        &self.0.get_or_insert_with(|| (declarations.clone(), Names::new(declarations))).1
    }

    pub fn lines(&mut self, ir: Ir, declarations: &Arc<Declarations>) -> Vec<Line> {
        let names = self.names(declarations);
        match ir {
            Ir::StepTree(function) => {
                steptree::print::Printer::new(&function.variables, declarations).lines(function, &|_| None)
            }
            Ir::JoinIr(function) => joinir::print::lines(function, names),
            Ir::Mir(function) => mir::print::Printer { declarations, names }.function(function),
        }
    }
}

/// StepTree with the contract above each `if` and loop. If this is the final tree, the one that is lowered,
/// each `EnvLayout` is shown too.
pub fn with_contracts(
    function: &steptree::Function,
    declarations: &Declarations,
    is_final: bool,
) -> Vec<Line> {
    let printer = steptree::print::Printer::new(&function.variables, declarations);
    let layouts = is_final.then(|| Layouts::of(function));
    let names = |variables: &mut dyn Iterator<Item = VarId>| {
        variables.map(|variable| printer.name(variable)).collect::<Vec<_>>().join(", ")
    };
    let comment = |step: &Step| {
        let StepTreeContract { reads, writes, exits } = StepTreeContract::of(Node::Step(step));
        let exits = [
            (exits.has_break, "break"),
            (exits.has_continue, "continue"),
            (exits.has_return, "return"),
            (exits.has_throw, "throw"),
        ];
        let exits: Vec<&str> = exits.into_iter().filter_map(|(has, exit)| has.then_some(exit)).collect();
        let (reads, writes) = (names(&mut reads.into_iter()), names(&mut writes.into_iter()));
        let mut text = format!("reads({reads}) writes({writes}) exits({})", exits.join(", "));
        if let Some(layouts) = &layouts {
            let layout = match step.kind {
                StepKind::Loop { .. } => layouts.within(step),
                _ => layouts.after(Node::Step(step)),
            };
            text += &format!(" layout({})", names(&mut layout.into_iter()));
        }
        Some(text)
    };
    printer.lines(function, &comment)
}
