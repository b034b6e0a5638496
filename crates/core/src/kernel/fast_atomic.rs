//! The hardware's atomic addition of floats.

use std::cell::UnsafeCell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use isokern_ir::Type;

use super::Value;
use crate::{Float, device};

/// An `f32` or `f64` that threads add to with rounding, so that its bits depend on their order.
///
/// Only a kernel that declares [`FAST_MATHS`](crate::Kernel::FAST_MATHS) may add to one. [`Tallies`](crate::Tallies)
/// give the same bits everywhere.
#[repr(transparent)]
pub struct FastAtomic<T>(UnsafeCell<T>);

impl<T: Value> Value for FastAtomic<T> {
    fn __type() -> Type {
        T::__type()
    }
}

#[device(crate = crate)]
impl<T: Float> FastAtomic<T> {
    /// Adds, and returns the old value.
    #[builtin(AtomicAdd)]
    pub fn add(&self, value: T) -> T {
        let value = value.to_f64();
        // SAFETY: the float has the size and alignment of that atomic, and the launch reaches it only as one.
        unsafe {
            if size_of::<T>() == size_of::<f32>() {
                let add = |bits| (f32::from_bits(bits) + value as f32).to_bits();
                T::of(
                    f32::from_bits(AtomicU32::from_ptr(self.0.get().cast()).update(Relaxed, Relaxed, add))
                        .into(),
                )
            } else {
                let add = |bits| (f64::from_bits(bits) + value).to_bits();
                T::of(f64::from_bits(AtomicU64::from_ptr(self.0.get().cast()).update(Relaxed, Relaxed, add)))
            }
        }
    }

    /// Its value. A barrier must lie between this and other threads' additions.
    #[builtin(Load)]
    pub fn get(&self) -> T {
        // SAFETY: the launch reaches it only as an atomic of its size.
        unsafe { T::__load(self.0.get()) }
    }

    /// Changes its value. A barrier must lie between this and other threads' additions.
    #[builtin(Store)]
    pub fn set(&self, value: T) {
        // SAFETY: the launch reaches it only as an atomic of its size.
        unsafe { T::__store(self.0.get(), value) }
    }
}
