//! A thread's share of the indices of a shape.
//!
//! All indices of the shape are shared out, in the order of a dense buffer, and those outside the window are passed
//! over. So an element has the same thread whatever window each thread asks for.

use crate::kernel::owned::Region;
use crate::library::intrinsics::any;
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

    /// The index with this number. A GPU divides far faster if all numbers are known to fit 32 bits.
    fn unflatten(self, number: usize, is_small: bool) -> [usize; D] {
        let mut index = [0; D];
        let mut rest = number;
        for step in 1..D {
            let axis = D - step;
            if is_small {
                let len = (self.shape[axis] as u32).max(1);
                index[axis] = (rest as u32 % len) as usize;
                rest = (rest as u32 / len) as usize;
            } else {
                let len = self.shape[axis].max(1);
                index[axis] = rest % len;
                rest /= len;
            }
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

    #[on_gpu({
        let is_small = self.count() <= u32::MAX as usize;
        let indices = t.stride(self.count()).map(move |number| self.unflatten(number, is_small));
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
        let mut index = window.unflatten(number, false);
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

impl<const D: usize> Run<D> {
    /// Its first index, and the range of the last axis.
    #[inline(always)]
    pub fn split(self) -> ([usize; D], std::ops::Range<usize>) {
        (self.index, self.index[D - 1]..self.end)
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
