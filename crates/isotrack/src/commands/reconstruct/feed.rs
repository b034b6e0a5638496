//! Turns a queue's tickets into events that are ready for the tracker.

use std::borrow::Borrow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Error, Result, ensure};
use isokern::Device;
use isokern_tpc::Clusters;

use super::plan::Plan;
use crate::input::{ClusterFile, Origin};
use crate::sanity::Points;
use crate::team::{Queue, Ticket};

/// An event that has been read.
pub struct Event<'a> {
    pub input: &'a Path,
    pub origin: Origin,
    /// Within the folders for outputs and dumps.
    pub folder: PathBuf,
    /// Among combined events.
    pub name: String,
    pub clusters: Clusters,
    pub bz_kg: f32,
    /// Kept if the field is said to be 0, to see whether that is true.
    pub points: Option<Points>,
    /// The time that its whole file took.
    pub read: Duration,
    pub group: Duration,
}

impl Borrow<Clusters> for Event<'_> {
    fn borrow(&self) -> &Clusters {
        &self.clusters
    }
}

impl Event<'_> {
    pub fn blame(&self, error: impl Into<Error>) -> Error {
        let event = self.origin.event.as_ref().map(|name| format!(", event {name}"));
        error.into().context(format!("{}{}", self.input.display(), event.unwrap_or_default()))
    }
}

/// A ticket, and how many events its file has.
#[derive(Clone, Copy)]
pub struct Turn {
    pub ticket: Ticket,
    pub events: usize,
}

impl Turn {
    /// What a process that works alone takes next.
    pub fn following(self) -> Ticket {
        let Ticket { file, event } = self.ticket;
        if event + 1 < self.events {
            Ticket { file, event: event + 1 }
        } else {
            Ticket { file: file + 1, event: 0 }
        }
    }
}

/// The file that is in memory.
struct Held<'a> {
    index: usize,
    file: ClusterFile<'a>,
    origin: Origin,
    read: Duration,
}

pub struct Feed<'a> {
    plan: &'a Plan<'a>,
    queue: &'a mut dyn Queue,
    held: Option<Held<'a>>,
}

impl<'a> Feed<'a> {
    pub fn new(plan: &'a Plan<'a>, queue: &'a mut dyn Queue) -> Self {
        Self { plan, queue, held: None }
    }

    /// The next turn, with its event unless `--resume` finds that complete.
    pub fn next(&mut self, devices: &[Device]) -> Option<(Turn, Result<Option<Event<'a>>>)> {
        let held = self.held.as_ref().map(|held| held.index);
        let ticket = self.queue.take(held)?;
        let mut opened = Ok(());
        if held != Some(ticket.file) {
            self.held = None;
            opened = self.open(ticket.file).map(|held| self.held = held);
        }
        let events = self.held.as_ref().map_or(1, |held| held.file.events());
        if held != Some(ticket.file) {
            self.queue.announce(ticket.file, events);
        }
        let prepare =
            |()| self.held.as_ref().map_or(Ok(None), |held| self.prepare(held, ticket.event, devices));
        Some((Turn { ticket, events }, opened.and_then(prepare)))
    }

    /// `None` for a file of one event that is complete, which need not be read.
    fn open(&self, index: usize) -> Result<Option<Held<'a>>> {
        let Plan { arguments, inputs, geometry, choices, .. } = self.plan;
        let origin = self.plan.origin(&inputs[index]);
        if self.plan.may_skip(&inputs[index], &origin).unwrap_or(false) {
            return Ok(None);
        }
        let start = Instant::now();
        let file = ClusterFile::read(&inputs[index].path, geometry, &arguments.layout)?;
        arguments.check_event_count(file.events())?;
        file.check_field(choices.bz)?;
        Ok(Some(Held { index, file, origin, read: start.elapsed() }))
    }

    fn prepare(&self, held: &Held, event: usize, devices: &[Device]) -> Result<Option<Event<'a>>> {
        let input = &self.plan.inputs[held.index];
        ensure!(event < held.file.events(), "{} has changed during the run", input.path.display());
        let origin = Origin { event: held.file.event_name(event), ..held.origin.clone() };
        let folder = input.folder_of(origin.event.as_deref());
        if self.plan.may_skip(input, &origin)? {
            return Ok(None);
        }
        let bz = held.file.field(event, self.plan.choices.bz)?;
        let start = Instant::now();
        let clusters = held.file.group(event, devices)?;
        let group = start.elapsed();
        let points = Points::if_in_doubt(&held.file, event, bz)?;
        Ok(Some(Event {
            input: &input.path,
            name: input.name_of(origin.event.as_deref()),
            origin,
            folder,
            clusters,
            bz_kg: bz.kg,
            points,
            read: held.read,
            group,
        }))
    }
}
