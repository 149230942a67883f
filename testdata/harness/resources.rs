//! Programs that run out of memory, or whose output has nowhere to go.
#![cfg(target_os = "linux")]

use std::{
    fs::{self, File},
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};

use tempfile::TempDir;

const BACKENDS: [&str; 3] = ["eval", "vm", "native"];

/// A command that runs `source` in a new folder, with at most `mebibytes` of address space.
fn limited(source: &str, backend: &str, mebibytes: u32) -> (Command, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("main.hako"), source).unwrap();
    let mut command = Command::new("sh");
    let script = format!("ulimit -v {} && exec \"$0\" --backend {backend} main.hako", mebibytes << 10);
    command.args(["-c", &script, env!("CARGO_BIN_EXE_hakorune")]).current_dir(folder.path());
    (command, folder)
}

fn run(command: &mut Command) -> (Option<i32>, String, String) {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    (output.status.code(), text(output.stdout), text(output.stderr))
}

#[test]
fn running_out_of_memory_is_an_error_that_keeps_all_output() {
    const START: &str =
        "print('printed')\nlocal file = new FileBox()\nfile.open('log', 'w')\nfile.write('written')\n";
    for (growth, message) in [
        ("local s = 'x' * 1000\nloop { s = s + s }", "main.hako:6:14: out of memory"),
        ("local a = [0]\nlocal row = ('x' * 120).split('')\nloop { a = [a, row.slice(0)] }", "main.hako:7:"),
        (
            "local s = 'x' * 20000000\nlocal a = [s, s, s, s]\nprint([a, a, a, a, a, a, a, a])",
            "out of memory",
        ),
    ] {
        for backend in BACKENDS {
            let (mut command, folder) = limited(&format!("{START}{growth}"), backend, 600);
            let (code, stdout, stderr) = run(&mut command);
            assert_eq!((code, stdout.as_str()), (Some(1), "printed\n"), "{backend}: {growth}\n{stderr}");
            assert!(
                stderr.contains(message) && stderr.contains("out of memory"),
                "{backend}: {growth}\n{stderr}"
            );
            assert_eq!(fs::read_to_string(folder.path().join("log")).unwrap(), "written");
        }
    }
}

#[test]
fn garbage_with_cycles_is_freed() {
    let source = "local row = [0]\nloop(row.length() < 2000) { row.push(0) }\nlocal i = 0\nloop(i < 20000) {\n\
                  local m = %{'row' => row.slice(0)}\nm.set('self', [m])\ni += 1\n}\nprint(i)";
    for backend in BACKENDS {
        let (mut command, _folder) = limited(source, backend, 600);
        assert_eq!(run(&mut command), (Some(0), "20000\n".into(), String::new()), "{backend}");
    }
}

#[test]
fn a_closed_stdout_ends_the_program_quietly() {
    for backend in BACKENDS {
        let (mut command, _folder) = limited("loop { print('again') }", backend, 2048);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let first_line = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(
            (first_line.as_str(), output.status.code(), output.stderr),
            ("again", Some(141), Vec::new())
        );
    }
}

#[test]
fn a_failed_write_is_reported() {
    const WRITE: &str = "local file = new FileBox()\nfile.open('/dev/full', 'w')\nfile.write('lost')\n";
    for (source, message) in [
        ("print('lost')".into(), "cannot write to standard output"),
        (WRITE.into(), "cannot write `/dev/full`"),
        (format!("{WRITE}file.close()"), "main.hako:4:6: cannot write `/dev/full`"),
        (format!("{WRITE}panic('first')"), "also: cannot write `/dev/full`"),
    ] {
        for backend in BACKENDS {
            let (mut command, _folder) = limited(&source, backend, 2048);
            let (code, _, stderr) = run(command.stdout(File::create("/dev/full").unwrap()));
            assert!(code == Some(1) && stderr.contains(message), "{backend}: {source}\n{stderr}");
        }
    }
}

#[test]
fn computed_field_names_are_freed() {
    let source = "box Bag { }\nlocal bag = new Bag()\nlocal long = 'x' * 100000\nlocal i = 0\n\
                  loop(i < 5000) { bag.getField(long + i)  i += 1 }\nprint(i)";
    let (mut command, _folder) = limited(source, "vm", 600);
    assert_eq!(run(&mut command), (Some(0), "5000\n".into(), String::new()));
}

#[test]
fn endless_recursion_prints_the_same_whatever_is_inlined() {
    for (helper, output) in [("print(n)", ""), ("return n", "console.log(n)")] {
        let source = format!(
            "function help(n) {{ {helper} }}\nfunction f(n) {{ help(n)  {output}\nreturn g(n + 1) + 1 }}\n\
             function g(n) {{ help(n)  {output}\nreturn f(n + 1) + 1 }}\nf(0)"
        );
        // Two calls stand below `f(0)`: the entry and the top-level statements.
        let last = 100_000 - 3 - usize::from(output.is_empty());
        for backend in ["vm", "vm -O0", "native"] {
            let (mut command, _folder) = limited(&source, backend, 2048);
            let (code, stdout, stderr) = run(&mut command);
            assert!(code == Some(1) && stderr.contains("stack overflow"), "{backend}: {stderr}");
            assert_eq!(stdout.lines().last(), Some(last.to_string().as_str()), "{backend}: {helper}");
        }
    }
}
