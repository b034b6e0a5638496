//! The launches of track finding, for one lane's sectors.

use std::ops::Range;

use isokern::Entry;
use isokern::prelude::*;
use isokern_chain::{Array, Lane, Result};
use isokern_primitives::{Scratch, Sum};

use super::data::{Chamber, GridViews, Hits, Part, count};
use super::{Batch, Found, Tracker};
use crate::detector::{MAX_ROWS, SectorRange};
use crate::hits::GridsArgs;
use crate::merger::list::ListTracklets;
use crate::sector::Round;
use crate::sector::constructor::TrackletConstructor;
use crate::sector::grid::{BuildRowGrids, NewHitsArgs};
use crate::sector::neighbours::{NeighboursCleaner, NeighboursFinder};
use crate::sector::renumber::{Offsets, Renumber};
use crate::sector::selector::{BID, KEEP, TrackletSelector};
use crate::sector::start_hits::{StartHitsFinder, StartHitsSorter};

/// The shared memory in which a row of up to half as many hits is sorted. More would leave too little for the cache.
const NEAR_WORDS: usize = 4096;

pub fn kernels() -> Vec<Entry> {
    vec![
        entry!(BuildRowGrids),
        entry!(NeighboursFinder),
        entry!(NeighboursCleaner),
        entry!(StartHitsFinder),
        entry!(StartHitsSorter),
        entry!(TrackletConstructor),
        entry!(TrackletSelector[BID]),
        entry!(TrackletSelector[KEEP]),
        entry!(Renumber),
        entry!(ListTracklets),
    ]
}

/// A lane whose row grids are built.
pub struct Sectors<'a, 'r> {
    tracker: &'a Tracker,
    lane: &'a Lane<'r>,
    found: &'a mut Found<'r>,
    part: Part,
    chamber: Chamber<'a>,
    claims: Array<'a, u64>,
}

/// Each hit's neighbours in one round.
pub struct Links<'a> {
    down: Array<'a, u32>,
    up: Array<'a, u32>,
}

impl Tracker {
    fn sector_range(&self, sectors: Range<usize>) -> SectorRange {
        SectorRange {
            first: sectors.start as u32,
            count: sectors.len() as u32,
            slices: self.conditions.shape.slices,
        }
    }
}

impl Part {
    fn grids<'a>(&self, hits: &'a Hits, chamber: &'a Chamber) -> Result<GridViews<'a>> {
        Ok(GridsArgs {
            first_sector: self.sectors.start as u32,
            rows: hits.rows.slice(self.rows.clone())?,
            bins: hits.bins.slice(self.bins.clone())?,
            hits: hits.positions.slice(self.hits.clone())?,
            ..hits.grids(chamber)
        })
    }

    fn paths(&self) -> Range<usize> {
        self.tracklets.start * MAX_ROWS..self.tracklets.end * MAX_ROWS
    }
}

impl Tracker {
    pub(super) fn rounds(&self, lane: &Lane, batch: &Batch) -> impl Iterator<Item = Round> {
        let is_sparse = batch.is_sparse(lane);
        let (sectors, rounds) = (self.sector_range(lane.items()), self.settings.rounds.iter());
        (0..).zip(rounds).map(move |(number, cuts)| Round {
            number,
            sectors,
            cuts: cuts.within(&self.geometry),
            is_sparse,
        })
    }

    pub(super) fn build_row_grids<'a, 'r>(
        &'a self,
        lane: &'a Lane<'r>,
        batch: &Batch,
        found: &'a mut Found<'r>,
    ) -> Result<Sectors<'a, 'r>> {
        let part =
            found.parts[found.parts.partition_point(|part| part.sectors.start < lane.items().start)].clone();
        let (hits, chamber) = (&mut found.hits, self.chamber(lane)?);
        let is_sparse = batch.is_sparse(lane);
        let groups = batch.groups(lane.items(), self.settings.clusters_per_upload as usize);
        // A lane's part is rounded up, so that events of about one size have the same launches.
        let len = match groups.clone().count() {
            1 => part.hits.len(),
            _ => groups.clone().map(|group| batch.clusters(&group).len()).max().unwrap_or_default(),
        };
        let (mut tickets, binned, mut clusters) =
            (lane.scratch(len)?, lane.scratch(len)?, lane.scratch(len)?);
        let (mut claims, mut row_starts) =
            (lane.scratch(part.hits.len())?, lane.scratch(part.rows.len() + 1)?);
        let charged = if batch.has_charges { part.hits.clone() } else { 0..0 };
        let mut charges = lane.scratch(len.min(charged.len()))?;
        batch.upload_row_starts(lane, row_starts.view_mut())?;
        for group in groups {
            batch.upload(lane, &group, clusters.view_mut(), charges.view_mut())?;
            let new = NewHitsArgs {
                hits: hits.positions.slice_mut(part.hits.clone())?,
                hit_ids: hits.ids.slice_mut(part.hits.clone())?,
                charges: hits.charges.slice_mut(charged.clone())?,
                claims: &mut claims,
            };
            launch!(
                lane,
                BuildRowGrids,
                Grid::auto(),
                (
                    self.sector_range(group),
                    part.sectors.start as u32,
                    is_sparse,
                    self.conditions.shape,
                    &chamber.planes,
                    &clusters,
                    &charges,
                    &row_starts,
                    self.settings.max_clusters_per_bin,
                    &mut tickets,
                    &binned,
                    shared(if is_sparse { 0 } else { NEAR_WORDS }),
                    hits.rows.slice_mut(part.rows.clone())?,
                    hits.bins.slice(part.bins.clone())?,
                    new,
                    found.counts.slice(count::CROWDED)?,
                )
            )?;
        }
        let grids = part.grids(hits, &chamber)?;
        lane.dump("grids.rows", grids.rows)?;
        lane.dump("grids.bins", grids.bins)?;
        lane.dump("grids.hits", grids.hits)?;
        lane.dump("grids.hit_ids", hits.ids.slice(part.hits.clone())?)?;
        lane.dump("grids.charges", hits.charges.slice(charged)?)?;
        Ok(Sectors { tracker: self, lane, found, part, chamber, claims })
    }
}

impl<'a> Sectors<'a, '_> {
    fn dump<T: Data>(&self, name: &str, round: Round, what: &str, values: View<T>) -> Result<()> {
        if !self.lane.dumps(name) {
            return Ok(());
        }
        self.lane.dump(&format!("{name}.round{}.{what}", round.number), values)
    }

    fn dump_tracklets(&self, name: &str, round: Round) -> Result<()> {
        self.dump(name, round, "tracklets", self.found.tracklets.slice(self.part.tracklets.clone())?)?;
        self.dump(name, round, "paths", self.found.paths.slice(self.part.paths())?)
    }

    pub fn link_neighbours(&self, round: Round) -> Result<Links<'a>> {
        let Self { lane, found, part, .. } = self;
        let (mut down, mut up) = (lane.scratch(part.hits.len())?, lane.scratch(part.hits.len())?);
        let grids = part.grids(&found.hits, &self.chamber)?;
        launch!(lane, NeighboursFinder, Grid::auto(), (round, grids, &mut down, &mut up))?;
        self.dump("links", round, "down", down.view())?;
        self.dump("links", round, "up", up.view())?;
        launch!(lane, NeighboursCleaner, Grid::auto(), (round, grids, &down, &up))?;
        self.dump("cleaned_links", round, "down", down.view())?;
        self.dump("cleaned_links", round, "up", up.view())?;
        Ok(Links { down, up })
    }

    pub fn find_start_hits(&mut self, round: Round, Links { down, up }: &Links) -> Result<()> {
        let (lane, part) = (self.lane, &self.part);
        let mut lists = lane.scratch(part.hits.len())?;
        let (mut counts, mut ends) = (lane.scratch(round.rows())?, lane.scratch(round.rows())?);
        let (grids, totals) =
            (part.grids(&self.found.hits, &self.chamber)?, self.found.counts.slice_mut(part.totals.clone())?);
        launch!(lane, StartHitsFinder, Grid::auto(), (round, grids, down, up, &mut lists, &mut counts))?;
        lane.state::<Scratch>().on(lane).inclusive_scan(Sum, &counts, &mut ends)?;
        let seeds = self.found.seeds.slice_mut(part.tracklets.clone())?;
        launch!(lane, StartHitsSorter, Grid::auto(), (round, grids, &lists, &ends, seeds, totals))?;
        self.dump("start_hits", round, "lists", lists.view())?;
        self.dump("start_hits", round, "counts", counts.view())?;
        self.dump("seeds", round, "seeds", self.found.seeds.slice(part.tracklets.clone())?)
    }

    pub fn construct_tracklets(&mut self, round: Round, links: &Links) -> Result<()> {
        let Self { lane, found, part, .. } = self;
        let seeds = found.seeds.slice(part.tracklets.clone())?;
        let mut passes = lane.scratch(if lane.dumps("passes") { seeds.len() } else { 0 })?;
        let totals = found.counts.slice(part.totals.clone())?;
        launch!(
            lane,
            TrackletConstructor,
            Grid::auto(),
            (
                round,
                &found.conditions,
                part.grids(&found.hits, &self.chamber)?,
                seeds,
                totals,
                &links.up,
                found.tracklets.slice_mut(part.tracklets.clone())?,
                found.paths.slice_mut(part.paths())?,
                &mut passes,
            )
        )?;
        if !passes.is_empty() {
            let (first, end) = round.tracklets(&Stream::download(lane, totals)?, seeds.len());
            self.dump("passes", round, "rows", passes.slice(first..end)?)?;
        }
        self.dump_tracklets("constructed", round)
    }

    pub fn select_tracklets(&mut self, round: Round) -> Result<()> {
        let Self { lane, found, part, .. } = self;
        let totals = found.counts.slice(part.totals.clone())?;
        let (tracklets, paths) =
            (found.tracklets.slice(part.tracklets.clone())?, found.paths.slice(part.paths())?);
        launch!(lane, TrackletSelector[BID], Grid::auto(), (round, totals, tracklets, paths, &self.claims))?;
        launch!(
            lane,
            TrackletSelector[KEEP],
            Grid::auto(),
            (
                round,
                self.tracker.settings.tracks.max_shared_fraction,
                totals,
                &self.claims,
                found.tracklets.slice_mut(part.tracklets.clone())?,
                found.paths.slice_mut(part.paths())?,
                found.hits.positions.slice_mut(part.hits.clone())?,
            )
        )?;
        self.dump("selected", round, "claims", self.claims.view())?;
        self.dump("selected", round, "hits", self.found.hits.positions.slice(self.part.hits.clone())?)?;
        self.dump_tracklets("selected", round)
    }

    /// Gives the lane's hits and tracklets their numbers in the batch, and keys for the merger to sort.
    pub fn hand_over(self) -> Result<()> {
        let Self { lane, found, part, .. } = self;
        let (dropped, total) =
            (found.dropped_key(), found.counts.slice(part.totals.end - 1..part.totals.end)?);
        let first = Offsets {
            hit: part.hits.start as u32,
            bin: part.bins.start as u32,
            tracklet: part.tracklets.start as u32,
        };
        if part.sectors.start > 0 {
            launch!(
                lane,
                Renumber,
                Grid::auto(),
                (
                    first,
                    total,
                    found.hits.rows.slice_mut(part.rows.clone())?,
                    found.hits.bins.slice_mut(part.bins.clone())?,
                    found.hits.positions.slice_mut(part.hits.clone())?,
                    found.tracklets.slice_mut(part.tracklets.clone())?,
                    found.paths.slice_mut(part.paths())?,
                )
            )?;
        }
        launch!(
            lane,
            ListTracklets,
            Grid::auto(),
            (
                first.tracklet,
                total,
                found.tracklets.slice(part.tracklets.clone())?,
                dropped,
                found.keys.slice_mut(part.tracklets.clone())?,
                found.order.slice_mut(part.tracklets.clone())?,
                found.counts.slice(count::LIVE)?,
            )
        )?;
        lane.dump("listed.keys", found.keys.slice(part.tracklets.clone())?)?;
        lane.dump("listed.hits", found.hits.positions.slice(part.hits.clone())?)?;
        lane.dump("listed.paths", found.paths.slice(part.paths())?)
    }
}
