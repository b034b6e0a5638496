//! `isotrack score`: prints the quality of a reconstruction as JSON.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use isokern_tpc::quality::{Figures, score_real, score_simulated};
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::input::scoring::{has_reference, read_found, read_reference, read_truth};

#[derive(clap::Args)]
pub struct Arguments {
    /// An event's folder, then the folder of its tracks. Several pairs of real events are pooled
    #[arg(value_names = ["EVENT_DIR", "OUTPUT_DIR"], num_args = 2.., required = true)]
    folders: Vec<PathBuf>,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let figures = match arguments.folders.as_chunks() {
        (_, [event, ..]) => bail!("{} needs the folder of its tracks after it", event.display()),
        ([[event, output]], []) if !has_reference(event) => {
            score_simulated(&read_truth(event)?, &read_found(output)?).with_context(|| {
                format!("{} was not reconstructed from {}", output.display(), event.display())
            })?
        }
        (pairs, []) => {
            let read = |[event, output]: &[PathBuf; 2]| Ok((read_reference(event)?, read_found(output)?));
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
