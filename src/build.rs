//! The build script. It lists `rules/*.ron`, so that a new rule file is embedded with no edit to Rust,
//! and notes for each file what a loop must mention for any rewrite in it to apply.

use std::{collections::BTreeSet, env, fs, io, path::Path};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=rules");
    let mut entries = BTreeSet::new();
    for entry in fs::read_dir("rules")? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if name.ends_with(".ron") && !name.starts_with('.') {
            let name = format!("rules/{name}");
            let text = format!(r#"include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", {name:?}))"#);
            let words = common_words(&fs::read_to_string(&name)?);
            entries.insert(format!("Shipped {{ name: {name:?}, text: {text}, needs: {words} }},"));
        }
    }
    let out_dir = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("Cargo did not set OUT_DIR"))?;
    fs::write(Path::new(&out_dir).join("shipped_rules.rs"), format!("&[{}]", String::from_iter(entries)))
}

/// The method names, and `break`, that every rule with a rewrite looks for; `None` if no rule has one.
/// This reads the text without parsing it, and a unit test holds the result against the parsed rules.
fn common_words(file: &str) -> String {
    let sought = file.split("Rule(").filter(|rule| rule.contains("rewrite:")).map(|rule| {
        let head = ["assume:", "rewrite:", "fires:"].iter().filter_map(|field| rule.find(field)).min();
        let head = rule[..head.unwrap_or(0)].split_once("pattern:").map_or("", |(_, rest)| rest);
        let methods = head.split('.').skip(1).filter_map(|rest| Some(rest.split_once('(')?.0));
        let breaks = head.contains("{ break }") && !head.contains("loop(true)");
        methods.chain(breaks.then_some("break")).collect::<BTreeSet<&str>>()
    });
    match sought.reduce(|common, next| &common & &next) {
        Some(words) => format!("Some(&{:?})", Vec::from_iter(words)),
        None => "None".to_owned(),
    }
}
