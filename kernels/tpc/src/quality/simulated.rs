//! Scoring against a simulation's truth.

mod by_pt;

use std::collections::{BTreeMap, HashMap};
use std::ops::RangeInclusive;

use super::figures::{Target, mean, share};
use super::matching::Matches;
use super::{Figures, Found, MAX_FINDABLE_ETA, MIN_PT_GEV};

const MIN_PURITY: f64 = 0.9;
const LOW_PT_GEV: RangeInclusive<f64> = 0.1..=MIN_PT_GEV;

/// The particles of a simulated event, and which of them made each cluster.
#[derive(Clone, Debug, Default)]
pub struct Truth {
    particles: BTreeMap<u64, TrueParticle>,
    particle_of_hit: HashMap<u64, Option<u64>>,
}

#[derive(Clone, Copy, Debug)]
struct TrueParticle {
    pt: f64,
    eta: f64,
    q_over_pt: f64,
    primary: bool,
}

impl Truth {
    /// Adds a particle, given its momentum at birth in GeV and its q/pT at its first cluster in 1/GeV.
    ///
    /// A primary is a particle that was born at a collision.
    pub fn add_particle(&mut self, particle_id: u64, momentum: [f64; 3], q_over_pt: f64, primary: bool) {
        let [px, py, pz] = momentum;
        let pt = px.hypot(py);
        self.particles.insert(particle_id, TrueParticle { pt, eta: (pz / pt).asinh(), q_over_pt, primary });
    }

    /// Adds a cluster and the particle that made it; `None` for noise.
    pub fn add_cluster(&mut self, hit_id: u64, particle_id: Option<u64>) {
        self.particle_of_hit.insert(hit_id, particle_id);
    }

    fn findable(&self, matches: &Matches) -> Vec<(TrueParticle, Target)> {
        let mut clusters_of = HashMap::<u64, usize>::new();
        for &particle_id in self.particle_of_hit.values().flatten() {
            *clusters_of.entry(particle_id).or_default() += 1;
        }
        let findable = self.particles.iter().filter_map(|(id, &particle)| {
            let (clusters, best) = (*clusters_of.get(id)?, matches.best.get(id).copied());
            (clusters >= matches.lengths.target && particle.eta.abs() < MAX_FINDABLE_ETA)
                .then_some((particle, Target { clusters, q_over_pt: Some(particle.q_over_pt), best }))
        });
        findable.collect()
    }
}

/// A track holds a cluster that the truth lacks, so the two belong to different events.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a track holds cluster {hit_id}, which is not in the event")]
#[non_exhaustive]
pub struct UnknownCluster {
    /// The first such cluster.
    pub hit_id: u64,
}

/// Scores tracks against the truth.
///
/// A particle is findable with [enough](super::Lengths) clusters and |η| < 0.9. A track is pure when 90% of its clusters
/// are one particle's.
pub fn score_simulated(truth: &Truth, found: &Found) -> Result<Figures, UnknownCluster> {
    if let Some(hit_id) = found.assigned_hits().find(|hit| !truth.particle_of_hit.contains_key(hit)) {
        return Err(UnknownCluster { hit_id });
    }
    let matches = Matches::new(found, |hit| truth.particle_of_hit[&hit], MIN_PURITY);
    let findable = truth.findable(&matches);
    let select = |wanted: fn(&TrueParticle) -> bool| -> Vec<Target> {
        findable.iter().filter(|(particle, _)| wanted(particle)).map(|&(_, target)| target).collect()
    };
    let primaries = select(|particle| particle.primary && particle.pt > MIN_PT_GEV);
    let secondaries = select(|particle| !particle.primary && particle.pt > MIN_PT_GEV);
    let slow = select(|particle| particle.primary && LOW_PT_GEV.contains(&particle.pt));
    Ok(Figures {
        efficiency_secondary: Figures::of(&secondaries).efficiency,
        efficiency_low_pt: share(slow.iter().filter(|target| target.best.is_some()).count(), slow.len()),
        coverage_low_pt: mean(slow.iter().filter_map(Target::coverage)),
        fake_rate: share(matches.impure_tracks, (matches.impure_tracks + matches.best.len()).max(1)),
        shared: share(matches.shared_clusters, matches.assigned_clusters),
        ..Figures::of(&primaries)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Particle `n`, from 1, has the hundred clusters from `100 * n`; those below 100 are noise.
    fn truth(particles: &[([f64; 3], bool)]) -> Truth {
        let mut truth = Truth::default();
        for (id, &(momentum, primary)) in (1..).zip(particles) {
            truth.add_particle(id, momentum, 1.0 / momentum[0], primary);
        }
        for hit in 0..100 * (particles.len() as u64 + 1) {
            truth.add_cluster(hit, (hit >= 100).then_some(hit / 100));
        }
        truth
    }

    fn found(tracks: &[(std::ops::Range<u64>, Option<f64>)]) -> Found {
        let mut found = Found::default();
        for (id, (hits, q_over_pt)) in (0..).zip(tracks) {
            found.add_track(id, *q_over_pt);
            hits.clone().for_each(|hit| found.assign(hit, id));
        }
        found
    }

    const FAST_PRIMARY: ([f64; 3], bool) = ([1.0, 0.0, 0.0], true);

    #[test]
    fn a_split_particle_is_found_once_and_has_a_clone() {
        let found = found(&[(100..160, Some(1.25)), (160..200, Some(3.0))]);
        let figures = score_simulated(&truth(&[FAST_PRIMARY; 2]), &found).unwrap();
        assert_eq!(figures.findable, 2);
        assert_eq!(figures.efficiency, Some(0.5));
        assert_eq!(figures.clone_rate, Some(1.0));
        assert_eq!(figures.coverage, Some(0.6));
        assert_eq!(figures.pt_resolution, Some(0.25));
        assert_eq!(figures.fake_rate, Some(0.0));
    }

    #[test]
    fn a_track_is_pure_down_to_nine_tenths() {
        let truth = truth(&[FAST_PRIMARY]);
        let pure = score_simulated(&truth, &found(&[(90..190, Some(1.0))])).unwrap();
        assert_eq!((pure.efficiency, pure.purity, pure.fake_rate), (Some(1.0), Some(0.9), Some(0.0)));
        let fake = score_simulated(&truth, &found(&[(89..189, Some(1.0))])).unwrap();
        assert_eq!((fake.efficiency, fake.purity, fake.fake_rate), (Some(0.0), None, Some(1.0)));
    }

    #[test]
    fn short_tracks_are_ignored_and_shared_clusters_counted() {
        let found = found(&[(100..200, Some(1.0)), (100..130, Some(1.0)), (171..200, Some(1.0))]);
        let figures = score_simulated(&truth(&[FAST_PRIMARY]), &found).unwrap();
        assert_eq!((figures.clone_rate, figures.shared), (Some(1.0), Some(0.3)));
    }

    #[test]
    fn secondaries_slow_and_forward_particles_are_kept_apart() {
        let truth = truth(&[([1.0, 0.0, 0.0], false), ([0.15, 0.0, 0.0], true), ([1.0, 0.0, 2.0], true)]);
        let figures = score_simulated(&truth, &found(&[(100..200, None), (200..230, None)])).unwrap();
        assert_eq!((figures.findable, figures.efficiency), (0, None));
        assert_eq!(figures.efficiency_secondary, Some(1.0));
        assert_eq!((figures.efficiency_low_pt, figures.coverage_low_pt), (Some(1.0), Some(0.3)));
    }

    #[test]
    fn tracks_of_another_event_are_refused() {
        let result = score_simulated(&truth(&[FAST_PRIMARY]), &found(&[(150..250, None)]));
        assert_eq!(result, Err(UnknownCluster { hit_id: 200 }));
    }
}
