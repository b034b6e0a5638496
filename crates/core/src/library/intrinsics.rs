//! Operations of the IR, for the bodies that only GPUs run.

use isokern_ir::{Constant, Type};

use crate::__private::{Operand, never};
use crate::{Value, device};

/// Stands for any type. Lowering follows the values that really arrive, so one function over `Any`
/// serves them all, without the bounds that Rust would want.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub struct Any;

impl<Op> Operand<Op> for Any {}

impl Value for Any {
    fn __type() -> Type {
        Type::Unknown
    }

    fn __constant(&self) -> Constant {
        never()
    }
}

macro_rules! intrinsics {
    ($($builtin:ident: fn $name:ident $(<$($generic:ident $(: $bound:path)?),*>)? ($($ty:ty),*) $(-> $result:ty)?;)*) => {$(
        #[device(crate = crate)]
        #[builtin($builtin)]
        pub fn $name $(<$($generic $(: $bound)?),*>)? ($(_: $ty),*) $(-> $result)? {
            never()
        }
    )*};
}

intrinsics! {
    Same: fn same<A, B>(A) -> B;
    Same: fn any<A>(A) -> Any;
    Convert: fn convert<A, B: Value>(A) -> B;
    Bitcast: fn bitcast<A, B: Value>(A) -> B;
    InBounds: fn in_bounds<T, I>(&[T], &I) -> bool;
    Advance: fn advance(Any, usize) -> Any;
    Distance: fn distance(Any, Any) -> usize;
    PartialCompare: fn partial_compare<A>(A, A) -> i8;
    Compare: fn compare<A>(A, A) -> i8;
    IntoIter: fn into_iter<A>(A) -> Any;
    Next: fn next(&mut Any) -> Option<Any>;
    NextBack: fn next_back(&mut Any) -> Option<Any>;
    Remaining: fn remaining(&Any) -> usize;
    Nth: fn nth_or<F>(&mut Any, usize, F) -> Option<Any>;
    NthBack: fn nth_back_or<F>(&mut Any, usize, F) -> Option<Any>;
    Reach: fn reach_or<F>(&Any, F) -> super::walk::Reach;
    ItemAt: fn item_at_or<F>(&mut Any, usize, F) -> Any;
    Invoke: fn invoke<A, R>(&mut Any, A) -> R;
    Invoke: fn call<R>(&mut Any) -> R;
    ArrayFromFn: fn array_from_fn<F>(usize, F) -> Any;
    Element: fn element<T>(&[T], usize) -> &T;
    AsArrays: fn as_arrays<T, A>(&[T], usize, usize) -> &[A];
    AsElements: fn as_elements<A, T>(&[A], usize) -> &[T];
    CountOnes: fn count_ones<T>(T) -> u32;
    LeadingZeros: fn leading_zeros<T>(T) -> u32;
    ReverseBits: fn reverse_bits<T>(T) -> T;
    MulHigh: fn mul_high(u64, u64) -> u64;
    ThreadPosition: fn thread_position(u32) -> u32;
    BlockPosition: fn block_position(u32) -> u32;
    BlockExtent: fn block_extent(u32) -> u32;
    GridExtent: fn grid_extent(u32) -> u32;
    WarpSize: fn warp_size() -> u32;
    WarpScratch: fn warp_scratch<T: Value>() -> &'static [T];
    Barrier: fn barrier();
    BarrierCount: fn barrier_count(bool) -> u32;
    PhaseBegin: fn phase_begin();
    PhaseEnd: fn phase_end();
    WarpSync: fn warp_sync();
    WarpBallot: fn warp_ballot(bool) -> u64;
    WarpShuffle: fn warp_shuffle<T>(T, u32) -> T;
    AtomicCompareExchange: fn compare_exchange<A, T>(&A, T, T) -> T;
}
