//! The signals that empty the output buffers: a timer's, and those that ask the process to end.
//!
//! The handlers do the work themselves, so running code polls nothing and there is no second thread.

use std::{
    ffi::{c_int, c_void},
    mem::zeroed,
    ptr::null_mut,
    sync::atomic::{AtomicBool, AtomicI32, AtomicPtr, AtomicU32, Ordering::SeqCst},
};

use super::output::serve_signals;

const ENDING_SIGNALS: [c_int; 3] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];
/// Ignored by default, so taking it changes nothing for whoever sends signals or has set an alarm.
const TIMER_SIGNAL: c_int = libc::SIGURG;
/// How long output may stay in a buffer.
const TICK_NANOSECONDS: i32 = 50_000_000;
/// How long a dying process waits for a slow reader. A second signal does not shorten it, since `timeout`
/// and service managers send two at once.
const TICKS_OF_GRACE: u32 = 20;

static TIMER: AtomicPtr<c_void> = AtomicPtr::new(null_mut());
static HAS_TIMER_RUNG: AtomicBool = AtomicBool::new(false);
/// The first ending signal that came, or 0.
static ENDING: AtomicI32 = AtomicI32::new(0);
static TICKS_SINCE_ENDING: AtomicU32 = AtomicU32::new(0);

/// Whether it worked. If not, nothing has changed.
pub fn install() -> bool {
    // SAFETY: all zeros are valid for these C structures, and each pointer is to a local.
    unsafe {
        let (mut event, mut timer) = (zeroed::<libc::sigevent>(), null_mut());
        (event.sigev_notify, event.sigev_signo) = (libc::SIGEV_SIGNAL, TIMER_SIGNAL);
        if libc::timer_create(libc::CLOCK_MONOTONIC, &mut event, &mut timer) != 0 {
            return false;
        }
        TIMER.store(timer, SeqCst);
        handle(TIMER_SIGNAL);
        // The mask is inherited.
        let mut timer_signal = zeroed();
        libc::sigaddset(&mut timer_signal, TIMER_SIGNAL);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &timer_signal, null_mut());
    }
    ENDING_SIGNALS.into_iter().filter(|&signal| !is_ignored(signal)).for_each(handle);
    true
}

/// Makes a write past `ulimit -f` fail like any other, where it would kill the process.
pub fn report_oversized_files() {
    // SAFETY: ignoring a signal installs no code.
    unsafe { libc::signal(libc::SIGXFSZ, libc::SIG_IGN) };
}

/// As under `nohup`.
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros are a valid `sigaction`, and without a new action the call only reads.
    unsafe {
        let mut current: libc::sigaction = zeroed();
        libc::sigaction(signal, null_mut(), &mut current);
        current.sa_sigaction == libc::SIG_IGN
    }
}

/// Signals must break into a blocked write, even a handler's own. So calls are not restarted, and no
/// signal is held back while a handler runs.
fn handle(signal: c_int) {
    // SAFETY: all zeros are a valid `sigaction`, and `on_signal` does only what a handler may.
    unsafe {
        let mut action: libc::sigaction = zeroed();
        action.sa_sigaction = on_signal as *const () as usize;
        action.sa_flags = libc::SA_NODEFER;
        libc::sigaction(signal, &action, null_mut());
    }
}

extern "C" fn on_signal(signal: c_int) {
    // SAFETY: `errno` is this thread's own.
    let errno = unsafe { *libc::__errno_location() };
    if signal != TIMER_SIGNAL {
        if ENDING.compare_exchange(0, signal, SeqCst, SeqCst).is_ok() {
            start_timer();
        }
    } else if ENDING.load(SeqCst) != 0 {
        TICKS_SINCE_ENDING.fetch_add(1, SeqCst);
        start_timer();
    } else {
        HAS_TIMER_RUNG.store(true, SeqCst);
    }
    serve_signals();
    // SAFETY: as above. The interrupted code may be about to read it.
    unsafe { *libc::__errno_location() = errno };
}

/// It rings once. [`install`] has succeeded.
pub fn start_timer() {
    // SAFETY: all zeros are a valid `itimerspec`, and the timer is never deleted.
    unsafe {
        let mut setting: libc::itimerspec = zeroed();
        setting.it_value.tv_nsec = TICK_NANOSECONDS.into();
        libc::timer_settime(TIMER.load(SeqCst), 0, &setting, null_mut());
    }
}

/// Whether a signal has asked for the buffers to be emptied.
#[inline]
pub fn is_pending() -> bool {
    HAS_TIMER_RUNG.load(SeqCst) || ENDING.load(SeqCst) != 0
}

pub fn acknowledge_timer() {
    HAS_TIMER_RUNG.store(false, SeqCst);
}

/// Whether the process should have ended by now.
pub fn is_overdue() -> bool {
    TICKS_SINCE_ENDING.load(SeqCst) >= TICKS_OF_GRACE
}

/// Ends the process by the ending signal that came, if one did.
pub fn die_if_asked() {
    let signal = ENDING.load(SeqCst);
    if signal != 0 {
        // SAFETY: these calls take no pointers, and a handler may make them.
        unsafe {
            libc::signal(signal, libc::SIG_DFL);
            libc::raise(signal);
            // The first process of a container outlives that.
            libc::_exit(128 + signal);
        }
    }
}
