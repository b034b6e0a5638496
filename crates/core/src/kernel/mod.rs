//! What a kernel is written with.

mod atomic;
mod block;
mod block_size;
mod cache;
mod collectives;
mod crew;
pub(crate) mod data;
mod entry;
mod fast_atomic;
mod fields;
mod grid;
pub(crate) mod owned;
pub(crate) mod param;
mod strands;
mod thread;
mod value;
pub(crate) mod variants;
mod vector;
mod views;

use std::cell::Cell;

use isokern_ir::source::Callee;

pub use atomic::{Atomic, AtomicInteger, fence};
pub use block::{Block, Local};
pub use block_size::{BlockSize, Leeway, MAX_BLOCK_SIZE, WARP_SIZE};
pub use cache::prefetch;
pub use crew::Crew;
pub use data::{AnyBits, Data};
pub use entry::Entry;
pub(crate) use entry::KernelName;
pub use fast_atomic::FastAtomic;
pub use fields::Fields;
pub use grid::Grid;
pub use param::Param;
pub use thread::{Stride, Thread};
pub use value::Value;
pub use vector::{Columns, Lanes, Mask, lanes};
pub use views::{Out, Scatter, Segments};

/// Entry point `I` of a kernel. Implement it under [`#[kernel]`](macro@crate::kernel), with either
/// [`thread`](Kernel::thread) or [`block`](Kernel::block).
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no such entry point",
    note = "write `#[kernel] impl Kernel<I> for {Self}`, and launch it as `{Self}[I]`"
)]
pub trait Kernel<const I: u32 = 0>: 'static {
    /// The memory that the threads of a block share. Its contents start unspecified.
    type Shared: Shared;

    /// The parameters as a tuple. `#[kernel]` gathers them from the function.
    type Args<'a>: Param + param::Within<'a>;

    /// The block sizes for which the kernel is correct, the one that it prefers, and which choices of shape it
    /// leaves to the backend.
    const BLOCK: BlockSize = BlockSize::DEFAULT;

    /// Lets a GPU fuse and approximate this kernel's float arithmetic, so that its bits differ between backends.
    const FAST_MATHS: bool = false;

    #[doc(hidden)]
    const __BLOCK_FORM: bool;
    /// The parameters' names.
    #[doc(hidden)]
    const __NAMES: &[&str] = &[];
    /// The doc comments of the `impl` and its function.
    #[doc(hidden)]
    const __DOC: &str = "";

    /// What each thread does.
    fn thread(_: Thread<'_, Self::Shared>, _: Self::Args<'_>) {}

    /// What each block does, as phases over its threads.
    fn block(_: Block<'_, Self::Shared>, _: Self::Args<'_>) {}

    #[doc(hidden)]
    fn __body() -> Callee;
}

/// A type for a block's shared memory: [`Cell`]s and [`Atomic`]s, and arrays, tuples and structs of them.
///
/// # Safety
///
/// Zeros must be a valid value, and it must need no drop. Use `#[derive(Shared)]`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be shared memory",
    note = "use `Cell<T>`, `Atomic<T>`, arrays and tuples of them, or `#[derive(Shared)]`"
)]
pub unsafe trait Shared: Value + 'static {}

// SAFETY: zeros are valid `Data`, and it is `Copy`.
unsafe impl<T: Data> Shared for Cell<T> {}
// SAFETY: it holds an integer.
unsafe impl<T: AtomicInteger> Shared for Atomic<T> {}
// SAFETY: it holds a float.
unsafe impl<T: crate::Float> Shared for FastAtomic<T> {}
// SAFETY: it holds for each element.
unsafe impl<T: Shared, const N: usize> Shared for [T; N] {}

/// Calls a macro with the names and numbers of the fields of each supported tuple.
macro_rules! for_each_tuple {
    ($each:ident) => {
        for_each_tuple!($each [] (A GivenA 0) (B GivenB 1) (C GivenC 2) (D GivenD 3) (E GivenE 4) (F GivenF 5)
            (G GivenG 6) (H GivenH 7) (I GivenI 8) (J GivenJ 9) (K GivenK 10) (L GivenL 11) (M GivenM 12)
            (N GivenN 13) (O GivenO 14) (P GivenP 15));
    };
    ($each:ident [$($done:tt)*]) => {
        $each!($($done)*);
    };
    ($each:ident [$($done:tt)*] $next:tt $($rest:tt)*) => {
        $each!($($done)*);
        for_each_tuple!($each [$($done)* $next] $($rest)*);
    };
}
pub(crate) use for_each_tuple;

macro_rules! shared_tuple {
    ($(($field:ident $given:ident $index:tt))*) => {
        // SAFETY: it holds for each field.
        unsafe impl<$($field: Shared),*> Shared for ($($field,)*) {}
    };
}
for_each_tuple!(shared_tuple);
