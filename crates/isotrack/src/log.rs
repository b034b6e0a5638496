//! What goes to standard error: our own lines, and the library's `tracing` events.

use std::cell::RefCell;
use std::io::Write;

use tracing::Level;

thread_local!(static GATHERED: RefCell<Option<Vec<String>>> = const { RefCell::new(None) });

/// Gives the lines that `work` says on this thread, in place of printing them.
pub fn gather<R>(work: impl FnOnce() -> R) -> (R, Vec<String>) {
    // A thread of rayon's may take up one task within another.
    let outer = GATHERED.replace(Some(Vec::new()));
    let result = work();
    (result, GATHERED.replace(outer).unwrap_or_default())
}

/// One write keeps the lines of several ranks from mixing.
pub fn say_line(line: String) {
    GATHERED.with_borrow_mut(|gathered| match gathered {
        Some(lines) => lines.push(line),
        None => _ = std::io::stderr().write_all((line + "\n").as_bytes()),
    });
}

pub fn start(debug_level: u8) {
    let level = match debug_level {
        0 | 1 => Level::WARN,
        2 => Level::DEBUG,
        _ => Level::TRACE,
    };
    tracing_subscriber::fmt()
        .with_max_level(level)
        .with_writer(std::io::stderr)
        .without_time()
        .with_target(false)
        .init();
}

/// Prints a line on standard error.
macro_rules! say {
    ($($arguments:tt)*) => {
        $crate::log::say_line(format!($($arguments)*))
    };
}

pub(crate) use say;
