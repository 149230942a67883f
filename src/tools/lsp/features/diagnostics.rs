//! The errors, warnings and lints of one buffer.

use std::{
    collections::BTreeSet,
    ops::Range,
    path::{Path, PathBuf},
};

use lsp_types::{DiagnosticRelatedInformation, DiagnosticSeverity, Location, Uri};

use crate::{
    base::{
        diagnostic::{Diagnostic, Severity},
        source::Span,
    },
    front::modules::{FileId, PROJECT_FILE},
    tools::lsp::{
        analysis::Analysis,
        workspace::{Workspace, projects::Problem, search::Language},
    },
};

pub fn of(workspace: &mut Workspace, uri: &Uri) -> Vec<lsp_types::Diagnostic> {
    let path = workspace.files.real_path(uri);
    let language = Language::of(&path);
    if language == Language::Program {
        return of_program(workspace, &path);
    }
    let Workspace { files, projects, .. } = workspace;
    let rules = projects.rules(&path, files);
    let mut problems = rules.problems.clone();
    if language == Language::Toml {
        let is_project_file = path.ends_with(PROJECT_FILE);
        problems.extend(is_project_file.then(|| projects.check_project_file(&path, files)).flatten());
    } else if is_rule_file(&path, files.text_of_buffer(&path).unwrap_or_default(), &rules.folders) {
        problems.extend(projects.check_rule_file(&path, files));
    }
    let own = problems.iter().filter_map(|problem| {
        let (_, range) = problem.place.as_ref().filter(|(file, _)| *file == path)?;
        Some(converted(&problem.diagnostic, *range))
    });
    without_repeats(own.collect())
}

/// RON has other uses, of which a pipeline file is one.
fn is_rule_file(path: &Path, text: &str, rule_folders: &[PathBuf]) -> bool {
    let folder = path.parent().unwrap_or(path);
    let looks_like_rules = text.contains("Rule(") || text.contains("pattern") && text.contains("priority");
    looks_like_rules || folder.ends_with("rules") || rule_folders.iter().any(|it| it == folder || it == path)
}

fn of_program(workspace: &mut Workspace, path: &Path) -> Vec<lsp_types::Diagnostic> {
    let analysis = workspace.analysis(path);
    let rules = workspace.projects.rules(path, &mut workspace.files);
    let (source, loops) = (analysis.entry(), analysis.loops(&rules.set, workspace.pipeline));
    let syntax_errors =
        source.errors().iter().map(|(at, error)| converted(error, source.text.range(at.clone())));
    let mut found = Vec::from_iter(syntax_errors);

    // What follows from mended code would only distract from the syntax error.
    let damage = source.damage();
    let placed = |diagnostic: &Diagnostic| {
        let range = analysis.own_range(diagnostic.span)?;
        let start = source.offsets(analysis.place(diagnostic.span)?.1).start;
        let is_damaged = damage.iter().any(|damaged: &Range<usize>| damaged.contains(&start));
        (!is_damaged).then(|| converted(diagnostic, range))
    };
    found.extend(analysis.errors.iter().filter_map(placed));
    let faulty_lines = BTreeSet::from_iter(found.iter().map(|error| error.range.start.line));
    let warnings = analysis.warnings().iter().chain(&loops.warnings).filter_map(placed);
    found.extend(warnings.filter(|warning| !faulty_lines.contains(&warning.range.start.line)));

    found.extend(of_imports(workspace, &analysis));
    found.extend(
        analysis.problems.iter().chain(&rules.problems).map(|it| of_project(workspace, &analysis, it)),
    );
    without_repeats(found)
}

/// The first error or else warning of each imported file, at the `using` line that leads to it.
fn of_imports(workspace: &Workspace, analysis: &Analysis) -> Vec<lsp_types::Diagnostic> {
    let entry = &analysis.loaded.modules[FileId::ENTRY];
    let (mut found, mut using) = (Vec::new(), Span::NONE);
    for (file, source) in analysis.sources.iter_enumerated().skip(1) {
        // Files are loaded depth first, so a file that is not imported directly follows the import that reaches it.
        let direct = entry.imports.iter().position(|&it| it == file).map(|index| entry.import_spans[index]);
        using = direct.unwrap_or(using);
        let syntax_error = source.errors().first().map(|(at, error)| (source.text.range(at.clone()), error));
        let other_error = || {
            let mut all = analysis.errors.iter().chain(analysis.warnings());
            let error = all.find(|error| analysis.file_of(error.span) == Some(file))?;
            Some((source.range(analysis.place(error.span)?.1), error))
        };
        if let Some((range, error)) = syntax_error.or_else(other_error) {
            let here = analysis.own_range(using).unwrap_or_default();
            found.push(elsewhere(error, &source.path, workspace.location(&source.path, range), here));
        }
    }
    found
}

/// A fault in the project file or a rule file, which is shown on the first line.
fn of_project(workspace: &Workspace, analysis: &Analysis, problem: &Problem) -> lsp_types::Diagnostic {
    let text = &analysis.entry().text;
    let first_line = text.range(0..text.string.find('\n').unwrap_or(text.string.len()));
    match &problem.place {
        Some((path, range)) => {
            elsewhere(&problem.diagnostic, path, workspace.location(path, *range), first_line)
        }
        None => converted(&problem.diagnostic, first_line),
    }
}

fn elsewhere(
    diagnostic: &Diagnostic,
    path: &Path,
    location: Location,
    here: lsp_types::Range,
) -> lsp_types::Diagnostic {
    let mut shown = converted(diagnostic, here);
    let (name, line) = (path.file_name().unwrap_or_default().display(), location.range.start.line + 1);
    shown.message = format!("{name}:{line}: {}", shown.message);
    shown.related_information =
        Some(vec![DiagnosticRelatedInformation { location, message: diagnostic.message.clone() }]);
    shown
}

fn converted(diagnostic: &Diagnostic, range: lsp_types::Range) -> lsp_types::Diagnostic {
    let severity = match diagnostic.severity {
        Severity::Error => DiagnosticSeverity::ERROR,
        Severity::Warning => DiagnosticSeverity::WARNING,
    };
    let message =
        diagnostic.help.iter().fold(diagnostic.message.clone(), |text, help| text + "\nhelp: " + help);
    lsp_types::Diagnostic {
        range,
        severity: Some(severity),
        source: Some("hakorune".into()),
        message,
        ..Default::default()
    }
}

fn without_repeats(mut diagnostics: Vec<lsp_types::Diagnostic>) -> Vec<lsp_types::Diagnostic> {
    diagnostics.sort_by(|a, b| (a.range.start, &a.message).cmp(&(b.range.start, &b.message)));
    diagnostics.dedup();
    diagnostics
}
