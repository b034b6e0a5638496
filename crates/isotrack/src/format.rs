//! The formats of tables.

use std::path::{Path, PathBuf};

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    /// Text, with commas
    #[default]
    Csv,
    /// Apache Parquet
    Parquet,
    /// A ROOT file with one tree
    Root,
}

impl Format {
    pub const ALL: [Self; 3] = [Self::Csv, Self::Parquet, Self::Root];

    pub fn file_name(self, table: &str) -> String {
        match self {
            Self::Csv => format!("{table}.csv"),
            Self::Parquet => format!("{table}.parquet"),
            Self::Root => format!("{table}.root"),
        }
    }
}

/// The file in a folder that holds a table, in whichever format it is.
pub fn find_table(folder: &Path, name: &str) -> Option<PathBuf> {
    let names =
        Format::ALL.map(|format| format.file_name(name)).into_iter().chain([format!("{name}.csv.gz")]);
    names.map(|name| folder.join(name)).find(|path| path.exists())
}
