//! Inputs that tend to break kernels.

use std::fmt::Debug;

use isokern::{Data, Entry, Grid, MAX_BLOCK_SIZE};
use isokern_ir::{Literal, Scalar, Type};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::{NewTree, Union};
use proptest::test_runner::TestRunner;

/// The longest of [`buffers`]: just past the largest block.
const USUAL_LENGTH: usize = MAX_BLOCK_SIZE + 1;

/// Lengths up to `max`: often 0, 1, or within one of a power of two, as warps, blocks and tiles are.
pub fn lengths(max: usize) -> impl Strategy<Value = usize> {
    let edges = (0..=max.max(1).ilog2()).flat_map(|power| [(1 << power) - 1, 1 << power, (1 << power) + 1]);
    let edges: Vec<usize> = edges.filter(|&len| len <= max).collect();
    prop_oneof![1 => 0..=max.min(1), 4 => select(edges), 3 => 0..=max]
}

/// Buffers of up to 1,025 elements, with the [`lengths`] that matter.
pub fn buffers<S: Strategy>(element: S) -> impl Strategy<Value = Vec<S::Value>> {
    buffers_up_to(USUAL_LENGTH, element)
}

/// Buffers of up to `max` elements, with the [`lengths`] that matter. They shrink by losing elements.
pub fn buffers_up_to<S: Strategy>(max: usize, element: S) -> impl Strategy<Value = Vec<S::Value>> {
    let element = std::sync::Arc::new(element);
    // Cutting off the end and then the start takes few tries, so it comes before shrinking any element.
    lengths(max).prop_ind_flat_map(move |len| {
        (Shrinking(len), Shrinking(len), proptest::collection::vec(element.clone(), len)).prop_map(
            |(first, last, mut elements)| {
                elements.truncate(first);
                elements.split_off(first.saturating_sub(last))
            },
        )
    })
}

/// Always this number at first, and then smaller ones.
#[derive(Debug)]
struct Shrinking(usize);

impl Strategy for Shrinking {
    type Tree = proptest::num::usize::BinarySearch;
    type Value = usize;

    fn new_tree(&self, _: &mut TestRunner) -> NewTree<Self> {
        Ok(Self::Tree::new(self.0))
    }
}

/// Any value of a `Data` type, such as `f32` or your own struct, with each field often at an extreme.
///
/// Floats are zeros of both signs, subnormals, infinities, NaN, values at which rounding or a cast changes,
/// everyday numbers, or any bits. Everything shrinks towards zero.
pub fn awkward<T: Data + Debug>() -> impl Strategy<Value = T> {
    values(|_| true)
}

/// As [`awkward`], but with no infinity and no NaN.
pub fn finite<T: Data + Debug>() -> impl Strategy<Value = T> {
    values(f64::is_finite)
}

fn values<T: Data + Debug>(keep: fn(f64) -> bool) -> impl Strategy<Value = T> {
    let mut parts = Vec::new();
    collect_parts(&T::__type(), 0, keep, &mut parts);
    parts.prop_map(|parts| {
        // SAFETY: zeros are valid `Data`, and so is any mix of valid primitive fields. Each part is a valid value
        // of the field at its offset.
        unsafe {
            let mut value = std::mem::MaybeUninit::<T>::zeroed();
            for (offset, Literal { ty, bits }) in parts.into_iter().flatten() {
                value.as_mut_ptr().cast::<u8>().add(offset).copy_from(bits.to_le_bytes().as_ptr(), ty.size());
            }
            value.assume_init()
        }
    })
}

/// Adds a strategy for each primitive field or enum, with its offset. Gives the type's size.
fn collect_parts(
    ty: &Type,
    offset: usize,
    keep: fn(f64) -> bool,
    parts: &mut Vec<BoxedStrategy<Vec<(usize, Literal)>>>,
) -> usize {
    let mut add = |ty: Scalar, bits: BoxedStrategy<u64>| {
        parts.push(bits.prop_map(move |bits| vec![(offset, Literal::new(ty, bits))]).boxed());
        ty.size()
    };
    match ty {
        Type::Scalar(ty) => add(*ty, scalar_bits(*ty, keep)),
        Type::Record(record) if let (Some(_), Some(layout)) = (record.tag, &record.layout) => {
            let mut offsets = layout.offsets.iter();
            let variants = record.variants.iter().map(|variant| {
                let tag = Literal::new(Scalar::U8, variant.tag as u64);
                let mut own = vec![Just(vec![(offset, tag)]).boxed()];
                for (field, start) in variant.fields.iter().zip(&mut offsets) {
                    collect_parts(&field.ty, offset + start, keep, &mut own);
                }
                own.prop_map(|own| own.concat())
            });
            parts.push(Union::new(variants).boxed());
            layout.size
        }
        Type::Record(record) if let Some(tag) = record.tag => add(
            tag,
            select(record.variants.iter().map(|variant| variant.tag as u64).collect::<Vec<_>>()).boxed(),
        ),
        Type::Record(record) if let Some(layout) = &record.layout => {
            for (ty, start) in record.field_types().zip(&layout.offsets) {
                collect_parts(ty, offset + start, keep, parts);
            }
            layout.size
        }
        Type::Array(element, len) => {
            (0..*len).fold(0, |at, _| at + collect_parts(element, offset + at, keep, parts))
        }
        _ => unreachable!("`Data` has only parts with a layout"),
    }
}

fn scalar_bits(ty: Scalar, keep: fn(f64) -> bool) -> BoxedStrategy<u64> {
    macro_rules! float_bits {
        ($float:ident, $bits:ident) => {{
            let whole = 2.0 / $float::EPSILON;
            let sizes = [
                0.0,
                1.0,
                0.5,
                1.5,
                2.5,
                $float::EPSILON,
                (1.0 as $float).next_up(),
                whole,
                whole / 2.0 - 0.5,
            ]
            .into_iter()
            .chain([31, 32, 63, 64].map(|power| (1u128 << power) as $float))
            .chain([$float::from_bits(1), $float::MIN_POSITIVE.next_down(), $float::MIN_POSITIVE])
            .chain([$float::MAX, $float::INFINITY, $float::NAN]);
            let special: Vec<$float> = sizes.flat_map(|size| [size, -size]).collect();
            let everyday = (-1_000_000..=1_000_000).prop_map(|n| n as $float / 1000.0);
            prop_oneof![select(special), everyday, any::<$bits>().prop_map($float::from_bits)]
                .prop_map(move |x| if keep(x.into()) { u64::from(x.to_bits()) } else { 0 })
                .boxed()
        }};
    }
    let top = 1u64 << (ty.bits() - 1);
    match ty {
        Scalar::Bool => (0..=1u64).boxed(),
        Scalar::F32 => float_bits!(f32, u32),
        Scalar::F64 => float_bits!(f64, u64),
        _ => {
            let extremes = select(vec![0, 1, top - 1, top, top + 1, u64::MAX - 1, u64::MAX]);
            prop_oneof![0..100u64, extremes, 0..=u64::MAX >> (64 - ty.bits())].boxed()
        }
    }
}

/// The shapes of a block that a kernel declares itself correct for, often near a multiple of a warp.
pub fn blocks(kernel: Entry) -> impl Strategy<Value = [usize; 3]> {
    let sizes = [1, 2, 3, 7, 16, 31, 32, 33, 63, 64, 65, 96, 128, 255, 256, 512, 1000, MAX_BLOCK_SIZE];
    let declared = kernel.block_size();
    let shapes = sizes.map(|size| [size, 1, 1]).into_iter().chain([[4, 8, 1], [5, 3, 2]]);
    select(
        shapes.filter(|&dims| declared.allows(dims)).chain([declared.preferred_dims()]).collect::<Vec<_>>(),
    )
}

/// Launch shapes for a kernel that strides over its work: automatic ones, and small grids of up to three
/// dimensions with any of its [`blocks`].
pub fn grids(kernel: Entry) -> impl Strategy<Value = Grid> {
    let explicit =
        (prop_oneof![(1..=5usize).prop_map(|x| [x, 1, 1]), [1..=3usize, 1..=2, 1..=2]], blocks(kernel));
    prop_oneof![1 => Just(Grid::auto()), 4 => explicit.prop_map(|(blocks, threads)| Grid::new(blocks, threads))]
}
