//! The HTML page about one event. This side works out the numbers, and the scripts in `page/` draw them.
//! `page/types.d.ts` mirrors what is serialised.

mod display;
mod helix;
mod page;
mod peaks;
mod plot;
mod quality;
mod spectra;
mod summary;
mod track;

use std::path::Path;

use anyhow::{Context, Result};
use serde::Serialize;

use display::{Display, Placed};
use plot::{Section, grouped};
use summary::Summary;

#[derive(Serialize)]
pub struct Report {
    title: String,
    headline: Vec<(&'static str, String)>,
    /// What is left out or in doubt, and why.
    pub notes: Vec<String>,
    event: Display,
    sections: Vec<Section>,
    summary: String,
}

impl Report {
    /// Clusters that were named by `hits` must be the event's. Those that only the summary names may be gone.
    pub fn read(folder: &Path, hits: Option<&Path>, truth: Option<&Path>) -> Result<Self> {
        let (summary, text) = Summary::read(folder)?;
        let geometry = &summary.origin.geometry.get()?;
        let tracks = track::read_tracks(folder, &summary, geometry)?;
        let members = track::read_members(folder, &tracks)?;

        let mut notes = Vec::new();
        let clusters =
            summary.clusters(hits).and_then(|clusters| Placed::new(&clusters, &tracks, &members, geometry));
        let clusters = match (clusters, hits) {
            (Err(error), None) => {
                notes.push(format!(
                    "Only tracks are drawn: {error:#}. Name the event's clusters with --hits."
                ));
                None
            }
            (clusters, _) => Some(clusters.context("--hits does not give this event's clusters")?),
        };
        let event = Display::new(&tracks, clusters, geometry, &mut notes);

        let mut sections = vec![spectra::section(&tracks, geometry), peaks::section(folder, &summary)?];
        if let Some(event) = truth {
            sections.push(quality::section(event, folder, summary.clusters, geometry, &mut notes)?);
        }
        sections.push(summary.times());

        let on_tracks = members.iter().map(Vec::len).sum::<usize>() as f64 / summary.clusters.max(1) as f64;
        let headline = vec![
            ("Tracks", grouped(tracks.len())),
            ("Clusters", grouped(summary.clusters)),
            ("On tracks", format!("{:.1}%", 100.0 * on_tracks)),
            ("Field", format!("{} kG", summary.bz)),
            ("Geometry", geometry.name().into()),
            ("Time", format!("{:.1} ms", summary.median_ms)),
            ("Device", format!("{}: {}", summary.backend, summary.device)),
        ];
        Ok(Self { title: summary.title(), headline, notes, event, sections, summary: text })
    }

    pub fn page(&self) -> Result<String> {
        Ok(page::around(&serde_json::to_string(self)?))
    }
}
