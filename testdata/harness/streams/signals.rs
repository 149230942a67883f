//! SIGINT, SIGTERM and SIGHUP.

use std::os::unix::process::ExitStatusExt;

use super::*;

const COUNTER: &str = "local file = new FileBox()\nfile.open('log', 'w')\nlocal i = 0\n\
                       loop { file.write(i + \"\\n\")  print('line ' + i)  i += 1 }";

fn send(child: &Child, signal: i32) {
    let kill = format!("kill -{signal} {}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

#[track_caller]
fn assert_dies_by(child: &mut Child, signal: i32) {
    wait_until(|| child.try_wait().unwrap().is_some());
    assert_eq!(child.wait().unwrap().signal(), Some(signal));
}

#[test]
fn all_output_is_written_once_before_the_signal_ends_the_program() {
    for program in on_every_engine(COUNTER) {
        for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
            let stdout = fs::File::create(program.path("out")).unwrap();
            let mut child = program.command().stdout(stdout.try_clone().unwrap()).spawn().unwrap();
            wait_until(|| stdout.metadata().unwrap().len() > 0);
            send(&child, signal);
            assert_dies_by(&mut child, signal);
            let printed = counted_lines(&program.file("out"), "line ");
            let written = counted_lines(&program.file("log"), "");
            assert!(written == printed || written == printed + 1, "{written} and {printed}");
        }
    }
}

#[test]
fn a_program_that_spins_or_waits_for_input_shows_its_output_and_can_be_ended() {
    for job in ["local i = 0\nloop(i >= 0) { i = (i + 1) & 255 }", "console.readLine()"] {
        let source = format!(
            "local file = new FileBox()\nfile.open('log', 'w')\nfile.write('begun')\nprint('begun')\n\
             {{ {job} }} cleanup {{ print('cleanup') }}"
        );
        for program in on_every_engine(&source) {
            let mut child = program.command().stdin(Stdio::piped()).spawn().unwrap();
            assert_eq!(next_line(&mut child), "begun\n");
            send(&child, libc::SIGINT);
            assert_dies_by(&mut child, libc::SIGINT);
            assert_eq!(summary(child.wait_with_output().unwrap()), (None, String::new(), String::new()));
            assert_eq!(program.file("log"), "begun");
        }
    }
}

#[test]
fn a_full_pipe_does_not_keep_the_program_alive_or_get_half_a_line() {
    for program in on_every_engine(COUNTER) {
        let mut child = program.command().spawn().unwrap();
        wait_until(|| has_data(child.stdout.as_ref().unwrap()));
        wait_until_idle(&child);
        send(&child, libc::SIGTERM);
        assert_dies_by(&mut child, libc::SIGTERM);
        let printed = counted_lines(&read_all(child.stdout.unwrap()), "line ");
        assert!(counted_lines(&program.file("log"), "") > printed);
    }
}

#[test]
fn a_signal_that_was_ignored_stays_ignored() {
    for program in on_every_engine("print('ready')\nconsole.readLine()\nprint('alive')") {
        let mut child = program.after("trap '' HUP").stdin(Stdio::piped()).spawn().unwrap();
        assert_eq!(next_line(&mut child), "ready\n");
        send(&child, libc::SIGHUP);
        assert_eq!(summary(child.wait_with_output().unwrap()), (Some(0), "alive\n".into(), String::new()));
    }
}
