//! Loops over a string or an array, from the shapes in `scans.txt`.

use std::sync::LazyLock;

use crate::{
    expressions::CHARACTERS,
    generator::{Generator, Type},
    shrink::part,
};

const MAX_TRIPS: u32 = 24;

const HELPER_TESTS: [&str; 5] = [
    "Chars.isBlank($ch)",
    "Chars.isDigit($ch) == 1",
    "Chars.isDigit($ch) < 1",
    "Chars.isWord($ch)",
    "Chars.isLoud($ch)",
];

struct Shape {
    directions: Vec<&'static str>,
    text: &'static str,
}

static SHAPES: LazyLock<Vec<Shape>> = LazyLock::new(|| {
    let paragraphs = include_str!("scans.txt").split("\n\n").filter(|text| !text.starts_with('#'));
    let shape = |paragraph: &'static str| {
        let (directions, text) = paragraph.split_once('\n').expect("a shape follows its directions");
        Shape { directions: directions.split(' ').collect(), text: text.trim_end() }
    };
    paragraphs.map(shape).collect()
});

/// A loop in which only the variables, the `#` holes and `BODY` are left to fill in.
struct Scan {
    text: String,
    is_forward: bool,
    step: &'static str,
}

impl Generator {
    /// A loop that runs once, among the other code of its function.
    pub fn scanning_loop(&mut self) -> String {
        if !self.afford(MAX_TRIPS * 2) {
            return String::new();
        }
        let scan = self.scan();
        let [s, i, n, needle] = self.scan_inputs(&scan);
        let needle = part("", &format!("local needle = {needle}\n"));
        let inputs = format!("local $s = {s}\nlocal $i = {i}\nlocal $n = {n}\n{needle}");
        self.finish_scan(&inputs, &scan)
    }

    /// A function that is little but a loop, and calls of it with many inputs.
    pub fn scanning_function(&mut self) -> (String, String) {
        let name = self.fresh("scan");
        let (scan, function) = self.nested(|this| {
            (this.scope.result, this.budget) = (Some(Type::Int), 100);
            let scan = this.scan();
            let text = this.finish_scan(&format!("function {name}($s, $i, $n, needle) {{\n"), &scan);
            (scan, text)
        });
        let call = |_| {
            let [s, i, n, needle] = self.scan_inputs(&scan);
            let call = format!("{{\nlocal $s = {s}\nprint({name}($s, {i}, {n}, {needle}))\n}}\n");
            part("", &self.fill(&call.replace("$s", "text"), 0))
        };
        (part("", &format!("{function}return -1\n}}\n")), (0..6).map(call).collect())
    }

    fn scan(&mut self) -> Scan {
        let shape = &SHAPES[self.below(SHAPES.len())];
        let (direction, is_faithful) = (self.pick(&shape.directions), self.one_in(2));
        let is_forward = direction == "forward";
        let [more, step, read] = self.scan_parts(direction, is_faithful);
        let (cases, test) = (self.cases(2), self.character_test());
        let leave = if self.scope.result == Some(Type::Int) { "return $i" } else { "$k = $i\nbreak" };
        let extra = if is_faithful { String::new() } else { self.near_miss(is_forward) };
        let parts = [
            ("CASES", cases.as_str()),
            ("INLINE", &test.replace("$ch", read)),
            ("TEST", &test),
            ("MORE", more),
            ("READ", read),
            ("STEP", step),
            ("LEAVE", leave),
            ("EXTRA ", &extra),
        ];
        let text = parts.iter().fold(shape.text.to_owned(), |text, (word, part)| text.replace(word, part));
        // The index may live in a field. `BODY` is made later, and steps the variable.
        let text = match is_forward && shape.text.contains("READ") && !text.contains("BODY") && self.one_in(4)
        {
            true => {
                let owner = if self.one_in(8) { "%{\"at\" => $i}" } else { "new Cursor($i)" };
                format!("local $cursor = {owner}\n{}\n$i = $cursor.at", text.replace("$i", "$cursor.at"))
            }
            false => text,
        };
        Scan { text, is_forward, step }
    }

    /// `inputs` declares `$s`, `$i`, `$n` and `needle`.
    fn finish_scan(&mut self, inputs: &str, scan: &Scan) -> String {
        let id = self.fresh("");
        let name = |text: &str| {
            ["s", "i", "n", "ch", "out", "k", "flag", "cursor"]
                .iter()
                .fold(text.to_owned(), |text, stem| text.replace(&format!("${stem}"), &format!("{stem}{id}")))
        };
        let out = self.pick(&["\"\"", "\"\"", "\"\"", "#t", "#s"]);
        let spoiled = if self.features.errors && self.one_in(8) { "if #b { $s = null }\n" } else { "" };
        let report = if self.scope.repeats < 50 && !self.one_in(6) {
            self.pick(
                &[&["print($i + \" \" + $k + $flag + $out)"; 3][..], &["print($i + $out)", "print($k)"]]
                    .concat(),
            )
        } else {
            "State.n = State.n * 7 + $k + $out.length()"
        };
        let (repeated, report) = (&scan.text, part("", report));
        let text = format!(
            "{inputs}local $out = {out}\nlocal $k = 0\nlocal $flag = 0\n{spoiled}{repeated}\n{report}\n"
        );
        let text = self.fill(&name(&text), 0);
        for (stem, of) in [("$out", Type::Str), ("$k", Type::Int)] {
            self.declare(&name(stem), of, false);
        }
        let body = self.nested(|this| {
            this.declare(&name("$ch"), Type::Str, false);
            if text.contains("BODY ") {
                this.loop_body(MAX_TRIPS, &name(scan.step), 2)
            } else {
                String::new()
            }
        });
        text.replace("BODY ", &body)
    }

    /// Statements in which every path either steps or leaves.
    fn cases(&mut self, depth: u32) -> String {
        if depth == 0 || depth == 1 && self.one_in(2) {
            let plain =
                ["STEP", "STEP", "STEP", "$out = $out + $ch\nSTEP", "STEP\n$out = $out + $ch", "break"];
            let other =
                ["LEAVE", "STEP\nbreak", "STEP\nSTEP", "$flag = 1\nSTEP", "$k += 1\nSTEP", "EXTRA STEP"];
            return format!("{}\n", self.pick(&[plain, other].concat()));
        }
        let (test, then, otherwise) = (self.character_test(), self.cases(depth - 1), self.cases(depth - 1));
        match self.below(4) {
            0 if then.ends_with("STEP\n") => format!("if {test} {{\n{then}continue\n}}\n{otherwise}"),
            1 => {
                let action =
                    self.pick(&["break", "$k -= 1", "$flag = 1", "STEP", "$ch = #c", "STEP\n$ch = READ"]);
                format!("{}{otherwise}", part("", &format!("if {test} {{\n{action}\n}}\n")))
            }
            _ => format!("if {test} {{\n{then}}} else {{\n{otherwise}}}\n"),
        }
    }

    /// The string, the index, the bound and the needle. Sometimes their types are not those that a rule
    /// assumes, or not known.
    fn scan_inputs(&mut self, scan: &Scan) -> [String; 4] {
        let tested: Vec<&str> = CHARACTERS
            .into_iter()
            .filter(|character| scan.text.contains(&format!("\"{character}\"")))
            .collect();
        let needle = if self.one_in(2) { format!("\"{}\"", self.pick(&CHARACTERS)) } else { self.text(2) };
        let favoured = [&tested[..], &[&needle[1..needle.len() - 1]]].concat();
        // A scan reaches its bound only in a text that is all of one kind.
        let text = match self.one_in(4) {
            true => format!("\"{}\"", self.pick(&favoured).repeat(1 + self.below(6))),
            false => self.text_favouring(9, &favoured),
        };
        let subject = match self.below(20) {
            0 => format!("new Probe({text})"),
            1 => format!("(#b ? new Probe(#t) : {text})"),
            2 | 3 => format!("({text} + #s).substring(0, {MAX_TRIPS})"),
            4 => format!("[{text}, 0].get(0)"),
            _ => text,
        };
        let low = self.pick(&["0", "0", "0", "1", "2", "#i % 4", "-1", "-3"]);
        let high = self.pick(&["$s.length()", "$s.length() - 1", "$s.length() + 2", "#i % 9", "5"]);
        let high = if self.one_in(2) { "$s.length()" } else { high };
        let (first, bound) = if scan.is_forward { (low, high) } else { (high, low) };
        let fraction = if self.one_in(20) { " + 0.5" } else { "" };
        [subject, first.into(), format!("{bound}{fraction}"), needle]
    }

    /// The bound test, the step and the reading of a character. The first of each is the faithful one.
    fn scan_parts(&mut self, direction: &str, is_faithful: bool) -> [&'static str; 3] {
        const NEXT: &str = "$s.substring($i, $i + 1)";
        const PREVIOUS: &str = "$s.substring($i - 1, $i)";
        let choices: [&[&str]; 3] = match direction {
            "forward" => [
                &["$i < $n", "$i < $s.length()", "$n > $i", "$i <= $n", "!($i >= $n)"],
                &["$i = $i + 1", "$i += 1", "$i = 1 + $i", "$i = $i + 2"],
                &[NEXT, "$s.charAt($i)", "$s.substring($i, $i + 2)", PREVIOUS],
            ],
            "backward" => [
                &["$i > $n", "$i >= $n", "$n < $i", "$i > 0", "$i >= 0"],
                &["$i = $i - 1", "$i -= 1", "$i = $i - 2"],
                &[PREVIOUS, NEXT, "$s.charAt($i - 1)"],
            ],
            "last" => [&["$i >= $n", "$i >= 0", "$i > $n"], &["$i = $i - 1", "$i -= 2"], &[NEXT, PREVIOUS]],
            _ => panic!("no such direction: {direction}"),
        };
        choices.map(|choices| if is_faithful || self.one_in(2) { choices[0] } else { self.pick(choices) })
    }

    fn character_test(&mut self) -> String {
        let mut members: Vec<&str> = (0..1 + self.below(4)).map(|_| self.pick(&CHARACTERS)).collect();
        if self.one_in(6) {
            members.push(self.pick(&["", "é", "ab", "日"]));
        }
        let chain = |operator: &str, joiner: &str| {
            members
                .iter()
                .map(|member| format!("$ch {operator} \"{member}\""))
                .collect::<Vec<_>>()
                .join(joiner)
        };
        match self.below(14) {
            12.. => self.pick(&HELPER_TESTS).into(),
            0..5 => chain("==", " || "),
            5 | 6 => chain("!=", " && "),
            7 => "$ch >= \"0\" && $ch <= \"9\"".into(),
            8 => "($ch >= \"a\" && $ch <= \"z\") || ($ch >= \"A\" && $ch <= \"Z\") || $ch == \"_\"".into(),
            9 => format!("\"{}\".indexOf($ch) {}", members.concat(), self.pick(&[">= 0", "< 0", "> 0"])),
            10 => self.fill("$ch #< #c", 0),
            _ => format!(
                "{} || {}",
                chain("==", " || "),
                self.pick(&["State.tick(false)", "$k == 1", "$i == 2"])
            ),
        }
    }

    /// Nothing, or a statement that changes what a rule may rely on without making the loop endless.
    fn near_miss(&mut self, is_forward: bool) -> String {
        if self.one_in(3) {
            return String::new();
        }
        let (skip, shorten) = if is_forward { ("$i += 1", "$n -= 1") } else { ("$i -= 1", "$n += 1") };
        let statement = self.pick(&[
            shorten,
            skip,
            "$s = $s.substring(1, 30)",
            "$k += 1",
            "State.n += $i",
            "$out = $out + $i",
            "State.s = $out",
            "State.v = $i",
            "if $i == 3 { break }",
            "fini { State.n += $i }",
        ]);
        part("", &format!("{statement}\n"))
    }
}
