//! The launches of the final fit, and the way of its results to the host.

use isokern::Entry;
use isokern::prelude::*;
use isokern_chain::{Array, Lane, Result};
use isokern_primitives::{Scratch, Sum};

use super::data::{Counts, count, live};
use super::{Found, Merged, Tracker};
use crate::Tracks;
use crate::fit::kalman::{FitTracks, Fitted};
use crate::fit::output::WriteTracks;
use crate::merger::list::LiveArgs;

pub fn kernels() -> Vec<Entry> {
    vec![entry!(FitTracks), entry!(WriteTracks)]
}

/// A fit, and its part of the output, for each live tracklet.
pub struct Fits<'a> {
    fitted: Array<'a, Fitted>,
    sizes: Array<'a, u64>,
}

/// The good tracks and their `hit_id`s, without gaps.
pub struct Packed<'a> {
    tracks: Array<'a, Fitted>,
    hit_ids: Array<'a, u32>,
}

impl Tracker {
    pub(super) fn fit_tracks<'a>(
        &self,
        lane: &'a Lane,
        found: &mut Found,
        merged: &Merged,
    ) -> Result<Fits<'a>> {
        let (planes, len) = (self.planes(lane)?, found.tracklets.len());
        let (mut fitted, mut sizes) = (lane.scratch(len)?, lane.scratch(len)?);
        launch!(
            lane,
            FitTracks,
            Grid::auto(),
            (
                &self.settings.tracks,
                &self.conditions,
                found.hits.grids(&planes),
                live(&found.order, &found.counts)?,
                &found.tracklets,
                &merged.misfits,
                &merged.runner_up,
                &mut found.paths,
                &mut fitted,
                &mut sizes,
            )
        )?;
        lane.dump("fitted.tracks", &fitted)?;
        lane.dump("fitted.sizes", &sizes)?;
        Ok(Fits { fitted, sizes })
    }

    pub(super) fn pack_tracks<'a>(
        &self,
        lane: &'a Lane,
        found: &mut Found,
        Fits { fitted, sizes }: &Fits,
    ) -> Result<Packed<'a>> {
        let (mut ends, mut tracks) = (lane.scratch(sizes.len())?, lane.scratch(sizes.len())?);
        let mut hit_ids = lane.scratch(found.hits.ids.len())?;
        let (before, output) =
            found.counts.slice_mut(..count::OUTPUT.end)?.split_at_mut(count::OUTPUT.start)?;
        let live = LiveArgs { order: &found.order, count: before.slice(count::LIVE)? };
        lane.state::<Scratch>().on(lane).first(live.count).inclusive_scan(Sum, sizes, &mut ends)?;
        launch!(
            lane,
            WriteTracks,
            Grid::auto(),
            (live, &ends, fitted, &found.paths, &found.hits.ids, &mut tracks, &mut hit_ids, output)
        )?;
        lane.dump("packed.tracks", &tracks)?;
        lane.dump("packed.hit_ids", &hit_ids)?;
        Ok(Packed { tracks, hit_ids })
    }

    pub(super) async fn download(
        &self,
        lane: &Lane<'_>,
        packed: &Packed<'_>,
        counts: Counts,
    ) -> Result<Vec<Tracks>> {
        let mut tracks = lane.download(packed.tracks.slice(..counts.tracks)?)?;
        let mut hit_ids = lane.download(packed.hit_ids.slice(..counts.track_hits)?)?;
        Ok(Tracks::of_batch(
            counts.events,
            &tracks.read().await?,
            &hit_ids.read().await?,
            self.conditions.bend != 0.0,
        ))
    }
}
