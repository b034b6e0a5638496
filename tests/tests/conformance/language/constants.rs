//! Literals, constants and tables survive the trip through generated source.

const SPECIAL: [f32; 9] = [
    f32::INFINITY,
    f32::NEG_INFINITY,
    f32::NAN,
    -0.0,
    f32::from_bits(1),
    f32::MIN_POSITIVE,
    f32::MAX,
    f32::EPSILON,
    0.1,
];

const SQUARES: [u16; 40] = {
    let mut squares = [0; 40];
    let mut i = 0;
    while i < squares.len() {
        squares[i] = (i * i) as u16;
        i += 1;
    }
    squares
};

const NESTED: [(u8, [f64; 2]); 2] = [(1, [0.1, -0.0]), (200, [f64::MAX, 5e-324])];
const PRIMES: &[u32] = &[2, 3, 5, 7, 11];
const LIMIT: Option<u32> = Some(4);

same_as_rust! {
    #[over(0..SPECIAL.len())]
    fn special_floats_keep_their_bits(i: usize) -> (f32, [f32; 7], [f64; 8]) {
        let one = (i / 100 + 1) as f32;
        (
            SPECIAL[i],
            [f32::INFINITY, f32::NAN, -0.0, 1e-45 * one, 1.000_000_1, one / -0.0, std::f32::consts::PI],
            [f64::NEG_INFINITY, f64::NAN, -0.0, 5e-324, f64::MIN, 0.1 + 0.2, 1e22, f64::from(one) * 0.1],
        )
    }
}

const NOT_ALL_FINITE: [(u8, f32, Option<f64>); 3] =
    [(1, f32::NAN, Some(f64::INFINITY)), (2, f32::NEG_INFINITY, None), (3, 0.1, Some(-0.0))];

same_as_rust! {
    #[over(0..NOT_ALL_FINITE.len())]
    fn a_table_of_records_holds_infinities_and_nans(i: usize) -> (u8, f32, f64) {
        let (byte, single, double) = NOT_ALL_FINITE[i];
        (byte, single, double.unwrap_or(1.0))
    }
}

same_as_rust! {
    #[over(0..2)]
    fn extreme_integers_keep_their_value(one: u8) -> ([i64; 4], [u64; 3], [i32; 2], i8, [u8; 3]) {
        let wide = i64::from(one);
        (
            [i64::MIN, -9_223_372_036_854_775_808 + wide, 2_147_483_648 * wide, 1 << 40],
            [u64::MAX, 0xFFFF_FFFF + u64::from(one), 4_294_967_296],
            [i32::MIN, -2_147_483_648 / (i32::from(one) + 1)],
            -128,
            [b'a', 0b1010_0101, 0o17],
        )
    }
}

same_as_rust! {
    #[over(0..40)]
    fn tables_are_indexed_at_run_time(i: usize) -> (u16, (u8, [f64; 2]), [u32; 4], f32) {
        const LOCAL: [u32; 3] = [10, 20, 30];
        let mut copy = LOCAL;
        copy[i % 3] += 1;
        let sum = PRIMES[..i % PRIMES.len()].iter().sum();
        let cut = &CUTS[i % 2];
        (SQUARES[i], NESTED[i % 2], [sum, copy[0] + LOCAL[0], LIMIT.unwrap_or(0), cut.rows], cut.window_cm)
    }
}

#[derive(Clone, Copy, isokern::prelude::Data)]
struct Cut {
    rows: u32,
    window_cm: f32,
}

const CUTS: [Cut; 2] = [Cut { rows: 3, window_cm: 0.25 }, Cut { rows: 9, window_cm: 1.5 }];
