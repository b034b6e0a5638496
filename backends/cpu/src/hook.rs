//! The panic hook, which alone learns where a kernel has panicked, and keeps that quiet.

use std::cell::Cell;
use std::panic;
use std::sync::atomic::{AtomicBool, Ordering};

thread_local! {
    static IN_KERNEL: Cell<bool> = const { Cell::new(false) };
    static LOCATION: Cell<Option<(String, u32)>> = const { Cell::new(None) };
}

static IS_MISSING: AtomicBool = AtomicBool::new(true);

/// Owned by the hook, so that it is dropped when the user sets another.
struct Presence;

impl Drop for Presence {
    fn drop(&mut self) {
        IS_MISSING.store(true, Ordering::Relaxed);
    }
}

/// Puts the hook in front of the current one, unless it is known to be there.
#[inline]
pub fn ensure() {
    if IS_MISSING.load(Ordering::Relaxed) && IS_MISSING.swap(false, Ordering::Relaxed) {
        install();
    }
}

/// Puts the hook in front of the current one, which still gets all panics outside kernels.
#[cold]
pub fn install() {
    let previous = panic::take_hook();
    let presence = Presence;
    panic::set_hook(Box::new(move |info| {
        let _ = &presence;
        if IN_KERNEL.get() {
            LOCATION.set(info.location().map(|location| (location.file().into(), location.line())));
        } else {
            previous(info);
        }
    }));
}

/// Runs kernel code, which must not unwind out of this. Gives the file and line of its last panic that the hook saw.
pub fn watch<R>(run: impl FnOnce() -> R) -> (R, Option<(String, u32)>) {
    IN_KERNEL.set(true);
    let result = run();
    IN_KERNEL.set(false);
    (result, LOCATION.take())
}
