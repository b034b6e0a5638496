//! Turns a kernel's panic into a value, without printing it.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use isokern_core::KernelFailure;
use isokern_core::backend::native::Abandoned;

/// A failure so far without its kernel, and the thread if unwinding does not name it.
pub type Failed = (KernelFailure, Option<usize>);

thread_local! {
    static IN_KERNEL: Cell<bool> = const { Cell::new(false) };
    static LOCATION: Cell<Option<(String, u32)>> = const { Cell::new(None) };
}

/// Only a hook learns where a panic happened. Panics outside kernels go on to the previous one.
pub fn install_hook() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        let previous = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            // Where panics abort, the message is all that the user will get.
            if IN_KERNEL.get() && cfg!(panic = "unwind") {
                LOCATION.set(info.location().map(|location| (location.file().into(), location.line())));
            } else {
                previous(info);
            }
        }));
    });
}

/// Runs kernel code. A thread that gave up because another one failed is no failure of its own.
pub fn catch(run: impl FnOnce() -> Result<(), Failed>) -> Option<Failed> {
    IN_KERNEL.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(run));
    IN_KERNEL.set(false);
    let payload = match outcome {
        Ok(result) => return result.err(),
        Err(payload) if payload.is::<Abandoned>() => return None,
        Err(payload) => payload,
    };
    let text =
        payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
    let mut failure = KernelFailure::default();
    failure.message = text.unwrap_or("it panicked").into();
    (failure.file, failure.line) = LOCATION.take().unwrap_or(("an unknown file".into(), 0));
    Some((failure, None))
}
