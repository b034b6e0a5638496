//! The files of a reconstruction.

use std::collections::BTreeMap;

use anyhow::Result;
use isokern_tpc::{Role, Settings, Track, Tracks};
use serde::Serialize;

use super::Folder;
use crate::timing::Timing;

/// Goes up when a column or key is removed or changes its meaning, but not when one is added.
const FORMAT_VERSION: u32 = 1;

const TRACK_COLUMNS: &str = "track_id,q_over_pt,sector,x,y,z,sin_phi,tan_lambda,chi2,ndf,clusters,\
    cov_yy,cov_zy,cov_zz,cov_sy,cov_sz,cov_ss,cov_ty,cov_tz,cov_ts,cov_tt,cov_qy,cov_qz,cov_qs,cov_qt,cov_qq,\
    pt,eta,phi,dca_xy,dca_z,dedx,time,flags,first_leg,leg";

/// What was done, on what, and how long it took.
#[derive(Serialize)]
pub struct Summary<'a> {
    pub input: &'a str,
    pub geometry: &'a str,
    pub bz: f32,
    pub backend: &'a str,
    pub device: &'a str,
    pub processors: usize,
    pub clusters: usize,
    /// None if the fit was left out.
    pub tracks: Option<usize>,
    pub reruns: usize,
    pub recoveries: &'a [String],
    /// The mean time of each step in ms, if they were timed.
    pub steps: BTreeMap<&'a str, f64>,
    #[serde(flatten)]
    pub timing: &'a Timing,
    pub settings: &'a Settings,
}

#[derive(Serialize)]
struct Versioned<'a> {
    format_version: u32,
    isotrack_version: &'static str,
    #[serde(flatten)]
    summary: &'a Summary<'a>,
}

/// Writes `tracks.csv`, `assignments.csv`, any `labels.csv` and, last, `summary.json`; without a fit, only the last.
pub fn write_reconstruction(folder: &Folder, tracks: &Tracks, summary: &Summary) -> Result<()> {
    folder.clear(&["summary.json", "labels.csv", "assignments.csv", "tracks.csv"])?;
    if summary.tracks.is_some() {
        write_tracks(folder, tracks)?;
        if summary.settings.labels.enabled {
            let labels =
                tracks.labels().iter().map(|label| (label.hit_id, label.track, role_name(label.role)));
            folder.write_csv("labels.csv", "hit_id,track_id,role", labels)?;
        }
    }
    let isotrack_version = env!("CARGO_PKG_VERSION");
    folder
        .write_json("summary.json", &Versioned { format_version: FORMAT_VERSION, isotrack_version, summary })
}

fn role_name(role: Role) -> &'static str {
    match role {
        Role::Fitted => "fitted",
        Role::Arc => "arc",
        _ => "attached",
    }
}

/// From the lowest bit.
fn flags(track: &Track) -> u32 {
    let bits = [track.is_timed, track.crosses_electrode, track.is_looper, track.is_inward, track.was_retried];
    bits.into_iter().rev().fold(0, |flags, bit| flags << 1 | u32::from(bit))
}

fn write_tracks(folder: &Folder, tracks: &Tracks) -> Result<()> {
    let rows = tracks.iter().enumerate().map(|(id, (track, _))| {
        let parameters =
            (track.q_over_pt, track.sector, track.x, track.y, track.z, track.sin_phi, track.tan_lambda);
        let derived =
            (track.pt(), track.eta(), track.phi(), track.closest_approach(), track.dedx, track.time);
        (
            id,
            parameters,
            track.chi2,
            track.ndf,
            track.clusters,
            track.covariance,
            derived,
            flags(track),
            track.first_leg,
            track.leg,
        )
    });
    folder.write_csv("tracks.csv", TRACK_COLUMNS, rows)?;

    let pairs =
        tracks.iter().enumerate().flat_map(|(id, (_, hit_ids))| hit_ids.iter().map(move |hit| (hit, id)));
    folder.write_csv("assignments.csv", "hit_id,track_id", pairs)
}
