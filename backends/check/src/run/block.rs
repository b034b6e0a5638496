//! A resident block: its threads' turns, and their meetings.

use std::ops::Range;

use isokern_core::Result;
use isokern_core::backend::{DIVERGENT_BARRIER, DIVERGENT_WARP};

use super::thread::{State, Thread};
use super::{Argument, Machine, Step};
use crate::code::{FIRST_PARAMETER, Meeting, Op, place, pointer};
use crate::memory::{Area, Clock, Observer};
use isokern_ir::WORD;

/// A block's shared memory: the parts that the code names, and then one for each parameter that is some.
pub struct SharedMemory {
    pub fixed: Vec<Area>,
    pub by_parameter: Vec<Option<Area>>,
}

pub struct Block {
    threads: Vec<Thread>,
    shared: SharedMemory,
}

fn unflatten(index: usize, [width, height, _]: [usize; 3]) -> [usize; 3] {
    [index % width, index / width % height, index / width / height]
}

impl Block {
    pub fn new(Machine { code, launched, task, .. }: &Machine) -> Result<Self> {
        let area = |element: &std::sync::Arc<crate::shape::Shape>, len: usize| {
            Area::new(element.size * len, false).map(|mut area| {
                area.holds(element);
                area
            })
        };
        let fixed = code.shared.iter().map(|(element, len)| area(element, *len)).collect::<Result<_>>()?;
        let parameters = || task.arguments.iter().zip(&code.parameters);
        let by_parameter = parameters().map(|(argument, (_, element))| match argument {
            Argument::Shared(len) => area(element, *len).map(Some),
            _ => Ok(None),
        });
        let shared = SharedMemory { fixed, by_parameter: by_parameter.collect::<Result<_>>()? };

        let thread = |index| {
            let mut thread = Thread::new(code);
            thread.set_xyz(place::THREAD_POSITION, unflatten(index, launched.block));
            thread.set_xyz(place::BLOCK_EXTENT, launched.block);
            thread.set_xyz(place::GRID_EXTENT, launched.grid);
            for (index, (argument, &(slot, _))) in parameters().enumerate() {
                match argument {
                    Argument::Value(bytes) => thread.bytes_mut(slot, bytes.len()).copy_from_slice(bytes),
                    &(Argument::View(super::View { len, .. }) | Argument::Shared(len)) => {
                        thread.set(slot, pointer(FIRST_PARAMETER + index, 0));
                        thread.set(slot + WORD as u32, len as u64);
                    }
                }
            }
            thread
        };
        Ok(Self { threads: (0..launched.block_size()).map(thread).collect(), shared })
    }

    /// Becomes the numbered block of the grid.
    pub fn start(&mut self, Machine { launched, task, .. }: &Machine, index: usize) {
        let (size, position) = (self.threads.len(), unflatten(index, launched.grid));
        for (number, thread) in (index * size..).zip(&mut self.threads) {
            thread.start(Observer::new(number as u32, size as u32, task.warp_size as u32));
            thread.set_xyz(place::BLOCK_POSITION, position);
        }
        self.shared
            .fixed
            .iter_mut()
            .chain(self.shared.by_parameter.iter_mut().flatten())
            .for_each(Area::forget);
    }

    /// Gives each thread a turn, and ends the meetings that are complete. Says whether the block has ended.
    pub fn take_turn(&mut self, machine: &mut Machine) -> Step<bool> {
        for index in machine.schedule.order(self.threads.len()) {
            if self.threads[index].state == State::Ready {
                self.threads[index].take_turn(machine, &mut self.shared)?;
            }
        }
        let (size, width) = (self.threads.len(), machine.task.warp_size);
        for first in (0..size).step_by(width) {
            self.try_to_meet(machine, first..size.min(first + width), false)?;
        }
        self.try_to_meet(machine, 0..size, true)?;
        Ok(self.threads.iter().all(|thread| thread.state == State::Ended))
    }

    /// Ends a meeting of a warp or the whole block, unless a thread may still be on its way to it.
    fn try_to_meet(&mut self, machine: &mut Machine, members: Range<usize>, of_block: bool) -> Step<()> {
        let threads = &mut self.threads[members];
        if threads.iter().any(|thread| thread.state == State::Ready) {
            return Ok(());
        }
        let meeting_of = |thread: &Thread| match machine.code.ops[thread.at as usize] {
            Op::Meet(meeting) if meeting.is_of_block() == of_block => Some(meeting),
            _ => None,
        };
        let Some((first, meeting)) = threads.iter().find_map(|thread| Some((thread, meeting_of(thread)?)))
        else {
            return Ok(());
        };
        if let Some(absent) = threads.iter().find(|thread| thread.at != first.at) {
            let mut failure = first.blame(machine, if of_block { DIVERGENT_BARRIER } else { DIVERGENT_WARP });
            let (at, instead) = match absent.state {
                State::Ended => (first.at, "another thread left the kernel without coming here"),
                _ => (absent.at, "another thread waits at a different one"),
            };
            failure.other =
                Some(Box::new(machine.launched.blame(absent.observer.thread, at, instead.into())));
            return Err(failure);
        }
        exchange(threads, meeting);
        if !matches!(meeting, Meeting::Ballot { .. } | Meeting::Shuffle { .. }) {
            order(threads, of_block, machine.now);
            machine.now += 1;
        }
        threads.iter_mut().for_each(|thread| (thread.at, thread.state) = (thread.at + 1, State::Ready));
        Ok(())
    }
}

/// Gives each thread its result of a meeting.
fn exchange(threads: &mut [Thread], meeting: Meeting) {
    let votes = |condition| threads.iter().map(move |thread| thread.get(condition) & 1);
    let (to, result) = match meeting {
        Meeting::Barrier | Meeting::WarpSync => return,
        Meeting::Count { to, condition } => (to, votes(condition).sum()),
        Meeting::Ballot { to, condition } => {
            (to, votes(condition).rev().fold(0, |bits, vote| bits << 1 | vote))
        }
        Meeting::Shuffle { to, from, lane, size } => {
            let source =
                |thread: &Thread| threads[thread.get(lane) as u32 as usize].bytes(from, size as usize);
            let values: Vec<u8> = threads.iter().flat_map(source).copied().collect();
            for (thread, value) in threads.iter_mut().zip(values.chunks(size.max(1) as usize)) {
                thread.bytes_mut(to, value.len()).copy_from_slice(value);
            }
            return;
        }
    };
    threads.iter_mut().for_each(|thread| thread.set(to, result));
}

/// Makes all that any of the threads knows or has done known to each.
fn order(threads: &mut [Thread], of_block: bool, now: u64) {
    let mut known = Clock::default();
    threads.iter().for_each(|thread| known.join(&thread.observer.known));
    for Thread { observer, .. } in threads {
        (observer.known, observer.warp_tick) = (known.clone(), now);
        if of_block {
            observer.block_tick = now;
        }
    }
}
