//! Host memory for a batch's output.
//!
//! After a GPU, building the lists of a large event on one core would take a fifth of the whole time, much of it in
//! page faults. So their pages are touched while the GPU works, and all cores fill them.

use std::mem::MaybeUninit;
use std::ops::Range;

use rayon::prelude::*;

use crate::Track;

const PAGE_BYTES: usize = 4096;
/// A core takes at least this much of a list.
const SHARE_BYTES: usize = 1 << 17;
/// Tracks have about this many clusters. With more tracks, their list only takes longer.
const CLUSTERS_PER_TRACK: usize = 100;

pub struct Room {
    tracks: List<Track>,
    hit_ids: List<u32>,
}

impl Room {
    /// `clusters` is the number in the batch's first event. The CPU backend's number of threads must hold here too,
    /// so it gets plain lists.
    pub fn new(clusters: usize, after_gpu: bool) -> Self {
        Self {
            tracks: List::new(clusters / CLUSTERS_PER_TRACK, after_gpu),
            hit_ids: List::new(clusters, after_gpu),
        }
    }

    /// The lists of one event.
    pub fn fill(
        &mut self,
        tracks: Range<usize>,
        track: impl Fn(usize) -> Track + Send + Sync,
        hit_ids: &[u32],
    ) -> (Vec<Track>, Vec<u32>) {
        let is_shared = self.hit_ids.spare.is_some();
        let tracks = || self.tracks.fill(tracks, track);
        let mut hit_ids = || self.hit_ids.fill(0..hit_ids.len(), |index| hit_ids[index]);
        // Waking the cores takes about as long as the work, so that is done once for both.
        if is_shared { rayon::join(tracks, hit_ids) } else { (tracks(), hit_ids()) }
    }
}

struct List<T> {
    /// Empty, with touched pages, if the list is expected to be worth sharing out.
    spare: Option<Vec<T>>,
}

impl<T: Send> List<T> {
    const SHARE: usize = SHARE_BYTES / size_of::<T>();

    fn new(expected: usize, after_gpu: bool) -> Self {
        let touched = || {
            let (mut list, page) = (Vec::with_capacity(expected), PAGE_BYTES / size_of::<T>());
            let pages = list.spare_capacity_mut().par_chunks_mut(page).with_min_len(Self::SHARE / page);
            pages.for_each(|page| page[0] = MaybeUninit::zeroed());
            list
        };
        Self { spare: (after_gpu && expected > 4 * Self::SHARE).then(touched) }
    }

    /// The list of one event.
    fn fill(&mut self, range: Range<usize>, make: impl Fn(usize) -> T + Send + Sync) -> Vec<T> {
        let Some(mut list) = self.spare.take() else { return range.map(make).collect() };
        range.into_par_iter().with_min_len(Self::SHARE).map(make).collect_into_vec(&mut list);
        // Shrinking every list would make the allocator hand its pages back each time.
        list.shrink_to(2 * list.len());
        list
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_the_same_whatever_was_expected() {
        for (expected, after_gpu) in [(0, true), (300_000, true), (2_000_000, true), (300_000, false)] {
            let mut list = List::new(expected, after_gpu);
            for range in [7..400_000, 3..5] {
                let filled = list.fill(range.clone(), |index| index as u32);
                assert!(
                    filled.capacity() <= 2 * filled.len().max(2)
                        && filled.into_iter().map(|it| it as usize).eq(range)
                );
            }
        }
    }
}
