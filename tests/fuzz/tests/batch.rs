//! A small batch of generated kernels. `cargo xtask fuzz` runs more.

use isokern::prelude::*;
use isokern_fuzz::kernel::{Board, Input, Seen, Subject, Teamwork, Trace};
use isokern_fuzz::{Case, Features, compare, oracle};

include!(concat!(env!("OUT_DIR"), "/batch.rs"));

#[test]
fn generated_kernels_agree_with_their_oracles() -> isokern::Result<()> {
    let summary = compare(CASES, &isokern_fuzz::devices()?);
    assert!(summary.differences.is_empty(), "{summary}");
    assert!(summary.values > 100 * CASES.len() && summary.failures > 0, "the batch shows little: {summary}");
    Ok(())
}

struct Quotient;

const BEFORE_QUOTIENT: u32 = line!();
#[device]
impl Subject for Quotient {
    fn run(x: &Input, t: &mut Trace) {
        (x.a.u8 / (x.b.u8 & 3)).seen(t);
    }
}

/// What the runner says about `Quotient` and an oracle that divides on the line after `before`.
fn report(oracle: fn(&Input, &mut Trace), before: u32) -> String {
    let case = Case::apart::<Quotient>(7, Features::ALL, oracle, [BEFORE_QUOTIENT + 3, before]);
    compare(&[case], &[Device::open("cpu").unwrap()]).to_string()
}

#[test]
fn a_wrong_value_or_failure_is_reported() {
    let before = line!();
    let same = report(|x, t| _ = (x.a.u8 / (x.b.u8 & 3)).seen(t), before);
    assert!(same.starts_with("1 of 1 kernels agree"), "{same}");

    let value = report(|x, t| _ = (x.a.u8 % (x.b.u8 & 3)).seen(t), before);
    assert!(value.starts_with("seed 7 differs on cpu: word 0 is"), "{value}");
    assert!(value.contains("cargo xtask fuzz --seed 7 --count 1") && value.contains("0 of 1"), "{value}");

    let line = report(|x, t| _ = (x.a.u8 / (x.b.u8 & 3)).seen(t), before);
    assert!(line.contains("that is line 1 below, but the oracle fails at line"), "{line}");

    let unexpected = report(|x, t| _ = x.a.u8.seen(t), before);
    assert!(unexpected.contains("but the oracle passes"), "{unexpected}");

    let missing = report(|_, _| panic!("always"), before);
    assert!(missing.contains("but the oracle fails"), "{missing}");
}

struct Tally;

#[device]
impl Teamwork for Tally {
    fn run(x: &Input, t: &mut Trace, g: Thread<Board>, totals: &[Atomic<u64>]) {
        g.shared().unsigned[0].add(x.a.u32);
        g.sync();
        g.shared().unsigned[0].get().seen(t);
        totals[0].add(1);
    }
}

#[test]
fn a_wrong_shared_value_or_total_is_reported() {
    fn tally<const SHARED: u32, const TOTAL: u64>(
        x: &Input,
        t: &mut Trace,
        g: oracle::Thread<oracle::Board>,
        totals: &[oracle::Atomic<u64>],
    ) {
        g.shared().unsigned[0].add(x.a.u32.wrapping_add(SHARED));
        g.sync();
        g.shared().unsigned[0].get().seen(t);
        totals[0].add(TOTAL);
    }
    let report = |oracle| {
        let case = Case::together::<Tally>(7, Features::ALL, oracle, [0, 0]);
        compare(&[case], &[Device::open("cpu").unwrap()]).to_string()
    };
    assert!(report(tally::<0, 1>).starts_with("1 of 1 kernels agree"));
    assert!(report(tally::<1, 1>).starts_with("seed 7 differs on cpu: word 0 is"));
    assert!(report(tally::<0, 2>).starts_with("seed 7 differs on cpu: the totals are"));
}
