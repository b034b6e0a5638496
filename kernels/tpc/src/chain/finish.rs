//! The launches of the merger and the final fit.

use isokern::Entry;
use isokern::prelude::*;
use isokern_primitives::Sum;

use super::Tracker;
use crate::Result;
use crate::fit::kalman::FitTracks;
use crate::fit::output::WriteTracks;
use crate::hits::NONE;
use crate::merger::link::LinkTracklets;
use crate::merger::list::{ListTracklets, LiveArgs};
use crate::merger::refine::RefineTracks;
use crate::merger::resolve::{ChooseLeaders, ReleaseOrphans};
use crate::merger::share::DropDuplicates;

pub fn entries() -> Vec<Entry> {
    vec![
        entry!(ListTracklets),
        entry!(LinkTracklets),
        entry!(ChooseLeaders),
        entry!(RefineTracks),
        entry!(ReleaseOrphans),
        entry!(DropDuplicates),
        entry!(FitTracks),
        entry!(WriteTracks),
    ]
}

fn live<'a>(order: &'a Buffer<u32>, count: &'a Buffer<u32>) -> LiveArgs<View<'a, u32>, View<'a, u32>> {
    LiveArgs { order: order.view(), count: count.view() }
}

impl Tracker {
    /// The vote among whole tracks, which follows those of the rounds.
    fn final_vote(&self) -> u32 {
        self.settings.rounds.len() as u32
    }

    pub(super) fn list_tracklets(&mut self, sectors: usize) -> Result<()> {
        let (grid, tracklets, total) = (self.grid(), &mut self.tracklets, self.status.tracklets()?);
        let dropped = sectors as u32;
        launch!(
            self.stream,
            ListTracklets,
            grid,
            (
                total,
                &tracklets.tracklets,
                dropped,
                &mut tracklets.keys,
                &mut tracklets.order,
                &mut tracklets.offers,
                &self.status.live,
            )
        )?;
        let key_bits = 0..(dropped | 1).ilog2() + 1;
        let sort = self.scratch.on(&self.stream).first(total).key_bits(key_bits);
        sort.sort_by_key(&mut tracklets.keys, &mut tracklets.order)?;
        self.lap("link tracklets")
    }

    pub(super) fn link_tracklets(&mut self) -> Result<()> {
        let (grid, hits, tracklets) = (self.grid(), &self.hits, &self.tracklets);
        launch!(
            self.stream,
            LinkTracklets,
            grid,
            (
                self.settings.merging,
                &self.conditions,
                hits.grids.args(&self.planes),
                live(&tracklets.order, &self.status.live),
                &tracklets.tracklets,
                &hits.owners,
                &tracklets.offers,
            )
        )?;
        self.lap("link tracklets")
    }

    pub(super) fn merge_tracklets(&mut self) -> Result<()> {
        self.choose_leaders()?;
        self.refine_tracks(true)?;
        self.release_orphans()?;
        self.refine_tracks(false)?;
        self.lap("merge tracklets")
    }

    fn choose_leaders(&mut self) -> Result<()> {
        let (grid, tracklets) = (self.grid(), &mut self.tracklets);
        let live = live(&tracklets.order, &self.status.live);
        launch!(
            self.stream,
            ChooseLeaders,
            grid,
            (live, &tracklets.tracklets, &tracklets.offers, &mut tracklets.heads)
        )?;
        Ok(())
    }

    fn refine_tracks(&mut self, follow_links: bool) -> Result<()> {
        let (grid, vote, tracklets) = (self.grid(), self.final_vote(), &mut self.tracklets);
        launch!(
            self.stream,
            RefineTracks,
            grid,
            (
                vote,
                &self.conditions,
                self.hits.grids.args(&self.planes),
                live(&tracklets.order, &self.status.live),
                &tracklets.heads,
                follow_links,
                &tracklets.offers,
                &mut tracklets.tracklets,
                &mut tracklets.paths,
                &mut tracklets.misfits,
                &self.hits.claims,
            )
        )?;
        Ok(())
    }

    fn release_orphans(&mut self) -> Result<()> {
        let (grid, vote, tracklets) = (self.grid(), self.final_vote(), &mut self.tracklets);
        launch!(
            self.stream,
            ReleaseOrphans,
            grid,
            (
                vote,
                self.settings.tracks.max_shared_fraction,
                live(&tracklets.order, &self.status.live),
                &tracklets.paths,
                &self.hits.claims,
                &mut tracklets.tracklets,
                &mut tracklets.heads,
            )
        )?;
        Ok(())
    }

    pub(super) fn share_out_hits(&mut self, count: usize) -> Result<()> {
        let (grid, vote, hits, tracklets) =
            (self.grid(), self.final_vote(), &mut self.hits, &mut self.tracklets);
        let (best, runner_up) = (&mut hits.down, &mut hits.up);
        self.scratch.on(&self.stream).fill(best.slice_mut(..count)?, NONE)?;
        self.scratch.on(&self.stream).fill(runner_up.slice_mut(..count)?, NONE)?;
        launch!(
            self.stream,
            DropDuplicates,
            grid,
            (
                vote,
                self.settings.tracks,
                live(&tracklets.order, &self.status.live),
                &tracklets.paths,
                &tracklets.misfits,
                &hits.claims,
                &mut tracklets.tracklets,
                &*best,
                &*runner_up,
            )
        )?;
        self.lap("drop duplicates")
    }

    pub(super) fn fit_tracks(&mut self) -> Result<()> {
        let (grid, tracklets, runner_up) = (self.grid(), &mut self.tracklets, &self.hits.up);
        launch!(
            self.stream,
            FitTracks,
            grid,
            (
                self.settings.tracks,
                &self.conditions,
                self.hits.grids.args(&self.planes),
                live(&tracklets.order, &self.status.live),
                &tracklets.tracklets,
                &tracklets.misfits,
                runner_up,
                &mut tracklets.paths,
                &mut tracklets.fitted,
                &mut tracklets.sizes,
            )
        )?;
        self.lap("final fit")
    }

    pub(super) fn write_tracks(&mut self) -> Result<()> {
        let (grid, tracklets) = (self.grid(), &mut self.tracklets);
        let scan = self.scratch.on(&self.stream).first(&self.status.live);
        scan.inclusive_scan(Sum, &tracklets.sizes, &mut tracklets.ends)?;
        launch!(
            self.stream,
            WriteTracks,
            grid,
            (
                live(&tracklets.order, &self.status.live),
                &tracklets.ends,
                &tracklets.fitted,
                &tracklets.paths,
                &self.hits.hit_ids,
                &mut tracklets.tracks,
                &mut self.hits.lists,
                &mut self.status.output,
            )
        )?;
        self.lap("write tracks")
    }
}
