//! `--combine`: each process stores its events in hidden parts as it goes, and at the end the first merges them.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::Result;
use isokern_tpc::Tracks;
use serde::Serialize;

use super::feed::Event;
use super::kept::Judge;
use super::plan::Plan;
use crate::format::Format;
use crate::input::{MAX_ROWS, Origin, RecordedGeometry};
use crate::output::{
    Combined, Entry, FORMAT_VERSION, Provenance, Set, Table, checksum, read_entries, tables,
};
use crate::team::RunId;

const PARTS: &str = ".isotrack-parts";
/// A part is stored when it is this old, so a kill loses little.
const PART_TIME: Duration = Duration::from_secs(10);
/// A rank also stores one that is this long. A process that is alone will hold all rows anyway.
const PART_ROWS: usize = 4 << 20;

/// The summary of a combined set, or of a part.
#[derive(Serialize)]
struct About<'a> {
    format_version: u32,
    isotrack_version: &'static str,
    format: Format,
    events: usize,
    #[serde(flatten)]
    geometry: RecordedGeometry,
    settings: &'a isokern_tpc::Settings,
    calibration: &'a Option<String>,
    #[serde(flatten)]
    provenance: Provenance,
}

/// The checksums of an event's request, and of what it has in common with the others.
pub fn checksums(plan: &Plan, origin: &Origin) -> [String; 2] {
    let Plan { arguments, choices, .. } = plan;
    let request = arguments.request(origin, choices.bz.map(|bz| bz.kg), choices);
    let shared =
        (env!("CARGO_PKG_VERSION"), &origin.geometry, &choices.settings, &choices.calibration_checksum);
    [serde_json::to_vec(&request), serde_json::to_vec(&shared)]
        .map(|text| checksum(&[&text.expect("it is plain data")]))
}

fn blanks(plan: &Plan) -> Result<Vec<Table>> {
    tables(&plan.geometry, 0.0, &plan.choices.settings, &Tracks::default())
}

fn write(plan: &Plan, run_id: RunId, events: Combined, path: &Path, format: Format) -> Result<()> {
    let about = About {
        format_version: FORMAT_VERSION,
        isotrack_version: env!("CARGO_PKG_VERSION"),
        format,
        events: events.entries.len(),
        geometry: RecordedGeometry::of(&plan.geometry),
        settings: &plan.choices.settings,
        calibration: &plan.choices.calibration_checksum,
        provenance: Provenance { run_id: run_id.to_string(), folder: Some(String::new()) },
    };
    events.write(&plan.folder(path, Set::Tracks), format, &about)
}

fn parts(plan: &Plan) -> Vec<PathBuf> {
    let entries = fs::read_dir(plan.arguments.out.join(PARTS)).into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_type().is_ok_and(|it| it.is_dir())).map(|entry| entry.path()).collect()
}

/// The combined sets in `--out` that a run builds on: all if it resumes, and otherwise its own.
pub fn stored(plan: &Plan, run_id: Option<RunId>) -> Vec<PathBuf> {
    let is_wanted = |path: &PathBuf| {
        let record = plan.folder(path, Set::Tracks).record().filter(|record| record.events.is_some());
        record.is_some_and(|it| {
            plan.arguments.resume || run_id.is_some_and(|id| it.provenance.run_id == id.to_string())
        })
    };
    [plan.arguments.out.clone()].into_iter().chain(parts(plan)).filter(is_wanted).collect()
}

pub fn entry(plan: &Plan, run_id: RunId, event: &Event) -> Entry {
    let [request, settings] = checksums(plan, &event.origin);
    Entry {
        event: event.name.clone(),
        input_path: event.origin.input_path.clone(),
        input_event: event.origin.event.clone(),
        bz: event.bz_kg,
        clusters: event.clusters.len(),
        rows: Default::default(),
        run_id: run_id.to_string(),
        request,
        settings,
    }
}

/// The events that one process has not stored yet.
#[derive(Default)]
pub struct Pending {
    events: Vec<Combined>,
    /// At least those that their longest table would have.
    rows: usize,
    since: Option<Instant>,
}

impl Pending {
    pub fn add(&mut self, entry: Entry, tables: Vec<Table>) {
        let event = Combined::of_event(entry, tables);
        self.rows += event.rows();
        self.since.get_or_insert_with(Instant::now);
        self.events.push(event);
    }

    pub fn is_due(&self, is_alone: bool) -> bool {
        let most_rows = if is_alone { MAX_ROWS as usize / 2 } else { PART_ROWS };
        self.since.is_some_and(|since| since.elapsed() > PART_TIME) || self.rows > most_rows
    }

    pub fn store(&mut self, plan: &Plan, run_id: RunId) -> Result<()> {
        let Self { events, .. } = std::mem::take(self);
        if events.is_empty() {
            return Ok(());
        }
        let events = Combined::merge(events.iter(), &blanks(plan)?, |_| true)?;
        let path = plan.arguments.out.join(PARTS).join(RunId::random().to_string());
        fs::create_dir_all(&path)?;
        write(plan, run_id, events, &path, Format::Parquet)
    }
}

/// Merges the parts, the last events and any earlier results that stay, and gives the numbers of events that are there and that are gone.
pub fn finish(plan: &Plan, run_id: RunId, mut last: Pending) -> Result<[usize; 2]> {
    // If that fails, `--resume` is to find the last events too.
    let events = merge(plan, run_id, &last).inspect_err(|_| _ = last.store(plan, run_id))?;
    // Nothing needs to wait while each event's columns are freed.
    rayon::spawn(|| drop(last));
    Ok(events)
}

fn merge(plan: &Plan, run_id: RunId, last: &Pending) -> Result<[usize; 2]> {
    let (out, blanks, judge) = (&plan.arguments.out, blanks(plan)?, Judge::new(plan));
    let own_id = run_id.to_string();
    let is_wanted = |entry: &Entry| entry.run_id == own_id || judge.is_current(entry) != Some(false);
    let mut sets = Vec::new();
    for path in stored(plan, Some(run_id)) {
        // A set with nothing to keep may have other columns.
        if read_entries(&path)?.iter().any(is_wanted) {
            sets.push(Combined::read(&path, &blanks)?);
        }
    }
    let all = Combined::merge(sets.iter().chain(&last.events), &blanks, is_wanted)?;
    drop(sets);
    let names: HashSet<_> = all.entries.iter().map(|entry| &entry.event).collect();
    let gone =
        read_entries(out).unwrap_or_default().iter().filter(|entry| !names.contains(&entry.event)).count();
    let events = [all.entries.len(), gone];
    write(plan, run_id, all, out, plan.arguments.format)?;
    for path in parts(plan) {
        plan.folder(&path, Set::Tracks).clear()?;
        _ = fs::remove_dir(path);
    }
    _ = fs::remove_dir(out.join(PARTS));
    Ok(events)
}
