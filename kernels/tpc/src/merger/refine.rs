//! Chooses the hits of each track afresh.
//!
//! One thread takes one track, and writes only to it. An outward pass runs on to its outer end and beyond, and an
//! inward pass then picks the hit of each row. Any hit may be taken, in any sector, so this also fills gaps and adopts
//! stubs too short to be found alone.

use isokern::prelude::*;

use super::list::Live;
use crate::detector::Conditions;
use crate::hits::{Grids, NONE};
use crate::search::Match;
use crate::tracklet::{Tracklet, at_row, prefetch_rows};
use crate::walk::{self, Manner, Route, Schedule, Start, Step, Terrain, follow};

/// A hit's χ² is stored in a byte, in steps of one over this.
pub const CHI2_STEPS: f32 = 8.0;

pub struct RefineTracks;

#[kernel]
impl Kernel for RefineTracks {
    const BLOCK: BlockSize = walk::BLOCK;

    /// Takes the tracklets that are `due`, whose paths hold in every row. `misfits` receives the χ² of each hit of `paths`.
    fn thread(
        t: Thread,
        conditions: &Conditions,
        grids: Grids,
        live: Live,
        schedule: Schedule,
        due: &[bool],
        tracklets: &[Scatter<Tracklet>],
        paths: &[Scatter<u32>],
        misfits: &[Scatter<u8>],
    ) {
        let cuts = &conditions.following;
        let start = |place: usize| {
            let index = live.tracklet(schedule.item(place));
            prefetch_rows(paths, index);
            due[index].then(|| {
                (Track { index, known: NONE }, outward_start(&tracklets[index].get(), &grids, conditions))
            })
        };
        let fetch = |own: &mut Track, row: usize| own.known = at_row(paths, own.index, row).get();
        let choose = |&mut Track { index, known }: &mut Track, step: &mut Step| {
            let prediction = step.prediction;
            let mut found = Match::none(prediction.sector);
            let is_adrift = step.is_adrift(cuts);
            if (step.is_outward() | is_adrift) & (known != NONE) {
                let max_chi2 = if is_adrift { cuts.max_chi2 } else { conditions.variances.tail_chi2 };
                found = prediction.confirm(&grids, known, max_chi2);
            }
            // A track that is adrift waits for its own next hit, and searches only past its last.
            if !found.is_hit() & (!is_adrift | step.is_beyond()) {
                found = step.search(&grids, cuts, |_| true);
            }
            step.expects_hit = !step.is_outward() & (known != NONE);
            at_row(paths, index, step.row()).set(found.hit);
            at_row(misfits, index, step.row()).set(((found.chi2 * CHI2_STEPS) as u32).min(255) as u8);
            found
        };
        follow(
            t.thin_stride(live.len()),
            Terrain { manner: Manner::SEARCH, grids: &grids, conditions },
            start,
            fetch,
            choose,
            |&mut Track { index, .. }, end| {
                let track = tracklets[index].get();
                if !end.is_outward {
                    tracklets[index].set(Tracklet::new(end, track.outer, track.key_hit, conditions));
                    return None;
                }
                tracklets[index].set(Tracklet { outer: end.position, ..track });
                let position = end.position.loosened(cuts.turn_variance_factor);
                Some(Start { position, route: Route::search(false, track.first_row, conditions) })
            },
        );
    }
}

/// A tracklet on its way, and the hit that its path has in the current row.
#[derive(Clone, Copy, Data)]
struct Track {
    index: usize,
    known: u32,
}

/// The outward pass carries on from the tracklet's outer end, unless that rests on too few hits, or was led
/// astray by jumps that its first fit knew nothing of.
#[device]
pub fn is_trusted(track: &Tracklet, grids: &Grids, conditions: &Conditions) -> bool {
    track.outward_hits as u32 >= conditions.following.trusted_hits && !grids.has_jumps(track.inner.sector)
}

#[device]
fn outward_start(track: &Tracklet, grids: &Grids, conditions: &Conditions) -> Start {
    let (cuts, route) = (&conditions.following, Route::search(true, track.last_row, conditions));
    if is_trusted(track, grids, conditions) {
        Start { position: track.outer, route: Route { skips_start: true, ..route } }
    } else {
        Start { position: track.inner.loosened(cuts.turn_variance_factor), route }
    }
}
