//! Operators for reductions and scans.

use isokern::prelude::*;

/// An associative way to combine values. It need not be commutative, and rounding errors do no harm: the
/// grouping depends only on an item's position and size.
///
/// ```
/// use isokern::prelude::*;
/// use isokern_primitives::Operator;
///
/// /// Composes the maps x ↦ ax + b, given as (a, b).
/// struct Compose;
///
/// #[device]
/// impl Operator<(f32, f32)> for Compose {
///     fn identity() -> (f32, f32) {
///         (1.0, 0.0)
///     }
///
///     fn combine(earlier: (f32, f32), later: (f32, f32)) -> (f32, f32) {
///         (later.0 * earlier.0, later.0.mul_add(earlier.1, later.1))
///     }
/// }
/// assert_eq!(Compose::combine((2.0, 1.0), (3.0, 0.0)), (6.0, 3.0));
/// ```
#[device]
pub trait Operator<T: Data>: 'static {
    /// Whether every order and grouping of the items gives the same bits, as with a sum of integers. Long
    /// inputs are then faster. If this is untrue, results depend on the device.
    const IGNORES_ORDER: bool = false;

    /// The value that changes nothing when combined with another, and the result for no items.
    fn identity() -> T;

    /// Combines what stands for a range of items with what stands for the next.
    fn combine(earlier: T, later: T) -> T;

    /// Whether the next two undo each other, so that a value and its flag can be published in one atomic.
    #[doc(hidden)]
    const FITS_WORD: bool = false;

    #[doc(hidden)]
    fn to_word(_value: T) -> u32 {
        0
    }

    #[doc(hidden)]
    fn from_word(_word: u32) -> T {
        Self::identity()
    }
}

/// Addition, which wraps for integers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sum;

/// The least value. NaNs are ignored; with no other items it is the type's maximum, or infinity.
#[derive(Clone, Copy, Debug, Default)]
pub struct Min;

/// The greatest value. NaNs are ignored; with no other items it is the type's minimum, or minus infinity.
#[derive(Clone, Copy, Debug, Default)]
pub struct Max;

macro_rules! operator {
    ($operator:ident, $number:ident, $exact:literal, $identity:expr, |$earlier:ident, $later:ident| $combined:expr) => {
        #[device]
        impl Operator<$number> for $operator {
            const IGNORES_ORDER: bool = $exact;
            const FITS_WORD: bool = $exact && size_of::<$number>() <= size_of::<u32>();

            fn identity() -> $number {
                $identity
            }

            fn combine($earlier: $number, $later: $number) -> $number {
                $combined
            }

            fn to_word(value: $number) -> u32 {
                value as u32
            }

            fn from_word(word: u32) -> $number {
                word as $number
            }
        }
    };
}

macro_rules! operators {
    ($zero:literal, $exact:literal, $least:ident, $greatest:ident: $($number:ident)*) => {$(
        operator!(Sum, $number, $exact, $zero, |earlier, later| earlier + later);
        operator!(Min, $number, $exact, $number::$greatest, |earlier, later| earlier.min(later));
        operator!(Max, $number, $exact, $number::$least, |earlier, later| earlier.max(later));
    )*};
}

operators!(0, true, MIN, MAX: u8 u16 u32 u64 usize i8 i16 i32 i64 isize);
operators!(0.0, false, NEG_INFINITY, INFINITY: f32 f64);
