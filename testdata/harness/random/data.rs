//! Records, enums, range loops, guards, checks, tables and contracts.

use crate::{
    generator::{Generator, Type},
    shrink::part,
};

pub const DECLARATIONS: &str = r#"record Point { x: i64, y: i64 }
record Holder { at: Point, y: Any }
record Sorted { x: i64, y: i64  invariant State.tick(x <= y || y < x) }
enum Token { End, Num(i64), Two(Any, Any), Word { text: String, at: i64 }, Nest(Token), Dot, Comma, Semi, Int(i64) }
enum Light { End, Num(i64), Off }
brand Metres: i64
static const TABLE: i16[] = [3, -1, 1 << 9, (2 + 5) * 7]
box Meter {
    level = 0
    light: Light = Light::Off
    marks = []
    invariant State.tick(level >= 0)
    transition Light::Off -> Light::End by flip
    transition Light::End -> Light::Off by flip
    delegate marks exposes { push as mark, length }
    flip() { me.light = me.light == Light::Off ? Light::End : Light::Off  return me.add(1) }
    add(n) ensures result == me.level { me.level = -1  me.mark(n)  me.level = abs(n % 9)  return me.level }
    fail(n) { if n % 3 == 0 { throw n }  return me.add(n) }
}
static box Data {
    token(k, v) {
        return match k % 8 {
            0 => Token::End, 1 => Token::Num(k), 2 => Token::Two(k, v), 3 => Token::Word { at: k, text: "w" }
            4 => Token::Nest(Token::Num(k)), 5 => Token::Dot, 6 => Light::Num(k), _ => Token::Int(k)
        }
    }
    half(k) { guard k % 2 == 0 else { return Result::Err("odd") }  return Result::Ok(k / 2) }
    moved(p, by) { return p with { x: p.x + by } }
}
"#;

/// `P` is a record with Integers `x` and `y`, `H` a `Holder`, `T` an enum value, `M` a `Meter` and `K` the loop's index.
const USES: &[&str] = &[
    "P = Point { y: P.x, x: P.x #+ P.y }",
    "P = P with { y: #i }",
    "P = Data.moved(P, K)",
    "if #b { P = new Point(K, #i) }",
    "if K % 7 == 6 { P = Sorted { x: K, y: #i } }",
    "H = H with { at: P }",
    "H = Holder { at: H.at with { x: H.at.y + K }, y: #v }",
    "State.n += P.x - H.at.y",
    "if P == H.at { State.n += 1 }",
    "if K == 9 { State.v = H }",
    "T = Data.token(K + #d, #v)",
    "T = #b ? Token::Num(K) : #b ? Token::End : Token::Two(P, #n)",
    "if T == Token::Num(K) || T == Token::End { State.n += 2 }",
    "State.n += match T { End => 1, Num(n) => n, Two(_, _) => 3, Word { at } => at, Nest(_) => 5, Comma | Dot | Semi => 6, Int(n) => n }",
    "State.v = match T { Token::Num(n) if n > #i => n, Two(a, b) if a != b => b, Light::Num(_) | Dot => P, Nest(t) => t, \
     Word { text: w } => w, Int(n) => n, _ => null }",
    "State.v = match #v { Int(n) => n, Point(p) => p.x, Token(t) => t, _ => 0 }",
    "State.n += match Data.half(K) { Ok(n) => n, Err(e) => e.length() }",
    "guard let Ok(n) = Data.half(K + #i) else { continue }\nState.n += n",
    "guard let Num(n) = T else { State.n += 1 }\nState.v = n",
    "guard #b else { break }",
    "if some n = (#b ? some(K) : none) { State.n += n } else if #b { State.n -= 1 } else if some q = some(P) { H = H with { at: q } }",
    "State.n += check { \"a\": #b, State.tick(K < #i) }",
    "State.n += TABLE[K & 3] + Metres.unwrap(Metres(#i))",
    "State.n += M.flip() + M.length()",
    "{ M.fail(K) } catch (e) { State.n += e }",
];

/// These usually end the program.
const FAULTS: &[&str] = &[
    "P.x = 1",
    "P = P with { z: 1 }",
    "State.v = T.at",
    "State.v = TABLE[K]",
    "P = #v",
    "T = #v",
    "T = some(#v)",
];

impl Generator {
    pub fn range_loop(&mut self, i: &str, trips: u32) -> String {
        let head = self.range_head(i, trips);
        self.declare(i, Type::Int, false);
        format!("{head} {{\n{}}}\n", self.loop_body(trips, "", 4))
    }

    fn range_head(&mut self, i: &str, trips: u32) -> String {
        let heads = [
            "loop @ in 0..N",
            "for @ in State.tick(-2)..N - 2",
            "loop (@ in #i & 1..State.tick(N))",
            "loop @ in 9223372036854775807 - N..9223372036854775807",
        ];
        let head = self.pick(&heads).replace('@', i).replace('N', &trips.to_string());
        self.fill(&head, 0)
    }

    /// A loop that carries records and an enum value, between any other statements.
    pub fn data_loop(&mut self) -> String {
        let trips = self.pick(&[1, 4, 12, 40]);
        if !self.afford(trips * 8) {
            return self.assignment();
        }
        let names =
            ["P", "H", "T", "M", "K"].map(|letter| (letter, self.fresh(&letter.to_lowercase().repeat(2))));
        let spell = |template: &str| {
            let words = template.split_inclusive(|it: char| !it.is_alphanumeric());
            let named = |piece: &str| {
                let word = piece.trim_end_matches(|it: char| !it.is_alphanumeric());
                let name = names.iter().find(|(letter, _)| *letter == word).map_or(word, |(_, name)| name);
                format!("{name}{}", &piece[word.len()..])
            };
            words.map(named).collect::<String>()
        };
        let start =
            "local P = Point { x: #i, y: 2 }, H = Holder { y: null, at: P }, T = Token::Dot, M = new Meter()";
        let (start, head) = (self.fill(&spell(start), 0), self.range_head(&names[4].1, trips));
        let mut body = String::new();
        for _ in 0..2 + self.below(5) {
            let templates = if self.features.errors && self.one_in(20) { FAULTS } else { USES };
            let template = spell(self.pick(templates));
            body += &part("", &format!("{{\n{}\n}}\n", self.fill(&template, 0)));
            if self.one_in(4) {
                body += &self.loop_body(trips, "", 1);
            }
        }
        let results = ["P", "H", "T", "M.level"]
            .map(|shown| part("", &spell(&format!("State.v = {shown} + \" \" + str(State.v).length()\n"))));
        let shown =
            if self.scope.repeats < 50 { part("", &spell("print([P, H, T])\n")) } else { results.concat() };
        format!("{{\n{start}\n{head} {{\n{body}}}\n{shown}}}")
    }

    /// What stands between a function's parameters and its body.
    pub fn clauses(&mut self) -> String {
        let clauses = [
            "requires State.tick(true) ",
            "ensures State.tick(result) == result || true ",
            "ensures #b || true ",
            if self.features.throws { "ensures new Meter().fail(#i) >= 0 " } else { "uses nothing " },
            if self.features.errors { "requires #b || #b || #b " } else { "" },
        ];
        self.nested(|this| {
            (this.scope.step, this.scope.result) = (None, None);
            (0..this.below(3)).map(|_| part("", &this.fill_one(&clauses, 0))).collect()
        })
    }
}
