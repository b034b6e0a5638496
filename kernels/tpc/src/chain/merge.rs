//! The launches of the merger.

use isokern::Entry;
use isokern::prelude::*;
use isokern_chain::{Array, Lane, Result};
use isokern_primitives::Scratch;

use super::data::{Chamber, filled, live};
use super::{Batch, Found, Merged, Tracker, schedule};
use crate::hits::NONE;
use crate::jumps::{JUDGE, Jumps, MEASURE, SUMS_PER_GAP};
use crate::merger::lengths::{REFINING, WalkLengths};
use crate::merger::link::LinkTracklets;
use crate::merger::refine::RefineTracks;
use crate::merger::resolve::{JoinChains, ReleaseOrphans};
use crate::merger::share::{ClaimHits, DropDuplicates};
use crate::occupancy::{FILL, FOLD, Occupancy};
use crate::walk::ScheduleArgs;

pub fn kernels() -> Vec<Entry> {
    vec![
        entry!(Occupancy[FILL]),
        entry!(Occupancy[FOLD]),
        entry!(Jumps[MEASURE]),
        entry!(Jumps[JUDGE]),
        entry!(LinkTracklets),
        entry!(JoinChains),
        entry!(WalkLengths[REFINING]),
        entry!(RefineTracks),
        entry!(ClaimHits),
        entry!(ReleaseOrphans),
        entry!(DropDuplicates),
    ]
}

/// The merge step, with the live tracklets in order.
pub struct Merger<'a, 'r> {
    tracker: &'a Tracker,
    lane: &'a Lane<'r>,
    found: &'a mut Found<'r>,
    chamber: Chamber<'a>,
    claims: Array<'a, u64>,
    misfits: Array<'r, u8>,
}

impl Tracker {
    pub(super) fn sort_tracklets<'a, 'r>(
        &'a self,
        lane: &'a Lane<'r>,
        found: &'a mut Found<'r>,
    ) -> Result<Merger<'a, 'r>> {
        let key_bits = 0..(found.dropped_key() | 1).ilog2() + 1;
        lane.state::<Scratch>().on(lane).key_bits(key_bits).sort_by_key(&mut found.keys, &mut found.order)?;
        lane.dump("sorted", &found.order)?;
        let claims = filled(lane, lane.scratch(found.hits.ids.len())?, 0)?;
        let misfits = lane.array("misfits", found.paths.len())?;
        Ok(Merger { tracker: self, lane, found, chamber: self.chamber(lane)?, claims, misfits })
    }
}

impl<'a, 'r> Merger<'a, 'r> {
    pub fn map_occupancy(&mut self, batch: &Batch) -> Result<()> {
        let Self { tracker, lane, found, .. } = self;
        let (bins, errors) = (found.hits.time_bins, &tracker.settings.errors);
        let mut widenings = lane.array("hits.widenings", found.events * bins.count as usize)?;
        let sectors = found.conditions.shape.sectors();
        let sums = filled(lane, lane.scratch(2 * found.events + sectors * widenings.len())?, 0)?;
        let (residuals, counts) = (sums.slice(..2 * found.events)?, sums.slice(2 * found.events..)?);
        let (grids, live) = (found.hits.grids(&self.chamber), live(&found.order, &found.counts)?);
        launch!(
            lane,
            Occupancy[FILL],
            Grid::auto(),
            (batch.is_sparse(lane), grids, live, &found.tracklets, counts, residuals)
        )?;
        launch!(
            lane,
            Occupancy[FOLD],
            Grid::auto(),
            (errors, sectors, bins, counts, residuals, &mut widenings)
        )?;
        lane.dump("occupancy.counts", &sums)?;
        lane.dump("occupancy.widenings", &widenings)?;
        found.hits.widenings = widenings;
        Ok(())
    }

    pub fn measure_jumps(&mut self) -> Result<()> {
        let Self { tracker, lane, found, .. } = self;
        let (cuts, sectors) = (&tracker.settings.jumps, tracker.geometry.slots());
        let gaps = self.chamber.gaps.len();
        let sums = filled(lane, lane.scratch(found.events * sectors * gaps * SUMS_PER_GAP)?, 0i64)?;
        let mut variances = lane.array("hits.jumps", 2 * found.events * sectors)?;
        let (grids, live) = (found.hits.grids(&self.chamber), live(&found.order, &found.counts)?);
        launch!(
            lane,
            Jumps[MEASURE],
            Grid::auto(),
            (cuts, found.conditions.bend, grids, live, &found.tracklets, &found.paths, &sums)
        )?;
        launch!(lane, Jumps[JUDGE], Grid::auto(), (cuts, sectors, gaps, &sums, &mut variances))?;
        lane.dump("jumps.sums", &sums)?;
        lane.dump("jumps.variances", &variances)?;
        found.hits.jumps = variances;
        Ok(())
    }

    /// The best offer of a link to each end of each tracklet.
    pub fn link_tracklets(&self) -> Result<Array<'a, u64>> {
        let Self { tracker, lane, found, .. } = self;
        let offers = filled(lane, lane.scratch(2 * found.tracklets.len())?, 0)?;
        launch!(
            lane,
            LinkTracklets,
            Grid::auto(),
            (
                &tracker.settings.merging,
                &found.conditions,
                found.hits.grids(&self.chamber),
                live(&found.order, &found.counts)?,
                &found.tracklets,
                &offers,
            )
        )?;
        lane.dump("offers", &offers)?;
        Ok(offers)
    }

    /// Whether each tracklet is the leader of its chain.
    pub fn join_chains(&mut self, offers: &Array<u64>) -> Result<Array<'a, bool>> {
        let Self { tracker, lane, found, .. } = self;
        let max_chi2 = tracker.settings.merging.max_electrode_chi2;
        let (live, mut leaders) = (live(&found.order, &found.counts)?, lane.scratch(found.tracklets.len())?);
        launch!(
            lane,
            JoinChains,
            Grid::auto(),
            (max_chi2, live, offers, &mut found.tracklets, &mut found.paths, &mut leaders)
        )?;
        lane.dump("leaders.flags", &leaders)?;
        lane.dump("leaders.tracks", &found.tracklets)?;
        lane.dump("leaders.paths", &found.paths)?;
        Ok(leaders)
    }

    pub fn schedule(&self, due: &Array<bool>) -> Result<Array<'a, u32>> {
        schedule::by_length(self.lane, self.found, &self.chamber, Some(due))
    }

    /// Makes tracks of some tracklets, which then bid for their hits.
    pub fn refine_tracks(&mut self, due: &Array<bool>, schedule: &Array<u32>) -> Result<()> {
        let Self { lane, found, .. } = self;
        let live = live(&found.order, &found.counts)?;
        launch!(
            lane,
            RefineTracks,
            Grid::auto(),
            (
                &found.conditions,
                found.hits.grids(&self.chamber),
                live,
                ScheduleArgs { items: schedule },
                due,
                &mut found.tracklets,
                &mut found.paths,
                &mut self.misfits,
            )
        )?;
        launch!(lane, ClaimHits, Grid::auto(), (live, due, &found.tracklets, &found.paths, &self.claims))?;
        lane.dump("refined.tracks", &found.tracklets)?;
        lane.dump("refined.paths", &found.paths)?;
        lane.dump("refined.misfits", &self.misfits)?;
        lane.dump("refined.claims", &self.claims)
    }

    /// Whether each tracklet is an orphan.
    pub fn release_orphans(&mut self, leaders: &Array<bool>) -> Result<Array<'a, bool>> {
        let Self { tracker, lane, found, .. } = self;
        let mut orphans = lane.scratch(leaders.len())?;
        launch!(
            lane,
            ReleaseOrphans,
            Grid::auto(),
            (
                tracker.settings.tracks.max_shared_fraction,
                live(&found.order, &found.counts)?,
                leaders,
                &self.claims,
                &mut found.tracklets,
                &mut found.paths,
                &mut orphans,
            )
        )?;
        lane.dump("orphans", &orphans)?;
        Ok(orphans)
    }

    pub fn drop_duplicates(self) -> Result<Merged<'r>> {
        let Self { tracker, lane, found, claims, misfits, .. } = self;
        let best = filled(lane, lane.scratch(claims.len())?, NONE)?;
        let runner_up = filled(lane, lane.array("misfits.runner_up", claims.len())?, NONE)?;
        launch!(
            lane,
            DropDuplicates,
            Grid::auto(),
            (
                &tracker.settings.tracks,
                live(&found.order, &found.counts)?,
                &found.paths,
                &misfits,
                &claims,
                &mut found.tracklets,
                &best,
                &runner_up,
            )
        )?;
        lane.dump("duplicates.tracks", &found.tracklets)?;
        lane.dump("duplicates.runner_up", &runner_up)?;
        Ok(Merged { misfits, runner_up })
    }
}
