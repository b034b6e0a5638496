//! Arithmetic shifts beside masks, which LLVM 22 vectorises wrongly for AVX2 and AVX-512. Only a release build shows it.

/// Words with their bits well mixed.
fn words() -> impl Iterator<Item = u64> {
    (1..200u64).map(|index| index.wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

same_as_rust! {
    #[over(words().map(|word| word as u32))]
    fn signed_fields_beside_a_masked_one(x: u32) -> [i32; 6] {
        let low = (x << 29) as i32 >> 29;
        [(x << 14) as i32 >> 14, low, (x & 0xff) as i32, (x << 1) as i32 >> 1, low, 7]
    }
}

same_as_rust! {
    #[over(words().map(|word| word as u32))]
    fn fields_extended_without_a_signed_type(x: u32) -> [u32; 6] {
        let nibble = extend(x, 4);
        [extend(x, 20), extend(x, 11), x & 0xfff, nibble, nibble, 7]
    }

    fn extend(x: u32, bits: u32) -> u32 {
        let sign = 1 << (bits - 1);
        ((x & (2 * sign - 1)) ^ sign).wrapping_sub(sign)
    }
}

same_as_rust! {
    #[over(words().map(|word| [word, !word, word.swap_bytes(), word << 7]))]
    fn wide_words_shifted_beside_a_masked_one(x: [u64; 4]) -> [i64; 6] {
        let first = x[0] as i64 >> 25;
        [first, x[1] as i64 >> 54, (x[2] & 0xff_ffff) as i64, x[3] as i64 >> 20, first, 7]
    }
}

same_as_rust! {
    #[over(words())]
    fn casts_that_extend_beside_one_that_does_not(x: u64) -> [i64; 6] {
        let short = x as i16 as i64;
        [x as i8 as i64, x as u8 as i64, short, x as i32 as i64, short, 7]
    }
}
