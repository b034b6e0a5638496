//! Typed buffers and views of their ranges.

use std::marker::PhantomData;
use std::ops::{Bound, Range, RangeBounds};
use std::sync::Arc;

use super::access::{Access, Mode};
use super::allocation::Allocation;
use super::{Context, Pinned, Stream};
use crate::backend::{Memory, Placement};
use crate::{Data, Error, Result};

/// The strictest alignment that arguments, shared memory and buffers all provide.
pub(super) const MAX_ALIGN: usize = 64;

/// Elements in a device's memory. Dropping it waits for the work that uses it.
pub struct Buffer<T> {
    pub(super) allocation: Arc<Allocation>,
    len: usize,
    element: PhantomData<T>,
}

/// A range of a buffer, to read.
#[derive(Clone, Copy)]
pub struct View<'a, T> {
    buffer: &'a Buffer<T>,
    start: usize,
    len: usize,
}

/// A range of a buffer, to write.
pub struct ViewMut<'a, T>(View<'a, T>);

impl<T: Data> Buffer<T> {
    pub(super) fn new(
        context: &Context,
        len: usize,
        placement: Placement,
        allocate: impl FnOnce(usize) -> Result<Box<dyn Memory>>,
    ) -> Result<Self> {
        const { assert!(align_of::<T>() <= MAX_ALIGN, "elements are aligned to at most 64 bytes") };
        let bytes = len.checked_mul(size_of::<T>()).ok_or(Error::out_of_memory(usize::MAX))?;
        Ok(Self {
            allocation: Allocation::new(context, allocate(bytes.max(1))?, placement),
            len,
            element: PhantomData,
        })
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The device that it belongs to.
    pub fn device(&self) -> &Context {
        &self.allocation.context
    }

    /// All of it, to read.
    pub fn view(&self) -> View<'_, T> {
        View { buffer: self, start: 0, len: self.len }
    }

    /// All of it, to write.
    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        ViewMut(self.view())
    }

    /// A range of it, to read.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<View<'_, T>> {
        self.view().slice(range)
    }

    /// A range of it, to write.
    pub fn slice_mut(&mut self, range: impl RangeBounds<usize>) -> Result<ViewMut<'_, T>> {
        self.view_mut().slice_mut(range)
    }

    /// The elements before `middle` and the rest, both to write.
    pub fn split_at_mut(&mut self, middle: usize) -> Result<(ViewMut<'_, T>, ViewMut<'_, T>)> {
        self.view_mut().split_at_mut(middle)
    }

    /// For a pool of buffers: whether all its uses so far come before the next operation of `stream`. If so, its
    /// contents are given up, as if it had just come from [`Context::alloc`].
    pub fn recycle(&self, stream: &Stream) -> bool {
        self.allocation.recycle(&stream.timeline)
    }

    /// A number that grows whenever a stream is given work that changes the buffer.
    pub fn changes(&self) -> u64 {
        self.allocation.usage().changes
    }
}

pub(crate) fn within(range: impl RangeBounds<usize>, len: usize) -> Result<Range<usize>> {
    let start = match range.start_bound() {
        Bound::Included(&start) => Some(start),
        Bound::Excluded(start) => start.checked_add(1),
        Bound::Unbounded => Some(0),
    };
    let end = match range.end_bound() {
        Bound::Included(end) => end.checked_add(1),
        Bound::Excluded(&end) => Some(end),
        Bound::Unbounded => Some(len),
    };
    match (start, end) {
        (Some(start), Some(end)) if start <= end && end <= len => Ok(start..end),
        _ => {
            let [start, end] = [start, end].map(|bound| bound.unwrap_or(usize::MAX));
            Err(Error::Invalid(format!("the range {start}..{end} is not within a buffer of {len} elements")))
        }
    }
}

impl<'a, T: Data> View<'a, T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// A range of it.
    pub fn slice(self, range: impl RangeBounds<usize>) -> Result<Self> {
        within(range, self.len).map(|range| Self {
            start: self.start + range.start,
            len: range.len(),
            ..self
        })
    }

    /// The same range to write, for a buffer that has several owners. Streams still check every use, so one that is
    /// not ordered with another is an `Err`.
    pub fn writable(self) -> ViewMut<'a, T> {
        ViewMut(self)
    }

    pub(super) fn access(self, mode: Mode) -> Access {
        let bytes = self.start * size_of::<T>()..(self.start + self.len) * size_of::<T>();
        Access { allocation: self.buffer.allocation.clone(), bytes, mode }
    }
}

impl<T: Data> ViewMut<'_, T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.0.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The same range, to read.
    pub fn view(&self) -> View<'_, T> {
        self.0
    }

    /// The same range for a shorter time, so that this view can be used again.
    pub fn view_mut(&mut self) -> ViewMut<'_, T> {
        ViewMut(self.0)
    }

    /// A range of it, to read.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<View<'_, T>> {
        self.0.slice(range)
    }

    /// A range of it.
    pub fn slice_mut(self, range: impl RangeBounds<usize>) -> Result<Self> {
        self.0.slice(range).map(Self)
    }

    /// The elements before `middle`, and the rest.
    pub fn split_at_mut(self, middle: usize) -> Result<(Self, Self)> {
        Ok((Self(self.0.slice(..middle)?), Self(self.0.slice(middle..)?)))
    }
}

macro_rules! conversions {
    ($($from:ty => $view:ident, |$value:ident| $convert:expr;)*) => {$(
        impl<'a, T: Data> From<$from> for $view<'a, T> {
            fn from($value: $from) -> Self {
                $convert
            }
        }
    )*};
}

conversions! {
    &'a Buffer<T> => View, |buffer| buffer.view();
    &'a mut Buffer<T> => View, |buffer| buffer.view();
    &'a Pinned<T> => View, |pinned| pinned.view();
    &'a View<'_, T> => View, |view| *view;
    &'a ViewMut<'_, T> => View, |view| view.0;
    ViewMut<'a, T> => View, |view| view.0;
    &'a mut Buffer<T> => ViewMut, |buffer| buffer.view_mut();
    &'a mut Pinned<T> => ViewMut, |pinned| pinned.view_mut();
    &'a mut ViewMut<'_, T> => ViewMut, |view| view.view_mut();
}

macro_rules! debug_as_len {
    ($($ty:ty, $name:literal;)*) => {$(
        impl<T: Data> std::fmt::Debug for $ty {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct($name).field("len", &self.len()).finish_non_exhaustive()
            }
        }
    )*};
}
debug_as_len!(Buffer<T>, "Buffer"; Pinned<T>, "Pinned"; View<'_, T>, "View"; ViewMut<'_, T>, "ViewMut";);
