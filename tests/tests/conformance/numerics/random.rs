//! Philox, and the distributions drawn from it.

use isokern::prelude::*;
use isokern::{Random, Result, map, philox};
use rand_core::{Rng, SeedableRng};

use super::{assert_error, stream, upload};

/// Those that the authors publish with Random123: a counter, a key and the result.
const KNOWN: [([u32; 4], [u32; 2], [u32; 4]); 3] = [
    ([0; 4], [0; 2], [0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8]),
    ([!0; 4], [!0; 2], [0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd]),
    (
        [0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344],
        [0xa4093822, 0x299f31d0],
        [0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1],
    ),
];

#[test]
fn philox_gives_the_published_answers() -> Result<()> {
    let stream = stream();
    let found = map!(stream, |it: ([u32; 4], [u32; 2], [u32; 4])| philox(it.0, it.1), (&upload(KNOWN)))?;
    assert_eq!(stream.download(&found)?, KNOWN.map(|known| known.2));
    let mut random = Random::new(0, 0);
    assert_eq!([(); 4].map(|()| random.next_u32()), KNOWN[0].2);
    assert_eq!(random.next_u32(), philox([1, 0, 0, 0], [0; 2])[0]);
    Ok(())
}

type Draws = ([f32; 3], [f64; 3], i8, u64);

#[device]
fn draw(seed: u64, sequence: usize) -> Draws {
    let mut random = Random::new(seed, sequence as u64);
    let single = [random.uniform(), random.normal(), random.exponential()];
    let double = [random.uniform(), random.normal(), random.exponential()];
    (single, double, random.range(-100..100), random.range(0..u64::MAX / 3 * 2))
}

#[test]
fn a_kernel_draws_what_the_host_does() -> Result<()> {
    let stream = stream();
    let seed = 0x0123_4567_89ab_cdef;
    let found = map!(stream, |sequence: usize| draw(seed, sequence), (0..500))?;
    assert!(stream.download(&found)?.into_iter().eq((0..500).map(|sequence| draw(seed, sequence))));
    let empty = map!(stream, |end: usize| Random::new(0, 0).range(3..end), (3..4))?;
    assert_error(stream.download(&empty), "empty range");
    Ok(())
}

/// Kolmogorov's statistic, which exceeds 2 once in 1,500 samples.
fn misfit(values: impl Iterator<Item = f64>, cumulative: impl Fn(f64) -> f64) -> f64 {
    let mut shares = Vec::from_iter(values.map(cumulative));
    shares.sort_by(f64::total_cmp);
    let count = shares.len() as f64;
    shares.iter().enumerate().map(|(at, share)| (share - at as f64 / count).abs()).fold(0.0, f64::max)
        * count.sqrt()
}

#[test]
fn the_draws_follow_their_distributions() {
    let all = Vec::from_iter((0..20_000).map(|sequence| draw(5, sequence)));
    let normal = |x: f64| 0.5 * isokern::maths::double::erfc(-x / 2f64.sqrt());
    let cumulative: [&dyn Fn(f64) -> f64; 3] = [&|x| x, &normal, &|x| 1.0 - (-x).exp()];
    for (kind, cumulative) in cumulative.into_iter().enumerate() {
        assert!(misfit(all.iter().map(|it| it.0[kind].into()), cumulative) < 2.0, "{kind}");
        assert!(misfit(all.iter().map(|it| it.1[kind]), cumulative) < 2.0, "{kind}");
    }
    assert!(misfit(all.iter().map(|it| it.2.into()), |x| (x + 100.5) / 200.0) < 2.0);
    assert_eq!([all.iter().map(|it| it.2).min(), all.iter().map(|it| it.2).max()], [Some(-100), Some(99)]);
    // Without rejection, every other value would be twice as likely.
    assert!(all.iter().filter(|it| it.3 % 2 == 0).count().abs_diff(10_000) < 300);
}

#[test]
fn rand_core_gives_the_same_words() {
    let mut bytes = [0; 8];
    Random::from_seed((3u128 | 4 << 64).to_le_bytes()).fill_bytes(&mut bytes);
    assert_eq!(u64::from_le_bytes(bytes), Random::new(3, 4).next_u64());
}
