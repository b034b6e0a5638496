//! Finds the files of clusters in a folder.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::output::Set;

pub const EXTENSIONS: [&str; 5] = ["csv", "tsv", "parquet", "pq", "root"];
/// The tables that lie beside an event's clusters, or come from them.
const OTHER_TABLES: [&str; 7] =
    ["truth", "particles", "reference", "reference_hits", "tracks", "assignments", "labels"];

/// The files in and below a folder, in order of their paths. Links to folders are not followed.
pub fn list_files(folder: &Path) -> Result<Vec<PathBuf>> {
    let (mut files, mut folders) = (Vec::new(), vec![folder.to_owned()]);
    while let Some(folder) = folders.pop() {
        let entries = fs::read_dir(&folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        for entry in entries.with_context(|| format!("cannot list {}", folder.display()))? {
            let name = entry.file_name().to_string_lossy().to_lowercase();
            if name.starts_with('.') {
                continue;
            } else if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.push(entry.path());
            } else if may_hold_clusters(&name) && !is_requested_result(&folder, &name) {
                files.push(entry.path());
            }
        }
    }
    ensure!(
        !files.is_empty(),
        "{} holds no file of clusters: their names end in .{}, and perhaps .gz",
        folder.display(),
        EXTENSIONS.join(", .")
    );
    files.sort();
    Ok(files)
}

/// Such a name may as well be a user's.
fn is_requested_result(folder: &Path, name: &str) -> bool {
    Set::Tracks.names_on_request().iter().any(|own| own == name) && Set::Tracks.lists(folder, name)
}

fn may_hold_clusters(name: &str) -> bool {
    let parts = name.strip_suffix(".gz").unwrap_or(name).rsplit_once('.');
    let is_table = |(stem, extension)| EXTENSIONS.contains(&extension) && !OTHER_TABLES.contains(&stem);
    parts.is_some_and(is_table) && !Set::Dump.takes(name)
}
