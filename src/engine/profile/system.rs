//! What profiling needs of Linux: shared memory, a second process and a timer.

use std::{
    ffi::{c_int, c_void},
    io,
    mem::zeroed,
    os::unix::process::ExitStatusExt,
    process::{ExitCode, ExitStatus},
    ptr::null_mut,
    sync::atomic::{AtomicPtr, AtomicU64, Ordering::Relaxed},
};

use super::sampler;
use crate::runtime::processes::die_with;

/// The watcher hands these on to the program.
const FORWARDED_SIGNALS: [c_int; 4] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT];
/// How long the report may take once a signal has ended the program.
const SECONDS_OF_GRACE: u32 = 10;

/// In nanoseconds. The interval is a hundredth of the time so far, within these bounds, so a short run gets samples too.
const SHORTEST_INTERVAL: u64 = 100_000;
const LONGEST_INTERVAL: u64 = 1_000_000;

static TIMER: AtomicPtr<c_void> = AtomicPtr::new(null_mut());
/// The thread's processor time at the latest sample.
static SAMPLED_UNTIL: AtomicU64 = AtomicU64::new(0);
/// What the timer was last set to.
static INTERVAL: AtomicU64 = AtomicU64::new(0);

/// Zeros that a child process shares with this one.
pub fn shared_counters(count: usize) -> io::Result<&'static [AtomicU64]> {
    let (access, sharing) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_ANON);
    // SAFETY: the mapping is new, aligned, filled with zeros and never removed.
    unsafe {
        match libc::mmap(null_mut(), count * size_of::<AtomicU64>(), access, sharing, -1, 0) {
            libc::MAP_FAILED => Err(io::Error::last_os_error()),
            start => Ok(std::slice::from_raw_parts(start.cast(), count)),
        }
    }
}

fn signal_set(signals: impl IntoIterator<Item = c_int>) -> libc::sigset_t {
    // SAFETY: all zeros are the empty set.
    let mut set = unsafe { zeroed() };
    for signal in signals {
        // SAFETY: the set is a local.
        unsafe { libc::sigaddset(&mut set, signal) };
    }
    set
}

/// Gives the mask as it was.
fn change_mask(how: c_int, signals: libc::sigset_t) -> libc::sigset_t {
    let mut earlier = signal_set([]);
    // SAFETY: both sets are locals.
    unsafe { libc::pthread_sigmask(how, &signals, &mut earlier) };
    earlier
}

fn checked(result: c_int) -> io::Result<c_int> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

/// Gives `None` in the child, at once, and the child's status in the parent, which passes signals on meanwhile.
/// The process should have one thread.
pub fn fork_and_wait() -> io::Result<Option<ExitStatus>> {
    let awaited = signal_set(FORWARDED_SIGNALS.into_iter().chain([libc::SIGCHLD]));
    let (mask, parent) = (change_mask(libc::SIG_BLOCK, awaited), rustix::process::getpid());
    // SAFETY: no code is installed, and the two processes share only atomic counters. SIGCHLD may have been
    // inherited as ignored, which would lose the child's status.
    let child = unsafe {
        libc::signal(libc::SIGCHLD, libc::SIG_DFL);
        checked(libc::fork())
    };
    let status = match child {
        Ok(0) => die_with(parent).map(|()| None),
        _ => child.and_then(|child| wait_for(child, awaited)).map(Some),
    };
    if matches!(status, Ok(Some(status)) if status.signal().is_some()) {
        // Signals often come in twos, and the second must not cut the report short.
        // SAFETY: the call takes no pointer.
        unsafe { libc::alarm(SECONDS_OF_GRACE) };
    } else {
        change_mask(libc::SIG_SETMASK, mask);
    }
    status
}

fn wait_for(child: libc::pid_t, awaited: libc::sigset_t) -> io::Result<ExitStatus> {
    let (mut signal, mut status) = (0, 0);
    // SAFETY: each pointer is to a local. The child keeps its id until it has been waited for.
    unsafe {
        while checked(libc::waitpid(child, &mut status, libc::WNOHANG))? == 0 {
            if libc::sigwait(&awaited, &mut signal) == 0 && signal != libc::SIGCHLD {
                libc::kill(child, signal);
            }
        }
    }
    Ok(ExitStatus::from_raw(status))
}

/// Ends this process by the signal that ended the other, if one did, or else gives the other's exit code.
pub fn end_like(status: ExitStatus) -> ExitCode {
    let Some(signal) = status.signal() else { return ExitCode::from(status.code().unwrap_or(1) as u8) };
    // SAFETY: these calls take no pointers and install no code. Any core dump should be the program's.
    unsafe {
        libc::prctl(libc::PR_SET_DUMPABLE, 0 as libc::c_ulong);
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
    change_mask(libc::SIG_UNBLOCK, signal_set([signal]));
    // The first process of a container outlives that.
    ExitCode::from(128 + signal as u8)
}

/// Samples the calling thread from now on. The timer goes by the clock, since one that goes by processor time
/// rings only at the kernel's ticks, which may be 10 ms apart.
pub fn start_sampling() -> io::Result<()> {
    // SAFETY: all zeros are valid for these C structures, each pointer is to a local, and `on_tick` does only what a
    // handler may.
    unsafe {
        let mut action: libc::sigaction = zeroed();
        action.sa_sigaction = on_tick as *const () as usize;
        action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
        checked(libc::sigaction(libc::SIGPROF, &action, null_mut()))?;
        let (mut event, mut timer) = (zeroed::<libc::sigevent>(), null_mut());
        (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_THREAD_ID, libc::SIGPROF);
        event.sigev_notify_thread_id = libc::gettid();
        checked(libc::timer_create(libc::CLOCK_MONOTONIC, &mut event, &mut timer))?;
        TIMER.store(timer, Relaxed);
    }
    change_mask(libc::SIG_UNBLOCK, signal_set([libc::SIGPROF]));
    let now = processor_time();
    SAMPLED_UNTIL.store(now, Relaxed);
    ring_after(interval_at(now));
    Ok(())
}

fn interval_at(time: u64) -> u64 {
    (time / 100).clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL)
}

fn processor_time() -> u64 {
    // SAFETY: all zeros are a valid `timespec`, and the pointer is to a local.
    let time = unsafe {
        let mut time: libc::timespec = zeroed();
        libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time);
        time
    };
    time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
}

fn ring_after(nanoseconds: u64) {
    INTERVAL.store(nanoseconds, Relaxed);
    // SAFETY: all zeros are a valid `itimerspec`, and the timer is never deleted.
    unsafe {
        let mut setting: libc::itimerspec = zeroed();
        setting.it_value.tv_nsec = nanoseconds as i64;
        libc::timer_settime(TIMER.load(Relaxed), 0, &setting, null_mut());
    }
}

/// A sample weighs as much as the processor time since the one before.
extern "C" fn on_tick(_: c_int, _: *mut libc::siginfo_t, context: *mut libc::ucontext_t) {
    // SAFETY: `errno` is this thread's own, and the kernel passes the context of the interrupted code.
    let (errno, context) = unsafe { (*libc::__errno_location(), &*context) };
    let now = processor_time();
    let earlier = SAMPLED_UNTIL.swap(now, Relaxed);
    // A program that waits, as for input, has used only the time that it took to wake it.
    let is_waiting = now - earlier < INTERVAL.load(Relaxed) / 4;
    if let Some(sampler) = sampler().filter(|_| !is_waiting) {
        sampler.sample(program_counter(context), now - earlier);
    }
    ring_after(if is_waiting { LONGEST_INTERVAL } else { interval_at(now) });
    // SAFETY: as above. The interrupted code may be about to read it.
    unsafe { *libc::__errno_location() = errno };
}

/// Zero on a target that has no native code.
fn program_counter(context: &libc::ucontext_t) -> usize {
    cfg_select! {
        target_arch = "x86_64" => { context.uc_mcontext.gregs[libc::REG_RIP as usize] as usize }
        target_arch = "aarch64" => { context.uc_mcontext.pc as usize }
        _ => { 0 }
    }
}
