//! Chambers that are damaged, misaligned or distorted, with and without a calibration.

use std::f32::consts::TAU;

use isokern_tpc::calibration::{Calibrator, DeadRegion, DistortionNode, Distortions, StackShift};
use isokern_tpc::quality::Figures;
use isokern_tpc::simulation::{Event, Source, Species, simulate, simulate_particles};
use isokern_tpc::{Cluster, Geometry};

use crate::{Setup, collision, score};

fn stack(cluster: &Cluster) -> u32 {
    [63, 97, 127].iter().filter(|&&start| cluster.row >= start).count() as u32
}

fn side(cluster: &Cluster) -> f32 {
    if cluster.sector < 18 { 1.0 } else { -1.0 }
}

fn changed(mut event: Event, change: impl Fn(&mut Cluster)) -> Event {
    event.clusters.iter_mut().for_each(change);
    event
}

fn without(mut event: Event, is_dead: impl Fn(&Cluster) -> bool) -> Event {
    let kept = event.clusters.iter().zip(&event.labels).filter(|(cluster, _)| !is_dead(cluster));
    (event.clusters, event.labels) = kept.map(|(cluster, label)| (*cluster, *label)).unzip();
    event.clusters.iter_mut().zip(0..).for_each(|(cluster, id)| cluster.hit_id = id);
    event
}

/// A stack's shift in y and z, which has no order to it and this rms.
fn shift(sector: u32, stack: u32, rms_cm: f32) -> [f32; 2] {
    [1.7, 2.9].map(|pace| rms_cm * 2f32.sqrt() * (pace * (4 * sector + stack).pow(2) as f32).sin())
}

fn misalign(cluster: &mut Cluster, rms_cm: f32) {
    let [y, z] = shift(cluster.sector, stack(cluster), rms_cm);
    (cluster.y, cluster.z) = (cluster.y + y, cluster.z + z);
}

/// The electrons are faster than the nominal velocity by this factor.
fn hasten(cluster: &mut Cluster, factor: f32) {
    let pads = side(cluster) * Geometry::run3().drift_length_cm();
    cluster.z = pads - (pads - cluster.z) / factor;
}

#[track_caller]
fn assert_found(setup: &Setup, event: &Event, [efficiency, clones]: [f64; 2]) -> Figures {
    let figures = score(event, &setup.run(&event.clusters));
    assert!(figures.findable > 100 && figures.fake_rate.unwrap() < 0.015, "{figures:?}");
    assert!(figures.efficiency.unwrap() > efficiency && figures.clone_rate.unwrap() < clones, "{figures:?}");
    figures
}

#[track_caller]
fn assert_as_good_as(clean: &Event, setup: &Setup, event: &Event) {
    let best = score(clean, &Setup::usual().run(&clean.clusters));
    let figures =
        assert_found(setup, event, [best.efficiency.unwrap() - 0.01, best.clone_rate.unwrap() + 0.01]);
    assert!(figures.pt_resolution.unwrap() < 1.15 * best.pt_resolution.unwrap(), "{figures:?} {best:?}");
}

#[test]
fn tracks_bridge_dead_stacks_and_rows() {
    let is_dead = |it: &Cluster| (it.sector + 2 * stack(it)).is_multiple_of(5) || (20..26).contains(&it.row);
    assert_found(&Setup::usual(), &without(simulate(&collision(1)), is_dead), [0.98, 0.015]);
}

#[test]
fn tracks_survive_stacks_that_are_millimetres_out_of_place() {
    assert_found(&Setup::usual(), &changed(simulate(&collision(2)), |it| misalign(it, 0.3)), [0.96, 0.02]);
}

#[test]
fn a_track_crosses_the_electrode_under_a_wrong_drift_velocity() {
    let pion = Source::new(Species::Pion, 1, 3.0, 0.2, -0.1).born_at([0.0, 0.0, 15.0]);
    for factor in [0.99, 1.01] {
        let event = changed(simulate_particles(&collision(3).noise(0.0), &[pion]), |it| hasten(it, factor));
        let tracks = Setup::usual().run(&event.clusters);
        let (track, _) = tracks.iter().next().unwrap();
        assert!(tracks.len() == 1 && track.crosses_electrode && track.clusters > 135, "{factor}: {track:?}");
    }
}

#[test]
fn a_track_is_carried_over_pads_that_are_known_to_be_dead() {
    let sources = [0.14, 0.26].map(|phi| Source::new(Species::Pion, 1, 5.0, phi, 0.3));
    let is_dead = |it: &Cluster| (30..110).contains(&it.row) && it.y < 0.0;
    let event = without(simulate_particles(&collision(4).noise(0.0), &sources), is_dead);
    let mut setup = Setup::usual();
    assert_eq!(setup.run(&event.clusters).len(), 3);
    setup.calibration.dead = vec![DeadRegion { sector: 0, rows: [30, 109], y_cm: Some([-40.0, 0.0]) }];
    assert_eq!(setup.run(&event.clusters).len(), 2);
}

#[test]
fn a_given_calibration_undoes_the_shifts_and_the_velocity() {
    let clean = simulate(&collision(5));
    let event = changed(clean.clone(), |it| {
        hasten(it, 1.02);
        misalign(it, 0.5);
    });
    let mut setup = Setup::usual();
    setup.calibration.drift_velocity_cm_per_us = Some(1.02 * 2.58);
    for (sector, stack) in (0..36 * 4).map(|index| (index / 4, index % 4)) {
        let [y_cm, z_cm] = shift(sector, stack, 0.5);
        setup.calibration.stacks.push(StackShift { sector, stack, y_cm, z_cm });
    }
    assert_as_good_as(&clean, &setup, &event);
}

#[test]
fn a_calibration_that_is_fitted_to_some_events_mends_another() {
    let damaged = |event| {
        changed(event, |it| {
            hasten(it, 0.99);
            misalign(it, 0.5);
        })
    };
    let (mut setup, events) = (Setup::usual(), [6, 7, 8, 9].map(|seed| damaged(simulate(&collision(seed)))));
    for _ in 0..3 {
        let mut calibrator = Calibrator::new(&setup.geometry, &setup.settings, &setup.calibration).unwrap();
        events.iter().for_each(|event| calibrator.add(&event.clusters, &setup.run(&event.clusters)));
        setup.calibration = calibrator.fit().unwrap().calibration;
    }
    let velocity = setup.calibration.drift_velocity_cm_per_us.unwrap();
    assert!((velocity / 2.58 - 0.99).abs() < 0.001, "{velocity}");
    let clean = simulate(&collision(10));
    assert_as_good_as(&clean, &setup, &damaged(clean.clone()));
}

/// Up to 3 cm, as from space charge: greatest at the inner wall and the electrode.
fn displacement([r, phi, z]: [f32; 3]) -> [f32; 3] {
    let size = (1.0 - z.abs() / 250.0) * (85.0 / r).powi(2) * (0.8 + 0.2 * phi.cos());
    [3.0 * size, -z.signum() * size, 0.3 * size]
}

fn map() -> Distortions {
    let node = |index: usize| {
        let (r, phi, z) = (index / (24 * 12), index / 12 % 24, index % 12);
        let height = 0.001 + 50.0 * (z / 2) as f32;
        let position = [70.0 + 5.0 * r as f32, TAU * phi as f32 / 24.0, [height, -height][z % 2]];
        DistortionNode {
            position: position.map(f64::from),
            displacement: displacement(position).map(f64::from),
        }
    };
    Distortions::new(&Vec::from_iter((0..38 * 24 * 12).map(node))).unwrap()
}

/// Each cluster stays on its row, so it comes from a point of the track that is a little further in.
fn distorted(clean: &Event) -> Event {
    let mut event = clean.clone();
    for (cluster, label) in event.clusters.iter_mut().zip(&clean.labels) {
        let Some(particle) = label.map(|index| clean.particles[index].source) else { continue };
        let (r, local) = (cluster.x.hypot(cluster.y), cluster.y.atan2(cluster.x));
        let phi = Geometry::run3().sector_angle(cluster.sector as usize) + local;
        let height = (side(cluster) * cluster.z).max(0.01);
        let [mut dr, mut r_dphi, mut dz] = [0.0; 3];
        for _ in 0..3 {
            [dr, r_dphi, dz] = displacement([r - dr, phi, side(cluster) * height]);
        }
        let (dx, dy) = (dr * local.cos() - r_dphi * local.sin(), dr * local.sin() + r_dphi * local.cos());
        let [px, py, pz] = particle.momentum.map(|it| it as f32);
        let pt = px.hypot(py);
        let heading = local - (particle.charge as f32 * r * 7.5e-4 / pt).asin();
        cluster.y += dy - dx * heading.tan();
        cluster.z += dz - dx * pz / pt / heading.cos();
    }
    event
}

#[test]
fn a_map_undoes_distortions_of_three_centimetres() {
    let pion = |index: i32| {
        let spread = |pace: f64| (pace * f64::from(index)).sin();
        Source::new(
            Species::Pion,
            if index % 2 == 0 { 1 } else { -1 },
            0.9 + 0.5 * spread(1.3),
            f64::from(index),
            0.8 * spread(2.1),
        )
    };
    let clean = simulate_particles(&collision(11).noise(0.0), &Vec::from_iter((0..300).map(pion)));
    let (event, mut setup) = (distorted(&clean), Setup::usual());
    assert!(score(&event, &setup.run(&event.clusters)).pt_resolution.unwrap() > 0.02);
    setup.calibration.distortions = Some(map());
    assert_as_good_as(&clean, &setup, &event);
}

#[test]
fn residuals_have_the_spread_that_they_state_and_show_a_shifted_row() {
    let event = changed(simulate(&collision(12)), |it| it.z += if it.row == 40 { 0.1 } else { 0.0 });
    let tracks = Setup::usual().with(|s| s.residuals = true).run(&event.clusters);
    let rows = tracks.iter().flat_map(|(_, ids)| ids).map(|&id| event.clusters[id as usize].row);
    let all = Vec::from_iter(rows.zip(tracks.residuals()).filter_map(|(row, it)| Some((row, (*it)?))));
    assert!(100 * all.len() > 99 * tracks.residuals().len() && all.len() > 50_000);

    let mean = |values: Vec<f32>| values.iter().sum::<f32>() / values.len() as f32;
    let in_y = mean(all.iter().map(|(_, it)| (it.y / it.sigma_y).powi(2)).collect());
    let in_z = mean(all.iter().map(|(_, it)| (it.z / it.sigma_z).powi(2)).collect());
    assert!((0.8..1.2).contains(&in_y) && (0.8..1.2).contains(&in_z), "{in_y} {in_z}");
    let of_row = |row| mean(all.iter().filter(|it| it.0 == row).map(|it| it.1.z).collect());
    assert!((of_row(40) - 0.1).abs() < 0.025 && of_row(50).abs() < 0.025, "{} {}", of_row(40), of_row(50));
}
