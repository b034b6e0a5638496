//! Kernels on the program's own slices.

use super::access::Mode;
use super::allocation::Tenure;
use super::sharing::Borrowed;
use super::{Buffer, Stream, View, ViewMut};
use crate::backend::Placement;
use crate::{Data, Result};

/// `&[T]`, `&mut [T]`, a reference to a `Vec` or an array, or a tuple of up to eight of these.
pub trait Slices {
    /// A [`View`] for each that is shared, and a [`ViewMut`] for each that is `&mut`.
    type Views<'v>;

    #[doc(hidden)]
    type Held;

    /// # Safety
    ///
    /// The result is dropped while the slices are still borrowed.
    #[doc(hidden)]
    unsafe fn __hold(self, stream: &Stream) -> Result<Self::Held>;
    #[doc(hidden)]
    fn __views<'v>(held: &'v mut Self::Held) -> Self::Views<'v>;
    #[doc(hidden)]
    fn __finish(held: Self::Held, stream: &Stream) -> Result<()>;
}

/// A slice as a buffer: its own memory where the device can use that, and otherwise a copy.
pub struct Held<T> {
    buffer: Buffer<T>,
    /// Where a copy goes back to.
    home: Option<*mut [T]>,
}

impl<T: Data> Held<T> {
    /// # Safety
    ///
    /// Until the result is dropped, the elements are valid and nothing else writes them. If it `writes`, nothing else reads them.
    #[track_caller]
    unsafe fn new(stream: &Stream, elements: *mut [T], writes: bool) -> Result<Self> {
        let device = stream.device();
        // A device that is stuck may use its memory at any later time.
        let is_in_place = device.backend.shares_host_memory() && !device.may_time_out;
        let buffer = if is_in_place {
            let memory = Borrowed(elements.expose_provenance());
            Buffer::new(device, elements.len(), Placement::Device, |_| Ok(Box::new(memory)))?
        } else {
            let mut copy = device.alloc(elements.len())?;
            // SAFETY: the caller's promise.
            stream.upload(unsafe { &*elements }, &mut copy)?;
            copy
        };
        buffer.allocation.usage().tenure = if writes { Tenure::Full } else { Tenure::ReadOnly };
        Ok(Self { buffer, home: (writes && !is_in_place).then_some(elements) })
    }

    #[track_caller]
    fn finish(self, stream: &Stream) -> Result<()> {
        // Other streams may have been given the view.
        let allocation = &self.buffer.allocation;
        allocation.hold(Mode::Write)?;
        allocation.release(Mode::Write);
        // SAFETY: the promise that `new` was given.
        self.home.map_or(Ok(()), |home| stream.download_into(&self.buffer, unsafe { &mut *home }))
    }
}

impl<T> Drop for Held<T> {
    fn drop(&mut self) {
        self.buffer.allocation.give_back(None);
    }
}

macro_rules! slices {
    ($([$($generics:tt)*] $elements:ty;)*) => {$(
        slices!([$($generics)*] &$elements, View, view, false, |this| std::ptr::from_ref(&this[..]).cast_mut());
        slices!([$($generics)*] &mut $elements, ViewMut, view_mut, true, |this| std::ptr::from_mut(&mut this[..]));
    )*};
    ([$($generics:tt)*] $given:ty, $view:ident, $method:ident, $writes:literal, |$this:ident| $pointer:expr) => {
        impl<T: Data, $($generics)*> Slices for $given {
            type Views<'v> = $view<'v, T>;
            type Held = Held<T>;

            #[track_caller]
            unsafe fn __hold(self, stream: &Stream) -> Result<Held<T>> {
                let $this = self;
                // SAFETY: the caller's promise.
                unsafe { Held::new(stream, $pointer, $writes) }
            }

            fn __views<'v>(held: &'v mut Held<T>) -> $view<'v, T> {
                held.buffer.$method()
            }

            #[track_caller]
            fn __finish(held: Held<T>, stream: &Stream) -> Result<()> {
                held.finish(stream)
            }
        }
    };
}

slices! {
    [] [T];
    [] Vec<T>;
    [const N: usize] [T; N];
}

macro_rules! tuples {
    ($(($($slice:ident $at:tt)*))*) => {$(
        impl<$($slice: Slices),*> Slices for ($($slice,)*) {
            type Views<'v> = ($($slice::Views<'v>,)*);
            type Held = ($($slice::Held,)*);

            #[track_caller]
            unsafe fn __hold(self, stream: &Stream) -> Result<Self::Held> {
                // SAFETY: the caller's promise.
                unsafe { Ok(($(self.$at.__hold(stream)?,)*)) }
            }

            fn __views<'v>(held: &'v mut Self::Held) -> Self::Views<'v> {
                ($($slice::__views(&mut held.$at),)*)
            }

            #[track_caller]
            fn __finish(held: Self::Held, stream: &Stream) -> Result<()> {
                $($slice::__finish(held.$at, stream)?;)*
                Ok(())
            }
        }
    )*};
}

tuples! {
    (A 0) (A 0 B 1) (A 0 B 1 C 2) (A 0 B 1 C 2 D 3) (A 0 B 1 C 2 D 3 E 4) (A 0 B 1 C 2 D 3 E 4 F 5)
    (A 0 B 1 C 2 D 3 E 4 F 5 G 6) (A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7)
}

impl Stream {
    /// Runs `work` with views of the program's own slices, and waits for all that it has queued on them.
    ///
    /// The CPU works on the slices themselves. Another device gets copies, and those of the `&mut` slices come back. After
    /// an `Err`, their values are unspecified. A [`Launch`](crate::Launch) that still holds one of the views is refused.
    #[track_caller]
    pub fn with_slices<S: Slices, R>(
        &self,
        slices: S,
        work: impl FnOnce(S::Views<'_>) -> Result<R>,
    ) -> Result<R> {
        // SAFETY: it is dropped in this call, and `work` gets only views of it.
        let mut held = unsafe { slices.__hold(self) }?;
        let result = work(S::__views(&mut held))?;
        S::__finish(held, self).map(|()| result)
    }
}
