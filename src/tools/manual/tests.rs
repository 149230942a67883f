//! Keeps the tables of `docs/library.md` in step with the table of built-ins.

use std::{fs, path::Path};

use super::*;

/// A topic's table follows the line `<!-- table: NAME -->`.
const MARK: &str = "<!-- table: ";

fn table(topic: &Topic) -> String {
    let construction = topic.construction().filter(|(_, doc)| !doc.is_empty());
    let construction = construction.map(|(call, doc)| format!("| `{call}` | | {doc} |\n"));
    let rows = topic.rows().map(|row| {
        let aliases = String::from_iter(row.names[1..].iter().map(|alias| format!(", `{alias}`")));
        let result = result(row).map(|result| format!(" {result}")).unwrap_or_default();
        format!("| `{}`{aliases} |{result} | {} |\n", call(row.names[0], row), row.doc)
    });
    "| Call | Gives | Meaning |\n|---|---|---|\n".to_owned()
        + &String::from_iter(construction.into_iter().chain(rows))
}

#[test]
fn the_reference_has_the_table_of_each_topic() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/library.md");
    let written = fs::read_to_string(&path).unwrap();
    let mut due = written.clone();
    for topic in topics() {
        let mark = format!("{MARK}{} -->\n", topic.name);
        let start =
            due.find(&mark).unwrap_or_else(|| panic!("docs/library.md lacks the line {mark}")) + mark.len();
        let old: usize =
            due[start..].split_inclusive('\n').take_while(|line| line.starts_with('|')).map(str::len).sum();
        due.replace_range(start..start + old, &table(&topic));
    }
    assert_eq!(written.matches(MARK).count(), topics().len(), "a table belongs to no topic");
    if std::env::var_os("UPDATE_SNAPSHOTS").is_some() {
        return fs::write(path, due).unwrap();
    }
    let difference = similar::TextDiff::from_lines(&written, &due).unified_diff().to_string();
    assert!(
        written == due,
        "{difference}\nTo rewrite the tables: UPDATE_SNAPSHOTS=1 cargo test --lib manual"
    );
}

#[test]
fn every_name_in_the_table_has_an_entry() {
    let methods = Receiver::ALL.into_iter().flat_map(Receiver::method_names);
    let boxes = crate::ir::library::BuiltinBox::all().map(|builtin| builtin.name);
    for name in methods.chain(boxes).chain(Builtin::names()) {
        assert!(look_up(name).is_ok(), "`{name}` has none");
    }
}
