//! The tracks are those of the simulated particles.

use std::collections::HashSet;

use isokern_tpc::quality::{Figures, Found, score_simulated};
use isokern_tpc::simulation::{self, Event, Source, Species, simulate, simulate_particles};
use isokern_tpc::{Geometry, Track, Tracks};

use crate::{Setup, collision};

fn score(event: &Event, tracks: &Tracks) -> Figures {
    score_simulated(&event.truth(), &Found::from(tracks)).unwrap()
}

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
    let event = simulate(&collision(8).smearing(1.4).cluster_loss(0.1).dead_rows(0.05).noise(1.0));
    let figures = score(&event, &Setup::usual().run(&event.clusters));
    assert!(figures.efficiency.unwrap() > 0.97 && figures.coverage.unwrap() > 0.93, "{figures:?}");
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
        cluster.z -= side * Geometry::DRIFT_VELOCITY_CM_PER_US * delay_us;
    }
    let late = only_track(&Setup::usual().with(|s| s.collision_time_us = delay_us), &event);
    assert_eq!((prompt.time_offset, late.time_offset), (0.0, delay_us));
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

#[test]
fn the_errors_describe_the_scatter_of_the_parameters() {
    let pion = |i: u32| {
        let (pt, eta) = (0.25 + 0.1 * f64::from(i % 17), 0.08 * f64::from(i % 21) - 0.8);
        Source::new(Species::Pion, if i.is_multiple_of(2) { 1 } else { -1 }, pt, 2.4 * f64::from(i), eta)
    };
    let event = simulate_particles(&collision(9), &Vec::from_iter((0..800).map(pion)));
    let mut pulls: Vec<[f64; 5]> = Vec::new();
    for (track, hit_ids) in Setup::usual().run(&event.clusters).iter() {
        let first = &event.clusters[hit_ids[0] as usize];
        let particle = event.labels[hit_ids[hit_ids.len() / 2] as usize];
        let is_own = particle == event.labels[hit_ids[0] as usize];
        let truth = particle.filter(|_| is_own).and_then(|particle| event.particles[particle].first_cluster);
        if let Some(truth) = truth.filter(|truth| (truth.sector, truth.row) == (first.sector, first.row)) {
            let fitted = [track.y, track.z, track.sin_phi, track.tan_lambda, track.q_over_pt.unwrap()];
            let truth = [truth.y, truth.z, truth.phi.sin(), truth.tan_lambda, truth.q_over_pt];
            let sigma = |i: usize| f64::from(track.covariance[i * (i + 3) / 2]).sqrt();
            pulls.push(std::array::from_fn(|i| (f64::from(fitted[i]) - truth[i]) / sigma(i)));
        }
    }
    assert!(pulls.len() > 700, "{}", pulls.len());
    let moment =
        |i: usize, power| pulls.iter().map(|pull| pull[i].powi(power)).sum::<f64>() / pulls.len() as f64;
    let (means, widths) =
        ([0, 1, 2, 3, 4].map(|i| moment(i, 1)), [0, 1, 2, 3, 4].map(|i| moment(i, 2).sqrt()));
    assert!(means.iter().all(|mean| mean.abs() < 0.12), "{means:?} {widths:?}");
    // The default cluster errors are not fitted to this simulation, whose inner rows measure less well.
    assert!(widths.iter().all(|width| (0.85..1.3).contains(width)), "{widths:?}");
}
