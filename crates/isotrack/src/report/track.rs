//! The tracks of an output, and the clusters that each holds.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use isokern_tpc::Geometry;
use serde::Serialize;

use super::helix::{Helix, global};
use super::summary::Summary;
use crate::input::{find_table, read_columns};

/// Of a track with q/pT = 1/GeV in a field of 1 kG, in 1/cm. A positive charge turns clockwise.
const CURVATURE: f32 = -2.997_924_6e-4;
/// The bit of `flags` for a particle that moves inward.
const INWARD: u32 = 8;

const COLUMNS: [&str; 21] = [
    "track_id",
    "sector",
    "x",
    "y",
    "z",
    "sin_phi",
    "tan_lambda",
    "q_over_pt",
    "cov_qq",
    "eta",
    "phi",
    "dca_xy",
    "dca_z",
    "dedx",
    "time",
    "chi2",
    "ndf",
    "clusters",
    "flags",
    "first_leg",
    "leg",
];

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Track {
    pub id: u64,
    pub helix: Helix,
    /// How many of the display's clusters are its own.
    pub drawn: usize,
    sector: usize,
    pub q_over_pt: Option<f32>,
    q_variance: f32,
    pub eta: f32,
    pub phi: f32,
    pub dca: [f32; 2],
    pub dedx: Option<f32>,
    pub time: f64,
    pub chi2: f32,
    pub ndf: u32,
    pub clusters: u32,
    flags: u32,
    first_leg: u64,
    leg: u32,
    /// How many its particle has, whether or not they are drawn.
    legs: usize,
}

impl Track {
    /// `row` has the `COLUMNS`, with NaN for an empty field.
    fn new(row: [f64; 21], bz: f32, geometry: &Geometry) -> Result<Self> {
        for (name, value) in COLUMNS.into_iter().zip(row.map(|value| value as f32)) {
            let may_be_empty = matches!(name, "q_over_pt" | "dedx");
            ensure!(value.is_finite() || may_be_empty && value.is_nan(), "{name} is not a finite number");
        }
        let [id, .., time, _, _, _, _, first_leg, _] = row;
        let [_, sector, x, y, z, sin_phi, tan_lambda, q_over_pt, rest @ ..] = row.map(|value| value as f32);
        let [q_variance, eta, phi, dca_xy, dca_z, dedx, _, chi2, ndf, clusters, flags, _, leg] = rest;
        let (sector, flags) = (sector as usize, flags as u32);
        let [q_over_pt, dedx] = [q_over_pt, dedx].map(|value| (!value.is_nan()).then_some(value));

        let way = if flags & INWARD == 0 { 1.0 } else { -1.0 };
        let helix = Helix {
            start: global(geometry, sector as u32, [x, y, z]),
            heading: geometry.sector_angle(sector) + sin_phi.clamp(-1.0, 1.0).asin(),
            curvature: way * CURVATURE * bz * q_over_pt.unwrap_or(0.0),
            tan_lambda,
            length: 0.0,
        };
        Ok(Self {
            id: id as u64,
            helix,
            drawn: 0,
            sector,
            q_over_pt,
            q_variance,
            eta,
            phi,
            dca: [dca_xy, dca_z],
            dedx,
            time,
            chi2,
            ndf: ndf as u32,
            clusters: clusters as u32,
            flags,
            first_leg: first_leg as u64,
            leg: leg as u32,
            legs: 1,
        })
    }

    pub fn pt(&self) -> Option<f32> {
        self.q_over_pt.map(|q_over_pt| 1.0 / q_over_pt.abs())
    }
}

fn table(folder: &Path, name: &str) -> Result<PathBuf> {
    find_table(folder, name)
        .with_context(|| format!("{} has no {name}.csv, .parquet or .root", folder.display()))
}

pub fn read_tracks(folder: &Path, summary: &Summary, geometry: &Geometry) -> Result<Vec<Track>> {
    let Some(expected) = summary.tracks else {
        bail!("{} has no tracks, as it was reconstructed without the step `fit`", folder.display());
    };
    let path = table(folder, "tracks")?;
    let (columns, name) = (read_columns(&path, COLUMNS)?, path.display());
    let count = columns[0].len();
    ensure!(count == expected, "{name} has {count} tracks, but the summary says {expected}");
    let track = |row: usize| {
        Track::new(columns.each_ref().map(|column| column[row]), summary.bz, geometry)
            .with_context(|| format!("{name}, track {}", columns[0][row]))
    };
    let mut tracks = (0..count).map(track).collect::<Result<Vec<_>>>()?;
    let mut legs = HashMap::<u64, usize>::new();
    for track in &tracks {
        let known = legs.entry(track.first_leg).or_default();
        *known = usize::max(*known, track.leg as usize + 1);
    }
    tracks.iter_mut().for_each(|track| track.legs = legs[&track.first_leg]);
    Ok(tracks)
}

/// The `hit_id`s of each track, from the inside outward.
pub fn read_members(folder: &Path, tracks: &[Track]) -> Result<Vec<Vec<u32>>> {
    let path = table(folder, "assignments")?;
    let [hit_ids, track_ids] = read_columns(&path, ["hit_id", "track_id"])?;
    let places: HashMap<u64, usize> = tracks.iter().map(|track| track.id).zip(0..).collect();
    let mut members = vec![Vec::new(); tracks.len()];
    for (hit_id, track_id) in hit_ids.into_iter().zip(track_ids) {
        let place = places.get(&(track_id as u64));
        members[*place.with_context(|| format!("{}: there is no track {track_id}", path.display()))?]
            .push(hit_id as u32);
    }
    Ok(members)
}
