//! Operations that each backend supplies.

use serde::{Deserialize, Serialize};

/// An operation that each backend supplies. Arguments are listed in order; `p` is a pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Intrinsic {
    /// The correctly rounded square root.
    Sqrt,
    /// `a * b + c`, rounded once.
    MulAdd,
    /// A float with its sign cleared.
    Abs,
    /// Rounds towards negative infinity.
    Floor,
    /// Rounds towards positive infinity.
    Ceil,
    /// Rounds towards zero.
    Trunc,
    /// Rounds to the nearest integer, and halves away from zero.
    Round,
    /// Rounds to the nearest integer, and halves to even.
    RoundTiesEven,
    /// The same bits as the result's type, between a float and the unsigned integer of its size.
    Bitcast,
    /// `p`: the same address, as that of an array which starts there, or of an array's first element.
    Regroup,
    /// The number of set bits of a `u32` or `u64`, as a `u32`.
    CountOnes,
    /// The number of leading zeros of a `u32` or `u64`, as a `u32`; the width for zero.
    LeadingZeros,
    /// A `u32` or `u64` with its bits reversed.
    ReverseBits,
    /// The high half of the product of two `u64`.
    MulHigh,

    /// The thread's position in its block along the literal axis, as a `u32`.
    ThreadPosition,
    /// The block's position in the grid along the literal axis, as a `u32`.
    BlockPosition,
    /// The threads of a block along the literal axis, as a `u32`.
    BlockExtent,
    /// The blocks of the grid along the literal axis, as a `u32`.
    GridExtent,
    /// The threads of a full warp, as a `u32`. Warps are runs of linear thread indices.
    WarpSize,

    /// `*p`, in memory that other threads can reach.
    Load,
    /// `*p = value`, in memory that other threads can reach.
    Store,
    /// A slice of shared memory with an element for each warp; the same one for each use of a type.
    WarpScratch,

    /// Waits for the whole block, and orders its memory accesses.
    Barrier,
    /// A barrier that returns, as a `u32`, for how many threads the argument is true.
    BarrierCount,
    /// Starts a phase of the block form; a barrier if [`crate::Effects::reads_between_phases`].
    PhaseBegin,
    /// Ends a phase of the block form; a barrier.
    PhaseEnd,
    /// Waits for the whole warp, and orders its memory accesses.
    WarpSync,
    /// A `u64` with a bit for each lane of the warp whose argument is true.
    WarpBallot,
    /// `value, lane`: the value of that `u32` lane, which exists. Any type without pointers.
    WarpShuffle,

    /// `*p`, relaxed.
    AtomicLoad,
    /// `*p`, with acquire order over the device.
    AtomicLoadAcquire,
    /// `*p = value`, relaxed.
    AtomicStore,
    /// `*p = value`, with release order over the device.
    AtomicStoreRelease,
    /// `p, value`: stores the value. This and the following are relaxed and return the old value.
    AtomicSwap,
    /// `p, value`: adds, wrapping. This alone also takes floats.
    AtomicAdd,
    /// `p, value`: subtracts, wrapping.
    AtomicSub,
    /// `p, value`: keeps the smaller.
    AtomicMin,
    /// `p, value`: keeps the larger.
    AtomicMax,
    /// `p, value`: bitwise and.
    AtomicAnd,
    /// `p, value`: bitwise or.
    AtomicOr,
    /// `p, value`: bitwise exclusive or.
    AtomicXor,
    /// `p, current, new`: stores `new` if `*p` is `current`.
    AtomicCompareExchange,
    /// A sequentially consistent fence over the device.
    Fence,
}
