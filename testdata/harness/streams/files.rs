//! Text that is not UTF-8, and files that are opened, saved, moved or refused.

use std::{
    ffi::OsStr,
    os::unix::{ffi::OsStrExt, fs::MetadataExt},
};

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

#[test]
fn a_write_that_fails_is_thrown_by_flush() {
    let source = "local f = new FileBox()\nf.open('/dev/full', 'w')\nf.writeBytes([1])\n{ f.flush() } catch (e) { print(e) }";
    for program in on_every_engine(source) {
        assert_prints(
            &mut program.command(),
            "cannot write `/dev/full`: No space left on device (os error 28)\n",
        );
    }
}

#[test]
fn save_keeps_a_link_and_a_mode_and_remove_takes_only_the_link() {
    let source = "local f = new FileBox()\nf.save('link', 'new')\nprint([f.isLink('link'), f.isDir('up')])\nf.remove('up')\n\
                  print(f.list('real'))\n{ f.list('odd') } catch (e) { print(e) }";
    for program in on_every_engine(source) {
        let setup = r"mkdir real odd; echo old > real/conf; chmod 600 real/conf; ln -s real/conf link; ln -s real up
                      : > odd/$(printf 'a\377')";
        let thrown = r#"cannot list `odd`: the name "a\xFF" is not valid UTF-8"#;
        assert_prints(&mut program.after(setup), &format!("[true, true]\n[conf]\n{thrown}\n"));
        let mode = program.path("real/conf").metadata().unwrap().mode() & 0o777;
        assert_eq!((program.file("real/conf").as_str(), mode), ("new", 0o600));
    }
}

#[test]
fn a_failed_save_leaves_the_old_file() {
    for program in on_every_engine("{ new FileBox().save('conf', 'x' * 100000) } catch { print('failed') }") {
        assert_prints(&mut program.after("echo kept > conf; ulimit -f 8"), "failed\n");
        assert_eq!(program.file("conf"), "kept\n");
    }
}

#[test]
fn rename_moves_a_file_to_another_file_system() {
    let other = tempfile::tempdir_in("/dev/shm").unwrap();
    for program in on_every_engine("new FileBox().rename('note', env.get('TO'))") {
        let to = other.path().join(program.engine);
        assert_prints(program.after("echo moved > note; chmod 640 note").env("TO", &to), "");
        assert_eq!(
            (fs::read(&to).unwrap(), to.metadata().unwrap().mode() & 0o777),
            (b"moved\n".into(), 0o640)
        );
        assert!(!program.path("note").exists());
    }
}

#[test]
fn the_folder_report_survives_what_it_may_not_read() {
    let source = include_str!("../../programs/applications/folder_report.hako");
    let program = on_every_engine(source).next().unwrap();
    let setup = "mkdir -p top/closed; echo a > top/a.txt; echo b > top/secret.txt; echo c > top/z.txt
                 ln -s .. top/loop; mkfifo top/pipe; chmod 0 top/closed top/secret.txt";
    assert!(Command::new("sh").args(["-ec", setup]).current_dir(&program.folder).status().unwrap().success());
    // Root obeys a file's mode only without the capabilities that override it.
    let is_root = rustix::process::geteuid().is_root();
    let mut command = Command::new(if is_root { "setpriv" } else { "env" });
    command.args(is_root.then_some(["--bounding-set=-all", "--inh-caps=-all"]).into_iter().flatten());
    let output = command.args([HAKORUNE, "main.hako", "top"]).current_dir(&program.folder).output().unwrap();
    fs::remove_dir(program.path("top/closed")).unwrap();
    let denied = "Permission denied (os error 13)";
    let skipped = format!(
        "skipped: cannot list `top/closed`: {denied}\nskipped: cannot open `top/secret.txt`: {denied}\n"
    );
    let table = "kind         files   lines   bytes\n.txt             2       2       4\n";
    assert_eq!(summary(output), (Some(1), table.into(), skipped));
}

#[test]
fn a_read_that_the_system_refuses_throws_and_ends_the_lines() {
    let source = "{ console.readLine() } catch (e) { print(e) }\nprint(console.readLine())";
    for program in on_every_engine(source) {
        assert_prints(
            &mut program.after("exec < ."),
            "cannot read standard input: Is a directory (os error 21)\nnull\n",
        );
    }
}
