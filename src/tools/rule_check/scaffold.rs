//! Makes a whole program of some statements.
//!
//! They become the function `example`, whose parameters are their free variables. The program also has the box
//! `Probe`, with every field and method that they name. It logs each call and answers from a list. If the
//! statements use `me`, then `example` is a method of `Probe`.

use std::{collections::BTreeSet, path::Path};

use super::candidate::Setting;
use crate::{
    base::{diagnostic::Diagnostic, source::SourceMap, symbol::Symbol},
    front::{load, resolve},
    ir::{
        declarations::FunctionId,
        op::Op,
        steptree::{Expr, ExprKind, Node, Program},
    },
    middle::rules::Rule,
    pipeline::CanonicalPasses,
    tools::inventory,
};

const PROBE: &str = r#"box Probe {
  __name  __answers  __calls
  birth(name, answers) { me.__name = name  me.__answers = answers  me.__calls = -1 }
  toString() { print(me.__name + ".toString")  return me.__name }
  __log(call) { print(me.__name + call)  me.__calls += 1  return me.__answers[me.__calls % me.__answers.length()] }
"#;

/// Functions that the statements may call, for the guards that see through calls.
const HELPERS: [(&str, &str); 3] = [
    ("digit_helper", r#"(c) { return c >= "0" && c <= "9" }"#),
    ("blank_helper", r#"(c) { if c == " " { return true }; return c == "" }"#),
    ("loud_helper", r#"(c) { print(c); return c == " " }"#),
];

pub struct Scaffold {
    /// The box, without its closing brace.
    probe: String,
    helpers: String,
    /// Without `me`.
    pub parameters: Vec<&'static str>,
    pub uses_me: bool,
    /// The field that is a property. [`Scaffold::storage_of`] names the field that holds its value.
    property: Option<Symbol>,
}

impl Scaffold {
    /// An error's span counts from 1, at the start of `code`.
    pub fn new(code: &str, setting: &Setting, rule: &Rule) -> Result<Scaffold, Diagnostic> {
        let (snippet, _) = resolve::snippet(code, 1)?;
        let (mut methods, mut fields, mut arities) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        for block in rule.template().into_iter().chain([&snippet.body]) {
            Node::Block(block).walk(&mut |node| {
                let Node::Expr(Expr { kind: ExprKind::Op(op, operands), .. }) = node else { return };
                match *op {
                    Op::CallMethod(name, _) => _ = methods.insert((name.as_str(), operands.len() - 1)),
                    Op::GetField(name) | Op::SetField(name) => _ = fields.insert(name.as_str()),
                    Op::CallValue => _ = arities.insert(operands.len() - 1),
                    _ => {}
                }
            });
        }
        methods.retain(|(name, _)| !name.starts_with('$') && !matches!(*name, "birth" | "toString" | "fini"));
        fields.retain(|name| !name.starts_with('$'));
        let property = match setting {
            Setting::Property(name) => Some(Symbol::new(name)),
            _ => None,
        };
        let mut probe = PROBE.to_owned();
        for &field in &fields {
            probe += &match property.is_some_and(|it| it.as_str() == field) {
                true => format!("  __{field}  {field}: Any {{ print(\"{field}\")  return me.__{field} }}\n"),
                false => format!("  {field};\n"),
            };
        }
        for (name, arity) in methods {
            probe += &format!("  method {name}{}\n", logging(name, arity, &fields));
        }
        for arity in arities {
            probe += &format!(
                "  {}() {{ return fn{} }}\n",
                function_maker(arity),
                logging("call", arity, &fields)
            );
        }
        let mut parameters: Vec<_> =
            snippet.parameters.iter().map(|&it| snippet.variables[it].name.as_str()).collect();
        let uses_me = parameters.contains(&"me");
        let helpers = HELPERS.iter().filter(|(name, _)| parameters.contains(name));
        let helpers = helpers.map(|(name, rest)| format!("function {name}{rest}\n")).collect();
        parameters.retain(|&name| name != "me" && HELPERS.iter().all(|&(helper, _)| helper != name));
        Ok(Scaffold { probe, helpers, parameters, uses_me, property })
    }

    pub fn storage_of(&self, field: Symbol) -> Symbol {
        if self.property == Some(field) { Symbol::new(&format!("__{field}")) } else { field }
    }

    /// The text before and after the statements.
    pub fn frame(&self, needs_probe: bool) -> (String, &'static str) {
        let Scaffold { probe, helpers, .. } = self;
        let example = format!("example({}) {{\n", self.parameters.join(", "));
        match (self.uses_me, needs_probe) {
            (true, _) => (format!("{helpers}{probe}{example}"), "\n} }\n"),
            (false, true) => (format!("{helpers}{probe}}}\nfunction {example}"), "\n}\n"),
            (false, false) => (format!("{helpers}function {example}"), "\n}\n"),
        }
    }

    pub fn example_in(&self, program: &Program) -> FunctionId {
        let name = if self.uses_me { "Probe.example" } else { "example" };
        let found = program.declarations.functions.position(|signature| signature.name.as_str() == name);
        found.expect("the scaffold declares it")
    }
}

/// The parameters and body of a method of the probe. The method `disturb` also steps each Integer field.
fn logging(name: &str, arity: usize, fields: &BTreeSet<&str>) -> String {
    let parameters = Vec::from_iter((0..arity).map(|index| format!("a{index}"))).join(", ");
    let step = |field| format!("if isType(me.{field}, \"Integer\") {{ me.{field} += 1 }}; ");
    let effects: String = fields.iter().filter(|_| name == "disturb").map(step).collect();
    format!("({parameters}) {{ {effects}return me.__log(\".{name}\" + [{parameters}]) }}")
}

/// The method of the probe that gives a logging function of so many parameters.
pub fn function_maker(arity: usize) -> Symbol {
    Symbol::new(&format!("__function{arity}"))
}

/// The program in canonical form. It is the only file of `sources`.
pub fn load(text: String, passes: &CanonicalPasses, sources: &mut SourceMap) -> Result<Program, Diagnostic> {
    let path = Path::new("example.hako");
    sources.file_system.set_buffer(path, text);
    let mut program = load::load_alone(path, sources).map_err(|mut errors| errors.swap_remove(0))?;
    inventory::canonicalize(&mut program, passes, sources);
    Ok(program)
}
