//! The order of work within and between streams.

use std::thread;
use std::time::{Duration, Instant};

use isokern::Result;
use isokern::prelude::*;

use super::{AddTo, Double, stream, upload, zeros};

/// Long enough for unordered work to overlap.
const LEN: usize = 1 << 18;

#[test]
fn work_on_one_stream_runs_in_order() -> Result<()> {
    let (stream, mut a, mut b) = (stream(), zeros(LEN), zeros(LEN));
    for _ in 0..10 {
        launch!(stream, AddTo, Grid::auto(), (&mut a, 1))?;
        launch!(stream, Double, Grid::auto(), (&a, &mut b))?;
        stream.copy(&b, &mut a)?;
    }
    assert_eq!(stream.download(&a)?, vec![2046; LEN]);
    Ok(())
}

/// Gives each element one more than the next one had.
#[kernel]
fn pass_on(t: Thread, before: &[u32], after: Out<u32>) {
    for (i, value) in t.own(after) {
        *value = before[(i + 1) % before.len()] + 1;
    }
}

/// A GPU may start a kernel while the one before is being wound up, and each block here reads what another wrote.
#[test]
fn a_launch_sees_all_that_the_one_just_before_it_wrote() -> Result<()> {
    let stream = stream();
    let (rounds, long) = if stream.device().info().backend == "cuda" { (500, LEN) } else { (3, 700) };
    for len in [300, long] {
        let (mut a, mut b) = (upload(0..len as u32), zeros(len));
        for _ in 0..rounds {
            launch!(stream, pass_on, Grid::items(len), (&a, &mut b))?;
            launch!(stream, pass_on, Grid::blocks(2), (&b, &mut a))?;
        }
        let expected = Vec::from_iter((0..len).map(|i| ((i + 2 * rounds) % len + 2 * rounds) as u32));
        assert_eq!(stream.download(&a)?, expected);
    }
    Ok(())
}

#[test]
fn each_kind_of_ordering_hands_a_buffer_to_another_stream() -> Result<()> {
    let ([a, b, c], mut values) = ([(); 3].map(|()| stream()), zeros(LEN));
    let returned = launch!(a, AddTo, Grid::auto(), (&mut values, 1))?;
    launch!(b, AddTo, Grid::auto(), (&mut values, 2), after = [&returned])?;

    a.wait_for(&b.record()?)?;
    let mut recorded = a.record()?;
    launch!(a, AddTo, Grid::auto(), (&mut values, 4), record = &mut recorded)?;

    // Through a third stream that never touches the buffer.
    c.wait_for(&recorded)?;
    let last = launch!(b, AddTo, Grid::auto(), (&mut values, 8), after = [&c.record()?])?;

    last.wait()?;
    launch!(c, AddTo, Grid::auto(), (&mut values, 16))?;
    c.wait()?;
    assert_eq!(a.download(&values)?, vec![31; LEN]);
    Ok(())
}

#[test]
fn a_stream_with_no_work_of_its_own_passes_an_order_on() -> Result<()> {
    let ([a, relay, b], mut values) = ([(); 3].map(|()| stream()), zeros(LEN));
    for _ in 0..20 {
        launch!(a, AddTo, Grid::auto(), (&mut values, 1))?;
    }
    relay.wait_for(&a.record()?)?;
    b.wait_for(&relay.record()?)?;
    assert_eq!(b.download(values.slice(LEN - 2..)?)?, [20; 2]);
    Ok(())
}

#[test]
fn unordered_uses_conflict_when_one_writes() -> Result<()> {
    let (a, b, mut written, mut read, mut spare) = (stream(), stream(), zeros(8), upload([1; 8]), zeros(8));
    let too_early = a.record()?;
    launch!(a, Double, Grid::auto(), (&read, &mut written))?;

    let error = launch!(b, AddTo, Grid::auto(), (&mut written, 1)).unwrap_err();
    assert!(error.to_string().contains("stream"), "{error}");
    assert!(launch!(b, Double, Grid::auto(), (&written, &mut spare)).is_err());
    assert!(launch!(b, AddTo, Grid::auto(), (&mut read, 1)).is_err());
    assert!(launch!(b, AddTo, Grid::auto(), (written.slice_mut(7..)?, 1), after = [&too_early]).is_err());
    assert!(b.copy(&written, &mut spare).is_err() && b.upload(&[0; 8], &mut read).is_err());
    assert!(b.download(&written).is_err());

    a.wait()?;
    assert_eq!([b.download(&written)?, b.download(&read)?, b.download(&spare)?], [[2; 8], [1; 8], [0; 8]]);
    Ok(())
}

#[test]
fn reads_atomics_and_disjoint_ranges_do_not_conflict() -> Result<()> {
    struct Count;
    #[kernel]
    impl Kernel for Count {
        fn thread(t: Thread, input: &[u32], total: &[Atomic<u32>]) {
            total[0].add(t.stride(input.len()).map(|i| input[i]).sum());
        }
    }

    let (a, b, input, mut halves, total) = (stream(), stream(), upload([3; 100]), zeros(200), zeros(1));
    let (front, back) = halves.split_at_mut(100)?;
    for (stream, half) in [(&a, front), (&b, back)] {
        launch!(stream, Double, Grid::auto(), (&input, half))?;
        launch!(stream, Count, Grid::auto(), (&input, &total))?;
    }
    assert!(a.download(&total).is_err());
    b.wait()?;
    assert_eq!((a.download(&halves)?, a.download(&total)?), (vec![6; 200], vec![600]));
    Ok(())
}

#[test]
fn one_launch_cannot_read_a_buffer_that_it_changes_atomically() {
    struct Alias;
    #[kernel]
    impl Kernel for Alias {
        fn thread(t: Thread, input: &[u32], counters: &[Atomic<u32>]) {
            counters[0].add(input[t.thread_index()]);
        }
    }

    let (stream, both) = (stream(), zeros(4));
    assert!(launch!(stream, Alias, Grid::blocks(1).with_block(4), (&both, &both)).is_err());
}

#[test]
fn events_time_the_work_between_them() -> Result<()> {
    let (stream, mut values) = (stream(), zeros(LEN));
    let clock = Instant::now();
    let start = stream.record()?;
    for _ in 0..10 {
        launch!(stream, AddTo, Grid::auto(), (&mut values, 1))?;
    }
    let elapsed = stream.record()?.elapsed_since(&start)?;
    assert!(Duration::from_micros(1) < elapsed && elapsed <= clock.elapsed(), "{elapsed:?}");
    Ok(())
}

#[test]
fn host_threads_share_a_device_and_its_buffers() {
    let input = upload(0..1000);
    let work = |amount: u32| -> Result<()> {
        let (stream, mut output) = (stream(), zeros(1000));
        for _ in 0..50 {
            launch!(stream, Double, Grid::auto(), (&input, &mut output))?;
            launch!(stream, AddTo, Grid::auto(), (&mut output, amount))?;
            assert!(stream.download(&output)?.into_iter().eq((0..1000).map(|i| 2 * i + amount)));
        }
        Ok(())
    };
    thread::scope(|scope| {
        for amount in 0..4 {
            scope.spawn(move || work(amount).unwrap());
        }
    });
}
