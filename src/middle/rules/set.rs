//! Chooses and loads the rules of a compilation.

use std::{
    cell::OnceCell,
    cmp::Reverse,
    path::{Path, PathBuf},
    rc::Rc,
};

use super::{Canonicalizer, Rule, format::RuleFile, nearest::Shape, snippets::Snippets};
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
}

const SHIPPED: &[Shipped] = include!(concat!(env!("OUT_DIR"), "/shipped_rules.rs"));

#[derive(Clone, Default)]
pub struct Selection {
    pub without_shipped: bool,
    /// The project's folders, each with its place in the project file. They come before `directories`.
    pub project: Vec<(PathBuf, Span)>,
    /// A rule in a later one replaces any earlier rule of its name.
    pub directories: Vec<PathBuf>,
    pub disabled: Vec<String>,
    /// Whether a folder may hold no rule, as it does while its first rule is being drafted.
    pub allows_empty_folders: bool,
}

pub struct RuleSet {
    /// If there are only the shipped rules, this is filled when it is first read, so that a program without
    /// loops never parses them.
    rules: OnceCell<Vec<Rule>>,
    /// The names in [`Selection::disabled`] that stood for a rule.
    disabled: Vec<String>,
    snippets: Rc<Snippets>,
    /// For each rule, the shapes of its `fires` examples.
    pub(super) example_shapes: OnceCell<Vec<Vec<Shape>>>,
}

impl RuleSet {
    fn new(rules: OnceCell<Vec<Rule>>, disabled: Vec<String>, snippets: Rc<Snippets>) -> Self {
        RuleSet { rules, disabled, snippets, example_shapes: OnceCell::new() }
    }

    /// Costs nothing until a loop is met, unless the selection has files or names that must be checked.
    pub fn load(
        selection: &Selection,
        canonicalizer: impl Canonicalizer + 'static,
        sources: &mut SourceMap,
    ) -> Result<RuleSet, Vec<Diagnostic>> {
        let Selection { without_shipped, project, directories, disabled, .. } = selection;
        if !without_shipped && project.is_empty() && directories.is_empty() && disabled.is_empty() {
            return Ok(RuleSet::new(OnceCell::new(), Vec::new(), Snippets::new(canonicalizer)));
        }
        RuleSet::load_now(selection, canonicalizer, sources)
    }

    /// Puts the shipped files into `sources` too, so that a diagnostic can point into any rule.
    pub fn load_now(
        selection: &Selection,
        canonicalizer: impl Canonicalizer + 'static,
        sources: &mut SourceMap,
    ) -> Result<RuleSet, Vec<Diagnostic>> {
        let snippets = Snippets::new(canonicalizer);
        let mut by_name = OrderedMap::default();
        let mut add =
            |rules: Vec<Rule>| by_name.extend(rules.into_iter().map(|rule| (rule.name().to_owned(), rule)));
        if !selection.without_shipped {
            let files = SHIPPED.iter().map(|it| file_in(sources, it.name.to_owned(), it.text.to_owned()));
            add(read_rules(files.collect(), &snippets, true)?);
        }
        let given = selection.directories.iter().map(|directory| (directory.clone(), Span::NONE));
        for (directory, place) in selection.project.iter().cloned().chain(given) {
            let files = read_files(&directory, sources).map_err(|error| vec![error.or_at(place)])?;
            let rules = read_rules(files, &snippets, false)?;
            if rules.is_empty() && !selection.allows_empty_folders {
                return Err(vec![no_rules(&directory).or_at(place)]);
            }
            add(rules);
        }
        let is_left_out =
            |name| selection.without_shipped && shipped(&snippets).iter().any(|rule| rule.name() == name);
        let disabled =
            selection.disabled.iter().filter(|&name| by_name.contains_key(name) || is_left_out(name));
        let disabled: Vec<String> = disabled.cloned().collect();
        by_name.retain(|name, _| !disabled.contains(name));
        Ok(RuleSet::new(in_order(by_name.into_values().collect()).into(), disabled, snippets))
    }

    /// Fails unless a rule of this name was disabled in one of the sets.
    pub fn require_disabled(name: &str, sets: &[Rc<RuleSet>]) -> Result<(), Diagnostic> {
        if sets.iter().flat_map(|set| &set.disabled).any(|disabled| disabled == name) {
            return Ok(());
        }
        Err(unknown_rule(name, sets.iter().flat_map(|set| set.rules()).map(Rule::name)))
    }

    /// The rules of one file's text, without the shipped ones.
    pub fn from_text(
        text: &str,
        canonicalizer: impl Canonicalizer + 'static,
        sources: &mut SourceMap,
    ) -> Result<RuleSet, Vec<Diagnostic>> {
        let snippets = Snippets::new(canonicalizer);
        let file = file_in(sources, "rules.ron".to_owned(), text.to_owned());
        let rules = in_order(read_rules(vec![file], &snippets, false)?).into();
        Ok(RuleSet::new(rules, Vec::new(), snippets))
    }

    /// Highest priority first; a tie goes by name.
    pub fn rules(&self) -> &[Rule] {
        self.rules.get_or_init(|| in_order(shipped(&self.snippets)))
    }

    pub fn find(&self, name: &str) -> Result<&Rule, Diagnostic> {
        let found = self.rules().iter().find(|rule| rule.name() == name);
        found.ok_or_else(|| unknown_rule(name, self.rules().iter().map(Rule::name)))
    }

    pub fn has_user_rules(&self) -> bool {
        self.rules.get().into_iter().flatten().any(|rule| !rule.is_shipped())
    }

    /// Whether two rules could tie on a loop. The shipped ones cannot.
    pub fn may_tie(&self) -> bool {
        let competing = self.rules.get().into_iter().flatten().filter(|rule| !rule.only_annotates());
        Vec::from_iter(competing.map(Rule::priority)).windows(2).any(|pair| pair[0] == pair[1])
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

fn shipped(snippets: &Rc<Snippets>) -> Vec<Rule> {
    let files =
        SHIPPED.iter().map(|it| RuleFile { name: it.name.into(), text: it.text.into(), span: Span::NONE });
    read_rules(files.collect(), snippets, true).expect("the tests load every shipped rule")
}

fn file_in(sources: &mut SourceMap, name: String, text: String) -> RuleFile {
    let span = sources.add(name.clone(), text.clone()).span;
    RuleFile { name, text: text.into(), span }
}

/// The `.ron` files of a folder, or the one file that `path` names.
fn read_files(path: &Path, sources: &mut SourceMap) -> Result<Vec<RuleFile>, Diagnostic> {
    let unreadable = |reason: &dyn std::fmt::Display| {
        Diagnostic::error(
            Span::NONE,
            format!("cannot read rules from `{}`: {reason}", Visible(path.display())),
        )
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
        let text = files::read_text(&path, sources)?;
        Ok(file_in(sources, path.display().to_string(), text))
    };
    paths.into_iter().map(read).collect()
}

fn read_rules(
    files: Vec<RuleFile>,
    snippets: &Rc<Snippets>,
    is_shipped: bool,
) -> Result<Vec<Rule>, Vec<Diagnostic>> {
    let mut rules: OrderedMap<String, Rule> = OrderedMap::default();
    let mut errors = Vec::new();
    for file in files.into_iter().map(Rc::new) {
        for spec in file.parse().map_err(|error| errors.push(error)).unwrap_or_default() {
            let rule = Rule::new(spec, file.clone(), snippets.clone(), is_shipped);
            if let Some(first) = rules.get(rule.name()) {
                let message = format!("duplicate rule name `{}`", rule.name());
                let help = format!("the first is at {}", first.location());
                errors.push(Diagnostic::error(rule.name_span(), message).with_help(help));
                continue;
            }
            if !is_shipped {
                errors.extend(rule.validate().err());
            }
            rules.insert(rule.name().to_owned(), rule);
        }
    }
    if errors.is_empty() { Ok(rules.into_values().collect()) } else { Err(errors) }
}
