//! Pairs found tracks with the particles or reference tracks whose clusters they hold.

use std::collections::{BTreeMap, HashMap};

use super::Lengths;

/// What a tracker found, reduced to what scoring needs.
#[derive(Clone, Debug, Default)]
pub struct Found {
    pub(super) lengths: Lengths,
    q_over_pt: HashMap<u64, Option<f64>>,
    hits_of_track: BTreeMap<u64, Vec<u64>>,
}

impl Found {
    /// The same, to be judged by the lengths that suit its chamber. By default they are ALICE's.
    #[must_use]
    pub fn with_lengths(self, lengths: Lengths) -> Self {
        Self { lengths, ..self }
    }

    /// Records a track's fitted charge over transverse momentum, in 1/GeV; `None` without a field.
    ///
    /// If a track is added twice, the first value stands.
    pub fn add_track(&mut self, track_id: u64, q_over_pt: Option<f64>) {
        self.q_over_pt.entry(track_id).or_insert(q_over_pt);
    }

    /// Puts a cluster on a track. Repeating a pair changes nothing.
    pub fn assign(&mut self, hit_id: u64, track_id: u64) {
        self.hits_of_track.entry(track_id).or_default().push(hit_id);
    }

    pub(super) fn assigned_hits(&self) -> impl Iterator<Item = u64> {
        self.hits_of_track.values().flatten().copied()
    }

    fn long_tracks(&self) -> impl Iterator<Item = (u64, Vec<u64>)> {
        self.hits_of_track.iter().filter_map(|(&track_id, hits)| {
            let mut hits = hits.clone();
            hits.sort_unstable();
            hits.dedup();
            (hits.len() >= self.lengths.track).then_some((track_id, hits))
        })
    }
}

/// The pure track that holds the most clusters of one particle or reference track.
#[derive(Clone, Copy, Debug)]
pub(super) struct BestTrack {
    pub common_clusters: usize,
    pub clusters: usize,
    pub q_over_pt: Option<f64>,
    /// Further pure tracks with the same owner.
    pub clones: usize,
}

#[derive(Debug, Default)]
pub(super) struct Matches {
    pub lengths: Lengths,
    /// By the id of the particle or reference track.
    pub best: HashMap<u64, BestTrack>,
    pub impure_tracks: usize,
    pub assigned_clusters: usize,
    pub shared_clusters: usize,
}

impl Matches {
    /// A track is pure for an owner that has at least `min_purity` of its clusters.
    pub fn new<I>(found: &Found, owners_of: impl Fn(u64) -> I, min_purity: f64) -> Self
    where
        I: IntoIterator<Item = u64>,
    {
        let mut matches = Self { lengths: found.lengths, ..Self::default() };
        let mut all_hits = Vec::new();
        for (track_id, hits) in found.long_tracks() {
            let mut owners: Vec<u64> = hits.iter().flat_map(|&hit| owners_of(hit)).collect();
            owners.sort_unstable();
            let q_over_pt = found.q_over_pt.get(&track_id).copied().flatten();
            let mut is_pure = false;
            for common in owners.chunk_by(u64::eq) {
                if common.len() as f64 >= min_purity * hits.len() as f64 {
                    is_pure = true;
                    let (common_clusters, clusters) = (common.len(), hits.len());
                    matches.offer(common[0], BestTrack { common_clusters, clusters, q_over_pt, clones: 0 });
                }
            }
            matches.impure_tracks += usize::from(!is_pure);
            all_hits.extend(hits);
        }
        all_hits.sort_unstable();
        for uses in all_hits.chunk_by(u64::eq) {
            matches.assigned_clusters += 1;
            matches.shared_clusters += usize::from(uses.len() > 1);
        }
        matches
    }

    /// Tracks arrive by ascending id, so the highest id wins a tie.
    fn offer(&mut self, owner: u64, track: BestTrack) {
        self.best
            .entry(owner)
            .and_modify(|best| {
                let winner = if track.common_clusters >= best.common_clusters { track } else { *best };
                *best = BestTrack { clones: best.clones + 1, ..winner };
            })
            .or_insert(track);
    }
}
