//! Each kernel of the tracker gives the same bits on every backend, and is clean under `check`.

use std::collections::BTreeSet;

use isokern::Device;
use isokern_chain::{Chain, Config, Finished};
use isokern_testkit::{Comparison, Outcome};
use isokern_tpc::calibration::Calibration;
use isokern_tpc::simulation::{self, Source, Species, System};
use isokern_tpc::{Cluster, Geometry, Tracker, Tracks};
use proptest::prelude::*;

use crate::Setup;

const CALIBRATION: &str = "stacks = [{ sector = 2, stack = 1, y_cm = 0.1 }]
    dead = [{ sector = 2, rows = [10, 30], y_cm = [0, 9] }]";

/// A jet, whose tracks cross each other, the edges of sectors and the central electrode, and a looper.
fn events(is_frame: bool) -> impl Strategy<Value = (Geometry, f32, Vec<Cluster>)> {
    let particles = prop::collection::vec((any::<bool>(), 0.15..2.0, -0.2..0.2, -0.1..0.1), 3..8);
    let detector = (prop::sample::select(Geometry::built_in()), prop::sample::select(vec![5.0, -5.0, 0.0]));
    (detector, particles, -3.1..3.1, any::<u64>()).prop_map(
        move |((geometry, bz_kg), particles, phi, seed)| {
            let source = |(is_positive, pt, dphi, eta): (bool, f64, f64, f64)| {
                Source::new(Species::Pion, if is_positive { 1 } else { -1 }, pt, phi + dphi, eta)
                    .born_at([0.0, 0.0, 5.0])
            };
            let settings = simulation::Settings::new(System::ProtonProton)
                .geometry(geometry.clone())
                .bz_kg(bz_kg)
                .seed(seed);
            let sources: Vec<_> = particles.into_iter().chain([(true, 0.13, 1.0, 0.3)]).map(source).collect();
            let settings = if is_frame { settings.rate_khz(50.0).field_map(true) } else { settings };
            (geometry, bz_kg, simulation::simulate_particles(&settings.dead_rows(0.05), &sources).clusters)
        },
    )
}

/// The interpreter spends its time on the blocks of empty rows, and larger ones add nothing there.
fn comparison() -> Comparison {
    Comparison::new().block_sizes([3])
}

fn config() -> ProptestConfig {
    let usual = isokern_testkit::config();
    ProptestConfig { cases: usual.cases.div_ceil(32), ..usual }
}

/// There is a dump after each kernel, so a failure names the first kernel that differs.
fn each_kernel_gives_the_same_bits(is_frame: bool) {
    proptest!(config(), |((geometry, bz_kg, clusters) in events(is_frame))| {
        let run = |device: &Device| -> Outcome<Finished<Tracks>> {
            let mut setup = Setup::new(geometry.clone(), bz_kg).in_full().with(|s| s.field.map = is_frame);
            if is_frame {
                setup.calibration = Calibration::from_toml(&geometry, CALIBRATION)?;
                setup.calibration.drift_velocity_cm_per_us = Some(1.0005 * geometry.drift_velocity_cm_per_us());
            } else {
                // Any chance misfit then counts as a jump.
                (setup.settings.jumps.min_cm, setup.settings.jumps.significance) = (0.0, 0.0);
            }
            let setup = setup.on(device).configured(Config::new().streams(2).dump(["all"]));
            Ok(setup.runner().run(&setup.prepare(&clusters)?)?)
        };
        let expected = run(&Device::open("cpu")?).unwrap();
        let dumped: BTreeSet<_> = expected.dump.tables().iter().filter_map(|it| it.name().split(['.', '@']).next()).collect();
        prop_assert_eq!(dumped, Tracker::DUMPS.iter().copied().collect());
        prop_assert!(!expected.output.is_empty());
        comparison().run_against(true, |device| {
            let found = run(device)?;
            found.dump.first_difference(&expected.dump).map_or(Ok(found.output == expected.output), |at| Err(at.to_string().into()))
        })?;
    });
}

#[test]
fn each_kernel_gives_the_same_bits_for_a_triggered_event() {
    each_kernel_gives_the_same_bits(false);
}

#[test]
fn each_kernel_gives_the_same_bits_for_a_calibrated_frame_in_a_mapped_field() {
    each_kernel_gives_the_same_bits(true);
}

/// Dumps fill all memory, which would hide reads of what was never written.
#[test]
fn the_chain_is_clean_under_check_with_real_blocks_lanes_and_batches() {
    let looper = Source::new(Species::Pion, 1, 0.13, 1.0, 0.3);
    let frame = simulation::simulate_particles(
        &simulation::Settings::new(System::ProtonProton).rate_khz(50.0),
        &[looper],
    );
    let (events, labelled) =
        ([crate::small_event(1), crate::small_event(2), frame.clusters], || Setup::usual().in_full());
    let expected = events.each_ref().map(|event| labelled().on(&Device::open("cpu").unwrap()).run(event));
    for (selector, config) in [
        ("check", Config::new().streams(3).batch(2)),
        ("check:warp=64,block=1", Config::new().streams(36).pipeline(2)),
    ] {
        let setup = labelled().on(&Device::open(selector).unwrap()).configured(config);
        let mut runner = setup.runner();
        let results = runner.run_all(events.iter().map(|event| setup.prepare(event).unwrap()));
        assert!(results.map(|(_, result)| result.unwrap().output).eq(expected.clone()), "{selector}");
    }
}

/// Only a device with warps sorts them, and only with room for thousands of tracklets.
#[test]
fn walks_that_are_sorted_by_length_give_the_same_tracks() {
    let event = crate::small_event(1);
    let expected = Setup::usual().on(&Device::open("cpu").unwrap()).run(&event);
    let config = Config::new().capacity_scale(50.0).profile(true);
    let setup = Setup::usual().on(&Device::open("check").unwrap()).configured(config);
    let finished = setup.runner().run(&setup.prepare(&event).unwrap()).unwrap();
    assert!(finished.profile.to_string().contains("WalkLengths"));
    assert!(finished.output == expected && !expected.is_empty());
}

/// A batch of small events has a thread for each row, unless one row is long.
#[test]
fn rows_give_the_same_tracks_with_a_thread_each_as_with_a_block() {
    let small = Vec::from_iter((1..=24).map(crate::small_event));
    let crowd = Cluster::new(0, 3, 0, [Geometry::run3().rows()[0].x, 0.0, 0.0]);
    let crowded = (0..20_000).map(|id| {
        let mut cluster = crowd;
        (cluster.hit_id, cluster.z) = (id, id as f32 * 0.01);
        cluster
    });
    let tracks = |last: &[Cluster]| {
        let setup = Setup::usual().configured(Config::new().batch(small.len() + 1));
        let events = small.iter().map(Vec::as_slice).chain([last]).map(|event| setup.prepare(event).unwrap());
        Vec::from_iter(setup.runner().run_all(events).take(small.len()).map(|(_, it)| it.unwrap().output))
    };
    let sparse = tracks(&[]);
    assert!(sparse == tracks(&Vec::from_iter(crowded)) && sparse.iter().all(|it| !it.is_empty()));
}
