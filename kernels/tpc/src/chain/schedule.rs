//! The launches that sort tracks by the length of their walks.

use isokern::prelude::*;
use isokern_chain::{Array, Lane, Result};
use isokern_primitives::Scratch;

use super::Found;
use super::data::{Chamber, live};
use crate::merger::lengths::{FITTING, KeyedArgs, REFINING, WalkLengths};

/// With room for fewer tracklets, each has about a warp to itself.
const MIN_TRACKLETS: usize = 1 << 13;

/// The items of a `Schedule` for refining the tracklets that are `due`, or else for the final fit. The CPU gets none,
/// as its lanes do not wait for each other.
pub fn by_length<'a>(
    lane: &'a Lane,
    found: &Found,
    chamber: &Chamber,
    due: Option<&Array<bool>>,
) -> Result<Array<'a, u32>> {
    let len = found.tracklets.len();
    if lane.device().info().warp_size == 1 || len < MIN_TRACKLETS {
        return lane.scratch(0);
    }
    let (mut keys, mut items) = (lane.scratch(len)?, lane.scratch(len)?);
    let (grids, live) = (found.hits.grids(chamber), live(&found.order, &found.counts)?);
    let (tracklets, keyed) = (&found.tracklets, KeyedArgs { keys: &mut keys, items: &mut items });
    match due {
        Some(due) => launch!(
            lane,
            WalkLengths[REFINING],
            Grid::auto(),
            (&found.conditions, grids, live, due, tracklets, keyed)
        )?,
        None => launch!(lane, WalkLengths[FITTING], Grid::auto(), (live, tracklets, keyed))?,
    };
    lane.state::<Scratch>()
        .on(lane)
        .first(live.count)
        .key_bits(0..u8::BITS)
        .sort_by_key(&mut keys, &mut items)?;
    Ok(items)
}
