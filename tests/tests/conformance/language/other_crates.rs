//! Helpers, types and traits of another crate.

use isokern::prelude::*;
use isokern_tests_foreign::{Load, Tally, twice, weighted as renamed};

#[device]
struct Parcel(u32);

#[device]
impl Load for Parcel {
    fn net(&self) -> u32 {
        self.0 + 1
    }
}

#[test]
fn helpers_of_another_crate_run_in_a_kernel() {
    let weighted = |x: u32| x * [3, 5, 7, 11][x as usize % 4];
    assert_kernel!(
        0..9,
        |x: u32| [weighted(x), weighted(weighted(x)), 3 * x, weighted(x) + weighted(2), weighted(x + 1)],
        fn(x: u32) -> [u32; 5] {
            let sum = Tally::of(x) + Tally::of(2);
            [isokern_tests_foreign::weighted(x), twice(x, renamed), twice(x, |y| y + x), sum.total(), Parcel(x).gross()]
        }
    );
}
