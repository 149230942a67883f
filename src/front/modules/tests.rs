use std::{fs, path::Path};

use crate::{
    base::{diagnostic::Diagnostic, files::source_files, source::SourceMap},
    front::load::load_program,
};

fn with_buffers(folder: &Path, buffers: &[(&str, &str)]) -> SourceMap {
    let mut sources = SourceMap::default();
    buffers.iter().for_each(|&(name, text)| sources.file_system.set_buffer(&folder.join(name), text.into()));
    sources
}

fn box_names(entry: &Path, sources: &mut SourceMap) -> Result<Vec<&'static str>, Vec<Diagnostic>> {
    let boxes = load_program(entry, sources)?.program.declarations.boxes;
    Ok(boxes.iter().map(|declared| declared.name.as_str()).collect())
}

#[test]
fn an_import_and_the_project_file_may_exist_only_in_memory() {
    let folder = tempfile::tempdir().unwrap();
    let entry = folder.path().join("main.hako");
    fs::write(&entry, "using shapes\nusing \"lib/../lib/shapes.hako\"").unwrap();
    let buffers =
        [("hako.toml", "[modules]\nshapes = 'lib/shapes.hako'"), ("lib/shapes.hako", "box Unsaved { }")];
    let mut sources = with_buffers(folder.path(), &buffers);
    assert_eq!(box_names(&entry, &mut sources), Ok(vec!["Unsaved"]));
    assert_eq!(
        source_files(folder.path(), &sources.file_system),
        [Ok(folder.path().join("lib/shapes.hako")), Ok(entry)]
    );
}

#[test]
fn a_buffer_overrides_the_file_on_disk() {
    let folder = tempfile::tempdir().unwrap();
    let entry = folder.path().join("main.hako");
    fs::write(&entry, "using shapes").unwrap();
    fs::write(folder.path().join("shapes.hako"), "box Saved { }").unwrap();
    assert_eq!(box_names(&entry, &mut SourceMap::default()), Ok(vec!["Saved"]));
    let mut sources = with_buffers(folder.path(), &[("./shapes.hako", "box Edited { }")]);
    assert_eq!(box_names(&entry, &mut sources), Ok(vec!["Edited"]));
}

#[test]
fn a_buffer_is_suggested_for_a_misspelt_import() {
    let folder = tempfile::tempdir().unwrap();
    let mut sources = with_buffers(folder.path(), &[("main.hako", "using shaeps"), ("shapes.hako", "")]);
    let errors = box_names(&folder.path().join("main.hako"), &mut sources).unwrap_err();
    assert_eq!(errors[0].help[0], "did you mean `shapes`?");
}
