//! The whole of `isotrack reconstruct`, from its start to its exit, with default flags.

use std::fmt::Write as _;
use std::fs;
use std::io::Write as _;
use std::path::Path;

use anyhow::{Result, ensure};
use isokern::{Device, DeviceInfo};

use crate::contest::{median, seconds};
use crate::results::{Row, Target, short_name};
use crate::tracker::{FRAME, Summary, execute, reconstruct, selector, simulate};

const ROUNDS: usize = 3;
const FRAME_SECONDS: f64 = 0.55;
const CLUSTERS_PER_SECOND: f64 = 40e6;
const EVENTS_PER_SECOND: f64 = 8000.0;
/// The small events repeat after this many.
const DIFFERENT_EVENTS: usize = 20;

struct Bench<'a> {
    device: &'a DeviceInfo,
    folder: &'a Path,
}

pub fn run(device: &Device) -> Result<Vec<Row>> {
    let folder = tempfile::tempdir()?;
    let bench = Bench { device: device.info(), folder: folder.path() };
    let (frames, events) = if device.info().is_gpu { (24, 10_000) } else { (2, 1000) };
    Ok(vec![bench.one_frame()?, bench.folder_of_frames(frames)?, bench.small_events(events)?])
}

impl Bench<'_> {
    /// The median, after a run that fills the caches. Each run writes to a fresh `out`.
    fn time(&self, hits: &Path, flags: &[&str]) -> Result<f64> {
        let (out, mut samples) = (self.folder.join("out"), [0.0; 1 + ROUNDS]);
        for sample in &mut samples {
            _ = fs::remove_dir_all(&out);
            *sample = seconds(|| execute(reconstruct(&selector(self.device), hits, &out)?.args(flags)))?;
        }
        Ok(median(&mut samples[1..]))
    }

    /// The targets are for a GPU.
    fn row(&self, work: &str, taken: f64, allowed: f64, (amount, unit): (f64, &str)) -> Row {
        let target = if self.device.is_gpu { Target::Seconds(allowed) } else { Target::None };
        Row {
            rate: Some((amount / taken, unit.into())),
            ..Row::new(work, &short_name(self.device), Some(taken), target)
        }
    }

    fn one_frame(&self) -> Result<Row> {
        let taken = self.time(&simulate(FRAME, &self.folder.join("csv"))?, &[])?;
        let clusters = Summary::read(&self.folder.join("out"))?.clusters as f64;
        Ok(self.row("a frame, CSV in and out", taken, FRAME_SECONDS, (clusters / 1e6, "M/s")))
    }

    fn folder_of_frames(&self, count: usize) -> Result<Row> {
        let frame = simulate(&format!("{FRAME} --format parquet"), &self.folder.join("parquet"))?;
        let frames = self.folder.join("frames");
        fs::create_dir(&frames)?;
        for number in 0..count {
            fs::hard_link(frame.with_extension("parquet"), frames.join(format!("{number}.parquet")))?;
        }
        let taken = self.time(&frames, &["--format", "parquet"])?;
        let clusters = (count * Summary::read(&self.folder.join("out/0"))?.clusters) as f64;
        let work = format!("{count} frames, Parquet in and out");
        Ok(self.row(&work, taken, clusters / CLUSTERS_PER_SECOND, (clusters / 1e6, "M/s")))
    }

    fn small_events(&self, count: usize) -> Result<Row> {
        let table = |seed| {
            Ok(fs::read_to_string(simulate(&format!("--system pp --seed {seed}"), &self.folder.join("pp"))?)?)
        };
        let tables = (1..=DIFFERENT_EVENTS).map(table).collect::<Result<Vec<_>>>()?;
        let (path, mut clusters) = (self.folder.join("events.csv"), 0);
        let mut file = fs::File::create(&path)?;
        writeln!(file, "event,{}", tables[0].lines().next().unwrap_or_default())?;
        for (event, table) in tables.iter().cycle().take(count).enumerate() {
            let (number, mut text) = (event.to_string(), String::new());
            table.lines().skip(1).try_for_each(|line| writeln!(text, "{number},{line}"))?;
            clusters += table.lines().count() - 1;
            file.write_all(text.as_bytes())?;
        }
        let taken = self.time(&path, &["--combine"])?;
        let listed: Vec<serde_json::Value> =
            serde_json::from_slice(&fs::read(self.folder.join("out/events.json"))?)?;
        ensure!(listed.len() == count, "{} of {count} events were combined", listed.len());
        let work = format!("{count} pp events, combined ({clusters} clusters)");
        Ok(self.row(&work, taken, count as f64 / EVENTS_PER_SECOND, (count as f64, "events/s")))
    }
}
