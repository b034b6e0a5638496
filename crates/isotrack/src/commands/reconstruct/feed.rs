//! Turns a queue's tickets into events that are ready for the tracker.

use std::borrow::Borrow;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Error, Result, ensure};
use isokern::Device;
use isokern_tpc::{Clusters, Geometry, Settings};

use super::Arguments;
use super::names::{Input, event_folder};
use crate::input::{ClusterFile, Origin};
use crate::output::{Folder, is_complete};
use crate::team::{Queue, Ticket};

/// What is the same for every event of a run.
pub struct Plan<'a> {
    pub arguments: &'a Arguments,
    pub inputs: Vec<Input>,
    pub geometry: Geometry,
    pub settings: Settings,
}

/// An event that has been read.
pub struct Event<'a> {
    pub input: &'a Path,
    pub origin: Origin,
    /// Within the folders for outputs and dumps.
    pub folder: PathBuf,
    pub clusters: Clusters,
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
        let Plan { arguments, inputs, geometry, .. } = self.plan;
        let origin = Origin::of(&inputs[index].path, geometry, &arguments.layout);
        if self.may_skip(&inputs[index].folder, &origin) {
            return Ok(None);
        }
        let start = Instant::now();
        let file = ClusterFile::read(&inputs[index].path, geometry, &arguments.layout)?;
        arguments.check_event_count(file.events())?;
        Ok(Some(Held { index, file, origin, read: start.elapsed() }))
    }

    fn prepare(&self, held: &Held, event: usize, devices: &[Device]) -> Result<Option<Event<'a>>> {
        let Input { path, folder } = &self.plan.inputs[held.index];
        ensure!(event < held.file.events(), "{} has changed during the run", path.display());
        let origin = Origin { event: held.file.event_name(event), ..held.origin.clone() };
        let folder = origin.event.as_ref().map_or(folder.clone(), |name| folder.join(event_folder(name)));
        if self.may_skip(&folder, &origin) {
            return Ok(None);
        }
        let start = Instant::now();
        let clusters = held.file.group(event, devices)?;
        let group = start.elapsed();
        Folder::create(&self.plan.arguments.out)?;
        Ok(Some(Event { input: path, origin, folder, clusters, read: held.read, group }))
    }

    fn may_skip(&self, folder: &Path, origin: &Origin) -> bool {
        let Plan { arguments, settings, .. } = self.plan;
        arguments.resume && is_complete(&arguments.out.join(folder), &arguments.request(origin, settings))
    }
}
