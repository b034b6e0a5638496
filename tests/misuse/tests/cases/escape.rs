//! No borrow of a launch's memory may outlive the launch.

use isokern::prelude::*;

struct Written;

#[kernel]
impl Kernel for Written {
    fn thread(_t: Thread, _x: &'static [u32]) {}
}

struct Context;

#[kernel]
impl Kernel for Context {
    fn thread(_t: Thread<'static>) {}
}

type Forever = &'static [u32];

struct Aliased;

#[kernel]
impl Kernel for Aliased {
    fn thread(_t: Thread, _x: Forever) {}
}

type Constant = &'static u32;

struct InTuple;

#[kernel]
impl Kernel for InTuple {
    fn thread(_t: Thread, _x: (u32, Constant)) {}
}

#[derive(Args)]
struct Views<'a> {
    brief: &'a [u32],
    lasting: Out<'static, u32>,
}

struct Grouped;

#[kernel]
impl Kernel for Grouped {
    fn thread(_t: Thread, _views: Views) {}
}

type Parts = Segments<'static, u32>;

struct Segmented;

#[kernel]
impl Kernel for Segmented {
    fn thread(_t: Thread, _parts: Parts) {}
}

struct Generic<P>(P);

#[kernel]
impl<P: isokern::Param + 'static> Kernel for Generic<P> {
    fn thread(_t: Thread, _x: P) {}
}

fn main() {}
