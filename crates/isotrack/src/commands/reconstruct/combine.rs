//! `--combine`: each process stores its events in hidden parts as it goes, and at the end the first merges them.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use isokern_tpc::Tracks;
use serde::Serialize;

use super::feed::Event;
use super::names::Input;
use super::plan::Plan;
use crate::format::Format;
use crate::input::{Origin, RecordedGeometry};
use crate::output::{
    Combined, Entry, FORMAT_VERSION, Provenance, Set, Table, checksum, read_entries, tables,
};
use crate::team::RunId;

const PARTS: &str = ".isotrack-parts";
/// A part is stored when it is this old or this long, so a kill loses little.
const PART_TIME: Duration = Duration::from_secs(10);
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
fn checksums(plan: &Plan, origin: &Origin) -> [String; 2] {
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
fn stored(plan: &Plan, run_id: Option<RunId>) -> Vec<PathBuf> {
    let is_wanted = |path: &PathBuf| {
        let record = plan.folder(path, Set::Tracks).record().filter(|record| record.events.is_some());
        record.is_some_and(|it| {
            plan.arguments.resume || run_id.is_some_and(|id| it.provenance.run_id == id.to_string())
        })
    };
    [plan.arguments.out.clone()].into_iter().chain(parts(plan)).filter(is_wanted).collect()
}

/// Tells what this run makes of the events of earlier ones.
struct Judge<'a> {
    plan: &'a Plan<'a>,
    inputs: HashMap<PathBuf, (&'a Input, Origin)>,
}

impl<'a> Judge<'a> {
    fn new(plan: &'a Plan) -> Self {
        let origins = plan.inputs.iter().map(|input| (input, plan.origin(input)));
        Self { plan, inputs: origins.filter_map(|it| Some((it.1.input_path.clone()?, it))).collect() }
    }

    /// Whether the run would make it as it is. `None` if its file is not among the run's.
    fn is_current(&self, entry: &Entry) -> Option<bool> {
        let (input, origin) = self.inputs.get(entry.input_path.as_ref()?)?;
        let origin = Origin { event: entry.input_event.clone(), ..origin.clone() };
        Some(
            entry.event == input.name_of(origin.event.as_deref())
                && entry.request == checksums(self.plan, &origin)[0],
        )
    }
}

/// The events that `--resume` keeps.
#[derive(Default)]
pub struct Kept {
    by_name: HashMap<String, Entry>,
    /// What the events of the run's files are called, if each has only one.
    file_names: HashSet<String>,
}

impl Kept {
    /// Fails if the run would lose other files' results, or mix them with its own of other settings.
    pub fn find(plan: &Plan) -> Result<Self> {
        let (arguments, mut by_name) = (plan.arguments, HashMap::new());
        let (out, record) = (arguments.out.display(), plan.folder(&arguments.out, Set::Tracks).record());
        let is_combined = record.as_ref().is_some_and(|it| it.events.is_some());
        let of_files = plan.inputs.iter().filter(|input| input.folder != Path::new(""));
        let file_names = of_files.map(|input| input.name_of(None)).collect();
        if !arguments.resume {
            if let Some(missing) = plan.inputs.iter().find(|input| input.is_missing()).filter(|_| is_combined)
            {
                bail!(
                    "{} is missing, and {out} may hold its results: leave it out, or keep them with --combine --resume",
                    missing.path.display()
                );
            }
            return Ok(Self { by_name, file_names });
        }
        ensure!(
            arguments.combine || !is_combined,
            "{out} holds combined results: give --combine, or write elsewhere"
        );
        if !arguments.combine {
            return Ok(Self::default());
        }
        ensure!(
            is_combined || record.is_none(),
            "{out} holds the results of one event, which --combine would replace: write elsewhere, or leave out --resume"
        );
        let (judge, [_, settings]) = (Judge::new(plan), checksums(plan, &plan.origin(&plan.inputs[0])));
        for path in stored(plan, None) {
            let folder = plan.folder(&path, Set::Tracks);
            folder.check(&[])?;
            if let Some(lost) = folder.record().and_then(|record| record.lost_in(&path).cloned()) {
                bail!("{} has lost {lost}, so its events cannot be kept: leave out --resume", path.display());
            }
            for entry in
                read_entries(&path)?.into_iter().filter(|entry| judge.is_current(entry) != Some(false))
            {
                ensure!(
                    entry.settings == settings,
                    "{out} holds event {} of another file, which was made with other settings: name that file too, or write elsewhere",
                    entry.event
                );
                by_name.insert(entry.event.clone(), entry);
            }
        }
        Ok(Self { by_name, file_names })
    }

    /// Whether it has this event. It fails if another file's has the name.
    pub fn has(&self, name: &str, origin: &Origin) -> Result<bool> {
        ensure!(
            origin.event.is_none() || !self.file_names.contains(name),
            "a file and an event of another file would both be called {name}: rename one of the files"
        );
        let Some(entry) = self.by_name.get(name) else { return Ok(false) };
        if entry.input_path == origin.input_path {
            return Ok(origin.input_path.is_some() && entry.input_event == origin.event);
        }
        bail!(
            "the results already hold an event {name}, of {}: name both files, or write elsewhere",
            entry.input_path.as_deref().unwrap_or("standard input".as_ref()).display()
        )
    }
}

/// The events that one process has not stored yet.
#[derive(Default)]
pub struct Pending(Option<(Combined, Instant)>);

impl Pending {
    pub fn add(&mut self, plan: &Plan, run_id: RunId, event: &Event, tables: &[Table]) -> Result<()> {
        let (events, _) = match &mut self.0 {
            Some(pending) => pending,
            none => none.insert((Combined::new(&blanks(plan)?), Instant::now())),
        };
        let [request, settings] = checksums(plan, &event.origin);
        let entry = Entry {
            event: event.name.clone(),
            input_path: event.origin.input_path.clone(),
            input_event: event.origin.event.clone(),
            bz: event.bz_kg,
            clusters: event.clusters.len(),
            rows: Default::default(),
            run_id: run_id.to_string(),
            request,
            settings,
        };
        events.push(entry, tables, &Vec::from_iter(tables.iter().map(|table| 0..table.rows())))
    }

    pub fn is_due(&self) -> bool {
        self.0
            .as_ref()
            .is_some_and(|(events, since)| since.elapsed() > PART_TIME || events.rows() > PART_ROWS)
    }

    pub fn store(&mut self, plan: &Plan, run_id: RunId) -> Result<()> {
        let Some((events, _)) = self.0.take() else { return Ok(()) };
        let path = plan.arguments.out.join(PARTS).join(RunId::random().to_string());
        fs::create_dir_all(&path)?;
        write(plan, run_id, events, &path, Format::Parquet)
    }
}

/// Merges the parts and any earlier results that stay, and gives the numbers of events that are there and that are gone.
pub fn finish(plan: &Plan, run_id: RunId) -> Result<[usize; 2]> {
    let (out, blanks, judge) = (&plan.arguments.out, blanks(plan)?, Judge::new(plan));
    let is_wanted =
        |entry: &Entry| entry.run_id == run_id.to_string() || judge.is_current(entry) != Some(false);
    let mut sets = Vec::new();
    for path in stored(plan, Some(run_id)) {
        // A set with nothing to keep may have other columns.
        if read_entries(&path)?.iter().any(is_wanted) {
            sets.push(Combined::read(&path, &blanks)?);
        }
    }
    let all = Combined::merge(&sets, &blanks, is_wanted)?;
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
