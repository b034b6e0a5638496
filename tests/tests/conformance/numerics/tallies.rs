//! Exact sums, against big integers.

use isokern::prelude::*;
use isokern::{Addend, Result, Tallies, Tally, TallyBuffer};
use num_bigint::BigInt;

use super::{assert_error, device, stream, upload};

#[kernel]
fn add_all<T: Addend>(t: Thread, terms: &[(u32, T)], sums: Tallies<T>) {
    for at in t.stride(terms.len()) {
        sums.add(terms[at].0 as usize, terms[at].1);
    }
}

#[kernel(block = BlockSize::preferred(64))]
fn add_by_block(t: Thread<Tally<f64>>, terms: &[f64], sums: Tallies<f64>, of_blocks: &[Scatter<f64>]) {
    let own = t.shared();
    if t.thread_index() == 0 {
        own.clear();
    }
    t.sync();
    for at in t.block_stride(terms.len()) {
        own.add(terms[at]);
    }
    t.sync();
    if t.thread_index() == 0 {
        sums.add_tally(0, own);
        of_blocks[t.block_index()].set(own.get());
    }
}

/// Each list goes to a bin of its own, with the terms of all mixed.
fn add<T: Addend>(sums: &mut TallyBuffer<T>, lists: &[Vec<T>]) -> Result<Vec<T>> {
    let mut terms =
        Vec::from_iter((0..).zip(lists).flat_map(|(bin, list)| list.iter().map(move |&it| (bin, it))));
    fastrand::Rng::with_seed(1).shuffle(&mut terms);
    let stream = stream();
    launch!(stream, add_all<T>, Grid::auto(), (&upload(terms), &mut *sums))?;
    sums.download(&stream)
}

fn exact_sums<T: Addend>(lists: &[Vec<T>]) -> Vec<T> {
    add(&mut TallyBuffer::new(device(), lists.len()).unwrap(), lists).unwrap()
}

/// In units of 2⁻¹⁰⁷⁴.
fn integer(value: f64) -> BigInt {
    let exponent = (value.to_bits() >> 52 & 0x7ff) as usize;
    let mantissa = value.to_bits() & ((1 << 52) - 1) | u64::from(exponent > 0) << 52;
    (BigInt::from(mantissa) << (exponent.max(1) - 1)) * value.signum() as i32
}

macro_rules! precision {
    ($module:ident, $float:ident, $bits:ident) => {
        mod $module {
            use super::*;

            fn is_nearest(found: $float, terms: &[$float]) -> bool {
                // As IEEE 754 rounds, infinity is the next power of two.
                let beyond = BigInt::from(1) << ($float::MAX_EXP + 1074);
                let integer_of = |it: $float| match it.is_infinite() {
                    true => &beyond * it.signum() as i32,
                    false => integer(it.into()),
                };
                let exact = terms
                    .iter()
                    .map(|&term| integer_of(term))
                    .sum::<BigInt>()
                    .clamp(-&beyond, beyond.clone());
                let distance = |it: $float| (integer_of(it) - &exact).into_parts().1;
                let neighbours = [found.next_down(), found.next_up()].into_iter().filter(|it| *it != found);
                let is_even = found.to_bits() % 2 == 0;
                !found.is_nan()
                    && neighbours.into_iter().all(|it| {
                        distance(found) < distance(it) || (distance(found) == distance(it) && is_even)
                    })
            }

            fn check(lists: &[Vec<$float>]) {
                for (found, terms) in exact_sums(lists).into_iter().zip(lists) {
                    assert!(
                        is_nearest(found, terms),
                        "{found:e} is not the sum of {:?}",
                        &terms[..terms.len().min(9)]
                    );
                }
            }

            #[test]
            fn random_terms_are_rounded_once() {
                let mut rng = fastrand::Rng::with_seed(7);
                let list = |_| {
                    // From terms that share all their high bits to any at all.
                    let (base, varying) =
                        (rng.$bits(..), $bits::MAX >> rng.u32(..12) | 1 << ($bits::BITS - 1));
                    let terms =
                        (0..rng.usize(..12)).map(|_| $float::from_bits(base ^ rng.$bits(..) & varying));
                    let mut terms = Vec::from_iter(terms.filter(|term| term.is_finite()));
                    let cancelled = Vec::from_iter(terms.iter().filter(|_| rng.bool()).map(|term| -term));
                    terms.extend(cancelled);
                    terms
                };
                check(&Vec::from_iter((0..600).map(list)));
            }

            #[test]
            fn ties_the_ends_of_the_range_and_carries_are_right() {
                let (least, half_ulp) = ($float::from_bits(1), $float::EPSILON / 2.0);
                let (most, half_last) = ($float::MAX, ($float::MAX - $float::MAX.next_down()) / 2.0);
                let mut lists = vec![
                    vec![1.0, half_ulp],
                    vec![1.0, half_ulp, least],
                    vec![1.0 + $float::EPSILON, half_ulp],
                    vec![1.0 + $float::EPSILON, half_ulp, -least],
                    vec![1.0, -least],
                    vec![most, most, -most],
                    vec![most, half_last],
                    vec![most, half_last, -least],
                    vec![most, least, -most],
                    vec![least, least, $float::MIN_POSITIVE, -3.0 * least],
                    vec![most; 5000],
                    [vec![most; 3000], vec![-most; 3000], vec![0.1]].concat(),
                    // These are at the top of their word.
                    vec![(65536.0 as $float).next_down(); 5000],
                ];
                lists.extend(
                    lists.clone().into_iter().map(|list| list.into_iter().map(|term| -term).collect()),
                );
                check(&lists);
            }

            #[test]
            fn infinities_and_nans_add_as_floats_do() {
                let (infinity, nan) = ($float::INFINITY, $float::NAN);
                let lists = [
                    vec![1.0, infinity],
                    vec![-infinity, $float::MAX],
                    vec![-0.0],
                    vec![],
                    vec![infinity, -infinity],
                    vec![nan, 1.0],
                ];
                let sums = exact_sums(&lists);
                assert!(
                    sums[..4]
                        .iter()
                        .map(|it| it.to_bits())
                        .eq([infinity, -infinity, 0.0, 0.0].map($float::to_bits))
                );
                assert!(sums[4].is_nan() && sums[5].is_nan());
            }
        }
    };
}

precision!(single, f32, u32);
precision!(double, f64, u64);

#[test]
fn sums_go_on_until_they_are_cleared() -> Result<()> {
    let mut sums = TallyBuffer::<f32>::new(device(), 2)?;
    assert_eq!(add(&mut sums, &[vec![1e30, 1.0], vec![2.0]])?, [1e30, 2.0]);
    assert_eq!(add(&mut sums, &[vec![-1e30], vec![]])?, [1.0, 2.0]);
    sums.clear(&stream())?;
    assert_eq!(add(&mut sums, &[vec![], vec![3.0]])?, [0.0, 3.0]);
    assert_error(add(&mut sums, &[vec![], vec![], vec![1.0]]), "the len is 2 but the index is 2");
    assert_error(sums.round_into(&stream(), &mut upload([0.0])), "cannot round 2 sums into 1");
    assert_eq!(add(&mut TallyBuffer::<f32>::new(device(), 0)?, &[])?.len(), 0);
    Ok(())
}

#[test]
fn many_sums_lie_in_planes() -> Result<()> {
    for bins in [16_385, 16_896] {
        let mut lists = vec![Vec::new(); bins];
        lists[0] = vec![1e30, 3.0, -1e30];
        lists[bins - 1] = vec![f32::MAX, 1e-40, f32::MAX, -f32::MAX, -f32::MAX];
        let sums = exact_sums(&lists);
        assert_eq!([sums[0], sums[1], sums[bins - 1]], [3.0, 0.0, 1e-40]);
    }
    Ok(())
}

#[test]
fn a_block_sums_exactly_in_shared_memory() -> Result<()> {
    let terms = upload((0..300).flat_map(|at| [1e200, f64::from(at), -1e200]));
    let stream = stream();
    for mut sums in [TallyBuffer::new(device(), 1)?, TallyBuffer::compact(device(), 1, 1e6)?] {
        let mut of_blocks = device().zeros(3)?;
        launch!(stream, add_by_block, Grid::blocks(3), (&terms, &mut sums, &mut of_blocks))?;
        assert_eq!(stream.download(&of_blocks)?, [44850.0; 3]);
        assert_eq!(sums.download(&stream)?, [3.0 * 44850.0]);
    }
    Ok(())
}

#[test]
fn only_the_final_sum_of_a_compact_tally_must_be_in_range() -> Result<()> {
    let compact = |lists: &[Vec<f32>]| add(&mut TallyBuffer::compact(device(), lists.len(), 8.0)?, lists);
    let there_and_back = [vec![8.0; 500], vec![-8.0; 500], vec![0.1, 1e-10]].concat();
    assert_eq!(compact(&[there_and_back, vec![-8.0], vec![1e-30]])?, [0.1, -8.0, 0.0]);
    assert_error(compact(&[vec![8.0, 0.001]]), "left the tally's range");
    // Each word comes back to zero, and the two carry in opposite directions.
    assert_error(compact(&[vec![8.0; 4], vec![-8.0; 4]]), "left the tally's range");
    for outside in [8.5, f32::NAN, f32::NEG_INFINITY] {
        assert_error(compact(&[vec![outside]]), "outside the tally's range");
    }
    for range in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert_error(TallyBuffer::compact(device(), 1, range), "range must be");
    }
    Ok(())
}
