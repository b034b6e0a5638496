//! Writes files, each of which appears whole or not at all.

mod event;
mod folder;
mod reconstruction;
mod summary;
mod table;

pub use event::write_event;
pub use folder::Folder;
pub use reconstruction::write_reconstruction;
pub use summary::{Request, Summary, is_complete};
pub use table::FORMAT_VERSION;
