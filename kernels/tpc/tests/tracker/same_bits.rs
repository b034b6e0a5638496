//! Nothing but the clusters and the cuts decides the output.

use isokern::{Device, Options};
use isokern_tpc::Cluster;
use isokern_tpc::simulation::simulate;

use crate::{Setup, collision, device};

/// An event in which every tenth cluster has a twin at the same place, so that ties abound.
pub fn event_with_ties() -> Vec<Cluster> {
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
            Setup::usual().on(&device().with_block_size(threads)).run(&clusters) == expected,
            "{threads}"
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
fn the_size_of_the_uploads_changes_nothing() {
    let clusters = simulate(&collision(2)).clusters;
    let expected = Setup::usual().run(&clusters);
    for most in [1, clusters.len() as u32 / 5] {
        assert!(Setup::usual().with(|s| s.clusters_per_upload = most).run(&clusters) == expected, "{most}");
    }
}

#[test]
fn earlier_events_leave_no_trace() {
    let setup = Setup::usual();
    let (small, large) = (simulate(&collision(3)).clusters, simulate(&collision(4).collisions(2)).clusters);
    let mut tracker = setup.runner();
    for clusters in [&small, &large, &small, &Vec::new(), &large] {
        assert!(tracker.run(&setup.prepare(clusters).unwrap()).unwrap().output == setup.run(clusters));
    }
}
