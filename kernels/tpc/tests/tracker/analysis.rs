//! What is made of the tracks is true of the simulated particles.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use isokern_tpc::Tracks;
use isokern_tpc::analysis::{Analysis, AtBeamLine, Vertex};
use isokern_tpc::simulation::{self, Event, Source, Species, System, simulate, simulate_particles};

use crate::{Setup, collision, particle};

fn analyse(setup: &Setup, event: &Event) -> (Tracks, Analysis) {
    let tracks = setup.run(&event.clusters);
    let analysis = Analysis::new(&setup.geometry, setup.bz_kg, &setup.settings, &tracks).unwrap();
    (tracks, analysis)
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The mean and the rms about it, without the few that are far out.
fn moments(values: impl Iterator<Item = f64>) -> [f64; 2] {
    let values = Vec::from_iter(values.filter(|it| it.abs() < 5.0));
    let moment = |power| values.iter().map(|it| it.powi(power)).sum::<f64>() / values.len() as f64;
    [moment(1), (moment(2) - moment(1).powi(2)).sqrt()]
}

/// That of q/pT is positive if the momentum is too low.
fn pulls_of(at: &AtBeamLine, source: &Source) -> [f64; 5] {
    let [px, py, pz] = source.momentum;
    let misses = [
        f64::from(at.dca_xy),
        f64::from(at.dca_z) - source.vertex[2],
        (f64::from(at.phi) - py.atan2(px) + PI).rem_euclid(TAU) - PI,
        f64::from(at.tan_lambda) - pz / px.hypot(py),
        f64::from(at.q_over_pt.unwrap()) * f64::from(source.charge) - 1.0 / px.hypot(py),
    ];
    std::array::from_fn(|i| misses[i] / f64::from(at.covariance[i * (i + 3) / 2]).sqrt())
}

/// Of the long tracks of the `wanted` primaries.
fn pulls(setup: &Setup, event: &Event, wanted: impl Fn(&Source) -> bool) -> Vec<[f64; 5]> {
    let (tracks, analysis) = analyse(setup, event);
    let of_track = |(index, (track, hit_ids)): (usize, (&isokern_tpc::Track, _))| {
        let source = particle(event, hit_ids)?.source;
        let is_long = 2 * track.clusters as usize > setup.geometry.rows().len();
        let counts = source.primary && is_long && track.pt()? > 0.2 && !track.is_looper && wanted(&source);
        counts.then(|| pulls_of(&analysis.at_beam_line(index).unwrap(), &source))
    };
    tracks.iter().enumerate().filter_map(of_track).collect()
}

#[track_caller]
fn assert_honest(pulls: &[[f64; 5]]) {
    let all = [0, 1, 2, 3, 4].map(|i| moments(pulls.iter().map(|it| it[i])));
    println!("mean and width of dca_xy, dca_z, φ, tan λ and q/pT: {all:.2?}");
    assert!(
        pulls.len() > 250 && all.iter().all(|[mean, width]| mean.abs() < 0.25 && (0.85..1.2).contains(width))
    );
}

fn fan(species: Species, pt: f64, count: u32) -> impl Iterator<Item = Source> {
    let one = move |at: u32| {
        Source::new(species, 1 - 2 * (at % 2) as i8, pt, at.into(), 0.5 * f64::from(3 * at).sin())
    };
    (0..count).map(one)
}

#[test]
fn the_errors_at_the_beam_line_describe_the_scatter() {
    let busier = simulation::Settings::new(System::LeadLead { centrality_percent: 35.0 });
    for (name, bz_kg, is_mapped) in [("run3", 5.0, false), ("run2", -5.0, true), ("sphenix", 14.0, false)] {
        let setup = Setup::new(name.parse().unwrap(), bz_kg).with(|s| s.field.map = is_mapped);
        let event =
            simulate(&busier.clone().geometry(setup.geometry.clone()).bz_kg(bz_kg).field_map(is_mapped));
        assert_honest(&pulls(&setup, &event, |_| true));
    }
}

#[test]
fn an_untimed_track_s_error_in_z_is_the_spread_of_the_collisions() {
    let frame = simulation::Settings::new(System::ProtonProton).collisions(100).rate_khz(100.0);
    // So few collisions do not have exactly the geometry's spread, so they are given it.
    let mut sources =
        Vec::from_iter(simulate(&frame).particles.iter().map(|it| it.source).filter(|it| it.primary));
    sources.iter_mut().for_each(|it| it.vertex[2] = 50f64.sqrt() * f64::from(it.collision).sin());
    assert_honest(&pulls(&Setup::usual(), &simulate_particles(&frame, &sources), |_| true));
}

#[test]
fn slow_protons_are_fitted_with_their_own_mass() {
    let sources = Vec::from_iter(fan(Species::Pion, 0.6, 500).chain(fan(Species::Proton, 0.4, 300)));
    let (event, is_proton) =
        (simulate_particles(&collision(1), &sources), |it: &Source| it.species == Species::Proton);
    assert_honest(&pulls(&Setup::usual(), &event, is_proton));
    let tracks = Setup::usual().run(&event.clusters);
    let mass_of = |hit_ids| particle(&event, hit_ids).map(|it| it.source.species.mass() as f32);
    let wrong =
        tracks.iter().filter(|(track, hit_ids)| track.clusters > 100 && mass_of(hit_ids) != Some(track.mass));
    assert!(wrong.count() < 8);
    let as_pions = pulls(&Setup::usual().with(|s| s.masses.min_excess = f32::INFINITY), &event, is_proton);
    assert!(median(as_pions.iter().map(|it| it[4]).collect()) > 2.0);
}

#[test]
fn a_returning_leg_has_lost_energy_on_its_way_in() {
    let exact = collision(1).noise(0.0).smearing(0.3);
    let mut losses = Vec::new();
    for (source, seed) in fan(Species::Pion, 0.13, 40).zip(1..).filter(|it| it.0.momentum[2].abs() > 0.02) {
        let tracks = Setup::usual().run(&simulate_particles(&exact.clone().seed(seed), &[source]).clusters);
        let momentum = |leg: u32| {
            let (track, _) =
                tracks.iter().find(|it| it.0.leg == leg && it.0.is_looper && it.0.clusters > 50)?;
            (track.is_inward == (leg == 1)).then_some(f64::from(track.pt()? * track.eta().cosh()))
        };
        losses.extend(momentum(0).zip(momentum(1)).map(|(out, back)| 1e3 * (out - back)));
    }
    // At 2.8 keV a cm and β = 0.69, the 380 cm between the inner ends take 1.5 MeV.
    assert!(losses.len() > 10 && (1.3..1.9).contains(&median(losses.clone())), "{losses:?}");
}

#[test]
fn a_cosmic_ray_s_legs_are_linked_and_both_lead_downward() {
    for (offset, bz_kg, others) in [(0.0, 5.0, 0), (40.0, 5.0, 100), (-120.0, 5.0, 100), (40.0, 0.0, 0)] {
        // Going backward, the upper leg is a particle of the other charge.
        let legs = [(-1, FRAC_PI_2, 0.2), (1, -FRAC_PI_2, -0.2)].map(|(charge, phi, eta)| {
            Source::new(Species::Pion, charge, 3.0, phi, eta).born_at([offset, 0.0, 60.0])
        });
        let sources = Vec::from_iter(legs.into_iter().chain(fan(Species::Pion, 0.8, others)));
        let event = simulate_particles(&collision(1).bz_kg(bz_kg), &sources);
        let (_, analysis) = analyse(&Setup { bz_kg, ..Setup::usual() }, &event);
        let mut ray = Vec::from_iter(analysis.tracks().iter().zip(0..).filter(|it| it.0.is_cosmic));
        ray.sort_by_key(|it| it.0.leg);
        let [(upper, first), (lower, _)] = ray[..] else { panic!("{offset}: {ray:?}") };
        assert!(
            upper.is_inward
                && !lower.is_inward
                && (upper.first_leg, lower.first_leg, lower.leg) == (first, first, 1)
        );
        for leg in [upper, lower] {
            assert!(leg.phi().sin() < -0.9 && (leg.eta() + 0.2).abs() < 0.02, "{leg:?}");
            assert!(leg.q_over_pt.is_none_or(|it| (it - 1.0 / 3.0).abs() < 0.03), "{leg:?}");
        }
    }
    let (_, collided) = analyse(&Setup::usual(), &simulate(&collision(2)));
    assert!(collided.tracks().iter().all(|track| !track.is_cosmic));
}

#[test]
fn each_collision_has_one_vertex_at_its_place_and_time() {
    for settings in [collision(3), collision(4).collisions(4).rate_khz(20.0)] {
        let event = simulate(&settings);
        let mut truths = Vec::from_iter(event.particles.iter().filter(|it| it.source.primary));
        truths.dedup_by_key(|it| it.source.collision);
        let vertices = analyse(&Setup::usual(), &event).1.vertices();
        assert_eq!(
            vertices.len(),
            truths.len(),
            "{:?}",
            Vec::from_iter(vertices.iter().map(|it| (it.time, it.tracks.len())))
        );
        for (vertex, truth) in vertices.iter().zip(truths) {
            let pull = |axis: usize| {
                (f64::from(vertex.position[axis]) - truth.source.vertex[axis])
                    / f64::from(vertex.errors[axis])
            };
            assert!(
                (0..3).all(|axis| pull(axis).abs() < 4.0 && vertex.errors[axis] < 0.15),
                "{vertex:?} {truth:?}"
            );
            assert!(
                (vertex.time - truth.time).abs() < 0.1 && vertex.tracks.len() > 300,
                "{vertex:?} {truth:?}"
            );
        }
    }
}

#[test]
fn a_frame_in_which_every_track_is_timed_still_gives_its_vertex_a_time() {
    let pion = |k: i32| {
        let k = f64::from(k);
        Source::new(Species::Pion, 1, 1.0, 0.45 + k * TAU / 6.0, -0.1 - 0.002 * k).born_at([0.0, 0.0, 15.0])
    };
    let settings = simulation::Settings::new(System::ProtonProton).noise(0.0).rate_khz(10.0);
    let mut event = simulate_particles(&settings, &[0, 1, 2, 3, 4, 5].map(pion));
    event.clusters.iter_mut().for_each(|cluster| cluster.time = cluster.time.map(|time| time + 500.0));
    let (tracks, analysis) = analyse(&Setup::usual(), &event);
    assert!(tracks.iter().all(|(track, _)| track.is_timed));
    let [vertex] = &analysis.vertices()[..] else { panic!("there is not one vertex") };
    assert!((vertex.time - 500.0 - event.particles[0].time).abs() < 0.1, "{vertex:?}");
}

#[test]
fn a_vertex_whose_sides_may_be_of_two_collisions_has_a_large_error() {
    let event = simulate(&simulation::Settings::new(System::ProtonProton).collisions(100).rate_khz(50.0));
    let (tracks, analysis) = analyse(&Setup::usual(), &event);
    let owners = Vec::from_iter(tracks.iter().map(|(_, hit_ids)| particle(&event, hit_ids)));
    let pull = |vertex: &Vertex| {
        let heights =
            vertex.tracks.iter().filter_map(|&track| Some(owners[track as usize]?.source.vertex[2]));
        (f64::from(vertex.position[2]) - median(heights.collect())) / f64::from(vertex.errors[2])
    };
    let vertices = analysis.vertices();
    let wrong = vertices.iter().filter(|it| pull(it).abs() > 5.0).count();
    let precise = vertices.iter().filter(|it| it.errors[2] < 0.5).count();
    assert!(wrong <= 4 && precise > 15, "{wrong} wrong and {precise} precise of {}", vertices.len());
}

#[test]
fn k_shorts_and_lambdas_peak_at_their_masses() {
    let decays = simulation::Settings::new(System::ProtonProton).collisions(25).secondaries(20.0);
    let (mut k_shorts, mut lambdas) = (Vec::new(), Vec::new());
    for seed in 1..=8 {
        let settings = decays.clone().seed(seed);
        let event = simulate(&if seed % 2 == 1 { settings.rate_khz(20.0) } else { settings });
        let (tracks, analysis) = analyse(&Setup::usual(), &event);
        let owners = Vec::from_iter(tracks.iter().map(|(_, hit_ids)| particle(&event, hit_ids)));
        for v0 in analysis.v0s() {
            let [Some(positive), Some(negative)] = v0.tracks.map(|track| owners[track as usize]) else {
                continue;
            };
            if positive.source.vertex != negative.source.vertex || positive.source.primary {
                continue;
            }
            match [positive.source.species, negative.source.species] {
                [Species::Pion, Species::Pion] => k_shorts.extend(v0.k_short_gev.map(f64::from)),
                [Species::Proton, Species::Pion] => lambdas.extend(v0.lambda_gev.map(f64::from)),
                [Species::Pion, Species::Proton] => lambdas.extend(v0.anti_lambda_gev.map(f64::from)),
                _ => {}
            }
        }
    }
    println!("{} K⁰s and {} Λ", k_shorts.len(), lambdas.len());
    assert!(k_shorts.len() > 300 && lambdas.len() > 100);
    let [k_short, lambda] = [k_shorts, lambdas].map(median);
    assert!((k_short - 0.497_61).abs() < 1e-3 && (lambda - 1.115_68).abs() < 1e-3, "{k_short} {lambda}");
}
