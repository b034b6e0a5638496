//! Reductions and scans, in one pass over the input.
//!
//! The items form a tree that depends only on their size: runs of up to 15 items, tiles of 256 runs
//! ([`tile`]), and above those nodes of 32 children ([`tree`]). Every node is folded left to right by one
//! thread, so the launch shape decides only which thread that is. Operators that ignore order get longer tiles, and a
//! reduction of their own ([`unordered`]).

mod stage;
mod tile;
mod tree;
pub(crate) mod unordered;

use std::marker::PhantomData;

use isokern::Result;
use isokern::prelude::*;

pub(crate) use tile::{Sweep, Wanted, Workspace, prepare_sweep};

use crate::call::{limited, require_len};
use crate::combine::Stateless;
use crate::{AnyOperator, Combine, Primitives, Sum};

impl Primitives<'_> {
    /// Combines all of `input` into the one element of `result`. Elements may take up to 64 bytes.
    pub fn reduce<'v, T: Data, O: AnyOperator<T, C>, C: Combine<T>>(
        self,
        op: O,
        input: impl Into<View<'v, T>>,
        result: impl Into<ViewMut<'v, T>>,
    ) -> Result<()> {
        let (input, result) = (input.into(), result.into());
        require_len("the result of a reduction", result.len(), 1)?;
        if C::IGNORES_ORDER {
            return unordered::reduce::<T, O, C>(op.carried(), &self.call, self.scratch, input, result);
        }
        let (grid, sweep) = prepare_sweep::<T, C>(&self.call, self.scratch, input.len())?;
        launch!(self.call.stream, Reduce::<T, O, C>, grid, (op.carried(), sweep, input, result)).map(drop)
    }

    /// Sets `output[i]` to the combination of `input[..=i]`. The two have the same length.
    pub fn inclusive_scan<'v, T: Data, O: AnyOperator<T, C>, C: Combine<T>>(
        self,
        op: O,
        input: impl Into<View<'v, T>>,
        output: impl Into<ViewMut<'v, T>>,
    ) -> Result<()> {
        self.scan::<T, O, C>(op.carried(), Wanted::Inclusive, input.into(), output.into(), None)
    }

    /// Sets `output[i]` to the combination of `input[..i]`. The two have the same length.
    pub fn exclusive_scan<'v, T: Data, O: AnyOperator<T, C>, C: Combine<T>>(
        self,
        op: O,
        input: impl Into<View<'v, T>>,
        output: impl Into<ViewMut<'v, T>>,
    ) -> Result<()> {
        self.scan::<T, O, C>(op.carried(), Wanted::Exclusive, input.into(), output.into(), None)
    }

    /// An [exclusive scan](Self::exclusive_scan) that also gives the one element of `total` what
    /// [`reduce`](Self::reduce) would.
    pub fn exclusive_scan_with_total<'v, T: Data, O: AnyOperator<T, C>, C: Combine<T>>(
        self,
        op: O,
        input: impl Into<View<'v, T>>,
        output: impl Into<ViewMut<'v, T>>,
        total: impl Into<ViewMut<'v, T>>,
    ) -> Result<()> {
        let total = total.into();
        require_len("the total of a scan", total.len(), 1)?;
        self.scan::<T, O, C>(op.carried(), Wanted::Exclusive, input.into(), output.into(), Some(total))
    }

    /// Turns the lengths of n segments into their n + 1 boundaries, from zero to the total. `offsets` is one
    /// element longer than `counts`.
    pub fn offsets<'v>(
        self,
        counts: impl Into<View<'v, u32>>,
        offsets: impl Into<ViewMut<'v, u32>>,
    ) -> Result<()> {
        let (counts, offsets) = (counts.into(), offsets.into());
        require_len("the view for the offsets", offsets.len(), counts.len() + 1)?;
        let (start, ends) = offsets.split_at_mut(1)?;
        let (grid, sweep) = prepare_sweep::<u32, Stateless<Sum>>(&self.call, self.scratch, counts.len())?;
        launch!(
            self.call.stream,
            Scan::<u32, Sum>,
            grid,
            (Stateless::<Sum>::new(), sweep, Wanted::Inclusive, counts, ends, start)
        )
        .map(drop)
    }

    fn scan<T: Data, O: 'static, C: Combine<T>>(
        self,
        op: C,
        wanted: Wanted,
        input: View<T>,
        output: ViewMut<T>,
        total: Option<ViewMut<T>>,
    ) -> Result<()> {
        require_len("the output of a scan", output.len(), input.len())?;
        let (none, output) = output.split_at_mut(0)?;
        let (grid, sweep) = prepare_sweep::<T, C>(&self.call, self.scratch, input.len())?;
        match total {
            Some(total) => {
                launch!(self.call.stream, Scan::<T, O, C>, grid, (op, sweep, wanted, input, output, total))
            }
            None => {
                launch!(self.call.stream, Scan::<T, O, C>, grid, (op, sweep, wanted, input, output, none))
            }
        }
        .map(drop)
    }
}

pub(crate) struct Reduce<T, O, C = Stateless<O>>(PhantomData<(T, O, C)>);

#[kernel]
impl<T: Data, O: 'static, C: Combine<T>> Kernel for Reduce<T, O, C> {
    type Shared = Workspace<T>;
    const BLOCK: BlockSize = BlockSize::preferred(256);

    fn thread(t: Thread<Self::Shared>, op: C, sweep: Sweep<T>, input: &[T], result: &[Scatter<T>]) {
        let input = &input[..limited(input.len(), sweep.limit)];
        sweep.run::<T, C>(
            t,
            (op, Wanted::Total),
            input,
            |item| item,
            |_, _| {},
            |total| result[0].set(total),
        );
    }
}

pub(crate) struct Scan<T, O, C = Stateless<O>>(PhantomData<(T, O, C)>);

#[kernel]
impl<T: Data, O: 'static, C: Combine<T>> Kernel for Scan<T, O, C> {
    type Shared = Workspace<T>;
    const BLOCK: BlockSize = BlockSize::preferred(256);

    /// `remainder`, unless it is empty, gets the prefix that `output` has no place for: the total after an
    /// exclusive scan, and the identity before an inclusive one.
    fn thread(
        t: Thread<Self::Shared>,
        op: C,
        sweep: Sweep<T>,
        wanted: Wanted,
        input: &[T],
        output: &[Scatter<T>],
        remainder: &[Scatter<T>],
    ) {
        let input = &input[..limited(input.len(), sweep.limit)];
        let finish = |total| {
            if !remainder.is_empty() {
                remainder[0].set(if matches!(wanted, Wanted::Inclusive) { op.identity() } else { total });
            }
        };
        sweep.run::<T, C>(t, (op, wanted), input, |item| item, |i, prefix| output[i].set(prefix), finish);
    }
}
