//! `summary.json`, which is written last and so marks a folder as complete.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::Result;
use isokern_tpc::Settings;
use serde::Serialize;
use serde_json::{Map, Value};

use super::Folder;
use super::table::FORMAT_VERSION;
use crate::format::Format;
use crate::input::Origin;
use crate::timing::Timing;

pub const FILE: &str = "summary.json";

/// All that decides the bytes of the tables.
#[derive(Serialize)]
pub struct Request<'a> {
    format_version: u32,
    isotrack_version: &'static str,
    #[serde(flatten)]
    origin: &'a Origin,
    pub format: Format,
    bz: f32,
    /// `None` for all.
    only_steps: Option<&'a [String]>,
    pub settings: &'a Settings,
}

impl<'a> Request<'a> {
    pub fn new(
        origin: &'a Origin,
        format: Format,
        bz: f32,
        only_steps: Option<&'a [String]>,
        settings: &'a Settings,
    ) -> Self {
        let isotrack_version = env!("CARGO_PKG_VERSION");
        Self { format_version: FORMAT_VERSION, isotrack_version, origin, format, bz, only_steps, settings }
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
}

#[derive(Serialize)]
struct WithFiles<'a> {
    files: &'a BTreeMap<String, u64>,
    #[serde(flatten)]
    summary: &'a Summary<'a>,
}

impl Summary<'_> {
    /// `files` are those of the tables, with their sizes.
    pub(super) fn write(&self, folder: &Folder, files: &BTreeMap<String, u64>) -> Result<()> {
        folder.write_json(FILE, &WithFiles { files, summary: self })
    }
}

/// Whether a folder holds all that this request would write.
pub fn is_complete(folder: &Path, request: &Request) -> bool {
    let check = || -> Option<bool> {
        let found: Map<String, Value> = serde_json::from_slice(&fs::read(folder.join(FILE)).ok()?).ok()?;
        // Through text, so that floats are rounded as they were in the file.
        let wanted: Map<String, Value> = serde_json::from_slice(&serde_json::to_vec(request).ok()?).ok()?;
        let is_same = |(key, value): (&String, _)| found.get(key) == Some(value);
        let is_whole =
            |(name, size): (&String, &Value)| folder.join(name).metadata().is_ok_and(|it| *size == it.len());
        Some(wanted.iter().all(is_same) && found.get("files")?.as_object()?.iter().all(is_whole))
    };
    request.origin.input_path.is_some() && check() == Some(true)
}
