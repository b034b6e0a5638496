//! `as`, `From` and bit patterns.

use super::oracle::pairs;

/// Values on both sides of each integer type's limits.
fn near_limits() -> impl Iterator<Item = f64> {
    let limits = [0, 7, 8, 15, 16, 24, 31, 32, 53, 63, 64, 127, 128].map(|power| 2_f64.powi(power));
    let around = |limit: f64| {
        [limit - 1.0, limit - 0.5, limit.next_down(), limit, limit.next_up(), limit * 0.999_999_9]
    };
    let special = [f64::NAN, f64::INFINITY, 1e-40, 1e-46, 5e-324];
    limits.into_iter().flat_map(around).chain(special).flat_map(|value| [value, -value])
}

macro_rules! test_float {
    ($name:ident: $float:ident) => {
        same_as_rust! {
            #[over(near_limits().map(|value| value as $float))]
            fn $name(x: $float) -> ((u8, u16, u32, u64, usize), (i8, i16, i32, i64, isize), f32, f64) {
                let unsigned = (x as u8, x as u16, x as u32, x as u64, x as usize);
                (unsigned, (x as i8, x as i16, x as i32, x as i64, x as isize), x as f32, x as f64)
            }
        }
    };
}

test_float!(f32_saturates_and_nan_is_zero: f32);
test_float!(f64_saturates_and_nan_is_zero: f64);

same_as_rust! {
    #[over([i16::MIN, -300, -5, 0, 5, 300, i16::MAX])]
    fn a_round_trip_through_a_float_saturates(x: i16) -> ([u32; 4], [u64; 2], u8, i32) {
        let float = x as f32;
        let words = [float as u32, x as f64 as u32, -5i16 as f32 as u32, 1e20f32 as u32];
        (words, [float as u64, f32::NAN as u64], float as u8, -1e20f32 as i32)
    }
}

same_as_rust! {
    #[over(pairs([0_u64, 1, 1 << 7, 1 << 15, 1 << 24, 1 << 31, 1 << 39, 1 << 53, 1 << 63, u64::MAX]).into_iter().map(|(a, b)| a ^ b))]
    fn integers_truncate_extend_and_round(x: u64) -> ([i64; 8], [u64; 3], [f32; 6], [f64; 4]) {
        let (byte, short, word, long) = (x as i8, x as i16, x as i32, x as i64);
        (
            [byte as i64, short as i64, word as i64, x as u8 as i64, x as u16 as i64, x as u32 as i64, byte as u16 as i64, long as isize as i64],
            [byte as u64, word as usize as u64, short as u32 as u64],
            [x as f32, long as f32, word as f32, x as u32 as f32, byte as f32, (x | 1) as f32],
            [x as f64, long as f64, word as f64, x as u32 as f64],
        )
    }
}

same_as_rust! {
    #[over([0, 1, 127, 128, 255])]
    fn lossless_conversions_and_cast_literals(x: u8) -> ([i64; 3], [f64; 3], usize, [u64; 3]) {
        let widened: i64 = (x as i8).into();
        (
            [widened, i64::from(x), i16::from(x).into()],
            [f64::from(x), f64::from(f32::from(x) / 3.0), 0.1 as f32 as f64],
            usize::from(x),
            [5_000_000_000 as u64, -1_i32 as u64, 300.7 as u8 as u64],
        )
    }
}
