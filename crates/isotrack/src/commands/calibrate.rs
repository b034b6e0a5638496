//! `isotrack calibrate`: fits the stacks' shifts and the drift velocity, and stores them for `reconstruct --calibration`.

use std::io::Write;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use isokern::Device;
use isokern_tpc::calibration::{Calibrator, Improved};
use isokern_tpc::{Geometry, Grouper};

use super::reconstruct::inputs;
use crate::input::{ClusterFile, Layout};
use crate::log::say;
use crate::options::{Choices, DeviceOptions, TrackerOptions, output_path};
use crate::output::{Document, Kind, Sources};
use crate::runners::LatestRunner;

/// With fewer jumps than this for each stack, its place is known to no better than about 0.3 mm.
const ENOUGH_JUMPS: usize = 10;

/// Any drift velocity that a calibration may have moves the electrode by less than this share of the drift length.
const MAX_SHIFT_SHARE: f32 = 0.06;

#[derive(clap::Args)]
pub struct Arguments {
    /// Files of clusters, or folders of them, from one state of the chamber
    #[arg(required = true)]
    hits: Vec<PathBuf>,
    /// The calibration to write
    #[arg(long, value_name = "FILE", default_value = "calibration.toml", value_parser = output_path())]
    out: PathBuf,
    /// Reconstruct the events N times, each with the calibration so far
    #[arg(long, value_name = "N", default_value = "3")]
    passes: NonZeroUsize,
    #[command(flatten)]
    tracker: TrackerOptions,
    #[command(flatten)]
    layout: Layout,
    #[command(flatten)]
    device: DeviceOptions,
}

pub fn run(arguments: &mut Arguments, out: &mut impl Write) -> Result<()> {
    arguments.device.limit_file_threads()?;
    let files = Vec::from_iter(inputs(&arguments.hits)?.into_iter().map(|input| input.path));
    arguments.tracker.detector.suit(&files[0], &arguments.layout);
    let sources = Sources::new(files.iter().map(PathBuf::as_path).chain(arguments.tracker.files()));
    let document = Document::at(&arguments.out, Kind::Calibration, &sources)?;
    let (geometry, mut choices) = (arguments.tracker.detector.geometry(), arguments.tracker.choices()?);
    let devices = arguments.device.open()?;
    let shift_cm = &mut choices.settings.merging.max_electrode_shift_cm;
    *shift_cm = shift_cm.max(MAX_SHIFT_SHARE * geometry.drift_length_cm());

    for pass in 1..=arguments.passes.get() {
        let improved = improve(&files, &arguments.layout, &geometry, &choices, &devices)?;
        ensure!(improved.jumps > 0, "no track passes from one stack to another, so there is nothing to fit");
        let velocity =
            improved.calibration.drift_velocity_cm_per_us.unwrap_or(geometry.drift_velocity_cm_per_us());
        // A reader that has gone is no reason to leave the file unwritten.
        _ = writeln!(
            out,
            "pass {pass}: {} jumps between stacks moved them by {:.3} cm rms; the drift velocity is {velocity:.4} cm/µs",
            improved.jumps, improved.moved_cm
        );
        if pass == arguments.passes.get() {
            warn(&improved);
        }
        choices.calibration = improved.calibration;
    }
    document.write(&choices.calibration.to_toml())?;
    Ok(writeln!(out, "Use it with: isotrack reconstruct --calibration {}", arguments.out.display())?)
}

fn improve(
    files: &[PathBuf],
    layout: &Layout,
    geometry: &Geometry,
    choices: &Choices,
    devices: &[Device],
) -> Result<Improved> {
    let mut calibrator = Calibrator::new(geometry, &choices.settings, &choices.calibration)?;
    let grouper = Grouper::default();
    let mut latest = LatestRunner::default();
    for path in files {
        let file = ClusterFile::read(path, geometry, layout)?;
        file.check_field(choices.bz)?;
        for event in 0..file.events() {
            let runner = latest.in_field(file.field(event, choices.bz)?.kg, geometry, choices, devices)?;
            let finished = runner
                .run(&file.group(event, &grouper, devices)?)
                .with_context(|| path.display().to_string())?;
            calibrator.add(&file.clusters(event)?, &finished.output);
        }
    }
    calibrator.fit().context("the fit has gone beyond what can be calibrated")
}

fn warn(Improved { calibration, jumps, crossings, unseen_stacks, .. }: &Improved) {
    if *crossings == 0 {
        say!(
            "warning: no track of a triggered event was joined across the electrode, so the drift velocity was not fitted: \
             if it is far off, give a rough one with --calibration"
        );
    }
    if *unseen_stacks > 0 {
        say!("warning: no track enters or leaves {unseen_stacks} of the stacks, so they were not fitted");
    }
    if *jumps < ENOUGH_JUMPS * calibration.stacks.len() {
        say!(
            "warning: {jumps} jumps are few for {} stacks, so the shifts are rough: give more events",
            calibration.stacks.len()
        );
    }
}
