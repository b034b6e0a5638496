//! Every cut of the tracker, with its default.

use isokern::prelude::*;

use crate::Geometry;

/// The cuts and models of the whole reconstruction.
///
/// ```
/// use isokern_tpc::{Geometry, Settings};
/// let mut settings = Settings::new(&Geometry::run3());
/// settings.tracks.min_clusters = 40;
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The rounds of track finding within a sector. Each sees only the clusters that earlier ones left.
    pub rounds: Vec<RoundSettings>,
    /// How well clusters are measured.
    pub errors: ErrorSettings,
    /// What the gas does to a particle.
    pub material: MaterialSettings,
    /// How a track is followed from row to row.
    pub following: FollowSettings,
    /// How pieces of a track are joined.
    pub merging: MergeSettings,
    /// Which tracks and clusters are reported.
    pub tracks: TrackSettings,
    /// Time of the collision after the trigger for which the clusters' z was computed, in µs.
    pub collision_time_us: f32,
    /// Input is refused if one bin of a row's grid holds more clusters than this, which bounds the time of a search.
    pub max_clusters_per_bin: u32,
    /// Room for this many tracklets per cluster is made at first. It grows if an event needs more.
    pub tracklets_per_cluster: f32,
}

/// One round of seeding, following and selecting.
#[derive(Clone, Copy, Debug, PartialEq, Data)]
#[non_exhaustive]
pub struct RoundSettings {
    /// The innermost row that is linked.
    pub first_row: u32,
    /// No row beyond this one is linked.
    pub last_row: u32,
    /// Every this many rows, one is linked to the one before and the one after.
    pub row_step: u32,
    /// Largest |dy/dx| of a link, relative to a line from the beam.
    pub max_slope_y: f32,
    /// Largest |dz/dx| of a link.
    pub max_slope_z: f32,
    /// Largest distance of a hit from the line through its two neighbours, in cm.
    pub max_kink_cm: f32,
    /// A chain needs this many hits to start a tracklet.
    pub min_chain_hits: u32,
    /// A tracklet needs to win this many hits.
    pub min_hits: u32,
}

/// The variance of a cluster on each axis is `floor² + diffusion² · drift + (angular · pad height · slope)²`.
#[derive(Clone, Copy, Debug, PartialEq, Data)]
#[non_exhaustive]
pub struct ErrorSettings {
    /// Resolution in y with no drift, for a track along the x axis, in cm.
    pub floor_y_cm: f32,
    /// The same in z.
    pub floor_z_cm: f32,
    /// Growth of the error with the drift length, in cm per √cm.
    pub diffusion_sqrt_cm: f32,
    /// Error in y, as a share of the distance in y that the track covers over the pad.
    pub angular_y: f32,
    /// The same in z.
    pub angular_z: f32,
    /// Extra error in y of a cluster at the end of a row, which has lost some of its charge, in cm.
    pub edge_y_cm: f32,
    /// That applies within this distance of the end, in cm.
    pub edge_width_cm: f32,
    /// A cluster with a larger χ² than this is taken to be badly measured, and weighs less.
    pub tail_chi2: f32,
}

/// Multiple scattering and energy loss.
#[derive(Clone, Copy, Debug, PartialEq, Data)]
#[non_exhaustive]
pub struct MaterialSettings {
    /// Density of the gas, in g/cm³.
    pub density_g_per_cm3: f32,
    /// Radiation length of the gas, in cm.
    pub radiation_length_cm: f32,
    /// Mean excitation energy of the gas, in GeV.
    pub excitation_gev: f32,
    /// The mass that every particle is taken to have, in GeV.
    pub mass_gev: f32,
    /// No particle is taken to be slower than this share of the speed of light: the softest tracks are electrons.
    pub min_beta: f32,
    /// The transverse momentum that every track is taken to have when there is no field, in GeV.
    pub no_field_pt_gev: f32,
    /// Factor on the scattering angle while hits are being chosen, which keeps heavy particles in the window.
    pub search_scattering_factor: f32,
}

/// The search for a track's hit in each row.
#[derive(Clone, Copy, Debug, PartialEq, Data)]
#[non_exhaustive]
pub struct FollowSettings {
    /// Largest χ² of a hit, in y and z together.
    pub max_chi2: f32,
    /// Following ends after this many rows in a run without a hit.
    pub max_missed_rows: u32,
    /// Following ends when the predicted position is more uncertain than this, in cm.
    pub max_uncertainty_cm: f32,
    /// Following ends when |sin φ| passes this.
    pub max_sin_phi: f32,
    /// A track that passes within this distance of the end of a row need not have a hit there, in cm.
    pub edge_cm: f32,
    /// A track this near the central electrode is looked for on both sides, in cm.
    pub electrode_cm: f32,
    /// Factor on the covariance when a track turns round to search its rows again.
    pub turn_variance_factor: f32,
    /// After this many badly fitting hits in a run, a track is taken to have a kink, and its covariance grows by that factor.
    pub kink_hits: u32,
    /// A hit adds this, less half of its χ², to a track's score. The track ends where its score is highest.
    pub hit_reward: f32,
    /// A row without a hit takes this from the score.
    pub miss_penalty: f32,
}

/// Joining pieces within a sector, between sectors and across the central electrode.
#[derive(Clone, Copy, Debug, PartialEq, Data)]
#[non_exhaustive]
pub struct MergeSettings {
    /// A piece is extrapolated over at most this many rows without a hit.
    pub max_gap_rows: u32,
    /// It is linked to the first other piece in which it finds this many hits.
    pub min_common_hits: u32,
    /// Largest χ² between the curvatures and dips of two linked pieces.
    pub max_chi2: f32,
}

/// The final selection.
#[derive(Clone, Copy, Debug, PartialEq, Data)]
#[non_exhaustive]
pub struct TrackSettings {
    /// A track needs this many clusters.
    pub min_clusters: u32,
    /// A tracklet or track is a duplicate if better ones hold more than this share of its hits.
    pub max_shared_fraction: f32,
    /// A cluster on several tracks stays on the one that it fits best, if its χ² for the next is this much higher.
    pub contest_margin_chi2: f32,
    /// A cluster with a larger χ² than this, against all the other clusters of its track, is left out.
    pub max_cluster_chi2: f32,
}

impl Settings {
    /// The defaults for a geometry.
    pub fn new(geometry: &Geometry) -> Self {
        let outermost = geometry.rows().len() as u32 - 1;
        let band = |first_row, last_row| RoundSettings {
            first_row,
            last_row,
            row_step: 2,
            max_slope_y: 1.2,
            max_slope_z: 1.8,
            max_kink_cm: 0.6,
            min_chain_hits: 5,
            min_hits: 20,
        };
        let rest = RoundSettings {
            max_slope_y: 2.0,
            max_slope_z: 3.0,
            min_chain_hits: 4,
            min_hits: 12,
            ..band(0, outermost)
        };
        let steep = RoundSettings { row_step: 1, max_slope_y: 3.5, max_slope_z: 4.0, min_hits: 10, ..rest };
        Self {
            rounds: vec![band(100, 116), band(30, 46), rest, steep],
            errors: ErrorSettings::new(geometry),
            material: MaterialSettings {
                density_g_per_cm3: 1.025e-3,
                radiation_length_cm: 28_811.0,
                excitation_gev: 130e-9,
                mass_gev: 0.139_57,
                min_beta: 0.5,
                no_field_pt_gev: 0.4,
                search_scattering_factor: 1.5,
            },
            following: FollowSettings {
                max_chi2: 25.0,
                max_missed_rows: 10,
                max_uncertainty_cm: 2.0,
                max_sin_phi: 0.98,
                edge_cm: 0.3,
                electrode_cm: 1.0,
                turn_variance_factor: 8.0,
                kink_hits: 3,
                hit_reward: 5.0,
                miss_penalty: 2.0,
            },
            merging: MergeSettings { max_gap_rows: 20, min_common_hits: 4, max_chi2: 100.0 },
            tracks: TrackSettings {
                min_clusters: 15,
                max_shared_fraction: 0.5,
                contest_margin_chi2: 2.0,
                max_cluster_chi2: 16.0,
            },
            collision_time_us: 0.0,
            max_clusters_per_bin: 1024,
            tracklets_per_cluster: 0.05,
        }
    }
}

impl RoundSettings {
    /// The same round without the rows that have no neighbour on one side.
    pub(crate) fn within(self, geometry: &Geometry) -> Self {
        let last_row = self.last_row.min(geometry.rows().len() as u32 - 1 - self.row_step);
        Self { first_row: self.first_row.max(self.row_step), last_row, ..self }
    }
}

impl ErrorSettings {
    fn new(geometry: &Geometry) -> Self {
        let gems = Self {
            floor_y_cm: 0.055,
            floor_z_cm: 0.055,
            diffusion_sqrt_cm: 0.004,
            angular_y: 0.125,
            angular_z: 0.125,
            edge_y_cm: 0.0,
            edge_width_cm: 0.8,
            tail_chi2: 9.0,
        };
        if *geometry == Geometry::run2() {
            Self {
                floor_y_cm: 0.09,
                floor_z_cm: 0.12,
                angular_y: 0.22,
                angular_z: 0.25,
                edge_y_cm: 0.25,
                ..gems
            }
        } else {
            gems
        }
    }
}
