//! A thread's place and its shares, as a GPU works them out.
//!
//! They are functions of their own so that the IR can give each its [`Role`]. A kernel that only calls those cannot
//! tell how its launch is shaped, although their bodies can.

use std::any::TypeId;

use isokern_ir::{Among, Role, Type};

use super::callee;
use super::intrinsics::{block_extent, block_position, grid_extent, thread_position};
use crate::{Stride, Value, device};

/// The identity of each function that has a role.
pub(crate) fn roles() -> Vec<(TypeId, Role)> {
    let Type::Record(stride) = Stride::__type() else { panic!("a stride is a struct") };
    let end = stride.variants[0].field("end").expect("a stride has an end");
    vec![
        (callee!(block_number).id, Role::BlockNumber),
        (callee!(among_threads).id, Role::Share { among: Among::Threads, end }),
        (callee!(among_some_threads).id, Role::Share { among: Among::SomeThreads, end }),
        (callee!(among_blocks).id, Role::Share { among: Among::Blocks, end }),
        (callee!(within_block).id, Role::Share { among: Among::OneBlock, end }),
    ]
}

#[device(crate = crate)]
pub fn thread_number() -> usize {
    let row = thread_position(1) + block_extent(1) * thread_position(2);
    (thread_position(0) + block_extent(0) * row) as usize
}

#[device(crate = crate)]
pub fn threads_in_block() -> usize {
    (block_extent(0) * block_extent(1) * block_extent(2)) as usize
}

#[device(crate = crate)]
pub fn block_number() -> usize {
    let row = block_position(1) as usize + grid_extent(1) as usize * block_position(2) as usize;
    block_position(0) as usize + grid_extent(0) as usize * row
}

#[device(crate = crate)]
fn blocks_in_grid() -> usize {
    grid_extent(0) as usize * grid_extent(1) as usize * grid_extent(2) as usize
}

#[device(crate = crate)]
pub fn among_threads(len: usize) -> Stride {
    let next = block_number() * threads_in_block() + thread_number();
    Stride { next, end: len, step: blocks_in_grid() * threads_in_block() }
}

#[device(crate = crate)]
pub fn among_some_threads(len: usize) -> Stride {
    thin_share(len, block_number(), blocks_in_grid(), thread_number(), threads_in_block())
}

/// The share of one of a block's `threads` if all `blocks` get about as many items, in their first threads.
#[device(crate = crate)]
pub fn thin_share(len: usize, block: usize, blocks: usize, thread: usize, threads: usize) -> Stride {
    let width = len.div_ceil(blocks).clamp(1, threads);
    let next = if thread < width { block * width + thread } else { len };
    Stride { next, end: len, step: blocks * width }
}

#[device(crate = crate)]
pub fn among_blocks(len: usize) -> Stride {
    Stride { next: block_number(), end: len, step: blocks_in_grid() }
}

#[device(crate = crate)]
pub fn within_block(len: usize) -> Stride {
    Stride { next: thread_number(), end: len, step: threads_in_block() }
}
