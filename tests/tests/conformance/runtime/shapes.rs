//! A result that can tell the launch's shape gets the same shape on every backend.

use isokern::prelude::*;
use isokern::{Error, Options, Result};

use super::{stream, zeros};

const BLOCK: usize = 256;
const WARP: usize = 32;
const AUTOMATIC_BLOCKS: usize = 512;
const COLUMNS: usize = 700;

/// Terms whose sum changes with its order.
fn terms(len: usize) -> Vec<f32> {
    (0..len).map(|i| 1.0 / (1 + i * 7 % 89) as f32).collect()
}

/// The tree that collectives follow, over a power of two of values.
fn tree(values: &[f32]) -> f32 {
    match values.split_at(values.len() / 2) {
        ([], [only]) => *only,
        (earlier, later) => tree(earlier) + tree(later),
    }
}

/// What each of `threads` gets by adding up every `threads`-th value.
fn partial_sums(values: &[f32], threads: usize) -> Vec<f32> {
    let sum_from = |first| values.iter().skip(first).step_by(threads).fold(0.0, |sum, value| sum + value);
    (0..threads).map(sum_from).collect()
}

/// The device under test, the same with another block size asked for, and CPUs with few and many cores.
fn devices() -> Result<[Device; 4]> {
    let cpu = |threads: usize| Device::open_with(&Options::new().backend("cpu").threads(threads));
    Ok([crate::device().clone(), crate::device().with_block_size(96), cpu(1)?, cpu(5)?])
}

/// Takes each row's mean from its values.
struct Centre;
const BY_BLOCK: u32 = 0;
const BY_WARP: u32 = 1;

#[kernel]
impl Kernel<BY_BLOCK> for Centre {
    fn thread(t: Thread, input: &[f32], output: &[Scatter<f32>]) {
        for row in t.block_items(input.len() / COLUMNS) {
            let first = row * COLUMNS;
            let mut own = 0.0;
            for column in t.block_stride(COLUMNS) {
                own += input[first + column];
            }
            let mean = t.block_reduce(own, |a: f32, b: f32| a + b) / COLUMNS as f32;
            for column in t.block_stride(COLUMNS) {
                output[first + column].set(input[first + column] - mean);
            }
        }
    }
}

#[kernel]
impl Kernel<BY_WARP> for Centre {
    fn thread(t: Thread, input: &[f32], output: &[Scatter<f32>]) {
        for place in t.stride(input.len() / COLUMNS * t.warp_size()) {
            let first = place / t.warp_size() * COLUMNS;
            let mut own = 0.0;
            for column in (t.lane()..COLUMNS).step_by(t.warp_size()) {
                own += input[first + column];
            }
            let mean = t.warp_reduce(own, |a: f32, b: f32| a + b) / COLUMNS as f32;
            for column in (t.lane()..COLUMNS).step_by(t.warp_size()) {
                output[first + column].set(input[first + column] - mean);
            }
        }
    }
}

fn centred(input: &[f32], threads: usize) -> Vec<f32> {
    let mut output = Vec::new();
    for row in input.chunks(COLUMNS) {
        let mean = tree(&partial_sums(row, threads)) / COLUMNS as f32;
        output.extend(row.iter().map(|value| value - mean));
    }
    output
}

#[test]
fn sums_over_a_block_and_a_warp_have_one_order() -> Result<()> {
    let input = terms(27 * COLUMNS);
    assert_ne!(centred(&input, BLOCK), centred(&input, WARP));
    for device in devices()? {
        let stream = device.stream()?;
        let on_device = device.upload(&input)?;
        for grid in [Grid::auto(), Grid::blocks(2), Grid::items(1000)] {
            let mut output = device.zeros(input.len())?;
            launch!(stream, Centre[BY_BLOCK], grid, (&on_device, &mut output))?;
            assert!(stream.download(&output)? == centred(&input, BLOCK), "{grid:?} on {device:?}");
            launch!(stream, Centre[BY_WARP], grid, (&on_device, &mut output))?;
            assert!(stream.download(&output)? == centred(&input, WARP), "{grid:?} on {device:?}");
        }
    }
    Ok(())
}

/// Leaves the sum of each thread's share, or of its share by hand.
struct PartialSums<const BY_HAND: bool>;

#[kernel]
impl<const BY_HAND: bool> Kernel for PartialSums<BY_HAND> {
    fn thread(t: Thread, input: &[f32], sums: &[Scatter<f32>]) {
        let mut sum = 0.0;
        if BY_HAND {
            let mut i = t.global_index();
            while i < input.len() {
                sum += input[i];
                i += t.global_size();
            }
        } else {
            t.stride(input.len()).for_each(|i| sum += input[i]);
        }
        sums[t.global_index()].set(sum);
    }
}

/// Running sums, with no word of any position.
struct RunningSums;

#[kernel]
impl Kernel for RunningSums {
    fn thread(t: Thread, values: Out<f32>) {
        let mut sum = 0.0;
        for (_, value) in t.own(values) {
            sum += *value;
            *value = sum;
        }
    }
}

#[test]
fn an_automatic_grid_that_a_result_can_tell_has_one_size() -> Result<()> {
    let threads = AUTOMATIC_BLOCKS * BLOCK;
    let input = terms(2 * threads + 1000);
    let mut running = input.clone();
    for i in threads..running.len() {
        running[i] += running[i - threads];
    }
    let partial = partial_sums(&input, threads);
    for device in devices()? {
        let stream = device.stream()?;
        let mut values = device.upload(&input)?;
        let mut sums = [device.zeros(threads)?, device.zeros(threads)?];
        launch!(stream, PartialSums::<false>, Grid::auto(), (&values, &mut sums[0]))?;
        launch!(stream, PartialSums::<true>, Grid::auto(), (&values, &mut sums[1]))?;
        launch!(stream, RunningSums, Grid::auto(), (&mut values))?;
        assert!(stream.download(&sums[0])? == partial, "{device:?}");
        assert!(stream.download(&sums[1])? == partial, "{device:?}");
        assert!(stream.download(&values)? == running, "{device:?}");
    }
    Ok(())
}

struct Measure<const DECLARED: u32>;

#[kernel]
impl<const DECLARED: u32> Kernel for Measure<DECLARED> {
    const BLOCK: BlockSize = match DECLARED {
        0 => BlockSize::DEFAULT,
        1 => BlockSize::exactly(8),
        2 => BlockSize::exactly(8).any_warp_size().any_block_count(),
        _ => BlockSize::preferred(8),
    };

    fn thread(t: Thread, shape: &[Scatter<[usize; 3]>]) {
        if t.global_index() == 0 {
            shape[0].set([t.block_count(), t.block_size(), t.warp_size()]);
        }
    }
}

fn measure<const DECLARED: u32>(device: &Device, grid: Grid) -> Result<[usize; 3]> {
    let stream = device.stream()?;
    let mut shape = device.zeros(1)?;
    launch!(stream, Measure::<DECLARED>, grid, (&mut shape))?;
    Ok(stream.download(&shape)?[0])
}

#[test]
fn only_the_authors_word_lets_a_visible_shape_differ() -> Result<()> {
    for device in devices()? {
        assert_eq!(measure::<0>(&device, Grid::auto())?, [AUTOMATIC_BLOCKS, BLOCK, WARP]);
        assert_eq!(measure::<0>(&device, Grid::auto().with_block(1000))?, [132, 1000, WARP]);
        assert_eq!(measure::<0>(&device, Grid::items(300))?, [2, BLOCK, WARP]);
        assert_eq!(measure::<1>(&device, Grid::auto())?, [4096, 8, WARP]);
        assert_eq!(measure::<2>(&device, Grid::auto())?[1..], [8, device.info().warp_size]);
    }
    let one_core = Device::open_with(&Options::new().backend("cpu").threads(1))?;
    assert_eq!(measure::<2>(&one_core, Grid::auto())?, [1, 8, 1]);
    assert_eq!(measure::<3>(&one_core, Grid::auto())?, [1, 1, 1]);
    Ok(())
}

/// A thread for each item, as in CUDA.
struct Number;

#[kernel]
impl Kernel for Number {
    fn thread(t: Thread, numbers: &[Scatter<usize>]) {
        let i = t.global_index();
        if i < numbers.len() {
            numbers[i].set(i);
        }
    }
}

#[test]
fn a_thread_for_each_item_needs_a_grid_of_items() -> Result<()> {
    let stream = stream();
    let mut numbers = zeros(700);
    for grid in [Grid::auto(), Grid::auto().with_block(64)] {
        let error = launch!(stream, Number, grid, (&mut numbers)).unwrap_err();
        assert!(matches!(&error, Error::Invalid(why) if why.contains("Grid::items")), "{error}");
    }
    launch!(stream, Number, Grid::items(700), (&mut numbers))?;
    assert!(stream.download(&numbers)?.into_iter().eq(0..700));
    Ok(())
}

/// Kernels that need an index to go to one thread in all their shares. `long` only makes the views differ in length.
struct Pair<const DECLARED: bool>;
const ZIPPED: u32 = 0;
const IN_TURN: u32 = 1;

const fn pair_block(is_declared: bool) -> BlockSize {
    if is_declared { BlockSize::preferred(64) } else { BlockSize::DEFAULT }
}

#[kernel]
impl<const DECLARED: bool> Kernel<ZIPPED> for Pair<DECLARED> {
    const BLOCK: BlockSize = pair_block(DECLARED);

    fn thread(t: Thread, len: usize, indices: Out<usize>, _long: Out<usize>) {
        for ((_, index), (i, j)) in t.own(indices.prefix(len)).zip(t.stride(len).zip(t.stride(3 * len))) {
            *index = i + j;
        }
    }
}

#[kernel]
impl<const DECLARED: bool> Kernel<IN_TURN> for Pair<DECLARED> {
    const BLOCK: BlockSize = pair_block(DECLARED);

    fn thread(t: Thread, doubles: &[Scatter<usize>], copies: Out<usize>, _long: Out<usize>) {
        for i in t.stride(doubles.len()) {
            doubles[i].set(2 * i);
        }
        for (i, copy) in t.own(copies) {
            *copy = doubles[i].get();
        }
    }
}

fn check_pairs<const DECLARED: bool>(device: &Device, len: usize, longest: usize) -> Result<()> {
    let stream = device.stream()?;
    let expected = Vec::from_iter((0..len).map(|i| 2 * i));
    let mut long = device.zeros(longest)?;
    let mut indices = device.zeros(len + 300)?;
    launch!(stream, Pair::<DECLARED>[ZIPPED], Grid::auto(), (len, &mut indices, &mut long))?;
    assert_eq!(stream.download(indices.slice(..len)?)?, expected);
    for staged in [len, 2 * len] {
        let mut doubles = device.zeros(staged)?;
        let mut copies = device.zeros(len)?;
        launch!(stream, Pair::<DECLARED>[IN_TURN], Grid::auto(), (&mut doubles, &mut copies, &mut long))?;
        assert_eq!(stream.download(&copies)?, expected);
    }
    Ok(())
}

#[test]
fn own_and_stride_give_an_index_to_the_same_thread() -> Result<()> {
    for device in devices()? {
        for (len, longest) in [(1, 0), (1000, 0), (1000, 9000)] {
            check_pairs::<false>(&device, len, longest)?;
            check_pairs::<true>(&device, len, longest)?;
        }
    }
    Ok(())
}

struct HalfAWarp;

#[kernel]
impl Kernel for HalfAWarp {
    fn thread(t: Thread, votes: &[Atomic<u64>]) {
        if t.lane() < 16 {
            votes[0].or(t.warp_ballot(true));
        }
    }
}

#[test]
fn the_cpu_reports_a_collective_that_only_part_of_a_warp_reaches() -> Result<()> {
    let cpu = Device::open("cpu")?;
    let stream = cpu.stream()?;
    launch!(stream, HalfAWarp, Grid::blocks(1), (&cpu.zeros(1)?))?;
    let message = stream.wait().unwrap_err().to_string();
    assert!(message.contains("only some threads of the warp") && message.contains("shapes.rs"), "{message}");
    Ok(())
}
