//! Shared memory and barriers, at any block size.

use isokern::Result;
use isokern::prelude::*;

use super::{stream, upload, zeros};

const BLOCK_SIZES: [usize; 9] = [1, 2, 3, 31, 32, 33, 100, 257, 1024];

/// Passes each thread's value to the thread below it, through shared memory.
#[device]
fn pass_down<S>(t: Thread<S>, slots: &[Cell<u32>], value: u32) -> u32 {
    slots[t.thread_index()].set(value);
    t.sync();
    let received = slots[(t.thread_index() + 1) % t.block_size()].get();
    t.sync();
    received
}

#[test]
fn barriers_order_shared_memory_in_loops_and_helpers() -> Result<()> {
    struct Rotate;
    #[kernel]
    impl Kernel for Rotate {
        fn thread(t: Thread, slots: &[Cell<u32>], out: &[Scatter<u32>]) {
            let mut value = t.global_index() as u32;
            // The number of barriers differs between blocks, but not within one.
            for _ in 0..t.block_index() {
                value = pass_down(t, slots, value);
            }
            out[t.global_index()].set(value);
        }
    }

    for size in BLOCK_SIZES {
        let (stream, mut out) = (stream(), zeros(4 * size));
        launch!(stream, Rotate, Grid::blocks(4).with_block(size), (shared(size), &mut out))?;
        let expected =
            (0..4).flat_map(|block| (0..size).map(move |i| (block * size + (i + block) % size) as u32));
        assert!(stream.download(&out)?.into_iter().eq(expected), "{size}");
    }
    Ok(())
}

#[test]
fn a_barrier_also_orders_a_blocks_global_writes() -> Result<()> {
    struct Mirror;
    #[kernel]
    impl Kernel for Mirror {
        fn thread(t: Thread, values: &[Scatter<usize>]) {
            let mine = &values[t.block_index() * t.block_size()..][..t.block_size()];
            mine[t.thread_index()].set(t.global_index());
            t.sync();
            let opposite = mine[mine.len() - 1 - t.thread_index()].get();
            t.sync();
            mine[t.thread_index()].set(opposite);
        }
    }

    for threads in [[1, 1, 1], [33, 1, 1], [5, 3, 7]] {
        let size: usize = threads.iter().product();
        let (stream, mut values) = (stream(), zeros(6 * size));
        launch!(stream, Mirror, Grid::new([3, 2, 1], threads), (&mut values))?;
        let expected = (0..6).flat_map(|block| (block * size..(block + 1) * size).rev());
        assert!(stream.download(&values)?.into_iter().eq(expected), "{threads:?}");
    }
    Ok(())
}

#[derive(Shared)]
struct Tallies {
    marker: Cell<u8>,
    bins: [Atomic<u32>; 16],
    weights: [[Cell<f64>; 4]; 4],
}

#[test]
fn fixed_and_launch_sized_shared_memory_do_not_overlap() -> Result<()> {
    struct Histogram;
    #[kernel]
    impl Kernel for Histogram {
        type Shared = Tallies;

        fn thread(
            t: Thread<Self::Shared>,
            keys: &[usize],
            odd: &[Cell<u8>],
            sum: &[Atomic<u64>],
            out: &[Atomic<u64>],
        ) {
            let shared = t.shared();
            for bin in t.block_stride(16) {
                shared.bins[bin].set(0);
                shared.weights[bin / 4][bin % 4].set(bin as f64 + 1.0);
            }
            t.block_stride(odd.len()).for_each(|i| odd[i].set(3));
            if t.thread_index() == 0 {
                shared.marker.set(2);
                sum[0].set(0);
            }
            t.sync();
            for i in t.stride(keys.len()) {
                shared.bins[keys[i] % 16].add(1);
                sum[0].add(u64::from(shared.marker.get() * odd[i % odd.len()].get()));
            }
            t.sync();
            for bin in t.block_stride(16) {
                out[bin]
                    .add(u64::from(shared.bins[bin].get()) * shared.weights[bin / 4][bin % 4].get() as u64);
            }
            if t.thread_index() == t.block_size() - 1 {
                out[16].add(sum[0].get());
            }
        }
    }

    let keys: Vec<usize> = (0..3000).map(|i| i * i / 7).collect();
    let mut expected = [0; 17];
    keys.iter().for_each(|key| expected[key % 16] += key % 16 + 1);
    expected[16] = 6 * keys.len();
    let keys = upload(keys);
    for grid in BLOCK_SIZES.map(|size| Grid::blocks(3).with_block(size)).into_iter().chain([Grid::auto()]) {
        let (stream, out) = (stream(), zeros(17));
        launch!(stream, Histogram, grid, (&keys, shared(5), shared(1), &out))?;
        assert_eq!(stream.download(&out)?, expected.map(|count| count as u64), "{grid:?}");
    }
    Ok(())
}

#[test]
fn the_scratch_of_collectives_counts_as_shared_memory() -> Result<()> {
    struct Sum;
    #[kernel]
    impl Kernel for Sum {
        const BLOCK: BlockSize = BlockSize::preferred(64);

        fn thread(t: Thread, slots: &[Cell<u8>], total: &[Atomic<u64>]) {
            t.block_stride(slots.len()).for_each(|i| slots[i].set(1));
            let own: u64 = t.block_stride(slots.len()).map(|i| u64::from(slots[i].get())).sum();
            let sums = t.block_reduce([own, 0, 0, 0], |a, b| [a[0] + b[0], 0, 0, 0]);
            total[0].set(sums[0]);
        }
    }

    // The preferred block has two warps, and any other shares the code for 32.
    for (grid, scratch) in [(Grid::blocks(1), 2 * 32), (Grid::blocks(1).with_block(48), 32 * 32)] {
        let stream = stream();
        let total = zeros(1);
        let most = 48 * 1024 - scratch;
        launch!(stream, Sum, grid, (shared(most), &total))?;
        assert_eq!(stream.download(&total)?, [most as u64]);
        let error = launch!(stream, Sum, grid, (shared(most + 1), &total)).unwrap_err().to_string();
        assert!(
            error.contains(&format!("49153 bytes of shared memory, over 49152; {scratch} of them")),
            "{error}"
        );
    }
    Ok(())
}

#[test]
fn shared_memory_reaches_48_kib_and_no_further() -> Result<()> {
    struct Sum;
    #[kernel]
    impl Kernel for Sum {
        fn thread(t: Thread, slots: &[Cell<u32>], total: &[Atomic<u32>]) {
            t.block_stride(slots.len()).for_each(|i| slots[i].set(i as u32));
            t.sync();
            total[0].add(t.block_stride(slots.len()).map(|i| slots[slots.len() - 1 - i].get()).sum());
        }
    }

    let (stream, total, grid) = (stream(), zeros(1), Grid::blocks(2).with_block(48));
    launch!(stream, Sum, grid, (shared(12 * 1024), &total))?;
    let error = launch!(stream, Sum, grid, (shared(12 * 1024 + 1), &total)).unwrap_err();
    assert!(error.to_string().contains("shared memory"), "{error}");
    assert_eq!(stream.download(&total)?, [2 * (0..12 * 1024).sum::<u32>()]);
    Ok(())
}
