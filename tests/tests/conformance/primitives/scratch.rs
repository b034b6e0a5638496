use isokern_primitives::Sum;

use super::{Bench, Case, assert_same};

/// Sorts and then scans with no wait between, so each call finds what the last left in the scratch memory.
fn sort_and_scan(bench: &mut Bench, len: usize) {
    let mut expected = Case::whole(len, None).items(|random| random as u32 % 1000);
    let (mut keys, mut sums) = (bench.upload(&expected), bench.upload(&expected));
    bench.call().sort(&mut keys).unwrap();
    bench.call().inclusive_scan(Sum, &keys, &mut sums).unwrap();
    expected.sort_unstable();
    for i in 1..len {
        expected[i] += expected[i - 1];
    }
    assert_same(&bench.download(&sums), &expected);
}

#[test]
fn scratch_memory_is_reused_and_stops_growing() {
    let mut bench = Bench::plain();
    assert_eq!(bench.scratch.bytes(), 0);
    sort_and_scan(&mut bench, 100);
    sort_and_scan(&mut bench, 70_000);
    let warm = bench.scratch.bytes();
    assert!((4 * 70_000..5 * 70_000).contains(&warm), "{warm} bytes");
    for len in [70_000, 10, 0, 40_000, 70_000] {
        sort_and_scan(&mut bench, len);
    }
    assert_eq!(bench.scratch.bytes(), warm);
}
