//! What the marked side of a case uses.

pub use isokern::prelude::device;
use isokern::prelude::*;

pub use crate::data::{Input, Trace};
use crate::data::{MIXER, TRACE_LEN};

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
