//! Mistakes in the input or the flags that show only in the tracks.

use anyhow::{Result, ensure};
use isokern_tpc::{Cluster, Geometry, Tracks};

use crate::input::to_global;

/// Shorter tracks tell too little.
const MIN_CLUSTERS: usize = 30;
/// A track curves if it bows by more than this, and with a radius below the next: that of 3 GeV in 5 kG.
const MIN_SAGITTA_CM: f64 = 0.1;
const MAX_RADIUS_CM: f64 = 2000.0;
/// With no field, scattering curves about this share of a real event's tracks. A field curves nearly all.
const SCATTERED_SHARE: f64 = 0.3;
const BENT_SHARE: f64 = 0.7;
/// The curved tracks must also be this many standard deviations more than scattering gives.
const MIN_SIGNIFICANCE: f64 = 3.0;

/// A track that passes the beam line more closely than this comes from a collision.
const MAX_POINTING_CM: f32 = 5.0;
/// Collisions happen within this of the middle of the chamber.
const MAX_VERTEX_Z_CM: f32 = 40.0;
const MIN_POINTING_TRACKS: usize = 4;

/// The global x and y of an event's clusters, in order of `hit_id`.
pub struct Points(Vec<(u32, [f64; 2])>);

impl Points {
    pub fn new(clusters: &[Cluster]) -> Self {
        let point = |it: &Cluster| (it.hit_id, to_global(it.sector, [it.x.into(), it.y.into()]));
        let mut points = Vec::from_iter(clusters.iter().map(point));
        points.sort_unstable_by_key(|&(hit_id, _)| hit_id);
        Self(points)
    }

    fn mean(&self, hit_ids: &[u32]) -> [f64; 2] {
        let point = |hit_id: &u32| self.0[self.0.partition_point(|(other, _)| other < hit_id)].1;
        [0, 1].map(|axis| hit_ids.iter().map(|id| point(id)[axis]).sum::<f64>() / hit_ids.len() as f64)
    }

    /// By the means of a track's first quarter, middle half and last quarter, in which the clusters' errors cancel.
    fn curve(&self, hit_ids: &[u32]) -> bool {
        let (inner, rest) = hit_ids.split_at(hit_ids.len() / 4);
        let (middle, outer) = rest.split_at(rest.len() - inner.len());
        let [[x0, y0], [x1, y1], [x2, y2]] = [inner, middle, outer].map(|part| self.mean(part));
        let chord = (x2 - x0).hypot(y2 - y0);
        let sagitta = ((x2 - x0) * (y1 - y0) - (y2 - y0) * (x1 - x0)).abs() / chord;
        sagitta > MIN_SAGITTA_CM && chord * chord / (8.0 * sagitta) < MAX_RADIUS_CM
    }

    /// Fails if tracks that were found with no field plainly curve.
    pub fn check_straight(&self, tracks: &Tracks) -> Result<()> {
        let long = Vec::from_iter(tracks.iter().map(|(_, ids)| ids).filter(|ids| ids.len() >= MIN_CLUSTERS));
        let curved = long.iter().filter(|hit_ids| self.curve(hit_ids)).count();
        let all = long.len() as f64;
        let spread = (all * SCATTERED_SHARE * (1.0 - SCATTERED_SHARE)).sqrt();
        let most = f64::max(BENT_SHARE * all, SCATTERED_SHARE * all + MIN_SIGNIFICANCE * spread);
        ensure!(
            curved as f64 <= most,
            "the field is given as 0, but {curved} of {all} long tracks curve: give --bz the field in kG, with its sign, \
             or write --bz 0kG if there truly was none"
        );
        Ok(())
    }
}

/// Fails if a triggered event's tracks come from the ends of the chamber, as they seem to if z is measured from there.
pub fn check_vertices(tracks: &Tracks) -> Result<()> {
    let long = tracks.iter().filter(|(_, hit_ids)| hit_ids.len() >= MIN_CLUSTERS);
    let approaches = long.map(|(track, _)| track.closest_approach());
    let heights =
        Vec::from_iter(approaches.filter(|[xy, _]| xy.abs() < MAX_POINTING_CM).map(|[_, z]| z.abs()));
    let at_ends = heights.iter().filter(|&z| (z - Geometry::DRIFT_LENGTH_CM).abs() < MAX_VERTEX_Z_CM).count();
    ensure!(
        at_ends < MIN_POINTING_TRACKS || 4 * at_ends < 3 * heights.len(),
        "{at_ends} of the {} tracks from the beam line start at an end of the chamber, so z seems to be a drift \
         distance: it must be measured from the central electrode, as ±({} cm - drift distance)",
        heights.len(),
        Geometry::DRIFT_LENGTH_CM
    );
    Ok(())
}
