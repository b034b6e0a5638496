//! Atomic integers in buffers and shared memory.

use std::cell::UnsafeCell;
use std::sync::atomic::Ordering::{self, Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicI32, AtomicI64, AtomicU32, AtomicU64};

use isokern_ir::Type;

use super::{Data, Value};
use crate::backend::native::{give_way, leave_if_failed};
use crate::device;
use crate::library::intrinsics::compare_exchange;

/// An integer that threads change together. Operations are relaxed unless they say otherwise.
#[repr(transparent)]
pub struct Atomic<T>(UnsafeCell<T>);

/// `u32`, `i32`, `u64` or `i64`.
#[diagnostic::on_unimplemented(message = "atomics hold `u32`, `i32`, `u64` or `i64`, not `{Self}`")]
pub trait AtomicInteger: Data + Ord + sealed::Native {}

mod sealed {
    use super::{Atomic, Ordering};

    pub enum Update {
        Swap,
        Add,
        Sub,
        Min,
        Max,
        And,
        Or,
        Xor,
    }

    pub trait Native: Sized {
        fn load(atomic: &Atomic<Self>, order: Ordering) -> Self;
        fn store(atomic: &Atomic<Self>, value: Self, order: Ordering);
        fn update(atomic: &Atomic<Self>, how: Update, value: Self) -> Self;
        fn exchange(atomic: &Atomic<Self>, current: Self, new: Self) -> Result<Self, Self>;
    }
}
use sealed::Update;

macro_rules! integers {
    ($($ty:ident $native:ident),*) => {$(
        impl AtomicInteger for $ty {}

        impl Atomic<$ty> {
            #[inline(always)]
            pub(crate) fn native(&self) -> &$native {
                // SAFETY: it is aligned, and during the launch it is only reached as an atomic.
                unsafe { $native::from_ptr(self.0.get()) }
            }
        }

        impl sealed::Native for $ty {
            #[inline(always)]
            fn load(atomic: &Atomic<Self>, order: Ordering) -> Self {
                leave_if_failed();
                atomic.native().load(order)
            }

            #[inline(always)]
            fn store(atomic: &Atomic<Self>, value: Self, order: Ordering) {
                atomic.native().store(value, order);
            }

            #[inline(always)]
            fn update(atomic: &Atomic<Self>, how: Update, value: Self) -> Self {
                leave_if_failed();
                let native = atomic.native();
                match how {
                    Update::Swap => native.swap(value, Relaxed),
                    Update::Add => native.fetch_add(value, Relaxed),
                    Update::Sub => native.fetch_sub(value, Relaxed),
                    Update::Min => native.fetch_min(value, Relaxed),
                    Update::Max => native.fetch_max(value, Relaxed),
                    Update::And => native.fetch_and(value, Relaxed),
                    Update::Or => native.fetch_or(value, Relaxed),
                    Update::Xor => native.fetch_xor(value, Relaxed),
                }
            }

            #[inline(always)]
            fn exchange(atomic: &Atomic<Self>, current: Self, new: Self) -> Result<Self, Self> {
                leave_if_failed();
                atomic.native().compare_exchange(current, new, Relaxed, Relaxed)
            }
        }
    )*};
}
integers!(u32 AtomicU32, i32 AtomicI32, u64 AtomicU64, i64 AtomicI64);

impl<T: Value> Value for Atomic<T> {
    fn __type() -> Type {
        T::__type()
    }
}

macro_rules! updates {
    ($($(#[$doc:meta])* $name:ident $builtin:ident $how:ident;)*) => {
        #[device(crate = crate)]
        impl<T: AtomicInteger> Atomic<T> {$(
            $(#[$doc])*
            #[builtin($builtin)]
            pub fn $name(&self, value: T) -> T {
                T::update(self, Update::$how, value)
            }
        )*}
    };
}

updates! {
    /// Stores the value, and returns the old one.
    swap AtomicSwap Swap;
    /// Adds, wrapping, and returns the old value.
    add AtomicAdd Add;
    /// Subtracts, wrapping, and returns the old value.
    sub AtomicSub Sub;
    /// Keeps the smaller, and returns the old value.
    min AtomicMin Min;
    /// Keeps the larger, and returns the old value.
    max AtomicMax Max;
    /// Applies a bitwise and, and returns the old value.
    and AtomicAnd And;
    /// Applies a bitwise or, and returns the old value.
    or AtomicOr Or;
    /// Applies a bitwise exclusive or, and returns the old value.
    xor AtomicXor Xor;
}

#[device(crate = crate)]
impl<T: AtomicInteger> Atomic<T> {
    /// Its value.
    #[builtin(AtomicLoad)]
    pub fn get(&self) -> T {
        T::load(self, Relaxed)
    }

    /// Changes its value.
    #[builtin(AtomicStore)]
    pub fn set(&self, value: T) {
        T::store(self, value, Relaxed);
    }

    /// Its value. What was written before the [`store_release`](Self::store_release) of that value can
    /// be read afterwards. Use this to wait for another block.
    #[builtin(AtomicLoadAcquire)]
    pub fn load_acquire(&self) -> T {
        give_way();
        T::load(self, Acquire)
    }

    /// Changes its value, after this thread's earlier writes.
    #[builtin(AtomicStoreRelease)]
    pub fn store_release(&self, value: T) {
        T::store(self, value, Release);
    }

    /// Stores `new` if the value is `current`. Either way the result holds the old value.
    #[on_gpu({
        let old = compare_exchange(self, current, new);
        if old == current { Ok(old) } else { Err::<T, T>(old) }
    })]
    pub fn compare_exchange(&self, current: T, new: T) -> Result<T, T> {
        T::exchange(self, current, new)
    }
}

/// Orders this thread's earlier memory accesses before its later ones, as the whole device sees them.
#[device(crate = crate)]
#[builtin(Fence)]
pub fn fence() {
    std::sync::atomic::fence(SeqCst);
}
