//! Nothing but the clusters and the cuts decides the output.

use isokern::{Device, Options};
use isokern_tpc::simulation::simulate;
use isokern_tpc::{Cluster, Clusters, Track};

use crate::{Setup, collision};

/// An event in which every tenth cluster has a twin at the same place, so that ties abound.
fn event_with_ties() -> Vec<Cluster> {
    let mut clusters = simulate(&collision(1)).clusters;
    let count = clusters.len();
    for index in (0..count).step_by(10) {
        let mut twin = clusters[index];
        twin.hit_id += count as u32;
        clusters.push(twin);
    }
    clusters
}

#[test]
fn the_selected_device_agrees_with_any_number_of_cpu_threads() {
    let clusters = event_with_ties();
    let expected = Setup::usual().run(&clusters);
    assert!(expected.len() > 100);
    for threads in [1, 5] {
        let device = Device::open_with(&Options::new().backend(Some("cpu")).threads(Some(threads))).unwrap();
        assert!(Setup { device, ..Setup::usual() }.run(&clusters) == expected, "{threads} threads");
    }
}

#[test]
fn the_block_size_changes_nothing() {
    let clusters = event_with_ties();
    let expected = Setup::usual().run(&clusters);
    for threads in [1, 3, 64] {
        assert!(
            Setup::usual().with(|s| s.block_size = Some(threads)).run(&clusters) == expected,
            "{threads}"
        );
    }
}

#[test]
fn the_division_of_sectors_among_launches_changes_nothing() {
    let clusters = event_with_ties();
    let expected = Setup::usual().run(&clusters);
    for sectors in [1, 7, 100] {
        assert!(
            Setup::usual().with(|s| s.sectors_per_launch = Some(sectors)).run(&clusters) == expected,
            "{sectors}"
        );
    }
}

#[test]
fn the_order_of_the_input_changes_nothing() {
    let (setup, mut clusters) = (Setup::usual(), event_with_ties());
    let expected = setup.run(&clusters);
    clusters.reverse();
    assert!(setup.run(&clusters) == expected);
    clusters.sort_by_key(|cluster| cluster.hit_id.wrapping_mul(2_654_435_761));
    assert!(setup.run(&clusters) == expected);
}

#[test]
fn too_little_room_for_tracklets_costs_only_a_rerun() {
    let clusters = simulate(&collision(2)).clusters;
    let cramped = Setup::usual().with(|s| s.tracklets_per_cluster = 0.0).run(&clusters);
    assert!(cramped.len() > 100, "more tracks than the room made at first");
    assert!(cramped == Setup::usual().with(|s| s.tracklets_per_cluster = 0.5).run(&clusters));
}

#[test]
fn earlier_events_leave_no_trace() {
    let setup = Setup::usual();
    let (small, large) = (simulate(&collision(3)).clusters, simulate(&collision(4).collisions(2)).clusters);
    let mut tracker = setup.tracker();
    for clusters in [&small, &large, &small, &Vec::new(), &large] {
        assert!(*tracker.run(&setup.prepare(clusters).unwrap()).unwrap() == setup.run(clusters));
    }
}

#[test]
fn each_event_of_a_batch_gets_the_tracks_that_it_gets_alone() {
    let setup = Setup::usual();
    let events = [simulate(&collision(5)).clusters, Vec::new(), simulate(&collision(6)).clusters];
    let mut expected: Vec<(Track, Vec<u32>)> = Vec::new();
    for (event, clusters) in (0..).zip(&events) {
        for (&(mut track), hit_ids) in setup.run(clusters).iter() {
            track.event = event;
            expected.push((track, hit_ids.to_vec()));
        }
    }
    let batch =
        Clusters::batch(&setup.device, &setup.geometry, &events.each_ref().map(Vec::as_slice)).unwrap();
    let mut tracker = setup.tracker();
    let together: Vec<_> =
        tracker.run(&batch).unwrap().iter().map(|(track, ids)| (*track, ids.to_vec())).collect();
    assert!(together == expected);
}
