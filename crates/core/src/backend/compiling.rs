//! When a kernel was last being compiled, so that a watchdog does not blame the device for that time.

use std::sync::Mutex;
use std::time::Instant;

use super::lock;

/// How many compilations are running, and when the last one ended.
static COMPILATIONS: Mutex<(usize, Option<Instant>)> = Mutex::new((0, None));

/// Runs a compiler, which makes no call to a device.
pub fn compiling<R>(compile: impl FnOnce() -> R) -> R {
    struct Running;

    impl Drop for Running {
        fn drop(&mut self) {
            let mut state = lock(&COMPILATIONS);
            *state = (state.0 - 1, Some(Instant::now()));
        }
    }

    lock(&COMPILATIONS).0 += 1;
    let _running = Running;
    compile()
}

/// The latest moment at which this process was [`compiling`], which may be now.
pub fn last_compile() -> Option<Instant> {
    let (running, ended) = *lock(&COMPILATIONS);
    if running > 0 { Some(Instant::now()) } else { ended }
}
