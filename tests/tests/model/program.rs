//! Random programs.

use std::ops::Range;

use fastrand::Rng;

pub const THREADS: usize = 3;
pub const STREAMS: usize = 3;
pub const EVENTS: usize = 2;
/// The device's buffers. One more is pinned.
pub const BUFFERS: usize = 3;
pub const PINNED: usize = BUFFERS;
pub const LEN: usize = 4;

/// A range of a buffer.
#[derive(Clone, Debug)]
pub struct Part {
    pub buffer: usize,
    pub range: Range<usize>,
}

/// What a stream is given.
#[derive(Clone, Debug)]
pub enum Work {
    Mix { from: Part, to: Part },
    Count(Part),
    Fail(u32, Part),
    Copy { from: Part, to: Part },
    Upload(u32, Part),
}

/// One call. Streams and events are named by their index.
#[derive(Clone, Debug)]
pub enum Step {
    /// The event that it returns is kept, if one is named.
    Queue {
        stream: usize,
        work: Work,
        event: Option<usize>,
    },
    Download {
        stream: usize,
        from: Part,
    },
    Record {
        stream: usize,
        event: usize,
    },
    WaitFor {
        stream: usize,
        event: usize,
    },
    Wait {
        stream: usize,
    },
    WaitForEvent(usize),
    ReadPinned,
    /// Each of these puts a new one in its place.
    DropStream(usize),
    DropBuffer(usize),
    DropEvent(usize),
}

fn part(random: &mut Rng, buffer: usize, len: usize) -> Part {
    let start = random.usize(..=LEN - len);
    Part { buffer, range: start..start + len }
}

fn work(random: &mut Rng, may_fail: bool) -> Work {
    let len = random.usize(1..=LEN);
    let buffer = random.usize(..BUFFERS);
    let other = (buffer + random.usize(1..BUFFERS)) % BUFFERS;
    let [own, other, pinned] = [buffer, other, PINNED].map(|buffer| part(random, buffer, len));
    match random.u8(..12) {
        0 | 1 if may_fail => Work::Fail(random.u32(..), own),
        0..=4 => Work::Mix { from: other, to: own },
        5 => Work::Count(own),
        6 => Work::Copy { from: other, to: own },
        7 => Work::Copy { from: pinned, to: own },
        8 => Work::Copy { from: own, to: pinned },
        _ => Work::Upload(random.u32(..), own),
    }
}

/// A few dozen steps, which end by reading every buffer.
pub fn random(random: &mut Rng) -> Vec<Step> {
    let may_fail = random.u8(..5) > 0;
    let mut steps = Vec::new();
    for _ in 0..random.usize(1..40) {
        let stream = random.usize(..STREAMS);
        let event = random.usize(..EVENTS);
        let buffer = random.usize(..BUFFERS);
        match random.u8(..24) {
            0..=9 => steps.push(Step::Queue {
                stream,
                work: work(random, may_fail),
                event: random.bool().then_some(event),
            }),
            10..=12 => steps.push(Step::Download { stream, from: part(random, buffer, 2) }),
            13 => steps.push(Step::Record { stream, event }),
            14..=16 => steps.push(Step::WaitFor { stream, event }),
            17 => steps.push(Step::Wait { stream }),
            18 => steps.push(Step::WaitForEvent(event)),
            19 => steps.push(Step::ReadPinned),
            20 | 21 => steps.push(Step::DropStream(stream)),
            22 => steps.push(if random.bool() { Step::DropBuffer(buffer) } else { Step::DropEvent(event) }),
            // The same launches three times over, which a GPU may replay as a graph.
            _ => {
                let launches = std::iter::repeat_with(|| work(random, may_fail));
                let launches = launches.filter(|work| !matches!(work, Work::Copy { .. } | Work::Upload(..)));
                let mut series: Vec<_> =
                    launches.take(3).map(|work| Step::Queue { stream, work, event: None }).collect();
                series.push(if random.bool() {
                    Step::Wait { stream }
                } else {
                    Step::Record { stream, event }
                });
                (0..3).for_each(|_| steps.extend(series.clone()));
            }
        }
    }
    steps.extend((0..STREAMS).map(Step::DropStream));
    steps.extend(
        (0..BUFFERS).map(|buffer| Step::Download { stream: 0, from: Part { buffer, range: 0..LEN } }),
    );
    steps.push(Step::ReadPinned);
    steps
}
