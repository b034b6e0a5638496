//! An output of several dimensions.

use std::ops::Range;

use isokern_ir::source::ParameterShape;

use super::Window;
use super::placement::Placement;
use crate::kernel::owned::Owned;
use crate::kernel::param::{Cursor, Within};
use crate::{Data, Out, Param, Value, device};

/// An [`Out`] with `D` dimensions: `for ([y, x], item) in t.own(out)`. The host passes a [`Shaped`](crate::Shaped).
#[device(crate = crate)]
pub struct OutN<'a, T, const D: usize> {
    items: Out<'a, T>,
    placement: Placement<D>,
    /// The corners of the part that is shared out.
    low: [usize; D],
    high: [usize; D],
}

/// Rows and columns.
pub type Out2<'a, T> = OutN<'a, T, 2>;
/// Planes, rows and columns.
pub type Out3<'a, T> = OutN<'a, T, 3>;

/// The fields of an [`OutN`], as the host passes them.
type Fields<'a, T, const D: usize> = (Out<'a, T>, Placement<D>, [usize; D], [usize; D]);

// SAFETY: it reads the fields that `Arg` wrote.
unsafe impl<T: Data, const D: usize> Param for OutN<'_, T, D> {
    fn __shape() -> ParameterShape {
        let ParameterShape::Group(_, fields) = Fields::<T, D>::__shape() else {
            unreachable!("a tuple is a group")
        };
        ParameterShape::Group(Self::__type(), fields)
    }

    #[inline(always)]
    unsafe fn __bind(cursor: &mut Cursor) -> Self {
        // SAFETY: the caller's promise.
        let (items, placement, low, high) = unsafe { Fields::__bind(cursor) };
        Self { items, placement, low, high }
    }
}

// SAFETY: it has no other lifetime.
unsafe impl<'a, T: 'static, const D: usize> Within<'a> for OutN<'a, T, D> {}

#[device(crate = crate)]
impl<T: Data, const D: usize> OutN<'_, T, D> {
    /// The length of each axis.
    pub fn shape(&self) -> [usize; D] {
        self.placement.shape
    }

    /// Leaves out the elements within `margin` of any edge. The others keep their indices.
    pub fn interior(mut self, margin: usize) -> Self {
        for axis in 0..D {
            self.low[axis] = self.low[axis].max(margin);
            self.high[axis] = self.high[axis].min(self.placement.shape[axis].saturating_sub(margin));
        }
        self
    }

    /// Leaves out the elements outside these ranges. The others keep their indices.
    pub fn within(mut self, ranges: [Range<usize>; D]) -> Self {
        for axis in 0..D {
            self.low[axis] = self.low[axis].max(ranges[axis].start);
            self.high[axis] = self.high[axis].min(ranges[axis].end);
        }
        self
    }
}

#[device(crate = crate)]
impl<'a, T: Data, const D: usize> Owned for OutN<'a, T, D> {
    type Index = [usize; D];
    type Region = Window<D>;
    type Item = &'a mut T;

    fn region(&self) -> Window<D> {
        Window { shape: self.placement.shape, low: self.low, high: self.high }
    }

    // The host makes only placements in which each index has an element of its own.
    fn item(&self, index: [usize; D]) -> &'a mut T {
        self.items.item(self.placement.offset(index))
    }
}
