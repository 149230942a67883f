//! The build script. It lists `rules/*.ron`, so that a new rule file is embedded with no edit to Rust.

use std::{collections::BTreeSet, env, fs, io, path::Path};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=rules");
    let mut entries = BTreeSet::new();
    for entry in fs::read_dir("rules")? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if name.ends_with(".ron") && !name.starts_with('.') {
            let name = format!("rules/{name}");
            let text = format!(r#"include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", {name:?}))"#);
            entries.insert(format!("Shipped {{ name: {name:?}, text: {text} }},"));
        }
    }
    let out_dir = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("Cargo did not set OUT_DIR"))?;
    fs::write(Path::new(&out_dir).join("shipped_rules.rs"), format!("&[{}]", String::from_iter(entries)))
}
