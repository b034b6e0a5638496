//! A reduction for operators that ignore order: each block combines a share, and then one block combines theirs.

use std::marker::PhantomData;

use isokern::Result;
use isokern::prelude::*;

use super::tile::require_small;
use crate::block::{SLOTS, is_alone};
use crate::call::{Call, limited};
use crate::combine::Stateless;
use crate::{Combine, Scratch};

/// Loads that each thread has in flight at once.
const BATCH: usize = 16;
const TILE: usize = BATCH * SLOTS;

pub(super) fn reduce<T: Data, O: 'static, C: Combine<T>>(
    op: C,
    call: &Call,
    scratch: &mut Scratch,
    input: View<T>,
    result: ViewMut<T>,
) -> Result<()> {
    require_small::<T>()?;
    let (stream, mut limit, mut input) = (call.stream, call.limit(&mut scratch.absent)?, input);
    // Half as many as fit still use all the bandwidth, and leave less for the second launch.
    let blocks = input.len().div_ceil(TILE).min(call.most_blocks() / 2);
    if blocks > 1 {
        let mut shares = scratch.values.take::<T>(stream, blocks)?;
        launch!(
            stream,
            ReduceUnordered::<T, O, C>,
            call.tile_grid(blocks),
            (op, input, limit, shares.view_mut())
        )?;
        (input, limit) = (shares.into(), limit.slice(0..0)?);
    }
    launch!(stream, ReduceUnordered::<T, O, C>, call.tile_grid(1), (op, input, limit, result)).map(drop)
}

pub(crate) struct ReduceUnordered<T, O, C = Stateless<O>>(PhantomData<(T, O, C)>);

#[kernel]
impl<T: Data, O: 'static, C: Combine<T>> Kernel for ReduceUnordered<T, O, C> {
    const BLOCK: BlockSize = BlockSize::preferred(256);

    /// `shares` has an element for each block.
    fn thread(t: Thread, op: C, input: &[T], limit: &[u32], shares: &[Scatter<T>]) {
        let input = &input[..limited(input.len(), limit)];
        let mut sum = op.identity();
        for tile in t.block_items(input.len().div_ceil(TILE)) {
            let rest = &input[tile * TILE..];
            let items = &rest[..rest.len().min(TILE)];
            if is_alone(t) {
                for &item in items {
                    sum = op.combine(sum, item);
                }
            } else if items.len() == TILE {
                for slot in t.block_stride(SLOTS) {
                    for k in 0..BATCH {
                        sum = op.combine(sum, items[slot + k * SLOTS]);
                    }
                }
            } else {
                for i in t.block_stride(items.len()) {
                    sum = op.combine(sum, items[i]);
                }
            }
        }
        let share = t.block_reduce(sum, |earlier, later| op.combine(earlier, later));
        if t.thread_index() == 0 {
            shares[t.block_index()].set(share);
        }
    }
}
