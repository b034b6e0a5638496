//! The tracker's output.

use crate::fit::kalman::Fitted;
use crate::model::TrackState;
use crate::quality::Found;

/// A fitted track, given at its innermost cluster in the frame of that cluster's sector.
///
/// The particle is taken to move outward. Each half turn of a curling particle is a track of its own.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Track {
    /// The sector whose frame the parameters are in.
    pub sector: u32,
    /// The plane on which the parameters are given, in cm.
    pub x: f32,
    /// Position along the pad row, in cm.
    pub y: f32,
    /// Position along the beam, in cm.
    pub z: f32,
    /// Sine of the angle between the track and the x axis, in the x-y plane.
    pub sin_phi: f32,
    /// Change of z per unit of path in the x-y plane.
    pub tan_lambda: f32,
    /// Charge over transverse momentum, in 1/GeV. There is none without a field.
    pub q_over_pt: Option<f32>,
    /// Covariance of (`y`, `z`, `sin_phi`, `tan_lambda`, `q_over_pt`): the lower triangle, row by row.
    /// The fit treats `z` and `tan_lambda` as independent of the rest.
    pub covariance: [f32; 15],
    /// χ² of the fit.
    pub chi2: f32,
    /// Degrees of freedom of the fit.
    pub ndf: u32,
    /// Number of clusters.
    pub clusters: u32,
    /// Time of the track's collision after the trigger, in µs.
    pub time_offset: f32,
}

impl Track {
    fn new(fitted: &Fitted, has_field: bool) -> Self {
        let (state, sector) = (&fitted.position.state, fitted.position.sector);
        let TrackState { yy, ys, yq, ss, sq, qq, zz, zt, tt, .. } = *state;
        let [yq, sq, qq] = if has_field { [yq, sq, qq] } else { [0.0; 3] };
        Self {
            sector: sector.number(),
            x: state.x,
            y: state.y,
            z: state.z,
            sin_phi: state.s,
            tan_lambda: state.t,
            q_over_pt: has_field.then_some(state.q),
            covariance: [yy, 0.0, zz, ys, 0.0, ss, 0.0, zt, 0.0, tt, yq, 0.0, sq, 0.0, qq],
            chi2: fitted.chi2,
            ndf: 2 * fitted.clusters - if has_field { 5 } else { 4 },
            clusters: fitted.clusters,
            time_offset: fitted.position.time_offset,
        }
    }
}

/// The tracks of an event. No cluster is on more than one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tracks {
    tracks: Vec<Track>,
    hit_ids: Vec<u32>,
}

impl Tracks {
    /// The number of tracks.
    pub fn len(&self) -> usize {
        self.tracks.len()
    }

    /// Whether there are no tracks.
    pub fn is_empty(&self) -> bool {
        self.tracks.is_empty()
    }

    /// Each track with the `hit_id`s of its clusters, from the innermost row outward.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&Track, &[u32])> {
        let mut rest = self.hit_ids.as_slice();
        self.tracks.iter().map(move |track| {
            let own;
            (own, rest) = rest.split_at(track.clusters as usize);
            (track, own)
        })
    }

    /// Shares out the tracks of a batch, which are ordered by event, and their `hit_id`s.
    pub(crate) fn of_batch(
        events: usize,
        mut fitted: &[Fitted],
        mut hit_ids: &[u32],
        has_field: bool,
    ) -> Vec<Self> {
        let of_event = |event| {
            let (own, own_ids);
            (own, fitted) = fitted.split_at(fitted.partition_point(|it| it.position.sector.event() == event));
            (own_ids, hit_ids) = hit_ids.split_at(own.iter().map(|it| it.clusters as usize).sum());
            Self {
                tracks: own.iter().map(|it| Track::new(it, has_field)).collect(),
                hit_ids: own_ids.to_vec(),
            }
        };
        (0..events as u32).map(of_event).collect()
    }
}

/// Numbers the tracks by their position.
impl From<&Tracks> for Found {
    fn from(tracks: &Tracks) -> Self {
        let mut found = Found::default();
        for (track_id, (track, hit_ids)) in (0..).zip(tracks.iter()) {
            found.add_track(track_id, track.q_over_pt.map(f64::from));
            hit_ids.iter().for_each(|&hit_id| found.assign(hit_id.into(), track_id));
        }
        found
    }
}
