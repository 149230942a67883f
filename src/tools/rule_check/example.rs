//! Makes a whole program of a rule's example.
//!
//! The example becomes a method whose parameters are its free variables. The method's box is also the probe:
//! the user box that has every method the example calls, logs each call and answers from a list.

use std::collections::BTreeSet;

use crate::{
    base::{
        diagnostic::Diagnostic,
        source::{SourceMap, Span},
        symbol::Symbol,
    },
    front::load,
    ir::{
        declarations::FunctionId,
        op::Op,
        steptree::{Expr, ExprKind, Function, Node, Program},
    },
    middle::rules::{Explanation, Rule, Text},
    pipeline::CanonicalPasses,
    tools::inventory,
};

const PRELUDE: &str = r##"
function __shown(value) {
  return isType(value, "String") ? '"' + value.replace("\n", "\\n").replace("\t", "\\t") + '"'
    : isType(value, "Probe") ? "box " + value.__name + value.__fields()
    : isType(value, "MapBox") ? "map " + value.keys() + " to " + value.values()
    : isType(value, "Float") ? value + " (Float)" : str(value)
}
function __show(name, value) { print(name + " = " + __shown(value)) }
function main() {}
box Probe {
  birth(name, answers) { me.__name = name  me.__answers = answers  me.__calls = 0  me.__start() }
  toString() { print(me.__name + ".toString()")  return me.__name }
  __next() {
    me.__calls += 1
    return me.__answers[(me.__calls - 1) % me.__answers.length()]
  }
"##;

pub struct Example {
    /// In canonical form.
    pub program: Program,
    pub function: FunctionId,
    /// The position at which the example's own text starts, after the scaffold.
    text_start: u32,
}

impl Example {
    pub fn load(rule: &Rule, text: &Text, passes: &CanonicalPasses) -> Result<Example, Diagnostic> {
        let snippet = rule.parse(text)?.function;
        if let Some(hole) = snippet.variables.iter().find(|variable| variable.name.as_str().contains('$')) {
            let within = text.range_of(hole.name.as_str());
            return Err(rule.error_at(text, within, "an example is plain code, and cannot have a hole"));
        }
        let head = scaffold(&snippet, rule);
        let mut sources = SourceMap::default();
        let loaded = load::load_text("example", &format!("{head}{}\n}}\n}}\n", text.value), &mut sources);
        let start = sources.files()[0].span.start + head.len() as u32;
        let mut program = loaded.map_err(|mut errors| {
            let error = errors.swap_remove(0);
            let offset = |position: u32| position.saturating_sub(start) as usize;
            Diagnostic { span: rule.span_of(text, offset(error.span.start)..offset(error.span.end)), ..error }
        })?;
        inventory::canonicalize(&mut program, passes, &sources);
        Ok(Example { function: function_called("Probe.__example", &program), program, text_start: start })
    }

    /// Where a span of the program starts in the example's text. `None` if it starts before that text.
    pub fn offset_of(&self, span: Span) -> Option<usize> {
        Some(span.start.checked_sub(self.text_start)? as usize)
    }

    /// The loops that the rule matches, or else the failure that got furthest.
    pub fn matches(&self, rule: &Rule) -> Result<Vec<Span>, Option<Box<Explanation>>> {
        let functions = self.program.functions.iter();
        let (mut matched, mut furthest) = (Vec::new(), None::<Box<Explanation>>);
        for verdict in functions.flat_map(|function| rule.verdicts(function, &self.program.declarations)) {
            match verdict.outcome {
                Ok(_) => matched.push(verdict.span),
                Err(why) if furthest.as_ref().is_none_or(|best| why.rank > best.rank) => {
                    furthest = Some(why.into())
                }
                Err(_) => {}
            }
        }
        if matched.is_empty() { Err(furthest) } else { Ok(matched) }
    }
}

pub fn function_called(name: &str, program: &Program) -> FunctionId {
    let found = program.declarations.functions.position(|signature| signature.name.as_str() == name);
    found.expect("the scaffold declares it")
}

/// The method of the probe that gives a logging function of so many parameters.
pub fn function_maker(arity: usize) -> Symbol {
    Symbol::new(&format!("__function{arity}"))
}

/// All the text that comes before the example's.
fn scaffold(snippet: &Function, rule: &Rule) -> String {
    let (mut methods, mut fields, mut arities) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    for block in rule.template().into_iter().chain([&snippet.body]) {
        Node::Block(block).walk(&mut |node| {
            let Node::Expr(Expr { kind: ExprKind::Op(op, operands), .. }) = node else { return };
            match *op {
                Op::CallMethod(name, _) => _ = methods.insert((name, operands.len() - 1)),
                Op::GetField(name) | Op::SetField(name) if !name.as_str().starts_with('$') => {
                    _ = fields.insert(name)
                }
                Op::CallValue => _ = arities.insert(operands.len() - 1),
                _ => {}
            }
        });
    }
    let logging = |name: &str, arity: usize| {
        let parameters: Vec<_> = (0..arity).map(|index| format!("a{index}")).collect();
        let shown: Vec<_> = parameters.iter().map(|parameter| format!("__shown({parameter})")).collect();
        let (parameters, shown) = (parameters.join(", "), shown.join(", "));
        format!(
            r#"({parameters}) {{ print(me.__name + "{name}(" + [{shown}].join(", ") + ")")  return me.__next() }}"#
        )
    };
    let mut text = PRELUDE.to_owned();
    for (name, arity) in
        methods.into_iter().filter(|(name, _)| !matches!(name.as_str(), "birth" | "toString"))
    {
        text += &format!("method {name}{}\n", logging(&format!(".{name}"), arity));
    }
    for arity in arities {
        text += &format!("{}() {{ return fn{} }}\n", function_maker(arity), logging("", arity));
    }
    let starts: String = fields.iter().map(|field| format!("me.{field} = me.__next()\n")).collect();
    let shown: String = fields.iter().map(|field| format!(" + \" {field}: \" + me.{field}")).collect();
    text += &format!("__start() {{ {starts} }}\n__fields() {{ return \"\"{shown} }}\n");
    let free = snippet.parameters.iter().map(|&variable| snippet.variables[variable].name.as_str());
    text + &format!("__example({}) {{\n", free.filter(|&name| name != "me").collect::<Vec<_>>().join(", "))
}
