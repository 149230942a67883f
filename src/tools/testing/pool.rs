//! Does jobs on several threads, and hands over their results in order.

use std::{
    collections::BTreeMap,
    sync::{
        atomic::{AtomicUsize, Ordering::Relaxed},
        mpsc,
    },
    thread,
};

/// Each time that a job finishes, `receive` gets the number finished, and the results whose turn has come.
/// No job is started after it has failed.
pub fn in_parallel<Job: Sync, Done: Send, Error>(
    jobs: &[Job],
    threads: usize,
    work: impl Fn(&Job) -> Done + Sync,
    mut receive: impl FnMut(usize, Vec<(&Job, Done)>) -> Result<(), Error>,
) -> Result<(), Error> {
    let (next, work) = (&AtomicUsize::new(0), &work);
    thread::scope(|scope| {
        let (sender, results) = mpsc::channel();
        for sender in std::iter::repeat_n(sender, threads.min(jobs.len())) {
            scope.spawn(move || {
                let mut claimed = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
                claimed
                    .all(|index| jobs.get(index).is_some_and(|job| sender.send((index, work(job))).is_ok()))
            });
        }
        let (mut early, mut handed_over) = (BTreeMap::new(), 0);
        for ((index, done), finished) in results.into_iter().zip(1..) {
            early.insert(index, done);
            let due = Vec::from_iter(
                (handed_over..).map_while(|at| early.remove(&at).map(|done| (&jobs[at], done))),
            );
            handed_over += due.len();
            receive(finished, due)?;
        }
        Ok(())
    })
}
