//! Each primitive against plain Rust, over lengths, block sizes and counts held on the device.

mod compact;
mod components;
mod histogram;
mod scan;
mod scratch;
mod segments;
mod sort;

use isokern::prelude::*;
use isokern_primitives::{Primitives, Scratch};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};

const BLOCK_SIZES: [Option<usize>; 8] =
    [None, Some(1), Some(2), Some(7), Some(32), Some(80), Some(256), Some(320)];

fn config() -> Config {
    Config { cases: 32, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// The shape of one test. Items come from `seed`, so that a failure shrinks quickly and prints briefly.
#[derive(Clone, Copy, Debug)]
struct Case {
    len: usize,
    /// The count on the device, if any.
    count: Option<u32>,
    block_size: Option<usize>,
    seed: u64,
}

fn cases() -> impl Strategy<Value = Case> {
    let edges = select(vec![15, 32, 256, 3072, 3840, 4096, 7680, 32768]);
    let near_an_edge = (edges, 0..3usize).prop_map(|(edge, step)| edge + step - 1);
    let len = prop_oneof![1 => 0..3usize, 2 => 0..600usize, 3 => near_an_edge, 2 => 0..20_000usize];
    let share = proptest::option::weighted(0.4, prop_oneof![1 => Just(0.0), 5 => 0.0..1.2]);
    (len, share, select(&BLOCK_SIZES[..]), any::<u64>()).prop_map(|(len, share, block_size, seed)| Case {
        len,
        count: share.map(|share: f64| (share * len as f64) as u32),
        block_size,
        seed,
    })
}

impl Case {
    fn whole(len: usize, block_size: Option<usize>) -> Self {
        Self { len, count: None, block_size, seed: 1 }
    }

    /// How many items the primitive is to use.
    fn used(&self) -> usize {
        self.count.map_or(self.len, |count| self.len.min(count as usize))
    }

    fn items<T>(&self, from_random: impl FnMut(u64) -> T) -> Vec<T> {
        (0..self.len as u64).map(|i| mix(self.seed.wrapping_add(i))).map(from_random).collect()
    }
}

/// The output function of SplitMix64.
fn mix(x: u64) -> u64 {
    let x = x.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let x = (x ^ (x >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ (x >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ (x >> 31)
}

/// A stream and scratch memory on which every call gets the options of a case.
struct Bench {
    stream: Stream,
    scratch: Scratch,
    count: Option<Buffer<u32>>,
    block_size: Option<usize>,
}

impl Bench {
    fn new(case: Case) -> Self {
        let device = crate::device();
        let count = case.count.map(|count| device.upload(&[count]).unwrap());
        Self { stream: device.stream().unwrap(), scratch: Scratch::new(), count, block_size: case.block_size }
    }

    fn plain() -> Self {
        Self::new(Case::whole(0, None))
    }

    fn call(&mut self) -> Primitives<'_> {
        let mut call = self.scratch.on(&self.stream);
        if let Some(count) = &self.count {
            call = call.first(count);
        }
        match self.block_size {
            Some(threads) => call.block_size(threads),
            None => call,
        }
    }

    fn upload<T: Data>(&self, values: &[T]) -> Buffer<T> {
        self.stream.device().upload(values).unwrap()
    }

    fn download<'a, T: Data>(&self, from: impl Into<View<'a, T>>) -> Vec<T> {
        self.stream.download(from.into()).unwrap()
    }
}

/// Like `assert_eq!`, but prints only the first difference.
#[track_caller]
fn assert_same<T: PartialEq + std::fmt::Debug>(found: &[T], expected: &[T]) {
    assert_eq!(found.len(), expected.len());
    if let Some(i) = (0..found.len()).find(|&i| found[i] != expected[i]) {
        panic!("element {i} is {:?}, not {:?}", found[i], expected[i]);
    }
}

#[track_caller]
fn assert_refused(result: isokern::Result<()>, words: &str) {
    let message = result.expect_err("the call is wrong").to_string();
    assert!(message.contains(words), "{message:?} does not say {words:?}");
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn fill_sets_the_items_in_use(case in cases()) {
        let mut bench = Bench::new(case);
        let mut expected = case.items(|random| (random as u8, random as u32));
        let mut buffer = bench.upload(&expected);
        bench.call().fill(&mut buffer, (3, 4)).unwrap();
        expected[..case.used()].fill((3, 4));
        assert_same(&bench.download(&buffer), &expected);
    }
}

#[test]
fn a_count_must_be_one_element() {
    let mut bench = Bench::plain();
    let (count, mut output) = (bench.upload(&[1u32, 2]), bench.upload(&[0u32; 4]));
    assert_refused(bench.call().first(&count).fill(&mut output, 1), "`first` has length 2");
}

#[test]
fn every_listed_entry_compiles() {
    crate::device().compile(&isokern_primitives::entries()).unwrap();
}
