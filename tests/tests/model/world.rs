//! Takes each step on a device and in the reference, and compares the two.

use isokern::prelude::*;
use isokern::{Error, Result};

use crate::kernels::{Count, Fail, Mix};
use crate::program::{BUFFERS, EVENTS, LEN, PINNED, Part, STREAMS, Step, Work};
use crate::reference::{Reference, parts};

/// An event, with its stream and the failure for which that was skipping launches then, while it still does.
#[derive(Default)]
struct Held(Event, Option<(usize, u32)>);

pub struct World {
    device: Device,
    streams: [Stream; STREAMS],
    buffers: [Buffer<u32>; BUFFERS],
    pinned: Pinned<u32>,
    events: [Held; EVENTS],
    reference: Reference,
    history: Vec<Step>,
}

impl World {
    pub fn new(device: &Device, streams: [Stream; STREAMS], is_alone: bool) -> Self {
        Self {
            device: device.clone(),
            streams,
            buffers: [(); BUFFERS].map(|()| device.zeros(LEN).unwrap()),
            pinned: device.pinned(LEN).unwrap(),
            events: Default::default(),
            reference: Reference::new(is_alone),
            history: Vec::new(),
        }
    }

    fn view(&self, part: &Part) -> View<'_, u32> {
        self.buffers.get(part.buffer).unwrap_or(&self.pinned).slice(part.range.clone()).unwrap()
    }

    fn queue(&self, stream: &Stream, work: &Work) -> Result<Event> {
        let grid = Grid::blocks(1).with_block(2);
        match work {
            Work::Mix { from, to } => launch!(stream, Mix, grid, (self.view(from), self.view(to).writable())),
            Work::Count(counters) => launch!(stream, Count, grid, (self.view(counters))),
            Work::Fail(number, to) => launch!(stream, Fail, grid, (*number, self.view(to).writable())),
            Work::Copy { from, to } => stream.copy(self.view(from), self.view(to).writable()),
            Work::Upload(value, to) => stream.upload(&vec![*value; to.range.len()], self.view(to).writable()),
        }
    }

    fn hold(&mut self, index: usize, event: Event, stream: usize) {
        self.events[index] = Held(event, self.reference.skipping[stream].map(|failure| (stream, failure)));
    }

    /// Gives the value of a call that may report failures, and notes those. `waited` is a stream that it has waited for.
    fn outcome<T>(&mut self, result: Result<T>, waited: Option<usize>) -> Option<T> {
        let failures = match &result {
            Ok(_) => Vec::new(),
            Err(Error::Kernel(first)) => std::iter::once(&**first).chain(&first.further).collect(),
            Err(error) => panic!("{error}"),
        };
        let numbers: Vec<u32> = failures
            .iter()
            .map(|it| it.message.split(['<', '>']).nth_back(1).expect(&it.message).parse().unwrap())
            .collect();
        if result.is_err() {
            self.reference.report(&numbers);
        }
        if let Some(own) = waited.and_then(|stream| self.resume(stream)) {
            assert!(numbers.contains(&own), "failure {own} is lost");
        }
        result.ok()
    }

    /// Notes that a stream has finished and runs launches, and gives the failure for which it did not.
    fn resume(&mut self, stream: usize) -> Option<u32> {
        self.reference.finish(stream);
        for held in &mut self.events {
            held.1.take_if(|(own, _)| *own == stream);
        }
        self.reference.skipping[stream].take()
    }

    fn wait(&mut self, stream: usize) {
        self.outcome(self.streams[stream].wait(), Some(stream));
    }

    pub fn take(&mut self, step: &Step) {
        self.history.push(step.clone());
        match *step {
            Step::Queue { stream, ref work, event } => match self.queue(&self.streams[stream], work) {
                Err(Error::Conflict(why)) => {
                    assert!(self.may_conflict(stream, parts(work)), "{why}");
                }
                queued => {
                    let queued = queued.unwrap();
                    self.reference.queue(stream, work);
                    event.into_iter().for_each(|index| self.hold(index, queued.clone(), stream));
                }
            },
            Step::Download { stream, ref from } => match self.streams[stream].download(self.view(from)) {
                Err(Error::Conflict(why)) => assert!(self.may_conflict(stream, [from].into_iter()), "{why}"),
                result => {
                    if let Some(values) = self.outcome(result, Some(stream)) {
                        self.reference.check(from, &values);
                    }
                }
            },
            Step::Record { stream, event } => {
                self.hold(event, self.streams[stream].record().unwrap(), stream)
            }
            Step::WaitFor { stream, event } => self.streams[stream].wait_for(&self.events[event].0).unwrap(),
            Step::Wait { stream } => self.wait(stream),
            Step::WaitForEvent(event) => {
                let Held(event, failed) = &self.events[event];
                self.outcome(event.wait(), failed.map(|(stream, _)| stream));
            }
            Step::ReadPinned => self.read_pinned(),
            Step::DropStream(stream) => {
                self.streams[stream] = self.device.stream().unwrap();
                self.resume(stream);
            }
            Step::DropBuffer(buffer) => {
                self.buffers[buffer] = self.device.zeros(LEN).unwrap();
                self.reference.replace(buffer);
            }
            Step::DropEvent(event) => self.events[event] = Held::default(),
        }
    }

    /// A stream that this thread has dropped has not finished if another still holds it.
    fn may_conflict<'a>(&self, stream: usize, mut parts: impl Iterator<Item = &'a Part>) -> bool {
        !self.reference.is_alone() || parts.any(|part| self.reference.may_conflict(stream, part))
    }

    fn read_pinned(&mut self) {
        let result = self.pinned.read().map(|values| values.to_vec());
        match self.outcome(result, None) {
            Some(values) => self.reference.check(&Part { buffer: PINNED, range: 0..LEN }, &values),
            // The reference does not know which streams that has cleared.
            None => (0..STREAMS).for_each(|stream| {
                self.resume(stream);
                self.wait(stream);
            }),
        }
    }
}

impl Drop for World {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.history.iter().for_each(|step| eprintln!("{step:?}"));
        }
    }
}
