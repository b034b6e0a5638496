use isokern::prelude::*;
use isokern_primitives::{Binning, EvenBins, UnitBins};
use proptest::prelude::*;

use super::{Bench, Case, assert_same, cases, config};

/// Bins the odd numbers by their remainder.
#[derive(Clone, Copy, Data)]
struct OddModulo {
    modulus: u64,
}

#[device]
impl Binning<u64> for OddModulo {
    fn bin(self, item: u64, _bins: usize) -> Option<usize> {
        if item % 2 == 1 { Some((item % self.modulus) as usize) } else { None }
    }
}

fn histogram<T: Data>(case: Case, binning: impl Binning<T>, items: &[T], bins: usize) -> Vec<u32> {
    let mut bench = Bench::new(case);
    let (input, mut counts) = (bench.upload(items), bench.upload(&vec![9u32; bins]));
    bench.call().histogram(binning, &input, &mut counts).unwrap();
    bench.download(&counts)
}

fn counted(found_bins: impl Iterator<Item = i64>, bins: usize) -> Vec<u32> {
    let mut counts = vec![0; bins];
    found_bins.filter(|bin| (0..bins as i64).contains(bin)).for_each(|bin| counts[bin as usize] += 1);
    counts
}

/// On both sides of what fits in shared memory.
fn bin_counts() -> impl Strategy<Value = usize> {
    prop_oneof![0..4usize, 4..300usize, 8190..8196usize]
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn integers_are_counted(case in cases(), bins in bin_counts(), first in -5..5i64) {
        let items = case.items(|random| (random % (bins as u64 + 20)) as i32 - 10);
        let expected = counted(items[..case.used()].iter().map(|&item| i64::from(item) - first), bins);
        assert_same(&histogram(case, UnitBins::starting_at(first), &items, bins), &expected);
    }

    #[test]
    fn floats_are_counted(case in cases(), bins in bin_counts()) {
        let items = case.items(|random| (random % (4 * bins as u64 + 80)) as f32 / 2.0 - 20.0);
        let expected = counted(items[..case.used()].iter().map(|item| ((item + 3.0) / 2.0).floor() as i64), bins);
        assert_same(&histogram(case, EvenBins::new(-3.0, 2.0 * bins as f32 - 3.0), &items, bins), &expected);
    }

    #[test]
    fn users_choose_the_bins(case in cases(), bins in bin_counts()) {
        let (items, modulus) = (case.items(|random| random), bins as u64 + 3);
        let odd = items[..case.used()].iter().filter(|&item| item % 2 == 1);
        let expected = counted(odd.map(|item| (item % modulus) as i64), bins);
        assert_same(&histogram(case, OddModulo { modulus }, &items, bins), &expected);
    }
}

#[test]
fn extreme_items_land_in_the_right_bin_or_none() {
    let case = Case::whole(0, None);
    let floats = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 0.1, 0.1f64.next_down(), -1.0, -1.0000001];
    assert_eq!(histogram(case, EvenBins::new(-1.0, 0.1), &floats, 3), [1, 0, 1]);
    assert_eq!(histogram(case, UnitBins::starting_at(-1), &[u64::MAX, 0, 1], 3), [0, 1, 1]);
    assert_eq!(histogram(case, UnitBins::starting_at(i64::MAX), &[i64::MIN, i64::MAX], 2), [1, 0]);
}
