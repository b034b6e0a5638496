//! `isotrack score`: prints the quality of a reconstruction as JSON.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use isokern_tpc::Geometry;
use isokern_tpc::quality::{Figures, score_real, score_simulated};
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::input::scoring::{has_reference, read_found, read_reference, read_truth};
use crate::input::{NamedGeometry, RecordedGeometry};
use crate::options::named_geometry;

#[derive(clap::Args)]
pub struct Arguments {
    /// An event's folder, then the folder of its tracks. Several pairs of real events are pooled
    #[arg(value_names = ["EVENT_DIR", "OUTPUT_DIR"], num_args = 2.., required = true)]
    folders: Vec<PathBuf>,
    /// The chamber, whose rows decide how long a track must be [default: the one that the folders record, or run3]
    #[arg(long, value_name = "NAME", value_parser = named_geometry())]
    geometry: Option<NamedGeometry>,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let found = |event: &Path, output: &Path| match &arguments.geometry {
        Some(named) => read_found(output, &named.geometry),
        None => {
            read_found(output, &RecordedGeometry::in_folders(event, output)?.unwrap_or_else(Geometry::run3))
        }
    };
    let figures = match arguments.folders.as_chunks() {
        (_, [event, ..]) => bail!("{} needs the folder of its tracks after it", event.display()),
        ([[event, output]], []) if !has_reference(event) => {
            score_simulated(&read_truth(event)?, &found(event, output)?).with_context(|| {
                format!("{} was not reconstructed from {}", output.display(), event.display())
            })?
        }
        (pairs, []) => {
            let read = |[event, output]: &[PathBuf; 2]| Ok((read_reference(event)?, found(event, output)?));
            let events = pairs.iter().map(read).collect::<Result<Vec<_>>>()?;
            score_real(events.iter().map(|(reference, found)| (reference, found)))
        }
    };
    writeln!(out, "{}", serde_json::to_string_pretty(&Rounded(figures))?)?;
    Ok(())
}

/// The figures in their own order, to four decimals.
struct Rounded(Figures);

impl Serialize for Rounded {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("findable", &self.0.findable)?;
        for (name, value) in self.0.named() {
            map.serialize_entry(name, &value.map(|value| (value * 1e4).round() / 1e4))?;
        }
        map.end()
    }
}
