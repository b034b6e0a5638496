//! The default of each setting.

use super::*;
use crate::geometry::Resolution;
use crate::model::PION_GEV;

/// The chamber for which the cuts were chosen.
const USUAL_ROWS: usize = 152;
const USUAL_RADIUS_CM: f32 = 246.0;
const USUAL_CM_PER_US: f32 = 2.58;
/// With this many rows, linking every second one is enough for most tracks.
const MANY_ROWS: u32 = 100;

impl Settings {
    /// The defaults for a geometry.
    pub fn new(geometry: &Geometry) -> Self {
        let (rows, gas) = (geometry.rows(), geometry.gas());
        // Counts of rows and hits shrink with a chamber that has fewer rows, and lengths follow its size.
        let count = |usual: usize, least: usize| (usual * rows.len() / USUAL_ROWS).clamp(least, usual) as u32;
        let size = (8.0 * rows[rows.len() - 1].x / USUAL_RADIUS_CM).round().max(1.0) / 8.0;
        // One wrong hit spoils a short track, so there each must fit better.
        let is_short = (rows.len() as u32) < MANY_ROWS;
        let us = |usual: f32| usual * (USUAL_CM_PER_US / geometry.drift_velocity_cm_per_us());
        Self {
            rounds: RoundSettings::all(rows.len() as u32, count),
            seeding: SeedSettings {
                max_chain_hits: 8,
                turn_hits: count(32, 12),
                max_missed_rows: count(6, 4),
                position_cm: 1.0,
                angle: 0.3,
                curvature_per_cm: 0.015 / size,
            },
            errors: ErrorSettings::new(geometry, us(3.2).max(0.5)),
            jumps: JumpSettings { reach_cm: 2.0, min_cm: 0.03, significance: 5.0 },
            field: FieldSettings::ALICE,
            material: MaterialSettings {
                density_g_per_cm3: gas.density_g_per_cm3,
                radiation_length_cm: gas.radiation_length_cm,
                excitation_gev: (gas.excitation_ev * 1e-9) as f32,
                mass_gev: PION_GEV,
                min_beta: 0.5,
                no_field_pt_gev: 0.4,
                search_scattering_factor: 1.5,
            },
            following: FollowSettings {
                max_chi2: if is_short { 18.0 } else { 25.0 },
                max_missed_rows: count(10, 6),
                max_uncertainty_cm: 2.0,
                adrift_cm: 0.3,
                max_sin_phi: 0.98,
                edge_cm: 0.3,
                electrode_cm: 1.0,
                turn_variance_factor: 8.0,
                kink_hits: 3,
                trusted_hits: count(32, 12),
                hit_reward: 5.0,
                miss_penalty: 2.0,
            },
            merging: MergeSettings {
                max_gap_rows: count(20, 10),
                min_common_hits: count(4, 3),
                max_chi2: 100.0,
                q_spread: 0.03,
                tan_lambda_spread: 0.01,
                max_hits: count(24, 12),
                adrift_reach_cm: 15.0,
                adrift_chi2: 30.0,
                jump_variance_factor: 4.0,
                max_electrode_shift_cm: 6.0,
                max_electrode_chi2: 25.0,
            },
            tracks: TrackSettings {
                min_clusters: count(15, 10),
                max_shared_fraction: 0.5,
                contest_margin_chi2: if is_short { 4.0 } else { 2.0 },
                max_cluster_chi2: if is_short { 12.0 } else { 16.0 },
                restart_variance_factor: 200.0,
                dedx_skip_low: 2.0 / 128.0,
                dedx_skip_high: 51.0 / 128.0,
            },
            loopers: LooperSettings {
                max_radius_cm: (130.0 * size).min(250.0),
                centre_spread_cm: 0.7,
                radius_spread: 0.03,
                tan_lambda_spread: 0.02,
                z_spread_cm: 0.7,
                max_chi2: 20.0,
                turn_chi2: 4.0,
                overlap: 0.2,
                vertex_spread_cm: 10.0,
                momentum_spread: 0.02,
                max_legs: 200,
            },
            masses: MassSettings {
                minimum_dedx: 0.0,
                min_tracks: 5,
                min_clusters: count(30, 15),
                min_excess: 1.7,
                max_misfit: 1.5,
            },
            analysis: AnalysisSettings {
                vertices: false,
                v0s: false,
                min_clusters: count(30, 12),
                vertex_max_chi2: 25.0,
                vertex_min_tracks: 3,
                vertex_min_share: 0.03,
                v0_min_significance: 2.5,
                v0_max_chi2: 9.0,
                v0_min_radius_cm: 4.0,
                v0_max_miss_cm: 1.5,
                v0_max_angle: 0.1,
                cosmic_min_pt_gev: 0.4,
                cosmic_min_cm: 5.0,
                cosmic_quiet_tracks: 10,
                cosmic_max_chi2: 30.0,
            },
            labels: LabelSettings {
                enabled: false,
                max_chi2: 36.0,
                arc_reach_cm: 1.5,
                arc_step_cm: 0.7,
                max_arc_cm: 100.0,
            },
            frames: FrameSettings {
                max_pointing_cm: 15.0 * size,
                usual_tan_lambda: 0.52,
                crossing_spread_cm: 3.0,
                level_chi2: 9.0,
                seam_us: us(10.0),
            },
            residuals: false,
            collision_time_us: 0.0,
            max_clusters_per_bin: 1024,
            tracklets_per_cluster: 0.024 * (USUAL_ROWS as f32 / rows.len() as f32).max(1.0),
            clusters_per_upload: 1 << 20,
        }
    }
}

impl RoundSettings {
    /// Two bands of rows, then all of them, and last the short and steep pieces.
    fn all(rows: u32, count: impl Fn(usize, usize) -> u32) -> Vec<Self> {
        let row_step = if rows < MANY_ROWS { 1 } else { 2 };
        let band = |usual_first: usize| Self {
            first_row: count(usual_first, 1).min(rows - 10),
            last_row: count(usual_first, 1).min(rows - 10) + 8 * row_step,
            row_step,
            max_slope_y: 1.2,
            max_slope_z: 1.8,
            max_kink_cm: 0.6,
            min_chain_hits: 5,
            min_hits: count(20, 10),
        };
        let rest = Self {
            first_row: 0,
            last_row: rows - 1,
            max_slope_y: 2.0,
            max_slope_z: 3.0,
            min_chain_hits: 4,
            min_hits: count(12, 8),
            ..band(30)
        };
        let steep = Self { row_step: 1, max_slope_y: 3.5, max_slope_z: 4.0, min_hits: count(10, 6), ..rest };
        vec![band(100), band(30), rest, steep]
    }

    /// The same round without the rows that have no neighbour on one side.
    pub(crate) fn within(self, geometry: &Geometry) -> Self {
        let last_row = self.last_row.min(geometry.rows().len() as u32 - 1 - self.row_step);
        Self { first_row: self.first_row.max(self.row_step), last_row, ..self }
    }
}

impl FieldSettings {
    /// The fit to ALICE's solenoid at 5 kG that O2 uses.
    pub(crate) const ALICE: Self = Self {
        map: false,
        x: [-2.58e-5, 2.26e-6, -4.15e-8, -2.75e-6, -8.72e-9, 1.72e-9, 3.194e-7, -3.28e-9, 5.65e-10, 8.92e-9],
        y: [6.38e-6, -4.46e-8, 9.01e-7, 8.26e-6, 7.99e-10, -7.45e-9, 4.82e-10, 8.35e-10, 3.147e-7, -1.18e-9],
        z: [
            0.999_664, -3.55e-6, 7.73e-6, -2.91e-6, 1.697e-7, 5.01e-10, 2.10e-8, 1.668e-7, -2.64e-9,
            -3.026e-7,
        ],
    };
}

impl ErrorSettings {
    fn new(geometry: &Geometry, occupancy_bin_us: f32) -> Self {
        let Resolution { floor_y_cm, floor_z_cm, diffusion_sqrt_cm, angular_y, angular_z, edge_y_cm } =
            geometry.resolution();
        Self {
            floor_y_cm,
            floor_z_cm,
            diffusion_sqrt_cm,
            angular_y,
            angular_z,
            edge_y_cm,
            edge_width_cm: 0.8,
            tail_chi2: 9.0,
            crowding: 1e-4 * (USUAL_CM_PER_US / geometry.drift_velocity_cm_per_us()),
            occupancy_bin_us,
            occupancy_fold_bins: 1,
            max_variance_scale: 9.0,
            prior_hits: 400.0,
        }
    }
}
