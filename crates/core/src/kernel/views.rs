//! The views through which kernels write buffers.

use std::cell::UnsafeCell;
use std::marker::PhantomData;

use isokern_ir::source::ParameterShape;
use isokern_ir::{Passing, Type};

use super::param::{Cursor, leaf};
use super::{Data, Param, Thread, Value};
use crate::__private::{Kind, record, variant};
use crate::device;
use crate::library::intrinsics::same;

/// An element that any thread may read and write. A race gives a wrong value, never undefined behaviour.
#[repr(transparent)]
pub struct Scatter<T>(UnsafeCell<T>);

impl<T: Value> Value for Scatter<T> {
    fn __type() -> Type {
        T::__type()
    }
}

#[device(crate = crate)]
impl<T: Data> Scatter<T> {
    /// Its value.
    #[builtin(Load)]
    pub fn get(&self) -> T {
        // SAFETY: during the launch, the element is only reached as a `Scatter`.
        unsafe { T::__load(self.0.get()) }
    }

    /// Changes its value.
    #[builtin(Store)]
    pub fn set(&self, value: T) {
        // SAFETY: during the launch, the element is only reached as a `Scatter`.
        unsafe { T::__store(self.0.get(), value) }
    }
}

/// A buffer that [`Thread::own`] shares out, so that each element has one writer.
pub struct Out<'a, T> {
    pub(super) items: *mut [T],
    lifetime: PhantomData<&'a mut [T]>,
}

/// A buffer cut at offsets, whose parts [`Thread::own_segments`] shares out.
pub struct Segments<'a, T> {
    items: *mut [T],
    offsets: &'a [u32],
}

/// Either of them as a GPU has it, where the pointer is an ordinary slice.
pub(super) struct Elements<'a, T> {
    pub items: &'a [T],
}

impl<T: Value> Value for Out<'_, T> {
    fn __type() -> Type {
        record::<Self>(
            "Out",
            Kind::Struct,
            vec![variant("", 0, vec![("items", T::__type().slice())])],
            |_| vec![],
        )
    }
}

impl<T: Value> Value for Segments<'_, T> {
    fn __type() -> Type {
        let fields = vec![("items", T::__type().slice()), ("offsets", <&[u32]>::__type())];
        record::<Self>("Segments", Kind::Struct, vec![variant("", 0, fields)], |_| vec![])
    }
}

// SAFETY: it reads one view, which the stream has checked that nothing else touches.
unsafe impl<T: Data> Param for Out<'_, T> {
    fn __shape() -> ParameterShape {
        ParameterShape::Group(Self::__type(), vec![leaf::<T>(Passing::Writable)])
    }

    #[inline(always)]
    unsafe fn __bind(cursor: &mut Cursor) -> Self {
        // SAFETY: the caller's promise.
        Self { items: unsafe { cursor.view() }, lifetime: PhantomData }
    }
}

// SAFETY: it reads the two views that `Arg` wrote.
unsafe impl<T: Data> Param for Segments<'_, T> {
    fn __shape() -> ParameterShape {
        ParameterShape::Group(Self::__type(), vec![leaf::<T>(Passing::Writable), <&[u32]>::__shape()])
    }

    #[inline(always)]
    unsafe fn __bind(cursor: &mut Cursor) -> Self {
        // SAFETY: the caller's promise.
        unsafe { Self { items: cursor.view(), offsets: Param::__bind(cursor) } }
    }
}

#[device(crate = crate)]
impl<T: Data> Out<'_, T> {
    /// The number of elements.
    #[on_gpu(same::<_, &Elements<T>>(self).items.len())]
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The first `len` elements, for a count that is known only on the device. Fails if there are fewer.
    #[track_caller]
    pub fn prefix(mut self, len: usize) -> Self {
        assert!(len <= self.len(), "the prefix is longer than the buffer");
        self.shorten(len);
        self
    }

    #[on_gpu({
        let this: &mut Elements<T> = same(self);
        this.items = &this.items[..len];
    })]
    fn shorten(&mut self, len: usize) {
        self.items = std::ptr::slice_from_raw_parts_mut(self.items.cast(), len);
    }
}

#[device(crate = crate)]
impl<T: Data> Segments<'_, T> {
    /// The number of segments.
    pub fn len(&self) -> usize {
        self.offsets.len().saturating_sub(1)
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The first `len` segments. Fails if there are fewer.
    #[track_caller]
    pub fn prefix(mut self, len: usize) -> Self {
        assert!(len <= self.len(), "the prefix has more segments than there are");
        self.offsets = &self.offsets[..self.offsets.len().min(len + 1)];
        self
    }
}

#[device(crate = crate)]
impl<S> Thread<'_, S> {
    /// This thread's segments, each with its number. Fails where the offsets descend or pass the end.
    #[track_caller]
    #[on_gpu({
        let (items, offsets) = (same::<_, &Elements<T>>(&segments).items, segments.offsets);
        for index in self.stride(segments.len()) {
            check_segment(offsets, index, items.len());
        }
        self.stride(segments.len()).map(move |index| (index, &items[offsets[index] as usize..offsets[index + 1] as usize]))
    })]
    pub fn own_segments<'o, T: Data>(
        self,
        segments: Segments<'o, T>,
    ) -> impl Iterator<Item = (usize, &'o mut [T])> {
        let (items, offsets, count) = (segments.items, segments.offsets, segments.len());
        // Segments are disjoint only if all of them are in order, not just this thread's.
        if let Some(index) = self.worker().executor.first_bad_segment(offsets, items.len()) {
            check_segment(offsets, index, items.len());
        }
        self.owned(count).map(move |index| {
            let (start, end) = (offsets[index] as usize, offsets[index + 1] as usize);
            // SAFETY: the offsets ascend within the buffer, so segments are disjoint. Each thread has one
            // `Segments`, which this consumes, and no two threads of a launch get the same index.
            (index, unsafe { std::slice::from_raw_parts_mut(items.cast::<T>().add(start), end - start) })
        })
    }
}

#[device(crate = crate)]
#[track_caller]
fn check_segment(offsets: &[u32], index: usize, len: usize) {
    let (start, end) = (offsets[index], offsets[index + 1]);
    if start > end || end as usize > len {
        panic!("segment {index} runs from {start} to {end}, but offsets must ascend within {len} elements");
    }
}
