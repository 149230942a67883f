//! Statements other than loops.

use crate::{
    generator::{Generator, Type},
    shrink::part,
};

const MAX_DEPTH: u32 = 5;

impl Generator {
    pub fn statements(&mut self, least: usize, most: usize) -> String {
        (0..least + self.below(most - least + 1)).map(|_| self.statement()).collect()
    }

    pub fn block(&mut self, most: usize) -> String {
        format!("{{\n{}}}", self.nested(|this| this.statements(1, most)))
    }

    pub fn statement(&mut self) -> String {
        if !self.afford(1) {
            return String::new();
        }
        let may_nest = self.scope.depth < MAX_DEPTH;
        let text = match self.below(if may_nest { 30 } else { 19 }) {
            3 | 4 | 12 if self.features.library && may_nest => self.library_use(),
            5 | 23 if self.features.data && may_nest => self.data_loop(),
            0..3 => return self.declaration(),
            3..9 => self.assignment(),
            9 => self.rotation(),
            10 | 11 => self.store(),
            12 | 13 => self.print(),
            14 => self.print_call(),
            15..18 => self.exit(),
            19..23 => self.branch(),
            23..26 => self.nested(|this| this.any_loop()),
            26 | 27 => self.handlers(),
            28 if self.features.lambdas => self.lambda(),
            18 | 29 if self.features.lifetimes && self.one_in(2) => self.scoped_lifetime(),
            29 if self.features.lifetimes && self.features.boxes => self.lifetime(),
            18 => self.narrowing(),
            _ => self.assignment(),
        };
        part("", &format!("{text}\n"))
    }

    /// Sometimes hides an earlier variable.
    pub fn declaration(&mut self) -> String {
        let (of, hidden) = (self.any_type(), self.any_type());
        let value = self.expr(of, 2);
        let name = self.variable(hidden, true).filter(|_| self.one_in(5)).unwrap_or_else(|| self.fresh("v"));
        self.declare(&name, of, true);
        part("", &format!("local {name} = {value}\n"))
    }

    pub fn assignment(&mut self) -> String {
        let of = self.any_type();
        let variable = self.variable(of, true).filter(|_| !self.one_in(6));
        let Some(target) = variable.or_else(|| self.field(of)) else { return self.fill("State.n += #i", 1) };
        let update = match (of, self.below(3)) {
            (Type::Int, 0) => self.fill_one(&["+= #i", "-= #i", "*= #i", "+= 1"], 1),
            (Type::Int, 1) => format!("= {target} {}", self.fill_one(&["+ 1", "#+ #i", "* 31 + #i"], 1)),
            (Type::Number | Type::Float, 0) => self.fill("+= #n", 1),
            (Type::Str, 0 | 1) => {
                format!("= {target} + {}", self.fill_one(&["#t", "#s.charAt(#i)", "#i"], 0))
            }
            _ => format!("= {}", self.expr(of, 2)),
        };
        format!("{target} {update}")
    }

    /// Swaps or rotates variables, which makes PHIs that read each other.
    fn rotation(&mut self) -> String {
        let of = self.any_type();
        let [Some(a), Some(b), Some(c)] = [(); 3].map(|()| self.variable(of, true)) else {
            return self.assignment();
        };
        let old = self.fresh("t");
        format!("local {old} = {a}\n{a} = {b}\n{b} = {c}\n{c} = {old}")
    }

    fn store(&mut self) -> String {
        match (self.features.collections, self.features.boxes && self.one_in(2)) {
            (_, true) => {
                self.fill_one(&["#O.n = #i", "#O.v = #v", "#O.x += #n", "#O.added = #v", "#O.s += #c"], 1)
            }
            (true, false) => {
                let array = self.variable(Type::Ints, false).unwrap_or("[1]".into());
                let element = format!("if {array}.length() > 1 {{ {array}[#i & 1] += #i }}");
                let append = format!("{array}.set({array}.length(), #d)");
                let stores = ["#I.push(#i)", "#L.push(#v)", "#M.set(#k, #v)", "#M[#k] = #i", "#M.a = #v"];
                let rare = if self.features.errors { "#I.set(#i, #i)" } else { "#I.remove(#i)" };
                self.fill_one(&[&stores[..], &[&element, &append, rare]].concat(), 1)
            }
            (false, false) => self.assignment(),
        }
    }

    fn print(&mut self) -> String {
        let of = self.any_type();
        // The text of a collection or a string may be long by now.
        match (self.scope.repeats < 50 && self.afford(5), of) {
            (true, Type::Map) => self.fill_one(&["print(#M.keys())", "print(#M.values())"], 0),
            (true, _) => format!("print({})", self.expr(of, 2)),
            (false, _) => self.fill("State.n = State.n * 31 + #i", 2),
        }
    }

    pub fn print_call(&mut self) -> String {
        let callables = self.scope.callables.clone();
        let callable = (!callables.is_empty()).then(|| self.pick(&callables));
        match callable.filter(|callable| self.afford(callable.cost + 5)) {
            Some(callable) if self.scope.repeats < 50 => {
                part("", &format!("print({})\n", self.call(&callable, 1)))
            }
            Some(callable) => part("", &format!("State.v = {}\n", self.call(&callable, 1))),
            None => String::new(),
        }
    }

    /// Prints the variables in scope, but for the first `known`.
    pub fn print_variables(&self, known: usize) -> String {
        let print = |name: &str, of| match of {
            Type::Map => format!("print({name}.keys() + \" \" + {name}.values())\n"),
            Type::Object => format!("print({name}.n + {name}.s + {name}.x + \" \" + {name}.v)\n"),
            _ => format!("print({name})\n"),
        };
        let variables = self.scope.variables.iter().skip(known);
        variables.map(|variable| part("", &print(&variable.name, variable.of))).collect()
    }

    /// A conditional jump, often right after an update.
    pub fn exit(&mut self) -> String {
        let jump = match (self.below(8), self.scope.step.clone(), self.scope.result) {
            (0..3, Some(_), _) => "break".into(),
            (3..6, Some(step), _) => format!("{step}\ncontinue"),
            (0 | 6, ..) if self.scope.may_throw => self.fill_one(&["throw #i", "throw #s", "throw #v"], 1),
            (_, _, Some(result)) => format!("return {}", self.expr(result, 1)),
            _ => return self.assignment(),
        };
        let update = if self.one_in(2) { part("", &self.assignment()) } else { String::new() };
        let condition = self.expr(Type::Bool, 2);
        match self.below(8) {
            0 => format!("if {condition} {} else {{\n{update}\n{jump}\n}}", self.block(2)),
            1 => format!("State.n += 1 + (if {condition} {{\n{update}\n{jump}\n}} else {{ 2 }})"),
            _ => format!("if {condition} {{\n{update}\n{jump}\n}}"),
        }
    }

    /// Uses a variable as the type that a test has just proved.
    fn narrowing(&mut self) -> String {
        let Some(name) = self.variable(Type::Any, false) else { return self.assignment() };
        let template = self.pick(&[
            "if @.is(\"Int\") { State.n += @ #+ #i }",
            "if @.is(\"String\") { State.n += @.length() } else { State.v = @ }",
            "if @ != null && @.is(\"Base\") { State.n += @.n }",
            "if @ == null { State.n += 1 } else if @ { State.n += 2 }",
            "if @ == #i { State.x = @ * 2 }",
            "State.v = @?.n",
        ]);
        self.fill(&template.replace('@', &name), 0)
    }

    fn branch(&mut self) -> String {
        let mut text = format!("if {} {}", self.expr(Type::Bool, 2), self.block(3));
        if self.one_in(4) {
            text += &part(" ", &format!(" else if {} {}", self.expr(Type::Bool, 1), self.block(2)));
        }
        if self.one_in(2) {
            text += &part(" ", &format!(" else {}", self.block(2)));
        }
        text
    }

    /// A block that no jump may leave.
    pub fn sealed_block(&mut self) -> String {
        self.nested(|this| {
            (this.scope.step, this.scope.result, this.scope.may_throw) = (None, None, false);
            this.block(2)
        })
    }

    fn handlers(&mut self) -> String {
        if self.one_in(4) {
            let (before, fini) = (self.nested(|this| this.statements(0, 1)), self.sealed_block());
            return format!(
                "{{\n{{\n{before}}}\nfini {fini}\n{}}}",
                self.nested(|this| this.statements(1, 3))
            );
        }
        let mut text = self.block(3);
        let catches = if self.features.throws { self.below(3) } else { 0 };
        for index in 0..catches {
            let (name, is_typed) = (self.fresh("e"), index + 1 < catches || self.one_in(4));
            let body = self.nested(|this| {
                this.declare(&name, if is_typed { Type::Int } else { Type::Any }, true);
                this.block(2)
            });
            text +=
                &part(" ", &format!(" catch ({}{name}) {body}", if is_typed { "IntegerBox " } else { "" }));
        }
        if catches == 0 || self.one_in(2) {
            text += &part(" ", &format!(" cleanup {}", self.sealed_block()));
        }
        text
    }

    fn lambda(&mut self) -> String {
        let name = self.fresh("g");
        let mut lambda = self.signature(name.clone());
        let mut value = format!("fn{}", self.function(&mut lambda, 8));
        if self.one_in(3) {
            value = format!("{} ? {value} : fn{}", self.expr(Type::Bool, 1), self.function(&mut lambda, 4));
        }
        self.scope.callables.push(lambda);
        format!("local {name} = {value}\n{}", self.print_call())
    }

    /// Watches an array that any statement may copy, store, replace or leave the scope of.
    fn scoped_lifetime(&mut self) -> String {
        if !self.afford(50) {
            return String::new();
        }
        let (array, weak) = (self.fresh("a"), self.fresh("w"));
        let watch = part("", &format!("print({weak}.weak_to_strong() == null)\n"));
        let body = self.nested(|this| {
            this.declare(&array, Type::Ints, true);
            this.declare(&format!("{array}x"), Type::Any, true);
            format!("{}{watch}{}", this.statements(0, 2), this.exit())
        });
        let cleanup = if self.one_in(2) { format!(" cleanup {{\n{watch}}}") } else { String::new() };
        format!(
            "local {weak}\n{{\nlocal {array} = [1]\nlocal {array}x = {array}\n{weak} = weak {array}\n\
             {body}\n}}{cleanup}\n{watch}"
        )
    }

    fn lifetime(&mut self) -> String {
        let (object, weak) = (self.fresh("o"), self.fresh("w"));
        let ending =
            self.pick(&["@ = null", "@.fini()", "if #b { @ = null }", "State.v = @\n@ = null", "@.n += 1"]);
        let ending = if self.features.errors && self.one_in(4) { "@.fini()\nprint(@.n)" } else { ending };
        if !self.afford(50) {
            return String::new();
        }
        let template = format!(
            "local @ = new Base(#i, new Derived(2, null))\nlocal {weak} = weak @\n{ending}\n\
             print({weak}.weak_to_strong() == null)"
        );
        self.fill(&template.replace('@', &object), 0)
    }
}
