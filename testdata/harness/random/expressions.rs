//! Expressions of a given type. A string grows by only a short piece each time, so none gets huge.

use crate::{
    generator::{BOXES, Callable, FIELDS, Generator, Type},
    shrink::part,
};

const EDGE_INTEGERS: [&str; 14] = [
    "9223372036854775807",
    "9223372036854775806",
    "(-9223372036854775807 - 1)",
    "4611686018427387904",
    "9007199254740993",
    "4294967296",
    "2147483647",
    "(-2147483648)",
    "32768",
    "255",
    "64",
    "63",
    "(-1)",
    "(-7)",
];
const FLOATS: [&str; 8] =
    ["0.0", "0.5", "1.0", "(-0.0)", "(-2.5)", "3.0", "9007199254740992.0", "(1.0 % 0.0)"];
pub const CHARACTERS: [&str; 14] =
    [" ", " ", "\\t", "\\\"", "\\\\", "a", "b", "Z", "0", "7", "(", ")", ",", "_"];
const WIDE_CHARACTERS: [&str; 4] = ["é", "日", "😀", "\\u00a0"];
const COMPARISONS: [&str; 6] = ["<", "<=", ">", ">=", "==", "!="];

fn stand_in(of: Type) -> &'static str {
    match of {
        Type::Int | Type::Number => "1",
        Type::Float => "0.5",
        Type::Bool => "true",
        Type::Str => "\"a\"",
        Type::Ints => "[1]",
        Type::List => "[]",
        Type::Map => "%{}",
        Type::Object => "new Base(1, 1)",
        Type::Any => "null",
    }
}

impl Generator {
    /// A string literal of up to `pieces` runs of characters.
    pub fn text(&mut self, pieces: usize) -> String {
        self.text_favouring(pieces, &[])
    }

    /// The same, where more than half of the runs are of the `favoured` texts.
    pub fn text_favouring(&mut self, pieces: usize, favoured: &[&str]) -> String {
        let is_wide = self.one_in(3);
        let runs = (0..self.below(pieces + 1)).map(|_| {
            let character = match self.below(3) {
                _ if !favoured.is_empty() && self.below(5) < 3 => self.pick(favoured),
                0 if is_wide => self.pick(&WIDE_CHARACTERS),
                _ => self.pick(&CHARACTERS),
            };
            character.repeat(self.pick(&[1, 1, 1, 2, 3]))
        });
        format!("\"{}\"", runs.collect::<String>())
    }

    pub fn literal(&mut self, of: Type) -> String {
        match of {
            Type::Int if self.one_in(7) => self.pick(&EDGE_INTEGERS).into(),
            Type::Int => self.below(7).to_string(),
            Type::Float => self.pick(&FLOATS).into(),
            Type::Bool => self.pick(&["true", "false"]).into(),
            Type::Str => self.text(4),
            _ => self.compound(of, 0),
        }
    }

    /// Formulas over Integers that are not constants, and calls with negative and extreme ones.
    pub fn arithmetic_function(&mut self) -> (String, String) {
        let name = self.fresh("formulas");
        let formula = |_| {
            let (first, second) =
                (self.pick(&["a", "b", "(a #+ b)", "(a #+ #i)"]), self.pick(&["b", "#d", "#d", "#i"]));
            let formula = match self.pick(&["/", "/", "%", "%", "*", "&", "<<", ">>", "#<"]) {
                division @ ("/" | "%") => {
                    format!("{first} {division} {}", self.pick(&["#d", "#d", "(b | 1)"]))
                }
                operator => format!("{first} {operator} {second}"),
            };
            let test = self.pick(&["", "", " == 0", " == 1", " < 0"]);
            let printed = if formula.contains("#<") { formula } else { format!("({formula}){test}") };
            part("", &self.fill(&format!("print({printed})\n"), 0))
        };
        let body: String = (0..5).map(formula).collect();
        let mut integer = || match self.one_in(3) {
            true => self.pick(&EDGE_INTEGERS).into(),
            false => format!("({})", self.below(41) as i32 - 20),
        };
        let pairs: String = (0..5).map(|_| part("", &format!("{}, {}, ", integer(), integer()))).collect();
        let calls = format!(
            "{{\nlocal inputs = [{pairs}]\nloop(inputs.length() > 1) {{ {name}(inputs.pop() | 0, inputs.pop() | 0) }}\n}}\n"
        );
        (part("", &format!("function {name}(a, b) {{\n{body}}}\n")), part("", &calls))
    }

    pub fn variable(&mut self, of: Type, is_assigned: bool) -> Option<String> {
        let fitting = self.scope.variables.iter().filter(|v| v.of == of && (v.is_free || !is_assigned));
        let names: Vec<String> = fitting.map(|variable| variable.name.clone()).collect();
        (!names.is_empty()).then(|| self.pick(&names))
    }

    pub fn field(&mut self, of: Type) -> Option<String> {
        let (name, _) = FIELDS.iter().find(|field| field.1 == of)?;
        let owner = self.variable(Type::Object, false).filter(|_| !self.one_in(4));
        Some(format!("{}.{name}", owner.as_deref().unwrap_or("State")))
    }

    pub fn expr(&mut self, of: Type, depth: u32) -> String {
        let of = if self.features.errors && self.one_in(70) { self.harmless_type() } else { of };
        let inner = depth.saturating_sub(1);
        let text = match self.below(if depth == 0 { 8 } else { 26 }) {
            0..6 => self.variable(of, false),
            6 => self.field(of),
            7 => None,
            8 | 9 => self.call_giving(of, inner),
            10 => Some(self.control(of, inner)),
            _ => Some(self.compound(of, inner)),
        };
        part(stand_in(of), &text.unwrap_or_else(|| self.literal(of)))
    }

    /// Stands for another type without the risk of a huge repeated string.
    fn harmless_type(&mut self) -> Type {
        self.pick(&[Type::Bool, Type::Float, Type::Map, Type::Ints])
    }

    pub fn call(&mut self, callable: &Callable, depth: u32) -> String {
        let receiver =
            if callable.name.starts_with('.') { self.expr(Type::Object, 0) } else { String::new() };
        let arguments: Vec<String> = callable.parameters.iter().map(|&of| self.expr(of, depth)).collect();
        format!("{receiver}{}({})", callable.name, arguments.join(", "))
    }

    fn call_giving(&mut self, of: Type, depth: u32) -> Option<String> {
        let fitting: Vec<Callable> =
            self.scope.callables.iter().filter(|c| c.result == of).cloned().collect();
        let callable = (!fitting.is_empty()).then(|| self.pick(&fitting))?;
        self.afford(callable.cost).then(|| self.call(&callable, depth))
    }

    /// The forms that have every type.
    fn control(&mut self, of: Type, depth: u32) -> String {
        let value = self.expr(of, depth);
        match (self.below(9), self.variable(of, true)) {
            (0 | 1, Some(variable)) => format!("({variable} = {value})"),
            (0 | 2, _) => format!("State.tick({value})"),
            (3, _) => {
                let (subject, other) = (self.expr(Type::Any, depth), self.expr(of, 0));
                let arm =
                    self.pick(&["0 | 2", "\"a\" | null", "IntegerBox(k) if k > 2", "Base(k)", "String(k)"]);
                format!("(match {subject} {{ {arm} => {other}, _ => {value} }})")
            }
            (4, _) => {
                format!("(({} ? null : {value}) ?? {})", self.expr(Type::Bool, 0), self.expr(of, depth))
            }
            (5 | 6, _) => self.detour().replace('@', &value),
            _ => format!("({} ? {value} : {})", self.expr(Type::Bool, depth), self.expr(of, depth)),
        }
    }

    /// A way for the value `@` to travel, along which type inference must follow it.
    fn detour(&mut self) -> String {
        let mut ways = vec!["({ local held = @  held })", "({ nowait held = @  await held })"];
        if self.features.collections {
            ways.extend([
                "[#v, @].pop()",
                "[[@]][0].slice(0)[0]",
                "%{\"k\" => @}.values()[0]",
                "({ k: @ }).k",
            ]);
            ways.push("({ local held = [#v]  local alias = #b ? held : held  alias[0] = @  held[0] })");
        }
        if self.features.boxes {
            ways.push("new Derived(1, @).getField(\"v\")");
            ways.push("({ local held = new Other(0, #v)  held.setField(\"v\" + \"\", @)  held.v })");
        }
        if self.features.data {
            ways.extend(["new Holder(1, @).y", "(Holder { y: #v, at: 1 } with { y: @ }).y"]);
            ways.push("(match Token::Two(#v, @) { Two(_, held) => held, _ => null })");
        }
        if self.features.lambdas {
            ways.extend(["(fn() { @ })()", "(fn(x) { x }).call(@)", "[State.tick(same)][0](@)"]);
            ways.push("({ State.hook = same  State.hook(@) })");
        }
        self.fill_one(&ways, 0)
    }

    /// Replaces each `#` and a letter by an expression of the type that the letter stands for.
    pub fn fill(&mut self, template: &str, depth: u32) -> String {
        let mut pieces = template.split('#');
        let mut text = pieces.next().unwrap_or("").to_owned();
        for piece in pieces {
            let (letter, rest) = piece.split_at(1);
            text += &match letter {
                "i" => self.expr(Type::Int, depth),
                "f" => self.expr(Type::Float, depth),
                "n" => self.expr(Type::Number, depth),
                "b" => self.expr(Type::Bool, depth),
                "s" => self.expr(Type::Str, depth),
                "v" => self.expr(Type::Any, depth),
                "I" => self.expr(Type::Ints, 0),
                "L" => self.expr(Type::List, 0),
                "M" => self.expr(Type::Map, 0),
                "O" => self.expr(Type::Object, 0),
                "t" => self.text(2),
                "c" => format!("\"{}\"", self.pick(&CHARACTERS)),
                "d" => self.pick(&["1", "2", "3", "4", "7", "10", "256", "1000003", "(-1)", "(-4)"]).into(),
                "k" => self.fill_one(&["#i % 4", "#i", "#c", "\"2\"", "\"k\" + #i % 3"], 0),
                "<" => self.pick(&COMPARISONS).into(),
                "+" => self.pick(&["+", "+", "-", "*"]).into(),
                _ => unreachable!("no such hole: #{letter}"),
            };
            text += rest;
        }
        text
    }

    pub fn fill_one(&mut self, templates: &[&str], depth: u32) -> String {
        let template = self.pick(templates);
        self.fill(template, depth)
    }

    fn compound(&mut self, of: Type, depth: u32) -> String {
        let features = &self.features;
        let mut templates: Vec<&str> = Vec::new();
        let mut offer = |is_on: bool, more: &[&'static str]| templates.extend(more.iter().filter(|_| is_on));
        match of {
            Type::Int => {
                offer(
                    true,
                    &["(#i #+ #i)", "(#i #+ #i)", "(#i #+ #i)", "(#i + 1)", "(#i / #d)", "(#i % #d)"],
                );
                offer(
                    true,
                    &["(#i & #i)", "(#i ^ #i)", "(#i | #i)", "(#i << #i)", "(#i >> #i)", "(-#i)", "(~#i)"],
                );
                offer(true, &["(#i / (#i | 1))", "(#i % (#i | 1))", "abs(#i)", "min(#i, #i)", "max(#i, #i)"]);
                offer(
                    true,
                    &["#s.length()", "#s.indexOf(#c, #i)", "#s.lastIndexOf(#t)", "#s.charCodeAt(#i)"],
                );
                offer(features.errors, &["(#i / #i)", "(#i % #i)", "(#i - #v)"]);
                offer(features.floats, &["#n.toInteger()", "new MathBox().floor(#n)"]);
                offer(features.collections, &["#I.length()", "(#I.get(#i) ?? 0)", "(#I[#i & 1] ?? 0)"]);
                offer(features.collections, &["(#I.pop() ?? 3)", "#M.size()", "#L.length()"]);
                offer(features.boxes, &["#O.n", "#O.n", "#O.twice", "(#O.extra ?? 0)", "(#O.late ?? 9)"]);
            }
            Type::Float => {
                offer(true, &["(#f #+ #n)", "(#n #+ #f)", "(#f / #d)", "(#n % #f)", "(-#f)", "#n.toFloat()"]);
                offer(true, &["new MathBox().sqrt(#n)", "abs(#f)"]);
                offer(features.errors, &["(#f / #n)"]);
            }
            Type::Number => {
                offer(true, &["#i"]);
                offer(features.floats, &["#f"]);
                offer(features.floats && depth > 0, &["(#n #+ #n)", "(#n / #d)", "(-#n)", "max(#n, #n)"]);
            }
            Type::Bool => {
                offer(true, &["(#i #< #i)", "(#i #< #i)", "(#i #< #i)", "(#i % #d == 0)", "(#i % 2 == 1)"]);
                offer(true, &["(#b && #b)", "(#b || #b)", "(!#b)", "(!#i)", "(#s && #n)", "(#b == #b)"]);
                offer(true, &["(#s #< #s)", "(#s.substring(#i, #i) == #t)", "(#s.charAt(#i) #< #c)"]);
                offer(
                    true,
                    &["(#v == #v)", "(#v != null)", "#v.is(\"Int\")", "#s.startsWith(#t)", "#s.contains(#c)"],
                );
                offer(features.floats, &["(#n #< #n)", "(!(#n #< #f))", "(#i #< #f)"]);
                offer(features.collections, &["#M.has(#k)", "#I.isEmpty()", "(#I == #I)", "#M.delete(#k)"]);
                offer(features.boxes, &["(#O == #O)", "#O.is(\"Base\")"]);
                offer(features.errors, &["(!#v)"]);
            }
            Type::Str => {
                offer(true, &["(#s + #t)", "(#s + #i)", "(#c + #s)", "(#s + #s.charAt(#i))", "(#s + #b)"]);
                offer(true, &["(#s + #s).substring(#i, 12)", "#s.substring(#i, #i)", "#s.substring(#i)"]);
                offer(true, &["#s.charAt(#i)", "#s.trim()", "#s.toLower()", "#s.replace(#c, #c)", "str(#n)"]);
                offer(true, &["(#v ?? 0).type_name()"]);
                offer(features.boxes, &["(\"\" + #O)", "#O.s"]);
            }
            Type::Ints => offer(true, &["[]", "[#i, #i]", "[#i, 2, #i, 4]"]),
            Type::List => offer(true, &["[]", "[#i, #s]", "[null, #n, #b]"]),
            Type::Map => offer(true, &["%{}", "%{\"a\" => #i, \"2\" => #s}"]),
            Type::Object => {
                let held = if depth == 0 { "null" } else { "#v" };
                let template = format!("new {}(#i, {held})", self.pick(&BOXES));
                return self.fill(&template, depth);
            }
            Type::Any => {
                offer(true, &["null", "#i", "#i", "#s", "#b", "#n"]);
                offer(
                    features.collections,
                    &["#I", "#M", "#I.get(#i)", "#L.get(#i % 3)", "#L.pop()", "#M.get(#k)"],
                );
                offer(features.collections, &["#M.a"]);
                offer(true, &["((#b ? #s : #n) + #i)"]);
                offer(features.boxes, &["#O", "#O.v", "#O.added", "#O.late"]);
            }
        }
        self.fill_one(&templates, depth)
    }
}
