//! Which words of the command line go to the program.

use super::{Finished, Sandbox};

const PLAIN: (&str, &str) = ("plain.hako", "function main(args) { print(args) }");
const SCRIPT: (&str, &str) = ("script", "#!/usr/bin/env hakorune\nfunction main(args) { print(args) }");

#[test]
fn the_first_plain_word_after_the_file_starts_the_arguments() {
    let sandbox = Sandbox::with(&[PLAIN]);
    for (line, arguments) in [
        ("plain.hako a b", "[a, b]"),
        ("plain.hako a --backend nonsense -- b", "[a, --backend, nonsense, --, b]"),
        ("plain.hako --backend vm a", "[a]"),
        ("plain.hako --backend=vm -O 0 --verify a", "[a]"),
        ("--backend vm run -O0 plain.hako check", "[check]"),
        ("plain.hako check help", "[check, help]"),
        ("plain.hako - x", "[-, x]"),
        ("plain.hako -5", "[-5]"),
        ("plain.hako --verify -- --verify --", "[--verify, --]"),
        ("plain.hako --verify", "[]"),
    ] {
        assert_eq!(sandbox.run(line).success(), format!("{arguments}\n"), "{line}");
    }
    sandbox.run("plain.hako --verbose").fails_with(2, &["--verbose", "hakorune plain.hako -- ARGS"]);
    sandbox.run("chekc plain.hako").fails_with(2, &["'check'"]);
}

#[test]
fn all_that_follows_a_script_is_its_own() {
    let sandbox = Sandbox::with(&[SCRIPT]);
    for (line, arguments) in [
        ("script --help -O0", "[--help, -O0]"),
        ("--backend vm script --backend x", "[--backend, x]"),
        ("run script --version", "[--version]"),
        ("script -- -- a", "[--, a]"),
        ("script a -- b", "[a, --, b]"),
    ] {
        assert_eq!(sandbox.run(line).success(), format!("{arguments}\n"), "{line}");
    }
}

#[cfg(unix)]
#[test]
fn an_argument_that_is_not_utf8_is_refused() {
    use std::{ffi::OsStr, os::unix::ffi::OsStrExt};
    let sandbox = Sandbox::with(&[PLAIN]);
    let refused = Finished::of(sandbox.command("plain.hako a").arg(OsStr::from_bytes(b"caf\xe9")));
    refused.fails_with(2, &["argument 2 is not valid UTF-8", r"caf\xE9"]);
}
