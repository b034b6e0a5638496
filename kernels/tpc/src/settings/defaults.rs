//! The default of each setting.

use super::*;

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
            seeding: SeedSettings {
                max_chain_hits: 8,
                turn_hits: 32,
                max_missed_rows: 6,
                position_cm: 1.0,
                angle: 0.3,
                curvature_per_cm: 0.015,
            },
            errors: ErrorSettings::new(geometry),
            jumps: JumpSettings { reach_cm: 2.0, min_cm: 0.03, significance: 5.0 },
            field: FieldSettings::ALICE,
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
                adrift_cm: 0.3,
                max_sin_phi: 0.98,
                edge_cm: 0.3,
                electrode_cm: 1.0,
                turn_variance_factor: 8.0,
                kink_hits: 3,
                trusted_hits: 32,
                hit_reward: 5.0,
                miss_penalty: 2.0,
            },
            merging: MergeSettings {
                max_gap_rows: 20,
                min_common_hits: 4,
                max_chi2: 100.0,
                q_spread: 0.03,
                tan_lambda_spread: 0.01,
                max_hits: 24,
                adrift_reach_cm: 15.0,
                adrift_chi2: 30.0,
                jump_variance_factor: 4.0,
                max_electrode_shift_cm: 6.0,
                max_electrode_chi2: 25.0,
            },
            tracks: TrackSettings {
                min_clusters: 15,
                max_shared_fraction: 0.5,
                contest_margin_chi2: 2.0,
                max_cluster_chi2: 16.0,
                restart_variance_factor: 200.0,
                dedx_skip_low: 2.0 / 128.0,
                dedx_skip_high: 51.0 / 128.0,
            },
            loopers: LooperSettings {
                max_radius_cm: 130.0,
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
            labels: LabelSettings {
                enabled: false,
                max_chi2: 36.0,
                arc_reach_cm: 1.5,
                arc_step_cm: 0.7,
                max_arc_cm: 100.0,
            },
            frames: FrameSettings {
                max_pointing_cm: 15.0,
                usual_tan_lambda: 0.52,
                crossing_spread_cm: 3.0,
                level_chi2: 9.0,
                seam_us: 10.0,
            },
            residuals: false,
            collision_time_us: 0.0,
            max_clusters_per_bin: 1024,
            tracklets_per_cluster: 0.024,
            clusters_per_upload: 1 << 20,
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
            crowding: 1e-4,
            occupancy_bin_us: 3.2,
            occupancy_fold_bins: 1,
            max_variance_scale: 9.0,
            prior_hits: 400.0,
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
