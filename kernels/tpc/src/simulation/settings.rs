//! What to simulate.

use crate::Geometry;

/// What collides.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum System {
    /// Protons, with about 7 charged particles per unit of η and wide fluctuations.
    ProtonProton,
    /// Lead nuclei, with up to 2,100 charged particles per unit of η.
    LeadLead {
        /// From 0, head-on, to 100, grazing. Values outside are taken as the nearer end.
        centrality_percent: f64,
    },
}

/// The collisions to simulate, and the state of the detector. Each method gives its default.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Settings {
    pub(super) system: System,
    pub(super) seed: u64,
    pub(super) collisions: u32,
    pub(super) geometry: Geometry,
    pub(super) bz_kg: f64,
    pub(super) secondaries: f64,
    pub(super) material: bool,
    pub(super) smearing: f64,
    pub(super) cluster_loss: f64,
    pub(super) dead_rows: f64,
    pub(super) noise: f64,
    pub(super) rate_khz: Option<f64>,
    pub(super) field_map: bool,
}

impl Settings {
    /// One collision in a realistic detector.
    pub fn new(system: System) -> Self {
        Self {
            system,
            seed: 1,
            collisions: 1,
            geometry: Geometry::run3(),
            bz_kg: 5.0,
            secondaries: 1.0,
            material: true,
            smearing: 1.0,
            cluster_loss: 0.03,
            dead_rows: 0.0,
            noise: 0.03,
            rate_khz: None,
            field_map: false,
        }
    }

    /// Equal settings give equal events (1).
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The number of simultaneous collisions, each with a vertex of its own (1).
    pub fn collisions(self, collisions: u32) -> Self {
        Self { collisions, ..self }
    }

    /// The chamber (`run3`).
    pub fn geometry(self, geometry: Geometry) -> Self {
        Self { geometry, ..self }
    }

    /// The uniform field along z in kG, with its sign (5).
    pub fn bz_kg(self, bz_kg: f32) -> Self {
        Self { bz_kg: bz_kg.into(), ..self }
    }

    /// A factor on the natural yield of weak decays and photon conversions (1).
    pub fn secondaries(self, factor: f64) -> Self {
        Self { secondaries: factor, ..self }
    }

    /// Whether charged particles scatter and lose energy (true).
    pub fn material(self, material: bool) -> Self {
        Self { material, ..self }
    }

    /// A factor on the position resolution, which is about 1 mm; 0 gives exact positions (1).
    pub fn smearing(self, factor: f64) -> Self {
        Self { smearing: factor, ..self }
    }

    /// The chance that a crossing of a row leaves no cluster (0.03).
    pub fn cluster_loss(self, probability: f64) -> Self {
        Self { cluster_loss: probability, ..self }
    }

    /// The chance that one row of one sector records nothing in the whole event (0).
    pub fn dead_rows(self, probability: f64) -> Self {
        Self { dead_rows: probability, ..self }
    }

    /// Noise clusters per cluster from a particle (0.03).
    pub fn noise(self, ratio: f64) -> Self {
        Self { noise: ratio, ..self }
    }

    /// Reads out continuously, with collisions at random at this rate, from 1 to 10⁵ kHz. By default they are simultaneous.
    pub fn rate_khz(self, rate: f64) -> Self {
        Self { rate_khz: Some(if rate >= 1.0 { rate.min(1e5) } else { 1.0 }), ..self }
    }

    /// Whether the field has the shape of the tracker's default map: no, it is uniform.
    pub fn field_map(self, field_map: bool) -> Self {
        Self { field_map, ..self }
    }
}
