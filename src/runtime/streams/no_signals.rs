//! Takes the place of `signals.rs` outside Linux. With no handlers, output is written at once, so a signal
//! has nothing to lose.

pub fn install() -> bool {
    false
}

pub fn start_timer() {}

pub fn is_pending() -> bool {
    false
}

pub fn acknowledge_timer() {}

pub fn is_overdue() -> bool {
    false
}

pub fn die_if_asked() {}

pub fn report_oversized_files() {}
