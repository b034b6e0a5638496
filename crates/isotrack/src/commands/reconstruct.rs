//! `isotrack reconstruct`: from a file of clusters to a folder of tracks.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use isokern_tpc::{Settings, Tracker};

use crate::input::ClusterFile;
use crate::options::{DetectorOptions, DeviceOptions};
use crate::output::{Folder, Summary, write_reconstruction};
use crate::timing;

#[derive(clap::Args)]
pub struct Arguments {
    /// CSV, plain or gzip, with the columns hit_id,sector,row,x,y,z; - for standard input
    hits: PathBuf,
    /// The folder for tracks.csv, assignments.csv and summary.json
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    detector: DetectorOptions,
    #[command(flatten)]
    device: DeviceOptions,
    /// Time N more runs after the first, and report their median
    #[arg(long, value_name = "N")]
    repeat: Option<NonZeroUsize>,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let DetectorOptions { bz, ref geometry } = arguments.detector;
    let device = arguments.device.open()?;
    let clusters = ClusterFile::read(&arguments.hits, geometry)?.into_clusters(&device)?;
    let folder = Folder::create(&arguments.out)?;

    let mut tracker = Tracker::new(&device, geometry, bz, &Settings::new(geometry))?;
    let (tracks, timing) = timing::run(&mut tracker, &clusters, arguments.repeat)?;

    let info = device.info();
    let summary = Summary {
        input: &arguments.hits.to_string_lossy(),
        geometry: geometry.name(),
        bz,
        backend: info.backend,
        device: &info.name,
        processors: info.processors,
        clusters: clusters.len(),
        tracks: tracks.len(),
        timing: &timing,
    };
    write_reconstruction(&folder, &tracks, &summary)?;
    let (clusters, tracks, folder) = (clusters.len(), tracks.len(), arguments.out.display());
    writeln!(
        out,
        "{tracks} tracks from {clusters} clusters in {:.2} ms, written to {folder}",
        timing.median_ms
    )?;
    Ok(())
}
