//! Launching kernels: parameters, grids, synchronisation, errors, memory and streams.

mod atomics;
mod awareness;
mod backends;
mod barriers;
mod block_form;
mod errors;
mod grids;
mod layout;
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
