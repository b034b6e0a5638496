//! However the chain is run, the tracks are the same.

use isokern::{Device, Options};
use isokern_chain::{Config, Error, Runner, Size};
use isokern_tpc::simulation::simulate;
use isokern_tpc::{Cluster, Settings, Tracker, Tracks};

use crate::same_bits::event_with_ties;
use crate::{BZ_KG, Setup, collision, device, small_event};

const STEPS: [&str; 3] = ["sector", "merge", "fit"];

/// Every choice of steps to place on the device.
fn placements() -> impl Iterator<Item = Vec<&'static str>> {
    (0..8).map(|bits| (0..3).filter(|step| bits >> step & 1 == 1).map(|step| STEPS[step]).collect())
}

/// Checks that each configuration gives each event the tracks that it gets alone on the CPU, twice over.
fn assert_same_tracks(device: &Device, events: &[Vec<Cluster>], configs: impl IntoIterator<Item = Config>) {
    let cpu = Setup::usual().on(&Device::open("cpu").unwrap());
    let expected: Vec<Tracks> = events.iter().map(|event| cpu.run(event)).collect();
    assert!(expected.iter().any(|tracks| !tracks.is_empty()));
    let setup = Setup::usual().on(device);
    let events: Vec<_> = events.iter().map(|event| setup.prepare(event).unwrap()).collect();
    for config in configs {
        let mut runner = Setup::usual().on(device).configured(config.clone()).runner();
        let results = runner.run_all(events.iter().chain(&events));
        let tracks: Vec<_> = results
            .map(|(_, result)| result.unwrap_or_else(|error| panic!("{error}\n{config:?}")).output)
            .collect();
        assert!(tracks.iter().eq(expected.iter().chain(&expected)), "{config:?}");
    }
}

fn mixed_events() -> Vec<Vec<Cluster>> {
    vec![small_event(1), event_with_ties(), Vec::new(), small_event(2)]
}

fn arrangements() -> impl Iterator<Item = Config> {
    let overlaps = |streams| {
        [(1, 1), (3, 1), (1, 3), (2, 2)]
            .map(|(batch, depth)| Config::new().streams(streams).batch(batch).pipeline(depth))
    };
    [1, 3, 8, 36].into_iter().flat_map(overlaps)
}

#[test]
fn streams_lanes_batches_and_pipelines_change_nothing() {
    let lanes = [Config::new().lane_items(1).streams(3), Config::new().lane_items(7).batch(2)];
    assert_same_tracks(&device(), &mixed_events(), arrangements().step_by(3).chain(lanes));
}

/// Small events are gathered on the host, and large ones copied one by one.
#[test]
fn events_of_any_size_share_a_batch_with_or_without_charges() {
    let uncharged = |mut event: Vec<Cluster>| {
        event.iter_mut().for_each(|cluster| cluster.charge = None);
        event
    };
    let few = |seed| Vec::from_iter(small_event(seed).into_iter().take(4000));
    let mut large = Vec::from_iter((1..).flat_map(small_event).take(9000));
    large.iter_mut().zip(0..).for_each(|(cluster, id)| cluster.hit_id = id);
    assert!(large[0].charge.is_some());
    let events = [few(1), uncharged(few(2)), uncharged(few(3)), large];
    assert_same_tracks(&device(), &events, [Config::new().batch(2).streams(3)]);
    let [first, second, _, large] = events;
    let events = [first.clone(), large.clone(), uncharged(large), second, first];
    assert_same_tracks(&device(), &events, [Config::new().batch(5)]);
}

#[test]
#[ignore = "needs a GPU"]
fn every_combination_on_the_gpu_changes_nothing() {
    for (graphs, folds) in [(false, false), (true, false), (true, true)] {
        let device = Device::open_with(&Options::new().graphs(graphs).fold_constants(folds)).unwrap();
        assert!(device.info().is_gpu, "no GPU was selected");
        let configs =
            placements().flat_map(|steps| arrangements().map(move |config| config.gpu_steps(steps.clone())));
        assert_same_tracks(&device, &mixed_events(), configs);
    }
}

#[test]
fn each_placement_of_the_steps_is_clean_under_check() {
    let configs = placements()
        .zip([1, 2].into_iter().cycle())
        .map(|(steps, streams)| Config::new().gpu_steps(steps).streams(streams));
    assert_same_tracks(&Device::open("check:block=1").unwrap(), &[small_event(1)], configs);
}

#[test]
fn several_devices_share_the_events() {
    let (setup, devices) = (Setup::usual(), [device(), Device::open("cpu").unwrap()]);
    let tracker = Tracker::new(&setup.geometry, BZ_KG, &Settings::new(&setup.geometry)).unwrap();
    let mut runner = Runner::on_devices(tracker, &devices, &Config::new().pipeline(2)).unwrap();
    let events: Vec<_> = (0..7).map(small_event).collect();
    let results = runner.run_all(events.iter().map(|event| setup.prepare(event).unwrap()));
    assert!(
        results.map(|(_, result)| result.unwrap().output).eq(events.iter().map(|event| setup.run(event)))
    );
    assert!(runner.memory().iter().all(|memory| memory.event > Size(0)));
}

#[test]
fn a_hundredth_of_the_room_costs_only_a_rerun() {
    let clusters = simulate(&collision(2)).clusters;
    let expected = Setup::usual().run(&clusters);
    for streams in [1, 8] {
        // Each track needs a tracklet.
        let scale = expected.len() as f64 / 100.0 / (0.05 * clusters.len() as f64 + 64.0 * streams as f64);
        let setup = Setup::usual().configured(Config::new().capacity_scale(scale).streams(streams));
        let (mut runner, clusters) = (setup.runner(), setup.prepare(&clusters).unwrap());
        let [first, second] = [(); 2].map(|()| runner.run(&clusters).unwrap());
        assert!(first.output == expected && second.output == expected);
        assert_eq!((first.reruns.min(1), second.reruns), (1, 0));
    }
}

#[test]
fn once_warm_no_event_allocates() {
    for config in [Config::new(), Config::new().streams(3).pipeline(2).batch(2)] {
        let setup = Setup::usual().configured(config);
        let events: Vec<_> = (0..5).map(|seed| setup.prepare(&small_event(seed)).unwrap()).collect();
        let mut runner = setup.runner();
        let [warm, later] = [20, 200].map(|count| {
            assert!(runner.run_all(events.iter().cycle().take(count)).all(|(_, result)| result.is_ok()));
            runner.memory()
        });
        assert_eq!(warm, later);
    }
}

#[test]
fn the_memory_limit_names_the_amount_that_is_enough() {
    let (large, small) = (simulate(&collision(2)).clusters, small_event(1));
    let run = |limit| {
        let setup = Setup::usual().configured(Config::new().memory_limit(limit).pipeline(2).batch(2));
        let (mut runner, events) =
            (setup.runner(), [&small, &large, &small, &small].map(|event| setup.prepare(event).unwrap()));
        let results: Vec<_> = runner.run_all(events).map(|(_, result)| result.map(|it| it.output)).collect();
        assert!(runner.memory()[0].peak <= limit);
        results
    };
    let Err(Error::MemoryLimit { needed, .. }) = run(Size(1000)).remove(1) else {
        panic!("it fits in 1000 bytes")
    };
    let (enough, short) = (run(needed), run(Size(needed.0 - 1)));
    assert!(enough[1].as_ref().unwrap() == &Setup::usual().run(&large));
    assert!(matches!(short[1], Err(Error::MemoryLimit { needed: again, .. }) if again == needed));
    assert!([0, 2, 3].iter().all(|&event| short[event].as_ref().unwrap() == &Setup::usual().run(&small)));
}

#[test]
fn a_refused_event_does_not_take_its_batch_with_it() {
    let setup = Setup::usual().configured(Config::new().batch(3).streams(2));
    let x = setup.geometry.rows()[30].x;
    let heap: Vec<_> = (0..2000).map(|id| Cluster::new(id, 20, 30, [x, 1.0, -50.0])).collect();
    let events = [small_event(1), heap, small_event(2)];
    let mut runner = setup.runner();
    let results: Vec<_> = runner
        .run_all(events.iter().map(|it| setup.prepare(it).unwrap()))
        .map(|(_, result)| result)
        .collect();
    assert!(results[1].as_ref().unwrap_err().to_string().starts_with("row 30 of sector 20 has more than"));
    assert!([0, 2].iter().all(|&event| results[event].as_ref().unwrap().output == setup.run(&events[event])));
}

#[test]
fn the_chain_can_stop_after_any_step() {
    for count in 1..=3 {
        let setup =
            Setup::usual().configured(Config::new().steps(STEPS[..count].to_vec()).streams(2).profile(true));
        let finished = setup.runner().run(&setup.prepare(&small_event(1)).unwrap()).unwrap();
        assert_eq!(
            Vec::from_iter(finished.profile.steps().into_iter().map(|(step, _)| step)),
            STEPS[..count]
        );
        assert_eq!(finished.output.is_empty(), count < 3);
    }
}
