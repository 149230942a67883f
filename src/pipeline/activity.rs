//! What the pipeline is doing, so that a crash can name the pass and the function.

use std::{cell::Cell, panic};

use crate::base::symbol::Symbol;

thread_local! {
    /// A whole-program pass has no function.
    static CURRENT: Cell<Option<(&'static str, Option<Symbol>)>> = const { Cell::new(None) };
}

pub(super) fn during<T>(pass: &'static str, function: Option<Symbol>, work: impl FnOnce() -> T) -> T {
    let outer = CURRENT.replace(Some((pass, function)));
    let result = work();
    CURRENT.set(outer);
    result
}

pub(super) fn describe() -> Option<String> {
    let (pass, function) = CURRENT.get()?;
    Some(match function {
        Some(function) => format!("running `{pass}` on `{function}`"),
        None => format!("running `{pass}` on the whole program"),
    })
}

/// Adds the activity to the message of any later panic.
pub fn name_in_crashes() {
    let standard = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        standard(info);
        describe().into_iter().for_each(|activity| eprintln!("note: the compiler was {activity}"));
    }));
}
