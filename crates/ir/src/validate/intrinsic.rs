//! The signatures of the intrinsics.

use super::body::Validator;
use super::require;
use crate::Scalar::{Bool, F32, F64, I32, I64, U32, U64};
use crate::scope::Checked;
use crate::{DeviceType, Intrinsic, Operand, Scalar};

impl Validator<'_> {
    pub(super) fn intrinsic(&self, op: Intrinsic, args: &[Operand], result: &DeviceType) -> Checked {
        use Intrinsic::*;
        let types = args.iter().map(|&arg| self.read(arg)).collect::<Checked<Vec<_>>>()?;
        let shown = || types.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ");
        require!(fits(op, &types, result), "{op:?} is not `({}) -> {result}`", shown());
        if matches!(op, ThreadPosition | BlockPosition | BlockExtent | GridExtent) {
            require!(
                matches!(args, [Operand::Literal(axis)] if axis.bits < 3),
                "the axis of {op:?} is not 0, 1 or 2"
            );
        }
        Ok(())
    }
}

fn is(ty: &DeviceType, allowed: &[Scalar]) -> bool {
    ty.scalar().is_some_and(|ty| allowed.contains(&ty))
}

fn fits(op: Intrinsic, args: &[DeviceType], result: &DeviceType) -> bool {
    use DeviceType::{Array, Pointer, Scalar as Just, Slice};
    use Intrinsic::*;
    let all_like_result = |count| args.len() == count && args.iter().all(|arg| arg == result);
    // The number behind the first argument, which the given number of others have too.
    let atomic = |others: usize| match args {
        [Pointer(target), values @ ..]
            if values.len() == others && values.iter().all(|it| *it == **target) =>
        {
            Some(&**target).filter(|target| {
                is(target, &[U32, I32, U64, I64]) || (op == AtomicAdd && is(target, &[F32, F64]))
            })
        }
        _ => None,
    };
    match op {
        Sqrt | Abs | Floor | Ceil | Trunc | Round | RoundTiesEven => {
            all_like_result(1) && is(result, &[F32, F64])
        }
        MulAdd => all_like_result(3) && is(result, &[F32, F64]),
        Bitcast => matches!((args, result), ([Just(from)], Just(to))
            if matches!((from, to), (F32, U32) | (U32, F32) | (F64, U64) | (U64, F64))),
        Regroup => {
            let holds = |array: &DeviceType, element: &DeviceType| matches!(array, Array(own, _) if **own == *element);
            matches!((args, result), ([Pointer(from)], Pointer(to)) if holds(from, to) || holds(to, from))
        }
        CountOnes | LeadingZeros => matches!((args, result), ([Just(U32 | U64)], Just(U32))),
        ReverseBits => all_like_result(1) && is(result, &[U32, U64]),
        MulHigh => all_like_result(2) && is(result, &[U64]),

        ThreadPosition | BlockPosition | BlockExtent | GridExtent => all_like_result(1) && is(result, &[U32]),
        WarpSize => args.is_empty() && is(result, &[U32]),

        Load => matches!(args, [Pointer(target)] if **target == *result) && !result.has_pointers(),
        Store => {
            matches!(args, [Pointer(target), value] if **target == *value && !value.has_pointers())
                && result.is_empty()
        }
        WarpScratch => matches!((args, result), ([], Slice(element)) if !element.has_pointers()),

        Barrier | PhaseBegin | PhaseEnd | WarpSync | Fence => args.is_empty() && result.is_empty(),
        BarrierCount => matches!((args, result), ([Just(Bool)], Just(U32))),
        WarpBallot => matches!((args, result), ([Just(Bool)], Just(U64))),
        WarpShuffle => matches!(args, [value, Just(U32)] if value == result) && !result.has_pointers(),

        AtomicLoad | AtomicLoadAcquire => atomic(0) == Some(result),
        AtomicStore | AtomicStoreRelease => atomic(1).is_some() && result.is_empty(),
        AtomicSwap | AtomicAdd | AtomicSub | AtomicMin | AtomicMax | AtomicAnd | AtomicOr | AtomicXor => {
            atomic(1) == Some(result)
        }
        AtomicCompareExchange => atomic(2) == Some(result),
    }
}
