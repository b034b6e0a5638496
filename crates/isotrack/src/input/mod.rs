//! Reads files. Every error names the file, the cause and, where there is one, the line.

mod calibration;
mod clusters;
mod contents;
mod geometry;
mod listing;
mod origin;
pub mod pipes;
pub mod scoring;
mod table;
mod text;

pub use calibration::{read_calibration, read_distortions};
pub use clusters::{ClusterFile, Layout, is_alice_tree};
pub use geometry::{NamedGeometry, RecordedGeometry};
pub use listing::{EXTENSIONS, list_files};
pub use origin::Origin;
pub use table::{Cell, Cells, LentColumn, LentTable, MAX_ROWS, Numbers, check_room, read_columns, read_like};
pub use text::{is_standard_input, read as read_text, standard_input};

pub use crate::format::find_table;
