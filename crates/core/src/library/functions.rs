//! Free functions of `mem`, `cmp`, `array` and `hint`.

use super::intrinsics::array_from_fn;
use crate::__private::Standard;
use crate::{Value, device};

#[device(crate = crate)]
#[on_gpu({ let old = *a; *a = *b; *b = old; })]
pub fn swap<T>(a: &mut T, b: &mut T) {
    std::mem::swap(a, b);
}

#[device(crate = crate)]
#[on_gpu({ let old = *place; *place = value; old })]
pub fn replace<T>(place: &mut T, value: T) -> T {
    std::mem::replace(place, value)
}

#[device(crate = crate)]
pub fn take<T: Default + Value>(place: &mut T) -> T {
    replace(place, T::default())
}

#[device(crate = crate)]
pub fn min<T: Ord>(a: T, b: T) -> T {
    a.min(b)
}

#[device(crate = crate)]
pub fn max<T: Ord>(a: T, b: T) -> T {
    a.max(b)
}

#[device(crate = crate)]
#[on_gpu(array_from_fn(N, make))]
pub fn from_fn<T, const N: usize, F: FnMut(usize) -> T>(make: F) -> [T; N] {
    std::array::from_fn(make)
}

#[device(crate = crate)]
#[on_gpu(const { std::mem::size_of::<T>() })]
pub fn size_of<T>() -> usize {
    std::mem::size_of::<T>()
}

#[device(crate = crate)]
#[on_gpu(const { std::mem::align_of::<T>() })]
pub fn align_of<T>() -> usize {
    std::mem::align_of::<T>()
}

#[device(crate = crate)]
#[on_gpu(value)]
pub fn black_box<T>(value: T) -> T {
    std::hint::black_box(value)
}

macro_rules! standard {
    ($($function:ident)*) => { $(impl $function { pub const __ORIGIN: Standard = Standard; })* };
}
standard!(swap replace take min max from_fn size_of align_of black_box);
