//! A buffer of several dimensions, as a kernel indexes it.

use std::ops::{Index, Range};
use std::ptr::NonNull;

use isokern_ir::source::ParameterShape;

use super::placement::Placement;
use crate::kernel::param::{Cursor, Within};
use crate::library::intrinsics::element;
use crate::{Param, Value, device};

/// A kernel's parameter with `D` dimensions, indexed as `view[[z, y, x]]`. The host passes a [`Shaped`](crate::Shaped).
///
/// `E` is what the element of a slice parameter would be: `T` to read, `Scatter<T>` to write anywhere, or `Atomic<T>`.
#[device(crate = crate)]
pub struct ViewN<'a, E, const D: usize> {
    items: &'a [E],
    placement: Placement<D>,
}

/// Rows and columns.
pub type View2<'a, E> = ViewN<'a, E, 2>;
/// Planes, rows and columns.
pub type View3<'a, E> = ViewN<'a, E, 3>;

impl<E, const D: usize> Clone for ViewN<'_, E, D> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E, const D: usize> Copy for ViewN<'_, E, D> {}

// SAFETY: it reads the view and the placement that `Arg` wrote.
unsafe impl<'a, E, const D: usize> Param for ViewN<'a, E, D>
where
    &'a [E]: Param,
{
    fn __shape() -> ParameterShape {
        ParameterShape::Group(Self::__type(), vec![<&[E]>::__shape(), Placement::<D>::__shape()])
    }

    #[inline(always)]
    unsafe fn __bind(cursor: &mut Cursor) -> Self {
        // SAFETY: the caller's promise.
        unsafe { Self { items: Param::__bind(cursor), placement: Param::__bind(cursor) } }
    }
}

// SAFETY: it has no other lifetime.
unsafe impl<'a, E: 'static, const D: usize> Within<'a> for ViewN<'a, E, D> {}

#[device(crate = crate)]
impl<'a, E, const D: usize> ViewN<'a, E, D> {
    /// The length of each axis.
    pub fn shape(self) -> [usize; D] {
        self.placement.shape
    }

    /// The number of elements.
    pub fn len(self) -> usize {
        self.placement.len()
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// The element at an index, unless that is outside. Indices wrap in kernels, so `x - 1` is outside at the edge.
    pub fn get(self, index: [usize; D]) -> Option<&'a E> {
        if self.placement.contains(index) { Some(self.within(index)) } else { None }
    }

    /// The part with a range of the indices along one axis, which then start at 0.
    #[track_caller]
    pub fn slice(self, axis: usize, range: Range<usize>) -> Self {
        let (start, end, len) = (range.start, range.end, self.placement.shape[axis]);
        if start > end || end > len {
            panic!("the range {start}..{end} is not within an axis of length {len}");
        }
        let (placement, first) = self.placement.narrowed(axis, start, end);
        Self { items: &self.items[first..], placement }
    }

    /// The same elements with two axes exchanged.
    #[track_caller]
    pub fn swap_axes(self, first: usize, second: usize) -> Self {
        Self { items: self.items, placement: self.placement.swapped(first, second) }
    }

    /// Fails if there is such an axis, and the index is beyond it.
    #[track_caller]
    fn check(&self, index: [usize; D], axis: usize) {
        if axis < D && index[axis] >= self.placement.shape[axis] {
            let (at, len) = (index[axis], self.placement.shape[axis]);
            panic!("index out of bounds: axis {axis} has length {len} but the index is {at}");
        }
    }

    /// Fails if the index is outside. NVRTC unrolls a loop too late to drop the checks that the caller has made already.
    #[track_caller]
    fn check_each_axis(&self, index: [usize; D]) {
        self.check(index, 0);
        self.check(index, 1);
        self.check(index, 2);
        #[unroll]
        for axis in 3..D {
            self.check(index, axis);
        }
    }

    /// The same. A loop along the last axis is left with one comparison, even by a light optimiser.
    #[track_caller]
    #[on_gpu(self.check_each_axis(index))]
    fn check_all(&self, index: [usize; D]) {
        let (shape, mut is_in_a_row) = (self.placement.shape, true);
        let Some(last) = D.checked_sub(1) else { return };
        for axis in 0..last {
            is_in_a_row &= index[axis] < shape[axis];
        }
        if index[last] >= shape[last] & 0usize.wrapping_sub(is_in_a_row as usize) {
            self.check_each_axis(index);
            unreachable!("one axis has failed");
        }
    }

    /// The index must be inside.
    #[on_gpu(element(self.items, self.placement.offset(index)))]
    fn within(self, index: [usize; D]) -> &'a E {
        // SAFETY: the offset of an index inside the placement is within the items. A debug build would check any other
        // way to it once more.
        unsafe { NonNull::from_ref(self.items).cast::<E>().add(self.placement.offset(index)).as_ref() }
    }
}

#[device(crate = crate)]
impl<'a, E> ViewN<'a, E, 2> {
    /// One row. It fails if a row's elements do not lie side by side.
    #[track_caller]
    pub fn row(self, row: usize) -> &'a [E] {
        let [rows, columns] = self.placement.shape;
        if row >= rows {
            panic!("index out of bounds: there are {rows} rows but the index is {row}");
        }
        assert!(
            columns <= 1 || self.placement.strides[1] == 1,
            "the elements of a row do not lie side by side"
        );
        &self.items[self.placement.narrowed(0, row, row + 1).1..][..columns]
    }
}

#[device(crate = crate)]
impl<E, const D: usize> Index<[usize; D]> for ViewN<'_, E, D> {
    type Output = E;

    #[track_caller]
    fn index(&self, index: [usize; D]) -> &E {
        self.check_all(index);
        self.within(index)
    }
}
