//! The kit as a user meets it: what it finds, what it says, and what its strategies make.

use std::process::Command;

use isokern::prelude::*;
use isokern_testkit::{Comparison, Outcome, config, same_as, same_everywhere, strategy};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{TestError, TestRunner};

#[derive(Clone, Copy, Debug, PartialEq, Data)]
enum Side {
    Near,
    Far = 7,
}

#[derive(Clone, Copy, Debug, Data)]
struct Hit {
    is_edge: bool,
    position: [f32; 2],
    side: Side,
    charge: i16,
}

/// Copies hits, but gets a charge wrong in blocks of `wrong_in` threads.
struct Relay;

#[kernel]
impl Kernel for Relay {
    const BLOCK: BlockSize = BlockSize::preferred(256);

    fn thread(t: Thread, wrong_in: usize, hits: &[Hit], copies: Out<Hit>) {
        for (i, copy) in t.own(copies) {
            *copy = hits[i];
            if t.block_size() == wrong_in && copy.charge > 40 {
                copy.charge = 0;
            }
        }
    }
}

fn relay(device: &Device, grid: Grid, wrong_in: usize, hits: &[Hit]) -> Outcome<Vec<Hit>> {
    let (stream, mut copies) = (device.stream()?, device.alloc(hits.len())?);
    launch!(stream, Relay, grid, (wrong_in, &device.upload(hits)?, &mut copies))?;
    Ok(stream.download(&copies)?)
}

fn sample<S: Strategy>(strategy: S) -> Vec<S::Value> {
    let mut runner = TestRunner::deterministic();
    (0..500).map(|_| strategy.new_tree(&mut runner).unwrap().current()).collect()
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_correct_kernel_passes(hits in strategy::buffers(strategy::awkward()), grid in strategy::grids(entry!(Relay))) {
        let agreed = same_as(hits.clone(), |device| relay(device, grid, 0, &hits))?;
        for wanted in ["cpu", "cpu:block=7", "check:warp=32,seed=0", "check:warp=64,seed=3,block=96"] {
            prop_assert!(agreed.devices.iter().any(|device| device == wanted), "{wanted}: {:?}", agreed.devices);
        }
    }
}

#[test]
fn a_failure_shrinks_and_says_where_what_and_how_to_replay() {
    let outcome = TestRunner::new(config()).run(&strategy::buffers(strategy::awkward()), |hits| {
        Ok(same_everywhere(|device| relay(device, Grid::auto(), 96, &hits)).map(drop)?)
    });
    let Err(TestError::Fail(reason, hits)) = outcome else { panic!("the fault was missed") };
    let (reason, selector) = (reason.to_string(), "check:warp=64,seed=3,block=96");
    assert_eq!(hits.len(), 1);
    assert!(
        reason.starts_with(&format!("output[0].charge is 0 on {selector}, but {} on cpu\n", hits[0].charge)),
        "{reason}"
    );
    assert!(reason.contains(&format!("replay: ISOKERN_TEST_ONLY={selector} cargo test ")), "{reason}");
}

#[test]
fn plain_rust_can_be_the_reference_within_a_tolerance() {
    let (exact, near) = ((3u32, vec![1.0f32]), (3u32, vec![1f32.next_up()]));
    let message = same_as(exact.clone(), |_| Ok(near.clone())).unwrap_err().to_string();
    assert!(
        message
            .starts_with("output.1[0] is 1.0000001 (0x3f800001) on cpu, but 1.0 (0x3f800000) in plain Rust"),
        "{message}"
    );
    assert_eq!(
        Comparison::new().within_ulps(1).run_against(exact, |_| Ok(near.clone())).unwrap().output,
        near
    );
    let message = same_as(vec![1u8], |_| Ok(vec![])).unwrap_err().to_string();
    assert!(message.starts_with("output.len() is 0 on cpu, but 1"), "{message}");
}

#[test]
fn a_finding_of_the_interpreter_fails_the_comparison() {
    let unwritten = same_everywhere(|device| Ok(device.stream()?.download(&device.alloc::<u32>(1)?)?));
    let message = unwritten.unwrap_err().to_string();
    assert!(
        message.starts_with("on check:warp=32,seed=0, ") && message.contains("uninitialised"),
        "{message}"
    );
}

/// Whether a small test of this file passes with a variable set, and all that it prints.
fn with_variable(name: &str, value: &str) -> (bool, String) {
    let mut command = Command::new(std::env::current_exe().unwrap());
    let output = command.arg("plain_rust").env("CUDA_VISIBLE_DEVICES", "").env_remove("ISOKERN_BACKEND");
    let output = output.env_remove("ISOKERN_TEST_REQUIRE").env(name, value).output().unwrap();
    (output.status.success(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn it_says_what_it_compared_and_a_required_backend_must_be_there() {
    let (passed, text) = with_variable("ISOKERN_TEST_REQUIRE", "cpu, check");
    assert!(passed && text.contains(" and check; skipped cuda"), "{text}");
    for variable in ["ISOKERN_TEST_REQUIRE", "ISOKERN_BACKEND"] {
        let (passed, text) = with_variable(variable, "cuda");
        assert!(!passed && text.contains(&format!("{variable} asks for cuda, but ")), "{text}");
    }
    let (passed, text) = with_variable("ISOKERN_TEST_ONLY", "check:seed=5");
    assert!(passed && text.contains("compares cpu and check:seed=5"), "{text}");
}

#[test]
fn the_strategies_reach_the_edges() {
    let lengths: Vec<_> = sample(strategy::buffers(Just(0u8))).iter().map(Vec::len).collect();
    assert!([0, 1, 31, 32, 33, 64, 257, 1025].iter().all(|len| lengths.contains(len)), "{lengths:?}");
    assert!(sample(strategy::lengths(0)).iter().all(|&len| len == 0));

    let hits = sample(strategy::awkward::<Hit>());
    let floats = || hits.iter().flat_map(|hit| hit.position);
    assert!(floats().any(f32::is_nan) && floats().any(f32::is_subnormal) && floats().any(f32::is_infinite));
    assert!(floats().any(|x| x.to_bits() == (-0f32).to_bits()));
    assert!(hits.iter().any(|hit| hit.side == Side::Far && hit.is_edge && hit.charge == i16::MIN));
    assert!(hits.iter().any(|hit| hit.side == Side::Near && !hit.is_edge));
    assert!(sample(strategy::finite::<(u8, f64)>()).iter().all(|(_, x)| x.is_finite()));
}

struct Narrow;

#[kernel]
impl Kernel for Narrow {
    const BLOCK: BlockSize = BlockSize::preferred(8).at_most(32).power_of_two();

    fn thread(_: Thread) {}
}

#[test]
fn blocks_keep_to_what_the_kernel_declares() {
    let mut blocks = sample(strategy::blocks(entry!(Narrow)));
    blocks.sort();
    blocks.dedup();
    assert_eq!(blocks, [[1, 1, 1], [2, 1, 1], [4, 8, 1], [8, 1, 1], [16, 1, 1], [32, 1, 1]]);
}
