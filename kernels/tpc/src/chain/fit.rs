//! The launches of the final fit, and of what follows from it.

use isokern::Entry;
use isokern::prelude::*;
use isokern_chain::{Array, Lane, Result};
use isokern_primitives::{Scratch, Sum};

use super::data::{count, filled, live};
use super::{Batch, Found, Merged, Tracker, schedule};
use crate::Settings;
use crate::fit::attach::AttachClusters;
use crate::fit::dedx::EnergyLoss;
use crate::fit::kalman::{CandidatesArgs, Fit, FitTracks};
use crate::fit::masses::{LeastIonisation, Refit};
use crate::fit::output::{Fitted, ListsArgs, WriteTracks};
use crate::fit::residuals::{FindResiduals, Sides};
use crate::hits::GridsArgs;
use crate::looper::{LIST, Leg, Loopers, MATCH, ORDER};
use crate::merger::lengths::{FITTING, WalkLengths};
use crate::merger::list::LiveArgs;
use crate::walk::ScheduleArgs;

pub fn kernels(settings: &Settings) -> Vec<Entry> {
    let always = [
        entry!(WalkLengths[FITTING]),
        entry!(FitTracks),
        entry!(WriteTracks),
        entry!(EnergyLoss),
        entry!(Loopers[LIST]),
        entry!(Loopers[MATCH]),
        entry!(Loopers[ORDER]),
        entry!(LeastIonisation),
        entry!(Refit),
    ];
    let asked = [
        settings.residuals.then_some(entry!(FindResiduals)),
        settings.labels.enabled.then_some(entry!(AttachClusters)),
    ];
    always.into_iter().chain(asked.into_iter().flatten()).collect()
}

/// A fit, and its part of the output, for each live tracklet.
pub struct Fits<'a> {
    fits: Array<'a, Fit>,
    sizes: Array<'a, u64>,
    /// For each hit, if there are charges.
    ways: Array<'a, u32>,
}

/// The good tracks and their `hit_id`s, without gaps.
pub struct Packed<'a> {
    pub tracks: Array<'a, Fitted>,
    pub hit_ids: Array<'a, u32>,
    /// For each of those, if they are wanted.
    pub residuals: Option<Array<'a, [Sides; 2]>>,
    /// The sum of the sizes up to each live tracklet.
    ends: Array<'a, u64>,
}

/// The links between the packed tracks' ends, and what they make of each track.
pub struct Legs<'a> {
    offers: Array<'a, u64>,
    pub legs: Array<'a, Leg>,
}

impl Tracker {
    pub(super) fn fit_tracks<'a>(
        &self,
        lane: &'a Lane,
        found: &mut Found,
        merged: &Merged,
    ) -> Result<Fits<'a>> {
        let (chamber, len) = (self.chamber(lane)?, found.tracklets.len());
        let (mut fits, mut sizes) = (lane.scratch(len)?, lane.scratch(len)?);
        let mut ways = lane.scratch(found.hits.charges.len())?;
        let Merged { misfits, runner_up } = merged;
        let schedule = schedule::by_length(lane, found, &chamber, None)?;
        launch!(
            lane,
            FitTracks,
            Grid::auto(),
            (
                &self.settings.tracks,
                &found.conditions,
                found.hits.grids(&chamber),
                live(&found.order, &found.counts)?,
                ScheduleArgs { items: &schedule },
                &found.tracklets,
                CandidatesArgs { paths: &mut found.paths, misfits, runner_up, ways: &mut ways },
                &mut fits,
                &mut sizes,
            )
        )?;
        lane.dump("fitted.tracks", &fits)?;
        lane.dump("fitted.sizes", &sizes)?;
        lane.dump("fitted.ways", &ways)?;
        Ok(Fits { fits, sizes, ways })
    }

    pub(super) fn pack_tracks<'a>(
        &self,
        lane: &'a Lane,
        found: &mut Found,
        Merged { misfits, .. }: &Merged,
        Fits { fits, sizes, .. }: &Fits,
    ) -> Result<Packed<'a>> {
        let (mut ends, mut tracks) = (lane.scratch(sizes.len())?, lane.scratch(sizes.len())?);
        let (cuts, mut hit_ids) = (&self.settings.tracks, lane.scratch(found.hits.ids.len())?);
        let (before, lengths) =
            found.counts.slice_mut(..count::OUTPUT.end)?.split_at_mut(count::OUTPUT.start)?;
        let live = LiveArgs { order: &found.order, count: before.slice(count::LIVE)? };
        lane.state::<Scratch>().on(lane).first(live.count).inclusive_scan(Sum, sizes, &mut ends)?;
        let lists = ListsArgs { tracks: &mut tracks, hit_ids: &mut hit_ids, lengths };
        launch!(
            lane,
            WriteTracks,
            Grid::auto(),
            (cuts, live, &ends, fits, &found.tracklets, misfits, &found.hits.ids, &mut found.paths, lists)
        )?;
        lane.dump("packed.tracks", &tracks)?;
        lane.dump("packed.hit_ids", &hit_ids)?;
        Ok(Packed { tracks, hit_ids, residuals: None, ends })
    }

    pub(super) fn find_residuals<'a>(
        &self,
        lane: &'a Lane,
        found: &Found,
        packed: &mut Packed<'a>,
    ) -> Result<()> {
        if !self.settings.residuals {
            return Ok(());
        }
        let (chamber, mut residuals) = (self.chamber(lane)?, lane.scratch(packed.hit_ids.len())?);
        // Allowing for jumps would hide the very shifts that residuals are meant to show.
        let grids = GridsArgs { jumps: found.hits.jumps.slice(..0)?, ..found.hits.grids(&chamber) };
        launch!(
            lane,
            FindResiduals,
            Grid::auto(),
            (
                self.settings.tracks.restart_variance_factor,
                &found.conditions,
                grids,
                live(&found.order, &found.counts)?,
                &packed.ends,
                &packed.tracks,
                &found.paths,
                &mut residuals,
            )
        )?;
        lane.dump("residuals", &residuals)?;
        packed.residuals = Some(residuals);
        Ok(())
    }

    pub(super) fn measure_energy_loss(
        &self,
        lane: &Lane,
        found: &Found,
        Fits { ways, .. }: &Fits,
        Packed { tracks, .. }: &mut Packed,
    ) -> Result<()> {
        if !ways.is_empty() {
            let (cuts, count) = (&self.settings.tracks, found.counts.slice(count::TRACKS)?);
            launch!(
                lane,
                EnergyLoss,
                Grid::auto(),
                (cuts, count, &found.paths, &found.hits.charges, ways, &mut *tracks)
            )?;
        }
        lane.dump("dedx", &*tracks)
    }

    pub(super) fn join_loopers<'a>(
        &self,
        lane: &'a Lane,
        batch: &Batch,
        found: &Found,
        Packed { tracks, .. }: &Packed,
    ) -> Result<Legs<'a>> {
        let (cuts, slabs, count, ends) =
            (&self.settings.loopers, batch.slabs, found.counts.slice(count::TRACKS)?, 2 * tracks.len());
        let (mut circles, mut keys, mut order) =
            (lane.scratch(ends)?, lane.scratch(ends)?, lane.scratch(ends)?);
        let (mut end_count, mut offers, mut legs) =
            (lane.scratch(1)?, lane.scratch(ends)?, lane.scratch(tracks.len())?);
        let (bend, key_bits) = (found.conditions.bend, 0..slabs.no_key().ilog2() + 1);
        launch!(
            lane,
            Loopers[LIST],
            Grid::auto(),
            (
                cuts,
                bend,
                slabs,
                count,
                tracks,
                &mut circles,
                &mut keys,
                &mut order,
                &mut end_count,
                &mut offers
            )
        )?;
        lane.dump("loopers.circles", &circles)?;
        lane.state::<Scratch>()
            .on(lane)
            .first(&end_count)
            .key_bits(key_bits)
            .sort_by_key(&mut keys, &mut order)?;
        launch!(
            lane,
            Loopers[MATCH],
            Grid::auto(),
            (cuts, slabs, &end_count, tracks, &circles, &keys, &order, &mut offers)
        )?;
        lane.dump("loopers.offers", &offers)?;
        launch!(lane, Loopers[ORDER], Grid::auto(), (cuts, count, tracks, &offers, &mut legs))?;
        lane.dump("loopers.legs", &legs)?;
        Ok(Legs { offers, legs })
    }

    pub(super) fn refit(
        &self,
        lane: &Lane,
        found: &Found,
        Packed { tracks, .. }: &mut Packed,
        legs: &Legs,
    ) -> Result<()> {
        if found.conditions.bend != 0.0 {
            let (chamber, mut minima) = (self.chamber(lane)?, lane.scratch(found.events)?);
            let (cuts, count) = (&self.settings.masses, found.counts.slice(count::TRACKS)?);
            launch!(lane, LeastIonisation, Grid::blocks(found.events), (cuts, count, &*tracks, &mut minima))?;
            lane.dump("refitted.minima", &minima)?;
            launch!(
                lane,
                Refit,
                Grid::auto(),
                (
                    cuts,
                    self.settings.tracks.restart_variance_factor,
                    &found.conditions,
                    found.hits.grids(&chamber),
                    count,
                    &minima,
                    &legs.legs,
                    &found.paths,
                    &mut *tracks,
                )
            )?;
        }
        lane.dump("refitted.tracks", &*tracks)
    }

    /// The best claim on each hit, if labels are wanted.
    pub(super) fn attach_clusters<'a>(
        &self,
        lane: &'a Lane,
        found: &Found,
        packed: &Packed,
        legs: &Legs,
    ) -> Result<Option<Array<'a, u64>>> {
        if !self.settings.labels.enabled {
            return Ok(None);
        }
        let (chamber, claims) = (self.chamber(lane)?, filled(lane, lane.scratch(found.hits.ids.len())?, 0)?);
        launch!(
            lane,
            AttachClusters,
            Grid::auto(),
            (
                &self.settings.labels,
                self.settings.loopers.overlap,
                &found.conditions,
                found.hits.grids(&chamber),
                found.counts.slice(count::TRACKS)?,
                &found.paths,
                &packed.tracks,
                &legs.offers,
                &claims,
            )
        )?;
        lane.dump("labels", &claims)?;
        Ok(Some(claims))
    }
}
