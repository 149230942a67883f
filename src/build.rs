//! The build script. It lists `rules/*.ron`, so that a new rule file is embedded with no edit to Rust.

use std::{env, fs, io, path::Path};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=rules");
    let mut names = Vec::new();
    for entry in fs::read_dir("rules")? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if name.ends_with(".ron") && !name.starts_with('.') {
            names.push(format!("rules/{name}"));
        }
    }
    names.sort();
    let entry = |name: &String| {
        format!(r#"({name:?}, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", {name:?}))),"#)
    };
    let list: String = names.iter().map(entry).collect();
    let out_dir = env::var_os("OUT_DIR").ok_or_else(|| io::Error::other("Cargo did not set OUT_DIR"))?;
    fs::write(Path::new(&out_dir).join("shipped_rules.rs"), format!("&[{list}]"))
}
