//! What goes to standard error: our own lines, and the library's `tracing` events.

use tracing::Level;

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

/// Prints a line on standard error in one write, so that those of several ranks do not mix.
macro_rules! say {
    ($($arguments:tt)*) => {
        _ = std::io::Write::write_all(&mut std::io::stderr(), (format!($($arguments)*) + "\n").as_bytes())
    };
}

pub(crate) use say;
