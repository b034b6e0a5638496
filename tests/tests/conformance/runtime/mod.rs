//! Launching kernels: parameters, grids, synchronisation, errors, memory and streams.

mod atomics;
mod awareness;
mod backends;
mod barriers;
mod block_form;
mod errors;
mod grids;
mod layout;
mod locals;
mod loops;
mod memory;
mod modes;
mod options;
mod parameters;
mod printing;
mod process;
mod replay;
mod shapes;
mod streams;
mod taints;
mod threads;

use isokern::prelude::*;

use crate::device;

fn stream() -> Stream {
    device().stream().unwrap()
}

fn zeros<T: Data>(len: usize) -> Buffer<T> {
    device().zeros(len).unwrap()
}

fn upload<T: Data>(values: impl IntoIterator<Item = T>) -> Buffer<T> {
    device().upload(&Vec::from_iter(values)).unwrap()
}

/// `values[i] += amount`.
struct AddTo;

#[kernel]
impl Kernel for AddTo {
    fn thread(t: Thread, values: Out<u32>, amount: u32) {
        for (_, value) in t.own(values) {
            *value += amount;
        }
    }
}

/// `output[i] = 2 * input[i]`.
struct Double;

#[kernel]
impl Kernel for Double {
    fn thread(t: Thread, input: &[u32], output: Out<u32>) {
        for (i, value) in t.own(output) {
            *value = 2 * input[i];
        }
    }
}

/// `output[i] = input[i] + 1`, which fails if the input is the shorter.
struct Follow;

#[kernel]
impl Kernel for Follow {
    fn thread(t: Thread, input: &[u32], output: Out<u32>) {
        for (i, value) in t.own(output) {
            *value = input[i] + 1;
        }
    }
}

/// Queues a kernel that writes a part of `output` and fails.
fn fail(stream: &Stream, output: &mut Buffer<u32>) -> Event {
    launch!(stream, Follow, Grid::auto(), (&upload([1]), output)).unwrap()
}

#[track_caller]
fn assert_failed<T: std::fmt::Debug>(result: isokern::Result<T>) {
    assert!(
        matches!(&result, Err(isokern::Error::Kernel(failure)) if failure.kernel == "Follow"),
        "{result:?}"
    );
}
