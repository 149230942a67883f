//! Real clients: Neovim with the set-up of `docs/editors.md`, and VS Code's tokenizer with the TextMate grammar.

use std::{env, fs, path::Path, process::Command};

use crate::PROJECT;

fn assert_succeeds(command: &mut Command) {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{stdout}{stderr}");
}

#[test]
#[ignore = "needs Neovim 0.11 or later"]
fn neovim_works_as_the_manual_sets_it_up() {
    let (_, rest) = include_str!("../../../docs/editors.md").split_once("```lua\n").unwrap();
    let (set_up, _) = rest.split_once("```").unwrap();
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in PROJECT.into_iter().chain([("hako.toml", ""), ("init.lua", set_up)]) {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let binaries = Path::new(env!("CARGO_BIN_EXE_hakorune")).parent().unwrap().to_owned();
    let path = env::var_os("PATH").unwrap();
    let mut neovim = Command::new("nvim");
    neovim.env("PATH", env::join_paths([binaries].into_iter().chain(env::split_paths(&path))).unwrap());
    neovim.envs(
        ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"]
            .map(|it| (it, folder.path())),
    );
    neovim
        .args(["--headless", "-u", "init.lua", "-l"])
        .arg(fs::canonicalize("testdata/harness/editor/neovim.lua").unwrap());
    assert_succeeds(neovim.current_dir(folder.path()));
}

#[test]
#[ignore = "needs Node and `npm ci --prefix .ci`"]
fn the_textmate_grammar_scopes_each_token() {
    assert_succeeds(
        Command::new("node").args(["--test-reporter=spec", "testdata/harness/editor/textmate.mjs"]),
    );
}
