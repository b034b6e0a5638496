//! Empty, wrong and extreme input.

use isokern_tpc::simulation::simulate;
use isokern_tpc::{Cluster, ClusterFault, Clusters, Error, Geometry};

use crate::{Setup, collision};

fn on_row(hit_id: u32, row: usize, y: f32, z: f32) -> Cluster {
    Cluster::new(hit_id, 4, row as u32, [Geometry::run3().rows()[row].x, y, z])
}

#[test]
fn too_few_clusters_give_no_tracks() {
    let setup = Setup::usual();
    assert!(setup.run(&[]).is_empty());
    assert!(setup.run(&[on_row(0, 20, 0.0, 10.0)]).is_empty());
}

#[test]
fn noise_gives_no_tracks() {
    let event = simulate(&collision(1).noise(3.0));
    let labelled = event.clusters.iter().zip(&event.labels);
    let noise: Vec<Cluster> =
        labelled.filter(|(_, label)| label.is_none()).map(|(&cluster, _)| cluster).collect();
    assert!(noise.len() > 50_000);
    assert!(Setup::usual().run(&noise).is_empty());
}

#[test]
fn a_faulty_cluster_is_located() {
    let setup = Setup::usual();
    let good = [on_row(9, 0, 0.0, 1.0), on_row(3, 1, 0.0, 1.0)];
    let fault_of = |last: Cluster| match setup.prepare(&[good[0], good[1], last]) {
        Err(Error::Cluster { index: 2, fault, .. }) => fault,
        other => panic!("{:?}", other.err()),
    };
    assert_eq!(fault_of(on_row(9, 2, 0.0, 1.0)), ClusterFault::DuplicateId(9));
    assert!(matches!(fault_of(on_row(5, 2, 0.0, f32::NAN)), ClusterFault::OutOfRange { axis: "z", .. }));
}

#[test]
fn of_many_faults_in_a_large_event_the_first_is_named() {
    let index_of = |spoil: fn(u32) -> Cluster| {
        let cluster = |id| if id >= 49_000 { spoil(id) } else { on_row(id, 2, 0.0, 1.0) };
        match Setup::usual().prepare(&Vec::from_iter((0..100_000).map(cluster))) {
            Err(Error::Cluster { index, .. }) => index,
            other => panic!("{:?}", other.map(|clusters| clusters.len())),
        }
    };
    assert_eq!(index_of(|id| on_row(id, 2, f32::NAN, 1.0)), 49_000);
    assert_eq!(index_of(|id| on_row(id.abs_diff(90_000), 2, 0.0, 1.0)), 49_000);
}

#[test]
fn clusters_of_another_geometry_are_refused() {
    let setup = Setup::usual();
    let clusters = Clusters::new(&setup.device, &Geometry::run2(), &[]).unwrap();
    let message = setup.runner().run(&clusters).unwrap_err().to_string();
    assert_eq!(message, "the clusters are for geometry run2, but the tracker is for run3");
}

#[test]
fn a_heap_on_one_spot_is_refused_and_the_tracker_works_on() {
    let setup = Setup::usual();
    let mut tracker = setup.runner();
    let spot = on_row(0, 30, 1.0, 50.0);
    let heap: Vec<Cluster> =
        (0..20_000).map(|id| Cluster::new(id, spot.sector, spot.row, [spot.x, spot.y, spot.z])).collect();
    let error = tracker.run(&setup.prepare(&heap).unwrap()).unwrap_err();
    assert!(matches!(error.refusal(), Some(Error::TooCrowded { sector: 4, row: 30, .. })), "{error}");

    let line: Vec<Cluster> = (0..152).map(|row| on_row(row as u32, row, 1.0, 50.0)).collect();
    let tracks = tracker.run(&setup.prepare(&line).unwrap()).unwrap().output;
    assert_eq!(tracks.iter().map(|(_, ids)| ids.to_vec()).collect::<Vec<_>>(), [Vec::from_iter(0..152)]);
}
