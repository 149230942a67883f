//! Text that is not UTF-8, and opening files.

use std::{ffi::OsStr, os::unix::ffi::OsStrExt};

use super::*;

#[test]
fn an_uncaught_bad_read_stops_the_program_before_it_rewrites_the_file() {
    let source =
        "local f = new FileBox()\nf.open('conf')\nlocal text = f.read()\nf.open('conf', 'w')\nf.write(text)";
    for program in on_every_engine(source) {
        fs::write(program.path("conf"), b"caf\xe9\n").unwrap();
        let (code, _, stderr) = summary(program.command().output().unwrap());
        assert!(
            stderr.contains("main.hako:3:16: uncaught throw: `conf` is not valid UTF-8 at byte offset 3")
        );
        assert_eq!((code, fs::read(program.path("conf")).unwrap()), (Some(1), b"caf\xe9\n".into()));
    }
}

#[test]
fn a_variable_that_is_not_utf8_throws() {
    for program in on_every_engine("{ print(env.get('ODD')) } catch (e) { print(e) }") {
        let message = "the environment variable `ODD` is not valid UTF-8 at byte offset 2\n";
        assert_prints(program.command().env("ODD", OsStr::from_bytes(b"ab\xff")), message);
    }
}

#[test]
fn an_unknown_mode_leaves_the_file_alone() {
    for program in on_every_engine("new FileBox().open('conf', 'w+')") {
        let (code, _, stderr) = summary(program.after("echo kept > conf").output().unwrap());
        assert!(code == Some(1) && stderr.contains("`open` has no mode \"w+\""), "{stderr}");
        assert_eq!(program.file("conf"), "kept\n");
    }
}

#[test]
fn forgotten_files_are_closed_when_descriptors_run_out() {
    let source = "local corpus = 'x' * 20000000\nlocal kept = new FileBox()\nkept.open('kept', 'w')\n\
                  function add(k) { local f = new FileBox()\nif f.open('lo' + 'g' * (k % 2), 'a') { f.write('x') } }\n\
                  local k = 0\nloop(k < 3000) { add(k)  k += 1 }\nkept.write(corpus.length())";
    for program in on_every_engine(source) {
        assert_prints(&mut program.after("ulimit -n 32"), "");
        assert_eq!([program.file("lo"), program.file("log")], ["x".repeat(1500), "x".repeat(1500)]);
        assert_eq!(program.file("kept"), "20000000");
    }
}

#[test]
fn too_many_files_in_use_are_an_error() {
    let source = "local files = []\nloop { local f = new FileBox()\nfiles.push(f)\nif !f.open('main.hako') { break } }";
    for program in on_every_engine(source) {
        let (code, _, stderr) = summary(program.after("ulimit -n 32").output().unwrap());
        assert!(code == Some(1) && stderr.contains("cannot open `main.hako`: "), "{stderr}");
    }
}
