//! Where the tracks of a frame's piece would stand if the frame had not been cut.

use isokern::prelude::Stream;
use isokern_chain::Result;

use super::Found;
use crate::fit::output::Fitted;
use crate::frame::{Piece, Rank};
use crate::sector::grid::RawCluster;

/// `hit_ids` are those of all the piece's hits.
pub fn of_tracks(
    stream: &Stream,
    piece: &Piece,
    found: &Found,
    tracks: &[Fitted],
    hit_ids: &[u32],
) -> Result<Vec<Rank>> {
    let mut keys = vec![0; found.keys.len()];
    for (tracklet, key) in stream.download(&found.order)?.into_iter().zip(stream.download(&found.keys)?) {
        keys[tracklet as usize] = key;
    }
    let counts = stream.download(&found.counts)?;
    let mut seeds_of_lanes = Vec::new();
    for part in &found.parts {
        let used = counts[part.totals.end - 1] as usize;
        seeds_of_lanes
            .push(stream.download(found.seeds.slice(part.tracklets.start..part.tracklets.start + used)?)?);
    }

    let rows_per_sector = piece.clusters.geometry().rows().len();
    let rank = |track: &Fitted, positions: &[RawCluster]| {
        let tracklet = track.tracklet as usize;
        let lane = found.parts.partition_point(|part| part.tracklets.end <= tracklet);
        let part = &found.parts[lane];
        let place = tracklet - part.tracklets.start;
        let seed = seeds_of_lanes[lane][place];
        let row = seed.sector.index() as usize * rows_per_sector + seed.row as usize;
        let hit_id = hit_ids[part.hits.start + seed.hit as usize];
        Rank {
            key: keys[tracklet],
            round: counts[part.totals.clone()][1..].partition_point(|&total| total as usize <= place),
            row,
            bin: piece.bin_in_frame(positions, row, hit_id),
            hit_id,
        }
    };
    Ok(piece.clusters.positions.with(|all| tracks.iter().map(|track| rank(track, all)).collect())?)
}
