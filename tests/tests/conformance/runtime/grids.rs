//! Grids, positions, and each thread's share of the work.

use isokern::Result;
use isokern::prelude::*;

use super::{AddTo, Double, stream, upload, zeros};

#[derive(Clone, Copy, Debug, PartialEq, Data)]
struct Position {
    thread: (usize, [usize; 3]),
    block: (usize, [usize; 3]),
    global: [usize; 3],
    block_shape: (usize, [usize; 3]),
    grid_shape: (usize, [usize; 3]),
    global_size: usize,
}

struct Locate;

#[kernel]
impl Kernel for Locate {
    fn thread(t: Thread, out: Out<Position>) {
        for (i, position) in t.own(out) {
            assert_eq!(i, t.global_index());
            *position = Position {
                thread: (t.thread_index(), t.thread_xyz()),
                block: (t.block_index(), t.block_xyz()),
                global: t.global_xyz(),
                block_shape: (t.block_size(), t.block_dims()),
                grid_shape: (t.block_count(), t.grid_dims()),
                global_size: t.global_size(),
            };
        }
    }
}

#[test]
fn positions_in_three_dimensions_run_x_fastest() -> Result<()> {
    let xyz = |i: usize, [x, y, _]: [usize; 3]| [i % x, i / x % y, i / (x * y)];
    for (blocks, threads) in [([3, 2, 4], [5, 3, 2]), ([1, 1, 3], [1, 7, 1]), ([2, 1, 1], [1024, 1, 1])] {
        let (block_count, block_size): (usize, usize) = (blocks.iter().product(), threads.iter().product());
        let (stream, mut out) = (stream(), zeros(block_count * block_size));
        launch!(stream, Locate, Grid::new(blocks, threads), (&mut out))?;
        for (i, position) in stream.download(&out)?.into_iter().enumerate() {
            let (thread, block) = (xyz(i % block_size, threads), xyz(i / block_size, blocks));
            let expected = Position {
                thread: (i % block_size, thread),
                block: (i / block_size, block),
                global: [0, 1, 2].map(|axis| block[axis] * threads[axis] + thread[axis]),
                block_shape: (block_size, threads),
                grid_shape: (block_count, blocks),
                global_size: block_count * block_size,
            };
            assert_eq!(position, expected);
        }
    }
    Ok(())
}

/// Counts the visits to each item through `stride`, `thin_stride`, and `block_items` with `block_stride`.
struct Visit;

#[kernel]
impl Kernel for Visit {
    fn thread(t: Thread, visits: &[Atomic<u32>], visitor: &[Scatter<usize>]) {
        for i in t.stride(visits.len()) {
            visits[i].add(1);
            visitor[i].set(t.global_index());
        }
        for i in t.thin_stride(visits.len()) {
            visits[i].add(64);
        }
        for i in t.block_items(visits.len()) {
            for part in t.block_stride(5) {
                visits[i].add(2 << part);
            }
        }
    }
}

#[test]
fn shares_cover_each_item_once_on_any_grid() -> Result<()> {
    let automatic =
        [Grid::auto(), Grid::items(1), Grid::items(777), Grid::blocks(5), Grid::auto().with_block(33)];
    for grid in automatic.into_iter().chain([Grid::items(100).with_block(7), Grid::new([2, 3, 1], [2, 1, 2])])
    {
        for len in [1, 31, 1000] {
            let (stream, visits, mut visitor) = (stream(), zeros(len), zeros(len));
            launch!(stream, Visit, grid, (&visits, &mut visitor))?;
            assert_eq!(stream.download(&visits)?, vec![0b111_1111; len], "{grid:?}");
        }
    }
    Ok(())
}

#[test]
fn an_explicit_block_size_fixes_who_visits_what() -> Result<()> {
    for (grid, threads) in [(Grid::blocks(3).with_block(7), 21), (Grid::items(50).with_block(16), 64)] {
        let (stream, visits, mut visitor) = (stream(), zeros(200), zeros(200));
        launch!(stream, Visit, grid, (&visits, &mut visitor))?;
        assert!(stream.download(&visitor)?.into_iter().eq((0..200).map(|i| i % threads)));
    }
    Ok(())
}

#[test]
fn an_item_grid_has_a_thread_for_each_item() -> Result<()> {
    for items in [1, 255, 257, 100_001] {
        let (stream, mut out) = (stream(), zeros::<Position>(1));
        launch!(stream, Locate, Grid::items(items), (&mut out))?;
        assert!(stream.download(&out)?[0].global_size >= items);
    }
    Ok(())
}

#[test]
fn empty_grids_and_buffers_do_nothing() -> Result<()> {
    let (stream, mut values) = (stream(), upload([5]));
    for grid in [Grid::items(0), Grid::blocks(0), Grid::new([4, 0, 2], [8, 1, 1])] {
        launch!(stream, AddTo, grid, (&mut values, 1))?;
    }
    let (none, mut nothing) = (zeros(0), upload([]));
    launch!(stream, Double, Grid::auto(), (&none, &mut nothing))?;
    launch!(stream, AddTo, Grid::items(8), (values.slice_mut(1..)?, 1))?;
    stream.copy(&none, &mut nothing)?;
    assert_eq!((stream.download(&values)?, stream.download(&nothing)?), (vec![5], vec![]));
    Ok(())
}

#[test]
fn declared_block_sizes_are_kept_to() -> Result<()> {
    struct Report;
    const FIXED: u32 = 0;
    const NARROW: u32 = 1;

    #[kernel]
    impl Kernel<FIXED> for Report {
        const BLOCK: BlockSize = BlockSize::exactly_xyz([4, 3, 2]);

        fn thread(t: Thread, out: Out<[usize; 3]>) {
            t.own(out).for_each(|(_, dims)| *dims = t.block_dims());
        }
    }

    #[kernel]
    impl Kernel<NARROW> for Report {
        const BLOCK: BlockSize = BlockSize::preferred(32).at_most(64).power_of_two();

        fn thread(t: Thread, out: Out<[usize; 3]>) {
            t.own(out).for_each(|(_, dims)| *dims = t.block_dims());
        }
    }

    let (stream, mut out) = (stream(), zeros(2));
    launch!(stream, Report[FIXED], Grid::auto(), (out.slice_mut(..1)?))?;
    launch!(stream, Report[NARROW], Grid::blocks(2).with_block(16), (out.slice_mut(1..)?))?;
    assert!(launch!(stream, Report[FIXED], Grid::blocks(1).with_block(8), (&mut out)).is_err());
    for size in [0, 24, 128] {
        assert!(
            launch!(stream, Report[NARROW], Grid::blocks(1).with_block(size), (&mut out)).is_err(),
            "{size}"
        );
    }
    assert_eq!(stream.download(&out)?, [[4, 3, 2], [16, 1, 1]]);
    Ok(())
}

#[test]
fn a_block_that_no_gpu_could_run_is_refused_everywhere() {
    let (stream, mut values) = (stream(), zeros(1));
    let error = launch!(stream, AddTo, Grid::blocks(1).with_block(1025), (&mut values, 1)).unwrap_err();
    assert!(error.to_string().contains("1025"), "{error}");
}
