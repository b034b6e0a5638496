//! `isotrack reconstruct`: from files of clusters to folders of tracks.

mod arguments;
mod bar;
mod feed;
mod job;
mod names;
mod report;
mod restart;

use std::io::Write;

use anyhow::{Result, ensure};

pub use self::arguments::Arguments;
use self::feed::Plan;
use self::restart::Progress;
use crate::team::{self, Dispatcher};

pub fn run(arguments: &mut Arguments, out: &mut impl Write) -> Result<()> {
    arguments.device.limit_file_threads()?;
    let inputs = names::inputs(&arguments.hits)?;
    arguments.tracker.detector.suit(&inputs[0].path, &arguments.layout);
    let (settings, config, inherited) =
        (arguments.tracker.settings()?, arguments.config(inputs.len())?, Progress::inherited()?);
    // An injected fault has had its effect, and would otherwise strike every fresh process.
    let config = if inherited.is_some() { config.inject(None) } else { config };
    let progress = inherited.unwrap_or_default();
    let plan = Plan { arguments, inputs, geometry: arguments.tracker.detector.geometry(), settings };

    let dispatcher = Dispatcher::new(progress.ticket(), plan.inputs.len());
    let common = (&plan.inputs, &arguments.out, plan.settings.to_toml());
    let work = |queue: &mut dyn team::Queue, rank| job::work(&plan, config, progress, queue, rank, out);
    let Some(tally) = team::share(dispatcher, &common, work)? else { return Ok(()) };
    if tally.skipped > 0 {
        let _ = writeln!(out, "{} of {} events were complete already", tally.skipped, tally.events());
    }
    ensure!(tally.failures == 0, "{} of {} events failed", tally.failures, tally.events());
    Ok(())
}
