//! The generator's state, and the outline of a program.
//!
//! Variables have types, so that most operations succeed, and all code has a cost, so that programs are
//! short. Each program uses a random subset of the features, as the compiler treats a program differently
//! when it lacks one.

use crate::{data, drift, shrink::part};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Int,
    Float,
    Bool,
    Str,
    /// An Integer or a Float.
    Number,
    /// An array of Integers.
    Ints,
    /// An array of anything.
    List,
    Map,
    /// An instance of one of [`BOXES`].
    Object,
    /// Any of the others, or null.
    Any,
}

pub const BOXES: [&str; 3] = ["Base", "Derived", "Other"];
/// The fields of every one of [`BOXES`], and of the static box `State`.
pub const FIELDS: [(&str, Type); 4] =
    [("n", Type::Int), ("s", Type::Str), ("x", Type::Number), ("v", Type::Any)];

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub of: Type,
    /// False for what a loop needs to end: it is neither assigned nor hidden.
    pub is_free: bool,
}

#[derive(Clone)]
pub struct Callable {
    /// A method's starts with a dot.
    pub name: String,
    pub parameters: Vec<Type>,
    pub result: Type,
    pub cost: u32,
}

/// What the code being written can see and do.
#[derive(Clone, Default)]
pub struct Scope {
    pub variables: Vec<Variable>,
    pub callables: Vec<Callable>,
    /// In a loop: what must run before `continue`.
    pub step: Option<String>,
    /// The type that `return` takes, where it is allowed.
    pub result: Option<Type>,
    pub may_throw: bool,
    /// How often this code runs for each call of its function.
    pub repeats: u32,
    pub depth: u32,
}

#[derive(Default)]
pub struct Features {
    pub boxes: bool,
    pub collections: bool,
    pub data: bool,
    pub floats: bool,
    pub lambdas: bool,
    pub library: bool,
    pub throws: bool,
    pub lifetimes: bool,
    pub scans: bool,
    pub hot_loops: bool,
    /// Operands of the wrong type, and zero divisors.
    pub errors: bool,
}

pub struct Generator {
    state: u64,
    names: u32,
    pub features: Features,
    pub scope: Scope,
    /// Roughly how many statements the current function may still execute.
    pub budget: u32,
}

/// Logs what a scanning loop asks of it, which a rewrite must not change.
const PROBE: &str = "box Probe {
    text
    birth(text) { me.text = text }
    length() { print(\"length\")  return me.text.length() }
    substring(a, b) { print(\"substring \" + a + \" \" + b)  return me.text.substring(a, b) }
    charAt(i) { print(\"charAt \" + i)  return me.text.charAt(i) }
}\n";

/// An index in a field, and helpers that test a character. `isLoud` is not pure.
const LEXING: &str = "box Cursor {
    at
    birth(at) { me.at = at }
}
static box Chars {
    isBlank(c) { return c == \" \" || c == \",\" }
    isDigit(c) { if c >= \"0\" && c <= \"9\" { return 1 }  return 0 }
    isWord(c) { if c == \"\" { return false }  return c == \"a\" || me.isDigit(c) == 1 }
    isLoud(c) { return State.tick(c == \"a\") }
}\n";

const STATE: &str = "static box State {
    n = 0
    s = \"\"
    x = 1
    v
    tick(value) { me.n = me.n + 1  return value }
}\n";

impl Generator {
    pub fn new(seed: u64) -> Generator {
        Generator { state: seed, names: 0, features: Features::default(), scope: Scope::default(), budget: 0 }
    }

    /// SplitMix64, so that a seed means the same program with every version of every crate.
    pub fn below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.state ^ self.state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((mixed ^ mixed >> 31) % bound as u64) as usize
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    pub fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    pub fn any_type(&mut self) -> Type {
        use Type::*;
        loop {
            match self.pick(&[
                Int, Int, Int, Int, Str, Str, Bool, Any, Number, Float, Ints, List, Map, Object, Object,
            ]) {
                Float | Number if !self.features.floats => {}
                Ints | List | Map if !self.features.collections => {}
                Object if !self.features.boxes => {}
                of => return of,
            }
        }
    }

    pub fn declare(&mut self, name: &str, of: Type, is_free: bool) {
        self.scope.variables.retain(|variable| variable.name != name);
        self.scope.variables.push(Variable { name: name.into(), of, is_free });
    }

    /// Whether code of this cost fits here; if so it is paid for.
    pub fn afford(&mut self, cost: u32) -> bool {
        let left = self.budget.checked_sub(cost.saturating_mul(self.scope.repeats));
        self.budget = left.unwrap_or(self.budget);
        left.is_some()
    }

    pub fn nested<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        self.scope.depth += 1;
        let written = write(self);
        self.scope = outer;
        written
    }

    /// The parameters and body of a lambda. Sets the callable's cost, if this one is higher.
    pub fn function(&mut self, callable: &mut Callable, budget: u32) -> String {
        self.function_with(|_| String::new(), callable, budget)
    }

    /// The same for a function or method, which may have a contract.
    fn declared_function(&mut self, callable: &mut Callable, budget: u32) -> String {
        self.function_with(
            |this| if this.features.data { this.clauses() } else { String::new() },
            callable,
            budget,
        )
    }

    fn function_with(
        &mut self,
        clauses: fn(&mut Self) -> String,
        callable: &mut Callable,
        budget: u32,
    ) -> String {
        let outer_budget = std::mem::replace(&mut self.budget, budget);
        let text = self.nested(|this| {
            (this.scope.step, this.scope.result, this.scope.repeats) = (None, Some(callable.result), 1);
            this.scope.may_throw = this.features.throws;
            let names: Vec<String> = callable.parameters.iter().map(|_| this.fresh("p")).collect();
            names.iter().zip(&callable.parameters).for_each(|(name, &of)| this.declare(name, of, true));
            let clauses = clauses(this);
            let body = this.statements(0, 3);
            format!("({}) {clauses}{{\n{body}return {}\n}}", names.join(", "), this.expr(callable.result, 2))
        });
        callable.cost = callable.cost.max(1 + budget - std::mem::replace(&mut self.budget, outer_budget));
        text
    }

    pub fn signature(&mut self, name: String) -> Callable {
        let parameters = (0..self.below(4)).map(|_| self.any_type()).collect();
        Callable { name, parameters, result: self.any_type(), cost: 1 }
    }

    /// The null that the field `late` starts with may or may not be seen.
    fn constructor(&mut self) -> String {
        let prelude =
            self.pick(&["", "", "", "State.v = me.late", "State.v = State.tick(me).s", "State.v = me.x"]);
        let ending = self.pick(&[
            "me.late = n",
            "if n > 2 { me.late = n }",
            "if n > 2 { me.late = n } else { me.late = 0 }",
            "if n == 1 { return }\nme.late = n",
            "loop(n > 3) { me.late = n  break }",
        ]);
        let (prelude, ending) = (part("", prelude), part("", ending));
        format!("birth(n, v) {{\n{prelude}\nme.n = n  me.s = \"é\"  me.x = n  me.v = v\n{ending}\n}}\n")
    }

    /// Three boxes with the same members, laid out differently, so that any call site may meet each.
    fn boxes(&mut self) -> String {
        let mut boxes = [
            format!("box Base {{\nn\ns\nx\nv\n{}twice: Int => me.n * 2\n", self.constructor()),
            "box Derived from Base {\nextra = State.tick(7)\n".into(),
            format!("box Other {{\nv\nx\n{}once twice: Int => me.n + 100\n", self.constructor()),
        ];
        boxes[1] += &part("", "toString() { return \"D\" + State.tick(me.n) }\n");
        if self.features.lifetimes {
            boxes[0] += &part("", "fini() { print(\"fini \" + me.n) }\n");
        }
        for _ in 0..1 + self.below(2) {
            let name = self.fresh("m");
            let mut method = self.signature(format!(".{name}"));
            for (index, members) in boxes.iter_mut().enumerate() {
                let is_override = index == 1;
                if !is_override || self.one_in(2) {
                    self.declare("me", Type::Object, false);
                    *members += &part("", &format!("{name}{}\n", self.declared_function(&mut method, 12)));
                }
            }
            self.scope.callables.push(method);
        }
        self.scope.variables.clear();
        boxes.map(|members| part("", &format!("{members}}}\n"))).concat()
    }

    /// A function that calls itself, to a depth that its first argument bounds.
    fn recursive_function(&mut self) -> String {
        let (name, of) = (self.fresh("r"), self.any_type());
        self.budget = 6;
        let text = self.nested(|this| {
            this.declare("d", Type::Int, false);
            this.declare("a", of, true);
            let (argument, other) = (this.expr(of, 2), this.expr(of, 1));
            let again = format!("{name}(d - 1, {argument})");
            let result = match of {
                Type::Int | Type::Number if this.one_in(2) => format!("{again} + {name}(d - 2, {other})"),
                _ if this.one_in(2) => format!("d % 3 == 2 ? {other} : {again}"),
                _ => again,
            };
            format!("function {name}(d, a) {{\nif d <= 0 || d > 5 {{ return a }}\nreturn {result}\n}}\n")
        });
        self.scope.callables.push(Callable { name, parameters: vec![Type::Int, of], result: of, cost: 100 });
        part("", &text)
    }

    pub fn program(mut self) -> String {
        self.features = Features {
            boxes: self.one_in(3),
            collections: self.one_in(2),
            data: self.one_in(3),
            floats: self.one_in(3),
            lambdas: self.one_in(4),
            library: self.one_in(3),
            throws: self.one_in(4),
            lifetimes: self.one_in(5),
            scans: self.one_in(2),
            hot_loops: self.one_in(8),
            errors: self.one_in(4),
        };
        self.scope.repeats = 1;
        let for_scans = |text| part("", if self.features.scans { text } else { "" });
        let mut text = part("", STATE) + &for_scans(PROBE) + &for_scans(LEXING);
        if self.features.data {
            text += &part("", data::DECLARATIONS);
        }
        if self.features.lambdas {
            text += &part("", "function same(x) { return x }\n");
        }
        if self.features.boxes {
            text += &self.boxes();
        }
        if self.one_in(6) {
            text += &self.recursive_function();
        }
        for _ in 0..self.below(3) {
            let name = self.fresh("f");
            let mut function = self.signature(name.clone());
            let budget = self.pick(&[10, 60, 200]);
            text += &part("", &format!("function {name}{}\n", self.declared_function(&mut function, budget)));
            self.scope.callables.push(function);
        }

        let mut calls = String::new();
        if self.one_in(3) {
            let (function, its_calls) = self.arithmetic_function();
            (text, calls) = (text + &function, its_calls);
        }
        for _ in 0..if self.features.scans { 1 + self.below(5) } else { 0 } {
            let (function, its_calls) =
                if self.one_in(8) { self.guarded_function() } else { self.scanning_function() };
            text += &function;
            calls += &its_calls;
        }

        if self.one_in(3) {
            let (function, its_calls) = self.drifting_function();
            text += &(part("", drift::DECLARATIONS) + &function);
            calls += &its_calls;
        }

        self.budget = if self.features.hot_loops { 40_000 } else { 2_000 };
        self.scope.may_throw = self.features.throws;
        let mut body: String = (0..2 + self.below(3)).map(|_| self.declaration()).collect();
        for _ in 0..2 + self.below(3) {
            let section = self.nested(|this| this.section());
            body += &match self.features.throws && !self.one_in(8) {
                true => part("", &format!("{{\n{section}}} catch (e) {{\nprint(e)\n}}\n")),
                false => part("", &format!("{{\n{section}}}\n")),
            };
        }
        body += &calls;
        body += &self.print_variables(0);
        body += &part("", "print(State.n + \" \" + State.s + \" \" + State.x + \" \" + State.v)\n");
        let exit_code = self.literal(Type::Int);
        format!("{text}function main() {{\nprint(\"start\")\n{body}print(\"end\")\nreturn {exit_code}\n}}\n")
    }

    /// A part of `main`: mostly a loop, or calls of one function with different arguments.
    fn section(&mut self) -> String {
        let known = self.scope.variables.len();
        let text = match self.below(5) {
            _ if self.features.scans && self.one_in(2) => self.scanning_loop(),
            _ if self.features.data && self.one_in(2) => part("", &format!("{}\n", self.data_loop())),
            0 | 1 => self.any_loop(),
            2 => (0..3).map(|_| self.print_call()).collect(),
            _ => self.statements(1, 3),
        };
        text + &self.print_variables(known)
    }
}
