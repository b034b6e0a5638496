//! The methods of integers, at every width.

macro_rules! width {
    ($int:ident, $($own:tt)*) => {
        pub mod $int {
            type Int = std::primitive::$int;

            on_both_sides!();

            suite! {
                fn all(x, log) {
                    let a = x.a.$int;
                    let b = x.b.$int;
                    let n = x.c.u32;
                }
                count_ones { a.count_ones() }
                count_zeros { a.count_zeros() }
                leading_zeros { a.leading_zeros() }
                leading_ones { a.leading_ones() }
                trailing_zeros { a.trailing_zeros() }
                trailing_ones { a.trailing_ones() }
                reverse_bits { a.reverse_bits() }
                swap_bytes { a.swap_bytes() }
                to_le_bytes { a.to_le_bytes() }
                from_le_bytes { Int::from_le_bytes(std::array::from_fn(|at| (x.c.u64 >> (8 * at)) as u8)) }
                wrapping_neg { a.wrapping_neg() }
                checked_neg { a.checked_neg() }
                ilog2 { a.ilog2() }
                isqrt { a.isqrt() }
                wrapping_add { a.wrapping_add(b) }
                wrapping_sub { a.wrapping_sub(b) }
                wrapping_mul { a.wrapping_mul(b) }
                checked_add { a.checked_add(b) }
                checked_sub { a.checked_sub(b) }
                checked_mul { a.checked_mul(b) }
                checked_rem { a.checked_rem(b) }
                abs_diff { a.abs_diff(b) }
                rotate_left { a.rotate_left(n) }
                rotate_right { a.rotate_right(n) }
                wrapping_shl { a.wrapping_shl(n) }
                wrapping_shr { a.wrapping_shr(n) }
                wrapping_pow { a.wrapping_pow(n) }
                checked_shl { a.checked_shl(n % 70) }
                checked_shr { a.checked_shr(n % 70) }
                pow { a.pow(n) } = plain { a.wrapping_pow(n) }
            }

            $($own)*
        }
    };
}

macro_rules! unsigned {
    ($($int:ident $signed:ident),*) => {$(
        width!($int, suite! {
            fn unsigned(x, log) {
                let a = x.a.$int;
                let b = x.b.$int;
            }
            overflowing_add { a.overflowing_add(b) }
            overflowing_sub { a.overflowing_sub(b) }
            overflowing_mul { a.overflowing_mul(b) }
            saturating_add { a.saturating_add(b) }
            saturating_sub { a.saturating_sub(b) }
            saturating_mul { a.saturating_mul(b) }
            checked_div { a.checked_div(b) }
            div_euclid { a.div_euclid(b) }
            rem_euclid { a.rem_euclid(b) }
            div_ceil { a.div_ceil(b) }
            is_multiple_of { a.is_multiple_of(b) }
            midpoint { a.midpoint(b) }
            wrapping_add_signed { a.wrapping_add_signed(x.b.$signed) }
            checked_add_signed { a.checked_add_signed(x.b.$signed) }
            saturating_add_signed { a.saturating_add_signed(x.b.$signed) }
            is_power_of_two { a.is_power_of_two() }
            cast_signed { a.cast_signed() }
            next_multiple_of { a.next_multiple_of(b) } = plain { a.wrapping_add((b - a % b) % b) }
            next_power_of_two { a.next_power_of_two() } = plain { a.checked_next_power_of_two().unwrap_or(0) }
        });
    )*};
}

macro_rules! signed {
    ($($int:ident),*) => {$(
        width!($int, suite! {
            fn signed(x, log) {
                let a = x.a.$int;
                let b = x.b.$int;
            }
            overflowing_add { a.overflowing_add(b) }
            overflowing_sub { a.overflowing_sub(b) }
            overflowing_mul { a.overflowing_mul(b) }
            saturating_add { a.saturating_add(b) }
            saturating_sub { a.saturating_sub(b) }
            saturating_mul { a.saturating_mul(b) }
            checked_div { a.checked_div(b) }
            div_euclid { a.div_euclid(b) }
            rem_euclid { a.rem_euclid(b) }
            wrapping_abs { a.wrapping_abs() }
            unsigned_abs { a.unsigned_abs() }
            signum { a.signum() }
            is_positive { a.is_positive() }
            is_negative { a.is_negative() }
            cast_unsigned { a.cast_unsigned() }
            abs { a.abs() } = plain { a.wrapping_abs() }
            least_by_a_small_number { (Int::MIN.checked_rem(b % 3), Int::MIN.rem_euclid(b % 3)) }
        });
    )*};
}

unsigned!(u8 i8, u16 i16, u32 i32, u64 i64, usize isize);
signed!(i8, i16, i32, i64, isize);
