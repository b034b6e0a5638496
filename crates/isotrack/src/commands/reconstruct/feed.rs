//! Turns a queue's tickets into events that are ready for the tracker.

use std::borrow::Borrow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Error, Result, ensure};
use isokern::Device;
use isokern_tpc::{Clusters, Grouper};

use super::ahead::{Ahead, Limit};
use super::files::{Files, Held};
use super::helpers::Helpers;
use super::plan::Plan;
use crate::input::Origin;
use crate::input::pipes::is_pipe;
use crate::log;
use crate::sanity::Points;
use crate::team::{Queue, Ticket};

/// The weight is in clusters. It is enough for the next few batches, or two frames.
const GROUPING: Limit = Limit { tasks: 512, weight: 1 << 23, bundle: 1 << 15 };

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
pub struct Turn {
    pub ticket: Ticket,
    pub events: usize,
    /// From reading it, which wait for the verdicts before its own.
    pub warnings: Vec<String>,
}

impl Turn {
    /// What a process that works alone takes next.
    pub fn following(&self) -> Ticket {
        let Ticket { file, event } = self.ticket;
        if event + 1 < self.events {
            Ticket { file, event: event + 1 }
        } else {
            Ticket { file: file + 1, event: 0 }
        }
    }
}

/// A turn, with its event unless `--resume` finds that complete.
pub type Prepared<'a> = (Turn, Result<Option<Event<'a>>>);

pub struct Feed<'s, 'a> {
    plan: &'a Plan<'a>,
    queue: &'s mut dyn Queue,
    files: Files<'s, 'a>,
    held: Option<Arc<Held<'a>>>,
    grouper: Arc<Grouper>,
    grouping: Ahead<'s, 'a, Prepared<'a>>,
    /// The ticket of a pipe that has not been opened.
    put_off: Option<Ticket>,
    allows_pipe: bool,
}

impl<'s, 'a> Feed<'s, 'a> {
    /// With helpers it works ahead, and the queue must give all files in order, from `first`.
    pub fn new(
        plan: &'a Plan<'a>,
        queue: &'s mut dyn Queue,
        helpers: Option<Helpers<'s, 'a>>,
        first: usize,
    ) -> Self {
        let files = Files::new(plan, helpers.map(|it| it.reading), first);
        let grouping = Ahead::new(helpers.map(|it| it.brief), GROUPING);
        let grouper = Arc::default();
        Self { plan, queue, files, held: None, grouper, grouping, put_off: None, allows_pipe: false }
    }

    /// Whether the turns have only paused. A pipe may wait for the results before it, so those must come first.
    pub fn is_before_pipe(&self) -> bool {
        self.put_off.is_some()
    }

    /// To be called when every turn so far has its verdict.
    pub fn allow_pipe(&mut self) {
        self.allows_pipe = self.grouping.is_empty();
    }

    /// Starts on an event, if helpers can do that meanwhile.
    pub fn begin(&mut self, devices: &Arc<[Device]>) {
        if self.grouping.is_empty() && self.grouping.has_room_for(0) {
            self.start_one(devices);
            self.grouping.hand_over();
        }
    }

    pub fn next(&mut self, devices: &Arc<[Device]>) -> Option<Prepared<'a>> {
        while (self.grouping.is_empty() || self.grouping.has_room_for(0)) && self.start_one(devices) {}
        self.grouping.take()
    }

    /// Says whether there was a turn to take.
    fn start_one(&mut self, devices: &Arc<[Device]>) -> bool {
        let Some((mut turn, held)) = self.take_turn() else { return false };
        let (plan, event) = (self.plan, turn.ticket.event);
        let clusters = held.iter().flatten().map(|held| held.file.count(event)).sum();
        let (grouper, devices) = (self.grouper.clone(), devices.clone());
        let prepare = move |held: Arc<Held>| prepare(plan, &held, event, &grouper, &devices);
        self.grouping.start(clusters, move || {
            let (event, warnings) = log::gather(|| held?.map_or(Ok(None), prepare));
            turn.warnings.extend(warnings);
            (turn, event)
        });
        true
    }

    /// The next turn, with its file unless that need not be read.
    fn take_turn(&mut self) -> Option<(Turn, Result<Option<Arc<Held<'a>>>>)> {
        let held = self.held.as_ref().map(|held| held.index);
        let ticket = self.put_off.take().or_else(|| self.queue.take(held))?;
        let (is_new, allows_pipe) = (held != Some(ticket.file), std::mem::take(&mut self.allows_pipe));
        if is_new && !allows_pipe && is_pipe(&self.plan.inputs[ticket.file].path) {
            self.put_off = Some(ticket);
            return None;
        }
        let (mut opened, mut warnings) = (Ok(()), Vec::new());
        if is_new {
            self.held = None;
            (opened, warnings) =
                log::gather(|| self.files.take(ticket.file).map(|held| self.held = held.map(Arc::new)));
        }
        let events = self.held.as_ref().map_or(1, |held| held.file.events());
        if is_new {
            self.queue.announce(ticket.file, events);
        }
        // The thread that groups a file's last event then frees it.
        let held = if ticket.event + 1 < events { self.held.clone() } else { self.held.take() };
        Some((Turn { ticket, events, warnings }, opened.map(|()| held)))
    }
}

fn prepare<'a>(
    plan: &'a Plan,
    held: &Held,
    event: usize,
    grouper: &Grouper,
    devices: &[Device],
) -> Result<Option<Event<'a>>> {
    let input = &plan.inputs[held.index];
    ensure!(event < held.file.events(), "{} has changed during the run", input.path.display());
    let origin = Origin { event: held.file.event_name(event), ..held.origin.clone() };
    let folder = input.folder_of(origin.event.as_deref());
    if plan.may_skip(input, &origin)? {
        return Ok(None);
    }
    let bz = held.file.field(event, plan.choices.bz)?;
    let start = Instant::now();
    let clusters = held.file.group(event, grouper, devices)?;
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
