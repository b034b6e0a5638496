//! The tracker's output.

use crate::Track;
use crate::quality::Found;

/// The tracks of an event. No cluster is on more than one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tracks {
    pub(crate) tracks: Vec<Track>,
    pub(crate) hit_ids: Vec<u32>,
    /// One for each of those, or none at all.
    pub(crate) residuals: Vec<Option<Residual>>,
    pub(crate) labels: Vec<Label>,
    /// How often a time frame was cut.
    pub(crate) cuts: usize,
    pub(crate) is_frame: bool,
}

/// Where a cluster is after any calibration, less where the other clusters of its track put that, in cm.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Residual {
    /// Along the row.
    pub y: f32,
    /// Along the beam.
    pub z: f32,
    /// The spread that `y` should have, from the errors of the cluster and the track.
    pub sigma_y: f32,
    /// The same for `z`.
    pub sigma_z: f32,
}

/// The track that a cluster is put down to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Label {
    /// The cluster.
    pub hit_id: u32,
    /// The track's position among the event's.
    pub track: u32,
    /// Why.
    pub role: Role,
}

/// How a cluster belongs to a track. Where several claim it, an earlier role wins, and then the stiffer track.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Role {
    /// It is one of the track's fitted clusters.
    Fitted,
    /// It lies in a tube round the track.
    Attached,
    /// It lies on the arc from one leg of a looper to the next.
    Arc,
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

    /// The number of pieces in which the event was reconstructed: 1, unless it is a time frame that was cut to fit.
    pub fn pieces(&self) -> usize {
        self.cuts + 1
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

    /// One for each `hit_id` of [`iter`](Self::iter), in that order, if the settings ask for them. A cluster at the very
    /// edge of a sector or the top of a turn may have none.
    pub fn residuals(&self) -> &[Option<Residual>] {
        &self.residuals
    }

    /// The same as [`iter`](Self::iter), with each track's residuals, which are empty if there are none.
    pub(crate) fn with_residuals(&self) -> impl Iterator<Item = (&Track, &[u32], &[Option<Residual>])> {
        let mut rest = self.residuals.as_slice();
        self.iter().map(move |(track, hit_ids)| {
            (track, hit_ids, rest.split_off(..hit_ids.len()).unwrap_or_default())
        })
    }

    /// The clusters that have a label, in order of `hit_id`. There are none unless the settings enable labels.
    pub fn labels(&self) -> &[Label] {
        &self.labels
    }

    /// Puts the labels in order, and keeps the best of each cluster's.
    pub(crate) fn settle_labels(&mut self) {
        self.labels.sort_unstable_by_key(|label| (label.hit_id, label.role, label.track));
        self.labels.dedup_by_key(|label| label.hit_id);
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
