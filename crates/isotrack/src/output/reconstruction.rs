//! The files of a reconstruction.

use std::collections::BTreeMap;

use anyhow::Result;
use isokern_tpc::Tracks;
use serde::Serialize;

use super::Folder;
use crate::timing::Timing;

/// Goes up when a column or key is removed or changes its meaning, but not when one is added.
const FORMAT_VERSION: u32 = 1;

const TRACK_COLUMNS: &str = "track_id,q_over_pt,sector,x,y,z,sin_phi,tan_lambda,chi2,ndf,clusters,\
    cov_yy,cov_zy,cov_zz,cov_sy,cov_sz,cov_ss,cov_ty,cov_tz,cov_ts,cov_tt,cov_qy,cov_qz,cov_qs,cov_qt,cov_qq";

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
}

#[derive(Serialize)]
struct Versioned<'a> {
    format_version: u32,
    isotrack_version: &'static str,
    #[serde(flatten)]
    summary: &'a Summary<'a>,
}

/// Writes `tracks.csv`, `assignments.csv` and, last, `summary.json`; without a fit, only the last.
pub fn write_reconstruction(folder: &Folder, tracks: &Tracks, summary: &Summary) -> Result<()> {
    folder.clear(&["summary.json", "assignments.csv", "tracks.csv"])?;
    if summary.tracks.is_some() {
        write_tracks(folder, tracks)?;
    }
    let isotrack_version = env!("CARGO_PKG_VERSION");
    folder
        .write_json("summary.json", &Versioned { format_version: FORMAT_VERSION, isotrack_version, summary })
}

fn write_tracks(folder: &Folder, tracks: &Tracks) -> Result<()> {
    let rows = tracks.iter().enumerate().map(|(id, (track, _))| {
        let parameters =
            (track.q_over_pt, track.sector, track.x, track.y, track.z, track.sin_phi, track.tan_lambda);
        (id, parameters, track.chi2, track.ndf, track.clusters, track.covariance)
    });
    folder.write_csv("tracks.csv", TRACK_COLUMNS, rows)?;

    let pairs =
        tracks.iter().enumerate().flat_map(|(id, (_, hit_ids))| hit_ids.iter().map(move |hit| (hit, id)));
    folder.write_csv("assignments.csv", "hit_id,track_id", pairs)
}
