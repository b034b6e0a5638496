//! A simulated event and its truth.

use super::Source;
use crate::Cluster;
use crate::quality::Truth;

/// The clusters of a simulated event, and what made them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// In random order. A cluster's `hit_id` is its position here.
    pub clusters: Vec<Cluster>,
    /// For each cluster, its particle's position in `particles`; `None` for noise.
    pub labels: Vec<Option<usize>>,
    /// Every charged particle, also those that left no cluster.
    pub particles: Vec<Particle>,
}

/// A simulated particle.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Particle {
    /// How it was born.
    pub source: Source,
    /// The time of its collision, in µs.
    pub time: f64,
    /// Its true state in the first row that recorded it.
    pub first_cluster: Option<Crossing>,
}

/// A particle's true state on a pad row, in the sector's frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Crossing {
    /// The sector.
    pub sector: u32,
    /// The pad row.
    pub row: u32,
    /// Position along the sector's axis, in cm.
    pub x: f64,
    /// Position along the row, in cm.
    pub y: f64,
    /// Position along the beam, in cm.
    pub z: f64,
    /// The direction of flight in the x-y plane, from −π to π. Beyond ±π/2 the particle moves inward.
    pub phi: f64,
    /// Change of z per unit of path in the x-y plane.
    pub tan_lambda: f64,
    /// Charge over transverse momentum, in 1/GeV.
    pub q_over_pt: f64,
}

impl Event {
    /// What [`score_simulated`](crate::quality::score_simulated) compares tracks with.
    pub fn truth(&self) -> Truth {
        let mut truth = Truth::default();
        for (id, Particle { source, first_cluster, .. }) in (0..).zip(&self.particles) {
            if let Some(first) = first_cluster {
                truth.add_particle(id, source.momentum, first.q_over_pt, source.primary);
            }
        }
        for (cluster, label) in self.clusters.iter().zip(&self.labels) {
            truth.add_cluster(cluster.hit_id.into(), label.map(|particle| particle as u64));
        }
        truth
    }
}
