//! When output is written, and what a slow or absent reader does to it.

use std::{
    io::{self, Write},
    os::{fd::OwnedFd, unix::net::UnixDatagram},
};

use rustix::io::ioctl_fionbio;

use super::*;

const FILTER: &str = "local line\nloop((line = console.readLine()) != null) { print(line) }";

#[test]
fn a_dialogue_gets_each_answer_before_the_next_question() {
    for program in on_every_engine(FILTER) {
        for is_non_blocking in [false, true] {
            let (stdin, mut questions) = io::pipe().unwrap();
            ioctl_fionbio(&stdin, is_non_blocking).unwrap();
            let mut child = program.command().stdin(stdin).spawn().unwrap();
            for (sent, answer) in [("one\n", "one\n"), ("two\nthr", "two\n"), ("ee\n", "three\n")] {
                questions.write_all(sent.as_bytes()).unwrap();
                assert_eq!(next_line(&mut child), answer);
                wait_until_idle(&child);
            }
            drop(questions);
            assert_eq!(summary(child.wait_with_output().unwrap()), (Some(0), String::new(), String::new()));
        }
    }
}

#[test]
fn a_filter_writes_many_lines_at_a_time() {
    let input: String = (0..5000).map(|number| format!("{number}\n")).collect();
    for program in on_every_engine(FILTER) {
        fs::write(program.path("input"), &input).unwrap();
        // Each write arrives as a datagram of its own.
        let (stdout, receiver) = UnixDatagram::pair().unwrap();
        receiver.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        let mut child = program.after("exec < input").stdout(OwnedFd::from(stdout)).spawn().unwrap();
        let (mut output, mut writes, mut datagram) = (Vec::<u8>::new(), 0, vec![0; input.len()]);
        while output.len() < input.len() {
            let length = receiver.recv(&mut datagram).unwrap();
            output.extend(&datagram[..length]);
            writes += 1;
        }
        assert!(child.wait().unwrap().success() && output == input.as_bytes());
        assert!(writes < 500, "{writes}");
    }
}

#[test]
fn a_full_non_blocking_pipe_is_waited_for() {
    for print in ["print", "console.error"] {
        for program in on_every_engine(&format!("local i = 0\nloop(i < 50000) {{ {print}(i)  i += 1 }}")) {
            let (reader, writer) = io::pipe().unwrap();
            ioctl_fionbio(&writer, true).unwrap();
            let mut child =
                program.command().stdout(writer.try_clone().unwrap()).stderr(writer).spawn().unwrap();
            wait_until(|| has_data(&reader));
            wait_until_idle(&child);
            assert_eq!(counted_lines(&read_all(reader), ""), 50000);
            assert!(child.wait().unwrap().success());
        }
    }
}

#[test]
fn without_a_reader_the_status_is_141_and_files_are_flushed() {
    for ending in ["", "exit(0)", "{ loop { print('again') } } cleanup { file.write('cleanup') }"] {
        let source = format!(
            "local file = new FileBox()\nfile.open('log', 'w')\nfile.write('kept')\nprint('lost')\n{ending}"
        );
        for program in on_every_engine(&source) {
            // Unlike the closed end of a pipe, this holds while another test's child has a copy of it.
            let (stdout, _peer) = std::os::unix::net::UnixStream::pair().unwrap();
            stdout.shutdown(std::net::Shutdown::Write).unwrap();
            let output = program.command().stdout(OwnedFd::from(stdout)).output().unwrap();
            assert_eq!(summary(output), (Some(141), String::new(), String::new()));
            assert_eq!(program.file("log"), "kept");
        }
    }
}

#[test]
fn a_file_box_on_a_standard_stream_shares_it() {
    let source = "local out = new FileBox(), err = new FileBox(), input = new FileBox()\n\
                  print(console.readLine())\ninput.open('/dev/stdin')\nout.open('/dev/stdout', 'w')\n\
                  out.write(input.read())\nprint('three')\nerr.open('/dev/stderr', 'w')\nerr.write('four')";
    for program in on_every_engine(source) {
        let setup = "echo old | tee out > err\nexec >> out 2>> err";
        let mut child = program.after(setup).stdin(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(b"one\ntwo\n").unwrap();
        assert!(child.wait().unwrap().success());
        assert_eq!([program.file("out"), program.file("err")], ["old\none\ntwo\nthree\n", "old\nfour"]);
    }
}

#[test]
fn data_for_a_named_pipe_does_not_wait_for_the_end() {
    let source = "local out = new FileBox(), back = new FileBox()\nout.open('there', 'w')\n\
                  out.write(\"ping\\n\")\nloop(!back.exists('seen')) { }\nprint('done')";
    for program in on_every_engine(source) {
        assert_prints(&mut program.after("mkfifo there\n(read line < there; touch seen) &"), "done\n");
    }
}
