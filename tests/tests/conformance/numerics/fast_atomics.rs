//! The hardware's float atomics, on sums that do not round.

use isokern::prelude::*;
use isokern::{FastAtomic, Float, Result};

use super::{assert_error, device, stream};

#[kernel(fast_maths)]
fn add_halves<T: Float>(t: Thread<FastAtomic<T>>, len: usize, bins: &[FastAtomic<T>]) {
    if t.thread_index() == 0 {
        t.shared().set(T::ZERO);
    }
    t.sync();
    for at in t.stride(len) {
        bins[at % 2].add(T::of(0.5));
        t.shared().add(T::of(-0.25));
    }
    t.sync();
    if t.thread_index() == 0 {
        bins[2].add(t.shared().get());
    }
}

#[kernel]
fn add_strictly(_: Thread, bins: &[FastAtomic<f32>]) {
    bins[0].add(1.0);
}

#[test]
fn floats_add_in_buffers_and_shared_memory() -> Result<()> {
    let (stream, singles, doubles) = (stream(), device().zeros(3)?, device().zeros(3)?);
    launch!(stream, add_halves<f32>, Grid::blocks(5), (3001, &singles))?;
    launch!(stream, add_halves<f64>, Grid::blocks(5), (3001, &doubles))?;
    assert_eq!(stream.download(&singles)?, [750.5, 750.0, -750.25]);
    assert_eq!(stream.download(&doubles)?, [750.5, 750.0, -750.25]);
    Ok(())
}

#[test]
fn only_a_kernel_with_fast_maths_may_add() -> Result<()> {
    assert_error(
        launch!(stream(), add_strictly, Grid::items(1), (&device().zeros(1)?)),
        "declare `FAST_MATHS`",
    );
    Ok(())
}
