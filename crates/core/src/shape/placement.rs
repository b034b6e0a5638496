//! Where the elements of a shape lie.

use crate::{Data, device};

/// Whoever holds one with a slice keeps the offset of every index within that slice.
#[derive(Clone, Copy, Debug, Data)]
#[isokern(crate = crate)]
pub(super) struct Placement<const D: usize> {
    pub shape: [usize; D],
    /// In elements.
    pub strides: [usize; D],
}

#[device(crate = crate)]
impl<const D: usize> Placement<D> {
    pub fn len(self) -> usize {
        let mut len = 1;
        for axis in 0..D {
            len *= self.shape[axis];
        }
        len
    }

    pub fn contains(self, index: [usize; D]) -> bool {
        let mut is_inside = true;
        for axis in 0..D {
            is_inside &= index[axis] < self.shape[axis];
        }
        is_inside
    }

    pub fn offset(self, index: [usize; D]) -> usize {
        let mut offset = 0;
        for axis in 0..D {
            offset += index[axis] * self.strides[axis];
        }
        offset
    }

    /// The offsets from that of the first element to just past that of the last.
    pub fn extent(self) -> usize {
        if self.len() == 0 { 0 } else { self.offset(self.shape.map(|len| len - 1)) + 1 }
    }

    /// That of the indices `start..end` along an axis, which must be within it, and the offset of their first element.
    pub fn narrowed(mut self, axis: usize, start: usize, end: usize) -> (Self, usize) {
        self.shape[axis] = end - start;
        (self, if self.len() == 0 { 0 } else { start * self.strides[axis] })
    }

    #[track_caller]
    pub fn swapped(mut self, first: usize, second: usize) -> Self {
        self.shape.swap(first, second);
        self.strides.swap(first, second);
        self
    }
}
