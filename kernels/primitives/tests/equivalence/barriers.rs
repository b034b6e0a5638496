//! The barriers of the scan and the sorts are needed, and the tests would notice their loss.

use std::collections::BTreeSet;

use isokern::Device;
use isokern_ir::{Intrinsic, Statement, Value, walk};
use isokern_testkit::Outcome;

use crate::{sorted, sorted_in_rust, sums};

/// The file and line of each barrier in the kernels whose names start in one of these ways.
fn barriers(kernels: &[&str]) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    let entries = isokern_primitives::entries();
    for entry in entries.iter().filter(|entry| kernels.iter().any(|name| entry.name().starts_with(name))) {
        for function in &entry.program().unwrap().functions {
            walk(&function.body, &mut |located| {
                if let Statement::Set(_, Value::Intrinsic(Intrinsic::Barrier | Intrinsic::WarpSync, _)) =
                    located.statement
                {
                    found.insert(located.location.to_string());
                }
            });
        }
    }
    found
}

/// The loss of `unseen` of them may go unnoticed.
fn assert_each_is_needed(
    barriers: BTreeSet<String>,
    at_least: usize,
    unseen: usize,
    test: impl Fn(&Device) -> Outcome<bool>,
) {
    let passes =
        |settings: &str| test(&Device::open(&format!("check:block=64{settings}")).unwrap()).unwrap_or(false);
    assert!(passes("") && barriers.len() >= at_least, "{barriers:?}");
    let unnoticed: Vec<_> = barriers.iter().filter(|at| passes(&format!(",without_barrier={at}"))).collect();
    assert!(unnoticed.len() <= unseen, "nothing fails without {unnoticed:?}");
}

#[test]
fn of_the_scan() {
    let (items, expected) = (vec![1.0; 8000], Vec::from_iter((1..=8000u16).map(f32::from)));
    assert_each_is_needed(barriers(&["Scan<", "Reduce<"]), 8, 0, |device| {
        Ok(sums(device, &items)? == (expected.clone(), vec![8000.0]))
    });
}

#[test]
fn of_the_sorts() {
    let keys: Vec<_> = (0..17_000u32).map(|i| (i.wrapping_mul(2_654_435_761) >> 16) as i16).collect();
    let (few, offsets) = (&keys[..400], [0, 100, 400]);
    // The longer has deep tiles.
    let sorts = |device: &Device, len: usize| -> Outcome<bool> {
        Ok(sorted(device, &keys[..len], None)? == sorted_in_rust(&keys[..len], &[0, len as u32]))
    };
    // The barriers before the ranking and after each of its rounds order only atomics, and eight ballots follow them. `check`
    // keeps warps too nearly in step for one to be that far ahead, and its ballots order memory, which a GPU's need not.
    assert_each_is_needed(barriers(&["RadixSort", "SegmentedSort"]), 9, 2, |device| {
        Ok(sorted(device, few, Some(&offsets))? == sorted_in_rust(few, &offsets)
            && sorts(device, 5000)?
            && sorts(device, keys.len())?)
    });
}
