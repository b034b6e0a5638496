//! Scoring against another program's tracks, where no truth exists.

use std::collections::HashMap;

use super::figures::Target;
use super::matching::Matches;
use super::{Figures, Found, MAX_FINDABLE_ETA, MIN_PT_GEV};

/// Lower than against truth, because a reference track may end before its particle does.
const MIN_PURITY: f64 = 0.6;

/// The tracks that another program found in a real event, and their clusters.
#[derive(Clone, Debug, Default)]
pub struct Reference {
    tracks: Vec<ReferenceTrack>,
    tracks_of_hit: HashMap<u64, Vec<u64>>,
}

#[derive(Clone, Copy, Debug)]
struct ReferenceTrack {
    id: u64,
    q_over_pt: Option<f64>,
    eta: f64,
    clusters: usize,
}

impl ReferenceTrack {
    fn is_target(&self, found: &Found) -> bool {
        self.clusters >= found.lengths.target
            && self.eta.abs() < MAX_FINDABLE_ETA
            && self.q_over_pt.is_none_or(|q_over_pt| q_over_pt.abs() < 1.0 / MIN_PT_GEV)
    }
}

impl Reference {
    /// Adds a track with its q/pT in 1/GeV (`None` without a field), pseudorapidity and number of clusters.
    pub fn add_track(&mut self, track_id: u64, q_over_pt: Option<f64>, eta: f64, clusters: usize) {
        self.tracks.push(ReferenceTrack { id: track_id, q_over_pt, eta, clusters });
    }

    /// Puts a cluster on a reference track.
    pub fn assign(&mut self, hit_id: u64, track_id: u64) {
        self.tracks_of_hit.entry(hit_id).or_default().push(track_id);
    }
}

/// Scores the tracks of one or more events against their references, pooled.
///
/// A reference track is findable with [enough](super::Lengths) clusters and |η| < 0.9. A found track is pure when 60% of its
/// clusters are one reference track's. A reference need not list every track, so there is no fake rate.
pub fn score_real<'a>(events: impl IntoIterator<Item = (&'a Reference, &'a Found)>) -> Figures {
    let mut targets = Vec::new();
    for (reference, found) in events {
        let owners_of = |hit| reference.tracks_of_hit.get(&hit).into_iter().flatten().copied();
        let matches = Matches::new(found, owners_of, MIN_PURITY);
        targets.extend(reference.tracks.iter().filter(|track| track.is_target(found)).map(|track| Target {
            clusters: track.clusters,
            q_over_pt: track.q_over_pt,
            best: matches.best.get(&track.id).copied(),
        }));
    }
    Figures::of(&targets)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A reference track with the clusters below 90, and a found track with those below `found_clusters`.
    fn event(q_over_pt: Option<f64>, found_clusters: u64) -> (Reference, Found) {
        let (mut reference, mut found) = (Reference::default(), Found::default());
        reference.add_track(7, q_over_pt, 0.5, 90);
        (0..90).for_each(|hit| reference.assign(hit, 7));
        found.add_track(0, q_over_pt.map(|value| value * 1.5));
        (0..found_clusters).for_each(|hit| found.assign(hit, 0));
        (reference, found)
    }

    #[test]
    fn events_are_pooled_and_slow_tracks_left_out() {
        let events = [event(Some(-2.0), 150), event(Some(1.0), 151), event(Some(5.0), 90)];
        let figures = score_real(events.iter().map(|(reference, found)| (reference, found)));
        assert_eq!((figures.findable, figures.efficiency), (2, Some(0.5)));
        assert_eq!((figures.purity, figures.pt_resolution, figures.fake_rate), (Some(0.6), Some(0.5), None));
    }

    #[test]
    fn without_a_field_there_is_no_resolution() {
        let (reference, found) = event(None, 90);
        let figures = score_real([(&reference, &found)]);
        assert_eq!((figures.efficiency, figures.pt_resolution), (Some(1.0), None));
    }
}
