//! Starts and ends the worker, and carries its jobs and answers.

use std::{
    io::{self, BufReader},
    path::PathBuf,
    process::{Child, Command, Stdio},
    sync::mpsc::Sender,
};

use super::{Event, Job, frames};
use crate::runtime;

pub struct Supervisor {
    events: Sender<Event>,
    worker: Option<Child>,
    workers_started: u64,
}

impl Supervisor {
    pub fn new(events: Sender<Event>) -> Self {
        Supervisor { events, worker: None, workers_started: 0 }
    }

    pub fn has_worker(&self) -> bool {
        self.worker.is_some()
    }

    pub fn is_current(&self, worker: u64) -> bool {
        self.has_worker() && worker == self.workers_started
    }

    /// Starts a worker if there is none. The answer comes as an event.
    pub fn give(&mut self, job: &Job) -> io::Result<()> {
        if self.worker.is_none() {
            self.worker = Some(self.start(job)?);
        }
        let input = self.worker.as_mut().and_then(|worker| worker.stdin.as_mut());
        frames::send(input.expect("its input is a pipe"), &frames::frame(&serde_json::to_vec(job)?))
    }

    fn start(&mut self, job: &Job) -> io::Result<Child> {
        let mut command = Command::new(own_program()?);
        command
            .args(std::env::args_os().skip(1))
            .arg("--worker")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
        // Imports are then found as a command finds them that is run in the workspace.
        if let Some(folder) = job.client.folders.iter().find(|folder| folder.is_dir()) {
            command.current_dir(folder);
        }
        runtime::processes::set_apart(&mut command);
        let mut worker = command.spawn()?;
        self.workers_started += 1;
        let (events, number) = (self.events.clone(), self.workers_started);
        let mut output = BufReader::new(worker.stdout.take().expect("its output is a pipe"));
        std::thread::spawn(move || {
            let mut answer = || {
                let message = frames::read(&mut output)?;
                Some((message, serde_json::from_slice(&frames::read(&mut output)?).ok()?))
            };
            while let Some(answer) = answer() {
                _ = events.send(Event::Answer(number, Some(answer)));
            }
            _ = events.send(Event::Answer(number, None));
        });
        Ok(worker)
    }

    pub fn dismiss(&mut self) {
        if let Some(mut worker) = self.worker.take() {
            _ = worker.kill();
            _ = worker.wait();
        }
    }
}

impl Drop for Supervisor {
    fn drop(&mut self) {
        self.dismiss();
    }
}

/// On Linux this is the same program even after an upgrade has replaced its file.
fn own_program() -> io::Result<PathBuf> {
    let link = PathBuf::from("/proc/self/exe");
    match std::env::current_exe() {
        Ok(path) if path.exists() || !link.exists() => Ok(path),
        _ => Ok(link),
    }
}
