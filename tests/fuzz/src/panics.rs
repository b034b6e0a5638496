//! Catches the oracle's panics.

use std::cell::Cell;
use std::panic;
use std::sync::Once;

/// Where `run` panics, if it does; 0 if it only unwinds. The panic is not printed.
pub fn line_of_panic(run: impl FnOnce()) -> Option<u32> {
    thread_local!(static LINE: Cell<Option<u32>> = const { Cell::new(None) });
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| match LINE.get() {
            Some(_) => LINE.set(Some(info.location().map_or(0, panic::Location::line))),
            None => previous(info),
        }));
    });
    LINE.set(Some(0));
    let panicked = panic::catch_unwind(panic::AssertUnwindSafe(run)).is_err();
    LINE.take().filter(|_| panicked)
}
