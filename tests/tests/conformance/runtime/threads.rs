//! Launching and waiting from any of the host's threads.

use std::sync::Barrier;

use isokern::Result;
use isokern::prelude::*;
use rayon::prelude::*;

use super::{AddTo, assert_failed, fail, stream, zeros};

/// The interpreter is slow, and a GPU's allocations are.
const TASKS: u32 = 300;

fn add_and_read(stream: &Stream, amount: u32) -> Result<()> {
    let mut values = zeros::<u32>(100);
    launch!(stream, AddTo, Grid::auto(), (&mut values, amount))?;
    assert_eq!(stream.download(&values)?, [amount; 100]);
    Ok(())
}

fn in_pool<R: Send>(work: impl FnOnce() -> R + Send) -> R {
    rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap().install(work)
}

#[test]
fn rayon_tasks_have_one_stream_or_one_for_each_worker_or_each_task() -> Result<()> {
    let tasks = || (0..TASKS).into_par_iter().with_max_len(1);
    let shared = stream();
    let of_workers = [(); 4].map(|()| stream());
    in_pool(|| {
        tasks().try_for_each(|task| add_and_read(&shared, task))?;
        tasks()
            .try_for_each(|task| add_and_read(&of_workers[rayon::current_thread_index().unwrap()], task))?;
        tasks().try_for_each(|task| add_and_read(&stream(), task))
    })
}

#[test]
fn rayon_tasks_share_a_stream_for_large_copies() -> Result<()> {
    let shared = stream();
    let values = vec![7u8; 3 << 20];
    in_pool(|| {
        (0..8).into_par_iter().with_max_len(1).try_for_each(|_| {
            let mut buffer = zeros(values.len());
            shared.upload(&values, &mut buffer)?;
            assert!(shared.download(&buffer)? == values);
            Ok(())
        })
    })
}

#[test]
fn a_first_launch_needs_little_of_the_callers_stack() {
    struct Unseen;

    #[kernel]
    impl Kernel for Unseen {
        fn thread(t: Thread, values: Out<f64>) {
            for (i, value) in t.own(values) {
                *value = (0..3).map(|k| (k + i) as f64).filter(|x| x.sin() < 2.0).sum::<f64>().powf(1.0);
            }
        }
    }

    let stream = stream();
    let mut values = zeros(2);
    std::thread::scope(|scope| {
        let launch = || launch!(stream, Unseen, Grid::auto(), (&mut values)).map(drop);
        std::thread::Builder::new()
            .stack_size(256 << 10)
            .spawn_scoped(scope, launch)
            .unwrap()
            .join()
            .unwrap()
            .unwrap();
    });
    assert_eq!(stream.download(&values).unwrap(), [3.0, 6.0]);
}

#[test]
fn a_thread_whose_launch_was_skipped_is_told_though_another_has_cleared_the_failure() {
    for reads in [false, true] {
        let shared = stream();
        let turn = Barrier::new(2);
        fail(&shared, &mut zeros(8));
        std::thread::scope(|scope| {
            scope.spawn(|| {
                let mut skipped = zeros::<u32>(8);
                launch!(shared, AddTo, Grid::auto(), (&mut skipped, 1)).unwrap();
                turn.wait();
                turn.wait();
                assert_failed(if reads { shared.download(&skipped).map(drop) } else { shared.wait() });
                add_and_read(&shared, 3).unwrap();
            });
            turn.wait();
            let cleared = shared.wait();
            turn.wait();
            assert_failed(cleared);
        });
    }
}

#[test]
fn the_thread_that_has_had_a_failure_reads_what_others_launched() -> Result<()> {
    let shared = stream();
    let mut partial = zeros(8);
    in_pool(|| fail(&shared, &mut partial));
    assert_failed(shared.wait());
    assert_eq!(shared.download(&partial)?.len(), 8);
    Ok(())
}
