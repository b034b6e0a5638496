//! Everyday numerical code: exact sums, random numbers, shapes, closures and other crates' types.

mod closures;
mod enums;
mod fast_atomics;
mod foreign;
mod functions;
mod random;
mod real;
mod shapes;
mod slices;
mod tallies;

use isokern::prelude::*;

use crate::device;

fn stream() -> Stream {
    device().stream().unwrap()
}

fn upload<T: Data>(values: impl IntoIterator<Item = T>) -> Buffer<T> {
    device().upload(&Vec::from_iter(values)).unwrap()
}

#[track_caller]
fn assert_error<T>(result: isokern::Result<T>, part: &str) {
    let message = result.err().expect("it should fail").to_string();
    assert!(message.contains(part), "{part:?} is not in:\n{message}");
}
