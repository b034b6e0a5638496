//! Operations on scalars, which are the low bits of a `u64`.

pub use isokern_ir::arithmetic::*;
use isokern_ir::{BinaryOp, Intrinsic, Scalar};

/// What an atomic operation leaves in memory, if it writes.
pub fn atomic(op: Intrinsic, ty: Scalar, old: u64, [a, b]: [u64; 2]) -> Option<u64> {
    use Intrinsic::*;
    let apply = |op| binary(op, ty, old, a);
    Some(match op {
        AtomicStore | AtomicStoreRelease | AtomicSwap => a,
        AtomicAdd => apply(BinaryOp::Add),
        AtomicSub => apply(BinaryOp::Sub),
        AtomicMin if apply(BinaryOp::Gt) == 1 => a,
        AtomicMax if apply(BinaryOp::Lt) == 1 => a,
        AtomicMin | AtomicMax => old,
        AtomicAnd => old & a,
        AtomicOr => old | a,
        AtomicXor => old ^ a,
        AtomicCompareExchange if apply(BinaryOp::Eq) == 1 => b,
        _ => return None,
    })
}
