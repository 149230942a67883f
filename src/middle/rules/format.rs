//! A rule file as it is written: RON, with the snippets still text.

use std::{fmt, ops::Range};

use ron::extensions::Extensions;
use serde::{Deserialize, Deserializer, de};

use crate::{
    base::{diagnostic::Diagnostic, source::Span},
    front::syntax::{data_files::ron_error, token_span},
    ir::op::Kind,
    middle::loops::Exit,
};

/// The version of the format that this compiler reads. A file that states no version has this one.
const FORMAT: u32 = 1;
/// The characters of a guard's arguments that a message quotes.
const MAX_ARGUMENTS_SHOWN: usize = 64;

#[derive(Debug, Deserialize)]
#[serde(rename = "Rule", deny_unknown_fields)]
pub struct RuleSpec {
    pub name: Text,
    pub priority: i32,
    /// Without one the rule leaves the naming to others.
    #[serde(default)]
    pub route: Option<String>,
    #[serde(default)]
    pub doc: String,
    #[serde(default)]
    pub notes: Vec<Text>,
    #[serde(default)]
    pub trace: Vec<Text>,
    /// With one, the rule is a lint.
    #[serde(default)]
    pub warn: Option<Text>,
    pub pattern: Text,
    #[serde(default)]
    pub when: Vec<Guard<Text>>,
    #[serde(default)]
    pub assume: Vec<Assumption>,
    #[serde(default)]
    pub rewrite: Option<Text>,
    #[serde(default)]
    pub fires: Vec<Text>,
    /// Each is a reason and an example.
    #[serde(default)]
    pub skips: Vec<(Text, Text)>,
}

/// What must be proved at compile time. `docs/rules.md` defines each.
#[derive(Debug, Deserialize, strum::IntoStaticStr, strum::VariantNames)]
pub enum Guard<T> {
    Pure(T),
    Invariant(T),
    Carrier(T),
    BodyLocal(T),
    DeadAfter(T),
    Mentions(T, T),
    Writes(T, T),
    Steps(T, i64, i64),
    Exits(Exit),
    Contains(T, T),
    Uses(T, T),
    Each(T, T),
    Not(Box<Guard<T>>),
    Any(Vec<Guard<T>>),
    OneOf(T, T, T),
    CharTest(T, T, T),
    RunOf(T, T, T, T),
    RunUntil(T, T, T, T),
    Disjoint(T, T),
    Factors(T, T, T),
    Appends(T, T, T, T, T, T),
}

impl<T> Guard<T> {
    /// Its name, and for `Not(g)` the names of `g` after it.
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        std::iter::successors(Some(self), |guard| match guard {
            Guard::Not(inner) => Some(inner),
            _ => None,
        })
        .map(<&str>::from)
    }

    pub fn snippets(&self) -> Vec<&T> {
        use Guard::*;
        match self {
            Exits(_) => vec![],
            Pure(a) | Invariant(a) | Carrier(a) | BodyLocal(a) | DeadAfter(a) | Steps(a, ..) => vec![a],
            Mentions(a, b) | Writes(a, b) | Contains(a, b) | Uses(a, b) | Each(a, b) | Disjoint(a, b) => {
                vec![a, b]
            }
            OneOf(a, b, c) | CharTest(a, b, c) | Factors(a, b, c) => vec![a, b, c],
            RunOf(a, b, c, d) | RunUntil(a, b, c, d) => vec![a, b, c, d],
            Appends(a, b, c, d, e, f) => vec![a, b, c, d, e, f],
            Not(inner) => inner.snippets(),
            Any(guards) => guards.iter().flat_map(Guard::snippets).collect(),
        }
    }
}

impl fmt::Display for Guard<Text> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let arguments = match self {
            Guard::Exits(exit) => vec![format!("{exit:?}")],
            Guard::Steps(variable, low, high) => {
                vec![variable.value.clone(), low.to_string(), high.to_string()]
            }
            Guard::Not(inner) => vec![inner.to_string()],
            Guard::Any(guards) => guards.iter().map(Guard::to_string).collect(),
            _ => self.snippets().into_iter().map(Text::on_one_line).collect(),
        };
        let arguments = match (arguments.join(", "), self) {
            (all, _) if all.len() <= MAX_ARGUMENTS_SHOWN => all,
            (_, Guard::Any(_)) => format!("{}, …", arguments[0]),
            (all, Guard::Not(_)) => all,
            (_, Guard::RunOf(..) | Guard::RunUntil(..)) => format!("…, {}, …", arguments[2]),
            (_, Guard::Contains(..) | Guard::Uses(..)) => format!("…, {}", arguments[1]),
            _ => "…".to_owned(),
        };
        write!(f, "{}({arguments})", <&str>::from(self))
    }
}

/// What is tested at run time, once, before the loop.
#[derive(Debug, Deserialize, strum::IntoStaticStr, strum::VariantNames)]
pub enum Assumption {
    Str(Text),
    Int(Text),
    Float(Text),
    Bool(Text),
    Array(Text),
    Map(Text),
    Holds(Text),
}

impl Assumption {
    pub fn snippet(&self) -> &Text {
        use Assumption::*;
        let (Str(snippet) | Int(snippet) | Float(snippet) | Bool(snippet) | Array(snippet) | Map(snippet)
        | Holds(snippet)) = self;
        snippet
    }

    /// `None` for `Holds`.
    pub fn kind(&self) -> Option<Kind> {
        Some(match self {
            Assumption::Str(_) => Kind::Str,
            Assumption::Int(_) => Kind::Int,
            Assumption::Float(_) => Kind::Float,
            Assumption::Bool(_) => Kind::Bool,
            Assumption::Array(_) => Kind::Array,
            Assumption::Map(_) => Kind::Map,
            Assumption::Holds(_) => return None,
        })
    }
}

impl fmt::Display for Assumption {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}({})", <&str>::from(self), self.snippet().on_one_line())
    }
}

/// A string that can be found again in its file.
pub struct Text {
    pub value: String,
    /// RON gives no spans. It does borrow a string without escapes straight from the file's text, so the
    /// address of such a string tells where it stands.
    address: Option<usize>,
}

impl Text {
    pub fn whole(&self) -> Range<usize> {
        0..self.value.len()
    }

    /// Where `word` first occurs, or else the start of the text.
    pub fn range_of(&self, word: &str) -> Range<usize> {
        self.value.find(word).map_or(0..0, |start| start..start + word.len())
    }

    /// Whether it is just `$name` or `$$name`.
    pub(super) fn is_one_hole(&self) -> bool {
        let name = self.value.trim_start_matches('$');
        name.len() < self.value.len() && name.chars().all(|it| it.is_alphanumeric() || it == '_')
    }

    fn on_one_line(&self) -> String {
        self.value.lines().map(str::trim).collect::<Vec<_>>().join(" ")
    }
}

/// Leaves out the address, which differs from run to run.
impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(&self.value, f)
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Visitor;
        impl<'de> de::Visitor<'de> for Visitor {
            type Value = Text;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a string")
            }

            fn visit_borrowed_str<E>(self, value: &'de str) -> Result<Text, E> {
                Ok(Text { value: value.to_owned(), address: Some(value.as_ptr().addr()) })
            }

            fn visit_str<E>(self, value: &str) -> Result<Text, E> {
                Ok(Text { value: value.to_owned(), address: None })
            }
        }
        deserializer.deserialize_str(Visitor)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rules {
    #[serde(rename = "format")]
    _format: u32,
    rules: Vec<RuleSpec>,
}

/// Read first, so that a newer file is refused for its version and not for a field that is new.
#[derive(Deserialize)]
#[serde(rename = "Rules")]
struct Mark {
    format: u32,
}

#[derive(Debug)]
pub struct RuleFile {
    pub name: String,
    pub text: std::borrow::Cow<'static, str>,
    /// Where the text lies in the source map, or [`Span::NONE`] for a file that was not added to one.
    pub span: Span,
}

impl RuleFile {
    /// The file is a list of rules, one rule, or `Rules(format: 1, rules: [..])`.
    pub fn parse(&self) -> Result<Vec<RuleSpec>, Diagnostic> {
        let opening = self.opening();
        if opening.is_empty() {
            return Ok(Vec::new());
        }
        if opening.starts_with("Rules") {
            let Mark { format } = self.deserialize()?;
            if format != FORMAT {
                let message =
                    format!("this file has rule format {format}, and this compiler reads format {FORMAT}");
                return Err(Diagnostic::error(
                    token_span(&self.text, self.span, self.text.len() - opening.len()),
                    message,
                ));
            }
            return self.deserialize().map(|Rules { rules, .. }| rules);
        }
        match opening.starts_with("Rule") {
            true => self.deserialize().map(|rule| vec![rule]),
            false => self.deserialize(),
        }
    }

    /// The text after any comments and attributes.
    fn opening(&self) -> &str {
        let mut rest = self.text.trim_start();
        while let Some((_, closing)) = [("//", "\n"), ("/*", "*/"), ("#!", "]")]
            .into_iter()
            .find(|(opening, _)| rest.starts_with(opening))
        {
            match rest.split_once(closing) {
                Some((_, after)) => rest = after.trim_start(),
                None if closing == "\n" => return "",
                None => break,
            }
        }
        rest
    }

    fn deserialize<T: de::DeserializeOwned>(&self) -> Result<T, Diagnostic> {
        let options = ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME);
        options.from_str(&self.text).map_err(|error| ron_error(&self.text, self.span, &error, "bad RON"))
    }

    /// The span of some bytes of the file. For an empty range it is that of the token which starts there.
    pub fn span_of(&self, range: Range<usize>) -> Span {
        if range.is_empty() { token_span(&self.text, self.span, range.start) } else { self.span.part(range) }
    }

    /// Where byte `within` of the text stands in the file. A string with escapes is looked for after `from`.
    pub fn offset_of(&self, text: &Text, within: usize, from: usize) -> usize {
        let before = &text.value[..text.value.floor_char_boundary(within)];
        let start = text.address.and_then(|address| address.checked_sub(self.text.as_ptr().addr()));
        if let Some(start) = start.filter(|&start| start < self.text.len()) {
            return start + before.len();
        }
        let escape = |text: &str| text.replace('\\', r"\\").replace('"', "\\\"");
        let spellings: [&dyn Fn(&str) -> String; 2] =
            [&escape, &|text| escape(text).replace('\n', r"\n").replace('\t', r"\t")];
        let find = |spell: &&dyn Fn(&str) -> String| {
            Some(from + self.text[from..].find(&spell(&text.value))? + spell(before).len())
        };
        spellings.iter().find_map(find).unwrap_or(from)
    }

    /// `file:line`
    pub fn location(&self, offset: usize) -> String {
        let line = self.text.as_bytes()[..offset].iter().filter(|&&byte| byte == b'\n').count() + 1;
        format!("{}:{line}", self.name)
    }
}
