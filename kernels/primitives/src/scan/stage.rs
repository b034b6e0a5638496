//! The shape of a sweep's tiles, and moving one through shared memory.

use std::marker::PhantomData;

use isokern::prelude::*;

use crate::Combine;
use crate::block::{SLOTS, for_each_loaded};

const LONGEST_RUN: usize = 15;

/// The runs that each thread takes in a deep tile; odd, as a run's length is. A block waits for earlier tiles once
/// for each of its own, and a GPU hides that wait only with deep ones. They group the items differently.
pub(super) const DEEP: usize = 3;

pub(super) struct Tiling<T>(PhantomData<T>);

impl<T> Tiling<T> {
    /// Items in a run: odd, so that threads on neighbouring runs use different memory banks.
    pub(super) const RUN: usize =
        if size_of::<T>() <= 8 { LONGEST_RUN } else { (120 / size_of::<T>()).saturating_sub(1) | 1 };
    /// Items in a tile that is one run deep.
    pub(super) const LAYER: usize = Self::RUN * SLOTS;
    /// Whether shared memory has room for a deep tile.
    pub(super) const FITS_DEEP: bool = size_of::<T>() <= 4;
}

/// Sets each cell of `stage` from its item. All the loads of a whole tile are in flight at once.
#[device]
pub(super) fn stage_in<S, T: Data, I: Data, C: Combine<T>>(
    t: Thread<S>,
    items: &[I],
    stage: &[Cell<T>],
    convert: impl Fn(I) -> T,
) {
    let is_small = Tiling::<T>::FITS_DEEP && Tiling::<I>::FITS_DEEP;
    if C::IGNORES_ORDER && is_small && items.len() == DEEP * Tiling::<T>::LAYER {
        rows_in::<S, T, I, { DEEP * LONGEST_RUN }>(t, DEEP * LONGEST_RUN, items, stage, convert);
    } else if items.len() == Tiling::<T>::LAYER {
        rows_in::<S, T, I, LONGEST_RUN>(t, Tiling::<T>::RUN, items, stage, convert);
    } else {
        for_each_loaded(t, items.len(), |i| items[i], |i, item| stage[i].set(convert(item)));
    }
}

/// The same for a constant number of rows of [`SLOTS`] items, which leaves no index to check.
#[device]
fn rows_in<S, T: Data, I: Data, const MOST: usize>(
    t: Thread<S>,
    rows: usize,
    items: &[I],
    stage: &[Cell<T>],
    convert: impl Fn(I) -> T,
) {
    let (items, stage) = (&items[..rows * SLOTS], &stage[..rows * SLOTS]);
    for slot in t.block_stride(SLOTS) {
        let loaded: [I; MOST] = core::array::from_fn(|row| items[row.min(rows - 1) * SLOTS + slot]);
        for row in 0..rows {
            stage[row * SLOTS + slot].set(convert(loaded[row]));
        }
    }
}

/// Calls `store(i, value)` for each cell of `stage`.
#[device]
pub(super) fn stage_out<S, T: Data>(t: Thread<S>, stage: &[Cell<T>], store: impl Fn(usize, T)) {
    let mut start = 0;
    while start + Tiling::<T>::LAYER <= stage.len() {
        let layer = &stage[start..][..Tiling::<T>::LAYER];
        for slot in t.block_stride(SLOTS) {
            let at = |row: usize| row.min(Tiling::<T>::RUN - 1) * SLOTS + slot;
            let loaded: [T; LONGEST_RUN] = core::array::from_fn(|row| layer[at(row)].get());
            for row in 0..Tiling::<T>::RUN {
                store(start + at(row), loaded[row]);
            }
        }
        start += Tiling::<T>::LAYER;
    }
    for i in t.block_stride(stage.len() - start) {
        store(start + i, stage[start + i].get());
    }
}
