//! The host's side: memory, streams and launches, the same for every backend.

mod access;
mod allocation;
pub(crate) mod arguments;
mod buffer;
mod claim;
mod context;
mod event;
mod failure;
mod launch;
mod pinned;
mod plan;
mod point;
mod shared_memory;
pub(crate) mod sharing;
mod slices;
mod stream;
mod timeline;
mod uses;

pub use arguments::{Arg, SharedLen, Viewable, shared};
pub use buffer::{Buffer, View, ViewMut};
pub use context::Context;
pub use event::Event;
pub use launch::Launch;
pub use pinned::{Pinned, PinnedRead, PinnedWrite};
pub use slices::Slices;
pub use stream::Stream;

pub(crate) use buffer::within;

pub(crate) use crate::backend::lock;
pub use crate::backend::{Abilities, DeviceInfo, LaunchSize};
