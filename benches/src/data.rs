//! Inputs, and digests of results.

use std::hash::{DefaultHasher, Hash, Hasher};

use bytemuck::{Pod, Zeroable};
use isokern::Data;
use rayon::prelude::*;

/// Four floats, which a GPU moves at once.
#[derive(Clone, Copy, Data, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Quad(pub [f32; 4]);

/// `len` items, each made from random numbers that depend only on `seed` and its position.
pub fn random<T: Send, const N: usize>(len: usize, seed: u64, make: impl Fn([u64; N]) -> T + Sync) -> Vec<T> {
    let item = |index: usize| make(std::array::from_fn(|k| mix((seed << 40) + (index * N + k) as u64)));
    (0..len).into_par_iter().map(item).collect()
}

/// The output function of SplitMix64.
fn mix(mut x: u64) -> u64 {
    x = x.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    for (shift, factor) in [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb), (31, 1)] {
        x = (x ^ (x >> shift)).wrapping_mul(factor);
    }
    x
}

/// From 0 to 1.
pub fn fraction(random: u64) -> f32 {
    (random >> 40) as f32 / (1 << 24) as f32
}

pub fn digest(bytes: &[u8]) -> u64 {
    fn hash(value: impl Hash) -> u64 {
        let mut hasher = DefaultHasher::new();
        value.hash(&mut hasher);
        hasher.finish()
    }
    hash(bytes.par_chunks(1 << 20).map(hash).collect::<Vec<_>>())
}

/// What `rough_size` gains when the numbers grow by a factor of e.
pub const STEPS_OF_SIZE: f64 = 1e9;

/// The logarithm of the sum of some numbers' sizes, each weighed by its place.
pub fn rough_size<T: Pod + Into<f64>>(bytes: &[u8]) -> u64 {
    let weighed =
        |(at, bytes): (usize, &[u8])| (at % 7) as f64 * bytemuck::pod_read_unaligned::<T>(bytes).into().abs();
    let sum: f64 = bytes.par_chunks(size_of::<T>()).enumerate().map(weighed).sum();
    assert!(sum.is_normal(), "the result's size is {sum}");
    (STEPS_OF_SIZE * (1000.0 + sum.ln())) as u64
}
