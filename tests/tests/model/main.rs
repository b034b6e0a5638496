//! Random programs of launches, failures, copies, events, waits and drops, against a simple reference.
//!
//! `ISOKERN_TEST_PROGRAMS` sets how many run on the selected backend, and `ISOKERN_TEST_SEED` the first one's seed.

mod kernels;
mod program;
mod reference;
mod world;

use std::sync::{Arc, mpsc};
use std::time::Duration;

use isokern::prelude::*;

use program::{STREAMS, Step, THREADS};
use world::World;

/// A step that takes longer than this has hung.
const PATIENCE: Duration = Duration::from_secs(120);

fn seeds() -> std::ops::Range<u64> {
    let number = |name, usual| std::env::var(name).map_or(usual, |text| text.parse().expect(name));
    let first = number("ISOKERN_TEST_SEED", 0);
    first..first + number("ISOKERN_TEST_PROGRAMS", 1000)
}

/// One of the host's threads, which takes a world through steps and gives it back.
struct Host(mpsc::Sender<(World, Vec<Step>)>, mpsc::Receiver<World>);

impl Host {
    fn start() -> Self {
        let (orders, ordered) = mpsc::channel::<(World, Vec<Step>)>();
        let (returns, returned) = mpsc::channel();
        std::thread::spawn(move || {
            for (mut world, steps) in ordered {
                steps.iter().for_each(|step| world.take(step));
                returns.send(world).unwrap();
            }
        });
        Self(orders, returned)
    }

    fn give(&self, world: World, steps: &[Step]) {
        self.0.send((world, steps.into())).unwrap();
    }

    fn collect(&self, seed: u64) -> World {
        self.1
            .recv_timeout(PATIENCE)
            .unwrap_or_else(|why| panic!("the program of seed {seed} did not end: {why}"))
    }
}

/// Runs each program, and checks that nothing holds the device afterwards, as every buffer, stream and event does.
fn for_each_seed(run: impl Fn(u64, &Device, [Stream; STREAMS], &[Host; THREADS])) {
    let device = Device::from_env().unwrap();
    let hosts = [(); THREADS].map(|()| Host::start());
    let holders = Arc::strong_count(device.backend());
    for seed in seeds() {
        run(seed, &device, [(); STREAMS].map(|()| device.stream().unwrap()), &hosts);
        assert_eq!(Arc::strong_count(device.backend()), holders, "the program of seed {seed} leaks");
    }
}

#[test]
fn threads_that_take_turns_agree_with_the_reference() {
    for_each_seed(|seed, device, streams, hosts| {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut world = World::new(device, streams, true);
        let mut steps = &program::random(&mut random)[..];
        while !steps.is_empty() {
            let turn = steps.split_off(..random.usize(1..=steps.len().min(8))).unwrap();
            let host = &hosts[random.usize(..THREADS)];
            host.give(world, turn);
            world = host.collect(seed);
        }
    });
}

#[test]
fn threads_that_share_streams_at_once_never_get_tainted_data() {
    for_each_seed(|seed, device, streams, hosts| {
        let mut random = fastrand::Rng::with_seed(seed);
        let worlds = [(); THREADS].map(|()| World::new(device, streams.clone(), false));
        drop(streams);
        for (host, world) in hosts.iter().zip(worlds) {
            host.give(world, &program::random(&mut random));
        }
        hosts.iter().for_each(|host| drop(host.collect(seed)));
    });
}
