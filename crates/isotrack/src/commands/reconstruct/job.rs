//! One process's share of a run: takes events through the tracker, and recovers from a spoiled GPU.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::Write;
use std::sync::Arc;
use std::thread::{Builder, Scope};

use anyhow::{Error, Result, bail};
use isokern::Device;
use isokern_chain::{Config, MemoryUse, Runner};
use isokern_tpc::Tracker;

use super::combine::Pending;
use super::feed::{Feed, Prepared, Turn};
use super::helpers::with_helpers;
use super::plan::Plan;
use super::report::{self, Tracked};
use super::restart::Progress;
use super::verdicts::Verdicts;
use crate::input::{check_room, is_standard_input, pipes, standard_input};
use crate::output::Lock;
use crate::sanity::Evidence;
use crate::team::{Queue, Rank, Tally};
use crate::timing::Timing;

/// With less memory to spare, one file that is too large could make the work beside it fail.
const OVERLAP_BYTES: usize = 2 << 30;

/// Also gives the combined events that it has not stored. The devices close on a thread of `closing`, while the last tables
/// are written.
pub fn work<'c>(
    plan: &Plan,
    config: Config,
    progress: Progress,
    queue: &mut dyn Queue,
    rank: Option<Rank>,
    closing: &'c Scope<'c, '_>,
    out: &mut impl Write,
) -> Result<(Tally, Pending)> {
    let Plan { arguments, inputs, .. } = plan;
    if rank.is_some() && inputs.iter().any(|input| is_standard_input(&input.path)) {
        bail!("several ranks cannot share standard input: name a file");
    }
    let may_fall_back = arguments.faults.cpu_fallback.unwrap_or(arguments.device.is_automatic());
    with_helpers(may_overlap(rank), |helpers| {
        // The first file is read, and the kernels are prepared, while the device opens.
        let mut feed = Feed::new(plan, queue, helpers, progress.next);
        if let (Some(helpers), Ok(tracker)) = (helpers, plan.choices.tracker(&plan.geometry, 0.0)) {
            helpers.brief.give(Box::new(move || tracker.prepare()));
        }
        let (devices, config) = match rank {
            Some(rank) => (arguments.device.open_for_rank(rank.local)?, config.cpu_fallback(may_fall_back)),
            None => arguments.device.open().map(|devices| {
                let config = arguments.for_throughput(config, &devices[0]);
                (devices, config)
            })?,
        };
        let verdicts =
            Verdicts::new(plan, helpers.map(|it| it.writing), rank.map(|rank| rank.global), progress, out);
        let mut job =
            Job { plan, may_fall_back, verdicts, memory: Vec::new(), evidence: Evidence::default() };
        let devices = devices.into();
        let outcome = job.take_all(&mut feed, &devices, &config);
        drop(feed);
        // If no thread can start, they close now.
        _ = Builder::new().spawn_scoped(closing, move || drop(devices));
        job.finish(outcome)
    })
}

/// Whether files are read and written while the tracker runs. A rank that took events early would keep them from the others.
fn may_overlap(rank: Option<Rank>) -> bool {
    rank.is_none() && rayon::current_num_threads() > 1 && check_room(OVERLAP_BYTES).is_ok()
}

struct Job<'s, 'a, W> {
    plan: &'a Plan<'a>,
    may_fall_back: bool,
    verdicts: Verdicts<'s, 'a, W>,
    memory: Vec<MemoryUse>,
    evidence: Evidence,
}

fn is_spoiled(error: &Error) -> bool {
    matches!(error.downcast_ref(), Some(isokern_chain::Error::Device(isokern::Error::Spoiled(_))))
}

impl<'a, W: Write> Job<'_, 'a, W> {
    fn finish(mut self, outcome: Result<()>) -> Result<(Tally, Pending)> {
        let outcome = outcome.and_then(|()| self.verdicts.catch_up());
        if outcome.is_err() || self.verdicts.rank.is_some() {
            let stored = self.verdicts.catch_up().and_then(|()| self.verdicts.store());
            outcome.and(stored)?;
        }
        let Verdicts { rank, progress, bar, profile, mut pending, out, .. } = self.verdicts;
        drop(bar);
        report::write_profile(self.plan, rank, &profile, &self.memory, out)
            .inspect_err(|_| _ = pending.store(self.plan, progress.run_id()))?;
        Ok((progress.tally, pending))
    }

    fn take_all(&mut self, feed: &mut Feed<'_, 'a>, devices: &Arc<[Device]>, config: &Config) -> Result<()> {
        // An event that may have spoiled the GPU is run alone, so that no other can be blamed for it.
        match self.verdicts.progress.recoveries.len() {
            0 => {}
            1 => self.reconstruct(feed, 1, devices, config)?,
            _ => {
                let cpu = [self.plan.arguments.device.open_cpu()?].into();
                self.reconstruct(feed, 1, &cpu, &config.clone().gpu_steps([""; 0]))?
            }
        }
        self.verdicts.catch_up()?;
        if self.has_more() {
            self.reconstruct(feed, usize::MAX, devices, config)?;
        }
        while feed.is_before_pipe() {
            self.verdicts.catch_up()?;
            self.verdicts.store()?;
            self.plan.inputs[..self.verdicts.progress.next].iter().for_each(|done| pipes::forget(&done.path));
            self.reconstruct(feed, usize::MAX, devices, config)?;
        }
        Ok(())
    }

    fn has_more(&self) -> bool {
        self.verdicts.progress.next < self.plan.inputs.len()
    }

    /// Takes up to this many turns, whose last verdicts may still be to come.
    fn reconstruct(
        &mut self,
        feed: &mut Feed<'_, 'a>,
        turns: usize,
        devices: &Arc<[Device]>,
        config: &Config,
    ) -> Result<()> {
        let Plan { arguments, geometry, choices, .. } = self.plan;
        let runner_for = |bz_kg| -> Result<_> {
            Ok(Runner::on_devices(choices.tracker(geometry, bz_kg)?, devices, config)?)
        };
        feed.begin(devices);
        // Even if the field is left to the files, this refuses bad flags before any event's verdict.
        let mut bz_kg = choices.bz.map_or(0.0, |bz| bz.kg);
        let mut runner = runner_for(bz_kg)?;
        feed.allow_pipe();
        let mut turns = std::iter::from_fn(|| feed.next(devices)).take(turns).fuse().peekable();

        // Until there is an event to run, nothing is under way, and verdicts need not wait.
        while let Some((turn, event)) = turns.next() {
            let event = match event {
                Ok(Some(event)) => event,
                other => {
                    self.conclude(turn, other.map(|_| None))?;
                    continue;
                }
            };
            if event.bz_kg != bz_kg {
                bz_kg = event.bz_kg;
                runner = runner_for(bz_kg)?;
            }
            if let Some(times) = arguments.repeat {
                let outcome = runner.run(&event.clusters).map_err(Error::from).and_then(|mut finished| {
                    Ok((Timing::repeat(&mut runner, &event.clusters, &mut finished, times)?, finished))
                });
                self.conclude(
                    turn,
                    outcome.map(|(timing, finished)| Some(Tracked { event, timing, finished })),
                )?;
            } else {
                let in_same_field = std::iter::from_fn(|| {
                    turns.next_if(|(_, next)| !matches!(next, Ok(Some(next)) if next.bz_kg != bz_kg))
                });
                self.stream(&mut runner, [(turn, Ok(Some(event)))].into_iter().chain(in_same_field))?;
            }
        }
        self.memory = runner.memory();
        Ok(())
    }

    /// The runner reads ahead, so the verdict of a turn without an event waits for those before it.
    fn stream(
        &mut self,
        runner: &mut Runner<Tracker>,
        turns: impl Iterator<Item = Prepared<'a>>,
    ) -> Result<()> {
        // Each turn that has no verdict yet, and whether its event is with the runner.
        let pending = RefCell::new(VecDeque::<(Turn, Result<bool>)>::new());
        let events = turns.filter_map(|(turn, event)| {
            let mut taken = None;
            let is_running = event.map(|event| taken = event).map(|()| taken.is_some());
            pending.borrow_mut().push_back((turn, is_running));
            taken
        });
        let take_pending = || pending.borrow_mut().pop_front();
        for mut landed in runner.run_all(events).map(Some).chain([None]) {
            while let Some((turn, is_running)) = take_pending() {
                let Some((event, result)) = landed.take_if(|_| matches!(is_running, Ok(true))) else {
                    self.conclude(turn, is_running.map(|_| None))?;
                    continue;
                };
                let result = result.map_err(|error| event.blame(error));
                self.conclude(
                    turn,
                    result.map(|finished| Some(Tracked { event, timing: Timing::of(&finished), finished })),
                )?;
                break;
            }
        }
        Ok(())
    }

    /// The outcome is `None` if the turn's event was complete already.
    fn conclude(&mut self, turn: Turn, outcome: Result<Option<Tracked<'a>>>) -> Result<()> {
        let spoiled =
            outcome.as_ref().err().filter(|it| is_spoiled(it)).map(|it| it.root_cause().to_string());
        if let Some(cause) = &spoiled {
            match self.verdicts.progress.recoveries.len() {
                // A fresh process could not join the other ranks again. They take the events that are left.
                _ if self.verdicts.rank.is_some() => return outcome.map(drop),
                0 => self.restart(Some(format!("{cause}; running the event again in a fresh process")))?,
                1 if self.may_fall_back => {
                    self.restart(Some(format!("{cause}; finishing the event on the CPU")))?
                }
                _ => {}
            }
        }
        let earlier = std::mem::take(&mut self.verdicts.progress.recoveries);
        let outcome = outcome.and_then(|mut outcome| {
            if let Some(Tracked { event, finished, .. }) = &mut outcome {
                self.evidence
                    .check(&event.clusters, event.points.as_ref(), &finished.output)
                    .map_err(|error| event.blame(error))?;
                finished.recoveries.splice(..0, earlier);
            }
            Ok(outcome)
        });
        self.verdicts.add(turn, outcome)?;
        if spoiled.is_some() { self.restart(None) } else { Ok(()) }
    }

    /// Returns only if no event is left, or if no fresh process can be started.
    fn restart(&mut self, recovery: Option<String>) -> Result<()> {
        self.verdicts.catch_up()?;
        if !self.has_more() {
            return Ok(());
        }
        self.verdicts.store()?;
        let Verdicts { progress, bar, out, .. } = &mut self.verdicts;
        recovery.iter().for_each(|recovery| bar.aside(|| tracing::warn!("{recovery}")));
        progress.recoveries.extend(recovery);
        let _ = out.flush();
        let reads_input = self.plan.inputs[progress.next..].iter().any(|it| is_standard_input(&it.path));
        progress.pipes = pipes::copy_all()?;
        self.plan.locks().iter().for_each(Lock::hand_over);
        match progress.restart(reads_input.then(standard_input).transpose()?)? {}
    }
}
