//! Writes events while the tracker goes on, and says in order what has come of each.

use std::io::Write;

use anyhow::Result;
use isokern_chain::Profile;

use super::ahead::{Ahead, Limit};
use super::bar::Bar;
use super::combine::Pending;
use super::feed::Turn;
use super::helpers::Helper;
use super::plan::Plan;
use super::report::{self, Tracked, Written};
use super::restart::Progress;
use crate::log::{say, say_line};
use crate::team::Ticket;

/// The weight is in clusters.
const WRITING: Limit = Limit { tasks: 512, weight: 1 << 25, bundle: 0 };
/// A combined event has no files of its own to wait for.
const COMBINING: Limit = Limit { bundle: 1 << 15, ..WRITING };

/// `None` if the event was complete already.
type Verdict = (Turn, Result<Option<Written>>);

pub struct Verdicts<'s, 'a, W> {
    plan: &'a Plan<'a>,
    pub rank: Option<usize>,
    writing: Ahead<'s, 'a, Verdict>,
    /// It counts only the verdicts that have been given.
    pub progress: Progress,
    pub bar: Bar,
    pub profile: Profile,
    pub pending: Pending,
    pub out: &'s mut W,
}

impl<'s, 'a, W: Write> Verdicts<'s, 'a, W> {
    pub fn new(
        plan: &'a Plan<'a>,
        helper: Option<&'s dyn Helper<'a>>,
        rank: Option<usize>,
        progress: Progress,
        out: &'s mut W,
    ) -> Self {
        Self {
            plan,
            rank,
            writing: Ahead::new(helper, if plan.arguments.combine { COMBINING } else { WRITING }),
            progress,
            bar: Bar::new(plan.inputs.len(), rank.is_none()),
            profile: Profile::default(),
            pending: Pending::default(),
            out,
        }
    }

    /// Writes an event, or reports its failure. That ends the run only if it is the only event.
    pub fn add(&mut self, mut turn: Turn, outcome: Result<Option<Tracked<'a>>>) -> Result<()> {
        let (plan, rank, run_id) = (self.plan, self.rank, self.progress.run_id());
        let clusters = outcome.iter().flatten().map(|it| it.event.clusters.len()).sum();
        let write = move |tracked| report::write_event(plan, run_id, rank, tracked);
        self.writing.start(clusters, move || {
            turn.warnings.drain(..).for_each(say_line);
            (turn, outcome.and_then(|it| it.map(write).transpose()))
        });
        while let Some(verdict) =
            if self.writing.has_room_for(0) { self.writing.take_if_done() } else { self.writing.take() }
        {
            self.give(verdict)?;
        }
        Ok(())
    }

    /// Gives those of all events that have been added.
    pub fn catch_up(&mut self) -> Result<()> {
        while let Some(verdict) = self.writing.take() {
            self.give(verdict)?;
        }
        Ok(())
    }

    /// Puts any combined events on the disk.
    pub fn store(&mut self) -> Result<()> {
        self.pending.store(self.plan, self.progress.run_id())
    }

    fn give(&mut self, (turn, written): Verdict) -> Result<()> {
        Ticket { file: self.progress.next, event: self.progress.event } = turn.following();
        let is_only_event = self.plan.inputs.len() == 1 && turn.events == 1 && self.rank.is_none();
        match written.and_then(|written| written.map(|it| self.keep(it)).transpose()) {
            Ok(Some(line)) => {
                // A reader that has gone is no reason to leave the other events undone.
                self.bar.aside(|| _ = writeln!(self.out, "{line}"));
                self.progress.tally.written += 1;
            }
            Ok(None) => self.progress.tally.skipped += 1,
            Err(error) if is_only_event => return Err(error),
            Err(error) => {
                self.bar.aside(|| say!("error: {error:#}"));
                self.progress.tally.failures += 1;
            }
        }
        self.bar.advance(&turn, &self.progress.tally);
        if self.pending.is_due(self.rank.is_none()) { self.store() } else { Ok(()) }
    }

    fn keep(&mut self, Written { line, profile, to_combine }: Written) -> Result<String> {
        if let Some((entry, tables)) = to_combine {
            self.pending.add(entry, tables);
        }
        if self.plan.arguments.shows_profile() {
            self.profile.merge(profile);
        }
        Ok(line)
    }
}
