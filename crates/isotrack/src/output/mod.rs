//! Writes files, each of which appears whole or not at all.

mod event;
mod folder;
mod reconstruction;

pub use event::write_event;
pub use folder::Folder;
pub use reconstruction::{Summary, write_reconstruction};
