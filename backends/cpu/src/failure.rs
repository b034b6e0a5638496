//! Turns a kernel's panic into a value.

use std::panic::{self, AssertUnwindSafe};

use isokern_core::backend::native::Abandoned;

use crate::hook;

#[cfg(panic = "abort")]
compile_error!(
    "isokern cannot be built with `panic = \"abort\"`: on the CPU a kernel's failure unwinds until it becomes an `Err`, \
     and would end the process. Remove that line from the profile in Cargo.toml. To abort on your own panics, call \
     `std::process::abort()` in a panic hook, which kernels' failures do not reach"
);

/// Why a thread has stopped.
pub struct Failed {
    pub message: String,
    /// The file and line, unless another panic hook has got them.
    pub location: Option<(String, u32)>,
    /// Its global index, unless unwinding names it.
    pub thread: Option<usize>,
}

/// Runs kernel code. A thread that gave up because another one failed is no failure of its own.
pub fn catch(run: impl FnOnce() -> Result<(), Failed>) -> Option<Failed> {
    let (outcome, location) = hook::watch(|| panic::catch_unwind(AssertUnwindSafe(run)));
    let payload = match outcome {
        Ok(result) => return result.err(),
        Err(payload) if payload.is::<Abandoned>() => return None,
        Err(payload) => payload,
    };
    let text =
        payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
    Some(Failed { message: text.unwrap_or("it panicked").into(), location, thread: None })
}
