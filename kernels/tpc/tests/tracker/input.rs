//! Empty, wrong and extreme input.

use isokern_chain::Config;
use isokern_tpc::simulation::simulate;
use isokern_tpc::{Cluster, ClusterFault, Clusters, Error, Geometry, Grouper};

use crate::{Setup, collision, small_event};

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

#[test]
fn a_grouper_takes_any_runs_and_leaves_nothing_of_an_earlier_event() {
    let (setup, grouper, mut random) = (Setup::usual(), Grouper::default(), fastrand::Rng::with_seed(1));
    let mut tracker = setup.runner();
    let (large, frame) = (simulate(&collision(1)).clusters, simulate(&collision(2).rate_khz(50.0)).clusters);
    let mut uncharged = small_event(3);
    uncharged.iter_mut().for_each(|cluster| cluster.charge = None);
    for clusters in [&large[..], &frame, &large[..large.len() / 2], &small_event(2), &uncharged, &[]] {
        let mut runs = Vec::from_iter(clusters.chunk_by(|_, _| random.u8(..) > 0));
        runs.insert(runs.len() / 2, &[]);
        let grouped = grouper.group(&setup.device, &setup.geometry, &runs).unwrap();
        assert_eq!(grouped.len(), clusters.len());
        assert!(tracker.run(&grouped).unwrap().output == setup.run(clusters));
    }
}

#[test]
fn faults_between_two_runs_are_found() {
    let (setup, grouper) = (Setup::usual(), Grouper::default());
    let at = |id, time| Cluster::at_time(id, 4, 0, [setup.geometry.rows()[0].x, 0.0], time);
    let first = Vec::from_iter((0..40_000).map(|id| at(id, 1.0)));
    let fault_of = |last| match grouper.group(&setup.device, &setup.geometry, &[&first, &[], &[last]]) {
        Err(Error::Cluster { index: 40_000, fault, .. }) => fault,
        other => panic!("{:?}", other.err()),
    };
    assert_eq!(fault_of(at(39_999, 1.0)), ClusterFault::DuplicateId(39_999));
    assert_eq!(fault_of(on_row(40_000, 0, 0.0, 1.0)), ClusterFault::MixedReadout);
    assert!(matches!(fault_of(at(40_000, 1e6)), ClusterFault::TooLate { .. }));
}

#[test]
fn batches_are_filled_by_size_and_a_frame_runs_alone() {
    let setup = Setup::usual().configured(Config::new().fill_batches());
    let (small, frame) = (small_event(1), simulate(&collision(2).rate_khz(50.0)).clusters);
    let [expected, of_frame] = [&small, &frame].map(|clusters| setup.run(clusters));
    let events = [&small; 2].into_iter().chain([&frame]).chain([&small; 200]);
    let (mut runner, mut sizes) = (setup.runner(), Vec::new());
    for (event, finished) in runner.run_all(events.map(|clusters| setup.prepare(clusters).unwrap())) {
        let finished = finished.unwrap();
        assert!(finished.output == *if event.is_frame() { &of_frame } else { &expected });
        sizes.push(finished.batch);
    }
    sizes.dedup();
    let full = (1 << 20) / (small.len() + 36 * 152 + 1);
    assert_eq!(sizes, [2, 1, full, 200 - full]);
}
