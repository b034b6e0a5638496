//! `isotrack tune`: finds the launch sizes that suit a device, and stores them for `reconstruct --launch-sizes`.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use isokern_chain::{Config, LaunchSizes, Tuner};
use isokern_tpc::Grouper;

use crate::input::{ClusterFile, Layout, read_text};
use crate::options::{DeviceOptions, TrackerOptions, output_path};
use crate::output::{Document, Kind, Sources};

#[derive(clap::Args)]
pub struct Arguments {
    /// A file of clusters like those that you will reconstruct; of several events, the first is taken
    hits: PathBuf,
    /// The table of launch sizes to write. If tune wrote it before, its sizes are the ones to beat, and its other rows are kept
    #[arg(long, value_name = "FILE", default_value = "launch-sizes.toml", value_parser = output_path())]
    out: PathBuf,
    /// A table to start from in place of that one, such as one that you wrote or edited
    #[arg(long, value_name = "FILE")]
    launch_sizes: Option<PathBuf>,
    /// The threads per block to try [default: 1, 2, 4, ... 32 warps]
    #[arg(long, value_name = "THREADS", value_delimiter = ',')]
    blocks: Option<Vec<usize>>,
    /// The blocks per processor to try [default: 1,2,4,8,16,32]
    #[arg(long, value_name = "BLOCKS", value_delimiter = ',')]
    blocks_per_processor: Option<Vec<u16>>,
    /// Time each size N times
    #[arg(long, value_name = "N", default_value = "5")]
    repeat: NonZeroUsize,
    #[command(flatten)]
    tracker: TrackerOptions,
    #[command(flatten)]
    layout: Layout,
    #[command(flatten)]
    device: DeviceOptions,
}

pub fn run(arguments: &mut Arguments, out: &mut impl Write) -> Result<()> {
    arguments.tracker.detector.suit(&arguments.hits, &arguments.layout);
    let Arguments { hits, out: table, tracker, layout, .. } = &*arguments;
    let (geometry, devices) = (&tracker.detector.geometry(), arguments.device.open()?);
    ensure!(devices.len() == 1, "tune takes one --backend at a time");
    let start = arguments.launch_sizes.as_deref();
    let sources = Sources::new(tracker.files().chain([hits.as_path()]).chain(start));
    let document = Document::at(table, Kind::LaunchSizes, &sources)?;
    let known = match start.or(document.exists()?.then_some(table)) {
        Some(path) => stored(path).with_context(|| path.display().to_string())?,
        None => LaunchSizes::default(),
    };
    let mut tuner = Tuner::new().config(Config::new().launch_sizes(known)).repeats(arguments.repeat.get());
    if let Some(blocks) = arguments.blocks.clone() {
        tuner = tuner.blocks(blocks);
    }
    if let Some(blocks) = arguments.blocks_per_processor.clone() {
        tuner = tuner.blocks_per_processor(blocks);
    }
    let choices = tracker.choices()?;
    let file = ClusterFile::read(hits, geometry, layout)?;
    file.check_field(choices.bz)?;
    let chain = choices.tracker(geometry, file.field(0, choices.bz)?.kg)?;
    let clusters = file.group(0, &Grouper::default(), &devices)?;
    drop(file);
    let tuned = tuner.run(chain, &devices[0], &clusters, |expected, found| expected == found)?;
    document.write(&tuned.sizes.to_string())?;
    Ok(writeln!(out, "{tuned}\n\nUse them with: isotrack reconstruct --launch-sizes {}", table.display())?)
}

fn stored(table: &Path) -> Result<LaunchSizes> {
    Ok(read_text(table)?.parse()?)
}
