//! The launches of track finding within sectors.

use isokern::Entry;
use isokern::prelude::*;
use isokern_primitives::Sum;

use super::Tracker;
use crate::Result;
use crate::detector::SectorRange;
use crate::sector::Round;
use crate::sector::constructor::TrackletConstructor;
use crate::sector::grid::{BuildRowGrids, NewHitsArgs};
use crate::sector::neighbours::{NeighboursCleaner, NeighboursFinder};
use crate::sector::selector::TrackletSelector;
use crate::sector::start_hits::{StartHitsFinder, StartHitsSorter};

pub fn entries() -> Vec<Entry> {
    vec![
        entry!(BuildRowGrids),
        entry!(NeighboursFinder),
        entry!(NeighboursCleaner),
        entry!(StartHitsFinder),
        entry!(StartHitsSorter),
        entry!(TrackletConstructor),
        entry!(TrackletSelector),
    ]
}

impl Tracker {
    pub(super) fn round(&self, sectors: SectorRange, number: usize, serial: u32) -> Round {
        let cuts = self.settings.rounds[number].within(&self.geometry);
        Round { number: number as u32, serial, sectors, cuts }
    }

    pub(super) fn build_row_grids(&mut self, sectors: SectorRange) -> Result<()> {
        let (grid, limit, hits) = (self.grid(), self.settings.max_clusters_per_bin, &mut self.hits);
        let new = NewHitsArgs {
            hits: &mut hits.grids.hits,
            hit_ids: &mut hits.hit_ids,
            owners: &mut hits.owners,
            claims: &mut hits.claims,
        };
        launch!(
            self.stream,
            BuildRowGrids,
            grid,
            (
                sectors,
                &self.planes,
                &hits.clusters,
                &hits.row_starts,
                limit,
                &mut hits.down,
                &mut hits.up,
                &mut hits.grids.rows,
                &hits.grids.bins,
                new,
                &self.status.crowded,
            )
        )?;
        self.lap("row grids")
    }

    pub(super) fn link_neighbours(&mut self, round: Round) -> Result<()> {
        let (grid, hits) = (self.grid(), &mut self.hits);
        let grids = || hits.grids.args(&self.planes);
        launch!(
            self.stream,
            NeighboursFinder,
            grid,
            (round, grids(), &hits.owners, &mut hits.down, &mut hits.up)
        )?;
        launch!(self.stream, NeighboursCleaner, grid, (round, grids(), &hits.down, &hits.up))?;
        self.lap("neighbours")
    }

    pub(super) fn find_start_hits(&mut self, round: Round) -> Result<()> {
        let (grid, hits) = (self.grid(), &mut self.hits);
        let grids = || hits.grids.args(&self.planes);
        let (lists, counts, ends) = (&mut hits.lists, &mut hits.row_counts, &mut hits.row_ends);
        launch!(
            self.stream,
            StartHitsFinder,
            grid,
            (round, grids(), &hits.down, &hits.up, &mut *lists, &mut *counts)
        )?;
        let rows = round.rows();
        self.scratch.on(&self.stream).inclusive_scan(Sum, counts.slice(..rows)?, ends.slice_mut(..rows)?)?;
        let (seeds, totals) = (&mut self.tracklets.seeds, &mut self.status.totals);
        launch!(self.stream, StartHitsSorter, grid, (round, grids(), &*lists, &*ends, seeds, totals))?;
        self.lap("start hits")
    }

    pub(super) fn construct_tracklets(&mut self, round: Round) -> Result<()> {
        let (grid, hits, tracklets) = (self.grid(), &self.hits, &mut self.tracklets);
        launch!(
            self.stream,
            TrackletConstructor,
            grid,
            (
                round,
                &self.conditions,
                hits.grids.args(&self.planes),
                &tracklets.seeds,
                &self.status.totals,
                &hits.up,
                &hits.owners,
                &mut tracklets.tracklets,
                &mut tracklets.paths,
                &hits.claims,
            )
        )?;
        self.lap("tracklet constructor")
    }

    pub(super) fn select_tracklets(&mut self, round: Round) -> Result<()> {
        let (grid, hits, tracklets) = (self.grid(), &mut self.hits, &mut self.tracklets);
        launch!(
            self.stream,
            TrackletSelector,
            grid,
            (
                round,
                self.settings.tracks.max_shared_fraction,
                &self.status.totals,
                &hits.claims,
                &mut tracklets.tracklets,
                &mut tracklets.paths,
                &mut hits.owners,
            )
        )?;
        self.lap("tracklet selector")
    }
}
