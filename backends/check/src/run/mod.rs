//! One launch under one schedule.
//!
//! A few blocks are resident at a time, and take turns; within a block, so do the threads. A turn ends at a
//! barrier, after an atomic operation, or after some passes of a loop. That is all that the forward-progress
//! rule promises.

mod access;
mod block;
#[cfg(test)]
mod dangling;
mod schedule;
mod thread;

use std::collections::BTreeMap;
use std::sync::Arc;

use isokern_core::backend::{Conflict, Transcript};
use isokern_core::{KernelFailure, Result};

use crate::code::{Code, Counter};
use crate::memory::{Access, Area, Kind};
use block::Block;
pub use schedule::Schedule;

/// What is remembered of every launch, to describe its accesses later.
pub struct Launched {
    pub code: Arc<Code>,
    pub grid: [usize; 3],
    pub block: [usize; 3],
    pub queue: usize,
    pub sequence: u64,
}

impl Launched {
    pub fn block_size(&self) -> usize {
        self.block.iter().product()
    }

    /// A finding about the thread with this number in the grid.
    pub fn blame(&self, thread: u32, at: Counter, message: String) -> KernelFailure {
        let (mut failure, location) = (KernelFailure::default(), self.code.locations[at as usize]);
        (failure.kernel, failure.message) = (self.code.program.name.clone(), message);
        (failure.file, failure.line) = (location.file.into(), location.position.line);
        (failure.block, failure.thread) =
            (thread as usize / self.block_size(), thread as usize % self.block_size());
        failure
    }
}

/// Describes an earlier access, of any launch: `message` gets the kernel's name and a verb.
pub fn recall(
    history: &[Launched],
    access: Access,
    message: impl FnOnce(&str, &str) -> String,
) -> KernelFailure {
    let launched = &history[access.launch as usize];
    let verb = match access.kind {
        Kind::Read => "read",
        Kind::Write => "wrote",
        Kind::Atomic => "atomically changed",
    };
    launched.blame(access.thread, access.at, message(&launched.code.program.name, verb))
}

/// One of a launch's parameters.
pub enum Argument {
    Value(Vec<u8>),
    View(View),
    /// This many elements of shared memory.
    Shared(usize),
}

/// A range of an allocation, as a kernel gets it.
#[derive(Clone, Copy)]
pub struct View {
    /// The allocation's address.
    pub area: usize,
    /// In bytes.
    pub start: usize,
    pub end: usize,
    pub len: usize,
    pub is_writable: bool,
    /// Its place among the launch's buffers, from 1.
    pub number: usize,
}

/// What all schedules of a launch have in common. The launch is the last of `history`.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub history: &'a [Launched],
    pub arguments: &'a [Argument],
    pub warp_size: usize,
    pub step_limit: u64,
    /// Set when the launch is only tried, to find an access that clashes with another stream's.
    pub conflict: Option<&'a Conflict>,
    /// Set for the one schedule whose prints are shown.
    pub transcript: Option<&'a Transcript>,
}

/// A fault, or the thread's own failure.
type Step<T> = std::result::Result<T, Box<KernelFailure>>;

/// The state of a launch that all its blocks share.
struct Machine<'a> {
    task: Task<'a>,
    launched: &'a Launched,
    code: &'a Code,
    areas: &'a mut BTreeMap<usize, Area>,
    schedule: Schedule,
    /// The tick that accesses get.
    now: u64,
    /// The passes of loops since a thread last ended.
    steps: u64,
}

/// Runs a launch to its end or its first fault.
pub fn run(
    task: Task,
    areas: &mut BTreeMap<usize, Area>,
    schedule: Schedule,
) -> Result<Option<KernelFailure>> {
    let launched = task.history.last().expect("the launch has been noted");
    let mut machine = Machine { task, launched, code: &launched.code, areas, schedule, now: 1, steps: 0 };
    let count = launched.grid.iter().product();
    let mut waiting = machine.schedule.order(count);
    let resident = machine.schedule.resident_blocks().min(count);
    let mut blocks = (0..resident).map(|_| Block::new(&machine)).collect::<Result<Vec<_>>>()?;
    blocks.iter_mut().zip(&mut waiting).for_each(|(block, index)| block.start(&machine, index));

    let mut turn = 0;
    while !blocks.is_empty() {
        turn %= blocks.len();
        match blocks[turn].take_turn(&mut machine) {
            Err(failure) => return Ok(Some(*failure)),
            Ok(false) => {}
            Ok(true) => match waiting.next() {
                Some(index) => blocks[turn].start(&machine, index),
                None => drop(blocks.remove(turn)),
            },
        }
        turn += 1;
    }
    Ok(None)
}
