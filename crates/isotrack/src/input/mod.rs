//! Reads files. Every error names the file, the cause and, where there is one, the line.

mod clusters;
mod header;
mod number;
mod plausibility;
pub mod scoring;
mod table;
mod text;

pub use clusters::ClusterFile;
pub use text::{read as read_text, standard_input};
