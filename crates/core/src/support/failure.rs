//! Failures on the CPU, with the messages that the other backends give.

use isokern_ir::{Literal, MAX_FAILURE_VALUES, Scalar};

use super::wrapping::read;

/// A value as a message shows it: `None` unless it is a primitive, or a reference to one.
pub fn show<T: ?Sized>(value: &T) -> Option<Literal> {
    macro_rules! try_as {
        ($($ty:ident $bits:expr;)*) => {$(
            if let Some(value) = read::<_, $ty>(&value) {
                return Scalar::named(stringify!($ty)).map(|ty| Literal::new(ty, $bits(value)));
            }
        )*};
    }
    try_as! {
        bool u64::from; u8 u64::from; u16 u64::from; u32 u64::from; u64 u64::from; usize |v| v as u64;
        i8 |v| v as u64; i16 |v| v as u64; i32 |v| v as u64; i64 |v| v as u64; isize |v| v as u64;
        f32 |v: f32| v.to_bits().into(); f64 f64::to_bits;
    }
    None
}

/// Panics with a value between each two pieces of text.
#[cold]
#[inline(never)]
#[track_caller]
pub fn fail(pieces: &[&str], values: &[Option<Literal>]) -> ! {
    let (mut message, mut shown) = (pieces[0].to_string(), 0);
    for (value, piece) in values.iter().zip(&pieces[1..]) {
        let value = value.filter(|_| shown < MAX_FAILURE_VALUES);
        shown += usize::from(value.is_some());
        message += &value.map_or("_".into(), |value| value.to_string());
        message += piece;
    }
    panic!("{message}")
}
