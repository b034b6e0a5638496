//! Buffers in page-locked host memory.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, RangeBounds};

use super::access::Mode;
use super::{Buffer, ViewMut};
use crate::{Data, Result};

/// A buffer in page-locked host memory, which copies reach at full speed and without blocking.
pub struct Pinned<T>(Buffer<T>);

/// The host's hold on a [`Pinned`] buffer, as a slice. Streams cannot write the buffer meanwhile.
pub struct PinnedRead<'a, T: Data>(Hold<'a, T>);

/// The host's hold on a [`Pinned`] buffer, as a mutable slice. Streams cannot use the buffer meanwhile.
pub struct PinnedWrite<'a, T: Data>(Hold<'a, T>, PhantomData<&'a mut [T]>);

struct Hold<'a, T: Data>(&'a Buffer<T>, Mode);

impl<'a, T: Data> Hold<'a, T> {
    fn new(buffer: &'a Buffer<T>, mode: Mode) -> Result<Self> {
        buffer.allocation.hold(mode).map(|()| Self(buffer, mode))
    }

    fn elements(&self) -> *mut [T] {
        std::ptr::slice_from_raw_parts_mut(
            std::ptr::with_exposed_provenance_mut(self.0.allocation.address()),
            self.0.len(),
        )
    }
}

impl<T: Data> Drop for Hold<'_, T> {
    fn drop(&mut self) {
        self.0.allocation.release(self.1);
    }
}

impl<T: Data> Pinned<T> {
    pub(super) fn new(buffer: Buffer<T>) -> Self {
        Self(buffer)
    }

    /// Its elements, once the work that writes them has run. Reports any failure on that work's stream.
    pub fn read(&self) -> Result<PinnedRead<'_, T>> {
        Hold::new(&self.0, Mode::Read).map(PinnedRead)
    }

    /// Its elements to change, once the work that uses them has run.
    pub fn write(&mut self) -> Result<PinnedWrite<'_, T>> {
        Hold::new(&self.0, Mode::Write).map(|hold| PinnedWrite(hold, PhantomData))
    }

    /// All of it, for a stream to write.
    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        self.0.view_mut()
    }

    /// A range of it, for a stream to write.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<ViewMut<'_, T>> {
        self.0.slice_mut(range)
    }

    /// The elements before `middle` and the rest, both for streams to write.
    pub fn split_at_mut(&mut self, middle: usize) -> Result<(ViewMut<'_, T>, ViewMut<'_, T>)> {
        self.0.split_at_mut(middle)
    }
}

// There is no `DerefMut`, which would let a device buffer be swapped in.
impl<T> Deref for Pinned<T> {
    type Target = Buffer<T>;

    fn deref(&self) -> &Buffer<T> {
        &self.0
    }
}

impl<T: Data> Deref for PinnedRead<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the memory is the host's and holds valid elements, and the hold keeps writers away.
        unsafe { &*self.0.elements() }
    }
}

impl<T: Data> Deref for PinnedWrite<'_, T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the memory is the host's and holds valid elements, and the hold keeps all others away.
        unsafe { &*self.0.elements() }
    }
}

impl<T: Data> DerefMut for PinnedWrite<'_, T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as for `deref`.
        unsafe { &mut *self.0.elements() }
    }
}
