//! `isotrack reconstruct`: from files of clusters to folders of tracks.

mod ahead;
mod arguments;
mod bar;
mod combine;
mod destination;
mod feed;
mod files;
mod helpers;
mod job;
mod kept;
mod names;
mod plan;
mod report;
mod restart;
mod verdicts;

use std::io::Write;
use std::thread::Scope;

use anyhow::{Result, ensure};

pub use self::arguments::Arguments;
use self::combine::Pending;
pub use self::names::inputs;
use self::plan::Plan;
use self::restart::Progress;
use crate::input::pipes;
use crate::team::{self, Dispatcher, RunId};

/// Takes over the pipes that an earlier process has read. It comes before the arguments, which may name one.
pub fn keep_pipes() -> Result<()> {
    pipes::keep(Progress::inherited()?.unwrap_or_default().pipes)
}

pub fn run(arguments: &mut Arguments, out: &mut impl Write) -> Result<()> {
    std::thread::scope(|closing| run_in(closing, arguments, out))
}

fn run_in<'c>(closing: &'c Scope<'c, '_>, arguments: &mut Arguments, out: &mut impl Write) -> Result<()> {
    arguments.device.limit_file_threads()?;
    let inputs = inputs(&arguments.hits)?;
    arguments.tracker.detector.suit(&inputs[0].path, &arguments.layout);
    let plan = Plan::new(arguments, inputs)?;
    let config = arguments.config(plan.inputs.len())?;
    let inherited = Progress::inherited()?;
    // An injected fault has had its effect, and would otherwise strike every fresh process.
    let config = if inherited.is_some() { config.inject(None) } else { config };
    let progress = inherited.unwrap_or_default();
    let run_id = progress.run_id.unwrap_or_else(RunId::random);

    let dispatcher = Dispatcher::new(progress.ticket(), plan.inputs.len());
    let common = (
        &plan.inputs,
        &arguments.out,
        plan.choices.to_toml(),
        &plan.choices.calibration_checksum,
        plan.geometry.toml(),
        arguments.combine,
    );
    let mut earlier = Vec::new();
    let prepare = |ranks| {
        earlier = destination::claim(&plan, ranks)?;
        Ok(run_id)
    };
    let mut unstored = Pending::default();
    let work = |queue: &mut dyn team::Queue, rank, run_id| {
        let progress = Progress { run_id: Some(run_id), ..progress };
        let (tally, pending) = job::work(&plan, config, progress, queue, rank, closing, out)?;
        unstored = pending;
        Ok(tally)
    };
    let Some(tally) = team::share(dispatcher, &common, prepare, work)? else { return Ok(()) };
    if tally.skipped > 0 {
        let _ = writeln!(out, "{} of {} events were complete already", tally.skipped, tally.events());
    }
    // A run that has made nothing takes nothing away.
    if tally.failures < tally.events() {
        let mut removed = 0;
        if arguments.combine {
            let events;
            [events, removed] = combine::finish(&plan, run_id, unstored)?;
            let _ = writeln!(out, "{events} events are in the tables of {}", arguments.out.display());
        }
        removed += destination::remove_stale(&plan, &earlier, run_id)?;
        if removed > 0 {
            let _ = writeln!(out, "removed an earlier run's results for {removed} other events");
        }
    }
    ensure!(tally.failures == 0, "{} of {} events failed", tally.failures, tally.events());
    Ok(())
}
