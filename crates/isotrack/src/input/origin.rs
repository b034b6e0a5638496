//! Where an event's clusters came from, so that they can be read again and a change can be noticed.

use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use anyhow::{Context, Result, ensure};
use isokern_tpc::{Cluster, Geometry};
use serde::{Deserialize, Serialize};

use super::{ClusterFile, Layout, RecordedGeometry, is_standard_input};

#[derive(Clone, Serialize, Deserialize)]
pub struct Origin {
    /// Absolute. `None` for what cannot be read again, such as standard input.
    pub input_path: Option<PathBuf>,
    pub input_bytes: Option<u64>,
    pub input_modified_ns: Option<u64>,
    #[serde(flatten)]
    pub geometry: RecordedGeometry,
    /// The value in the `event` column, if the file holds several.
    pub event: Option<String>,
    #[serde(default)]
    pub layout: Layout,
}

impl Origin {
    /// A file as it is now.
    pub fn of(path: &Path, geometry: &Geometry, layout: &Layout) -> Self {
        let file = path.metadata().ok().filter(|it| it.is_file() && !is_standard_input(path));
        let modified = file.as_ref().and_then(|it| it.modified().ok()?.duration_since(UNIX_EPOCH).ok());
        Self {
            // JSON cannot hold a path that is not Unicode.
            input_path: file.as_ref().and(path.canonicalize().ok()).filter(|path| path.to_str().is_some()),
            input_bytes: file.map(|it| it.len()),
            input_modified_ns: modified.map(|time| time.as_nanos() as u64),
            geometry: RecordedGeometry::of(geometry),
            event: None,
            layout: layout.clone(),
        }
    }

    /// The event's clusters, as the tracker got them.
    pub fn clusters(&self) -> Result<Vec<Cluster>> {
        let path = self
            .input_path
            .as_ref()
            .context("the clusters did not come from a file that can be read again")?;
        let geometry = self.geometry.get()?;
        let file = ClusterFile::read(path, &geometry, &self.layout)?;
        let Some(event) = &self.event else {
            ensure!(file.events() == 1, "{} now holds {} events", path.display(), file.events());
            return file.clusters(0);
        };
        let index = (0..file.events()).find(|&index| file.event_name(index).as_ref() == Some(event));
        file.clusters(index.with_context(|| format!("{} has no event {event}", path.display()))?)
    }
}
