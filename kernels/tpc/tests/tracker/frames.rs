//! Continuous readout.

use std::collections::HashSet;

use isokern::Device;
use isokern_chain::{Config, Size};
use isokern_tpc::simulation::{self, Event, Source, Species, System, simulate, simulate_particles};
use isokern_tpc::{Cluster, ClusterFault, Error, Tracks};

use crate::{Setup, particle, score};

/// At 50 kHz, about five collisions drift at once.
fn frame(collisions: u32, rate_khz: f64) -> Event {
    simulate(
        &simulation::Settings::new(System::LeadLead { centrality_percent: 80.0 })
            .collisions(collisions)
            .rate_khz(rate_khz),
    )
}

#[test]
fn each_track_of_a_frame_is_found_with_about_its_collisions_time() {
    let event = frame(30, 50.0);
    let tracks = Setup::usual().run(&event.clusters);
    let figures = score(&event, &tracks);
    assert!(
        figures.findable > 500 && figures.efficiency > Some(0.99) && figures.clone_rate < Some(0.015),
        "{figures:?}"
    );

    let primaries = tracks
        .iter()
        .filter_map(|(track, ids)| Some((track, particle(&event, ids).filter(|it| it.source.primary)?)));
    let errors: Vec<_> =
        primaries.map(|(track, particle)| (track.is_timed, (track.time - particle.time).abs())).collect();
    // The vertices are spread along the beam by a few µs of drift, but the electrode is exact.
    let near = errors.iter().filter(|&&(is_timed, error)| error < if is_timed { 0.1 } else { 7.0 }).count();
    assert!(
        errors.iter().filter(|it| it.0).count() > 5 && 10 * near > 9 * errors.len(),
        "{near} of {}",
        errors.len()
    );
}

#[test]
fn a_track_that_crosses_the_electrode_knows_its_time_on_any_clock() {
    let pion = Source::new(Species::Pion, 1, 1.0, 0.45, -0.1).born_at([0.0, 0.0, 15.0]);
    let settings = simulation::Settings::new(System::ProtonProton).noise(0.0).rate_khz(10.0);
    let mut event = simulate_particles(&settings, &[pion]);
    let epoch_us = 3e11;
    event.clusters.iter_mut().for_each(|cluster| cluster.time = cluster.time.map(|time| time + epoch_us));
    let tracks = Setup::usual().run(&event.clusters);
    let [(track, _)] = tracks.iter().collect::<Vec<_>>()[..] else { panic!("{} tracks", tracks.len()) };
    assert!(
        track.is_timed
            && track.crosses_electrode
            && (track.time - epoch_us - event.particles[0].time).abs() < 0.05,
        "{track:?} is not at {}",
        event.particles[0].time
    );
    assert!((track.closest_approach()[1] - 15.0).abs() < 1.5, "{track:?}");
}

fn cluster_lists(tracks: &Tracks) -> HashSet<&[u32]> {
    tracks.iter().map(|(_, hit_ids)| hit_ids).collect()
}

#[test]
fn a_frame_that_is_cut_to_fit_loses_and_doubles_no_track() {
    let (event, limit) = (frame(50, 15.0), Size(16 << 20));
    let run = |limit: Option<Size>| {
        let setup = Setup::usual()
            .with(|s| s.labels.enabled = true)
            .configured(Config::new().memory_limit(limit).streams(2));
        let mut runner = setup.runner();
        (runner.run(&setup.prepare(&event.clusters).unwrap()).unwrap().output, runner.memory()[0])
    };
    let ((whole, needed), (cut, used)) = (run(None), run(Some(limit)));
    assert!(needed.peak.0 > 4 * limit.0 && used.peak <= limit, "{needed}, then {used}");
    assert!(used.pinned < needed.pinned, "{needed}, then {used}");
    assert!(whole.pieces() == 1 && cut.pieces() > 4);

    assert_eq!(cut.len(), whole.len());
    // Each piece scales its errors to its own residuals, which can change a doubtful cluster.
    let (same, hit_ids) = (
        cluster_lists(&cut).intersection(&cluster_lists(&whole)).count(),
        cut.iter().flat_map(|(_, ids)| ids).collect::<Vec<_>>(),
    );
    assert!(100 * same > 95 * whole.len(), "{same} of {}", whole.len());
    assert_eq!(hit_ids.len(), hit_ids.iter().collect::<HashSet<_>>().len());
    let in_place = cut.iter().zip(whole.iter()).filter(|((_, a), (_, b))| a.iter().any(|id| b.contains(id)));
    assert_eq!(in_place.count(), whole.len());
    let [before, after] = [&whole, &cut].map(|tracks| score(&event, tracks));
    assert_eq!((after.efficiency, after.clone_rate), (before.efficiency, before.clone_rate));

    let tracks: Vec<_> = cut.iter().collect();
    assert!(tracks.iter().all(|(track, _)| tracks[track.first_leg as usize].0.leg == 0));
    let fitted = cut.labels().iter().filter(|label| tracks[label.track as usize].1.contains(&label.hit_id));
    assert_eq!(fitted.count(), tracks.iter().map(|(_, ids)| ids.len()).sum::<usize>());
}

#[test]
fn a_frame_has_the_cpus_tracks_in_any_order_and_among_triggered_events() {
    let (mut event, triggered) = (frame(10, 50.0), crate::small_event(1));
    let cpu = Setup::usual().on(&Device::open("cpu").unwrap());
    let expected = [&triggered, &event.clusters, &triggered, &triggered].map(|clusters| cpu.run(clusters));
    event.clusters.reverse();
    let setup = Setup::usual().configured(Config::new().batch(4).streams(3));
    let inputs = [&triggered, &event.clusters, &triggered, &triggered]
        .map(|clusters| setup.prepare(clusters).unwrap());
    assert!(setup.runner().run_all(inputs).map(|(_, result)| result.unwrap().output).eq(expected));
}

#[test]
fn bad_times_are_refused() {
    let (setup, at) = (Setup::usual(), |id, time| Cluster::at_time(id, 0, 0, [85.225, 0.0], time));
    let fault_of = |second| match setup.prepare(&[at(0, -100.0), second]) {
        Err(Error::Cluster { index: 1, fault, .. }) => fault,
        other => panic!("{:?}", other.err()),
    };
    assert_eq!(fault_of(at(1, f64::INFINITY)), ClusterFault::BadTime(f64::INFINITY));
    assert!(matches!(
        fault_of(at(1, 25_000.0)),
        ClusterFault::TooLate { time: 25_100.0, limit: 25_000.0, .. }
    ));
    assert_eq!(fault_of(Cluster::new(1, 0, 0, [85.225, 0.0, 3.0])), ClusterFault::MixedReadout);
}
