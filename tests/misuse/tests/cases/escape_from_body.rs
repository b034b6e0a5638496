//! Nor may a body lengthen a borrow, or use one after giving it away.

use isokern::prelude::*;

#[device]
fn keep<T>(_: &'static T) {}

struct Buffers;

#[kernel]
impl Kernel for Buffers {
    fn thread(_t: Thread, x: &[u32]) {
        keep(&x[0]);
    }
}

struct SharedMemory;

#[kernel]
impl Kernel for SharedMemory {
    type Shared = Cell<u32>;

    fn thread(t: Thread<Self::Shared>) {
        keep(t.shared());
    }
}

struct Owned;

#[kernel]
impl Kernel for Owned {
    fn thread(t: Thread, out: Out<u32>) {
        for (_, item) in t.own(out) {
            keep(item);
        }
    }
}

struct OwnedTwice;

#[kernel]
impl Kernel for OwnedTwice {
    fn thread(t: Thread, out: Out<u32>) {
        for ((_, a), (_, b)) in t.own(out).zip(t.own(out)) {
            *a = *b;
        }
    }
}

struct Phases;

#[kernel]
impl Kernel for Phases {
    fn block(b: Block, out: Out<u32>) {
        b.each_thread(|t| t.own(out).for_each(|(_, item)| *item = 1));
    }
}

#[device]
fn local(x: u32) -> &'static u32 {
    &x
}

#[device]
fn closure(x: u32) -> impl Fn() -> u32 {
    || x
}

fn main() {}
