//! What the report takes from `summary.json`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use isokern_tpc::Cluster;
use serde::Deserialize;

use super::plot::{Card, Content, Section};
use crate::input::Origin;
use crate::output::{FORMAT_VERSION, refuse_combined};

const NAME: &str = "summary.json";
/// In the order in which they run.
const STEPS: [&str; 3] = ["sector", "merge", "fit"];

#[derive(Deserialize)]
pub struct Summary {
    #[serde(flatten)]
    pub origin: Origin,
    input: String,
    pub bz: f32,
    pub backend: String,
    pub device: String,
    pub clusters: usize,
    pub tracks: Option<usize>,
    pub median_ms: f64,
    first_ms: f64,
    warm_ms: Vec<f64>,
    read_ms: Option<f64>,
    group_ms: Option<f64>,
    steps: BTreeMap<String, f64>,
    pub files: BTreeMap<String, u64>,
}

#[derive(Deserialize)]
struct Version {
    format_version: u32,
}

impl Summary {
    /// Also gives the file's text.
    pub fn read(folder: &Path) -> Result<(Self, String)> {
        let path = folder.join(NAME);
        if !path.exists() {
            ensure!(folder.is_dir(), "{} is not a folder: give the --out of `reconstruct`", folder.display());
            match first_event_in(folder) {
                Some(event) => bail!(
                    "{} holds a folder for each event: give one, such as {}",
                    folder.display(),
                    event.display()
                ),
                None => bail!(
                    "{} has no {NAME}, so it is not a finished output of `reconstruct`",
                    folder.display()
                ),
            }
        }
        refuse_combined(folder)?;
        let read = || -> Result<_> {
            let text = std::fs::read_to_string(&path)?;
            let Version { format_version } = serde_json::from_str(&text)?;
            ensure!(
                format_version <= FORMAT_VERSION,
                "format_version is {format_version}, but this isotrack reads only up to {FORMAT_VERSION}"
            );
            Ok((serde_json::from_str(&text)?, text))
        };
        read().with_context(|| path.display().to_string())
    }

    pub fn title(&self) -> String {
        let input = if self.input == "-" { "standard input" } else { &self.input };
        self.origin.event.as_ref().map_or(input.into(), |event| format!("{input}, event {event}"))
    }

    /// Reads the clusters again, from `hits` or else from where they came.
    pub fn clusters(&self, hits: Option<&Path>) -> Result<Vec<Cluster>> {
        let mut origin = self.origin.clone();
        let as_typed = (self.input != "-").then(|| PathBuf::from(&self.input));
        let known = [origin.input_path.take(), as_typed].into_iter().flatten();
        // The path as it was typed still works where the event and its output have moved together.
        origin.input_path = hits.map(Path::to_owned).or_else(|| known.min_by_key(|path| !path.is_file()));
        let path = origin.input_path.as_ref().context("the clusters came from standard input")?;
        let clusters = origin.clusters()?;
        let (now, then) = (clusters.len(), self.clusters);
        ensure!(now == then, "{} has {now} clusters, but the event had {then}", path.display());
        Ok(clusters)
    }

    pub fn times(&self) -> Section {
        let mut section = Section::new("Times");
        let mut bars: Vec<_> = self.steps.clone().into_iter().collect();
        bars.sort_by_key(|(name, _)| STEPS.iter().position(|step| step == name));
        if bars.is_empty() {
            section.notes.push("The steps were not timed. Reconstruct with --timings to see them.".into());
        } else {
            section.cards.push(Card::new("Step times", "Each with its transfers.", Content::Times { bars }));
        }

        let warm = (!self.warm_ms.is_empty()).then_some(self.median_ms);
        let stages = [
            ("reading", self.read_ms),
            ("grouping", self.group_ms),
            ("first run", Some(self.first_ms)),
            ("repeats", warm),
        ];
        let bars = stages.into_iter().filter_map(|(name, ms)| Some((name.into(), ms?))).collect();
        let caption = "The first run also allocates memory and loads the kernels. Any repeats are shown by their median.";
        section.cards.push(Card::new("From file to tracks", caption, Content::Times { bars }));
        section
    }
}

fn first_event_in(folder: &Path) -> Option<PathBuf> {
    let entries =
        folder.read_dir().ok()?.flatten().filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    let children: Vec<_> = entries.map(|entry| entry.path()).collect();
    let own = children.iter().filter(|child| child.join(NAME).exists()).min().cloned();
    own.or_else(|| children.iter().find_map(|child| first_event_in(child)))
}
