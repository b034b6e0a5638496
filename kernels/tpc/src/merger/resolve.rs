//! Decides which tracklets become tracks.
//!
//! At first that is the leader of each chain of links: its tracklet with the most hits. A link can be wrong, or
//! lead round a kink that the track does not follow, so afterwards each other tracklet whose hits are
//! still free becomes a track of its own. One block takes one chain or tracklet, and no other block touches it.

use isokern::prelude::*;

use super::link::linked;
use super::list::Live;
use crate::detector::MAX_ROWS;
use crate::hits::NONE;
use crate::position::{Position, crossing_time};
use crate::tracklet::{Tracklet, by_row};

pub struct JoinChains;

#[kernel]
impl Kernel for JoinChains {
    const BLOCK: BlockSize = BlockSize::preferred(32);

    /// Gives each leader its chain's rows, hits and time. The leaders, and only they, are `due` to be refined.
    fn thread(
        t: Thread,
        max_electrode_chi2: f32,
        live: Live,
        offers: &[u64],
        tracklets: &[Scatter<Tracklet>],
        paths: &[Scatter<u32>],
        due: &[Scatter<bool>],
    ) {
        for item in t.block_items(live.len()) {
            let innermost = live.tracklet(item);
            if linked(offers, innermost, false) != NONE {
                continue;
            }
            let leader = leader_of(innermost, offers, tracklets);
            let (mut track, path) = (tracklets[leader].get(), by_row(paths, leader));
            clear_other_rows(t, &track, path);
            let (mut next, mut before) = (innermost as u32, tracklets[innermost].get().inner);
            let mut has_crossed = false;
            while next != NONE {
                let index = next as usize;
                let piece = tracklets[index].get();
                if index != leader {
                    fill_gaps(t, path, &piece, by_row(paths, index));
                }
                if !has_crossed && before.sector.side() != piece.inner.sector.side() {
                    let (time, chi2) = crossing_time(&before, &piece.inner);
                    if !track.inner.is_timed || chi2 > max_electrode_chi2 {
                        track.inner = Position { is_timed: true, ..track.inner.at_time(time) };
                        track.outer = Position { is_timed: true, ..track.outer.at_time(time) };
                    }
                    has_crossed = true;
                }
                (track.first_row, track.last_row) = (track.first_row.min(piece.first_row), piece.last_row);
                if t.thread_index() == 0 {
                    due[index].set(index == leader);
                }
                (next, before) = (linked(offers, index, true), piece.outer);
            }
            t.sync();
            if t.thread_index() == 0 {
                tracklets[leader].set(track);
            }
        }
    }
}

#[device]
fn leader_of(innermost: usize, offers: &[u64], tracklets: &[Scatter<Tracklet>]) -> usize {
    let (mut leader, mut most, mut next) = (innermost, 0, innermost as u32);
    while next != NONE {
        let hits = tracklets[next as usize].get().hits;
        if hits > most {
            (leader, most) = (next as usize, hits);
        }
        next = linked(offers, next as usize, true);
    }
    leader
}

/// Makes a path hold in every row. This and `fill_gaps` give a row to the same thread.
#[device]
fn clear_other_rows(t: Thread, tracklet: &Tracklet, path: &[Scatter<u32>]) {
    let (first, end) = tracklet.rows();
    for row in t.block_stride(MAX_ROWS) {
        if row < first || row >= end {
            path[row].set(NONE);
        }
    }
}

#[device]
fn fill_gaps(t: Thread, path: &[Scatter<u32>], piece: &Tracklet, its_path: &[Scatter<u32>]) {
    let (first, end) = piece.rows();
    for row in t.block_stride(end) {
        if row >= first && path[row].get() == NONE {
            path[row].set(its_path[row].get());
        }
    }
}

pub struct ReleaseOrphans;

#[kernel]
impl Kernel for ReleaseOrphans {
    const BLOCK: BlockSize = BlockSize::preferred(32);

    /// Drops the tracklets that the `leaders` have absorbed. The others are `due` to be refined.
    fn thread(
        t: Thread,
        max_shared_fraction: f32,
        live: Live,
        leaders: &[bool],
        claims: &[u64],
        tracklets: &[Scatter<Tracklet>],
        paths: &[Scatter<u32>],
        due: &[Scatter<bool>],
    ) {
        for item in t.block_items(live.len()) {
            let (index, mut is_orphan) = (live.tracklet(item), false);
            if !leaders[index] {
                let (tracklet, path, mut taken) = (tracklets[index].get(), by_row(paths, index), 0u32);
                for row in tracklet.block_rows(t) {
                    let hit = path[row].get();
                    taken += (hit != NONE && claims[hit as usize] != 0) as u32;
                }
                is_orphan =
                    t.block_reduce(taken, |a, b| a + b) as f32 <= max_shared_fraction * tracklet.hits as f32;
                if is_orphan {
                    clear_other_rows(t, &tracklet, path);
                } else if t.thread_index() == 0 {
                    tracklets[index].set(Tracklet { hits: 0, ..tracklet });
                }
            }
            if t.thread_index() == 0 {
                due[index].set(is_orphan);
            }
        }
    }
}
