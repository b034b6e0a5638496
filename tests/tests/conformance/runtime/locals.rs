//! Large local arrays and large grids work, or are refused alike on every backend.

use isokern::prelude::*;
use isokern::{Error, Result};

use super::{AddTo, stream, zeros};

/// The words that fill the limit.
const MOST: usize = 30 << 10;

struct Large<const N: usize, const MEETS: bool>;

#[kernel]
impl<const N: usize> Kernel for Large<N, true> {
    fn thread(t: Thread, at: usize, out: Out<u32>) {
        let mut table = [1u32; N];
        table[at + t.global_index()] = 5;
        t.sync();
        for (_, value) in t.own(out) {
            *value = table[at];
        }
    }
}

#[device]
fn filled<const N: usize>(value: u32) -> [u32; N] {
    [value; N]
}

#[kernel]
impl<const N: usize> Kernel for Large<N, false> {
    fn thread(t: Thread, at: usize, out: Out<u32>) {
        for (i, value) in t.own(out) {
            *value = filled::<N>(5 - 4 * i as u32)[at];
        }
    }
}

macro_rules! run {
    ($words:expr, $meets:literal) => {{
        let stream = stream();
        let mut out = zeros(2);
        let launched = launch!(stream, Large<{ $words }, $meets>, Grid::blocks(1).with_block(2), (9000usize, &mut out));
        launched.and_then(|_| stream.download(&out))
    }};
}

#[test]
fn arrays_up_to_the_limit_work() -> Result<()> {
    assert_eq!(run!(MOST, true)?, [5, 1]);
    assert_eq!(run!(MOST / 2, false)?, [5, 1]);
    Ok(())
}

#[test]
fn a_larger_array_is_refused_with_its_size() {
    for (result, expected) in [
        (run!(MOST + 1, true), "122884 of them for `table`, and the limit is 122880"),
        (run!(1 << 24, true), "67108864 of them for `table`"),
        (run!(1 << 24, false), "needs 67108864 bytes"),
    ] {
        let error = result.unwrap_err();
        let message = error.to_string();
        assert!(matches!(error, Error::Compile { .. }) && message.contains(expected), "{message}");
        assert!(message.contains("locals.rs:"), "{message}");
    }
}

#[test]
fn a_grid_whose_threads_cannot_be_counted_is_refused() {
    let mut values = zeros::<u32>(8);
    for grid in [
        Grid::new([1 << 30, 1 << 15, 1 << 15], [16, 1, 1]),
        Grid::new([i32::MAX as usize, 65_535, 65_535], [1024, 1, 1]),
        Grid::new([1, 1, 1], [1 << 32, 1 << 32, 1]),
        Grid::items(usize::MAX),
        Grid::items(1 << 50).with_block(1),
        Grid::blocks(usize::MAX),
    ] {
        let result = launch!(stream(), AddTo, grid, (&mut values, 1));
        assert!(matches!(result, Err(Error::Invalid(_))), "{grid:?} gave {result:?}");
    }
}

#[test]
fn a_large_constant_that_is_used_often_fits_on_the_stack() -> Result<()> {
    #[allow(clippy::large_const_arrays)]
    const TABLE: [u64; 20_000] = [7; 20_000];

    struct Often;

    #[kernel]
    impl Kernel for Often {
        fn thread(t: Thread, out: Out<u64>) {
            t.sync();
            for (i, value) in t.own(out) {
                *value = TABLE[i] + TABLE[i + 1] + TABLE[i + 2] + TABLE[i + 3];
                *value += TABLE[i + 4] + TABLE[i + 5] + TABLE[i + 6] + TABLE[i + 7];
            }
        }
    }

    let stream = stream();
    let mut out = zeros(2);
    launch!(stream, Often, Grid::blocks(1).with_block(2), (&mut out))?;
    assert_eq!(stream.download(&out)?, [56; 2]);
    Ok(())
}

#[test]
fn a_large_element_is_poisoned() -> Result<()> {
    let stream = stream();
    let mut large = zeros::<[[u32; 1024]; 1024]>(1);
    stream.poison(&mut large)?;
    assert_eq!(stream.download(&large)?[0][1023][1023], 0x7f7f_7f7f);
    Ok(())
}
