//! Loopers: joins the legs, or half turns, of a particle that curls in the field. Each leg keeps its own fit.
//!
//! The ends of curling tracks are sorted by the azimuth of their circles' centres. Each end is followed on its helix
//! to the ends of the same kind near it in that order, and notes the one that it meets best. A link holds if both
//! ends note each other. Every element is written by one thread.

mod circle;

use std::f32::consts::{PI, TAU};

use isokern::prelude::*;

pub use circle::Circle;

use crate::detector::{Sector, Shape};
use crate::fit::output::Fitted;
use crate::hits::NONE;
use crate::settings::LooperSettings;

/// A key has a slab, then whether the end is outer, then whether it turns toward greater azimuth, and last one of
/// this many azimuths.
const AZIMUTHS: u32 = 512;
const KEYS_PER_SLAB: u32 = 4 * AZIMUTHS;

/// A track's place in its looper. A track that is in none is its own first leg.
#[derive(Clone, Copy, Debug, Data)]
pub struct Leg {
    /// The track that is the first leg.
    pub first: u32,
    /// The legs before this one, and the legs in all.
    pub number: u32,
    pub count: u32,
    /// Whether the particle moves toward the beam line on this leg.
    pub is_inward: bool,
}

/// The slabs of a batch: one for each triggered event, or for each drift time of a frame, so that a longer one has no
/// more candidates for each end.
#[derive(Clone, Copy, Debug, Data)]
pub struct Slabs {
    shape: Shape,
    is_frame: bool,
    pub count: u32,
}

impl Slabs {
    pub fn new(shape: Shape, events: usize, frame_end_us: Option<f32>) -> Self {
        Self {
            shape,
            is_frame: frame_end_us.is_some(),
            count: frame_end_us.map_or(events as u32, |end| (end / shape.drift_us()) as u32 + 1),
        }
    }
}

#[device]
impl Slabs {
    fn of(&self, sector: Sector, z: f32) -> u32 {
        if self.is_frame {
            ((self.shape.arrival(sector, z) / self.shape.drift_us()) as u32).min(self.count - 1)
        } else {
            sector.event()
        }
    }

    /// The key of an end that takes no part.
    pub fn no_key(&self) -> u32 {
        self.count * KEYS_PER_SLAB
    }
}

/// The end that is linked to an end, or `NONE`. The ends of track i are 2i inside and 2i + 1 outside.
#[device]
pub fn partner(offers: &[u64], end: usize) -> u32 {
    let other = offers[end] as u32;
    if other != NONE && offers[other as usize] as u32 == end as u32 { other } else { NONE }
}

pub struct Loopers;
pub const LIST: u32 = 0;
pub const MATCH: u32 = 1;
pub const ORDER: u32 = 2;

#[kernel]
impl Kernel<LIST> for Loopers {
    const BLOCK: BlockSize = BlockSize::preferred(256);

    /// `count[0]` is the number of tracks. `end_count[0]` receives that of their ends, which get no `offers` yet.
    fn thread(
        t: Thread,
        cuts: &LooperSettings,
        bend: f32,
        slabs: Slabs,
        count: &[u32],
        tracks: &[Fitted],
        circles: &[Scatter<Circle>],
        keys: &[Scatter<u32>],
        order: &[Scatter<u32>],
        end_count: &[Scatter<u32>],
        offers: &[Scatter<u64>],
    ) {
        if t.global_index() == 0 {
            end_count[0].set(2 * count[0]);
        }
        for end in t.stride(2 * count[0] as usize) {
            let (track, outer) = (&tracks[end / 2], end % 2 == 1);
            let (at, q) = (if outer { track.outer } else { track.position }, track.position.state.q);
            let mut key = slabs.no_key();
            if (bend * q).abs() * cuts.max_radius_cm > 1.0 {
                let circle = Circle::leaving(&at, outer, q, bend);
                let azimuth =
                    ((circle.centre_y.atan2(circle.centre_x) + PI) * (AZIMUTHS as f32 / TAU)) as u32;
                let kind = 2 * outer as u32 + (circle.radius > 0.0) as u32;
                key = slabs.of(at.sector, circle.z) * KEYS_PER_SLAB
                    + kind * AZIMUTHS
                    + azimuth.min(AZIMUTHS - 1);
                circles[end].set(circle);
            }
            keys[end].set(key);
            order[end].set(end as u32);
            offers[end].set(u64::MAX);
        }
    }
}

#[kernel]
impl Kernel<MATCH> for Loopers {
    const BLOCK: BlockSize = BlockSize::preferred(32);

    /// One block takes one end. `keys` are sorted. Each end's offer is the χ² and the number of the end that it meets best.
    fn thread(
        t: Thread,
        cuts: &LooperSettings,
        slabs: Slabs,
        end_count: &[u32],
        tracks: &[Fitted],
        circles: &[Circle],
        keys: &[u32],
        order: &[u32],
        offers: &[Scatter<u64>],
    ) {
        let keys = &keys[..end_count[0] as usize];
        let keys = &keys[..keys.partition_point(|&key| key < slabs.no_key())];
        for place in t.block_items(keys.len()) {
            let (end, key, mut best) = (order[place] as usize, keys[place], u64::MAX);
            let (own, slab) = (circles[end], key / KEYS_PER_SLAB);
            let reach =
                cuts.max_chi2.sqrt() * centre_spread(own.radius, cuts) / own.centre_x.hypot(own.centre_y);
            let width = (2 * (reach.min(PI) * (AZIMUTHS as f32 / TAU)) as u32 + 3).min(AZIMUTHS);
            let (start, others) = ((key + AZIMUTHS - width / 2) % AZIMUTHS, slabs.is_frame as u32);
            // Two ends that lead into each other are both inner or both outer, and turn in opposite ways.
            let kind = (key % KEYS_PER_SLAB / AZIMUTHS) ^ 1;
            for slab in slab.saturating_sub(others)..(slab + others + 1).min(slabs.count) {
                let base = slab * KEYS_PER_SLAB + kind * AZIMUTHS;
                // The window may wrap round.
                for (from, to) in
                    [(start, (start + width).min(AZIMUTHS)), (0, (start + width).saturating_sub(AZIMUTHS))]
                {
                    let first =
                        if from < to { keys.partition_point(|&key| key < base + from) } else { keys.len() };
                    let mut next = first + t.thread_index();
                    while next < keys.len() && keys[next] < base + to {
                        best = best.min(offer(end, order[next] as usize, circles, tracks, slabs, cuts));
                        next += t.block_size();
                    }
                }
            }
            let best = t.block_reduce(best, |a, b| a.min(b));
            if t.thread_index() == 0 {
                offers[end].set(best);
            }
        }
    }
}

#[device]
fn centre_spread(radius: f32, cuts: &LooperSettings) -> f32 {
    cuts.centre_spread_cm + cuts.radius_spread * radius.abs()
}

/// The χ² and the number of an end that turns the other way, if the two lead into each other.
#[device]
fn offer(
    end: usize,
    other: usize,
    circles: &[Circle],
    tracks: &[Fitted],
    slabs: Slabs,
    cuts: &LooperSettings,
) -> u64 {
    let (a, b) = (&circles[end], &circles[other]);
    let (radius, slope) = (0.5 * (a.radius - b.radius), 0.5 * (a.slope - b.slope));
    let (dx, dy, spread) = (a.centre_x - b.centre_x, a.centre_y - b.centre_y, centre_spread(radius, cuts));
    let (dr, dt) =
        ((a.radius + b.radius) / (cuts.radius_spread * radius), (a.slope + b.slope) / cuts.tan_lambda_spread);
    let shape = (dx * dx + dy * dy) / (spread * spread) + dr * dr + dt * dt / (1.0 + slope * slope);
    if shape >= cuts.max_chi2 {
        return u64::MAX;
    }
    let path = 0.5 * (a.path_to_start(b, cuts.overlap) + b.path_to_start(a, cuts.overlap));
    let z_spread =
        cuts.z_spread_cm + 0.5 * (cuts.tan_lambda_spread + cuts.radius_spread * slope.abs()) * path.abs();
    let dz = (b.z - a.z - slope * path) / z_spread;
    let chi2 = shape + dz * dz + cuts.turn_chi2 * path.abs() / (TAU * radius.abs());
    // Apparent z on the two sides of a frame cannot be compared. And two inner ends on different sides are most
    // likely two particles that leave the vertex back to back.
    let may_change_side = !slabs.is_frame && end % 2 == 1;
    let side = |end: usize| tracks[end / 2].position.sector.side();
    if chi2 < cuts.max_chi2 && (may_change_side || side(end) == side(other)) {
        (chi2.to_bits() as u64) << 32 | other as u64
    } else {
        u64::MAX
    }
}

#[kernel]
impl Kernel<ORDER> for Loopers {
    /// The particle starts at the free end that is nearer the electrode and has lost less momentum. Legs that close a ring are left apart.
    fn thread(
        t: Thread,
        cuts: &LooperSettings,
        count: &[u32],
        tracks: &[Fitted],
        offers: &[u64],
        legs: &[Scatter<Leg>],
    ) {
        for track in t.stride(count[0] as usize) {
            let ((inner, inward_legs), (outer, outward_legs)) =
                (free_end(offers, 2 * track, cuts.max_legs), free_end(offers, 2 * track + 1, cuts.max_legs));
            let age = |end: usize| {
                let at = if end % 2 == 1 { tracks[end / 2].outer } else { tracks[end / 2].position };
                at.sector.side() * at.apparent_z() / cuts.vertex_spread_cm
                    + tracks[end / 2].position.state.q.abs().ln() / cuts.momentum_spread
            };
            let count = inward_legs + outward_legs + 1;
            legs[track].set(if count == 1 || count > cuts.max_legs {
                Leg { first: track as u32, number: 0, count: 1, is_inward: false }
            } else if (age(outer), outer) < (age(inner), inner) {
                Leg { first: outer as u32 / 2, number: outward_legs, count, is_inward: true }
            } else {
                Leg { first: inner as u32 / 2, number: inward_legs, count, is_inward: false }
            });
        }
    }
}

/// Follows links from an end to the last leg's far end, and counts the legs on the way.
#[device]
fn free_end(offers: &[u64], start: usize, max_legs: u32) -> (usize, u32) {
    let (mut end, mut legs) = (start, 0);
    while legs < max_legs && partner(offers, end) != NONE {
        (end, legs) = (partner(offers, end) as usize ^ 1, legs + 1);
    }
    (end, legs)
}
