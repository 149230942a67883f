//! Chooses and loads the rules of a compilation.

use std::{
    cell::OnceCell,
    cmp::Reverse,
    path::{Path, PathBuf},
    rc::Rc,
};

use super::{
    Features, Rule, RuleFile,
    compile::{self, Depth, SnippetCache},
};
use crate::{
    base::{
        diagnostic::Diagnostic,
        files,
        source::{SourceMap, Span},
        terminal::Visible,
    },
    ir::declarations::OrderedMap,
};

/// A file of `rules/`, as the build script lists it.
struct Shipped {
    name: &'static str,
    text: &'static str,
    /// What a loop must mention for a rewrite in this file to apply; `None` if it has no rewrite.
    needs: Option<&'static [&'static str]>,
}

const SHIPPED: &[Shipped] = include!(concat!(env!("OUT_DIR"), "/shipped_rules.rs"));

#[derive(Clone, Default)]
pub struct Selection {
    pub without_shipped: bool,
    /// A rule in a later one replaces any earlier rule of its name.
    pub directories: Vec<PathBuf>,
    pub disabled: Vec<String>,
}

#[derive(Default)]
pub struct RuleSet {
    /// Left empty while the shipped rules are all there is and nothing has asked for them.
    rules: OnceCell<Vec<Rule>>,
    /// Until then, the rules of each shipped file that some loop may need.
    by_file: [OnceCell<Vec<Rule>>; SHIPPED.len()],
    snippets: Rc<SnippetCache>,
}

impl RuleSet {
    /// Costs nothing until a loop is met, unless there are files or names to check.
    pub fn load(selection: &Selection, sources: &mut SourceMap) -> Result<RuleSet, Vec<Diagnostic>> {
        match selection {
            Selection { without_shipped: false, directories, disabled }
                if directories.is_empty() && disabled.is_empty() =>
            {
                Ok(RuleSet::default())
            }
            _ => RuleSet::load_now(selection, sources),
        }
    }

    /// Puts the shipped files into `sources` too, so that a diagnostic can point into any rule.
    pub fn load_now(selection: &Selection, sources: &mut SourceMap) -> Result<RuleSet, Vec<Diagnostic>> {
        let mut by_name = OrderedMap::default();
        let mut add =
            |rules: Vec<Rule>| by_name.extend(rules.into_iter().map(|rule| (rule.name().to_owned(), rule)));
        if !selection.without_shipped {
            let files = SHIPPED.iter().map(|it| file_in(sources, it.name.to_owned(), it.text.to_owned()));
            add(read_rules(files.collect(), true)?);
        }
        for directory in &selection.directories {
            let rules = read_rules(read_files(directory, sources)?, false)?;
            if rules.is_empty() {
                return Err(vec![no_rules(directory)]);
            }
            add(rules);
        }
        for name in &selection.disabled {
            let is_left_out = || {
                selection.without_shipped
                    && shipped(SHIPPED, &Rc::default()).iter().any(|rule| rule.name() == name)
            };
            if !by_name.contains_key(name) && !is_left_out() {
                return Err(vec![unknown_rule(name, by_name.keys().map(String::as_str))]);
            }
        }
        by_name.retain(|name, _| !selection.disabled.contains(name));
        Ok(RuleSet { rules: in_order(by_name.into_values().collect()).into(), ..RuleSet::default() })
    }

    #[cfg(test)]
    pub fn from_text(text: &str, sources: &mut SourceMap) -> Result<RuleSet, Vec<Diagnostic>> {
        let file = file_in(sources, "test.ron".to_owned(), text.to_owned());
        Ok(RuleSet { rules: in_order(read_rules(vec![file], false)?).into(), ..RuleSet::default() })
    }

    /// Highest priority first; a tie goes by name.
    pub fn rules(&self) -> &[Rule] {
        self.rules.get_or_init(|| in_order(shipped(SHIPPED, &self.snippets)))
    }

    /// In the same order, those that may rewrite a loop in code with these features.
    pub(super) fn rewriting(&self, features: Features) -> Vec<&Rule> {
        let may_apply = |rule: &&Rule| rule.rewrites() && features.covers(rule.needs);
        if let Some(rules) = self.rules.get() {
            return rules.iter().filter(may_apply).collect();
        }
        let is_needed =
            |file: &Shipped| file.needs.is_some_and(|words| features.covers(Features::of_words(words)));
        let files = SHIPPED.chunks(1).zip(&self.by_file).filter(|(file, _)| is_needed(&file[0]));
        let rules = files.flat_map(|(file, rules)| rules.get_or_init(|| shipped(file, &self.snippets)));
        let mut rules: Vec<&Rule> = rules.filter(may_apply).collect();
        rules.sort_unstable_by_key(|rule| Reverse(rule.priority()));
        rules
    }

    pub fn find(&self, name: &str) -> Result<&Rule, Diagnostic> {
        let found = self.rules().iter().find(|rule| rule.name() == name);
        found.ok_or_else(|| unknown_rule(name, self.rules().iter().map(Rule::name)))
    }

    /// Whether two rules could tie on a loop. The shipped ones cannot.
    pub fn may_tie(&self) -> bool {
        self.rules
            .get()
            .is_some_and(|rules| rules.windows(2).any(|pair| pair[0].priority() == pair[1].priority()))
    }
}

fn no_rules(directory: &Path) -> Diagnostic {
    Diagnostic::error(Span::NONE, format!("there are no rules in `{}`", Visible(directory.display())))
        .with_help("rules are read from the files directly in a folder whose names end in `.ron`")
}

fn unknown_rule<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> Diagnostic {
    Diagnostic::error(Span::NONE, format!("there is no rule `{name}`"))
        .with_suggestions(name, known)
        .with_help("`hakorune rules list` lists them")
}

fn in_order(mut rules: Vec<Rule>) -> Vec<Rule> {
    rules.sort_by(|a, b| (Reverse(a.priority()), a.name()).cmp(&(Reverse(b.priority()), b.name())));
    rules
}

fn shipped(files: &[Shipped], snippets: &Rc<SnippetCache>) -> Vec<Rule> {
    let files =
        files.iter().map(|it| RuleFile { name: it.name.into(), text: it.text.into(), span: Span::NONE });
    let rules = read_rules(files.collect(), true).expect("the tests load every shipped rule");
    rules.into_iter().map(|rule| Rule { snippets: snippets.clone(), ..rule }).collect()
}

fn file_in(sources: &mut SourceMap, name: String, text: String) -> RuleFile {
    let span = sources.add(name.clone(), text.clone()).span;
    RuleFile { name, text: text.into(), span }
}

/// The `.ron` files of a folder, or the one file that `path` names.
fn read_files(path: &Path, sources: &mut SourceMap) -> Result<Vec<RuleFile>, Vec<Diagnostic>> {
    let unreadable = |reason: &dyn std::fmt::Display| {
        vec![Diagnostic::error(
            Span::NONE,
            format!("cannot read rules from `{}`: {reason}", Visible(path.display())),
        )]
    };
    let mut paths = vec![path.to_owned()];
    if !sources.file_system.is_file(path) {
        paths = sources.file_system.list(path).map_err(|error| unreadable(&error))?;
        let is_hidden =
            |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        paths.retain(|path| {
            path.extension().is_some_and(|it| it == "ron")
                && !is_hidden(path)
                && !sources.file_system.is_folder(path)
        });
    }
    let read = |path: PathBuf| {
        let text = files::read_text(&path, sources).map_err(|error| vec![error])?;
        Ok(file_in(sources, path.display().to_string(), text))
    };
    paths.into_iter().map(read).collect()
}

fn read_rules(files: Vec<RuleFile>, is_shipped: bool) -> Result<Vec<Rule>, Vec<Diagnostic>> {
    let mut rules: OrderedMap<String, Rule> = OrderedMap::default();
    let mut errors = Vec::new();
    for file in files.into_iter().map(Rc::new) {
        for spec in file.parse().map_err(|error| errors.push(error)).unwrap_or_default() {
            let needs = if is_shipped { Features::needed_by(&spec) } else { Features::default() };
            let mut rule = Rule {
                spec,
                file: file.clone(),
                is_shipped,
                needs,
                compiled: Default::default(),
                snippets: Rc::default(),
            };
            if let Some(first) = rules.get(rule.name()) {
                let message = format!("duplicate rule name `{}`", rule.name());
                let help = format!("the first is at {}", first.location());
                errors.push(rule.error_at(&rule.spec.name, 0, message).with_help(help));
                continue;
            }
            if !is_shipped {
                match compile::rule(&rule, Depth::Whole)
                    .and_then(|compiled| compile::examples(&rule).map(|()| compiled))
                {
                    Ok(compiled) => rule.compiled[Depth::Whole as usize] = compiled.into(),
                    Err(error) => errors.push(error),
                }
            }
            rules.insert(rule.name().to_owned(), rule);
        }
    }
    if errors.is_empty() { Ok(rules.into_values().collect()) } else { Err(errors) }
}

#[test]
fn the_index_of_a_shipped_file_asks_no_more_than_its_rules() {
    for file in SHIPPED.chunks(1) {
        for rule in shipped(file, &Rc::default()).iter().filter(|rule| rule.rewrites()) {
            assert!(
                file[0].needs.is_some_and(|words| rule.needs.covers(Features::of_words(words))),
                "{}",
                rule.name()
            );
        }
    }
}
