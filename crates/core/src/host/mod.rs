//! The host's side: memory, streams and launches, the same for every backend.

mod allocation;
pub(crate) mod arguments;
mod buffer;
mod context;
mod event;
mod launch;
mod pinned;
mod shared_memory;
pub(crate) mod sharing;
mod stream;
mod timeline;

pub use arguments::{Arg, SharedLen, shared};
pub use buffer::{Buffer, View, ViewMut};
pub use context::Context;
pub use event::Event;
pub use launch::Launch;
pub use pinned::{Pinned, PinnedRead, PinnedWrite};
pub use stream::Stream;

pub use crate::backend::DeviceInfo;
pub(crate) use crate::backend::lock;
