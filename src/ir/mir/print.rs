//! MIR as text. `docs/inspecting.md` describes the syntax.

use index_vec::{IndexVec, index_vec};

use super::{Function, Module, Phi, Terminator};
use crate::{
    base::{
        listing::{self, Class, Line, LineNumbers},
        symbol::Symbol,
    },
    ir::{
        cfg::BlockId,
        declarations::{BoxId, Declarations, FunctionId, FunctionKind},
        effects::Effects,
        op::{
            Site, ValueId,
            print::{InstPrinter, Names, word},
        },
        types::Type,
    },
};

/// The boxes and all functions.
pub fn module(module: &Module, numbers: LineNumbers) -> String {
    program(&module.declarations, numbers, |printer, id| {
        module.functions[id].as_ref().map(|function| listing::render(&printer.function(function), numbers))
    })
}

/// The boxes, and for each function the text that `body` gives or else its signature.
pub fn program(
    declarations: &Declarations,
    numbers: LineNumbers,
    mut body: impl FnMut(&Printer, FunctionId) -> Option<String>,
) -> String {
    let printer = Printer { declarations, names: &Names::new(declarations) };
    let boxes =
        (0..declarations.boxes.len()).map(|id| listing::render(&printer.box_type(BoxId::new(id)), numbers));
    let functions = (0..declarations.functions.len())
        .map(FunctionId::new)
        .map(|id| body(&printer, id).unwrap_or_else(|| listing::render(&[printer.declaration(id)], numbers)));
    boxes.chain(functions).collect::<Vec<_>>().join("\n")
}

pub struct Printer<'a> {
    pub declarations: &'a Declarations,
    pub names: &'a Names,
}

pub struct PrintedBlock {
    pub id: BlockId,
    pub label: Line,
    pub phis: Vec<Line>,
    /// The instructions and the terminator.
    pub body: Vec<Line>,
}

impl Printer<'_> {
    pub fn function(&self, function: &Function) -> Vec<Line> {
        let mut header = self.header(function);
        header.plain(" {");
        let mut lines = vec![header];
        for (index, call) in function.inlined.iter().enumerate() {
            let mut line = Line::new(1);
            line.keyword("inlined").plain(format_args!(" i{index} = {}", self.names.function(call.callee)));
            lines.push(at_site(line, call.site));
        }
        for block in self.blocks(function) {
            lines.push(block.label);
            lines.extend(block.phis.into_iter().chain(block.body));
        }
        lines.push(closing_brace());
        lines
    }

    /// `method @Tally.add(%me.0, %n.1: int) of $Tally -> null`
    pub fn header(&self, function: &Function) -> Line {
        let values =
            InstPrinter { names: self.names, describe: &describer(function), use_counts: &IndexVec::new() };
        let mut line = self.signature(function.id, |line| {
            line.list(&function.parameters, |line, &parameter| values.definition(line, parameter));
        });
        if function.result != Type::ANY {
            line.plain(" -> ").push(Class::Type, self.names.of_type(function.result));
        }
        if function.effects != Effects::ALL {
            let (mut said, mut words) = (Effects::NONE, Vec::new());
            for (word, effects) in Effects::spellings() {
                if effects.is_within(function.effects) && !said.has(effects) {
                    said |= effects;
                    words.push(word);
                }
            }
            line.plain(" ").push(Class::Remark, format_args!("effects({})", words.join(", ")));
        }
        line
    }

    /// In reading order.
    pub fn blocks(&self, function: &Function) -> Vec<PrintedBlock> {
        let use_counts = function.use_counts();
        let values =
            InstPrinter { names: self.names, describe: &describer(function), use_counts: &use_counts };
        let order = function.reading_order();
        let roles = function.roles();
        let mut place: IndexVec<BlockId, _> = index_vec![0; function.blocks.len()];
        for (index, &id) in order.iter().enumerate() {
            place[id] = index;
        }
        let print_block = |&id: &BlockId| {
            let block = &function.blocks[id];
            let mut label = Line::new(0);
            label.span = block.source_loop.unwrap_or_default();
            block_name(&mut label, id);
            if !roles[id].is_empty() {
                let roles: Vec<&str> = roles[id].iter().map(|&role| role.into()).collect();
                label.plain(" ").push(Class::Remark, format_args!("({})", roles.join(", ")));
            }
            label.plain(":");
            let phis = block.phis.iter().map(|phi| phi_line(&values, phi, &place)).collect();
            let insts = block.insts.iter().map(|inst| at_site(values.inst(1, inst), inst.site));
            let body = insts.chain([terminator_line(&values, block.terminator)]).collect();
            PrintedBlock { id, label, phis, body }
        };
        order.iter().map(print_block).collect()
    }

    /// A function without a body.
    fn declaration(&self, id: FunctionId) -> Line {
        let count = self.declarations.functions[id].parameter_count;
        self.signature(id, |line| _ = line.list(0..count, |line, _| _ = line.plain("_")))
    }

    fn signature(&self, id: FunctionId, parameters: impl FnOnce(&mut Line)) -> Line {
        let signature = &self.declarations.functions[id];
        let mut line = Line::new(0);
        line.span = signature.span;
        if self.declarations.entry == Some(id) {
            line.keyword("entry").plain(" ");
        }
        if signature.is_glue {
            line.keyword("glue").plain(" ");
        }
        line.keyword(match signature.kind {
            FunctionKind::Function => "function",
            FunctionKind::Method(_) => "method",
            FunctionKind::Lambda => "lambda",
        });
        parameters(line.plain(format_args!(" {}(", self.names.function(id))));
        line.plain(")");
        if let FunctionKind::Method(owner) = signature.kind {
            line.plain(" ").keyword("of").plain(format_args!(" {}", self.names.box_type(owner)));
        }
        if let Some(next) = signature.next_overload {
            line.plain(" ").keyword("or").plain(format_args!(" {}", self.names.function(next)));
        }
        line
    }

    fn box_type(&self, id: BoxId) -> Vec<Line> {
        let declared = &self.declarations.boxes[id];
        let mut header = Line::new(0);
        header.span = declared.span;
        header.keyword("box").plain(format_args!(" {}", self.names.box_type(id)));
        if declared.is_plain() {
            header.plain(" ").keyword(<&str>::from(declared.kind));
        }
        if let [_, parents @ ..] = declared.lookup_order.as_slice()
            && !parents.is_empty()
        {
            header.plain(" ").keyword("from").plain(" ");
            header.list(parents, |line, &parent| _ = line.plain(self.names.box_type(parent)));
        }
        header.plain(" {");
        let mut lines = vec![header];
        let mut member = |keyword: &str, rest: String| {
            let mut line = Line::new(1);
            line.keyword(keyword).plain(" ").plain(rest);
            lines.push(line);
        };
        for (&name, field) in &declared.fields {
            let weak = if field.is_weak { " weak" } else { "" };
            let undeclared = if field.is_declared { "" } else { " undeclared" };
            member("field", format!("{}{weak}{undeclared}", word(name)));
        }
        for (&(name, count), &method) in &declared.methods {
            member("method", format!("{}/{count} = {}", word(name), self.names.function(method)));
        }
        for (&name, &getter) in &declared.properties {
            member("property", format!("{} = {}", word(name), self.names.function(getter)));
        }
        for &initializer in &declared.initializers {
            member("initializer", self.names.function(initializer).into());
        }
        lines.push(closing_brace());
        lines
    }
}

fn describer(function: &Function) -> impl Fn(ValueId) -> (Option<Symbol>, Type) {
    |value| (function.values[value].name.map(|name| name.spelling), function.values[value].ty)
}

fn closing_brace() -> Line {
    let mut line = Line::new(0);
    line.plain("}");
    line
}

fn at_site(mut line: Line, site: Site) -> Line {
    line.span = site.span;
    line.inlined = site.inlined.map(|call| call.0);
    line
}

fn block_name(line: &mut Line, block: BlockId) -> &mut Line {
    line.push(Class::Label, format_args!("b{}", block.0))
}

/// `place` is each block's index in reading order. Inputs are listed in that order, the entry's first.
fn phi_line(values: &InstPrinter, phi: &Phi, place: &IndexVec<BlockId, usize>) -> Line {
    let mut inputs = phi.inputs.clone();
    inputs.sort_by_key(|&(from, _)| place.get(from.index()));
    let mut line = Line::new(1);
    values.definition(&mut line, phi.dest);
    line.plain(" = ").keyword("phi").plain(" [");
    line.list(inputs, |line, (from, input)| values.operand(block_name(line, from).plain(": "), input));
    line.plain("]");
    line
}

fn terminator_line(values: &InstPrinter, terminator: Terminator) -> Line {
    let mut line = Line::new(1);
    match terminator {
        Terminator::Jump(target) => _ = block_name(line.keyword("jump").plain(" "), target),
        Terminator::Branch { condition, then, otherwise } => {
            values.operand(line.keyword("branch").plain(" "), condition);
            block_name(line.plain(", "), then);
            block_name(line.plain(", "), otherwise);
        }
        Terminator::Return(result) => values.operand(line.keyword("return").plain(" "), result),
        Terminator::Unreachable => _ = line.keyword("unreachable"),
    }
    line
}
