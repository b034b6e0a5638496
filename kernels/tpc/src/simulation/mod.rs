//! A fast, seeded simulation of collisions in the TPC, for tests and demonstrations.
//!
//! Pions, kaons and protons are drawn from parametrised spectra, and joined by the daughters of K⁰s, Λ
//! and converted photons. They follow helices in a uniform or a mapped field, scattering and losing energy in the
//! geometry's inner layers and in the gas. The readout smears, loses and merges clusters, and adds noise. There are
//! no jets, hadronic interactions, decays of charged particles or distortions.
//!
//! ```
//! use isokern_tpc::simulation::{Settings, System, simulate};
//!
//! let event = simulate(&Settings::new(System::ProtonProton).collisions(10).seed(7).bz_kg(-5.0));
//! assert!(event.clusters.len() > 10_000);
//! ```

mod collision;
mod event;
mod helix;
mod material;
mod random;
mod response;
mod secondaries;
mod settings;
mod source;
mod transport;

pub use event::{Crossing, Event, Particle};
pub use settings::{Settings, System};
pub use source::{Source, Species};

use self::random::Random;
use self::response::Readout;
use crate::Cluster;

/// Simulates the collisions of `settings` as one event.
pub fn simulate(settings: &Settings) -> Event {
    let mut random = Random::new(settings.seed);
    let collide = |collision| collision::collide(settings, collision, &mut random);
    let sources: Vec<Source> = (0..settings.collisions).flat_map(collide).collect();
    detect(settings, &sources, &mut random)
}

/// Carries the given particles through the detector of `settings`, in place of its collisions.
pub fn simulate_particles(settings: &Settings, sources: &[Source]) -> Event {
    detect(settings, sources, &mut Random::new(settings.seed))
}

fn detect(settings: &Settings, sources: &[Source], random: &mut Random) -> Event {
    let readout = Readout::new(settings, random);
    let collisions = sources.iter().map(|source| source.collision + 1).max().unwrap_or(1);
    let mut last_us = 0.0;
    let mut next_collision = |_| {
        last_us += settings.rate_khz.map_or(0.0, |rate| -1e3 / rate * (1.0 - random.between(0.0, 1.0)).ln());
        last_us
    };
    let times: Vec<f64> = (0..collisions).map(&mut next_collision).collect();
    let (mut particles, mut signals) = (Vec::with_capacity(sources.len()), Vec::new());
    for (index, &source) in sources.iter().enumerate() {
        let (mut first_cluster, time) = (None, times[source.collision as usize]);
        for crossing in transport::transport(&source, settings, random) {
            if let Some(signal) = readout.measure(&crossing, index, source.species.mass(), random) {
                first_cluster.get_or_insert(crossing);
                signals.push(signal.delayed(time, &settings.geometry));
            }
        }
        particles.push(Particle { source, time, first_cluster });
    }
    let noise = random.poisson(settings.noise * signals.len() as f64);
    signals.extend((0..noise).filter_map(|_| readout.noise(last_us, random)));
    let mut signals = readout.merge_overlaps(signals);
    random.shuffle(&mut signals);

    let clusters = (0..).zip(&signals).map(|(hit_id, signal)| {
        let position = [
            settings.geometry.rows()[signal.row as usize].x_at(signal.y as f32),
            signal.y as f32,
            signal.z as f32,
        ];
        let cluster = match settings.rate_khz {
            Some(_) => Cluster::at_time(
                hit_id,
                signal.sector,
                signal.row,
                [position[0], position[1]],
                signal.arrival_us(&settings.geometry),
            ),
            None => Cluster::new(hit_id, signal.sector, signal.row, position),
        };
        cluster.with_charge(signal.charge.round() as f32)
    });
    Event {
        clusters: clusters.collect(),
        labels: signals.iter().map(|signal| signal.particle).collect(),
        particles,
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::Geometry;
    use crate::quality::{Found, score_simulated};

    fn peripheral() -> Settings {
        Settings::new(System::LeadLead { centrality_percent: 60.0 })
    }

    #[test]
    fn the_seed_decides_the_event() {
        assert_eq!(simulate(&peripheral().seed(4)), simulate(&peripheral().seed(4)));
        assert_ne!(simulate(&peripheral().seed(4)), simulate(&peripheral().seed(5)));
    }

    #[test]
    fn clusters_are_valid_in_each_geometry_and_any_field() {
        for geometry in Geometry::built_in() {
            for bz_kg in [-5.0, 0.0, 2.0, 20.0] {
                let event = simulate(&peripheral().geometry(geometry.clone()).bz_kg(bz_kg));
                assert!(event.clusters.len() > 5_000);
                assert_eq!(event.clusters.iter().try_for_each(|cluster| cluster.check(geometry)), Ok(()));
            }
        }
    }

    #[test]
    fn first_clusters_lie_about_a_millimetre_from_the_truth() {
        let event = simulate(&peripheral().secondaries(0.0));
        let mut residuals = Vec::new();
        for (cluster, label) in event.clusters.iter().zip(&event.labels) {
            let Some(first) = label.and_then(|particle| event.particles[particle].first_cluster) else {
                continue;
            };
            if (cluster.sector, cluster.row) == (first.sector, first.row) {
                residuals.push((f64::from(cluster.y) - first.y).abs());
            }
        }
        residuals.sort_by(f64::total_cmp);
        let sigma = residuals[residuals.len() * 68 / 100];
        assert!(residuals.len() > 300 && (0.07..0.13).contains(&sigma), "{sigma}");
    }

    #[test]
    fn losses_dead_rows_and_noise_have_their_rates() {
        let clean = peripheral().cluster_loss(0.0).noise(0.0).material(false);
        let all = simulate(&clean).clusters.len() as f64;
        let lossy = simulate(&clean.clone().cluster_loss(0.2)).clusters.len() as f64;
        assert!((lossy / all - 0.8).abs() < 0.01);

        let noise =
            simulate(&clean.clone().noise(0.25)).labels.iter().filter(|label| label.is_none()).count();
        assert!((noise as f64 / all - 0.25).abs() < 0.01);

        let event = simulate(&clean.dead_rows(0.3).noise(2.0));
        let live: HashSet<_> = event.clusters.iter().map(|cluster| (cluster.sector, cluster.row)).collect();
        assert!((live.len() as f64 / (36.0 * 152.0) - 0.7).abs() < 0.02);
    }

    #[test]
    fn the_truth_itself_scores_perfectly() {
        let event = simulate(&peripheral().secondaries(5.0));
        let mut found = Found::default();
        for (id, particle) in (0..).zip(&event.particles) {
            found.add_track(id, particle.first_cluster.map(|first| first.q_over_pt));
        }
        for (hit_id, label) in (0..).zip(&event.labels) {
            label.inspect(|&particle| found.assign(hit_id, particle as u64));
        }
        let figures = score_simulated(&event.truth(), &found).unwrap();
        assert!(figures.findable > 150);
        assert_eq!((figures.efficiency, figures.efficiency_secondary), (Some(1.0), Some(1.0)));
        assert_eq!((figures.fake_rate, figures.pt_tail), (Some(0.0), Some(0.0)));
    }
}
