//! `hakorune rules list`, `rules check [DIR]` and `rules explain RULE FILE[:LINE]`

use std::{
    fmt::Write,
    path::{Path, PathBuf},
    process::ExitCode,
    rc::Rc,
};

use clap::Subcommand;

use super::{Outcome, Session, new_rule, print};
use crate::{
    base::{
        diagnostic::{Diagnostic, Severity},
        source::{SourceMap, Span},
        terminal::Visible,
    },
    front::load,
    middle::{
        loops::{RoutingDecision, listing::columns},
        rules::{Rule, RuleSet, Verdict},
    },
    tools::{
        inventory,
        rule_check::{Checker, FULL_EFFORT},
    },
};

#[derive(Subcommand)]
pub enum Rules {
    /// List the rules, highest priority first: name, priority, pattern, action, place and purpose
    #[command(after_help = "Example:\n  hakorune rules list --rules my-rules")]
    List,
    /// Print a draft of a rule that matches a loop, with that loop as its example
    #[command(after_help = "Example:\n  hakorune rules new pad table.hako:12 > my-rules/pad.ron")]
    New {
        /// The rule's name and route
        name: String,
        /// The loop that starts on this line, or else the innermost one round it
        #[arg(value_name = "FILE:LINE")]
        place: String,
    },
    /// Test rules: match their examples, and run each rewrite against loops made from its pattern
    #[command(after_help = "Examples:\n  hakorune rules check\n  hakorune rules check my-rules --corpus src")]
    Check {
        /// Test the rules in this folder, beside the others [default: test all the rules]
        #[arg(value_name = "DIR")]
        directory: Option<PathBuf>,
        /// Programs in which to look for loops that two rules of one priority match [default: testdata, if present]
        #[arg(long, value_name = "PATH")]
        corpus: Vec<PathBuf>,
        /// How hard to search; the loops, inputs and lengths of runs all grow with N
        #[arg(long, value_name = "N", default_value_t = FULL_EFFORT)]
        inputs: usize,
    },
    /// Say why a rule does or does not match the loops of a file
    #[command(after_help = "Example:\n  hakorune rules explain trim-scan lexer.hako:14")]
    Explain {
        rule: String,
        /// With a line, only the innermost loop that has code on it
        #[arg(value_name = "FILE[:LINE]")]
        place: String,
    },
}

impl Rules {
    pub fn run(self, session: &mut Session) -> Outcome {
        match self {
            Rules::List => list(&*session.use_rules_for(None)?),
            Rules::Check { directory, corpus, inputs } => check(directory, corpus, inputs, session),
            Rules::New { name, place } => new_rule::run(&name, &place, session),
            Rules::Explain { rule, place } => explain(&rule, &place, session),
        }
    }
}

fn list(set: &RuleSet) -> Outcome {
    let row = |rule: &Rule| {
        let action = match (rule.rewrites(), rule.route()) {
            (true, _) => "rewrites",
            (false, Some(_)) => "names",
            (false, None) if rule.is_lint() => "warns",
            (false, None) => "notes",
        };
        let priority = rule.priority().to_string();
        [rule.name(), &priority, rule.route().unwrap_or("-"), action, &rule.location(), rule.doc()]
            .map(str::to_owned)
    };
    print(&columns(set.rules().iter().map(row).collect()).concat())?;
    Ok(ExitCode::SUCCESS)
}

fn check(
    directory: Option<PathBuf>,
    mut corpus: Vec<PathBuf>,
    inputs: usize,
    session: &mut Session,
) -> Outcome {
    let mut selection = session.selection(None)?;
    selection.directories.extend(directory.clone());
    let passes = session.compiler.pipeline.canonical_passes();
    let set = Rc::new(RuleSet::load_now(&selection, passes.clone(), &mut session.compiler.sources)?);
    session.require_disabled(std::slice::from_ref(&set))?;
    let is_chosen = |rule: &&Rule| directory.as_ref().is_none_or(|directory| rule.is_from(directory));
    let chosen: Vec<&Rule> = set.rules().iter().filter(is_chosen).collect();
    if chosen.is_empty() {
        let place =
            directory.map_or(String::new(), |directory| format!(" in `{}`", Visible(directory.display())));
        return Err(Diagnostic::error(Span::NONE, format!("there are no rules to check{place}")).into());
    }
    if corpus.is_empty() && Path::new("testdata").is_dir() {
        corpus.push("testdata".into());
    }
    let checker = Checker { set: &set, passes: &passes, inputs };
    let is_error = |finding: &Diagnostic| finding.severity == Severity::Error;
    let mut failed = 0;
    for rule in &chosen {
        let (summary, findings) = checker.rule(rule);
        let passes = !findings.iter().any(is_error);
        failed += usize::from(!passes);
        print(&format!("{} {}: {summary}\n", if passes { "ok    " } else { "FAILED" }, rule.name()))?;
        session.compiler.warnings.extend(findings);
        session.show_warnings();
    }
    session.compiler.warnings.extend(checker.hidden_by(&chosen));
    session.show_warnings();
    let ties = checker.ties(&chosen, &corpus, &mut session.compiler.sources);
    print(&format!("checked: {}, failed: {failed}, overlaps: {}\n", chosen.len(), ties.len()))?;
    if failed == 0 && ties.is_empty() { Ok(ExitCode::SUCCESS) } else { Err(ties.into()) }
}

fn explain(name: &str, place: &str, session: &mut Session) -> Outcome {
    let (file, position) = super::place::split(place);
    let set = session.use_rules_for(Some(Path::new(file)))?;
    let rule = set.find(name)?;
    let compiler = &mut session.compiler;
    let mut program = load::load_alone(Path::new(file), &mut compiler.sources)?;
    let (pipeline, sources) = (&compiler.pipeline, &compiler.sources);
    let (file, mut rules) = (Visible(file), compiler.rules.anew().describing());
    inventory::canonicalize(&mut program, &pipeline.canonical_passes(), sources);
    inventory::run_rules(&mut program.clone(), &mut rules, pipeline.applies_rules());

    let mut verdicts: Vec<Verdict> = program
        .functions
        .iter()
        .flat_map(|function| rule.verdicts_seeing(&rules.helpers, function, &program.declarations))
        .collect();
    verdicts.sort_by_key(|verdict| verdict.span);
    let line_of = |span| sources.locate(span).map_or(0, |location| location.line);
    if let Some(line) = position.map(|it| it.line) {
        let starts: Vec<_> = verdicts.iter().map(|verdict| line_of(verdict.span)).collect();
        let innermost =
            verdicts.iter().rev().find(|it| (line_of(it.span)..=line_of(it.last_node)).contains(&line));
        let Some(start) = innermost.map(|verdict| line_of(verdict.span)) else {
            let nearest = starts.iter().min_by_key(|start| start.abs_diff(line));
            let error = Diagnostic::error(Span::NONE, format!("there is no loop at {file}:{line}"));
            return Err(nearest
                .iter()
                .fold(error, |error, it| error.with_help(format!("the nearest starts on line {it}")))
                .into());
        };
        verdicts.retain(|verdict| line_of(verdict.span) == start);
    }
    let mut text = if verdicts.is_empty() { format!("{file} has no loops\n") } else { String::new() };
    for verdict in verdicts {
        _ = write!(text, "{file}:{}: {}: ", line_of(verdict.span), rule.name());
        let decision = rules.report_at(verdict.span).map(|report| &report.decision);
        text += &describe(verdict, rule, decision.unwrap_or(&RoutingDecision::default()), sources);
    }
    print(&text)?;
    Ok(ExitCode::SUCCESS)
}

fn describe(verdict: Verdict, rule: &Rule, decision: &RoutingDecision, sources: &SourceMap) -> String {
    let holes = match verdict.outcome {
        Ok(holes) => holes,
        Err(why) => {
            let place = why.in_source.and_then(|span| sources.locate(span)).map(|at| format!("at {at}"));
            let lines = [Some(why.detail).filter(|detail| !detail.is_empty()), place].into_iter().flatten();
            return format!("{} ({})\n", why.summary, why.in_rule)
                + &lines.map(|it| format!("  {it}\n")).collect::<String>();
        }
    };
    let mut outcomes = Vec::new();
    if let (Some(route), Some(namer)) = (rule.route(), &decision.rule) {
        outcomes.push(match namer == rule.name() {
            true => format!("fired, names it `{route}`"),
            false => format!("{namer} names it first"),
        });
    }
    if rule.rewrites() {
        let obstacle = decision.missing_caps.iter().find(|miss| miss.rule == rule.name());
        outcomes.push(match (decision.rewritten_by.first(), obstacle) {
            _ if decision.rewritten_by.iter().any(|name| name == rule.name()) => "rewrites it".to_owned(),
            (_, Some(miss)) => format!("not rewritten: {}", miss.reason),
            (Some(first), _) => format!("{first} rewrites it first"),
            (None, None) => "not rewritten".to_owned(),
        });
    }
    if rule.is_lint() {
        outcomes.push("`check` warns of it".to_owned());
    } else if rule.only_annotates() {
        outcomes.push("adds its notes".to_owned());
    }
    let bindings: String = holes.iter().map(|(hole, code)| format!("  {hole} = {code}\n")).collect();
    format!("matched; {} ({})\n{bindings}", outcomes.join("; "), rule.location())
}
