//! Calls one function many times, and records all that its caller or its own handlers could see of each call.

use std::{fmt::Write, sync::Arc};

use rustc_hash::FxHashMap;

use super::{Evaluator, Jump};
use crate::{
    base::diagnostic::Diagnostic,
    ir::{
        declarations::{Declarations, FunctionId},
        library::Method,
        op::{Kind, Op},
        steptree::{Function, Program, VarId},
    },
    runtime::{self, Options, Runtime, Value},
};

/// Objects that lie deeper inside others are not described.
const MAX_DEPTH: usize = 16;
/// An operation that goes through this many bytes or elements costs one unit of fuel.
const ITEMS_PER_FUEL: usize = 32;

/// A runtime that serves many calls.
pub struct Observer(Box<Runtime>);

pub struct Call<'a> {
    pub program: &'a Program,
    /// Its body gives values to its variables, and its `parameters` are then passed to `function`.
    pub setup: &'a Function,
    pub function: FunctionId,
    /// The parameters of `function` whose final values are recorded.
    pub watched: &'a [VarId],
    /// How many blocks the call may enter.
    pub fuel: u64,
}

pub struct Observation {
    pub stdout: String,
    pub stderr: String,
    /// `None` if the fuel ran out.
    pub end: Option<Result<u8, Diagnostic>>,
    /// A line for each object of the setup, each watched variable and the result. Objects are numbered, so the
    /// lines also tell which are the same. Empty after an error, which no code outlives.
    pub values: String,
    pub fuel_used: u64,
}

impl Observer {
    pub fn new(declarations: Arc<Declarations>) -> Observer {
        let options = Options { captures_output: true, ..Options::default() };
        // SAFETY: values live only inside `observe`, which gives back text.
        Observer(Box::new(unsafe { Runtime::new(declarations, options) }))
    }

    pub fn observe(&mut self, call: Call) -> Observation {
        let mut evaluator = Evaluator::new(call.program, &mut self.0, u64::MAX);
        let (end, values) = evaluator.observe(&call);
        let (end, fuel_used) = ((!evaluator.is_out_of_fuel()).then_some(end), call.fuel - evaluator.fuel);
        let (stdout, stderr) = self.0.take_output();
        Observation { stdout, stderr, end, values, fuel_used }
    }
}

impl<'a> Evaluator<'a> {
    fn observe(&mut self, call: &Call<'a>) -> (Result<u8, Diagnostic>, String) {
        let caller = self.open_frame(call.setup, 0, &[]);
        for step in &call.setup.body {
            // A field cannot be set on every kind of value. It then stays as it is.
            _ = self.step(caller, step);
        }
        let arguments: Vec<Value> = call.setup.parameters.iter().map(|&it| self.read(caller, it)).collect();
        let function = &call.program.functions[call.function];
        let callee = self.open_frame(function, self.stack.len(), &arguments);
        (self.fuel, self.longest_text) = (call.fuel, Some(call.fuel as usize * ITEMS_PER_FUEL));
        let outcome = match self.block(callee, &function.body) {
            Err(Jump::Return(value)) => Ok(value),
            Err(Jump::Unwind(unwind)) => Err(unwind),
            _ => Ok(Value::NULL),
        };
        let mut description = Description::default();
        if !self.is_out_of_fuel() && outcome.as_ref().err().is_none_or(|unwind| unwind.is_throw()) {
            let given = call.setup.variables.indices().map(|it| ("the caller's ", caller, it));
            for (owner, frame, variable) in given.chain(call.watched.iter().map(|&it| ("", callee, it))) {
                let value = self.read(frame, variable);
                if owner.is_empty() || has_identity(value) {
                    description.line(owner, frame.function.variables[variable].name.as_str(), value, self);
                }
            }
            outcome.iter().for_each(|&result| description.line("the ", "result", result, self));
        }
        (runtime::finish(self, outcome.map(|_| Value::NULL)), description.text)
    }

    /// Uses up fuel for the operations that take longer on longer values, and all of it for too long a text.
    pub(super) fn charge(&mut self, op: Op, operands: &[Value], result: Value, longest_text: usize) {
        let elements = |value: &Value| value.as_array().map_or(0, |array| array.length());
        let bytes = |value: &Value| value.as_str().map_or(0, |text| text.byte_length());
        let items = match op {
            _ if bytes(&result) > longest_text => usize::MAX,
            Op::Builtin(_) => operands.iter().map(|it| elements(it) + bytes(it)).sum(),
            Op::CallMethod(_, Method::LENGTH) => 0,
            Op::CallMethod(name, _) if !matches!(name.as_str(), "get" | "set" | "push" | "pop") => {
                elements(&operands[0])
            }
            _ => 0,
        };
        self.fuel = self.fuel.saturating_sub((items / ITEMS_PER_FUEL) as u64);
    }
}

fn has_identity(value: Value) -> bool {
    !matches!(value.kind(), Kind::Null | Kind::Bool | Kind::Int | Kind::Float | Kind::Str)
}

/// Describing runs no user code, so nothing is collected meanwhile.
#[derive(Default)]
struct Description {
    text: String,
    /// By address.
    numbers: FxHashMap<u64, usize>,
}

impl Description {
    fn line(&mut self, owner: &str, name: &str, value: Value, evaluator: &mut Evaluator) {
        self.text.extend([owner, name, " = "]);
        self.value(value, 0, evaluator);
        self.text.push('\n');
    }

    fn value(&mut self, value: Value, depth: usize, evaluator: &mut Evaluator) {
        let text = &mut self.text;
        match () {
            _ if let Some(integer) = value.as_int() => text.push_str(itoa::Buffer::new().format(integer)),
            _ if let Some(string) = value.as_str() => _ = write!(text, "{:?}", string.text()),
            _ if let Some(float) = value.as_float() => _ = write!(text, "{float:?}"),
            _ if let Some(flag) = value.as_bool() => _ = write!(text, "{flag}"),
            _ if value.is_null() => text.push_str("null"),
            _ => self.object(value, depth, evaluator),
        }
    }

    fn object(&mut self, value: Value, depth: usize, evaluator: &mut Evaluator) {
        let next = self.numbers.len() + 1;
        let number = *self.numbers.entry(value.bits()).or_insert(next);
        _ = write!(self.text, "{:?} #{number}", value.kind());
        if number != next || depth == MAX_DEPTH {
            return;
        }
        self.text.push_str(" [");
        if let Some(array) = value.as_array() {
            array.elements().for_each(|element| self.member("", element, depth, evaluator));
        } else if let Some(map) = value.as_map() {
            for (key, entry) in map.sorted_entries(evaluator.runtime) {
                self.member(key.text(), entry, depth, evaluator);
            }
        } else if let Some(instance) = value.as_instance() {
            let program = evaluator.program;
            for &name in program.declarations.boxes[instance.box_id()].fields.keys() {
                match runtime::apply(evaluator, Op::GetField(name), &[value]) {
                    Ok(field) => self.member(name.as_str(), field, depth, evaluator),
                    Err(_) => self.text.push_str(" finalised"),
                }
            }
        }
        self.text.push_str(" ]");
    }

    fn member(&mut self, name: &str, value: Value, depth: usize, evaluator: &mut Evaluator) {
        self.text.extend([" ", name, if name.is_empty() { "" } else { ": " }]);
        self.value(value, depth + 1, evaluator);
    }
}
