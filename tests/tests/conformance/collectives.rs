//! Block and warp collectives, against the binary tree that they promise to follow.

use isokern::prelude::*;

const BLOCK_SIZES: [usize; 14] = [1, 2, 3, 7, 31, 32, 33, 64, 65, 96, 200, 256, 449, 1024];
const BLOCKS: usize = 3;

/// A float sum, and a hash that changes with any change of grouping or order.
#[derive(Clone, Copy, Debug, PartialEq, Data)]
struct Trace {
    sum: f32,
    hash: u64,
}

#[device]
fn join(earlier: Trace, later: Trace) -> Trace {
    let mixed = earlier.hash * 0x9e37_79b9_7f4a_7c15 + later.hash;
    Trace { sum: earlier.sum + later.sum, hash: mixed ^ (mixed >> 29) }
}

#[device]
fn leaf(index: usize) -> Trace {
    Trace { sum: 1.0 / (index + 3) as f32, hash: index as u64 + 1 }
}

/// The left child covers the largest power of two that leaves something for the right.
fn tree(first: usize, len: usize) -> Trace {
    if len == 1 {
        return leaf(first);
    }
    let left = len.next_power_of_two() / 2;
    join(tree(first, left), tree(first + left, len - left))
}

/// The warps of a kernel that declares nothing, or the device's own.
const fn warps(are_own: bool) -> BlockSize {
    if are_own { BlockSize::DEFAULT.any_warp_size() } else { BlockSize::DEFAULT }
}

fn warp_size(is_own: bool) -> usize {
    if is_own { crate::device().info().warp_size } else { 32 }
}

struct Collect<const OWN_WARPS: bool>;
const BLOCK: u32 = 0;
const WARP: u32 = 1;

#[kernel]
impl<const OWN_WARPS: bool> Kernel<BLOCK> for Collect<OWN_WARPS> {
    const BLOCK: BlockSize = warps(OWN_WARPS);

    fn thread(t: Thread, results: &[Scatter<[Trace; 3]>]) {
        let own = leaf(t.global_index());
        // Back to back and in a loop, so each finds the last one's values in shared memory.
        for _ in 0..2 {
            let scanned = t.block_scan(own, join);
            let total = t.block_reduce(own, join);
            results[t.global_index()].set([scanned, total, t.block_broadcast(own, t.block_size() / 2)]);
        }
    }
}

#[kernel]
impl<const OWN_WARPS: bool> Kernel<WARP> for Collect<OWN_WARPS> {
    const BLOCK: BlockSize = warps(OWN_WARPS);

    fn thread(t: Thread, results: &[Scatter<[Trace; 3]>]) {
        let own = leaf(t.global_index());
        let (scanned, total) = (t.warp_scan(own, join), t.warp_reduce(own, join));
        results[t.global_index()].set([scanned, total, t.warp_shuffle(own, t.lane() + 1)]);
    }
}

#[test]
fn block_collectives_follow_the_tree_at_any_size() {
    check_blocks::<false>();
    check_blocks::<true>();
}

fn check_blocks<const OWN_WARPS: bool>() {
    let stream = crate::device().stream().unwrap();
    for size in BLOCK_SIZES {
        let mut results = crate::device().zeros(BLOCKS * size).unwrap();
        launch!(stream, Collect::<OWN_WARPS>[BLOCK], Grid::blocks(BLOCKS).with_block(size), (&mut results))
            .unwrap();
        for (index, found) in stream.download::<[Trace; 3]>(&results).unwrap().into_iter().enumerate() {
            let first = index - index % size;
            let expected = [tree(first, index - first + 1), tree(first, size), leaf(first + size / 2)];
            assert_eq!(found, expected, "thread {index} with blocks of {size}");
        }
    }
}

#[test]
fn warp_collectives_follow_the_tree_in_full_and_short_warps() {
    check_warps::<false>();
    check_warps::<true>();
}

fn check_warps<const OWN_WARPS: bool>() {
    let stream = crate::device().stream().unwrap();
    let width = warp_size(OWN_WARPS);
    for size in BLOCK_SIZES {
        let mut results = crate::device().zeros(BLOCKS * size).unwrap();
        launch!(stream, Collect::<OWN_WARPS>[WARP], Grid::blocks(BLOCKS).with_block(size), (&mut results))
            .unwrap();
        for (index, found) in stream.download::<[Trace; 3]>(&results).unwrap().into_iter().enumerate() {
            let lane = index % size % width;
            let (first, len) = (index - lane, width.min(size - (index % size - lane)));
            let next = if lane + 1 < len { index + 1 } else { index };
            assert_eq!(
                found,
                [tree(first, lane + 1), tree(first, len), leaf(next)],
                "thread {index} of {size}"
            );
        }
    }
}

struct Vote<const OWN_WARPS: bool>;

#[kernel]
impl<const OWN_WARPS: bool> Kernel for Vote<OWN_WARPS> {
    const BLOCK: BlockSize = warps(OWN_WARPS);

    fn thread(t: Thread, below: usize, results: &[Scatter<(usize, [bool; 4], u64)>]) {
        let holds = t.thread_index() < below;
        let votes = [t.block_any(holds), t.block_all(holds), t.warp_any(holds), t.warp_all(holds)];
        results[t.thread_index()].set((t.block_count_if(holds), votes, t.warp_ballot(holds)));
    }
}

#[test]
fn votes_count_only_the_threads_that_exist() {
    check_votes::<false>();
    check_votes::<true>();
}

fn check_votes<const OWN_WARPS: bool>() {
    let stream = crate::device().stream().unwrap();
    let width = warp_size(OWN_WARPS);
    for (size, below) in BLOCK_SIZES.into_iter().flat_map(|size| [(size, 0), (size, size / 3), (size, size)])
    {
        let mut results = crate::device().zeros(size).unwrap();
        launch!(stream, Vote::<OWN_WARPS>, Grid::blocks(1).with_block(size), (below, &mut results)).unwrap();
        let found: Vec<(usize, [bool; 4], u64)> = stream.download(&results).unwrap();
        for (thread, found) in found.into_iter().enumerate() {
            let first = thread - thread % width;
            let end = size.min(first + width);
            let ballot = (first..end.min(below)).map(|voter| 1 << (voter - first)).sum();
            let votes = [below > 0, below == size, below > first, below >= end];
            assert_eq!(found, (below, votes, ballot), "thread {thread} of {size}");
        }
    }
}

struct Broadcast;

#[kernel]
impl Kernel for Broadcast {
    fn thread(t: Thread, from: usize) {
        t.block_broadcast(1u32, from);
    }
}

#[test]
fn a_broadcast_from_a_missing_thread_is_an_error() {
    let stream = crate::device().stream().unwrap();
    let queued = launch!(stream, Broadcast, Grid::blocks(1).with_block(4), (4));
    let message = queued.and_then(|_| stream.wait()).unwrap_err().to_string();
    assert!(message.contains("no such thread") && message.contains("conformance"), "{message}");
}

/// Each warp has its own number of ballots and shuffles before all meet again.
struct Uneven;

#[kernel]
impl Kernel for Uneven {
    fn thread(t: Thread, results: &[Scatter<(u64, usize, usize)>]) {
        let warp = t.thread_index() / t.warp_size();
        let mut votes = 0;
        for round in 0..warp % 3 {
            votes += t.warp_ballot(t.lane() == round + warp);
        }
        let mut source = 0;
        if warp.is_multiple_of(2) {
            source = t.warp_shuffle(t.thread_index(), 3);
        }
        results[t.thread_index()].set((votes, source, t.block_count_if(t.lane() < 5)));
    }
}

#[test]
fn neighbouring_warps_may_take_different_branches() {
    let stream = crate::device().stream().unwrap();
    let mut results = crate::device().zeros(200).unwrap();
    launch!(stream, Uneven, Grid::blocks(1).with_block(200), (&mut results)).unwrap();
    for (thread, found) in stream.download::<(u64, usize, usize)>(&results).unwrap().into_iter().enumerate() {
        let warp = thread / 32;
        let votes = (0..warp % 3).map(|round| 1 << (round + warp)).sum();
        let source = if warp % 2 == 0 { 32 * warp + 3 } else { 0 };
        assert_eq!(found, (votes, source, 35), "thread {thread}");
    }
}

#[kernel]
fn reduce_range(t: Thread, len: usize, found: &[Scatter<Trace>]) {
    found[t.thread_index()].set(t.block_reduce_over(len, leaf(99), leaf, join));
}

#[test]
fn a_range_is_reduced_in_one_order_by_any_block() -> isokern::Result<()> {
    let stream = crate::device().stream()?;
    for len in [0, 1, 255, 256, 700] {
        let mut nodes =
            Vec::from_iter((0..256).map(|strand| (strand..len).step_by(256).map(leaf).fold(leaf(99), join)));
        while nodes.len() > 1 {
            nodes = nodes.chunks(2).map(|pair| join(pair[0], pair[1])).collect();
        }
        for threads in BLOCK_SIZES {
            let mut found = crate::device().zeros(threads)?;
            launch!(stream, reduce_range, Grid::blocks(1).with_block(threads), (len, &mut found))?;
            assert_eq!(stream.download(&found)?, nodes.repeat(threads), "{len} items, {threads} threads");
        }
    }
    Ok(())
}

/// For each row: the running sums of its values, its total, and whether it has a zero.
#[kernel(block = BlockSize::preferred(64))]
fn sum_rows(
    t: Thread,
    is_alone: bool,
    starts: &[u32],
    values: &[u32],
    sums: &[Scatter<u32>],
    totals: &[Scatter<[u32; 2]>],
) {
    let crew = t.crew(is_alone);
    for row in crew.items(totals.len()) {
        let (first, end) = (starts[row] as usize, starts[row + 1] as usize);
        let (values, sums) = (&values[first..end], &sums[first..end]);
        let own: u32 = crew.run(values.len()).map(|at| values[at]).sum();
        let mut sum = crew.scan(own, |a, b| a + b) - own;
        for at in crew.run(values.len()) {
            sum += values[at];
            sums[at].set(sum);
        }
        crew.sync();
        // These read what other threads of the crew wrote.
        let greatest = crew.stride(sums.len()).fold(0, |most: u32, at| most.max(sums[at].get()));
        let total = crew.reduce(greatest, |a, b| a.max(b));
        let has_zero = crew.any(crew.stride(values.len()).any(|at| values[at] == 0));
        if crew.index() + 1 == crew.size() {
            totals[row].set([total, has_zero as u32]);
        }
    }
}

#[test]
fn a_crew_gives_the_same_as_one_thread_and_as_a_block() {
    let (device, stream) = (crate::device(), crate::device().stream().unwrap());
    let rows =
        Vec::from_iter((0..150u32).map(|row| Vec::from_iter((0..row * row % 97).map(|at| (row + at) % 50))));
    let running =
        |values: &[u32]| Vec::from_iter((1..=values.len()).map(|len| values[..len].iter().sum::<u32>()));
    let lengths = Vec::from_iter([0].into_iter().chain(rows.iter().map(|row| row.len() as u32)));
    let (starts, values) =
        (device.upload(&running(&lengths)).unwrap(), device.upload(&rows.concat()).unwrap());
    for grid in [Grid::auto(), Grid::blocks(3).with_block(7), Grid::blocks(2).with_block(96)] {
        for is_alone in [false, true] {
            let (mut sums, mut totals) =
                (device.zeros(values.len()).unwrap(), device.zeros(rows.len()).unwrap());
            launch!(stream, sum_rows, grid, (is_alone, &starts, &values, &mut sums, &mut totals)).unwrap();
            assert!(
                stream
                    .download::<u32>(&sums)
                    .unwrap()
                    .into_iter()
                    .eq(rows.iter().flat_map(|row| running(row)))
            );
            let expected = rows.iter().map(|row| [row.iter().sum(), u32::from(row.contains(&0))]);
            assert!(
                stream.download::<[u32; 2]>(&totals).unwrap().into_iter().eq(expected),
                "{grid:?}, {is_alone}"
            );
        }
    }
}
