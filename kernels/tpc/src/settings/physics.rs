//! The cuts that turn tracks into particles.

use isokern::prelude::*;
use serde::{Deserialize, Serialize};

/// A track whose dE/dx is clearly that of a kaon or a proton is fitted again with that mass.
#[derive(Clone, Copy, Debug, PartialEq, Data, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MassSettings {
    /// The dE/dx at the minimum of ionisation, in ADC counts per cm. With 0, each event's own tracks give it.
    pub minimum_dedx: f32,
    /// For that, an event needs this many tracks.
    pub min_tracks: u32,
    /// A track's dE/dx counts if it has this many clusters.
    pub min_clusters: u32,
    /// It must be over a pion's by this factor, which leaves out electrons.
    pub min_excess: f32,
    /// And within this factor of a kaon's or a proton's.
    pub max_misfit: f32,
}

/// Primary vertices, V0s and cosmic rays.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct AnalysisSettings {
    /// Whether `isotrack` writes the table of primary vertices.
    pub vertices: bool,
    /// Whether it writes that of V0s.
    pub v0s: bool,
    /// A track takes part if it has this many clusters.
    pub min_clusters: u32,
    /// Largest χ² of a track to its primary vertex.
    pub vertex_max_chi2: f32,
    /// A vertex needs this many tracks that do not curl.
    pub vertex_min_tracks: u32,
    /// And this share of those of any vertex near it.
    pub vertex_min_share: f32,
    /// Each daughter of a V0 misses the beam line by this many standard deviations.
    pub v0_min_significance: f32,
    /// Largest χ² of the daughters' meeting.
    pub v0_max_chi2: f32,
    /// A V0 flies at least this far from the beam line, in cm.
    pub v0_min_radius_cm: f32,
    /// Its line passes the beam line within this distance, in cm.
    pub v0_max_miss_cm: f32,
    /// And points away from it within this angle, in radians.
    pub v0_max_angle: f32,
    /// A leg of a cosmic ray has at least this transverse momentum, in GeV.
    pub cosmic_min_pt_gev: f32,
    /// It misses the beam line by this much, in cm, so that two particles of a collision are not taken for one.
    pub cosmic_min_cm: f32,
    /// That is waived in an event with no more tracks than this.
    pub cosmic_quiet_tracks: u32,
    /// Largest χ² between the two legs.
    pub cosmic_max_chi2: f32,
}
