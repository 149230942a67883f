//! Loops over the characters of a string: the shapes that the shipped rules rewrite, and near misses.
//!
//! In a shape, `$s`, `$i` and `$n` are the string, the index and the bound, and `$ch`, `$out`, `$k` and
//! `$flag` are further variables. The words in capitals vary from one loop to the next.

use crate::{
    expressions::CHARACTERS,
    generator::{Generator, Type},
    shrink::part,
};

const MAX_TRIPS: u32 = 24;

/// `EXTRA` is usually nothing, and otherwise a statement that the rule's guards must notice.
const EITHER_WAY: &[&str] = &[
    "loop(MORE) {\nlocal $ch = READ\nif TEST {\nEXTRA STEP\n} else {\nbreak\n}\n}",
    "loop(MORE) {\nlocal $ch = READ\nif TEST {\nSTEP\nEXTRA continue\n}\nbreak\n}",
    "loop(MORE) {\nlocal $ch = READ\nEXTRA if !(TEST) { break }\nSTEP\n}",
    "loop(MORE) {\nlocal $ch = READ\nif TEST {\nEXTRA break\n}\nSTEP\n}",
    "loop(true) {\nif !(MORE) { break }\nlocal $ch = READ\nif !(TEST) { break }\nSTEP\nEXTRA }",
    "loop(MORE && (INLINE)) {\nEXTRA STEP\n}",
    "loop(MORE) {\nif INLINE { break }\nSTEP\nEXTRA }",
    "loop(MORE) {\nlocal $ch = READ\nif TEST {\nSTEP\ncontinue\n}\nBODY STEP\n}",
    "loop(MORE) {\nlocal $ch = READ\nif TEST {\n$k = $i\nbreak\n}\nEXTRA STEP\n}",
    "loop(MORE) {\nlocal $ch = READ\nif TEST {\nLEAVE\n}\nSTEP\nEXTRA }",
    "loop(MORE) {\nlocal $ch = READ\nif !(TEST) { break }\n$out = $out + $ch\nEXTRA STEP\n}",
    "loop(MORE) {\nlocal $ch = READ\nif TEST {\n$out = $out + #t\n} else {\n$out = $out + $ch\n}\nEXTRA STEP\n}",
    "loop(MORE) {\n$out = $out + READ\nEXTRA STEP\n}",
    "loop(MORE) {\nlocal $ch = READ\nif TEST { $k = $k + 1 }\nEXTRA STEP\n}",
    "loop(MORE) {\nlocal $ch = READ\nlocal next = $s.substring($i + 1, $i + 2)\n\
     if (TEST) && next != #c {\nSTEP\nEXTRA } else {\nbreak\n}\n}",
    "loop($flag == 0 && MORE) {\nlocal $ch = READ\nif TEST {\nSTEP\nEXTRA } else {\n$flag = 1\n}\n}",
    "loop($flag == 0) {\nif !(MORE) {\n$flag = 1\n} else {\nlocal $ch = READ\nif TEST { STEP } else { $flag = 1 }\n}\n}",
    "loop(MORE) {\nlocal $ch = READ\nif $ch == \"(\" { $k = $k + 1 }\n\
     if $ch == \")\" {\n$k = $k - 1\nif $k <= 0 { break }\n}\nEXTRA STEP\n}",
    "loop(MORE) {\nlocal $ch = READ\nif $ch == \"(\" {\n$k = $k + 1\n} else if $ch == \")\" {\n$k = $k - 1\n\
     if $k == 0 {\nLEAVE\n}\n}\nSTEP\n}",
    "loop(MORE) {\nlocal $ch = READ\nBODY STEP\n}",
];

/// `CASES` is a random tree of tests, for the rules that work out what a body does with each character.
const WITH_CASES: &[&str] = &[
    "loop(MORE) {\nlocal $ch = READ\nCASES}",
    "loop(MORE) {\nlocal $ch = READ\nCASES}",
    "loop($flag == 0 && MORE) {\nlocal $ch = READ\nCASES}",
    "loop(true) {\nlocal $ch = READ\nif $ch == \"\" { break }\nCASES}",
    "loop(MORE) {\nlocal $ch = READ\nif $flag == 1 {\n$flag = 0\nSTEP\n} else {\nCASES}\n}",
    "loop(MORE) {\nlocal $ch = READ\nlocal hit = 0\nif TEST { hit = 1 }\nif hit == 1 {\nSTEP\ncontinue\n}\nCASES}",
];

const FORWARD: &[&str] = &[
    "loop($i <= $n - needle.length()) {\nif $s.substring($i, $i + needle.length()) == needle {\nLEAVE\n}\nSTEP\n}",
    "loop($i <= $n - 1) {\nif READ == needle {\n$k += $i\nEXTRA $i += 2\n} else {\nSTEP\n}\n}",
    "loop(MORE) {\nif READ == needle {\n$k += $i\nEXTRA }\nSTEP\n}",
    "loop(MORE) {\nlocal $ch = READ\nlocal next = $s.substring($i + 1, $i + 2)\nlocal third = $i % 3\n\
     if !(TEST) || next == #c && third == 1 { break }\nSTEP\n}",
    "loop(MORE) {\nlocal $ch = READ\nif $ch == \"\\\"\" { break }\nif $ch == \"\\\\\" {\n$i = $i + 1\n\
     if $i < $n { $ch = READ }\nEXTRA }\n$out = $out + $ch\nSTEP\n}",
    "loop(MORE) {\nlocal $ch = READ\nif $ch == \"\\\"\" { break }\nif $ch == \"\\\\\" && $i + 1 < $n {\n$i = $i + 1\n\
     $ch = READ\n}\n$out = $out + $ch\nEXTRA STEP\n}",
    "loop(MORE) {\nlocal $ch = READ\nif $ch == \"\\\"\" { break }\nif $ch == \"\\\\\" {\n\
     $out = $out + $s.substring($i + 1, $i + 2)\n$i = $i + 2\n} else {\n$out = $out + $ch\nSTEP\nEXTRA }\n}",
    "loop(MORE) {\nlocal $ch = READ\nif $ch == \"\\\\\" {\n$i = $i + 2\ncontinue\n}\nif $ch == \"\\\"\" {\nLEAVE\n}\nSTEP\n}",
    "loop(MORE) {\nlocal $ch = READ\nif $flag == 1 {\n$flag = 0\n} else if $ch == \"\\\\\" {\n$flag = 1\n\
     } else if $ch == \"\\\"\" {\nbreak\n}\nEXTRA STEP\n}",
    "loop($i + needle.length() <= $n) {\nif $s.substring($i, $i + needle.length()) == needle {\nLEAVE\n}\nEXTRA STEP\n}",
    "loop($i <= $n - 2) {\nif $s.substring($i, $i + 2) == #t { break }\nSTEP\n}",
    "loop(MORE) {\nlocal $ch = READ\nif $ch < \"0\" || $ch > \"9\" { break }\n\
     $k = $k * 10 + \"0123456789\".indexOf($ch)\nSTEP\n}",
    "loop(true) {\nlocal $ch = READ\nif $ch == \"\" { break }\nif !(TEST) { break }\nEXTRA STEP\n}",
];

impl Generator {
    pub fn scanning_loop(&mut self) -> String {
        if !self.afford(MAX_TRIPS * 2) {
            return String::new();
        }
        let id = self.fresh("");
        let is_forward = !self.one_in(3);
        let shape = match self.below(5) {
            0 | 1 => self.pick(WITH_CASES).replace("CASES", &self.cases(2)),
            2 if is_forward => self.pick(FORWARD).into(),
            _ => self.pick(EITHER_WAY).into(),
        };
        let setup = self.scan_setup(is_forward);
        let (more, step, read) = self.scan_parts(is_forward);
        let test = self.character_test();
        let leave = if self.scope.result == Some(Type::Int) { "return $i" } else { "$k = $i\nbreak" };
        let mut text = (shape.replace("INLINE", &test.replace("$ch", read)).replace("TEST", &test))
            .replace("MORE", more)
            .replace("READ", read)
            .replace("STEP", step)
            .replace("LEAVE", leave);
        if text.contains("EXTRA ") {
            text = text.replace("EXTRA ", &self.near_miss(is_forward));
        }
        let report = if self.scope.repeats < 50 && !self.one_in(4) {
            self.pick(&["print($i + \" \" + $k + $flag + $out)", "print($i + $out)", "print($k)"])
        } else {
            "State.n = State.n * 7 + $k + $out.length()"
        };
        let name = |text: &str| {
            ["s", "i", "n", "ch", "out", "k", "flag"]
                .iter()
                .fold(text.to_owned(), |text, stem| text.replace(&format!("${stem}"), &format!("{stem}{id}")))
        };
        let text = self.fill(&name(&format!("{setup}{text}\n{}\n", part("", report))), 0);
        for (stem, of) in [("$out", Type::Str), ("$k", Type::Int)] {
            self.declare(&name(stem), of, false);
        }
        let body = self.nested(|this| {
            this.declare(&name("$ch"), Type::Str, false);
            if text.contains("BODY ") { this.loop_body(MAX_TRIPS, &name(step), 2) } else { String::new() }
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

    /// Declares the variables. Sometimes their types are not those that a rule assumes, or not known.
    fn scan_setup(&mut self, is_forward: bool) -> String {
        let text = self.text(9);
        let subject = match self.below(12) {
            0 => format!("new Probe({text})"),
            1 | 2 => format!("(#b ? new Probe(#t) : {text})"),
            3 | 4 => format!("({text} + #s).substring(0, {MAX_TRIPS})"),
            5 => format!("[{text}, 0].get(0)"),
            _ => text,
        };
        let spoiled = if self.features.errors && self.one_in(8) { "if #b { $s = null }\n" } else { "" };
        let low = self.pick(&["0", "0", "0", "0", "1", "#i % 4", "-2"]);
        let high =
            self.pick(&["$s.length()", "$s.length()", "$s.length()", "$s.length() + 2", "#i % 9", "5"]);
        let (first, bound) = if is_forward { (low, high) } else { (high, low) };
        let fraction = if self.one_in(12) { " + 0.5" } else { "" };
        let out = self.pick(&["\"\"", "\"\"", "\"\"", "#t", "#s"]);
        format!(
            "local $s = {subject}\nlocal $i = {first}\nlocal $n = {bound}{fraction}\nlocal $out = {out}\n\
             local $k = 0\nlocal $flag = 0\n{}{spoiled}",
            part("", self.pick(&["local needle = #c\n", "local needle = #t\n"]))
        )
    }

    /// The bound test, the step and the reading of a character.
    fn scan_parts(&mut self, is_forward: bool) -> (&'static str, &'static str, &'static str) {
        const NEXT: &str = "$s.substring($i, $i + 1)";
        const PREVIOUS: &str = "$s.substring($i - 1, $i)";
        let (mores, steps, reads): (&[&str], &[&str], &[&str]) = if is_forward {
            (
                &["$i < $n", "$i < $s.length()", "$n > $i", "$i <= $n", "!($i >= $n)"],
                &["$i = $i + 1", "$i += 1", "$i = 1 + $i", "$i = $i + 2"],
                &[NEXT, "$s.charAt($i)", "$s.substring($i, $i + 2)", PREVIOUS],
            )
        } else if self.one_in(2) {
            (&["$i >= $n", "$i >= 0", "$i > $n"], &["$i = $i - 1", "$i -= 2"], &[NEXT, PREVIOUS])
        } else {
            (
                &["$i > $n", "$i >= $n", "$n < $i", "$i > 0", "$i >= 0"],
                &["$i = $i - 1", "$i -= 1", "$i = $i - 2"],
                &[PREVIOUS, NEXT, "$s.charAt($i - 1)"],
            )
        };
        let mut usual =
            |choices: &[&'static str]| if self.one_in(3) { self.pick(choices) } else { choices[0] };
        (usual(mores), usual(steps), usual(reads))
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
        match self.below(12) {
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
        if !self.one_in(3) {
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
