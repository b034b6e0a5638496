//! The kernels that the programs launch.

use isokern::prelude::*;

/// `to[i] = 3 * to[i] + from[i]`.
pub struct Mix;

#[kernel]
impl Kernel for Mix {
    fn thread(t: Thread, from: &[u32], to: Out<u32>) {
        for (i, value) in t.own(to) {
            *value = 3 * *value + from[i];
        }
    }
}

/// Adds one to each counter.
pub struct Count;

#[kernel]
impl Kernel for Count {
    fn thread(t: Thread, counters: &[Atomic<u32>]) {
        for i in t.stride(counters.len()) {
            counters[i].add(1);
        }
    }
}

/// Writes some elements, and fails with a number.
pub struct Fail;

#[kernel]
impl Kernel for Fail {
    fn thread(t: Thread, number: u32, to: Out<u32>) {
        for (i, value) in t.own(to) {
            *value = 0xdead;
            assert!(i > 0, "<{}>", number);
        }
    }
}
