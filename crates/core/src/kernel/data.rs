//! The types that buffers hold.

use std::marker::PhantomData;
use std::mem::{MaybeUninit, transmute_copy};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use super::param::Within;
use super::{Param, Value, for_each_tuple};
use crate::Arg;

/// A type that can be stored in buffers and passed to kernels by value.
///
/// # Safety
///
/// Zeros must be a valid value, and so must any mix of the primitive fields and tags of valid values.
/// Use `#[derive(Data)]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be stored on a device",
    note = "derive `Data` for it; numbers, `bool`, and arrays and tuples of `Data` already are"
)]
pub unsafe trait Data:
    Value + Param + for<'a> Within<'a> + Arg<Self> + Copy + Send + Sync + 'static
{
    /// Reads each primitive field as a relaxed atomic, which never touches padding.
    ///
    /// # Safety
    ///
    /// The pointer is valid and aligned, and only `__store` writes there meanwhile.
    #[doc(hidden)]
    unsafe fn __load(from: *const Self) -> Self;

    /// Writes each primitive field as a relaxed atomic.
    ///
    /// # Safety
    ///
    /// The pointer is valid and aligned, and only `__load` and `__store` touch it meanwhile.
    #[doc(hidden)]
    unsafe fn __store(to: *mut Self, value: Self);
}

/// [`Data`] of which every pattern of bits is a value: numbers, and arrays, tuples and structs of them. Only these can be
/// the fields of an `Option` or enum in a buffer or parameter.
///
/// # Safety
///
/// That must be true. `#[derive(Data)]` implements this where it is.
#[diagnostic::on_unimplemented(
    message = "an `Option` or enum that holds `{Self}` cannot be stored on a device",
    note = "its fields must be numbers, or arrays, tuples and structs of them; use a `u8` for a `bool`, or more variants"
)]
pub unsafe trait AnyBits: Data {}

/// `Data::__load` for a type that is one integer.
///
/// # Safety
///
/// As for `Data::__load`, and the type has no padding and the size and alignment of an integer.
#[inline(always)]
pub unsafe fn load_whole<T: Copy>(from: *const T) -> T {
    let from = from.cast_mut();
    // SAFETY: the caller's promise; the atomic has the type's size.
    unsafe {
        match size_of::<T>() {
            1 => transmute_copy(&AtomicU8::from_ptr(from.cast()).load(Relaxed)),
            2 => transmute_copy(&AtomicU16::from_ptr(from.cast()).load(Relaxed)),
            4 => transmute_copy(&AtomicU32::from_ptr(from.cast()).load(Relaxed)),
            _ => transmute_copy(&AtomicU64::from_ptr(from.cast()).load(Relaxed)),
        }
    }
}

/// `Data::__store` for a type that is one integer.
///
/// # Safety
///
/// As for `Data::__store`, and the type has no padding and the size and alignment of an integer.
#[inline(always)]
pub unsafe fn store_whole<T: Copy>(to: *mut T, value: T) {
    // SAFETY: the caller's promise; the atomic has the type's size.
    unsafe {
        match size_of::<T>() {
            1 => AtomicU8::from_ptr(to.cast()).store(transmute_copy(&value), Relaxed),
            2 => AtomicU16::from_ptr(to.cast()).store(transmute_copy(&value), Relaxed),
            4 => AtomicU32::from_ptr(to.cast()).store(transmute_copy(&value), Relaxed),
            _ => AtomicU64::from_ptr(to.cast()).store(transmute_copy(&value), Relaxed),
        }
    }
}

macro_rules! primitives {
    ($($ty:ty)*) => {$(
        // SAFETY: zero is valid, and the value is moved whole.
        unsafe impl Data for $ty {
            #[inline(always)]
            unsafe fn __load(from: *const Self) -> Self {
                // SAFETY: the caller's promise, and this is a primitive.
                unsafe { load_whole(from) }
            }

            #[inline(always)]
            unsafe fn __store(to: *mut Self, value: Self) {
                // SAFETY: the caller's promise, and this is a primitive.
                unsafe { store_whole(to, value) }
            }
        }
        crate::__pass_by_value!([] $ty []);
    )*};
}
primitives!(bool u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32 f64);

macro_rules! numbers {
    ($($ty:ty)*) => {$(
        // SAFETY: it is a number.
        unsafe impl AnyBits for $ty {}
    )*};
}
numbers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32 f64);

// SAFETY: it has no bits.
unsafe impl<T: Send + Sync + 'static> Data for PhantomData<T> {
    unsafe fn __load(_: *const Self) -> Self {
        Self
    }

    unsafe fn __store(_: *mut Self, _: Self) {}
}
crate::__pass_by_value!([<T: Send + Sync + 'static>] PhantomData<T> []);

// SAFETY: as above.
unsafe impl<T: Send + Sync + 'static> AnyBits for PhantomData<T> {}
// SAFETY: it holds for each element.
unsafe impl<T: AnyBits, const N: usize> AnyBits for [T; N] {}

// SAFETY: it holds for each element.
unsafe impl<T: Data, const N: usize> Data for [T; N] {
    #[inline(always)]
    unsafe fn __load(from: *const Self) -> Self {
        let mut array = MaybeUninit::<Self>::uninit();
        // SAFETY: the caller's promise covers each element, and the loop writes them all.
        unsafe {
            for index in 0..N {
                array.as_mut_ptr().cast::<T>().add(index).write(T::__load(from.cast::<T>().add(index)));
            }
            array.assume_init()
        }
    }

    #[inline(always)]
    unsafe fn __store(to: *mut Self, value: Self) {
        for (index, &element) in value.iter().enumerate() {
            // SAFETY: the caller's promise covers each element.
            unsafe { T::__store(to.cast::<T>().add(index), element) }
        }
    }
}
crate::__pass_by_value!([<T: Data, const N: usize>] [T; N] []);

macro_rules! tuple {
    ($(($field:ident $given:ident $index:tt))*) => {
        // SAFETY: it holds for each field.
        unsafe impl<$($field: AnyBits),*> AnyBits for ($($field,)*) {}

        #[allow(unused_variables, unused_unsafe, clippy::unused_unit)]
        // SAFETY: it holds for each field.
        unsafe impl<$($field: Data),*> Data for ($($field,)*) {
            #[inline(always)]
            unsafe fn __load(from: *const Self) -> Self {
                // SAFETY: the caller's promise covers each field.
                unsafe { ($($field::__load(&raw const (*from).$index),)*) }
            }

            #[inline(always)]
            unsafe fn __store(to: *mut Self, value: Self) {
                // SAFETY: the caller's promise covers each field.
                unsafe { $($field::__store(&raw mut (*to).$index, value.$index);)* }
            }
        }
    };
}
for_each_tuple!(tuple);
