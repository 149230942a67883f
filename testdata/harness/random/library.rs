//! Uses of the library that give the same result on every run, above all the methods that call a function.

use crate::generator::{Callable, Generator, Type};

/// Each prints a value, or throws.
const PLAIN_USES: &[&str] = &[
    "(\"\" + #i).parseInteger() + 1",
    "#s.parseInteger()",
    "[#s, \"2.5\", #i][#i & 1 + #i & 1].toFloat()",
    "#i.toFixed(#i % 4) + (#i / 8.0).toFixed(2)",
    "#s.padStart(#i % 9, #t) + #s.padEnd(#i % 9)",
    "#s.trimStart() + \"|\" + #s.trimEnd() + #s.substr(#i, #i)",
    "(#s + \"\\n\" + #s).lines()",
    "fromCharCode(#i + 65).length()",
    "inspect([#v, State])",
    "assert(#b, #v)",
    "assertEqual([#v], [#v])",
    "new JSONBox().stringify([#v, #i], #i & 1)",
    "(new JSONBox().parse(\"[1, 2.5, [3], null]\")[#i & 3] ?? #i) + \"\"",
    "new JSONBox().parse(\"[[\" + #i + \"]]\")[0][0] + 1",
    "new RegexBox(\"([a-z])|( +)\").captures(#s)?.get(#i & 3)",
    "new RegexBox(\"[ ,]\").split(#s).length() + new RegexBox(\"a+\").replace(#s, \"$0$0\")",
    "new RandomBox(#i).choice([#v, #i, #s])",
    "new DateTimeBox(#i).addDays(#i).day()",
];

/// In these, `@` is a short array of Integers.
const ARRAY_USES: &[&str] = &[
    "@.pushAll(@.slice(0, 2))",
    "@.pushAll([#i, #i])",
    "State.n += @[0] ?? 0\nnew RandomBox(#i).shuffle(@)\nState.n += @[0] ?? 0",
    "@.sort(fn(a, b) { State.n += 1  a % 7 - b % 7 })",
    "State.v = @.map(fn(x) { x * 0.5 }).filter(fn(x) { x > 1 }).map(fn(x) { [x] })",
    "State.v = @.filter(fn(x) { @.pop()  x & 1 })",
    "State.n += @.map(fn(x) { @.slice(0, 3).map(fn(y) { x + y }).length() }).length()",
];

impl Generator {
    pub fn library_use(&mut self) -> String {
        if !self.afford(20) {
            return String::new();
        }
        if self.one_in(3) {
            let value = self.fill_one(PLAIN_USES, 1);
            return format!("{{\nprint({value})\n}} catch (thrown) {{\nprint(thrown)\n}}");
        }
        let (array, elements) =
            (self.fresh("xs"), self.fill_one(&["[#i, #i, #i]", "[#i, 3, 1, 2]", "#I.slice(0, 4)"], 0));
        self.declare(&array, Type::Ints, false);
        let statement = match self.one_in(3) || !self.afford(60) {
            true => self.fill_one(ARRAY_USES, 0).replace('@', &array),
            false => self.callback(&array),
        };
        format!("local {array} = {elements}\n{statement}\nprint({array})")
    }

    /// The function is any code at all, so it may change the array, throw, or assign what the caller holds.
    fn callback(&mut self, array: &str) -> String {
        let any = self.any_type();
        let (method, count, result) = self.pick(&[
            ("map", 1, any),
            ("forEach", 1, any),
            ("filter", 1, Type::Bool),
            ("sort", 2, Type::Int),
        ]);
        let mut lambda =
            Callable { name: String::new(), parameters: vec![Type::Int; count], result, cost: 1 };
        let mut function = format!("fn{}", self.function(&mut lambda, 8));
        if self.one_in(4) {
            function =
                format!("{} ? {function} : fn{}", self.expr(Type::Bool, 1), self.function(&mut lambda, 4));
        }
        format!("print({array}.{method}({function}))")
    }
}
