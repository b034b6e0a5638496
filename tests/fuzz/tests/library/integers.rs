//! The methods of integers, at every width.

macro_rules! width {
    ($int:ident, $($own:tt)*) => {
        pub mod $int {
            type Int = std::primitive::$int;

            on_both_sides!();

            suite! {
                fn bits(x, log) {
                    let a = x.a.$int;
                    let b = if x.c.u8 < 64 { x.b.$int % 3 } else { x.b.$int };
                    let c = x.c.$int;
                    let n = if x.c.u8 < 32 { x.c.u32 } else { x.b.u32 % 70 >> (x.c.u8 % 4) };
                }
                count_ones { a.count_ones() }
                leading_zeros { a.leading_zeros() }
                trailing_zeros { a.trailing_zeros() }
                reverse_bits { a.reverse_bits() }
                count_zeros { a.count_zeros() }
                leading_ones { a.leading_ones() }
                trailing_ones { a.trailing_ones() }
                rotate_left { a.rotate_left(n) }
                rotate_right { a.rotate_right(n) }
                unbounded_shl { a.unbounded_shl(n) }
                unbounded_shr { a.unbounded_shr(n) }
                to_le_bytes { a.to_le_bytes() }
                from_le_bytes { Int::from_le_bytes(std::array::from_fn(|at| (x.c.u64 >> (8 * at)) as u8)) }
                swap_bytes { a.swap_bytes() }
                to_ne_bytes { a.to_ne_bytes() }
                to_be_bytes { a.to_be_bytes() }
                from_ne_bytes { Int::from_ne_bytes(std::array::from_fn(|at| (x.c.u64 >> (8 * at)) as u8)) }
                from_be_bytes { Int::from_be_bytes(std::array::from_fn(|at| (x.c.u64 >> (8 * at)) as u8)) }
                to_le { a.to_le() }
                to_be { a.to_be() }
                from_le { Int::from_le(a) }
                from_be { Int::from_be(a) }
            }

            suite! {
                fn arithmetic(x, log) {
                    let a = x.a.$int;
                    let b = if x.c.u8 < 64 { x.b.$int % 3 } else { x.b.$int };
                    let c = x.c.$int;
                    let n = if x.c.u8 < 32 { x.c.u32 } else { x.b.u32 % 70 >> (x.c.u8 % 4) };
                }
                min_value { Int::min_value() }
                max_value { Int::max_value() }
                abs_diff { a.abs_diff(b) }
                midpoint { a.midpoint(b) }
                div_euclid { a.div_euclid(b) }
                rem_euclid { a.rem_euclid(b) }
                pow { a.pow(n) } = plain { a.wrapping_pow(n) }
                isqrt { a.isqrt() }
                checked_ilog { a.checked_ilog(b % 12) }
                checked_ilog2 { a.checked_ilog2() }
                checked_ilog10 { a.checked_ilog10() }
                ilog { a.ilog(b % 12) }
                ilog2 { a.ilog2() }
                ilog10 { a.ilog10() }
            }

            suite! {
                fn overflow(x, log) {
                    let a = x.a.$int;
                    let b = if x.c.u8 < 64 { x.b.$int % 3 } else { x.b.$int };
                    let c = x.c.$int;
                    let n = if x.c.u8 < 32 { x.c.u32 } else { x.b.u32 % 70 >> (x.c.u8 % 4) };
                }
                overflowing_add { a.overflowing_add(b) }
                wrapping_add { a.wrapping_add(b) }
                checked_add { a.checked_add(b) }
                strict_add { a.strict_add(b) }
                saturating_add { a.saturating_add(b) }
                overflowing_sub { a.overflowing_sub(b) }
                wrapping_sub { a.wrapping_sub(b) }
                checked_sub { a.checked_sub(b) }
                strict_sub { a.strict_sub(b) }
                saturating_sub { a.saturating_sub(b) }
                overflowing_mul { a.overflowing_mul(b) }
                wrapping_mul { a.wrapping_mul(b) }
                checked_mul { a.checked_mul(b) }
                strict_mul { a.strict_mul(b % 3) }
                saturating_mul { a.saturating_mul(b) }
                overflowing_div { a.overflowing_div(b) }
                wrapping_div { a.wrapping_div(b) }
                checked_div { a.checked_div(b) }
                strict_div { a.strict_div(b) }
                saturating_div { a.saturating_div(b) }
                overflowing_div_euclid { a.overflowing_div_euclid(b) }
                wrapping_div_euclid { a.wrapping_div_euclid(b) }
                checked_div_euclid { a.checked_div_euclid(b) }
                strict_div_euclid { a.strict_div_euclid(b) }
                overflowing_rem { a.overflowing_rem(b) }
                wrapping_rem { a.wrapping_rem(b) }
                checked_rem { a.checked_rem(b) }
                strict_rem { a.strict_rem(b) }
                overflowing_rem_euclid { a.overflowing_rem_euclid(b) }
                wrapping_rem_euclid { a.wrapping_rem_euclid(b) }
                checked_rem_euclid { a.checked_rem_euclid(b) }
                strict_rem_euclid { a.strict_rem_euclid(b) }
                overflowing_neg { a.overflowing_neg() }
                wrapping_neg { a.wrapping_neg() }
                checked_neg { a.checked_neg() }
                strict_neg { (a & x.a.bool as Int).strict_neg() }
                overflowing_shl { a.overflowing_shl(n) }
                wrapping_shl { a.wrapping_shl(n) }
                checked_shl { a.checked_shl(n) }
                strict_shl { a.strict_shl(n) }
                overflowing_shr { a.overflowing_shr(n) }
                wrapping_shr { a.wrapping_shr(n) }
                checked_shr { a.checked_shr(n) }
                strict_shr { a.strict_shr(n) }
                overflowing_pow { a.overflowing_pow(n) }
                wrapping_pow { a.wrapping_pow(n) }
                checked_pow { a.checked_pow(n) }
                strict_pow { (a % 9).strict_pow(n) }
                saturating_pow { a.saturating_pow(n) }
                least_by_a_small_number { (Int::MIN.checked_rem(b % 3), Int::MIN.overflowing_div_euclid(b % 3)) }
            }

            $($own)*
        }
    };
}

macro_rules! pairs {
    ($($int:ident $signed:ident),*) => {$(
        width!($int, suite! {
            fn unsigned(x, log) {
                let a = x.a.$int;
                let b = if x.c.u8 < 64 { x.b.$int % 3 } else { x.b.$int };
                let c = x.c.$int;
                let n = if x.c.u8 < 32 { x.c.u32 } else { x.b.u32 % 70 >> (x.c.u8 % 4) };
                let other = x.b.$signed;
            }
            cast_signed { a.cast_signed() }
            div_ceil { a.div_ceil(b) }
            is_multiple_of { a.is_multiple_of(b) }
            next_multiple_of { a.next_multiple_of(b) } = plain { a.wrapping_add((b - a % b) % b) }
            checked_next_multiple_of { a.checked_next_multiple_of(b) }
            is_power_of_two { a.is_power_of_two() }
            next_power_of_two { a.next_power_of_two() } = plain { a.checked_next_power_of_two().unwrap_or(0) }
            checked_next_power_of_two { a.checked_next_power_of_two() }
            overflowing_add_signed { a.overflowing_add_signed(other) }
            wrapping_add_signed { a.wrapping_add_signed(other) }
            checked_add_signed { a.checked_add_signed(other) }
            strict_add_signed { a.strict_add_signed(other) }
            saturating_add_signed { a.saturating_add_signed(other) }
            overflowing_sub_signed { a.overflowing_sub_signed(other) }
            wrapping_sub_signed { a.wrapping_sub_signed(other) }
            checked_sub_signed { a.checked_sub_signed(other) }
            strict_sub_signed { a.strict_sub_signed(other) }
            saturating_sub_signed { a.saturating_sub_signed(other) }
            checked_signed_diff { a.checked_signed_diff(b) }
            carrying_add { a.carrying_add(b, x.c.bool) }
            borrowing_sub { a.borrowing_sub(b, x.c.bool) }
            carrying_mul { a.carrying_mul(b, c) }
            carrying_mul_add { a.carrying_mul_add(b, c, x.b.$int ^ c) }
        });
        width!($signed, suite! {
            fn signed(x, log) {
                let a = x.a.$signed;
                let b = if x.c.u8 < 64 { x.b.$signed % 3 } else { x.b.$signed };
                let c = x.c.$signed;
                let n = if x.c.u8 < 32 { x.c.u32 } else { x.b.u32 % 70 >> (x.c.u8 % 4) };
                let other = x.b.$int;
            }
            is_negative { a.is_negative() }
            is_positive { a.is_positive() }
            signum { a.signum() }
            cast_unsigned { a.cast_unsigned() }
            checked_isqrt { a.checked_isqrt() }
            saturating_neg { a.saturating_neg() }
            abs { a.abs() } = plain { a.wrapping_abs() }
            unsigned_abs { a.unsigned_abs() }
            overflowing_abs { a.overflowing_abs() }
            wrapping_abs { a.wrapping_abs() }
            checked_abs { a.checked_abs() }
            strict_abs { a.strict_abs() }
            saturating_abs { a.saturating_abs() }
            overflowing_add_unsigned { a.overflowing_add_unsigned(other) }
            wrapping_add_unsigned { a.wrapping_add_unsigned(other) }
            checked_add_unsigned { a.checked_add_unsigned(other) }
            strict_add_unsigned { a.strict_add_unsigned(other) }
            saturating_add_unsigned { a.saturating_add_unsigned(other) }
            overflowing_sub_unsigned { a.overflowing_sub_unsigned(other) }
            wrapping_sub_unsigned { a.wrapping_sub_unsigned(other) }
            checked_sub_unsigned { a.checked_sub_unsigned(other) }
            strict_sub_unsigned { a.strict_sub_unsigned(other) }
            saturating_sub_unsigned { a.saturating_sub_unsigned(other) }
        });
    )*};
}

pairs!(u8 i8, u16 i16, u32 i32, u64 i64);

on_both_sides!();

suite! {
    fn ascii(x, log) {
        let a = if x.a.bool { x.a.u8 } else { ((x.a.u64 ^ x.b.u64).wrapping_mul(0x9e37_79b9) >> 24) as u8 % 128 };
    }
    is_ascii { a.is_ascii() }
    is_ascii_uppercase { a.is_ascii_uppercase() }
    is_ascii_lowercase { a.is_ascii_lowercase() }
    is_ascii_digit { a.is_ascii_digit() }
    is_ascii_graphic { a.is_ascii_graphic() }
    is_ascii_control { a.is_ascii_control() }
    is_ascii_whitespace { a.is_ascii_whitespace() }
    is_ascii_hexdigit { a.is_ascii_hexdigit() }
    is_ascii_alphabetic { a.is_ascii_alphabetic() }
    is_ascii_alphanumeric { a.is_ascii_alphanumeric() }
    is_ascii_punctuation { a.is_ascii_punctuation() }
    to_ascii_uppercase { a.to_ascii_uppercase() }
    to_ascii_lowercase { a.to_ascii_lowercase() }
    make_ascii_uppercase { let mut a = a; a.make_ascii_uppercase(); a }
    make_ascii_lowercase { let mut a = a; a.make_ascii_lowercase(); a }
    eq_ignore_ascii_case { a.eq_ignore_ascii_case(&(a ^ x.b.u8 & 33)) }
}
