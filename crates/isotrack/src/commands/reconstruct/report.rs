//! What is written and printed about each event, and about them all.

use std::io::Write;

use anyhow::{Context, Result};
use isokern_chain::{Finished, MemoryUse, Profile};
use isokern_tpc::Tracks;
use serde::Serialize;

use super::arguments::PASSES;
use super::combine;
use super::destination::Place;
use super::feed::Event;
use super::plan::Plan;
use crate::input::Origin;
use crate::options::describe_detector;
use crate::output::{Document, Entry, Kind, Provenance, Set, Summary, Table, tables, write_reconstruction};
use crate::team::RunId;
use crate::timing::{Timing, milliseconds};

/// The CPU has no warps, so its picture is for those of NVIDIA's GPUs.
const USUAL_WARP_SIZE: usize = 32;

/// What a dump's record says of it.
#[derive(Serialize)]
struct AboutDump<'a> {
    #[serde(flatten)]
    origin: &'a Origin,
    #[serde(flatten)]
    provenance: &'a Provenance,
}

/// An event that has been through the tracker.
pub struct Tracked<'a> {
    pub event: Event<'a>,
    pub timing: Timing,
    pub finished: Finished<Tracks>,
}

/// What is left of it once its own files are written.
pub struct Written {
    /// To print.
    pub line: String,
    pub profile: Profile,
    pub to_combine: Option<(Entry, Vec<Table>)>,
}

pub fn write_event(plan: &Plan, run_id: RunId, rank: Option<usize>, tracked: Tracked) -> Result<Written> {
    let Tracked { event, timing, finished } = tracked;
    let Plan { arguments, choices, .. } = plan;
    let (clusters, is_frame) = (event.clusters.len(), event.clusters.is_frame());
    let entry = arguments.combine.then(|| combine::entry(plan, run_id, &event));
    // Their memory can serve another event meanwhile, and no longer keeps the device open.
    drop(event.clusters);
    let device = &finished.device;
    let pieces = finished.output.pieces();
    let tracks = arguments.includes_fit().then_some(finished.output.len());
    let provenance =
        Provenance { run_id: run_id.to_string(), folder: event.folder.to_str().map(String::from) };
    let input = event.input.to_string_lossy();
    let summary = || Summary {
        input: &input,
        request: arguments.request(&event.origin, Some(event.bz_kg), choices),
        provenance: &provenance,
        read_ms: milliseconds(event.read),
        group_ms: milliseconds(event.group),
        rank,
        backend: device.backend,
        device: &device.name,
        processors: device.processors,
        clusters,
        tracks,
        is_frame,
        pieces,
        bz_from_file: choices.bz.is_none(),
        batch: finished.batch,
        reruns: finished.reruns,
        recoveries: &finished.recoveries,
        steps: finished.profile.steps().into_iter().map(|(step, time)| (step, milliseconds(time))).collect(),
        timing: &timing,
    };
    let made = tracks.map(|_| tables(&plan.geometry, event.bz_kg, &choices.settings, &finished.output));
    let made = made.transpose()?.unwrap_or_default();
    let place = Place { set: Set::Tracks, root: &arguments.out, within: event.folder.clone() };
    let (fate, to_combine) = if let Some(entry) = entry {
        (format!("as event {}", event.name), Some((entry, made)))
    } else {
        let _lock = place.lock()?;
        write_reconstruction(&place.folder(plan), made, &summary())?;
        (format!("written to {}", place.path().display()), None)
    };
    if let Some(root) = &arguments.inspect.dump {
        let place = Place { set: Set::Dump, root, within: event.folder.clone() };
        let _lock = place.lock()?;
        let about = AboutDump { origin: &event.origin, provenance: &provenance };
        place
            .folder(plan)
            .replace(&about, |draft| finished.dump.write(draft.path()).context("cannot write the dump"))?;
    }
    if let Some(path) = &arguments.inspect.occupancy {
        let picture = finished.dump.occupancy_svg(PASSES, device.warp_size.max(USUAL_WARP_SIZE));
        Document::at(path, Kind::Occupancy, &plan.sources)?
            .write(&picture.context("no passes were counted")?)?;
    }

    let found = tracks.map_or("no fit of".into(), |tracks| format!("{tracks} tracks from"));
    let cut = if pieces > 1 { format!(", cut into {pieces} pieces,") } else { String::new() };
    let detector = describe_detector(event.bz_kg, choices.settings.field.map, &plan.geometry);
    let batch =
        if finished.batch > 1 { format!(" for a batch of {}", finished.batch) } else { String::new() };
    let line = format!(
        "{found} {clusters} clusters{cut} in {:.2} ms{batch}, with {detector}, {fate}",
        timing.median_ms
    );
    Ok(Written { line, profile: finished.profile, to_combine })
}

pub fn write_profile(
    plan: &Plan,
    rank: Option<usize>,
    profile: &Profile,
    memory: &[MemoryUse],
    out: &mut impl Write,
) -> Result<()> {
    let arguments = plan.arguments;
    if let Some(path) = arguments.trace_of(rank) {
        let mut trace = Vec::new();
        profile.write_trace(&mut trace)?;
        Document::at(&path, Kind::Trace, &plan.sources)?.write(&String::from_utf8(trace)?)?;
    }
    if arguments.inspect.timings {
        writeln!(out, "\n{profile}")?;
        memory.iter().try_for_each(|memory| writeln!(out, "memory: {memory}"))?;
    }
    Ok(())
}
