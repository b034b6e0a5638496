//! Kernel parameters: how each is described, and how the CPU rebuilds it from a launch's bytes.

use std::cell::Cell;

use isokern_ir::source::ParameterShape;
use isokern_ir::{Parameter, Passing};

use super::{Atomic, AtomicInteger, Data, FastAtomic, Out, Scatter, Segments, Value, for_each_tuple};
use crate::Float;
use crate::host::arguments::Arguments;

/// A type that a kernel can take as a parameter.
///
/// # Safety
///
/// It must read what the matching [`Arg`](crate::Arg) wrote, and need no drop. Use `#[derive(Args)]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a kernel's parameter",
    note = "use a `Data` value, `&T`, `&[T]`, `Out<T>`, `&[Scatter<T>]`, `Segments<T>`, `&[Atomic<T>]` or `&[Cell<T>]`"
)]
pub unsafe trait Param: Value {
    #[doc(hidden)]
    fn __shape() -> ParameterShape;

    /// # Safety
    ///
    /// The cursor is where an `Arg<Self>` was pushed, and the result is only used during that launch.
    #[doc(hidden)]
    unsafe fn __bind(cursor: &mut Cursor) -> Self;
}

/// A parameter whose borrows all have the lifetime `'a`. A kernel must take any, so it can keep none of them.
///
/// # Safety
///
/// The type has no other lifetime.
#[diagnostic::on_unimplemented(
    message = "`{Self}` may borrow for longer than a launch",
    note = "use a `Data` value or a view"
)]
pub unsafe trait Within<'a> {}

// SAFETY: `Data` borrows nothing.
unsafe impl<'a, T: 'static> Within<'a> for &'a T {}
// SAFETY: nor does the element.
unsafe impl<'a, T: 'static> Within<'a> for &'a [T] {}
// SAFETY: as above. It is no parameter, which is the one error that it should give.
unsafe impl<'a, T: 'static + ?Sized> Within<'a> for &'a mut T {}
// SAFETY: as above.
unsafe impl<'a, T: 'static> Within<'a> for Out<'a, T> {}
// SAFETY: as above.
unsafe impl<'a, T: 'static> Within<'a> for Segments<'a, T> {}

/// Reads a launch's arguments in the order that they were pushed.
pub struct Cursor<'a> {
    arguments: &'a Arguments,
    /// The start of the block's shared memory that is sized at the launch.
    shared: *mut u8,
    worker: usize,
    leaf: usize,
}

impl<'a> Cursor<'a> {
    #[inline(always)]
    pub(crate) fn new(arguments: &'a Arguments, shared: *mut u8, worker: usize) -> Self {
        Self { arguments, shared, worker, leaf: 0 }
    }

    /// The [number](crate::backend::native::Worker::number) of the worker that the parameters are for.
    #[inline(always)]
    pub(crate) fn worker(&self) -> usize {
        self.worker
    }

    /// # Safety
    ///
    /// The next argument is a `T`, and the result is only used during the launch.
    #[inline(always)]
    pub unsafe fn value<'v, T>(&mut self) -> &'v T {
        self.leaf += 1;
        // SAFETY: the caller's promise; `Arguments` aligns each value.
        unsafe { &*self.arguments.address(self.leaf - 1).cast() }
    }

    /// # Safety
    ///
    /// The next argument is a view.
    #[inline(always)]
    pub(crate) unsafe fn view<T>(&mut self) -> *mut [T] {
        let is_shared = self.arguments.is_shared(self.leaf);
        // SAFETY: a view is pushed as two words.
        let [address, len] = unsafe { *self.value::<[usize; 2]>() };
        let start = if is_shared {
            self.shared.wrapping_add(address)
        } else {
            std::ptr::with_exposed_provenance_mut(address)
        };
        std::ptr::slice_from_raw_parts_mut(start.cast(), len)
    }
}

pub(crate) fn leaf<T: Value>(passing: Passing) -> ParameterShape {
    ParameterShape::Leaf(Parameter { passing, ty: T::__type() })
}

impl Cursor<'_> {
    /// The shape of what [`Self::value`] reads.
    pub fn by_value<T: Value>() -> ParameterShape {
        leaf::<T>(Passing::Value)
    }
}

/// Makes a `Data` type a parameter, and the argument for it.
#[doc(hidden)]
#[macro_export]
macro_rules! __pass_by_value {
    ([$($generics:tt)*] $ty:ty [$($bounds:tt)*]) => {
        // SAFETY: it reads the value that `Arg` wrote.
        unsafe impl $($generics)* $crate::Param for $ty $($bounds)* {
            fn __shape() -> $crate::__private::ParameterShape {
                $crate::__private::Cursor::by_value::<Self>()
            }

            #[inline(always)]
            unsafe fn __bind(cursor: &mut $crate::__private::Cursor) -> Self {
                // SAFETY: the caller's promise.
                unsafe { *cursor.value() }
            }
        }

        // SAFETY: `Data` borrows nothing.
        unsafe impl $($generics)* $crate::__private::Within<'_> for $ty $($bounds)* {}

        // SAFETY: it writes the value that `Param` reads.
        unsafe impl $($generics)* $crate::Arg<Self> for $ty $($bounds)* {
            fn __push(self, arguments: &mut $crate::__private::Arguments) {
                arguments.value(&self);
            }
        }
    };
}

// SAFETY: it points at the copy that the launch holds.
unsafe impl<T: Data> Param for &T {
    fn __shape() -> ParameterShape {
        leaf::<T>(Passing::Constant)
    }

    #[inline(always)]
    unsafe fn __bind(cursor: &mut Cursor) -> Self {
        // SAFETY: the caller's promise.
        unsafe { cursor.value() }
    }
}

macro_rules! slices {
    ($($element:ty: $bound:ident, $passing:ident;)*) => {$(
        // SAFETY: the element has the layout of `T`, and the stream has checked that nothing else
        // touches the view in a way that this kind of element forbids.
        unsafe impl<T: $bound> Param for &[$element] {
            fn __shape() -> ParameterShape {
                leaf::<T>(Passing::$passing)
            }

            #[inline(always)]
            unsafe fn __bind(cursor: &mut Cursor) -> Self {
                // SAFETY: the caller's promise; the launch keeps the memory alive.
                unsafe { &*cursor.view() }
            }
        }
    )*};
}

slices! {
    T: Data, ReadOnly;
    Scatter<T>: Data, Writable;
    Atomic<T>: AtomicInteger, Writable;
    FastAtomic<T>: Float, Writable;
    Cell<T>: Data, Shared;
}

macro_rules! tuple {
    ($(($field:ident $given:ident $index:tt))*) => {
        // SAFETY: it holds for each field.
        unsafe impl<'a, $($field: Within<'a>),*> Within<'a> for ($($field,)*) {}

        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        // SAFETY: it reads the fields in the order that `Arg` wrote them.
        unsafe impl<$($field: Param),*> Param for ($($field,)*) {
            fn __shape() -> ParameterShape {
                ParameterShape::Group(Self::__type(), vec![$($field::__shape()),*])
            }

            #[inline(always)]
            unsafe fn __bind(cursor: &mut Cursor) -> Self {
                // SAFETY: the caller's promise covers each field.
                unsafe { ($($field::__bind(cursor),)*) }
            }
        }
    };
}
for_each_tuple!(tuple);
