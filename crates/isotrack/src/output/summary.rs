//! `summary.json`, which is written last and so marks a folder as complete.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use isokern_chain::Size;
use isokern_tpc::{Settings, Tracker};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::table::FORMAT_VERSION;
use super::{Provenance, Set};
use crate::format::Format;
use crate::input::Origin;
use crate::options::Choices;
use crate::timing::Timing;

/// All that decides the bytes of the tables.
#[derive(Serialize)]
pub struct Request<'a> {
    format_version: u32,
    isotrack_version: &'static str,
    #[serde(flatten)]
    origin: &'a Origin,
    pub format: Format,
    /// `None` if it is to come from a file that has not been read.
    pub bz: Option<f32>,
    /// `None` for all.
    pub only_steps: Option<&'a [String]>,
    /// In bytes. It counts only where it cuts a time frame.
    pub memory_limit: Option<usize>,
    pub settings: &'a Settings,
    /// A checksum of the calibration and the distortions, if there are any.
    calibration: Option<&'a str>,
}

impl<'a> Request<'a> {
    /// For all steps, with no limit and no field yet.
    pub fn new(origin: &'a Origin, format: Format, choices: &'a Choices) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            isotrack_version: env!("CARGO_PKG_VERSION"),
            origin,
            format,
            bz: None,
            only_steps: None,
            memory_limit: None,
            settings: &choices.settings,
            calibration: choices.calibration_checksum.as_deref(),
        }
    }
}

/// What was done, on what, and how long it took.
#[derive(Serialize)]
pub struct Summary<'a> {
    pub input: &'a str,
    pub backend: &'a str,
    pub device: &'a str,
    pub processors: usize,
    /// Of the process, if there were several.
    pub rank: Option<usize>,
    pub clusters: usize,
    /// None if the fit was left out.
    pub tracks: Option<usize>,
    pub is_frame: bool,
    /// More than one if a time frame was cut to fit.
    pub pieces: usize,
    /// Whether the field was the file's own.
    pub bz_from_file: bool,
    /// The events that its times are of.
    pub batch: usize,
    pub reruns: usize,
    pub recoveries: &'a [String],
    /// For the whole file.
    pub read_ms: f64,
    pub group_ms: f64,
    /// The mean time of each step in ms, if they were timed.
    pub steps: BTreeMap<&'a str, f64>,
    #[serde(flatten)]
    pub timing: &'a Timing,
    #[serde(flatten)]
    pub request: Request<'a>,
    #[serde(flatten)]
    pub provenance: &'a Provenance,
}

/// What is needed of a summary, besides its request, to tell whether another request would give the same tables.
#[derive(Deserialize)]
struct Done {
    files: BTreeMap<String, u64>,
    clusters: usize,
    is_frame: bool,
    pieces: usize,
    memory_limit: Option<usize>,
    bz_from_file: bool,
}

impl Done {
    fn is_cut_as_under(&self, limit: Option<usize>) -> bool {
        let would_be_whole = !self.is_frame || self.clusters <= Tracker::max_uncut_clusters(limit.map(Size));
        self.memory_limit == limit || (self.pieces == 1 && would_be_whole)
    }
}

/// Whether a folder holds all that this request would write.
pub fn is_complete(folder: &Path, request: &Request) -> bool {
    let check = || -> Option<bool> {
        let path = Some(folder.join(Set::Tracks.record_file())).filter(|path| path.is_file())?;
        let text = fs::read(path).ok()?;
        let found: Map<String, Value> = serde_json::from_slice(&text).ok()?;
        let done: Done = serde_json::from_slice(&text).ok()?;
        // Through text, so that floats are rounded as they were in the file.
        let wanted: Map<String, Value> = serde_json::from_slice(&serde_json::to_vec(request).ok()?).ok()?;
        let is_same = |(key, value): (&String, &Value)| match key.as_str() {
            "bz" if request.bz.is_none() => done.bz_from_file,
            "memory_limit" => done.is_cut_as_under(request.memory_limit),
            _ => found.get(key) == Some(value),
        };
        let is_whole =
            |(name, &size): (&String, &u64)| folder.join(name).metadata().is_ok_and(|it| it.len() == size);
        Some(wanted.iter().all(is_same) && done.files.iter().all(is_whole))
    };
    request.origin.input_path.is_some() && check() == Some(true)
}
