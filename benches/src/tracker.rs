//! The tracker's `median_ms`, from `isotrack`.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use isokern::{Device, DeviceInfo};
use rayon::prelude::*;
use serde::Deserialize;

use crate::data::digest;
use crate::results::{Row, Target, short_name};
use crate::sides::{FAST_MATHS, with_fast_maths};

/// Each event, and the flags with which `isotrack simulate` makes one like it.
const EVENTS: [(&str, &str); 4] = [
    ("pp-single", "--system pp"),
    ("pbpb-central", "--system pbpb"),
    ("pbpb-dense", "--collisions 3"),
    ("pbpb-frame", FRAME),
];
pub const FRAME: &str = "--collisions 20 --rate 50 --centrality 30";

/// The target for frames that follow one another in memory.
const STREAM_CLUSTERS_PER_SECOND: f64 = 750e6;

/// The field of those events, and of any that are given in their place.
const BZ_KG: &str = "5";

/// O2's time and the target, in ms on an H100 or on this many threads of its host.
struct Case {
    event: &'static str,
    threads: Option<usize>,
    o2_ms: f64,
    target_ms: f64,
    repeats: usize,
}

const CASES: [Case; 7] = [
    Case { event: "pp-single", threads: None, o2_ms: 14.0, target_ms: 0.8, repeats: 20 },
    Case { event: "pbpb-central", threads: None, o2_ms: 69.0, target_ms: 3.0, repeats: 20 },
    Case { event: "pbpb-dense", threads: None, o2_ms: 87.0, target_ms: 12.0, repeats: 10 },
    Case { event: "pbpb-frame", threads: None, o2_ms: 81.0, target_ms: 20.0, repeats: 10 },
    Case { event: "pbpb-central", threads: Some(1), o2_ms: 1821.0, target_ms: 326.0, repeats: 3 },
    Case { event: "pbpb-central", threads: Some(16), o2_ms: 206.0, target_ms: 60.0, repeats: 5 },
    Case { event: "pbpb-frame", threads: Some(16), o2_ms: 1890.0, target_ms: 600.0, repeats: 3 },
];

/// The case that is also run with fast maths.
const PRICED: usize = 1;

#[derive(Deserialize)]
pub struct Summary {
    pub clusters: usize,
    tracks: usize,
    median_ms: f64,
    events_per_second: Option<f64>,
}

impl Summary {
    pub fn read(out: &Path) -> Result<Self> {
        Ok(serde_json::from_slice(&fs::read(out.join("summary.json"))?)?)
    }
}

pub fn parse_event(text: &str) -> Result<(String, PathBuf), String> {
    let names = EVENTS.map(|(name, _)| name);
    match text.split_once('=') {
        Some((name, path)) if names.contains(&name) => Ok((name.into(), path.into())),
        _ => Err(format!("write NAME=HITS, where NAME is one of {}", names.join(", "))),
    }
}

pub fn run(devices: &[Device], given: &[(String, PathBuf)]) -> Result<Vec<Row>> {
    let device_for = |case: &Case| {
        let fits =
            |info: &&DeviceInfo| case.threads.map_or(info.is_gpu, |n| !info.is_gpu && n <= info.processors);
        devices.iter().map(|device| device.info()).find(fits)
    };
    let folder = tempfile::tempdir()?;
    let hits_of = |&(name, flags): &(&'static str, &str)| match given.iter().find(|given| given.0 == name) {
        Some((_, hits)) => Ok((name, (hits.clone(), "given"))),
        None => simulate(flags, &folder.path().join(name)).map(|hits| (name, (hits, "simulated"))),
    };
    let is_needed = |name: &str| CASES.iter().any(|case| case.event == name && device_for(case).is_some());
    let events: HashMap<_, _> =
        EVENTS.par_iter().filter(|it| is_needed(it.0)).map(hits_of).collect::<Result<_>>()?;

    let (out, mut digests, mut rows) = (folder.path().join("tracks"), HashMap::new(), Vec::new());
    for case in &CASES {
        let place = case.threads.map(|n| if n == 1 { "1 thread".into() } else { format!("{n} threads") });
        let place = place.or(device_for(case).map(short_name)).unwrap_or("GPU".into());
        let mut row = Row::new(case.event, &place, None, Target::Seconds(case.target_ms / 1e3));
        if let Some(device) = device_for(case) {
            let (hits, origin) = &events[case.event];
            let Summary { clusters, median_ms, .. } = case.time(&selector(device), hits, &out)?;
            let tracks = digest(&fs::read(out.join("tracks.csv"))?);
            let is_same = *digests.entry(case.event).or_insert(tracks) == tracks;
            ensure!(is_same, "{} has other tracks on {place} than in the run before", case.event);
            row.work = format!("{} ({clusters} {origin} clusters)", case.event);
            (row.seconds, row.rate) =
                (Some(median_ms / 1e3), Some((clusters as f64 / median_ms / 1e3, "M/s".into())));
        }
        rows.push(row.beside("O2, as stated", Some(case.o2_ms / 1e3)));
    }
    if let Some(gpu) = device_for(&CASES[PRICED]) {
        rows.push(price_of_strictness(gpu, &events[CASES[PRICED].event].0, &out)?);
        rows.push(stream_of_frames(gpu, &events["pbpb-frame"].0, &out)?);
    }
    Ok(rows)
}

impl Case {
    fn time(&self, backend: &str, hits: &Path, out: &Path) -> Result<Summary> {
        let mut command = reconstruct(backend, hits, out)?;
        command.args(["--repeat", &self.repeats.to_string()]);
        execute(command.args(self.threads.map(|threads| format!("--threads={threads}"))))?;
        Summary::read(out)
    }
}

fn stream_of_frames(gpu: &DeviceInfo, hits: &Path, out: &Path) -> Result<Row> {
    execute(reconstruct(&selector(gpu), hits, out)?.args(["--repeat", "200", "--pipeline", "4"]))?;
    let Summary { clusters, events_per_second, .. } = Summary::read(out)?;
    let (clusters, rate) = (clusters as f64, events_per_second.context("the summary has no rate")?);
    let target = Target::Seconds(clusters / STREAM_CLUSTERS_PER_SECOND);
    let row = Row::new("a stream of frames", &short_name(gpu), Some(rate.recip()), target);
    Ok(Row { rate: Some((clusters * rate / 1e6, "M/s".into())), ..row })
}

fn price_of_strictness(gpu: &DeviceInfo, hits: &Path, out: &Path) -> Result<Row> {
    let case = &CASES[PRICED];
    let (strict, fast) =
        (case.time(&selector(gpu), hits, out)?, case.time(&with_fast_maths(gpu), hits, out)?);
    ensure!(
        strict.tracks.abs_diff(fast.tracks) <= strict.tracks / 100,
        "fast maths gives {} tracks, not about {}",
        fast.tracks,
        strict.tracks
    );
    let row = Row::new(case.event, &short_name(gpu), Some(strict.median_ms / 1e3), Target::None);
    Ok(row.beside(FAST_MATHS, Some(fast.median_ms / 1e3)))
}

pub fn selector(device: &DeviceInfo) -> String {
    if device.is_gpu { format!("{}:{}", device.backend, device.index) } else { device.backend.into() }
}

fn isotrack() -> Result<Command> {
    let path = crate::beside_program(&format!("isotrack{}", std::env::consts::EXE_SUFFIX))?;
    ensure!(path.exists(), "{} is missing: `cargo xtask bench` builds it", path.display());
    Ok(Command::new(path))
}

/// Makes an event in `folder`, and gives its file of clusters.
pub fn simulate(flags: &str, folder: &Path) -> Result<PathBuf> {
    execute(isotrack()?.arg("simulate").args(flags.split(' ')).arg("--out").arg(folder))?;
    Ok(folder.join("hits.csv"))
}

pub fn reconstruct(backend: &str, hits: &Path, out: &Path) -> Result<Command> {
    let mut command = isotrack()?;
    command.arg("reconstruct").arg(std::path::absolute(hits)?).arg("--out").arg(out).args([
        "--backend",
        backend,
        "--bz",
        BZ_KG,
    ]);
    Ok(command)
}

/// Runs a command that must succeed. Its output is shown only if it fails.
pub fn execute(command: &mut Command) -> Result<()> {
    let output =
        command.output().with_context(|| format!("cannot start {}", command.get_program().display()))?;
    ensure!(
        output.status.success(),
        "{command:?} failed: {}",
        String::from_utf8_lossy(&output.stderr).trim()
    );
    Ok(())
}
