//! `env.run`

use super::*;

#[test]
fn arguments_meet_no_shell() {
    let source = r#"print(inspect(env.run("printf", ["<%s>", "a b", "$(touch made); `touch made`", "*", "", 7])))
        env.set("PATH", "bin")
        local names = ["touch made", "./bin/plain", "plain", "nul\0"]
        names.map(fn(name) { { env.run(name, []) } catch (e) { print(e.startsWith("cannot run")) } })"#;
    for program in on_every_engine(source) {
        // Without a `#!` line, only a shell would run this file.
        let setup = "mkdir bin; echo ': > made' > bin/plain; chmod +x bin/plain";
        let result =
            r#"%{"status" => 0, "stderr" => "", "stdout" => "<a b><$(touch made); `touch made`><*><><7>"}"#;
        assert_prints(&mut program.after(setup), &format!("{result}\ntrue\ntrue\ntrue\ntrue\n"));
        assert!(!program.path("made").exists());
    }
}

#[test]
fn large_input_and_output_do_not_deadlock() {
    let source = r#"local text = "é\n" * 400000
        local both = env.run("sh", ["-c", "cat > copy; cat copy >&2; cat copy"], text)
        print([both.stdout == text, both.stderr == text, env.run("cat", [], text).stdout == text])
        print([env.run("true", [], text).status, env.run("cat", []).stdout.length()])"#;
    for program in on_every_engine(source) {
        assert_prints(&mut program.command(), "[true, true, true]\n[0, 0]\n");
    }
}

#[test]
fn a_child_sees_our_files_and_variables_and_reports_how_it_ended() {
    let source = r#"local file = new FileBox()
        file.open("note", "w")
        file.write("written ")
        env.set("WORD", "set")
        print("printed ")
        local seen = env.run("sh", ["-c", "cat out note; echo $WORD; exit 3"])
        console.write(seen.stdout)
        print([seen.status, env.run("sh", ["-c", "kill -9 $$"]).status])
        { env.run("printf", ["a\\377"]) } catch (e) { print(e) }"#;
    for program in on_every_engine(source) {
        assert_prints(&mut program.after("exec > out"), "");
        let thrown = "the stdout of `printf` is not valid UTF-8 at byte offset 1";
        assert_eq!(program.file("out"), format!("printed \nprinted \nwritten set\n[3, 137]\n{thrown}\n"));
    }
}
