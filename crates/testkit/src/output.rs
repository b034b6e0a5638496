//! What can be compared, and where two such values first differ.

use isokern::Value;
use isokern_ir::{Constant, Literal, Scalar, Type};

pub struct Difference {
    /// The way to it, such as `[3].charge`.
    pub path: String,
    pub found: String,
    pub expected: String,
}

impl Difference {
    fn new(found: impl ToString, expected: impl ToString) -> Self {
        Self { path: String::new(), found: found.to_string(), expected: expected.to_string() }
    }

    fn under(self, step: std::fmt::Arguments) -> Self {
        Self { path: format!("{step}{}", self.path), ..self }
    }
}

/// What a compared closure can return: a number, a `Vec` of `Data`, or a tuple of up to eight of these.
///
/// Floats are compared by their bits, so `-0.0` is not `0.0`. All NaNs are alike, as their bits are unspecified.
pub trait Output {
    #[doc(hidden)]
    fn __difference(&self, expected: &Self, ulps: u64) -> Option<Difference>;
}

impl<T: Value> Output for Vec<T> {
    fn __difference(&self, expected: &Self, ulps: u64) -> Option<Difference> {
        if self.len() != expected.len() {
            return Some(Difference::new(self.len(), expected.len()).under(format_args!(".len()")));
        }
        let ty = T::__type();
        self.iter().zip(expected).enumerate().find_map(|(index, (found, expected))| {
            Some(
                difference(&ty, &found.__constant(), &expected.__constant(), ulps)?
                    .under(format_args!("[{index}]")),
            )
        })
    }
}

macro_rules! numbers {
    ($($ty:ty)*) => {$(
        impl Output for $ty {
            fn __difference(&self, expected: &Self, ulps: u64) -> Option<Difference> {
                difference(&Self::__type(), &self.__constant(), &expected.__constant(), ulps)
            }
        }
    )*};
}
numbers!(bool u8 u16 u32 u64 usize i8 i16 i32 i64 isize f32 f64);

macro_rules! tuples {
    ([$($part:ident $index:tt)*]) => {};
    ([$($part:ident $index:tt)*] $next:ident $next_index:tt $($rest:tt)*) => {
        impl<$($part: Output,)* $next: Output> Output for ($($part,)* $next,) {
            fn __difference(&self, expected: &Self, ulps: u64) -> Option<Difference> {
                let parts = [
                    $(self.$index.__difference(&expected.$index, ulps),)*
                    self.$next_index.__difference(&expected.$next_index, ulps),
                ];
                parts.into_iter().enumerate().find_map(|(index, part)| Some(part?.under(format_args!(".{index}"))))
            }
        }
        tuples!([$($part $index)* $next $next_index] $($rest)*);
    };
}
tuples!([] A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7);

fn difference(ty: &Type, found: &Constant, expected: &Constant, ulps: u64) -> Option<Difference> {
    match (ty, found, expected) {
        _ if found == expected => None,
        (_, &Constant::Scalar(found), &Constant::Scalar(expected)) => {
            (!is_near(found, expected, ulps)).then(|| Difference::new(show(found), show(expected)))
        }
        (Type::Array(element, _), Constant::Elements(found), Constant::Elements(expected)) => {
            found.iter().zip(expected).enumerate().find_map(|(index, (found, expected))| {
                Some(difference(element, found, expected, ulps)?.under(format_args!("[{index}]")))
            })
        }
        (Type::Record(record), Constant::Record(variant, found), Constant::Record(other, expected)) => {
            if variant != other {
                return Some(Difference::new(record.variants[*variant].name, record.variants[*other].name));
            }
            record.variants[*variant].fields.iter().enumerate().find_map(|(index, field)| {
                let inner = difference(&field.ty, &found[index], &expected[index], ulps)?;
                let name = if field.name.is_empty() { index.to_string() } else { field.name.into() };
                Some(inner.under(format_args!(".{name}")))
            })
        }
        _ => Some(Difference::new(format_args!("{found:?}"), format_args!("{expected:?}"))),
    }
}

fn show(value: Literal) -> String {
    if value.ty.is_float() { format!("{value} ({:#x})", value.bits) } else { value.to_string() }
}

/// Whether two scalars with different bits count as equal.
fn is_near(a: Literal, b: Literal, ulps: u64) -> bool {
    let infinity = match a.ty {
        Scalar::F32 => f32::INFINITY.to_bits().into(),
        Scalar::F64 => f64::INFINITY.to_bits(),
        _ => return false,
    };
    let sign = 1 << (a.ty.bits() - 1);
    let [size_a, size_b] = [a.bits & !sign, b.bits & !sign];
    if size_a.max(size_b) >= infinity {
        return size_a.min(size_b) > infinity;
    }
    let apart = if (a.bits ^ b.bits) & sign == 0 { size_a.abs_diff(size_b) } else { size_a + size_b };
    ulps > 0 && apart <= ulps
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_are_compared_by_their_bits_or_their_distance() {
        let same = |a: f32, b: f32, ulps| a.__difference(&b, ulps).is_none();
        let tiny = f32::from_bits(1);
        assert!(same(f32::NAN, -f32::NAN, 0) && !same(f32::NAN, f32::INFINITY, u64::MAX));
        assert!(!same(0.0, -0.0, 0) && same(0.0, -0.0, 1));
        assert!(same(tiny, -tiny, 2) && !same(tiny, -tiny, 1));
        assert!(same(1.0, 1f32.next_down(), 1) && !same(1f32.next_up(), 1f32.next_down(), 1));
        assert!(!same(f32::MAX, f32::INFINITY, 5));
        assert!(1u32.__difference(&2, 5).is_some());
    }
}
