//! Reads a run's files, the next ones while the tracker is busy with the last.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::ahead::{Ahead, Limit};
use super::helpers::Helper;
use super::plan::Plan;
use crate::input::pipes::is_pipe;
use crate::input::{ClusterFile, Origin, check_room};

/// The files that are read at once have at most this size on the disk, unless there is only one. More would all end together,
/// and leave threads idle in between.
const MAX_BYTES: usize = 1 << 29;
const FILES_PER_THREAD: usize = 4;
/// Nor is one read early unless there is memory for this many times their size.
const EXPANSION: usize = 32;

/// A file in memory.
pub struct Held<'a> {
    pub index: usize,
    pub file: ClusterFile<'a>,
    pub origin: Origin,
    pub read: Duration,
}

/// `None` for a file of one event that is complete, which need not be read.
type Opened<'a> = Result<Option<Held<'a>>>;

pub struct Files<'s, 'a> {
    plan: &'a Plan<'a>,
    reading: Ahead<'s, 'a, Opened<'a>>,
    /// The one after those that have been started.
    next: usize,
}

impl<'s, 'a> Files<'s, 'a> {
    /// With a helper, the files must be taken in order from `first`, and reading begins at once.
    pub fn new(plan: &'a Plan<'a>, helper: Option<&'s dyn Helper<'a>>, first: usize) -> Self {
        let limit =
            Limit { tasks: FILES_PER_THREAD * rayon::current_num_threads(), weight: MAX_BYTES, bundle: 0 };
        let mut files = Self { plan, reading: Ahead::new(helper, limit), next: first };
        if helper.is_some() && files.bytes(first).is_some() {
            files.start(first);
        }
        files
    }

    pub fn take(&mut self, index: usize) -> Opened<'a> {
        if self.reading.is_empty() {
            self.start(index);
        }
        self.read_ahead();
        let opened = self.reading.take().expect("it has been started");
        self.read_ahead();
        opened
    }

    fn read_ahead(&mut self) {
        while self.bytes(self.next).is_some_and(|bytes| self.has_room_for(bytes)) {
            self.start(self.next);
        }
    }

    fn has_room_for(&self, bytes: usize) -> bool {
        self.reading.has_room_for(bytes.min(MAX_BYTES))
            && check_room(EXPANSION * (self.reading.weight() + bytes)).is_ok()
    }

    /// `None` for a pipe, which may be of any size and may keep its reader waiting.
    fn bytes(&self, index: usize) -> Option<usize> {
        let path = &self.plan.inputs.get(index)?.path;
        // One that is missing has its error in its turn.
        (!is_pipe(path)).then(|| path.metadata().map_or(0, |file| file.len() as usize))
    }

    fn start(&mut self, index: usize) {
        let plan = self.plan;
        self.reading.start(self.bytes(index).unwrap_or(MAX_BYTES), move || open(plan, index));
        self.next = index + 1;
    }
}

fn open<'a>(plan: &'a Plan, index: usize) -> Opened<'a> {
    let Plan { arguments, inputs, geometry, choices, .. } = plan;
    let origin = plan.origin(&inputs[index]);
    if plan.may_skip(&inputs[index], &origin).unwrap_or(false) {
        return Ok(None);
    }
    let start = Instant::now();
    let file = ClusterFile::read(&inputs[index].path, geometry, &arguments.layout)?;
    arguments.check_event_count(file.events())?;
    file.check_field(choices.bz)?;
    Ok(Some(Held { index, file, origin, read: start.elapsed() }))
}
