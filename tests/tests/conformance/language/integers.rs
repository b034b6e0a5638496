//! Integer operators and methods, at every width.

use super::oracle::pairs;

macro_rules! test_width {
    ($($int:ident)*) => {$(
        mod $int {
            use super::pairs;

            type Int = std::primitive::$int;

            /// Both ends of the range, the middle, and shift counts about each width.
            fn edges() -> Vec<(Int, Int)> {
                let small = [0_i64, 1, 2, 3, 7, 8, 16, 31, 32, 33, 63, 64, 100, -1, -2, -8, 0x5a5a_1234_c3c3_9876];
                let ends = [Int::MIN, Int::MIN + 1, Int::MAX / 2, Int::MAX / 2 + 1, Int::MAX - 1, Int::MAX];
                pairs(small.map(|value| value as Int).into_iter().chain(ends))
            }

            #[test]
            fn operators_wrap_and_shifts_mask() {
                assert_kernel!(
                    edges(),
                    |(a, b): (Int, Int)| {
                        let (sum, product, count) = (a.wrapping_add(b), a.wrapping_mul(b), b as u32);
                        let (left, right) = (a.wrapping_shl(count), a.wrapping_shr(count));
                        let assigned = sum.wrapping_mul(b).wrapping_sub(a).wrapping_shl(count).wrapping_shr(count);
                        [
                            sum, a.wrapping_sub(b), product, sum / 2, product >> 1, left, right, left, right,
                            assigned, a.wrapping_pow(count % 70), sum, product, sum,
                        ]
                    },
                    fn((a, b): (Int, Int)) -> [Int; 14] {
                        let mut assigned = a;
                        assigned += b;
                        assigned *= b;
                        assigned -= a;
                        assigned <<= b;
                        assigned >>= b;
                        let (both, by_reference) = ([a, b], &a);
                        [
                            a + b, a - b, a * b, (a + b) / 2, (a * b) >> 1, a << b, a >> b, a << b as u8, a >> b as i64,
                            assigned, a.pow(b as u32 % 70), both.iter().sum(), both.into_iter().product(), by_reference + b,
                        ]
                    }
                );
            }

            same_as_rust! {
                #[over(edges())]
                fn methods((a, b): (Int, Int)) -> ([Int; 32], [(Int, bool); 11], [u32; 7], [bool; 6], u64) {
                    let count = b as u32;
                    let divisor = if a.checked_div(b).is_some() { b } else { 3 };
                    let mut assigned = a;
                    assigned /= divisor;
                    assigned |= b;
                    assigned %= 100;
                    assigned ^= a;
                    assigned &= !b;
                    let values = [
                        a / divisor, a % divisor, a.div_euclid(divisor), a.rem_euclid(divisor),
                        a & b, a | b, a ^ b, !a, assigned,
                        a.min(b), a.max(b), a.clamp(3, 100), Int::min(a, 7),
                        a.wrapping_add(b), a.wrapping_sub(b), a.wrapping_mul(b), a.wrapping_neg(),
                        a.wrapping_shl(count), a.wrapping_shr(count),
                        a.saturating_add(b), a.saturating_sub(b), a.saturating_mul(b),
                        a.rotate_left(count), a.rotate_right(count), a.reverse_bits(), a.swap_bytes(),
                        (a % 5).pow(3), a.wrapping_pow(count % 70), a >> 1, (a & Int::MAX).isqrt(),
                        Int::from_le_bytes(a.to_le_bytes()), a.to_le_bytes()[0] as Int,
                    ];
                    let flagged = [
                        flag(a.checked_add(b)), flag(a.checked_sub(b)), flag(a.checked_mul(b)),
                        flag(a.checked_div(b)), flag(a.checked_rem(b)), flag(a.checked_neg()),
                        flag(a.checked_shl(count)), flag(a.checked_shr(count)),
                        a.overflowing_add(b), a.overflowing_sub(b), a.overflowing_mul(b),
                    ];
                    let counts = [
                        a.count_ones(), a.count_zeros(), a.leading_zeros(), a.trailing_zeros(),
                        a.leading_ones(), a.trailing_ones(), a.max(1).ilog2(),
                    ];
                    (values, flagged, counts, [a == b, a != b, a < b, a <= b, a > b, a >= b], a.abs_diff(b) as u64)
                }

                fn flag(checked: Option<Int>) -> (Int, bool) {
                    (checked.unwrap_or(0), checked.is_none())
                }
            }
        }
    )*};
}

test_width!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

/// Values whose low and high bits are both interesting at every width.
fn wide_edges() -> impl Iterator<Item = i64> {
    [0, 7, 8, 15, 16, 31, 32, 63]
        .into_iter()
        .flat_map(|bit| [-1, 0, 1].map(|step| (1_i64 << bit).wrapping_add(step)))
        .flat_map(|value| [value, value.wrapping_neg()])
}

macro_rules! test_signed {
    ($($name:ident: $int:ident),*) => {$(
        #[test]
        fn $name() {
            assert_kernel!(
                wide_edges().map(|value| value as $int),
                |a: $int| {
                    let signs = [a.is_negative(), a.is_positive(), a.wrapping_abs() < 0];
                    ([a.wrapping_neg(), a.wrapping_abs(), a.signum()], a.unsigned_abs() as u64, signs)
                },
                fn(a: $int) -> ([$int; 3], u64, [bool; 3]) {
                    ([-a, a.abs(), a.signum()], a.unsigned_abs() as u64, [a.is_negative(), a.is_positive(), a.abs() < 0])
                }
            );
        }
    )*};
}

test_signed!(signs_of_i8: i8, signs_of_i16: i16, signs_of_i32: i32, signs_of_i64: i64, signs_of_isize: isize);

macro_rules! test_unsigned {
    ($($name:ident: $int:ident),*) => {$(
        same_as_rust! {
            #[over(pairs(wide_edges().map(|value| value as $int)))]
            fn $name((a, b): ($int, $int)) -> ([$int; 3], [$int; 5], [bool; 2]) {
                let rounded = [a.div_ceil(b.max(1)), (a / 2).next_multiple_of(b / 2 + 1), (a / 2).next_power_of_two()];
                let step = b.cast_signed();
                let mixed = [
                    a.wrapping_add_signed(step), a.saturating_add_signed(step), a.checked_add_signed(step).unwrap_or(7),
                    a.midpoint(b), step.cast_unsigned(),
                ];
                (rounded, mixed, [a.is_power_of_two(), a.is_multiple_of(b)])
            }
        }
    )*};
}

test_unsigned!(unsigned_u8: u8, unsigned_u16: u16, unsigned_u32: u32, unsigned_u64: u64, unsigned_usize: usize);

same_as_rust! {
    #[over(pairs([false, true]))]
    fn booleans((a, b): (bool, bool)) -> ([bool; 8], [u32; 2]) {
        let mut assigned = a;
        assigned ^= b;
        assigned |= a;
        assigned &= !b;
        ([!a, a & b, a | b, a ^ b, a == b, a != b, a.cmp(&b).is_lt(), assigned], [a as u32 + b as u32, u32::from(a)])
    }
}

same_as_rust! {
    #[over(super::oracle::pairs([0u16, 1, 0x7fff, 0x8000, 0xaf83, 0xffff]))]
    fn a_narrow_minimum_can_be_compared((a, b): (u16, u16)) -> [bool; 6] {
        let (zero, swapped) = (16_777_216f32.to_bits() as u16, a.swap_bytes());
        let (signed, byte) = (swapped as i16, swapped as u8);
        [
            swapped.min(zero) < 1, swapped.min(b) == b, swapped.max(b) == swapped,
            signed.min(b as i16) == signed, signed.max(zero as i16) == 0, byte.min(b as u8) == byte,
        ]
    }
}
