//! The clusters and tracks of the event display.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use isokern_tpc::{Cluster, Geometry};
use serde::Serialize;

use super::helix::{Point, global};
use super::track::Track;

/// In 16 bits, this reaches two drift lengths to either side, of a chamber up to this size.
const UNITS_PER_CM: f32 = 64.0;
const USUAL_CM: f32 = 256.0;
/// A track starts at its first cluster. If most are further off than this, the clusters are another event's.
const MAX_START_OFFSET_CM: f32 = 5.0;
/// More are thinned, which keeps the page under about 50 MB.
const MAX_CLUSTERS: usize = 3_000_000;
const MAX_TRACKS: usize = 60_000;

/// An event's clusters in the global frame.
pub struct Placed {
    of_track: Vec<Vec<Point>>,
    loose: Vec<Point>,
    is_frame: bool,
}

impl Placed {
    /// `members` has the `hit_id`s of each track.
    pub fn new(
        clusters: &[Cluster],
        tracks: &[Track],
        members: &[Vec<u32>],
        geometry: &Geometry,
    ) -> Result<Self> {
        let places: HashMap<u32, usize> = clusters.iter().map(|cluster| cluster.hit_id).zip(0..).collect();
        let (mut of_track, mut is_loose) = (Vec::new(), vec![true; clusters.len()]);
        for (track, hit_ids) in tracks.iter().zip(members) {
            let points = hit_ids.iter().map(|hit_id| {
                let place = *places.get(hit_id).with_context(|| format!("no cluster has hit_id {hit_id}"))?;
                is_loose[place] = false;
                Ok(position(&clusters[place], track.time, geometry))
            });
            of_track.push(points.collect::<Result<Vec<_>>>()?);
        }
        let starts =
            tracks.iter().zip(&of_track).filter_map(|(track, points)| Some((track, *points.first()?)));
        let astray = starts.filter(|&(track, first)| track.helix.chord_to(first) > MAX_START_OFFSET_CM);
        ensure!(2 * astray.count() <= tracks.len(), "the clusters do not lie on the tracks");

        let loose = clusters.iter().zip(is_loose).filter(|&(_, is_loose)| is_loose);
        let loose =
            loose.map(|(cluster, _)| position(cluster, cluster.time.unwrap_or(0.0), geometry)).collect();
        Ok(Self { of_track, loose, is_frame: clusters.iter().any(|cluster| cluster.time.is_some()) })
    }
}

/// Where a cluster was made, if its collision came at this time in µs.
fn position(cluster: &Cluster, collision: f64, geometry: &Geometry) -> Point {
    let side = geometry.side(cluster.sector);
    let drift = |time: f64| geometry.drift_velocity_cm_per_us() * time as f32;
    let z = match cluster.time {
        Some(time) => side * (geometry.drift_length_cm() - drift(time - collision)),
        None => cluster.z + side * drift(collision),
    };
    global(geometry, cluster.sector, [cluster.x, cluster.y, z])
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Display {
    tracks: Vec<Track>,
    /// Base64 of little-endian 16-bit x, y and z: the clusters of each track in turn, and then the others.
    clusters: String,
    /// The ids of the tracks that were thinned out.
    omitted: Vec<u64>,
    units_per_cm: f32,
    is_frame: bool,
    chamber: Chamber,
}

/// What the outline is drawn from. Lengths are in cm.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Chamber {
    /// The first and last rows.
    inner: f32,
    outer: f32,
    /// The z of the two ends.
    ends: [f32; 2],
    /// On a side, and the azimuth of the first.
    sectors: usize,
    axis: f32,
    is_curved: bool,
}

impl Chamber {
    fn new(geometry: &Geometry) -> Self {
        let (rows, drift, sectors) =
            (geometry.rows(), geometry.drift_length_cm(), geometry.sectors_per_side());
        Self {
            inner: rows[0].x,
            outer: rows[rows.len() - 1].x,
            ends: [if geometry.sectors() > sectors { -drift } else { 0.0 }, drift],
            sectors,
            axis: geometry.sector_angle(0),
            is_curved: geometry.is_curved(),
        }
    }
}

impl Display {
    /// `notes` is told what is left out.
    pub fn new(
        tracks: &[Track],
        clusters: Option<Placed>,
        geometry: &Geometry,
        notes: &mut Vec<String>,
    ) -> Self {
        let none = || Placed { of_track: vec![Vec::new(); tracks.len()], loose: Vec::new(), is_frame: false };
        let Placed { of_track, loose, is_frame } = clusters.unwrap_or_else(none);
        let count = loose.len() + of_track.iter().map(Vec::len).sum::<usize>();
        let step = count.div_ceil(MAX_CLUSTERS).max(tracks.len().div_ceil(MAX_TRACKS)).max(1);
        if step > 1 {
            notes.push(format!(
                "The display has one in {step} of the tracks and clusters. The plots have them all."
            ));
        }

        let chamber @ Chamber { outer: radius, ends: [_, drift], .. } = Chamber::new(geometry);
        let units_per_cm = UNITS_PER_CM / (radius.max(drift) / USUAL_CM).ceil();
        let drawn = || tracks.iter().zip(&of_track).step_by(step);
        let measured = drawn().map(|(&(mut track), points)| {
            track.drawn = points.len();
            track.helix.length = match points.last() {
                Some(&last) => track.helix.length_to(last),
                None => track.helix.length_within(radius, drift),
            };
            track
        });
        let points = drawn().flat_map(|(_, points)| points).chain(loose.iter().step_by(step));
        let bytes = points.flatten().flat_map(|cm| ((cm * units_per_cm).round() as i16).to_le_bytes());
        let clusters = BASE64_STANDARD.encode(bytes.collect::<Vec<_>>());
        let omitted = tracks.chunks(step).flat_map(|run| &run[1..]).map(|track| track.id).collect();
        Self { tracks: measured.collect(), omitted, clusters, units_per_cm, is_frame, chamber }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn too_many_clusters_are_thinned_and_the_page_says_so() {
        let loose = vec![[1.0; 3]; MAX_CLUSTERS + 2];
        let (placed, mut notes) = (Placed { of_track: Vec::new(), loose, is_frame: false }, Vec::new());
        let display = Display::new(&[], Some(placed), &Geometry::run3(), &mut notes);
        assert_eq!(display.clusters.len(), 8 * (MAX_CLUSTERS / 2 + 1));
        assert!(notes[0].contains("one in 2"), "{notes:?}");
    }
}
