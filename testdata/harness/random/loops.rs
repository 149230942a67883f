//! Counted loops, in many spellings. Only the loop itself assigns its counter.

use crate::{
    generator::{Generator, Type},
    shrink::part,
};

impl Generator {
    pub fn any_loop(&mut self) -> String {
        if self.features.scans && self.one_in(2) { self.scanning_loop() } else { self.counted_loop() }
    }

    /// Statements that run `trips` times, where `continue` must follow `step`.
    pub fn loop_body(&mut self, trips: u32, step: &str, most: usize) -> String {
        self.nested(|this| {
            this.scope.repeats = this.scope.repeats.saturating_mul(trips.max(1));
            this.scope.step = Some(step.into());
            this.statements(most.min(1), most)
        })
    }

    fn trips(&mut self) -> u32 {
        let is_hot = self.features.hot_loops && self.one_in(2);
        let trips =
            if is_hot { self.pick(&[300, 1200, 2500, 6000]) } else { self.pick(&[0, 1, 2, 3, 4, 5, 7, 12]) };
        if self.afford(trips) { trips } else { 1 }
    }

    fn counted_loop(&mut self) -> String {
        let (i, n) = (self.fresh("i"), self.trips());
        if self.features.lambdas && n < 20 && self.one_in(5) {
            return self.closures_from_rounds(&i, n);
        }
        if self.features.data && self.one_in(2) {
            return self.nested(|this| this.range_loop(&i, n));
        }
        let up = self.pick(&["@ = @ + 1", "@ += 1", "@ = 1 + @"]);
        // The first value, the header, what comes before the body, and the step after it.
        let (first, header, before, step) = match self.below(17) {
            0..3 => ("0", "loop(@ < N)", "", up),
            3 => ("0", "loop(N > @)", up, ""),
            4 => ("N", "loop(@ > 0)", "", "@ -= 1"),
            5 => ("0", "loop(true)", "if @ >= N { break }", up),
            6 => ("0", "loop", "@ += 1\nif !(@ <= N) { break }", ""),
            7 => ("0", "loop(@ < N && #b)", "", up),
            8 => ("(-1)", "loop((@ = @ + 1) < N)", "", ""),
            9 => ("0", "while State.tick(@) < N", "", "@ += 2"),
            10 => ("9223372036854775807 - N", "loop(@ < 9223372036854775807)", "", up),
            11 => ("9223372036854775806", "loop(@ != 9223372036854775806 + N)", "", up),
            12 => ("0", "loop(@ <= N)", "", "if @ % 3 == 1 { @ += 2 } else { @ += 1 }"),
            13 if self.features.collections => return self.array_walk(&i, n),
            14 | 15 => return self.guarded_loop(&i, n),
            _ => ("0", "loop(@ < N)", "", ""),
        };
        let spell = |text: &str| text.replace('@', &i).replace('N', &n.to_string());
        self.declare(&i, Type::Int, false);
        let header = self.nested(|this| {
            this.scope.repeats = this.scope.repeats.saturating_mul(n.max(1));
            this.fill(&spell(header), 1)
        });
        let body = self.loop_body(n, &spell(step), 4);
        let rest = match (before, step, header.contains('=') && first == "(-1)") {
            ("", "", false) => format!("{{\n{body}}} cleanup {{\n{}\n}}", spell(up)),
            _ => format!("{}\n{body}{}", spell(before), spell(step)),
        };
        format!("local {i} = {}\n{header} {{\n{rest}\n}}\n", spell(first))
    }

    /// Reads by index while the body may grow, shrink or replace the array.
    fn array_walk(&mut self, i: &str, trips: u32) -> String {
        let (array, element, step) = (self.fresh("a"), self.fresh("x"), format!("{i} += 1"));
        let value = self.fill("#I", 0);
        self.declare(&array, Type::Ints, true);
        self.declare(i, Type::Int, false);
        let body = self.nested(|this| {
            this.declare(&element, Type::Int, true);
            this.loop_body(trips, &step, 3)
        });
        format!(
            "local {array} = {value}\nlocal {i} = 0\nloop({i} < {array}.length() && {i} < {trips}) {{\n\
             local {element} = {array}.get({i})\n{body}{step}\n}}\n"
        )
    }

    /// A second counter breaks out at a limit that is just above, at or below the number of trips.
    fn guarded_loop(&mut self, i: &str, trips: u32) -> String {
        let (guard, step) = (self.fresh("guard"), format!("{i} = {i} + 1"));
        let limit = self.pick(&[trips.saturating_sub(1), trips, trips + 1, 100_000]);
        let (first, test) = (self.pick(&["0", "0", "1", "(-1)"]), self.pick(&[">", ">", ">=", "=="]));
        if self.one_in(4) {
            self.declare(&guard, Type::Int, false);
        }
        self.declare(i, Type::Int, false);
        let body = self.loop_body(trips, &step, 2);
        let mut guarding =
            [format!("{guard} = {guard} + 1"), format!("if {guard} {test} {limit} {{ break }}")];
        guarding.rotate_left(self.below(2));
        let guarding = guarding.join("\n");
        format!(
            "local {guard} = {first}\nlocal {i} = 0\nloop({i} < {trips}) {{\n{guarding}\n{body}{step}\n}}\n"
        )
    }

    /// A function with such a loop, and calls of it in which the counter just does or does not reach its limit.
    pub fn guarded_function(&mut self) -> (String, String) {
        let name = self.fresh("guarded");
        let test = self.pick(&[">", ">", ">", ">=", "=="]);
        let mut guarding = ["guard = guard + 1".into(), format!("if guard {test} limit {{ break }}")];
        guarding.rotate_left(self.below(2));
        let (header, guarding) =
            (self.pick(&["i < n", "i < n", "i < n", "i <= n", "true"]), guarding.join("\n"));
        let end = if header == "true" { "if i >= n { break }\n" } else { "" };
        let extra = self.pick(&["", "", "", "if i == 2 { i += 1 }", "sum += guard", "limit -= 1", "n -= 1"]);
        let result = self.pick(&["sum + \" \" + i", "sum + \" \" + i", "sum + \" \" + guard"]);
        let function = format!(
            "function {name}(i, n, guard, limit) {{\nlocal sum = 0\nloop({header}) {{\n{guarding}\n{end}\
             sum = sum * 3 + i\n{extra}\ni = i + 1\n}}\nreturn {result}\n}}\n"
        );
        let call = |_| {
            let i = self.pick(&["0", "0", "0", "1", "(-2)", "4611686018427387900", "9223372036854775700"]);
            let (trips, guard) = (self.below(6), self.pick(&["0", "0", "1", "(-1)", "9223372036854775805"]));
            let slack = self.pick(&["- 2", "- 1", "- 1", "+ 0", "+ 1", "+ 0.5"]);
            part("", &format!("print({name}({i}, {i} + {trips}, {guard}, {guard} + {trips} {slack}))\n"))
        };
        (part("", &function), (0..6).map(call).collect())
    }

    /// Each round's lambda has its own copy of a body-local, and all share the counter.
    fn closures_from_rounds(&mut self, i: &str, trips: u32) -> String {
        let template = format!(
            "local @s = []\nlocal @ = 0\nloop(@ < {trips}) {{\nlocal own = #i\n\
             @s.push(fn() {{ own += @  return own }})\nif #b {{ own *= 2 }}\n@ += 1\n}}\n\
             loop(!@s.isEmpty()) {{\nlocal g = @s.pop()\nState.n += g() * g()\n}}\n"
        );
        self.fill(&template.replace('@', i), 0)
    }
}
