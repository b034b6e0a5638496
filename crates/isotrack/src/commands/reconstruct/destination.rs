//! Makes sure, before any work, that a run will harm no file; and afterwards removes what it has made stale.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::names::{EVENT_PREFIX, Input};
use super::plan::Plan;
use crate::input::Origin;
use crate::output::{Document, Folder, Kind, Lock, Record, Set};
use crate::team::RunId;

/// An event's folder.
pub struct Place<'a> {
    pub set: Set,
    /// `--out` or `--dump`.
    pub root: &'a Path,
    pub within: PathBuf,
}

impl Place<'_> {
    pub fn path(&self) -> PathBuf {
        self.root.iter().chain(&self.within).collect()
    }

    pub fn folder<'a>(&self, plan: &'a Plan) -> Folder<'a> {
        plan.folder(&self.path(), self.set)
    }

    /// The run holds the root's lock. Another may have been given a folder below that as its own root.
    pub fn lock(&self) -> Result<Option<Lock>> {
        (self.within != Path::new("")).then(|| Lock::take(&self.path())).transpose()
    }
}

fn roots<'a>(plan: &Plan<'a>) -> impl Iterator<Item = (Set, &'a Path)> {
    let dump = plan.arguments.inspect.dump.as_deref();
    [(Set::Tracks, plan.arguments.out.as_path())].into_iter().chain(dump.map(|root| (Set::Dump, root)))
}

/// Locks and checks all that the run may write to. It gives the folders with results that the run makes stale,
/// unless it replaces them.
pub fn claim<'a>(plan: &Plan<'a>, ranks: Option<usize>) -> Result<Vec<Place<'a>>> {
    check_documents(plan, ranks)?;
    let inputs = Inputs::new(plan);
    let mut earlier = Vec::new();
    for (set, root) in roots(plan) {
        if !plan.locks().iter().any(|lock| lock.covers(root)) {
            Lock::check_above(root, &plan.locks())?;
            let lock = Lock::take(root)?;
            plan.locks().push(lock);
        }
        let combines = plan.arguments.combine && set == Set::Tracks;
        let planned = if combines { [PathBuf::new()].into() } else { planned_folders(plan, root) };
        for within in &planned | &folders_below(root) {
            let place = Place { set, root, within };
            if combines && planned.contains(&place.within) {
                place.folder(plan).check(&[])?;
                continue;
            }
            let records = place.folder(plan).records();
            let record = records.iter().find(|record| inputs.is_from_same_root(&place, record));
            ensure!(
                !(combines && plan.arguments.resume && record.is_some()),
                "{} holds results that are not combined: write elsewhere, or leave out --resume",
                root.display()
            );
            if record.is_some_and(|record| inputs.is_complete(&place, record)) {
                continue;
            }
            record.map_or(Ok(()), |record| inputs.check_same_input(&place, record))?;
            let is_outdated = record.is_some_and(|record| inputs.is_outdated(&place, record));
            if is_outdated || planned.contains(&place.within) {
                place.folder(plan).check(&orphaned_tables(plan, &place))?;
            }
            earlier.extend(is_outdated.then_some(place));
        }
    }
    Ok(earlier)
}

/// Clears those of the folders that this run has not written, and gives the number of events.
pub fn remove_stale(plan: &Plan, earlier: &[Place], run_id: RunId) -> Result<usize> {
    let mut events = 0;
    // From the inside outward, so that folders are empty in their turn.
    for place in earlier.iter().rev() {
        let lock = place.lock()?;
        let folder = place.folder(plan);
        let is_fresh = |record: &Record| record.provenance.run_id == run_id.to_string();
        if folder.records().iter().any(is_fresh) {
            continue;
        }
        let held = folder.record().and_then(|record| record.events).unwrap_or(1);
        folder.clear()?;
        drop(lock);
        let mut parents = place.within.ancestors().take_while(|it| *it != Path::new(""));
        _ = parents.try_for_each(|within| fs::remove_dir(place.root.join(within)));
        events += if place.set == Set::Tracks { held } else { 0 };
    }
    Ok(events)
}

fn check_documents(plan: &Plan, ranks: Option<usize>) -> Result<()> {
    let ranks = ranks.map_or(vec![None], |ranks| (0..ranks).map(Some).collect());
    let traces = ranks.into_iter().filter_map(|rank| plan.arguments.trace_of(rank));
    let picture = plan.arguments.inspect.occupancy.clone().map(|path| (path, Kind::Occupancy));
    let mut seen = HashSet::new();
    for (path, kind) in traces.map(|path| (path, Kind::Trace)).chain(picture) {
        Document::at(&path, kind, &plan.sources)?;
        let whole = std::path::absolute(&path)?;
        let mut is_taken = !seen.insert(whole.clone());
        for (set, root) in roots(plan) {
            let root = std::path::absolute(root)?;
            let name = whole.file_name().unwrap_or_default().to_string_lossy();
            is_taken |= root.starts_with(&whole)
                || (whole.starts_with(&root)
                    && (set.takes(&name) || set.names_on_request().contains(&name.to_string())));
        }
        ensure!(
            !is_taken,
            "{} is needed for another output: give the {} another name",
            path.display(),
            kind.name()
        );
    }
    Ok(())
}

/// Each file's folder, and those in it that one of its events may turn out to have.
fn planned_folders(plan: &Plan, root: &Path) -> BTreeSet<PathBuf> {
    let mut planned = BTreeSet::new();
    for Input { folder, .. } in &plan.inputs {
        let entries = fs::read_dir(root.join(folder)).into_iter().flatten().flatten();
        let events = entries.filter(|it| it.file_name().to_string_lossy().starts_with(EVENT_PREFIX));
        planned.extend(events.filter(|it| it.path().is_dir()).map(|it| folder.join(it.file_name())));
        planned.insert(folder.clone());
    }
    planned
}

/// A folder and all below it, apart from hidden ones and links.
fn folders_below(root: &Path) -> BTreeSet<PathBuf> {
    let mut found = BTreeSet::new();
    let mut unread = vec![PathBuf::new()];
    while let Some(within) = unread.pop() {
        let entries = fs::read_dir(root.join(&within)).into_iter().flatten().flatten();
        let names =
            entries.filter(|it| it.file_type().is_ok_and(|kind| kind.is_dir())).map(|it| it.file_name());
        unread.extend(
            names.filter(|name| !name.to_string_lossy().starts_with('.')).map(|name| within.join(name)),
        );
        found.insert(within);
    }
    found
}

/// The tables that `--resume` may make again though they have lost their summary. They are then replaced only if
/// they come out the same.
fn orphaned_tables(plan: &Plan, place: &Place) -> Vec<String> {
    let names = ["tracks", "assignments", "labels", "vertices", "v0s"]
        .map(|table| plan.arguments.format.file_name(table));
    let tracks = place.path().join(&names[0]);
    let has_own_column =
        || fs::read(&tracks).is_ok_and(|bytes| memchr::memmem::find(&bytes, b"first_leg").is_some());
    let has_summary = place.path().join(Set::Tracks.record_file()).exists();
    let are_orphans = plan.arguments.resume && !has_summary && tracks.is_file() && has_own_column();
    if are_orphans { names.into() } else { Vec::new() }
}

/// Finds the input that an earlier result belongs to.
struct Inputs<'a> {
    plan: &'a Plan<'a>,
    by_folder: HashMap<&'a Path, &'a Input>,
    paths: HashSet<PathBuf>,
}

impl<'a> Inputs<'a> {
    fn new(plan: &'a Plan) -> Self {
        Self {
            plan,
            by_folder: plan.inputs.iter().map(|input| (input.folder.as_path(), input)).collect(),
            paths: plan.inputs.iter().filter_map(|input| input.path.canonicalize().ok()).collect(),
        }
    }

    /// The input whose event of that name would be written to that place.
    fn owner(&self, place: &Place, record: &Record) -> Option<&'a Input> {
        let folder = if record.event.is_some() { place.within.parent()? } else { &place.within };
        let input = self.by_folder.get(folder)?;
        (input.folder_of(record.event.as_deref()) == place.within).then_some(input)
    }

    /// Results that were given an `--out` of their own, or were moved here, are not the root's.
    fn is_from_same_root(&self, place: &Place, record: &Record) -> bool {
        let is_recorded_here =
            record.provenance.folder.as_ref().is_some_and(|it| Path::new(it) == place.within);
        is_recorded_here || self.owner(place, record).is_some()
    }

    fn is_complete(&self, place: &Place, record: &Record) -> bool {
        self.owner(place, record).is_some_and(|input| {
            let origin = Origin { event: record.event.clone(), ..self.plan.origin(input) };
            self.plan.is_complete(&place.within, &origin)
        })
    }

    /// `--resume` adds to a folder, so it must not put one file's results in the place of another's.
    fn check_same_input(&self, place: &Place, record: &Record) -> Result<()> {
        let Some(input) = self.owner(place, record).filter(|_| self.plan.arguments.resume) else {
            return Ok(());
        };
        let Some((earlier, now)) = record.input_path.as_ref().zip(self.plan.origin(input).input_path) else {
            return Ok(());
        };
        ensure!(
            *earlier == now,
            "{} holds the results of {}, which those of {} would replace: write elsewhere, or leave out --resume",
            place.path().display(),
            earlier.display(),
            now.display()
        );
        Ok(())
    }

    /// `--resume` adds to a folder, and so outdates only the results of its own files. A file that is missing outdates
    /// nothing, as its results could not be made again.
    fn is_outdated(&self, place: &Place, record: &Record) -> bool {
        if self.owner(place, record).is_some_and(Input::is_missing) {
            return false;
        }
        let is_read_again = record.input_path.as_ref().is_some_and(|path| self.paths.contains(path));
        !self.plan.arguments.resume || is_read_again || self.owner(place, record).is_some()
    }
}
