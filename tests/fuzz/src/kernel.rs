//! What the marked side of a case uses.

use isokern::prelude::*;
pub use isokern::prelude::{Atomic, Thread, device};

pub use crate::data::{Input, Trace};
use crate::data::{MIXER, TEAM_SIZE, TRACE_LEN};

/// A generated function.
#[device]
pub trait Subject: 'static {
    /// Works on the input, and records what it finds.
    fn run(x: &Input, t: &mut Trace);
}

/// Runs a subject on each input.
pub(crate) struct Apply<S>(S);

#[kernel]
impl<S: Subject> Kernel for Apply<S> {
    fn thread(t: Thread, inputs: &[Input], traces: Out<Trace>) {
        for (i, trace) in t.own(traces) {
            S::run(&inputs[i], trace);
        }
    }
}

/// The shared memory of a block whose threads work together.
#[derive(Shared)]
#[allow(missing_docs)]
pub struct Board {
    pub cells: [Cell<u64>; TEAM_SIZE],
    pub unsigned: [Atomic<u32>; TEAM_SIZE],
    pub signed: [Atomic<i64>; TEAM_SIZE],
}

/// A generated function that all threads of a block run together.
#[device]
pub trait Teamwork: 'static {
    /// Works on the thread's input, and records what it finds.
    fn run(x: &Input, t: &mut Trace, g: Thread<Board>, totals: &[Atomic<u64>]);
}

/// Gives each thread one input, in blocks whose boards are cleared.
pub(crate) struct Together<S>(S);

#[kernel]
impl<S: Teamwork> Kernel for Together<S> {
    type Shared = Board;

    fn thread(g: Thread<Board>, inputs: &[Input], traces: &[Scatter<Trace>], totals: &[Atomic<u64>]) {
        clear(g);
        let mut trace = Trace { count: 0, words: [0; TRACE_LEN] };
        S::run(&inputs[g.global_index()], &mut trace, g, totals);
        traces[g.global_index()].set(trace);
    }
}

#[device]
#[inline(never)]
fn clear(g: Thread<Board>) {
    for at in g.block_stride(TEAM_SIZE) {
        g.shared().cells[at].set(0);
        g.shared().unsigned[at].set(0);
        g.shared().signed[at].set(0);
    }
    g.sync();
}

/// Records that it was called, and gives a larger number each time.
#[device]
pub fn tick(trace: &mut Trace) -> usize {
    record(trace, 0);
    trace.count
}

/// Records each value. It is not inlined, so they are all stored first, as in a buffer.
#[device]
#[inline(never)]
pub fn see_all<T: Seen + Copy>(values: &[T], trace: &mut Trace) {
    for value in values {
        T::seen(*value, trace);
    }
}

/// A scalar that can be recorded.
#[device]
pub trait Seen {
    /// Records the value, and returns it.
    fn seen(self, trace: &mut Trace) -> Self;
}

/// Inlining this into every use would take most of a GPU compiler's time.
#[device]
#[inline(never)]
fn record(trace: &mut Trace, bits: u64) {
    let word = &mut trace.words[trace.count % TRACE_LEN];
    *word = *word * MIXER + bits;
    trace.count += 1;
}

macro_rules! seen {
    ($($ty:ident $(.$bits:ident())?),*) => {$(
        #[device]
        impl Seen for $ty {
            #[allow(clippy::unnecessary_cast)]
            fn seen(self, trace: &mut Trace) -> Self {
                record(trace, self$(.$bits())? as u64);
                self
            }
        }
    )*};
}

seen!(bool, u8, u16, u32, u64, usize, i8, i16, i32, i64, isize, f32.to_bits(), f64.to_bits());
