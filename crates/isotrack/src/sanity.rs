//! Mistakes in the input or the flags that show only in the tracks.

use anyhow::{Result, bail};
use isokern_tpc::quality::Lengths;
use isokern_tpc::{Cluster, Clusters, Geometry, Tracks};

use crate::field::Bz;
use crate::input::ClusterFile;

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
/// Collisions happen within this share of a drift length from the middle of the chamber.
const MAX_VERTEX_Z: f32 = 0.16;
/// More than this share of such tracks, and at least this many, do not start at an end by chance.
const AT_ENDS_SHARE: f64 = 0.7;
const MIN_AT_ENDS: usize = 4;

/// The global x and y of an event's clusters, in order of `hit_id`.
pub struct Points(Vec<(u32, [f64; 2])>);

impl Points {
    /// Those of an event whose field is said to be 0, to see whether that is true.
    pub fn if_in_doubt(file: &ClusterFile, event: usize, bz: Bz) -> Result<Option<Self>> {
        (bz.kg == 0.0 && !bz.has_unit)
            .then(|| Ok(Self::new(&file.clusters(event)?, file.geometry)))
            .transpose()
    }

    fn new(clusters: &[Cluster], geometry: &Geometry) -> Self {
        let point = |it: &Cluster| (it.hit_id, geometry.to_global(it.sector, [it.x.into(), it.y.into()]));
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

    fn count_curved(&self, tracks: &Tracks, geometry: &Geometry) -> Count {
        let long = tracks.iter().map(|(_, ids)| ids).filter(|ids| ids.len() >= Lengths::of(geometry).track);
        Count::of(long.map(|hit_ids| self.curve(hit_ids)))
    }
}

/// Of a triggered event's tracks from the beam line, those that start at an end of the chamber. They seem to if z is
/// measured from there.
fn count_at_ends(tracks: &Tracks, geometry: &Geometry) -> Count {
    let long = tracks.iter().filter(|(_, hit_ids)| hit_ids.len() >= Lengths::of(geometry).track);
    let approaches = long.map(|(track, _)| track.closest_approach());
    let heights = approaches.filter(|[xy, _]| xy.abs() < MAX_POINTING_CM).map(|[_, z]| z.abs());
    Count::of(heights.map(|z| (z / geometry.drift_length_cm() - 1.0).abs() < MAX_VERTEX_Z))
}

/// How many tracks show a mistake, of how many that could.
#[derive(Clone, Copy, Default)]
struct Count {
    odd: usize,
    all: usize,
}

impl Count {
    fn of(verdicts: impl Iterator<Item = bool>) -> Self {
        let add = |count: Self, is_odd| Self { odd: count.odd + usize::from(is_odd), all: count.all + 1 };
        verdicts.fold(Self::default(), add)
    }

    fn exceeds(self, share: f64) -> bool {
        self.odd as f64 > share * self.all as f64
    }

    /// Adds an event to this sum of a run. If over `share` of the event's tracks are odd, gives any count that proves it wrong.
    fn convict(&mut self, event: Self, share: f64, is_enough: fn(Self) -> bool) -> Option<Self> {
        self.odd += event.odd;
        self.all += event.all;
        let proof = [event, *self].into_iter().find(|count| count.exceeds(share) && is_enough(*count));
        proof.filter(|_| event.exceeds(share))
    }

    fn is_beyond_scattering(self) -> bool {
        let all = self.all as f64;
        let spread = (all * SCATTERED_SHARE * (1.0 - SCATTERED_SHARE)).sqrt();
        self.odd as f64 > SCATTERED_SHARE * all + MIN_SIGNIFICANCE * spread
    }
}

/// What a run's tracks have shown so far. An event that is too small to tell alone is judged with those before it.
#[derive(Default)]
pub struct Evidence {
    curved: Count,
    at_ends: Count,
}

impl Evidence {
    /// Fails if an event's tracks show a mistake.
    pub fn check(&mut self, clusters: &Clusters, points: Option<&Points>, tracks: &Tracks) -> Result<()> {
        if let Some(points) = points {
            self.check_straight(points, tracks, clusters.geometry())?;
        }
        // With one side, collisions may well be at an end.
        if clusters.is_frame() || !clusters.geometry().has_two_sides() {
            Ok(())
        } else {
            self.check_vertices(tracks, clusters.geometry())
        }
    }

    /// For tracks that were found with no field.
    fn check_straight(&mut self, points: &Points, tracks: &Tracks, geometry: &Geometry) -> Result<()> {
        match self.curved.convict(
            points.count_curved(tracks, geometry),
            BENT_SHARE,
            Count::is_beyond_scattering,
        ) {
            None => Ok(()),
            Some(Count { odd, all }) => bail!(
                "the field is given as 0, but {odd} of {all} long tracks curve: give --bz the field in kG, with its \
                 sign, or write --bz 0kG if there truly was none"
            ),
        }
    }

    fn check_vertices(&mut self, tracks: &Tracks, geometry: &Geometry) -> Result<()> {
        match self.at_ends.convict(count_at_ends(tracks, geometry), AT_ENDS_SHARE, |it| it.odd >= MIN_AT_ENDS)
        {
            None => Ok(()),
            Some(Count { odd, all }) => bail!(
                "{odd} of {all} tracks from the beam line start at an end of the chamber, so z seems to be a drift \
                 distance: it must be measured from the central electrode, as ±({} cm - drift distance)",
                geometry.drift_length_cm()
            ),
        }
    }
}
