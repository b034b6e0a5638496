//! The tracks are those of the simulated particles.

use std::collections::HashSet;
use std::f64::consts::FRAC_PI_2;

use isokern_tpc::simulation::{self, Crossing, Event, Source, Species, simulate, simulate_particles};
use isokern_tpc::{Geometry, Track};

use crate::{Setup, collision, particle, score};

/// Every crossing of a row leaves a cluster, and there are no others.
fn clean() -> simulation::Settings {
    collision(1).noise(0.0).cluster_loss(0.0)
}

/// The only track of a lone particle, after checking that it holds nearly all clusters, in order.
fn only_track(setup: &Setup, event: &Event) -> Track {
    let tracks = setup.run(&event.clusters);
    assert_eq!(tracks.len(), 1);
    let (track, hit_ids) = tracks.iter().next().unwrap();
    assert!(hit_ids.len() + 4 >= event.clusters.len(), "{} of {}", hit_ids.len(), event.clusters.len());
    assert!(hit_ids.iter().map(|&id| event.clusters[id as usize].row).is_sorted_by(|a, b| a < b));
    *track
}

fn sectors(event: &Event) -> HashSet<u32> {
    event.clusters.iter().map(|cluster| cluster.sector).collect()
}

#[test]
fn collisions_are_reconstructed_in_each_geometry_and_field() {
    for geometry in [Geometry::run2(), Geometry::run3()] {
        for bz_kg in [5.0, -5.0, 2.0, 0.0] {
            let event = simulate(&collision(7).geometry(geometry.clone()).bz_kg(bz_kg));
            let tracks = Setup::new(geometry.clone(), bz_kg).run(&event.clusters);
            let figures = score(&event, &tracks);
            let context = format!("{} at {bz_kg} kG: {figures:?}", geometry.name());
            assert!(figures.findable > 100, "{context}");
            assert!(figures.efficiency.unwrap() > 0.98 && figures.coverage.unwrap() > 0.97, "{context}");
            // Without a field the two electrons of a photon never part, and make one impure track.
            let max_fakes = if bz_kg == 0.0 { 0.03 } else { 0.01 };
            assert!(
                figures.clone_rate.unwrap() < 0.02 && figures.fake_rate.unwrap() < max_fakes,
                "{context}"
            );
            assert_eq!(figures.shared, Some(0.0), "{context}");
            assert!(tracks.iter().all(|(track, _)| track.q_over_pt.is_some() == (bz_kg != 0.0)), "{context}");
            assert!(
                bz_kg == 0.0 || figures.pt_resolution.unwrap() < 0.05 / f64::from(bz_kg.abs()),
                "{context}"
            );
        }
    }
}

#[test]
fn a_poor_detector_that_the_tracker_is_not_told_about_loses_few_tracks() {
    let event = simulate(&collision(8).smearing(2.0).cluster_loss(0.1).dead_rows(0.05).noise(1.0));
    let figures = score(&event, &Setup::usual().run(&event.clusters));
    assert!(figures.efficiency.unwrap() > 0.97 && figures.coverage.unwrap() > 0.97, "{figures:?}");
    assert!(figures.clone_rate.unwrap() < 0.03 && figures.fake_rate.unwrap() < 0.01, "{figures:?}");
}

#[test]
fn a_track_is_joined_across_sectors_and_where_their_numbers_wrap() {
    for (charge, phi) in [(1, 0.6), (-1, -0.6)] {
        let event = simulate_particles(&clean(), &[Source::new(Species::Pion, charge, 0.22, phi, 0.3)]);
        assert!(sectors(&event).is_superset(&HashSet::from([0, 17])), "{:?}", sectors(&event));
        let q_over_pt = only_track(&Setup::usual(), &event).q_over_pt.unwrap();
        assert!(
            (f64::from(q_over_pt) / event.particles[0].first_cluster.unwrap().q_over_pt - 1.0).abs() < 0.03
        );
    }
}

#[test]
fn a_track_is_joined_across_the_central_electrode_whenever_it_was_made() {
    let pion = Source::new(Species::Pion, 1, 3.0, 0.2, -0.1).born_at([0.0, 0.0, 15.0]);
    let mut event = simulate_particles(&clean(), &[pion]);
    assert_eq!(sectors(&event), HashSet::from([0, 18]));
    let prompt = only_track(&Setup::usual(), &event);

    let delay_us = 4.0;
    for cluster in &mut event.clusters {
        let side = if cluster.sector < 18 { 1.0 } else { -1.0 };
        cluster.z -= side * Geometry::run3().drift_velocity_cm_per_us() * delay_us;
    }
    let late = only_track(&Setup::usual().with(|s| s.collision_time_us = delay_us), &event);
    assert_eq!((prompt.time, late.time), (0.0, delay_us.into()));
    assert!((late.z - prompt.z).abs() < 1e-3);
}

#[test]
fn a_track_is_joined_across_a_gap_within_a_sector() {
    let mut event = simulate_particles(&clean(), &[Source::new(Species::Pion, 1, 3.0, 0.2, 0.5)]);
    assert_eq!(sectors(&event).len(), 1);
    event.clusters.retain(|cluster| !(70..86).contains(&cluster.row));
    event.clusters.iter_mut().zip(0..).for_each(|(cluster, id)| cluster.hit_id = id);
    assert!(only_track(&Setup::usual(), &event).clusters > 130);
}

#[test]
fn clusters_off_their_planes_give_the_same_track() {
    let mut event = simulate_particles(&clean(), &[Source::new(Species::Pion, 1, 0.5, 0.45, 0.7)]);
    let on_planes = only_track(&Setup::usual(), &event);
    let exact = simulate_particles(&clean().smearing(0.0), &[event.particles[0].source]);
    let at = |sector, row| exact.clusters.iter().find(|c| (c.sector, c.row) == (sector, row));
    for cluster in &mut event.clusters {
        if let (Some(here), Some(next)) =
            (at(cluster.sector, cluster.row), at(cluster.sector, cluster.row + 1))
        {
            let share = 0.6 / (next.x - here.x);
            cluster.x += 0.6;
            cluster.y += share * (next.y - here.y);
            cluster.z += share * (next.z - here.z);
        }
    }
    let moved = only_track(&Setup::usual(), &event);
    assert_eq!(moved.x, on_planes.x);
    assert!((moved.y - on_planes.y).abs() < 0.02 && (moved.z - on_planes.z).abs() < 0.02);
}

/// The mean and the width of the pulls of each parameter, over the pure tracks of primaries.
fn pulls(setup: &Setup, simulation: &simulation::Settings) -> [[f64; 2]; 5] {
    let mut pulls: Vec<[f64; 5]> = Vec::new();
    for event in (1..=6).map(|seed| simulate(&simulation.clone().seed(seed))) {
        for (track, hit_ids) in
            setup.run(&event.clusters).iter().filter(|(track, _)| track.clusters >= 70 && !track.is_inward)
        {
            let first = &event.clusters[hit_ids[0] as usize];
            let own = particle(&event, hit_ids)
                .filter(|it| it.source.primary && Some(*it) == particle(&event, &hit_ids[..1]));
            let truth = own.and_then(|particle| particle.first_cluster);
            // A looper may cross the same row again on a later turn, for which there is no truth.
            let is_here = |at: &Crossing| {
                let distance = (at.y - f64::from(first.y)).hypot(at.z - f64::from(first.z));
                (at.sector, at.row) == (first.sector, first.row) && distance < 0.8
            };
            if let Some(truth) = truth.filter(is_here) {
                let fitted = [track.y, track.z, track.sin_phi, track.tan_lambda, track.q_over_pt.unwrap()];
                let truth = [truth.y, truth.z, truth.phi.sin(), truth.tan_lambda, truth.q_over_pt];
                let sigma = |i: usize| f64::from(track.covariance[i * (i + 3) / 2]).sqrt();
                pulls.push(std::array::from_fn(|i| (f64::from(fitted[i]) - truth[i]) / sigma(i)));
            }
        }
    }
    assert!(pulls.len() > 2000, "{}", pulls.len());
    let moment =
        |i: usize, power| pulls.iter().map(|pull| pull[i].powi(power)).sum::<f64>() / pulls.len() as f64;
    std::array::from_fn(|i| [moment(i, 1), (moment(i, 2) - moment(i, 1).powi(2)).sqrt()])
}

fn are_honest(pulls: [[f64; 2]; 5]) -> bool {
    println!("mean and width of y, z, sin φ, tan λ and q/pT: {pulls:.2?}");
    pulls.iter().all(|[mean, width]| mean.abs() < 0.1 && (0.85..1.2).contains(width))
}

#[test]
fn the_errors_describe_the_scatter_of_the_parameters() {
    assert!(are_honest(pulls(&Setup::usual(), &collision(1))));
}

#[test]
fn the_errors_grow_with_a_resolution_that_the_tracker_is_not_told_about() {
    assert!(are_honest(pulls(&Setup::usual(), &collision(1).smearing(1.6))));
}

#[test]
fn a_mapped_field_needs_the_map() {
    let mapped = collision(1).field_map(true);
    assert!(are_honest(pulls(&Setup::usual().with(|s| s.field.map = true), &mapped)));
    assert!(!are_honest(pulls(&Setup::usual(), &mapped)));
}

#[test]
fn the_derived_figures_are_those_of_the_particle() {
    for (charge, offset) in [(1, 3.0), (-1, 3.0), (-1, -2.0)] {
        // It flies toward positive y, past the beam line.
        let pion = Source::new(Species::Pion, charge, 0.6, FRAC_PI_2, -0.4).born_at([-offset, 0.0, -7.0]);
        let event = simulate_particles(&clean().material(false).smearing(0.1), &[pion]);
        let track = only_track(&Setup::usual().with(|s| s.material.density_g_per_cm3 = 0.0), &event);
        let (first, [distance, z]) = (event.particles[0].first_cluster.unwrap(), track.closest_approach());
        let phi = first.phi + f64::from(Geometry::run3().sector_angle(first.sector as usize));
        let found = [track.pt().unwrap(), track.eta(), track.phi(), distance, z].map(f64::from);
        let (expected, tolerances) = ([0.6, -0.4, phi, offset, -7.0], [0.002, 0.001, 0.001, 0.05, 0.05]);
        assert!(
            (0..5).all(|i| (found[i] - expected[i]).abs() < tolerances[i]),
            "{found:?} is not {expected:?}"
        );
    }
}

#[test]
fn dedx_tells_a_slow_proton_from_a_pion_whatever_their_angles() {
    let dedx = |species, phi, eta: f64| {
        let mut event = simulate_particles(&clean(), &[Source::new(species, 1, 0.6 / eta.cosh(), phi, eta)]);
        let dedx = only_track(&Setup::usual(), &event).dedx.unwrap();
        event.clusters.iter_mut().for_each(|cluster| cluster.charge = None);
        assert_eq!(only_track(&Setup::usual(), &event).dedx, None);
        dedx
    };
    let [level, steep, proton] =
        [dedx(Species::Pion, 0.4, 0.1), dedx(Species::Pion, 0.5, 0.8), dedx(Species::Proton, 0.4, 0.1)];
    assert!(
        (steep / level - 1.0).abs() < 0.12 && (2.0..3.0).contains(&(proton / level)),
        "{level} {steep} {proton}"
    );
}

#[test]
fn a_track_whose_fit_fails_is_retried_with_all_its_clusters() {
    let mut event = simulate_particles(&clean(), &[Source::new(Species::Pion, 1, 2.0, 0.2, 0.3)]);
    event.clusters.retain(|cluster| cluster.row < 40);
    event.clusters.iter_mut().zip(0..).for_each(|(cluster, id)| cluster.hit_id = id);
    let strict =
        |s: &mut isokern_tpc::Settings| (s.tracks.max_cluster_chi2, s.tracks.min_clusters) = (1.0, 35);
    assert!(only_track(&Setup::usual().with(strict), &event).was_retried);
    assert!(!only_track(&Setup::usual(), &event).was_retried);
}
