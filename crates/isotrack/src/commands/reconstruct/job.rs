//! One process's share of a run: takes events through the tracker, and gives each its verdict.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io::Write;

use anyhow::{Error, Result, bail};
use isokern::Device;
use isokern_chain::{Config, Finished, MemoryUse, Profile, Runner};
use isokern_tpc::{Tracker, Tracks};

use super::bar::Bar;
use super::combine::Pending;
use super::feed::{Event, Feed, Turn};
use super::plan::Plan;
use super::report;
use super::restart::Progress;
use crate::input::{is_standard_input, standard_input};
use crate::log::say;
use crate::output::Lock;
use crate::sanity::Evidence;
use crate::team::{Queue, Rank, Tally, Ticket};
use crate::timing::Timing;

pub fn work(
    plan: &Plan,
    config: Config,
    progress: Progress,
    queue: &mut dyn Queue,
    rank: Option<Rank>,
    out: &mut impl Write,
) -> Result<Tally> {
    let Plan { arguments, inputs, .. } = plan;
    if rank.is_some() && inputs.iter().any(|input| is_standard_input(&input.path)) {
        bail!("several ranks cannot share standard input: name a file");
    }
    let may_fall_back = arguments.faults.cpu_fallback.unwrap_or(arguments.device.is_automatic());
    let (devices, config) = match rank {
        Some(rank) => (arguments.device.open_for_rank(rank.local)?, config.cpu_fallback(may_fall_back)),
        None => (arguments.device.open()?, config),
    };
    let mut job = Job {
        plan,
        rank: rank.map(|rank| rank.global),
        may_fall_back,
        progress,
        bar: Bar::new(inputs.len(), rank.is_none()),
        profile: Profile::default(),
        memory: Vec::new(),
        evidence: Evidence::default(),
        pending: Pending::default(),
        out,
    };
    let mut feed = Feed::new(plan, queue);
    // An event that may have spoiled the GPU is run alone, so that no other can be blamed for it.
    match job.progress.recoveries.len() {
        0 => {}
        1 => job.reconstruct(&mut feed, 1, &devices, &config)?,
        _ => job.reconstruct(
            &mut feed,
            1,
            &[arguments.device.open_cpu()?],
            &config.clone().gpu_steps([""; 0]),
        )?,
    }
    if job.progress.next < inputs.len() {
        job.reconstruct(&mut feed, usize::MAX, &devices, &config)?;
    }
    job.store()?;
    drop(job.bar);
    report::write_profile(plan, job.rank, &job.profile, &job.memory, job.out)?;
    Ok(job.progress.tally)
}

struct Job<'a, W> {
    plan: &'a Plan<'a>,
    rank: Option<usize>,
    may_fall_back: bool,
    progress: Progress,
    bar: Bar,
    profile: Profile,
    memory: Vec<MemoryUse>,
    evidence: Evidence,
    pending: Pending,
    out: &'a mut W,
}

/// What came of a turn: `None` if its event was complete already.
type Outcome<'a> = Result<Option<(Event<'a>, Timing, Finished<Tracks>)>>;

fn is_spoiled(error: &Error) -> bool {
    matches!(error.downcast_ref(), Some(isokern_chain::Error::Device(isokern::Error::Spoiled(_))))
}

impl<W: Write> Job<'_, W> {
    /// Takes up to this many turns, and gives their verdicts in order.
    fn reconstruct(
        &mut self,
        feed: &mut Feed,
        turns: usize,
        devices: &[Device],
        config: &Config,
    ) -> Result<()> {
        let Plan { arguments, geometry, choices, .. } = self.plan;
        let runner_for = |bz_kg| -> Result<_> {
            Ok(Runner::on_devices(choices.tracker(geometry, bz_kg)?, devices, config)?)
        };
        // Even if the field is left to the files, this refuses bad flags before one is read.
        let mut bz_kg = choices.bz.map_or(0.0, |bz| bz.kg);
        let mut runner = runner_for(bz_kg)?;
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
                self.conclude(turn, outcome.map(|(timing, finished)| Some((event, timing, finished))))?;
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
    fn stream<'e>(
        &mut self,
        runner: &mut Runner<Tracker>,
        turns: impl Iterator<Item = (Turn, Result<Option<Event<'e>>>)>,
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
                self.conclude(turn, result.map(|finished| Some((event, Timing::of(&finished), finished))))?;
                break;
            }
        }
        Ok(())
    }

    /// Writes an event, or reports its failure. That ends the run only if it is the only event.
    fn conclude(&mut self, turn: Turn, outcome: Outcome) -> Result<()> {
        let Plan { arguments, inputs, .. } = self.plan;
        let spoiled =
            outcome.as_ref().err().filter(|it| is_spoiled(it)).map(|it| it.root_cause().to_string());
        if let Some(cause) = &spoiled {
            match self.progress.recoveries.len() {
                // A fresh process could not join the other ranks again. They take the events that are left.
                _ if self.rank.is_some() => return self.store().and(outcome.map(|_| ())),
                0 => self.restart(Some(format!("{cause}; running the event again in a fresh process")))?,
                1 if self.may_fall_back => {
                    self.restart(Some(format!("{cause}; finishing the event on the CPU")))?
                }
                _ => {}
            }
        }
        let earlier = std::mem::take(&mut self.progress.recoveries);
        Ticket { file: self.progress.next, event: self.progress.event } = turn.following();
        let written = outcome.and_then(|outcome| {
            let Some((event, timing, mut finished)) = outcome else { return Ok(None) };
            self.evidence
                .check(&event.clusters, event.points.as_ref(), &finished.output)
                .map_err(|error| event.blame(error))?;
            finished.recoveries.splice(..0, earlier);
            let run_id = self.progress.run_id.expect("the run has begun");
            let line = report::write_event(
                self.plan,
                run_id,
                self.rank,
                &event,
                &finished,
                &timing,
                &mut self.pending,
            )?;
            if arguments.shows_profile() {
                self.profile.merge(finished.profile);
            }
            Ok(Some(line))
        });
        let tally = &mut self.progress.tally;
        match written {
            Ok(Some(line)) => {
                // A reader that has gone is no reason to leave the other events undone.
                self.bar.aside(|| _ = writeln!(self.out, "{line}"));
                tally.written += 1;
            }
            Ok(None) => tally.skipped += 1,
            Err(error) if inputs.len() == 1 && turn.events == 1 && self.rank.is_none() => return Err(error),
            Err(error) => {
                self.bar.aside(|| say!("error: {error:#}"));
                tally.failures += 1;
            }
        }
        self.bar.advance(turn, tally);
        if self.pending.is_due() {
            self.store()?;
        }
        if spoiled.is_some() && self.progress.next < inputs.len() { self.restart(None) } else { Ok(()) }
    }

    fn store(&mut self) -> Result<()> {
        self.pending.store(self.plan, self.progress.run_id.expect("the run has begun"))
    }

    /// Returns only if no fresh process can be started.
    fn restart(&mut self, recovery: Option<String>) -> Result<()> {
        recovery.iter().for_each(|recovery| self.bar.aside(|| tracing::warn!("{recovery}")));
        self.progress.recoveries.extend(recovery);
        self.store()?;
        let _ = self.out.flush();
        let reads_input = self.plan.inputs[self.progress.next..].iter().any(|it| is_standard_input(&it.path));
        self.plan.locks.borrow().iter().for_each(Lock::hand_over);
        match self.progress.restart(reads_input.then(standard_input).transpose()?)? {}
    }
}
