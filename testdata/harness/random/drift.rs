//! Hot loops whose data changes under them, so that guards fail in mid-loop.
//!
//! Each array and map has a second name, through which its packing or shape is changed.

use crate::{generator::Generator, shrink::part};

pub const DECLARATIONS: &str = r#"box Pair {
    a, b
    birth(a, b) { me.a = a  me.b = b }
    sum() { return me.a + me.b }
    plus(other) { return new Pair(me.a + other.a, me.b + other.b) }
    size: Int => 2
}
box Swapped {
    pad, b, a, step
    birth(a, b) { me.a = a  me.b = b  me.step = fn(x) { return x + 1 } }
    sum() { return me.a - me.b }
    plus(other) { return new Swapped(me.b, other.a) }
    size: Int => 3
}
box K1 from Pair { sum() { return 1 } }
box K2 from Pair { sum() { return me.a } }
box K3 from Pair { sum() { if me.a > 3 { return 0.5 }  return me.b } }
box K4 from Pair { }
box K5 from Pair { sum() { return from Pair.sum() * 2 } }
static box Drift {
    kept
    put(into, key, value) { into.set(key, value)  return value }
    read(from, key, fallback) { local value = from.get(key)  if value == null { return fallback }  return value }
    total(xs) { local sum = 0  local k = 0  loop(k < xs.length()) { sum += xs.get(k) ?? 0  k += 1 }  return sum }
    any(k) { return [new Pair(k, 1), new Swapped(k, 2), new K1(1, k), new K2(k, k), new K3(k, 4), new K4(1, 2), new K5(k, 1)].get(k % 7) }
    checked(x) { if x > 40 { throw x }  return x }
}
"#;

/// In these, `xs` and `ys` hold numbers, `flags` starts with Bools, and `any` holds anything.
/// `N` is a number, `V` a value, `T` a text, `K` a key and `D` a small Integer.
const USES: &[&str] = &[
    "sum += xs.get(i % 3) ?? 1",
    "sum += xs.get(i) ?? 1",
    "sum += x * 2",
    "sum = sum + x - y",
    "y = min(x, y + 1) + max(i, x) / 2",
    "if x < y { sum += 1 } else { y += 1 }",
    "if xs.length() > 2 { xs.set(2, x + i) }",
    "ys.push(x)",
    "ys.push(i)  sum += ys.pop() ?? 0",
    "if ys.length() > 3 { sum += ys.remove(D) ?? 0 }",
    "ys.insert(0, y)",
    "local j = D  loop(j < xs.length()) { sum += xs.get(j)  j += 1 }",
    "local j = 0  loop(j < D + 7) { sum += ys.get(j + D) ?? 0  j += 1 }",
    "local j = 1  loop(j <= xs.length() - 1) { xs.set(j - 1, xs.get(j) + 1)  j += 1 }",
    "local j = 0  loop(j < 8 && j < i - 9) { sum += rows.get(j % 2).get(0) ?? 0  j += 1 }",
    "sum += Drift.total(xs) % 7",
    "any.set(i % 2, x)  out += any.get(0)",
    "any = [x, y, N]",
    "flags.push(i % 3 == 0)",
    "flags.push(any.get(0))  out += flags.pop()",
    "flags.insert(0, x < y)  out += flags.remove(D)",
    "if flags.get(i % 4) == true { sum += 1 }",
    "local j = D  loop(j < flags.length()) { flags.set(j, flags.get(j) != true)  j += 2 }",
    "if flags.length() > 1 { flags.set(1, any.get(1)) }",
    "out += Drift.read(m, K, \"-\")",
    "out += m.get(K)",
    "out += m.has(K)",
    "out += m.a",
    "m.set(K, i)",
    "m.c = x",
    "m = %{\"a\" => x, \"b\" => i}  m2 = m",
    "local r = %{\"b\" => i, \"a\" => y}  r.set(K, x)  r.set(K, 2)  out += r.size() + \" \" + r.get(K)",
    "sum += o.sum()",
    "sum += o.a + o.size",
    "o.b = i",
    "sum += Drift.any(i).sum() + Drift.any(i + D).b",
    "local p = new Pair(x, i).plus(o)  if i == D * 5 { Drift.kept = p }  sum += p.sum()",
    "local p = new Pair(new Pair(i, x), y)  ys.push(1)  p.b = xs.get(0) ?? 0  sum += p.a.sum() + p.b",
    "local p = new Pair(0, 1)  local j = 0  loop(j < 3) { p.a += ys.get(j) ?? x  j += 1 }  sum += p.sum()",
    "o = o.plus(new Pair(1, y))",
    "sum += f(i)",
    "sum += holder.step(i)",
    "out += t.substring(i % 5, i % 5 + D)",
    "out += t.charAt(i)",
    "sum += t.charCodeAt(i * D)",
    "if t.substring(i, i + 1) == \"a\" { sum += 1 }",
    "out += t.substring(t.length() - i).length()",
    "local j = i  loop(j < t.length() && t.substring(j, j + 1) != \" \") { j += 1 }  sum += j",
    "local j = t.length() - i  loop(j > 0 && t.substring(j - 1, j) == \"a\") { j -= 1 }  sum += j",
    "t = t.substring(1) + t.charAt(0)",
    "{ sum += Drift.checked(i + D) } catch (e) { out += e }",
];

const CHANGES: &[&str] = &[
    "x = N",
    "y = N",
    "Drift.put(xs2, 0, N)",
    "if xs2.length() > 1 { xs2.set(1, N) }",
    "xs2.push(N)",
    "xs2.pop()",
    "xs2.clear()  xs2.push(N)",
    "xs = [N, N, N]  xs2 = xs",
    "ys2.clear()",
    "ys2.push(N)",
    "rows.set(1, [N])",
    "any.set(0, V)",
    "any = [true, i > 9]",
    "Drift.put(flags2, 0, V)",
    "flags2.clear()  flags2.push(V)",
    "flags = [false, x > 1, true]  flags2 = flags",
    "Drift.put(m2, K, V)",
    "m2.delete(K)",
    "m2.clear()",
    "m2.set(\"key\" + i, V)",
    "m = %{\"c\" => V, \"a\" => N}  m2 = m",
    "o = Drift.any(i + D)",
    "o.a = N",
    "f = fn(k) { return k * N }",
    "holder.step = fn(k) { return N }",
    "t = T",
    "t = T + t",
    "continue",
    "break",
];

/// These usually end the program.
const FAULTS: &[&str] = &["x = V", "xs2.set(0, V)", "o = V", "o.fini()", "holder.step = V", "t = V", "m = V"];

impl Generator {
    /// A function, and some calls of it.
    pub fn drifting_function(&mut self) -> (String, String) {
        let name = self.fresh("drift");
        let mut body = String::new();
        for _ in 0..2 + self.below(5) {
            let template = self.pick(USES);
            body += &part("", &format!("{{ {} }}\n", self.drift_text(template)));
            if self.one_in(2) {
                let changes = if self.features.errors && self.one_in(8) { FAULTS } else { CHANGES };
                let (template, round) = (self.pick(changes), 5 + self.below(40));
                let when = self
                    .pick(&["i == #", "i == # && call == 2", "i % # == 4", "i >= #"])
                    .replace('#', &round.to_string());
                body += &part("", &format!("if {when} {{ {} }}\n", self.drift_text(template)));
            }
        }
        let finalises = part("", if self.one_in(6) { "Drift.any(call).fini()\n" } else { "" });
        let locals = self.drift_text(
            "local y = N, sum = 0, out = \"\", t = T, i = 0\n\
             local xs2 = xs, ys = [], ys2 = ys, rows = [xs, ys], any = [V, V]\n\
             local flags = [true, false, call > 1], flags2 = flags\n\
             local m = %{\"a\" => N, \"b\" => V}, m2 = m, o = Drift.any(D)\n\
             local f = fn(k) { return k + 1 }, holder = new Swapped(1, 2)\n",
        );
        let function = format!(
            "function {name}(call, rounds, x, xs) {{\n{locals}{finalises}loop(i < rounds) {{\ni += 1\n{body}}}\n\
             print(sum + \" \" + out + \" \" + xs + \" \" + ys + flags + m.keys() + \" \" + m.values() + \" \" + Drift.kept?.a)\n}}\n"
        );
        let mut call = |number: usize| {
            let (rounds, all) = (self.pick(&[0, 3, 20, 50, 50]), self.drift_text("N"));
            let array = self.pick(&[
                "[1, 2, 3, 4, 5, 6, 7, 8, 9]",
                "[0.5, 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5]",
                "[1, 0.5, 2]",
                "[]",
            ]);
            part("", &format!("{name}({number}, {rounds}, {all}, {array})\n"))
        };
        let calls = (0..4).map(&mut call).collect();
        (part("", &function), calls)
    }

    /// Replaces each capital that stands alone.
    fn drift_text(&mut self, template: &str) -> String {
        let is_word = |character: char| character.is_alphanumeric();
        let pieces = template.split_inclusive(|character| !is_word(character));
        let mut fill = |piece: &str| {
            let word = piece.trim_end_matches(|character| !is_word(character));
            let choices: &[&str] = match word {
                "N" => &["1", "2", "0", "7", "0.5", "2.0", "-3", "0.25", "140737488355328"],
                "V" => &["1", "1.5", "true", "null", "\"v\"", "[2]"],
                "K" => &["\"a\"", "\"b\"", "\"c\"", "\"d\"", "\"7\"", "i % 3", "[\"a\", \"e\"].get(i % 2)"],
                "D" => &["0", "1", "2", "3"],
                "T" => &[
                    "\"aab a b\" * 9",
                    "\"aé 日a😀\"",
                    "\"aé 日a😀\" * 30",
                    "(\"a ab\" * 20 + \"é\") * 3",
                    "\"aé\" + \"b a\" * 30",
                    "\"aaaaaaa \" * 4 + \"日\" + \"aaaa a\" * 30",
                ],
                _ => return piece.to_owned(),
            };
            format!("({}){}", self.pick(choices), &piece[word.len()..])
        };
        pieces.map(&mut fill).collect()
    }
}
