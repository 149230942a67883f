//! A loop to try a rule on: the rule's pattern with code in each hole, and the code round it.

use std::{ops::Range, rc::Rc};

use super::tokens::{self, Class};
use crate::front::syntax::words::is_reserved;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    Expression,
    Variable,
    Integer,
    Character,
    Statements,
    /// The name of a field, of a method or of a new variable.
    Name,
}

pub struct Hole {
    /// With its `$` or `$$`.
    pub name: String,
    pub takes: Takes,
}

/// Code with holes.
pub struct Template {
    text: String,
    pub holes: Vec<Hole>,
    /// Each place in the text where a hole stands, with its index.
    gaps: Vec<(Range<usize>, usize)>,
}

impl Template {
    pub fn new(text: &str) -> Rc<Template> {
        let (mut holes, mut gaps) = (Vec::<Hole>::new(), Vec::new());
        let tokens = tokens::tokens(text);
        for (index, token) in tokens.iter().enumerate().filter(|(_, token)| token.class == Class::Hole) {
            let (name, suffix) = token.text.split_once(':').unwrap_or((token.text, ""));
            let neighbour = |index: usize| tokens.get(index).map_or("", |token| token.text);
            let takes = match (neighbour(index.wrapping_sub(1)), suffix, neighbour(index + 1)) {
                _ if name.starts_with("$$") => Takes::Statements,
                ("." | "local", ..) => Takes::Name,
                (_, "var", _) | (_, _, "=" | "+=" | "-=") => Takes::Variable,
                (_, "int", _) => Takes::Integer,
                (_, "char", _) => Takes::Character,
                _ => Takes::Expression,
            };
            let known = holes.iter().position(|hole| hole.name == name && !hole.is_anonymous());
            let hole = known.unwrap_or_else(|| {
                holes.push(Hole { name: name.to_owned(), takes });
                holes.len() - 1
            });
            if holes[hole].takes == Takes::Expression {
                holes[hole].takes = takes;
            }
            gaps.push((token.range.clone(), hole));
        }
        Rc::new(Template { text: text.to_owned(), holes, gaps })
    }
}

impl Hole {
    pub fn is_anonymous(&self) -> bool {
        self.name.trim_start_matches('$') == "_"
    }

    /// The simplest code that fits it. `index` tells anonymous holes apart.
    pub fn plainest(&self, index: usize) -> String {
        match (self.takes, self.name.trim_start_matches('$')) {
            (Takes::Statements, _) => String::new(),
            (Takes::Integer, _) => "1".to_owned(),
            (Takes::Character, _) => format!("\"{}\"", char::from(b'a' + index as u8 % 26)),
            (_, name) if self.is_anonymous() || is_reserved(name) => format!("{name}{index}"),
            (_, name) => name.to_owned(),
        }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Setting {
    Alone,
    /// The locals that the code declares are printed after it.
    LocalsRead,
    /// The code runs twice, as the body of another loop.
    InLoop,
    /// The function `disturb`, which the code may call, adds 1 to this variable.
    Captured(String),
    /// This field is a property, which logs each read.
    Property(String),
    /// The intrinsics that leave a very large job to the loop leave every job to it.
    PastSizeLimits,
}

#[derive(Clone)]
pub struct Candidate {
    pub template: Rc<Template>,
    /// One for each hole.
    pub fills: Vec<String>,
    pub setting: Setting,
}

impl Candidate {
    /// A hole that `bindings` does not name gets its plainest code.
    pub fn of_pattern(template: &Rc<Template>, bindings: &[(&str, String)]) -> Candidate {
        let fill = |(index, hole): (usize, &Hole)| {
            let bound = bindings.iter().find(|(name, _)| *name == hole.name);
            bound.map_or_else(|| hole.plainest(index), |(_, code)| code.clone())
        };
        let fills = template.holes.iter().enumerate().map(fill).collect();
        Candidate { template: template.clone(), fills, setting: Setting::Alone }
    }

    /// An example is one hole of statements. It may be spelled otherwise than the pattern.
    pub fn of_example(code: &str) -> Candidate {
        Candidate::of_pattern(&Template::new("$$code"), &[("$$code", code.to_owned())])
    }

    pub fn with_fill(&self, hole: usize, code: String) -> Candidate {
        let mut changed = self.clone();
        changed.fills[hole] = code;
        changed
    }

    pub fn in_setting(&self, setting: Setting) -> Candidate {
        Candidate { setting, ..self.clone() }
    }

    /// The variables and fields that the code names, each once.
    pub fn places(&self) -> Vec<String> {
        let (code, mut places) = (self.filled(), Vec::new());
        for range in tokens::places(&code) {
            if !places.iter().any(|place| *place == code[range.clone()]) {
                places.push(code[range].to_owned());
            }
        }
        places
    }

    pub fn filled(&self) -> String {
        let Template { text, holes, gaps } = &*self.template;
        let (mut code, mut end) = (String::new(), 0);
        for (range, hole) in gaps {
            code += &text[end..range.start];
            end = range.end;
            match (holes[*hole].takes, self.fills[*hole].as_str()) {
                (Takes::Expression | Takes::Integer, fill) => code += &tokens::as_operand(fill),
                (Takes::Statements, "") if text[end..].starts_with("; ") => end += 2,
                (_, fill) => code += fill,
            }
        }
        code + &text[end..]
    }

    /// The statements, with those of the setting.
    pub fn code(&self) -> String {
        let code = self.filled();
        match &self.setting {
            Setting::Alone | Setting::Property(_) => code,
            Setting::PastSizeLimits => {
                format!(
                    "// Suppose that this job is too large for the rewrite's intrinsic, which then does no round.\n{code}"
                )
            }
            Setting::LocalsRead => {
                let locals = tokens::top_level_locals(&code);
                code.clone() + &locals.iter().map(|name| format!("\nprint({name})")).collect::<String>()
            }
            Setting::InLoop => {
                format!("local turn = 0\nloop(turn != 2) {{\nturn += 1\n{code}\nprint(turn)\n}}")
            }
            Setting::Captured(name) => format!("local disturb = fn() {{ {name} += 1; return 1 }}\n{code}"),
        }
    }
}
