//! Writes files, each of which appears whole or not at all.
//!
//! An input is never touched, and a file is replaced or removed only if it is as isotrack wrote it. A single
//! [`Document`] shows that by a checksum at its end. The files of a [`Folder`] are listed, with their checksums, in
//! one such document: their [`Record`].

mod combined;
mod document;
mod draft;
mod event;
mod folder;
mod lock;
mod physics;
mod reconstruction;
mod record;
mod seal;
mod sources;
mod summary;
mod table;

pub use combined::{Combined, Entry, read_entries, refuse_combined};
pub use document::Document;
pub use event::write_event;
pub use folder::Folder;
pub use lock::Lock;
pub use reconstruction::{ROLES, tables, write_reconstruction};
pub use record::{Provenance, REPORT_FILE, Record, Set};
pub use seal::{Kind, checksum};
pub use sources::Sources;
pub use summary::{Request, Summary, is_complete};
pub use table::{Data, FORMAT_VERSION, Table};
