//! A fault in a kernel is an `Err` that says where it happened; nothing hangs, and the device stays usable.

use isokern::prelude::*;
use isokern::{Error, KernelFailure, Result};

use super::{AddTo, stream, upload, zeros};

#[track_caller]
fn failure_of(stream: &Stream) -> KernelFailure {
    match stream.wait() {
        Err(Error::Kernel(failure)) => *failure,
        other => panic!("expected a kernel to fail, but got {other:?}"),
    }
}

/// Asserts that the stream fails at the line of this file that ends in the comment `marker`, with a
/// report that holds each of `parts`, and that it then works again.
#[track_caller]
fn assert_fault(stream: &Stream, marker: &str, parts: &[&str]) {
    let failure = failure_of(stream);
    let comment = format!("// {marker}");
    let line = 1 + include_str!("errors.rs").lines().position(|line| line.ends_with(&comment)).unwrap();
    assert_eq!((failure.file.as_str(), failure.line as usize), (file!(), line), "{marker}: {failure}");
    for part in parts {
        assert!(failure.to_string().contains(part), "{marker}: {part:?} is not in:\n{failure}");
    }
    let mut values = upload([1]);
    launch!(stream, AddTo, Grid::auto(), (&mut values, 1)).unwrap();
    assert_eq!(stream.download(&values).unwrap(), [2]);
}

/// Thread 5 of block 2 commits the fault numbered `kind`, given 1042 for `big` and 0 for `zero`.
struct Faulty;

#[kernel]
impl Kernel for Faulty {
    fn thread(t: Thread, kind: usize, big: usize, zero: i32, input: &[i32], out: &[Scatter<i32>]) {
        if t.block_index() != 2 || t.thread_index() != 5 {
            return;
        }
        let mut local = [1, 2, 3];
        match kind {
            0 => local[0] = input[big],                                  // read
            1 => out[big].set(1),                                        // scatter
            2 => local[big] = 1,                                         // array
            3 => local[0] = input[5..big].len() as i32,                  // range end
            4 => local[0] = input[big / 100..3].len() as i32,            // range order
            5 => local[0] = 7 / zero,                                    // division
            6 => local[0] = 7 % zero,                                    // remainder
            7 => local[0] = (i32::MIN + zero) / (zero - 1),              // division overflow
            8 => local[0] = (i32::MIN + zero) % (zero - 1),              // remainder overflow
            9 => assert!(big < 10),                                      // assert
            10 => assert!(big < 10, "far too big"),                      // assert with message
            11 => assert_eq!(zero - 77, 88),                             // assert_eq
            12 => assert_ne!(big, 1042),                                 // assert_ne
            13 => local[0] = *input.get(big).unwrap(),                   // unwrap
            14 => local[0] = *input.get(big).expect("a hit"),            // expect
            15 => panic!("gave up"),                                     // panic
            16 => local.swap(0, big),                                    // swap
            17 => local[0] = 7_i32.rem_euclid(zero),                     // library division
            18 => local.copy_from_slice(input),                          // copy
            19 => local[0] = input.chunks(zero as usize).count() as i32, // chunks
            20 => panic!("{big} is not {}", 0.5 + zero as f32),          // formatted
            21 => local[0] = zero.abs().signum() / zero,                 // after methods
            _ => unreachable!(),                                         // unreachable
        }
        out[0].set(local[0] + local[1]);
    }
}

#[test]
fn each_fault_names_its_kernel_line_thread_and_values() -> Result<()> {
    let faults: [(&str, &[&str]); 23] = [
        ("read", &["index is 1042", "len is 37"]),
        ("scatter", &["1042", "41"]),
        ("array", &["index is 1042", "len is 3"]),
        ("range end", &["1042", "37"]),
        ("range order", &["10", "3"]),
        ("division", &["zero"]),
        ("remainder", &["zero"]),
        ("division overflow", &["overflow"]),
        ("remainder overflow", &["overflow"]),
        ("assert", &["big < 10"]),
        ("assert with message", &["far too big"]),
        ("assert_eq", &["-77", "88"]),
        ("assert_ne", &["1042"]),
        ("unwrap", &["None"]),
        ("expect", &["a hit"]),
        ("panic", &["gave up"]),
        ("swap", &["1042"]),
        ("library division", &["zero"]),
        ("copy", &["37"]),
        ("chunks", &["zero"]),
        ("formatted", &["1042 is not 0.5"]),
        ("after methods", &["zero"]),
        ("unreachable", &["unreachable"]),
    ];
    let (stream, input, mut out) = (stream(), zeros(37), zeros(41));
    for (kind, (marker, values)) in faults.into_iter().enumerate() {
        launch!(stream, Faulty, Grid::blocks(4).with_block(9), (kind, 1042, 0, &input, &mut out))?;
        assert_fault(&stream, marker, &[values, &["Faulty", "block 2", "thread 5"]].concat());
        assert_eq!(stream.download(&out)?, [0; 41], "{marker}: the thread went on to store");
    }
    Ok(())
}

#[test]
fn work_after_a_fault_is_skipped_on_its_own_stream_only() -> Result<()> {
    let (failing, other) = (stream(), stream());
    let (input, mut out, mut counted, mut copied, mut apart) =
        (zeros(1), zeros(1), zeros(1), zeros(1), zeros(1));
    launch!(failing, AddTo, Grid::auto(), (&mut counted, 1))?;
    launch!(failing, Faulty, Grid::blocks(4).with_block(9), (15, 1042, 0, &input, &mut out))?;
    launch!(failing, AddTo, Grid::auto(), (&mut counted, 10))?;
    launch!(failing, super::Double, Grid::auto(), (&counted, &mut copied))?;
    launch!(failing, Faulty, Grid::blocks(4).with_block(9), (0, 1042, 0, &input, &mut out))?;
    launch!(other, AddTo, Grid::auto(), (&mut apart, 5))?;
    assert_eq!(other.download(&apart)?, [5]);

    let error = failing.download(&counted).unwrap_err();
    assert!(error.to_string().contains("gave up"), "{error}");
    assert_eq!((failing.download(&counted)?, failing.download(&copied)?), (vec![1], vec![0]));
    Ok(())
}

#[test]
fn a_fault_before_a_barrier_does_not_strand_the_block() -> Result<()> {
    struct BeforeBarrier;
    #[kernel]
    impl Kernel for BeforeBarrier {
        fn thread(t: Thread, culprit: usize, passed: &[Atomic<u32>]) {
            for (round, count) in passed.iter().enumerate() {
                assert!(t.global_index() != culprit || round < 2); // before a barrier
                t.sync();
                count.add(1);
                t.sync();
            }
        }
    }

    for (size, culprit) in [(1, 0), (33, 0), (33, 32), (100, 50)] {
        let (stream, passed) = (stream(), zeros(4));
        launch!(stream, BeforeBarrier, Grid::blocks(1).with_block(size), (culprit, &passed))?;
        assert_fault(&stream, "before a barrier", &[&format!("thread {culprit}")]);
        assert_eq!(stream.download(&passed)?, [size as u32, size as u32, 0, 0]);
    }
    Ok(())
}

#[test]
fn a_fault_in_a_phase_ends_the_block() -> Result<()> {
    struct InPhase;
    #[kernel]
    impl Kernel for InPhase {
        fn block(b: Block, input: &[u32], passed: &[Atomic<u32>]) {
            b.each_thread(|t| {
                passed[0].add(input[t.thread_index()]); // in a phase
            });
            b.each_thread(|_| {
                passed[1].add(1);
            });
        }
    }

    let (stream, input, passed) = (stream(), zeros(39), zeros(2));
    launch!(stream, InPhase, Grid::blocks(1).with_block(40), (&input, &passed))?;
    assert_fault(&stream, "in a phase", &["InPhase", "thread 39"]);
    assert_eq!(stream.download(&passed)?, [0, 0]);
    Ok(())
}

/// Never returns unless `wanted` is there, so only the fault can end the loop.
#[device]
fn search(values: &[u32], wanted: u32) -> usize {
    let mut i = 0;
    loop {
        let value = values[i]; // in a helper's loop
        if value == wanted {
            return i;
        }
        i += 1;
    }
}

#[test]
fn a_fault_in_a_helper_ends_its_loop_and_its_callers() -> Result<()> {
    struct Search;
    #[kernel]
    impl Kernel for Search {
        fn thread(t: Thread, values: &[u32], out: Out<usize>) {
            for (_, found) in t.own(out) {
                while search(values, 7) != 99 {}
                *found = 1;
            }
        }
    }

    let (stream, values, mut out) = (stream(), zeros(50), zeros(300));
    launch!(stream, Search, Grid::auto(), (&values, &mut out))?;
    assert_fault(&stream, "in a helper's loop", &["Search", "50"]);
    assert_eq!(stream.download(&out)?, [0; 300]);
    Ok(())
}

#[test]
fn blocks_that_wait_for_a_failed_one_give_up() -> Result<()> {
    struct BrokenChain;
    #[kernel]
    impl Kernel for BrokenChain {
        fn thread(t: Thread, acquire: bool, tickets: &[Atomic<u32>], turn: &[Atomic<u32>]) {
            if t.thread_index() == 0 {
                let ticket = tickets[0].add(1);
                while (if acquire { turn[0].load_acquire() } else { turn[0].get() }) != ticket {}
                assert_ne!(ticket, 20); // others wait
                turn[0].store_release(ticket + 1);
            }
            t.sync();
        }
    }

    for (size, acquire) in [(1, true), (1, false), (33, true)] {
        let (stream, tickets, turn) = (stream(), zeros(1), zeros(1));
        launch!(stream, BrokenChain, Grid::blocks(500).with_block(size), (acquire, &tickets, &turn))?;
        assert_fault(&stream, "others wait", &["BrokenChain", "20"]);
        assert_eq!(stream.download(&turn)?, [20]);
    }
    Ok(())
}

#[test]
fn when_many_threads_fail_one_is_reported_whole() -> Result<()> {
    struct AllFail;
    #[kernel]
    impl Kernel for AllFail {
        fn thread(t: Thread) {
            assert_eq!(1_000_000 + 1000 * t.block_index() + t.thread_index(), 0);
        }
    }

    let stream = stream();
    launch!(stream, AllFail, Grid::blocks(200).with_block(100), ())?;
    let failure = failure_of(&stream);
    let value = 1_000_000 + 1000 * failure.block + failure.thread;
    assert!(failure.message.contains(&value.to_string()), "{failure}");
    Ok(())
}
