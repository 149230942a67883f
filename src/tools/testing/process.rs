//! Runs a process within limits on its time and its output. The random tests include this file too.

use std::{
    fmt::{self, Write},
    io::{self, Read},
    process::{Child, Command, ExitStatus, Stdio},
    sync::mpsc::{self, Sender},
    thread,
    time::{Duration, Instant},
};

/// For each of the two streams.
const MOST_OUTPUT_BYTES: usize = 64 << 20;

/// All that a user can see of a run.
#[derive(PartialEq, Eq)]
pub struct Behaviour {
    pub stdout: String,
    pub stderr: String,
    pub ending: Ending,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    Crashed(ExitStatus),
    TimedOut(Duration),
    WroteTooMuch,
}

impl fmt::Display for Behaviour {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        writeln!(f, "{}-- stderr\n{}-- {}", self.stdout, self.stderr, self.ending)
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Ending::Exited(code) => write!(f, "exit code {code}"),
            Ending::Crashed(status) => write!(f, "crashed with {status}"),
            Ending::TimedOut(limit) => write!(f, "timed out after {} s", limit.as_secs_f64()),
            Ending::WroteTooMuch => write!(f, "wrote more than the limit of {} MiB", MOST_OUTPUT_BYTES >> 20),
        }
    }
}

/// Past a limit the process is killed, and so is its process group if it leads one.
pub fn observe(command: &mut Command, limit: Duration) -> io::Result<Behaviour> {
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let (stdout, stderr) = child.stdout.take().zip(child.stderr.take()).expect("both are piped");
    let (sender, closings) = mpsc::channel();
    thread::scope(|scope| {
        let readers = [scope.spawn(|| capture(stdout, &sender)), scope.spawn(|| capture(stderr, &sender))];
        let ending = wait(&mut child, &closings, limit);
        if !matches!(ending, Ok(Ending::Exited(_) | Ending::Crashed(_))) {
            kill(&mut child);
        }
        let [stdout, stderr] = readers.map(|reader| reader.join().expect("reading does not panic"));
        Ok(Behaviour { stdout: stdout?, stderr: stderr?, ending: ending? })
    })
}

/// When it stops reading, it sends whether the stream kept within the limit.
fn capture(stream: impl Read, closings: &Sender<bool>) -> io::Result<String> {
    let mut bytes = Vec::new();
    let read = stream.take(MOST_OUTPUT_BYTES as u64 + 1).read_to_end(&mut bytes);
    _ = closings.send(bytes.len() <= MOST_OUTPUT_BYTES);
    read.map(|_| text_of(bytes))
}

fn wait(child: &mut Child, closings: &mpsc::Receiver<bool>, limit: Duration) -> io::Result<Ending> {
    let start = Instant::now();
    for _ in ["stdout", "stderr"] {
        match closings.recv_timeout(limit.saturating_sub(start.elapsed())) {
            Ok(true) => {}
            Ok(false) => return Ok(Ending::WroteTooMuch),
            Err(_) => return Ok(Ending::TimedOut(limit)),
        }
    }
    // The streams close as the process ends, so this seldom takes long.
    loop {
        match child.try_wait()? {
            Some(status) => return Ok(status.code().map_or(Ending::Crashed(status), Ending::Exited)),
            None if start.elapsed() > limit => return Ok(Ending::TimedOut(limit)),
            None => thread::sleep(Duration::from_micros(200)),
        }
    }
}

/// The child has not been waited for, so its id is still its own.
fn kill(child: &mut Child) {
    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process_group};
        _ = kill_process_group(Pid::from_child(child), Signal::KILL);
    }
    _ = child.kill();
    _ = child.wait();
}

/// Bytes that are not UTF-8 become escapes, so that different ones still differ.
pub fn text_of(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| {
        let mut text = String::new();
        for chunk in error.as_bytes().utf8_chunks() {
            _ = write!(text, "{}{}", chunk.valid(), chunk.invalid().escape_ascii());
        }
        text
    })
}
