//! `rules new`: drafts a rule from a loop of a program.

mod pattern;

use std::rc::Rc;

use self::pattern::Pattern;
use super::rule_check::Checker;
use crate::{
    base::{
        diagnostic::{Diagnostic, Severity},
        source::{SourceMap, Span},
        terminal::visible_lines,
    },
    front::syntax::{self, Tree},
    ir::{
        declarations::Declarations,
        steptree::{Function, Program, Step},
    },
    middle::{
        loops::Loop,
        rules::{Rule, RuleSet},
    },
    pipeline::CanonicalPasses,
};

/// How deep a pattern spells its loop out. The later ones are for loops that are too large for a rule.
const DEPTHS: [usize; 6] = [usize::MAX, 6, 4, 2, 1, 0];
/// Above the built-in rules, with room for those of later releases.
const LOWEST_PRIORITY: i32 = 200;

pub struct Drafter<'a> {
    pub name: &'a str,
    /// The rules in force.
    pub rules: &'a RuleSet,
    pub passes: &'a CanonicalPasses,
    pub sources: &'a SourceMap,
}

impl Drafter<'_> {
    /// The text of a rule file. `source` is a loop of `tree`, and `program` is made of that tree and canonical.
    pub fn draft(&self, source: syntax::Node, tree: &Tree, program: &Program) -> Result<String, Diagnostic> {
        let refusal = |message: &str| Diagnostic::error(source.first_token(), message);
        let mut loops = program.functions.iter().flat_map(|function| {
            Loop::all_in(function).into_iter().map(move |(found, _)| (function, found.step))
        });
        let (function, step) = loops
            .find(|(_, step)| step.span.start == source.span().start)
            .ok_or_else(|| refusal("this loop is not compiled, so no rule can match it"))?;
        let written = self.as_written(source, tree);
        let mut faults = Vec::new();
        for depth in DEPTHS {
            let pattern = Pattern::of(step, function, self.sources, depth);
            // Outside its program the source may mean something else, or nothing.
            for example in [written.clone(), indented(&pattern.instance())] {
                let text = self.file(&pattern, &example, step.span);
                match self.check(&text, step, function, &program.declarations) {
                    Ok(()) => return Ok(text),
                    Err(fault) => faults.push(fault),
                }
            }
        }
        Err(refusal("cannot draft a rule for this loop").with_help(faults.swap_remove(0)))
    }

    /// Fails, with the reason, unless the rule loads, passes its check and matches the loop.
    fn check(
        &self,
        text: &str,
        step: &Step,
        function: &Function,
        declarations: &Declarations,
    ) -> Result<(), String> {
        let set = RuleSet::from_text(text, self.passes.clone(), &mut SourceMap::default());
        let set = Rc::new(set.map_err(|mut errors| errors.swap_remove(0).message)?);
        let rule = &set.rules()[0];
        let (_, findings) = Checker { set: &set, passes: self.passes, inputs: 0 }.rule(rule);
        if let Some(error) = findings.into_iter().find(|finding| finding.severity == Severity::Error) {
            return Err(error.message);
        }
        let verdict =
            rule.verdicts(function, declarations).into_iter().find(|verdict| verdict.span == step.span);
        verdict.expect("the loop is in the function").outcome.map(drop).map_err(|why| why.summary)
    }

    /// Higher than that of any rule in force, so that none hides the draft or ties with it.
    fn priority(&self) -> i32 {
        let taken = Vec::from_iter(self.rules.rules().iter().map(Rule::priority));
        let above =
            taken.iter().max().map_or(LOWEST_PRIORITY, |top| top.saturating_add(1).max(LOWEST_PRIORITY));
        (i32::MIN..=above).rev().find(|priority| !taken.contains(priority)).unwrap_or(above)
    }

    /// The loop's source, indented as the pattern is, unless that would change a string.
    fn as_written(&self, source: syntax::Node, tree: &Tree) -> String {
        let mut strings = tree.find_all(syntax::Rule::string).chain(tree.find_all(syntax::Rule::raw_string));
        let is_inside = |span: Span| source.span().start <= span.start && span.end <= source.span().end;
        if strings.any(|string| is_inside(string.span()) && string.text().contains('\n')) {
            return self_contained(source);
        }
        let before = self.sources.locate(source.span()).map_or("", |at| &at.file.text[..at.offset]);
        let line = before.rsplit('\n').next().unwrap_or_default();
        let margin = &line[..line.len() - line.trim_start().len()];
        indented(&self_contained(source).replace(&format!("\n{margin}"), "\n"))
    }

    fn file(&self, pattern: &Pattern, example: &str, place: Span) -> String {
        let (name, priority) = (quoted(self.name), self.priority());
        let place = self.sources.locate(place).map(|at| format!("{}:{}", at.file.name, at.line));
        let doc = quoted(&format!("Loops like the one at {}.", place.unwrap_or_default()));
        let (text, example) = (quoted(&indented(&pattern.text())), quoted(example));
        let carrier = pattern.carrier.as_deref().unwrap_or("i");
        let number = pattern.compared().unwrap_or(carrier);
        let invariant = pattern.invariant.as_deref().unwrap_or("n");
        format!(
            r#"Rule(name: {name}, priority: {priority}, route: {name},
  doc: {doc},
  // To match more loops, put holes in place of code: `$x` is any expression, and `$$x` any statements.
  pattern: {text},
  // What the compiler must prove of the loop:
  // when: [Invariant("${invariant}")],
  // What is tested at run time, before the loop. If a test fails, the loop runs as it was written:
  // assume: [Int("${number}"), Holds("0 <= ${number}")],
  // The statements that replace the loop. `hakorune rules check` tests them against it:
  // rewrite: "${carrier} = …",
  // Or, for a lint, what `hakorune check` says at the loop:
  // warn: "this loop changes ${{{carrier}}}",
  fires: [{example}],
  // Loops that must not match, each after the guard that fails on it:
  // skips: [("Invariant", "loop(…) {{ … }}")],
)
"#
        )
    }
}

/// The node's text, with a stand-in for each lambda and `from` call, which an example cannot hold.
fn self_contained(node: syntax::Node) -> String {
    match (node.rule, node.children().peek()) {
        (syntax::Rule::lambda, _) => return "lambda".to_owned(),
        (syntax::Rule::local_function, Some(name)) => {
            return format!("local {0} = null; {0} = lambda", name.text());
        }
        (syntax::Rule::from_call, _) => return "inherited()".to_owned(),
        _ => {}
    }
    let (mut text, mut copied) = (String::new(), 0);
    for child in node.children() {
        let start = (child.span().start - node.span().start) as usize;
        text += &node.text()[copied..start];
        text += &self_contained(child);
        copied = start + child.text().len();
    }
    text + &node.text()[copied..]
}

fn indented(code: &str) -> String {
    code.replace('\n', "\n    ")
}

/// A RON string. It is raw if that saves escapes, unless it has characters that a terminal would act on.
fn quoted(text: &str) -> String {
    if visible_lines(text) != text || !text.contains(['"', '\\', '\n', '\'']) {
        return ron::to_string(text).expect("any text is a RON string");
    }
    let longest =
        text.split('"').skip(1).map(|after| after.len() - after.trim_start_matches('#').len() + 1).max();
    let hashes = "#".repeat(longest.unwrap_or(0));
    format!("r{hashes}\"{text}\"{hashes}")
}
