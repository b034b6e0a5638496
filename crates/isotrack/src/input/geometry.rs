//! The chamber that `--geometry` names, and how a result records it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use isokern_tpc::Geometry;
use serde::{Deserialize, Serialize};

use super::read_text;

/// A built-in geometry, or one from a file.
#[derive(Clone)]
pub struct NamedGeometry {
    pub geometry: Geometry,
    pub file: Option<PathBuf>,
}

impl NamedGeometry {
    pub fn find(name: PathBuf) -> Result<Self> {
        match name.to_string_lossy().parse() {
            Ok(geometry) => Ok(Self { geometry, file: None }),
            Err(error) if !name.exists() => bail!("{error}, or a TOML file that exists"),
            Err(_) => Ok(Self { geometry: Geometry::from_toml(&read_text(&name)?)?, file: Some(name) }),
        }
    }
}

/// Enough to have a geometry again, whatever has become of its file.
#[derive(Clone, Serialize, Deserialize)]
pub struct RecordedGeometry {
    #[serde(rename = "geometry")]
    name: String,
    /// `None` for one that is built in.
    #[serde(rename = "geometry_toml")]
    toml: Option<String>,
}

impl RecordedGeometry {
    pub fn of(geometry: &Geometry) -> Self {
        let toml = (!Geometry::built_in().contains(geometry)).then(|| geometry.toml().into());
        Self { name: geometry.name().into(), toml }
    }

    pub fn get(&self) -> Result<Geometry> {
        Ok(self.toml.as_deref().map_or_else(|| self.name.parse(), Geometry::from_toml)?)
    }

    /// That of a simulated event or, failing that, of its tracks. Other programs' files have none.
    pub fn in_folders(event: &Path, output: &Path) -> Result<Option<Geometry>> {
        for path in [event.join("simulation.json"), output.join("summary.json")] {
            let text = std::fs::read(&path).unwrap_or_default();
            if let Ok(recorded) = serde_json::from_slice::<Self>(&text) {
                return recorded.get().map(Some).with_context(|| path.display().to_string());
            }
        }
        Ok(None)
    }
}
