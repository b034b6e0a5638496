//! Reductions and scans of each row or segment, by one thread or, if it is long, by one block.

use std::marker::PhantomData;

use isokern::Result;
use isokern::prelude::*;

use crate::block::{Prefixes, SLOTS};
use crate::call::{limited, require, require_len};
use crate::combine::Stateless;
use crate::{AnyOperator, Combine, Primitives};

const LONGEST_FOR_A_THREAD: usize = 256;
const LONGEST_RUN: usize = 15;

/// Where the input is cut.
enum Cuts<'a> {
    Every(usize),
    At(View<'a, u32>),
}

impl Primitives<'_> {
    /// Makes `results[k]` the combination of row `k`, which has `columns` items.
    pub fn reduce_rows<'v, T: Data, O: AnyOperator<T, C>, C: Combine<T>>(
        self,
        op: O,
        input: impl Into<View<'v, T>>,
        columns: usize,
        results: impl Into<ViewMut<'v, T>>,
    ) -> Result<()> {
        self.fold::<T, O, C, false>(op.carried(), input.into(), Cuts::Every(columns), results.into())
    }

    /// An inclusive scan that starts again in each row of `columns` items.
    pub fn scan_rows<'v, T: Data, O: AnyOperator<T, C>, C: Combine<T>>(
        self,
        op: O,
        input: impl Into<View<'v, T>>,
        columns: usize,
        output: impl Into<ViewMut<'v, T>>,
    ) -> Result<()> {
        self.fold::<T, O, C, true>(op.carried(), input.into(), Cuts::Every(columns), output.into())
    }

    /// Makes `results[k]` the combination of `input[offsets[k]..offsets[k + 1]]`.
    pub fn reduce_segments<'v, T: Data, O: AnyOperator<T, C>, C: Combine<T>>(
        self,
        op: O,
        input: impl Into<View<'v, T>>,
        offsets: impl Into<View<'v, u32>>,
        results: impl Into<ViewMut<'v, T>>,
    ) -> Result<()> {
        self.fold::<T, O, C, false>(op.carried(), input.into(), Cuts::At(offsets.into()), results.into())
    }

    /// An inclusive scan of each `offsets[k]..offsets[k + 1]`. The rest of the output is left alone.
    pub fn scan_segments<'v, T: Data, O: AnyOperator<T, C>, C: Combine<T>>(
        self,
        op: O,
        input: impl Into<View<'v, T>>,
        offsets: impl Into<View<'v, u32>>,
        output: impl Into<ViewMut<'v, T>>,
    ) -> Result<()> {
        self.fold::<T, O, C, true>(op.carried(), input.into(), Cuts::At(offsets.into()), output.into())
    }

    fn fold<T: Data, O: 'static, C: Combine<T>, const SCANS: bool>(
        self,
        op: C,
        input: View<T>,
        cuts: Cuts,
        output: ViewMut<T>,
    ) -> Result<()> {
        let (len, limit) = (input.len(), self.call.limit(&mut self.scratch.absent)?);
        let segments = match cuts {
            Cuts::At(offsets) => {
                SegmentListArgs { count: offsets.len().saturating_sub(1), columns: 0, offsets }
            }
            Cuts::Every(columns) => {
                require(columns > 0 && len.is_multiple_of(columns), || {
                    format!("{len} items do not make rows of {columns}")
                })?;
                SegmentListArgs { count: len / columns, columns, offsets: limit.slice(0..0)? }
            }
        };
        require_len("the output", output.len(), if SCANS { len } else { segments.count })?;
        launch!(
            self.call.stream,
            Fold::<T, O, SCANS, C>,
            self.call.auto_grid(),
            (op, input, segments, limit, output)
        )
        .map(drop)
    }
}

/// Rows if there are no offsets.
#[derive(Args)]
pub(crate) struct SegmentList<'a> {
    count: usize,
    columns: usize,
    offsets: &'a [u32],
}

#[device]
impl SegmentList<'_> {
    /// The start and end of a segment among `len` items.
    fn bounds(&self, segment: usize, len: usize) -> (usize, usize) {
        if self.offsets.is_empty() {
            return (segment * self.columns, (segment + 1) * self.columns);
        }
        let (start, end) = (self.offsets[segment] as usize, self.offsets[segment + 1] as usize);
        assert!(start <= end, "the offsets of segments must not descend");
        assert!(end <= len, "a segment passes the end of the input");
        (start, end)
    }
}

pub(crate) struct Fold<T, O, const SCANS: bool, C = Stateless<O>>(PhantomData<(T, O, C)>);

#[kernel]
impl<T: Data, O: 'static, C: Combine<T>, const SCANS: bool> Kernel for Fold<T, O, SCANS, C> {
    type Shared = Prefixes<T>;
    const BLOCK: BlockSize = BlockSize::preferred(256);

    fn thread(
        t: Thread<Self::Shared>,
        op: C,
        input: &[T],
        segments: SegmentList,
        limit: &[u32],
        output: &[Scatter<T>],
    ) {
        let count = limited(segments.count, limit);
        let fold = |mut sum: T, start: usize, end: usize, writes: bool| {
            for at in start..end {
                sum = op.combine(sum, input[at]);
                if writes {
                    output[at].set(sum);
                }
            }
            sum
        };

        for segment in t.stride(count) {
            let (start, end) = segments.bounds(segment, input.len());
            if end - start <= LONGEST_FOR_A_THREAD {
                let total = fold(op.identity(), start, end, SCANS);
                if !SCANS {
                    output[segment].set(total);
                }
            }
        }
        if segments.offsets.is_empty() && segments.columns <= LONGEST_FOR_A_THREAD {
            return;
        }

        let runs = t.shared();
        for segment in t.block_items(count) {
            let (start, end) = segments.bounds(segment, input.len());
            if end - start <= LONGEST_FOR_A_THREAD {
                continue;
            }
            let run = (end - start).div_ceil(SLOTS).min(LONGEST_RUN);
            let mut total = op.identity();
            for tile in (start..end).step_by(SLOTS * run) {
                let edge = |slot: usize| (tile + slot * run).min(end);
                for slot in t.block_stride(SLOTS) {
                    runs.put(slot, fold(op.identity(), edge(slot), edge(slot + 1), false));
                }
                let of_tile = runs.accumulate(t, op);
                for slot in t.block_stride(if SCANS { SLOTS } else { 0 }) {
                    fold(op.combine(total, runs.before(op, slot)), edge(slot), edge(slot + 1), true);
                }
                total = op.combine(total, of_tile);
                t.sync();
            }
            if !SCANS && t.thread_index() == 0 {
                output[segment].set(total);
            }
        }
    }
}
