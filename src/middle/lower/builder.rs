//! Makes join functions, and tracks which value each variable holds.
//!
//! A label stands for a join function that may not exist yet. A jump to it passes the current values of the
//! variables in its `EnvLayout`. Binding the label starts that function. This undoes every assignment made
//! since the label was created, and then sets the layout's variables to the function's parameters.

use index_vec::{IndexVec, index_vec};
use smallvec::SmallVec;

use crate::{
    base::{index::index_type, source::Span},
    ir::{
        joinir::{Function, Join, JoinId, JoinKind, ParamRole, Parameter, Tail, TailCall},
        op::{Inst, Op, Operand, Operands, ValueId, VariableName},
        steptree::{self, VarId, Variable, layout::EnvLayout},
    },
};

index_type!(LabelId);

struct Label {
    kind: JoinKind,
    span: Span,
    layout: EnvLayout,
    trail_length: usize,
    join: Option<JoinId>,
    /// The calls made before the label is bound: the caller, and which call of the caller's tail it is.
    callers: SmallVec<[(JoinId, u32); 2]>,
}

/// One side of a branch.
#[derive(Clone, Copy)]
pub struct Target {
    pub label: LabelId,
    /// Passed after the layout's variables.
    pub result: Option<Operand>,
}

impl From<LabelId> for Target {
    fn from(label: LabelId) -> Self {
        Target { label, result: None }
    }
}

pub struct Builder<'a> {
    pub function: Function,
    variables: &'a IndexVec<VarId, Variable>,
    /// Whether the last join function still lacks its tail. If not, code is unreachable and is dropped.
    is_open: bool,
    /// The value that each variable holds at this point.
    environment: IndexVec<VarId, Operand>,
    /// The undo log: each assigned variable, with the value that it held before.
    trail: Vec<(VarId, Operand)>,
    labels: IndexVec<LabelId, Label>,
}

impl<'a> Builder<'a> {
    pub fn new(source: &'a steptree::Function, span: Span) -> Self {
        let joins = index_vec![Join::new(JoinKind::Entry, span)];
        let mut builder = Builder {
            function: Function { id: source.id, joins, loops: Vec::new(), names: IndexVec::new() },
            variables: &source.variables,
            is_open: true,
            environment: index_vec![Operand::NULL; source.variables.len()],
            trail: Vec::new(),
            labels: IndexVec::new(),
        };
        for &variable in &source.parameters {
            let value = builder.add_parameter();
            builder.assign(variable, value);
        }
        builder
    }

    pub fn is_reachable(&self) -> bool {
        self.is_open
    }

    pub fn next_join(&self) -> JoinId {
        JoinId::new(self.function.joins.len())
    }

    pub fn read(&self, variable: VarId) -> Operand {
        self.environment[variable]
    }

    pub fn assign(&mut self, variable: VarId, value: Operand) {
        let name =
            VariableName { spelling: self.variables[variable].name, function: self.function.id, variable };
        if let Operand::Value(value) = value
            && !name.spelling.as_str().is_empty()
        {
            self.function.names[value].get_or_insert(name);
        }
        self.trail.push((variable, std::mem::replace(&mut self.environment[variable], value)));
    }

    pub fn emit(&mut self, op: Op, args: Operands, span: Span, catches: bool) -> Operand {
        if !self.is_open {
            return Operand::NULL;
        }
        let dest = self.add_value();
        self.current().insts.push(Inst { dest, op, args, site: span.into(), catches });
        self.is_open = !op.never_finishes() || catches;
        dest.into()
    }

    pub fn label(&mut self, kind: JoinKind, span: Span, layout: EnvLayout) -> LabelId {
        let trail_length = self.trail.len();
        self.labels.push(Label { kind, span, layout, trail_length, join: None, callers: SmallVec::new() });
        LabelId::new(self.labels.len() - 1)
    }

    pub fn jump(&mut self, label: LabelId, results: &[Operand]) {
        self.finish(|builder| Tail::Call(builder.call(label, results, 0)));
    }

    pub fn branch(&mut self, condition: Operand, yes: Target, no: Target) {
        self.finish(|builder| Tail::Branch {
            condition,
            then: builder.call(yes.label, yes.result.as_slice(), 0),
            otherwise: builder.call(no.label, no.result.as_slice(), 1),
        });
    }

    pub fn give_back(&mut self, result: Operand) {
        self.finish(|_| Tail::Return(result));
    }

    /// Starts the label's join function, and continues there. Returns the values that its callers pass after
    /// the layout's variables, or `None` if nothing calls it.
    pub fn bind(&mut self, label: LabelId) -> Option<Operands> {
        debug_assert!(!self.is_open, "a join function has no tail");
        let id = self.next_join();
        let label = &mut self.labels[label];
        label.join = Some(id);
        for (variable, value) in self.trail.drain(label.trail_length..).rev() {
            self.environment[variable] = value;
        }
        let (callers, layout) = (std::mem::take(&mut label.callers), label.layout.clone());
        let (&first, others) = callers.split_first()?;
        let kind =
            if label.kind == JoinKind::Arm && !others.is_empty() { JoinKind::JoinK } else { label.kind };
        self.function.joins.push(Join::new(kind, label.span));
        self.is_open = true;
        callers.iter().for_each(|&caller| self.waiting_call(caller).target = id);

        // With one caller, the arguments are used directly. `loop_step` and `k_exit` always get parameters.
        let mut values = if others.is_empty() && !matches!(kind, JoinKind::LoopStep | JoinKind::KExit) {
            std::mem::take(&mut self.waiting_call(first).args)
        } else {
            let count = self.waiting_call(first).args.len();
            self.current().parameters.reserve_exact(count);
            (0..count).map(|_| self.add_parameter()).collect()
        };
        for (&variable, value) in layout.iter().zip(values.drain(..layout.len())) {
            self.assign(variable, value);
        }
        Some(values)
    }

    fn finish(&mut self, tail: impl FnOnce(&mut Self) -> Tail) {
        if std::mem::take(&mut self.is_open) {
            self.current().tail = tail(self);
        }
    }

    fn call(&mut self, label: LabelId, results: &[Operand], index: u32) -> TailCall {
        let caller = JoinId::new(self.function.joins.len() - 1);
        let label = &mut self.labels[label];
        if label.join.is_none() {
            label.callers.push((caller, index));
        }
        let variables = label.layout.iter().map(|&variable| self.environment[variable]);
        let args = variables.chain(results.iter().copied()).collect();
        TailCall { target: label.join.unwrap_or(JoinId::ENTRY), args }
    }

    fn waiting_call(&mut self, (caller, index): (JoinId, u32)) -> &mut TailCall {
        self.function.joins[caller].tail.calls_mut().nth(index as usize).expect("the call was made")
    }

    fn current(&mut self) -> &mut Join {
        self.function.joins.last_mut().expect("there is an entry")
    }

    fn add_value(&mut self) -> ValueId {
        self.function.names.push(None);
        ValueId::new(self.function.names.len() - 1)
    }

    fn add_parameter(&mut self) -> Operand {
        let value = self.add_value();
        self.current().parameters.push(Parameter { value, role: ParamRole::Carrier });
        value.into()
    }
}
