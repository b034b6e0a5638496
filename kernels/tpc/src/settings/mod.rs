//! Every cut of the tracker.

mod checks;
mod defaults;
mod physics;
mod text;

use isokern::prelude::*;
use serde::{Deserialize, Serialize};

pub(crate) use self::checks::{check_field, check_settings};
pub use self::physics::{AnalysisSettings, MassSettings};
use crate::Geometry;

/// The cuts and models of the whole reconstruction.
///
/// ```
/// use isokern_tpc::{Geometry, Settings};
/// let mut settings = Settings::new(&Geometry::run3());
/// settings.tracks.min_clusters = 40;
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Settings {
    /// The rounds of track finding within a sector. Each sees only the clusters that earlier ones left.
    pub rounds: Vec<RoundSettings>,
    /// How a chain of linked hits becomes a track.
    pub seeding: SeedSettings,
    /// How well clusters are measured.
    pub errors: ErrorSettings,
    /// How stacks that are out of line are noticed.
    pub jumps: JumpSettings,
    /// What the gas does to a particle.
    pub material: MaterialSettings,
    /// The shape of the magnetic field.
    pub field: FieldSettings,
    /// How a track is followed from row to row.
    pub following: FollowSettings,
    /// How pieces of a track are joined.
    pub merging: MergeSettings,
    /// Which tracks and clusters are reported.
    pub tracks: TrackSettings,
    /// How the half turns of a curling particle are joined.
    pub loopers: LooperSettings,
    /// Which tracks are not pions.
    pub masses: MassSettings,
    /// What is made of the tracks.
    pub analysis: AnalysisSettings,
    /// Which further clusters are put down to a track.
    pub labels: LabelSettings,
    /// Continuous readout.
    pub frames: FrameSettings,
    /// Whether to find each fitted cluster's residuals.
    pub residuals: bool,
    /// Time of the collision after the trigger for which the clusters' z was computed, in µs.
    pub collision_time_us: f32,
    /// Input is refused if one bin of a row's grid holds more clusters than this, which bounds the time of a search.
    pub max_clusters_per_bin: u32,
    /// Room for this many tracklets per cluster is made at first. It grows if an event needs more.
    pub tracklets_per_cluster: f32,
    /// Clusters go to the device in groups of sectors with about this many, which share their scratch memory.
    pub clusters_per_upload: u32,
}

/// One round of seeding, following and selecting.
#[derive(Clone, Copy, Debug, PartialEq, Data, Serialize, Deserialize)]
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

/// What is assumed of a chain before its hits are fitted.
#[derive(Clone, Copy, Debug, PartialEq, Data, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SeedSettings {
    /// A chain is trusted for this many hits; after them the filter chooses better than the links do.
    pub max_chain_hits: u32,
    /// The search inward starts from where the track had this many hits on its way out.
    pub turn_hits: u32,
    /// Either search ends after this many rows in a run without a hit. The merger bridges longer gaps.
    pub max_missed_rows: u32,
    /// Uncertainty of its position, in cm.
    pub position_cm: f32,
    /// Uncertainty of its direction, in radians.
    pub angle: f32,
    /// Uncertainty of its curvature, in 1/cm.
    pub curvature_per_cm: f32,
}

/// The variance of a cluster on each axis is `floor² + diffusion² · drift + (angular · pad height · slope)²`.
/// The merger and the fit add a term for crowding, and scale it all to the event's own residuals.
#[derive(Clone, Copy, Debug, PartialEq, Data, Serialize, Deserialize)]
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
    /// The error from crowding is this, in cm², times the event's clusters per µs at that time, over the row's x.
    pub crowding: f32,
    /// The occupancy map has a bin for every this many µs.
    pub occupancy_bin_us: f32,
    /// Each bin is averaged with this many on either side.
    pub occupancy_fold_bins: u32,
    /// If an event's residuals are wider than its errors, the variances grow to match, by at most this factor.
    pub max_variance_scale: f32,
    /// For that, an event is taken to have this many more hits with the right errors, so that chance does not widen a small one's.
    pub prior_hits: f32,
}

/// If an event's tracks jump alike where they pass from one readout stack to the next, the merger and the fit allow for that.
#[derive(Clone, Copy, Debug, PartialEq, Data, Serialize, Deserialize)]
#[non_exhaustive]
pub struct JumpSettings {
    /// A track's first hit in the next stack is looked for within this distance, in cm.
    pub reach_cm: f32,
    /// Jumps with a smaller rms than this are ignored, in cm.
    pub min_cm: f32,
    /// So are those that do not stand out from chance by this many standard deviations.
    pub significance: f32,
}

/// The field, as a factor on the nominal one.
#[derive(Clone, Copy, Debug, PartialEq, Data, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FieldSettings {
    /// Whether to use the polynomials. Otherwise the field is uniform along z.
    pub map: bool,
    /// The global x component's coefficients of 1, X, Y, Z, X², XY, XZ, Y², YZ and Z², for lengths in cm.
    pub x: [f32; 10],
    /// The same for the y component.
    pub y: [f32; 10],
    /// The same for the z component.
    pub z: [f32; 10],
}

/// Multiple scattering and energy loss.
#[derive(Clone, Copy, Debug, PartialEq, Data, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MaterialSettings {
    /// Density of the gas, in g/cm³.
    pub density_g_per_cm3: f32,
    /// Radiation length of the gas, in cm.
    pub radiation_length_cm: f32,
    /// Mean excitation energy of the gas, in GeV.
    pub excitation_gev: f32,
    /// The mass that a particle is taken to have unless its dE/dx says otherwise, in GeV.
    pub mass_gev: f32,
    /// No such particle is taken to be slower than this share of the speed of light: the softest tracks are electrons.
    pub min_beta: f32,
    /// The transverse momentum that every track is taken to have when there is no field, in GeV.
    pub no_field_pt_gev: f32,
    /// Factor on the scattering angle while hits are being chosen, which keeps heavy particles in the window.
    pub search_scattering_factor: f32,
}

/// The search for a track's hit in each row.
#[derive(Clone, Copy, Debug, PartialEq, Data, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FollowSettings {
    /// Largest χ² of a hit, in y and z together.
    pub max_chi2: f32,
    /// Following ends after this many rows in a run without a hit. Rows that are empty or known to be dead do not count.
    pub max_missed_rows: u32,
    /// Following ends when the predicted position is more uncertain than this, in cm.
    pub max_uncertainty_cm: f32,
    /// If a jump or empty rows leave a track more uncertain than this, in cm, it does not just take the nearest hit.
    pub adrift_cm: f32,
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
    /// A tracklet's outer end that rests on fewer hits than this is found again from its inner end.
    pub trusted_hits: u32,
    /// A hit adds this, less half of its χ², to a track's score. The track ends where its score is highest.
    pub hit_reward: f32,
    /// A row without a hit takes this from the score.
    pub miss_penalty: f32,
}

/// Joining pieces within a sector, between sectors and across the central electrode.
#[derive(Clone, Copy, Debug, PartialEq, Data, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MergeSettings {
    /// A piece is extrapolated over at most this many rows without a hit.
    pub max_gap_rows: u32,
    /// It is linked to the first other piece in which it finds this many hits.
    pub min_common_hits: u32,
    /// Largest χ² between the curvatures and dips of two linked pieces.
    pub max_chi2: f32,
    /// For that, their q/pT may differ by about this share, through scattering, energy loss and wrong hits.
    pub q_spread: f32,
    /// And their tan λ by about this much.
    pub tan_lambda_spread: f32,
    /// An extrapolation that has found no other piece ends after this many hits.
    pub max_hits: u32,
    /// One that is [adrift](FollowSettings::adrift_cm) takes only hits of a piece that ends within this distance along x, in cm.
    pub adrift_reach_cm: f32,
    /// That piece's direction and curvature must agree with it within this χ².
    pub adrift_chi2: f32,
    /// Factor on a piece's covariance in an event whose stacks are out of line.
    pub jump_variance_factor: f32,
    /// In a triggered event, a piece that ends this near the electrode, in cm, may be joined across it at another time.
    pub max_electrode_shift_cm: f32,
    /// A track gets that time if its halves miss each other at the trigger's by more than this χ².
    pub max_electrode_chi2: f32,
}

/// The final selection.
#[derive(Clone, Copy, Debug, PartialEq, Data, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TrackSettings {
    /// A track needs this many clusters.
    pub min_clusters: u32,
    /// A tracklet or track is a duplicate if better ones hold more than this share of its hits, or an earlier
    /// piece of a frame does.
    pub max_shared_fraction: f32,
    /// A cluster on several tracks stays on the one that it fits best, if its χ² for the next is this much higher.
    pub contest_margin_chi2: f32,
    /// A cluster with a larger χ² than this, against all the other clusters of its track, is left out.
    pub max_cluster_chi2: f32,
    /// The fit starts from the search's result, which keeps its first steps linear, with the covariance times this.
    pub restart_variance_factor: f32,
    /// dE/dx is a mean that leaves out this share of the lowest charges.
    pub dedx_skip_low: f32,
    /// And this share of the highest.
    pub dedx_skip_high: f32,
}

/// Two tracks are legs of one particle if the helix through an end of one leads to an end of the other.
#[derive(Clone, Copy, Debug, PartialEq, Data, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LooperSettings {
    /// Only tracks that curl with a smaller radius than this take part, in cm.
    pub max_radius_cm: f32,
    /// The centres of two legs differ by about this much, in cm.
    pub centre_spread_cm: f32,
    /// Their radii differ by about this share. It adds to the spread of the centres too.
    pub radius_spread: f32,
    /// Their tan λ differ by about this much.
    pub tan_lambda_spread: f32,
    /// The helix misses the other end in z by about this much, in cm, besides what the spread of tan λ causes.
    pub z_spread_cm: f32,
    /// Largest χ² of those four differences.
    pub max_chi2: f32,
    /// A link that takes a whole turn costs this much more χ² than one that takes none, so that no leg is passed over.
    pub turn_chi2: f32,
    /// Two legs may overlap by this angle, in radians, before one counts as a whole turn ahead.
    pub overlap: f32,
    /// In telling which end of a looper is the older, this distance from the electrode, in cm, weighs as much as `momentum_spread`.
    pub vertex_spread_cm: f32,
    /// The share of its momentum that weighs as much as `vertex_spread_cm`.
    pub momentum_spread: f32,
    /// A particle is followed through at most this many legs.
    pub max_legs: u32,
}

/// Labelled clusters are put down to a track, but not fitted.
#[derive(Clone, Copy, Debug, PartialEq, Data, Serialize, Deserialize)]
#[non_exhaustive]
pub struct LabelSettings {
    /// Whether to make labels at all.
    pub enabled: bool,
    /// A cluster is attached if its χ² to the track is below this.
    pub max_chi2: f32,
    /// On the arc between two legs, if it is within this distance, in cm.
    pub arc_reach_cm: f32,
    /// An arc is followed for at most this far from each leg, in cm.
    pub max_arc_cm: f32,
    /// It is followed in steps of this, in cm, which should be less than any row's height.
    pub arc_step_cm: f32,
}

/// In a time frame, each track has to find its own collision time.
#[derive(Clone, Copy, Debug, PartialEq, Data, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FrameSettings {
    /// A track that passes the beam line more closely than this, in cm, is taken to come from z = 0.
    pub max_pointing_cm: f32,
    /// Any other is put where a track from there with this |tan λ| would be.
    pub usual_tan_lambda: f32,
    /// A piece that is tried as crossing the electrode does so within about this distance along x of its end, in cm.
    pub crossing_spread_cm: f32,
    /// It is tried unless it leads away from the electrode by more than this χ².
    pub level_chi2: f32,
    /// Where a frame is cut, both pieces have the tracks that start within this time of the cut, in µs.
    pub seam_us: f32,
}
