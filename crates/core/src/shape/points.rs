//! A thread's share of the indices of a shape.
//!
//! All indices of the shape are shared out, in the order of a dense buffer, and those outside the window are passed
//! over. So an element has the same thread whatever window each thread asks for.

use crate::kernel::owned::Region;
use crate::library::intrinsics::{any, mul_high};
use crate::library::walk::Passing;
use crate::{Stride, Thread, device};

/// The indices of a shape from `low` up to `high`.
#[device(crate = crate)]
#[derive(Clone, Copy)]
pub struct Window<const D: usize> {
    pub shape: [usize; D],
    pub low: [usize; D],
    pub high: [usize; D],
}

#[device(crate = crate)]
impl<const D: usize> Window<D> {
    fn count(self) -> usize {
        let mut count = 1;
        for axis in 0..D {
            count *= self.shape[axis];
        }
        count
    }

    /// Whether an index is inside along the first so many axes.
    fn holds(self, index: [usize; D], axes: usize) -> bool {
        let mut is_inside = true;
        for axis in 0..axes {
            is_inside &= (index[axis] >= self.low[axis]) & (index[axis] < self.high[axis]);
        }
        is_inside
    }

    /// The index with this number. `divide` divides by the length of an axis.
    fn unflatten(self, number: usize, divide: impl Fn(usize, usize) -> usize) -> [usize; D] {
        let mut index = [0; D];
        let mut rest = number;
        for step in 1..D {
            let axis = D - step;
            let outer = divide(rest, axis);
            index[axis] = rest - outer * self.shape[axis];
            rest = outer;
        }
        index[0] = rest;
        index
    }
}

#[device(crate = crate)]
impl<const D: usize> Region for Window<D> {
    type Index = [usize; D];
    type Share = Points<D>;

    #[track_caller]
    fn common(mut self, other: Self) -> Self {
        #[unroll]
        for axis in 0..D {
            let (own, others) = (self.shape[axis], other.shape[axis]);
            if own != others {
                panic!(
                    "outputs that are owned together have the lengths {own} and {others} along axis {axis}"
                );
            }
            self.low[axis] = self.low[axis].max(other.low[axis]);
            self.high[axis] = self.high[axis].min(other.high[axis]);
        }
        self
    }

    // A GPU divides slowly, and a product with the reciprocal is exact for 32 bits.
    #[on_gpu({
        let is_small = self.count() <= u32::MAX as usize;
        let reciprocals = self.shape.map(|len| (u64::MAX / len.max(1) as u64).wrapping_add(1));
        let divide = move |number: usize, axis: usize| match self.shape[axis] {
            1 => number,
            _ if is_small => mul_high(reciprocals[axis], number as u32 as u64) as usize,
            len => number / len,
        };
        let indices = t.stride(self.count()).map(move |number| self.unflatten(number, divide));
        Passing { inner: any(indices), test: any(move |index: [usize; D]| self.holds(index, D)) }
    })]
    fn share<S>(self, t: Thread<S>) -> Points<D> {
        Points { window: self, numbers: t.owned(self.count()), run: Run { index: [0; D], end: 0 } }
    }
}

/// A share on the CPU.
pub struct Points<const D: usize> {
    window: Window<D>,
    /// Those after the run.
    numbers: Stride,
    run: Run<D>,
}

/// Indices that differ only along the last axis.
pub struct Run<const D: usize> {
    index: [usize; D],
    end: usize,
}

impl<const D: usize> Points<D> {
    /// Takes the next numbers that lie in one row. The run may be empty.
    #[inline(always)]
    pub fn next_run(&mut self) -> Option<Run<D>> {
        let Self { window, numbers, .. } = self;
        let number = numbers.next()?;
        let mut index = window.unflatten(number, |number, axis| number / window.shape[axis]);
        let mut end = index[D - 1] + 1;
        if numbers.step == 1 {
            let more = (window.shape[D - 1] - end).min(numbers.end - numbers.next);
            numbers.next += more;
            end += more;
        }
        index[D - 1] = index[D - 1].max(window.low[D - 1]);
        Some(Run { index, end: if window.holds(index, D - 1) { end.min(window.high[D - 1]) } else { 0 } })
    }
}

impl<const D: usize> Iterator for Run<D> {
    type Item = [usize; D];

    #[inline(always)]
    fn next(&mut self) -> Option<[usize; D]> {
        let index = self.index;
        if index[D - 1] >= self.end {
            return None;
        }
        self.index[D - 1] += 1;
        Some(index)
    }
}

impl<const D: usize> Iterator for Points<D> {
    type Item = [usize; D];

    #[inline(always)]
    fn next(&mut self) -> Option<[usize; D]> {
        loop {
            match self.run.next() {
                None => self.run = self.next_run()?,
                index => return index,
            }
        }
    }
}
