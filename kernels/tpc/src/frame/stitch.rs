//! Joins the tracks of a frame's pieces.

use std::collections::HashMap;
use std::ops::Range;

use crate::{Label, Tracks};

pub struct Stitcher {
    /// A track with more than this share of its clusters on one of an earlier piece is that track.
    max_shared_fraction: f32,
    whole: Tracks,
    /// The track of each cluster that a later piece may meet again.
    taken: HashMap<u32, u32>,
}

impl Stitcher {
    pub fn new(max_shared_fraction: f32) -> Self {
        Self { max_shared_fraction, whole: Tracks::default(), taken: HashMap::new() }
    }

    /// Adds the next piece's tracks. `spans_us` are the times of each one's first and last cluster, and the next
    /// piece has no cluster before `next_us`.
    pub fn add(&mut self, piece: &Tracks, spans_us: &[[f32; 2]], reports_us: Range<f32>, next_us: f32) {
        let Self { max_shared_fraction, whole, taken } = self;
        let (first_new, mut places) = (whole.len(), Vec::with_capacity(piece.len()));
        for ((track, hit_ids), &[start, end]) in piece.iter().zip(spans_us) {
            let known: Vec<_> = hit_ids.iter().filter_map(|id| taken.get(id).copied()).collect();
            if known.len() as f32 > *max_shared_fraction * hit_ids.len() as f32 {
                places.push(Some(known[known.len() / 2]));
            } else if reports_us.contains(&start) {
                let place = whole.len() as u32;
                let own: Vec<_> = hit_ids.iter().copied().filter(|id| !taken.contains_key(id)).collect();
                taken.extend(own.iter().filter(|_| end >= next_us).map(|&id| (id, place)));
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

    pub fn finish(mut self) -> Tracks {
        self.whole.settle_labels();
        self.whole
    }
}
