//! What is written and printed about each event, and about them all.

use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};
use isokern_chain::{Finished, MemoryUse, Profile};
use isokern_tpc::{Settings, Tracks};

use super::arguments::{Arguments, PASSES};
use super::feed::Event;
use crate::output::{Folder, Summary, write_reconstruction};
use crate::timing::{Timing, milliseconds};

/// The CPU has no warps, so its picture is for those of NVIDIA's GPUs.
const USUAL_WARP_SIZE: usize = 32;

/// Writes an event's files, and gives the line to print about it.
pub fn write_event(
    arguments: &Arguments,
    settings: &Settings,
    rank: Option<usize>,
    event: &Event,
    finished: &Finished<Tracks>,
    timing: &Timing,
) -> Result<String> {
    let (clusters, device) = (event.clusters.len(), &finished.device);
    let within = |folder: &Path| folder.iter().chain(&event.folder).collect::<std::path::PathBuf>();
    let tracks = arguments.includes_fit().then_some(finished.output.len());
    let summary = Summary {
        input: &event.input.to_string_lossy(),
        request: arguments.request(&event.origin, settings),
        read_ms: milliseconds(event.read),
        group_ms: milliseconds(event.group),
        rank,
        backend: device.backend,
        device: &device.name,
        processors: device.processors,
        clusters,
        tracks,
        reruns: finished.reruns,
        recoveries: &finished.recoveries,
        steps: finished.profile.steps().into_iter().map(|(step, time)| (step, milliseconds(time))).collect(),
        timing,
    };
    let folder = within(&arguments.out);
    write_reconstruction(&Folder::create(&folder)?, &finished.output, &summary)?;
    if let Some(dumps) = &arguments.inspect.dump {
        finished.dump.write(&within(dumps)).context("cannot write the dump")?;
    }
    if let Some(path) = &arguments.inspect.occupancy {
        let picture = finished.dump.occupancy_svg(PASSES, device.warp_size.max(USUAL_WARP_SIZE));
        Folder::write_file(path, |file| {
            Ok(file.write_all(picture.context("no passes were counted")?.as_bytes())?)
        })?;
    }
    let found = tracks.map_or("no fit of".into(), |tracks| format!("{tracks} tracks from"));
    Ok(format!("{found} {clusters} clusters in {:.2} ms, written to {}", timing.median_ms, folder.display()))
}

pub fn write_profile(
    arguments: &Arguments,
    rank: Option<usize>,
    profile: &Profile,
    memory: &[MemoryUse],
    out: &mut impl Write,
) -> Result<()> {
    if let Some(path) = &arguments.inspect.trace {
        let path = rank.map_or(path.clone(), |rank| path.with_added_extension(rank.to_string()));
        Folder::write_file(&path, |file| Ok(profile.write_trace(BufWriter::new(file))?))?;
    }
    if arguments.inspect.timings {
        writeln!(out, "\n{profile}")?;
        memory.iter().try_for_each(|memory| writeln!(out, "memory: {memory}"))?;
    }
    Ok(())
}
