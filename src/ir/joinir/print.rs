//! JoinIR as text: a flat list of join functions.

use super::{Function, JoinId, JoinKind, Loop, Tail, TailCall};
use crate::{
    base::listing::{Class, Line},
    ir::{
        op::{
            ValueId,
            print::{InstPrinter, Names},
        },
        types::Type,
    },
};

pub fn lines(function: &Function, names: &Names) -> Vec<Line> {
    let mut header = Line::new(0);
    header.span = function.joins[JoinId::ENTRY].span;
    header.keyword("function").plain(format_args!(" {} {{", names.function(function.id)));
    let mut footer = Line::new(0);
    footer.plain("}");
    std::iter::once(header).chain(joins(function, names).into_iter().flatten()).chain([footer]).collect()
}

/// For each join function its head, and then its body.
pub fn joins(function: &Function, names: &Names) -> Vec<Vec<Line>> {
    let use_counts = function.use_counts();
    let describe = |value: ValueId| (function.names[value].map(|name| name.spelling), Type::ANY);
    let printer =
        Printer { function, values: InstPrinter { names, describe: &describe, use_counts: &use_counts } };
    let mut loops = function.loops.iter().peekable();
    let print = |id: JoinId| {
        let join = &function.joins[id];
        let mut lines = vec![printer.head(id)];
        lines.extend(loops.next_if(|each| each.step == id).map(|each| printer.boundary(each)));
        lines.extend(join.insts.iter().map(|inst| printer.values.inst(1, inst)));
        lines.push(printer.tail(&join.tail));
        lines
    };
    function.join_ids().map(print).collect()
}

struct Printer<'a> {
    function: &'a Function,
    values: InstPrinter<'a>,
}

impl Printer<'_> {
    /// `loop_step.1(%i.2: LoopParam, %sum.3: Carrier):`
    fn head(&self, id: JoinId) -> Line {
        let join = &self.function.joins[id];
        let mut line = Line::new(0);
        if join.kind == JoinKind::LoopStep {
            line.span = join.span;
        }
        self.name(&mut line, id).plain("(").list(&join.parameters, |line, parameter| {
            self.values.value(line, parameter.value);
            if id != JoinId::ENTRY {
                line.plain(": ").push(Class::Type, <&str>::from(parameter.role));
            }
        });
        line.plain("):");
        line
    }

    /// `boundary inputs(%n.1) exit_bindings(%sum.7) expr_result(%sum.7)`
    fn boundary(&self, Loop { boundary, .. }: &Loop) -> Line {
        let mut line = Line::new(1);
        line.keyword("boundary");
        for (part, values) in [
            ("inputs", boundary.inputs.as_slice()),
            ("exit_bindings", boundary.exit_bindings.as_slice()),
            ("expr_result", boundary.expr_result.as_slice()),
        ] {
            line.plain(format_args!(" {part}(")).list(values, |line, &value| self.values.value(line, value));
            line.plain(")");
        }
        line
    }

    fn tail(&self, tail: &Tail) -> Line {
        let mut line = Line::new(1);
        match tail {
            Tail::Call(call) => self.call(line.keyword("tail").plain(" "), call),
            Tail::Branch { condition, then, otherwise } => {
                self.values.operand(line.keyword("if").plain(" "), *condition);
                self.call(line.plain(" ").keyword("then").plain(" "), then);
                self.call(line.plain(" ").keyword("else").plain(" "), otherwise);
            }
            Tail::Return(result) => self.values.operand(line.keyword("return").plain(" "), *result),
            Tail::Unreachable => _ = line.keyword("unreachable"),
        }
        line
    }

    fn call(&self, line: &mut Line, call: &TailCall) {
        self.values.operands(self.name(line, call.target).plain("("), &call.args);
        line.plain(")");
    }

    fn name<'l>(&self, line: &'l mut Line, id: JoinId) -> &'l mut Line {
        line.push(Class::Label, self.function.join_name(id))
    }
}

impl Function {
    /// `loop_step.1`
    pub fn join_name(&self, id: JoinId) -> String {
        format!("{}.{}", <&str>::from(self.joins[id].kind), id.0)
    }
}
