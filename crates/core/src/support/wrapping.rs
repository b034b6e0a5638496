//! Integer operators with one meaning in every build.
//!
//! Stable Rust cannot specialise generic code for integers, so these compare type identities, which the
//! optimiser folds away. Each hands its operands back if they are not integers.

use std::mem::transmute_copy;

use super::{fail, op, show};

#[inline(always)]
pub fn same<A, B>() -> bool {
    (const { size_of::<A>() == size_of::<B>() }) && typeid::of::<A>() == typeid::of::<B>()
}

/// The value, if it is a `T` behind up to three references.
#[inline(always)]
pub(super) fn read<V, T: Copy>(value: &V) -> Option<T> {
    // SAFETY: each copy is between two types that differ at most in lifetimes, and the references that
    // it makes are read at once.
    unsafe {
        if same::<V, T>() {
            Some(transmute_copy(value))
        } else if const { size_of::<V>() != size_of::<&T>() } {
            None
        } else if same::<V, &T>() {
            Some(*transmute_copy::<V, &T>(value))
        } else if same::<V, &&T>() || same::<V, &&mut T>() {
            Some(**transmute_copy::<V, &&T>(value))
        } else {
            same::<V, &&&T>().then(|| ***transmute_copy::<V, &&&T>(value))
        }
    }
}

/// `value` as the `O` that it is.
#[inline(always)]
fn exactly<T: Copy, O>(value: T) -> Option<O> {
    // SAFETY: the two types are the same integer.
    same::<O, T>().then(|| unsafe { transmute_copy(&value) })
}

/// Runs the body with `$ty` as each integer that has the size of `$like`.
macro_rules! each_integer {
    ($ty:ident like $like:ty, $body:block) => {
        // The commonest come first, as an unoptimised build really tries each in turn.
        each_integer!($ty like $like, $body, usize u32 u64 i32 i64 u8 u16 i8 i16 isize)
    };
    ($ty:ident like $like:ty, $body:block, $($integer:ty)*) => {$(
        if const { size_of::<$like>() == size_of::<$integer>() || size_of::<$like>() == size_of::<&u8>() } {
            type $ty = $integer;
            $body
        }
    )*};
}

/// An arithmetic operator.
pub trait Wrapping {
    /// Its result as an `O`, if both sides are integers.
    #[track_caller]
    fn apply<L, R, O>(left: &L, right: &R) -> Option<O>;
}

macro_rules! wrapping {
    ($($name:ident($left:ident, $right:ident: $read:expr) $result:expr;)*) => {$(
        impl Wrapping for op::$name {
            #[inline]
            fn apply<L, R, O>(left: &L, right: &R) -> Option<O> {
                each_integer!(T like O, {
                    if same::<O, T>()
                        && let Some($left) = read::<L, T>(left)
                        && let Some($right) = $read(right)
                    {
                        return exactly::<T, O>($result);
                    }
                });
                None
            }
        }
    )*};
}

wrapping! {
    Add(a, b: read::<R, T>) a.wrapping_add(b);
    Sub(a, b: read::<R, T>) a.wrapping_sub(b);
    Mul(a, b: read::<R, T>) a.wrapping_mul(b);
    Div(a, b: read::<R, T>) match a.checked_div(b) { Some(value) => value, None => bad_division(a, b == 0) };
    Rem(a, b: read::<R, T>) match a.checked_rem(b) { Some(value) => value, None => bad_division(a, b == 0) };
    Shl(a, b: count) a.wrapping_shl(b);
    Shr(a, b: count) a.wrapping_shr(b);
}

/// The low bits of a shift's count, of whichever integer type it is.
#[inline]
#[allow(clippy::unnecessary_cast)]
fn count<R>(right: &R) -> Option<u32> {
    each_integer!(T like R, {
        if let Some(count) = read::<R, T>(right) {
            return Some(count as u32);
        }
    });
    None
}

#[cold]
#[track_caller]
fn bad_division<T>(dividend: T, by_zero: bool) -> ! {
    fail(
        &["attempt to divide ", if by_zero { " by zero" } else { " by -1, which overflows" }],
        &[show(&dividend)],
    )
}

#[inline]
#[track_caller]
pub fn binary<W: Wrapping, L, R, O>(_: W, left: L, right: R) -> Result<O, (L, R)> {
    W::apply(&left, &right).ok_or((left, right))
}

#[inline]
#[track_caller]
pub fn update<W: Wrapping, L, R>(_: W, left: &mut L, right: R) -> Result<(), R> {
    W::apply(&*left, &right).map(|value| *left = value).ok_or(right)
}

#[inline]
pub fn neg<V, O>(value: V) -> Result<O, V> {
    each_integer!(T like O, {
        if let Some(negated) = read::<V, T>(&value).and_then(|value| exactly(value.wrapping_neg())) {
            return Ok(negated);
        }
    });
    Err(value)
}
