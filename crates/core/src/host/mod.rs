//! The host's side: memory, streams and launches, the same for every backend.

mod allocation;
pub(crate) mod arguments;
mod buffer;
mod context;
mod event;
mod launch;
mod pinned;
mod stream;
mod timeline;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use arguments::{Arg, SharedLen, shared};
pub use buffer::{Buffer, View, ViewMut};
pub use context::Context;
pub use event::Event;
pub use launch::Launch;
pub use pinned::{Pinned, PinnedRead, PinnedWrite};
pub use stream::Stream;

pub use crate::backend::DeviceInfo;

/// Locks bookkeeping that stays consistent even if its holder panics.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
