//! Joins the tracks of a frame's pieces.

use std::collections::HashMap;
use std::ops::Range;

use crate::{Label, Tracks};

/// What puts the tracks of an uncut frame in order: their tracklets' keys, and then the order of their seeds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank {
    pub key: u32,
    pub round: usize,
    /// Among the rows of all sectors.
    pub row: usize,
    pub bin: usize,
    pub hit_id: u32,
}

pub struct Stitcher {
    /// A track with more than this share of its clusters on one of an earlier piece is that track.
    max_shared_fraction: f32,
    whole: Tracks,
    /// One for each track.
    ranks: Vec<Rank>,
    /// The track of each cluster that a later piece may meet again.
    taken: HashMap<u32, u32>,
}

impl Stitcher {
    pub fn new(max_shared_fraction: f32) -> Self {
        Self { max_shared_fraction, whole: Tracks::default(), ranks: Vec::new(), taken: HashMap::new() }
    }

    /// Adds the next piece's tracks. `spans_us` are the times of each one's first and last cluster, and the next
    /// piece has no cluster before `next_us`.
    pub fn add(
        &mut self,
        piece: &Tracks,
        spans_us: &[[f32; 2]],
        ranks: &[Rank],
        reports_us: Range<f32>,
        next_us: f32,
    ) {
        let Self { max_shared_fraction, whole, taken, .. } = self;
        whole.cuts += usize::from(next_us < f32::MAX);
        let (first_new, mut places) = (whole.len(), Vec::with_capacity(piece.len()));
        for (((track, hit_ids, residuals), &[start, end]), &rank) in
            piece.with_residuals().zip(spans_us).zip(ranks)
        {
            let known: Vec<_> = hit_ids.iter().filter_map(|id| taken.get(id).copied()).collect();
            if known.len() as f32 > *max_shared_fraction * hit_ids.len() as f32 {
                places.push(Some(known[known.len() / 2]));
            } else if reports_us.contains(&start) {
                let place = whole.len() as u32;
                let own: Vec<_> = hit_ids.iter().copied().filter(|id| !taken.contains_key(id)).collect();
                let kept = residuals.iter().zip(hit_ids).filter(|(_, id)| !taken.contains_key(id));
                whole.residuals.extend(kept.map(|(residual, _)| residual));
                taken.extend(own.iter().filter(|_| end >= next_us).map(|&id| (id, place)));
                self.ranks.push(rank);
                whole.tracks.push(*track);
                whole.tracks[place as usize].clusters = own.len() as u32;
                whole.hit_ids.extend(own);
                places.push(Some(place));
            } else {
                places.push(None);
            }
        }
        for place in first_new..whole.len() {
            let (first_leg, before) = match places[whole.tracks[place].first_leg as usize] {
                Some(first) if (first as usize) < first_new => {
                    (whole.tracks[first as usize].first_leg, Some(whole.tracks[first as usize].leg))
                }
                Some(first) => (first, Some(0)),
                None => (place as u32, None),
            };
            let track = &mut whole.tracks[place];
            (track.first_leg, track.leg) = (first_leg, before.map_or(0, |before| before + track.leg));
        }
        let renumber = |label: &Label| {
            places[label.track as usize]
                .filter(|&place| place as usize >= first_new)
                .map(|track| Label { track, ..*label })
        };
        whole.labels.extend(piece.labels.iter().filter_map(renumber));
    }

    /// The tracks of all pieces, in the order of an uncut frame's.
    pub fn finish(mut self) -> Tracks {
        let mut order = Vec::from_iter(0..self.whole.len());
        order.sort_by_key(|&old| self.ranks[old]);
        let mut places = vec![0; order.len()];
        order.iter().zip(0..).for_each(|(&old, place)| places[old] = place);

        let mut labels = std::mem::take(&mut self.whole.labels);
        labels.iter_mut().for_each(|label| label.track = places[label.track as usize]);
        let mut sorted = Tracks { labels, cuts: self.whole.cuts, is_frame: true, ..Tracks::default() };
        sorted.hit_ids.reserve_exact(self.whole.hit_ids.len());
        let unsorted = Vec::from_iter(self.whole.with_residuals());
        for old in order {
            let (&(mut track), hit_ids, residuals) = unsorted[old];
            track.first_leg = places[track.first_leg as usize];
            sorted.tracks.push(track);
            sorted.hit_ids.extend(hit_ids);
            sorted.residuals.extend(residuals);
        }
        sorted.settle_labels();
        sorted
    }
}
