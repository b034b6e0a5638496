//! Shows the library's `tracing` events on standard error.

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
