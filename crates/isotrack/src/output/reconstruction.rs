//! The files of a reconstruction.

use anyhow::Result;
use isokern_tpc::analysis::Analysis;
use isokern_tpc::{Geometry, Residual, Role, Settings, Track, Tracks};
use rayon::prelude::*;

use super::physics::PIECE;
use super::table::{Data, Table};
use super::{Folder, Summary, physics};

const COVARIANCE: [&str; 15] = [
    "cov_yy", "cov_zy", "cov_zz", "cov_sy", "cov_sz", "cov_ss", "cov_ty", "cov_tz", "cov_ts", "cov_tt",
    "cov_qy", "cov_qz", "cov_qs", "cov_qt", "cov_qq",
];

pub const ROLES: [&str; 3] = ["fitted", "arc", "attached"];

/// Those that the settings ask for, of an event in this field.
pub fn tables(geometry: &Geometry, bz_kg: f32, settings: &Settings, tracks: &Tracks) -> Result<Vec<Table>> {
    let of_tracks = || -> Result<_> {
        let analysis = Analysis::new(geometry, bz_kg, settings, tracks)?;
        let (own, at_beam_line) =
            rayon::join(|| parameters(analysis.tracks()), || physics::at_beam_line(&analysis));
        let mut all = vec![own];
        all[0].columns.extend(at_beam_line);
        if settings.analysis.vertices {
            let vertices = analysis.vertices();
            all[0].columns.push(physics::vertex_ids(&vertices, tracks.len()));
            all.push(physics::vertices(&vertices));
        }
        all.extend(settings.analysis.v0s.then(|| physics::v0s(&analysis.v0s())));
        Ok(all)
    };
    let of_clusters = || {
        let assignments =
            if settings.residuals { assignments_with_residuals(tracks) } else { assignments(tracks) };
        [Some(assignments), settings.labels.enabled.then(|| labels(tracks))]
    };
    let (of_tracks, of_clusters) = rayon::join(of_tracks, of_clusters);
    Ok(of_tracks?.into_iter().chain(of_clusters.into_iter().flatten()).collect())
}

/// Writes the tables and, last, `summary.json`.
pub fn write_reconstruction(folder: &Folder, tables: Vec<Table>, summary: &Summary) -> Result<()> {
    folder.replace(summary, |draft| {
        tables.into_par_iter().try_for_each(|table| draft.write_table(table, summary.request.format))
    })
}

fn parameters(tracks: &[Track]) -> Table {
    let all = || tracks.iter();
    let fitted = [
        ("track_id", (0..tracks.len() as u32).collect::<Data>()),
        ("q_over_pt", all().map(|it| it.q_over_pt).collect()),
        ("sector", all().map(|it| it.sector).collect()),
        ("x", all().map(|it| it.x).collect()),
        ("y", all().map(|it| it.y).collect()),
        ("z", all().map(|it| it.z).collect()),
        ("sin_phi", all().map(|it| it.sin_phi).collect()),
        ("tan_lambda", all().map(|it| it.tan_lambda).collect()),
        ("chi2", all().map(|it| it.chi2).collect()),
        ("ndf", all().map(|it| it.ndf).collect()),
        ("clusters", all().map(|it| it.clusters).collect()),
    ];
    let covariance =
        (0..).zip(COVARIANCE).map(|(at, name)| (name, all().map(|it| it.covariance[at]).collect()));
    let derive = |it: &Track| (it.eta(), it.phi(), it.closest_approach());
    let angles: Vec<_> = tracks.par_iter().with_min_len(PIECE).map(derive).collect();
    let derived = [
        ("pt", all().map(Track::pt).collect()),
        ("eta", angles.iter().map(|it| it.0).collect()),
        ("phi", angles.iter().map(|it| it.1).collect()),
        ("dca_xy", angles.iter().map(|it| it.2[0]).collect()),
        ("dca_z", angles.iter().map(|it| it.2[1]).collect()),
        ("dedx", all().map(|it| it.dedx).collect()),
        ("time", all().map(|it| it.time).collect()),
        ("flags", all().map(flags).collect()),
        ("first_leg", all().map(|it| it.first_leg).collect()),
        ("leg", all().map(|it| it.leg).collect()),
        ("mass", all().map(|it| it.mass).collect()),
    ];
    Table::new("tracks", fitted.into_iter().chain(covariance).chain(derived))
}

/// From the lowest bit.
fn flags(track: &Track) -> u32 {
    let bits = [
        track.is_timed,
        track.crosses_electrode,
        track.is_looper,
        track.is_inward,
        track.was_retried,
        track.is_cosmic,
    ];
    bits.into_iter().rev().fold(0, |flags, bit| flags << 1 | u32::from(bit))
}

fn assignments(tracks: &Tracks) -> Table {
    let count = tracks.iter().map(|(_, own)| own.len()).sum();
    let (mut hit_ids, mut track_ids) = (Vec::with_capacity(count), Vec::with_capacity(count));
    for ((_, own), id) in tracks.iter().zip(0..) {
        hit_ids.extend_from_slice(own);
        track_ids.resize(hit_ids.len(), id);
    }
    Table::new("assignments", [("hit_id", Data::Unsigned(hit_ids)), ("track_id", Data::Unsigned(track_ids))])
}

fn assignments_with_residuals(tracks: &Tracks) -> Table {
    let column = |of: fn(Residual) -> f32| tracks.residuals().iter().map(|it| it.map(of)).collect();
    let mut table = assignments(tracks);
    table.columns.extend([
        ("residual_y", column(|it| it.y)),
        ("residual_z", column(|it| it.z)),
        ("sigma_y", column(|it| it.sigma_y)),
        ("sigma_z", column(|it| it.sigma_z)),
    ]);
    table
}

fn labels(tracks: &Tracks) -> Table {
    let all = || tracks.labels().iter();
    let columns = [
        ("hit_id", all().map(|label| label.hit_id).collect()),
        ("track_id", all().map(|label| label.track).collect()),
        ("role", all().map(|label| role_name(label.role)).collect()),
    ];
    Table::new("labels", columns)
}

fn role_name(role: Role) -> &'static str {
    let [fitted, arc, attached] = ROLES;
    match role {
        Role::Fitted => fitted,
        Role::Arc => arc,
        _ => attached,
    }
}
