//! `cycle`.

use std::iter::{Chain, Copied, Enumerate, Filter, Map, Rev, Skip, StepBy, Take, Zip};
use std::ops::{Range, RangeInclusive};

use crate::device;
use crate::library::intrinsics::Any;
use crate::library::walk;

/// An iterator whose clone is a plain copy, which is all that a GPU makes.
#[diagnostic::on_unimplemented(
    message = "kernels cannot start this iterator again",
    note = "`cycle` takes ranges, slices and arrays, and the simple adaptors over them"
)]
pub trait Restartable: Clone {}

macro_rules! restartable {
    ($([$($generics:tt)*] $ty:ty;)*) => { $(impl<$($generics)*> Restartable for $ty {})* };
}

restartable! {
    [T: Copy] Range<T>;
    [T: Copy] RangeInclusive<T>;
    [T] std::slice::Iter<'_, T>;
    [T: Copy, const N: usize] std::array::IntoIter<T, N>;
    [I: Restartable] Copied<I>;
    [I: Restartable] Enumerate<I>;
    [I: Restartable] Rev<I>;
    [I: Restartable] Skip<I>;
    [I: Restartable] StepBy<I>;
    [I: Restartable] Take<I>;
    [I: Restartable, F: Copy] Map<I, F>;
    [I: Restartable, F: Copy] Filter<I, F>;
    [A: Restartable, B: Restartable] Chain<A, B>;
    [A: Restartable, B: Restartable] Zip<A, B>;
}

iterator! {
    pub struct Cycle {
        pub start: Any,
        pub inner: Any,
    }
    Next => next,
}

#[device(crate = crate)]
fn next(cycle: &mut Cycle) -> Option<Any> {
    if let found @ Some(_) = walk::next(&mut cycle.inner) {
        return found;
    }
    cycle.inner = cycle.start;
    walk::next(&mut cycle.inner)
}
