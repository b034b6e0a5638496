//! Refuses settings that the kernels cannot work with, naming the first.

use crate::settings::RoundSettings;
use crate::tracklet::MAX_ROUNDS;
use crate::{Error, Geometry, Result, Settings};

/// In a stronger field, in kG, tracks turn too far between rows.
const MAX_FIELD_KG: f32 = 50.0;
/// A hit's χ² is kept in a byte, which reaches this far.
const MAX_CHI2: f32 = 31.0;

pub fn check_field(bz_kg: f32) -> Result<()> {
    within("bz", bz_kg, -MAX_FIELD_KG, MAX_FIELD_KG)
}

pub fn check_settings(settings: &Settings, geometry: &Geometry) -> Result<()> {
    let Settings {
        seeding,
        errors,
        jumps,
        field,
        material,
        following,
        merging,
        tracks,
        loopers,
        masses,
        analysis,
        labels,
        frames,
        ..
    } = settings;
    let rows = geometry.rows().len() as f32;
    within("the number of rounds", settings.rounds.len() as f32, 1.0, MAX_ROUNDS as f32)?;
    for round in &settings.rounds {
        check_round(round, geometry)?;
    }
    for coefficient in [field.x, field.y, field.z].into_iter().flatten() {
        within("a coefficient of the field", coefficient, -10.0, 10.0)?;
    }
    let ranges = [
        ("seeding.max_missed_rows", seeding.max_missed_rows as f32, 1.0, rows),
        ("seeding.turn_hits", seeding.turn_hits as f32, 3.0, rows),
        ("seeding.max_chain_hits", seeding.max_chain_hits as f32, 2.0, rows),
        ("seeding.position_cm", seeding.position_cm, 0.01, 100.0),
        ("seeding.angle", seeding.angle, 0.001, 10.0),
        ("seeding.curvature_per_cm", seeding.curvature_per_cm, 1e-5, 1.0),
        ("errors.prior_hits", errors.prior_hits, 1.0, 1e6),
        ("errors.crowding", errors.crowding, 0.0, 1.0),
        ("errors.occupancy_bin_us", errors.occupancy_bin_us, 0.5, 1e3),
        ("errors.occupancy_fold_bins", errors.occupancy_fold_bins as f32, 0.0, 100.0),
        ("errors.max_variance_scale", errors.max_variance_scale, 1.0, 100.0),
        ("jumps.reach_cm", jumps.reach_cm, 0.0, 10.0),
        ("jumps.min_cm", jumps.min_cm, 0.0, 100.0),
        ("jumps.significance", jumps.significance, 0.0, 1e6),
        ("following.adrift_cm", following.adrift_cm, 0.0, 100.0),
        ("merging.adrift_reach_cm", merging.adrift_reach_cm, 0.0, 250.0),
        ("merging.adrift_chi2", merging.adrift_chi2, 0.0, f32::INFINITY),
        ("merging.jump_variance_factor", merging.jump_variance_factor, 1.0, 1e3),
        ("merging.max_electrode_shift_cm", merging.max_electrode_shift_cm, 0.0, 250.0),
        ("merging.max_electrode_chi2", merging.max_electrode_chi2, 0.0, f32::INFINITY),
        ("merging.q_spread", merging.q_spread, 0.001, 10.0),
        ("merging.tan_lambda_spread", merging.tan_lambda_spread, 1e-4, 10.0),
        ("merging.max_hits", merging.max_hits as f32, 1.0, rows),
        ("tracks.restart_variance_factor", tracks.restart_variance_factor, 1.0, 1e4),
        ("tracks.dedx_skip_low", tracks.dedx_skip_low, 0.0, 0.3),
        ("tracks.dedx_skip_high", tracks.dedx_skip_high, 0.0, 0.6),
        ("loopers.turn_chi2", loopers.turn_chi2, 0.0, 100.0),
        ("loopers.overlap", loopers.overlap, 0.0, 3.0),
        ("loopers.vertex_spread_cm", loopers.vertex_spread_cm, 0.1, 1e4),
        ("loopers.momentum_spread", loopers.momentum_spread, 1e-4, 10.0),
        ("loopers.max_legs", loopers.max_legs as f32, 2.0, 1e4),
        ("loopers.max_radius_cm", loopers.max_radius_cm, 0.0, 250.0),
        ("loopers.centre_spread_cm", loopers.centre_spread_cm, 0.01, 10.0),
        ("loopers.radius_spread", loopers.radius_spread, 0.001, 0.2),
        ("loopers.tan_lambda_spread", loopers.tan_lambda_spread, 1e-4, 1.0),
        ("loopers.z_spread_cm", loopers.z_spread_cm, 0.01, 100.0),
        ("loopers.max_chi2", loopers.max_chi2, 0.0, 100.0),
        ("masses.minimum_dedx", masses.minimum_dedx, 0.0, 1e9),
        ("masses.min_excess", masses.min_excess, 1.0, f32::INFINITY),
        ("masses.max_misfit", masses.max_misfit, 1.0, 100.0),
        ("analysis.vertex_max_chi2", analysis.vertex_max_chi2, 1.0, 1e4),
        ("analysis.vertex_min_tracks", analysis.vertex_min_tracks as f32, 1.0, f32::INFINITY),
        ("analysis.vertex_min_share", analysis.vertex_min_share, 0.0, 1.0),
        ("analysis.v0_min_significance", analysis.v0_min_significance, 0.0, 1e3),
        ("analysis.v0_max_chi2", analysis.v0_max_chi2, 0.0, 1e4),
        ("analysis.v0_min_radius_cm", analysis.v0_min_radius_cm, 0.0, 500.0),
        ("analysis.v0_max_miss_cm", analysis.v0_max_miss_cm, 0.0, 500.0),
        ("analysis.v0_max_angle", analysis.v0_max_angle, 0.0, 1.5),
        ("analysis.cosmic_min_pt_gev", analysis.cosmic_min_pt_gev, 0.0, f32::INFINITY),
        ("analysis.cosmic_min_cm", analysis.cosmic_min_cm, 0.0, f32::INFINITY),
        ("analysis.cosmic_max_chi2", analysis.cosmic_max_chi2, 0.0, 1e4),
        ("labels.arc_step_cm", labels.arc_step_cm, 0.1, 10.0),
        ("labels.max_chi2", labels.max_chi2, 0.0, 1e3),
        ("labels.arc_reach_cm", labels.arc_reach_cm, 0.0, 10.0),
        ("labels.max_arc_cm", labels.max_arc_cm, 0.0, 1e3),
        ("frames.level_chi2", frames.level_chi2, 0.0, 1e6),
        ("frames.max_pointing_cm", frames.max_pointing_cm, 0.0, 250.0),
        ("frames.usual_tan_lambda", frames.usual_tan_lambda, 0.0, 3.0),
        ("frames.crossing_spread_cm", frames.crossing_spread_cm, 0.0, 100.0),
        ("frames.seam_us", frames.seam_us, 1.0, 1e3),
        ("errors.floor_y_cm", errors.floor_y_cm, 0.001, 10.0),
        ("errors.floor_z_cm", errors.floor_z_cm, 0.001, 10.0),
        ("errors.diffusion_sqrt_cm", errors.diffusion_sqrt_cm, 0.0, 1.0),
        ("errors.angular_y", errors.angular_y, 0.0, 10.0),
        ("errors.angular_z", errors.angular_z, 0.0, 10.0),
        ("errors.edge_y_cm", errors.edge_y_cm, 0.0, 10.0),
        ("errors.edge_width_cm", errors.edge_width_cm, 0.0, 10.0),
        ("errors.tail_chi2", errors.tail_chi2, 1.0, 1e6),
        ("material.density_g_per_cm3", material.density_g_per_cm3, 0.0, 1.0),
        ("material.radiation_length_cm", material.radiation_length_cm, 1.0, f32::INFINITY),
        ("material.excitation_gev", material.excitation_gev, 1e-9, 1e-5),
        ("material.mass_gev", material.mass_gev, 0.0, 100.0),
        ("material.min_beta", material.min_beta, 0.05, 1.0),
        ("material.no_field_pt_gev", material.no_field_pt_gev, 0.01, 1e3),
        ("material.search_scattering_factor", material.search_scattering_factor, 0.0, 100.0),
        ("following.trusted_hits", following.trusted_hits as f32, 0.0, f32::INFINITY),
        ("following.max_chi2", following.max_chi2, 1.0, 1e3),
        ("following.max_missed_rows", following.max_missed_rows as f32, 1.0, rows),
        ("following.max_uncertainty_cm", following.max_uncertainty_cm, 0.01, 100.0),
        ("following.max_sin_phi", following.max_sin_phi, 0.1, 0.999),
        ("following.edge_cm", following.edge_cm, 0.0, 10.0),
        ("following.electrode_cm", following.electrode_cm, 0.0, 100.0),
        ("following.turn_variance_factor", following.turn_variance_factor, 1.0, 1e3),
        ("following.kink_hits", following.kink_hits as f32, 1.0, rows),
        ("following.hit_reward", following.hit_reward, 0.1, 100.0),
        ("following.miss_penalty", following.miss_penalty, 0.0, 100.0),
        ("merging.max_gap_rows", merging.max_gap_rows as f32, 1.0, rows),
        ("merging.min_common_hits", merging.min_common_hits as f32, 1.0, rows),
        ("merging.max_chi2", merging.max_chi2, 0.0, f32::INFINITY),
        ("tracks.min_clusters", tracks.min_clusters as f32, 3.0, rows),
        ("tracks.max_shared_fraction", tracks.max_shared_fraction, 0.0, 1.0),
        ("tracks.contest_margin_chi2", tracks.contest_margin_chi2, 0.0, MAX_CHI2),
        ("tracks.max_cluster_chi2", tracks.max_cluster_chi2, 1.0, MAX_CHI2),
        ("collision_time_us", settings.collision_time_us, -100.0, 100.0),
        ("max_clusters_per_bin", settings.max_clusters_per_bin as f32, 1.0, f32::INFINITY),
        ("clusters_per_upload", settings.clusters_per_upload as f32, 1.0, f32::INFINITY),
        ("tracklets_per_cluster", settings.tracklets_per_cluster, 0.0, 1.0),
    ];
    ranges.into_iter().try_for_each(|(name, value, min, max)| within(name, value, min, max))
}

fn check_round(round: &RoundSettings, geometry: &Geometry) -> Result<()> {
    let rows = geometry.rows().len() as f32;
    within("a round's row_step", round.row_step as f32, 1.0, 16.0)?;
    let step = round.row_step as f32;
    within("a round's first_row", round.first_row as f32, 0.0, rows - 1.0 - step)?;
    within("a round's last_row", round.last_row as f32, step.max(round.first_row as f32), rows - 1.0)?;
    within("a round's max_slope_y", round.max_slope_y, 0.0, 100.0)?;
    within("a round's max_slope_z", round.max_slope_z, 0.0, 100.0)?;
    within("a round's max_kink_cm", round.max_kink_cm, 0.0, 100.0)?;
    within("a round's min_chain_hits", round.min_chain_hits as f32, 2.0, rows)?;
    within("a round's min_hits", round.min_hits as f32, 3.0, rows)
}

fn within(name: &'static str, value: f32, min: f32, max: f32) -> Result<()> {
    if (min..=max).contains(&value) { Ok(()) } else { Err(Error::Setting { name, value, min, max }) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_defaults_pass() {
        for geometry in Geometry::built_in() {
            check_settings(&Settings::new(geometry), geometry).unwrap();
        }
    }

    #[test]
    fn a_bad_setting_is_named_with_its_range() {
        let geometry = Geometry::run3();
        let message = |change: fn(&mut Settings)| {
            let mut settings = Settings::new(&geometry);
            change(&mut settings);
            check_settings(&settings, &geometry).unwrap_err().to_string()
        };
        assert_eq!(
            message(|s| s.rounds[0].row_step = 0),
            "a round's row_step is 0, but it must be from 1 to 16"
        );
        assert!(message(|s| s.rounds.clear()).starts_with("the number of rounds is 0"));
        assert!(message(|s| s.rounds[1].last_row = 152).starts_with("a round's last_row is 152"));
        assert!(message(|s| s.errors.floor_y_cm = f32::NAN).starts_with("errors.floor_y_cm is NaN"));
        assert!(check_field(f32::INFINITY).unwrap_err().to_string().starts_with("bz is inf"));
    }
}
