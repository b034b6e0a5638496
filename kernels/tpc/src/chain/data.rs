//! What the steps hand on to each other.

use std::ops::Range;

use isokern::prelude::*;
use isokern_chain::{Array, Capacity, Lane, Result, Run, size_class};
use isokern_primitives::Scratch;

use super::{Batch, Tracker};
use crate::Error;
use crate::calibration::response::Shift;
use crate::detector::{Conditions, MAX_ROWS, RowPlane, Shape};
use crate::hits::{GridsArgs, Hit, MAX_TRACKLETS, NONE, RowGrid};
use crate::input::check_count;
use crate::merger::list::{LiveArgs, Z_BITS};
use crate::occupancy::{TimeBins, Widening};
use crate::sector::grid::EXTRA_BINS_PER_ROW;
use crate::sector::start_hits::Seed;
use crate::tracklet::Tracklet;

/// Room for tracklets that even an empty lane gets, so that a stream of small events rarely needs more.
const MIN_TRACKLETS: usize = 64;
/// Events with fewer clusters than this get arrays of one length, and so can share one graph.
const MIN_CLUSTERS: usize = 4096;

/// The places in the array of counts.
pub mod count {
    use std::ops::Range;

    /// The first row that was refused, or none.
    pub const CROWDED: Range<usize> = 0..1;
    /// The tracklets that survived their rounds.
    pub const LIVE: Range<usize> = 1..2;
    /// The tracks, and their clusters.
    pub const OUTPUT: Range<usize> = 2..4;
    pub const TRACKS: Range<usize> = 2..3;
}

pub type GridViews<'a> = GridsArgs<
    u32,
    View<'a, RowPlane>,
    View<'a, RowGrid>,
    View<'a, u32>,
    View<'a, Hit>,
    TimeBins,
    View<'a, Widening>,
    View<'a, f32>,
    View<'a, Shift>,
    [u32; 2],
    View<'a, u64>,
    Shape,
    View<'a, u32>,
>;
pub type LiveViews<'a> = LiveArgs<View<'a, u32>, View<'a, u32>>;

/// One lane's part of each array.
#[derive(Clone)]
pub struct Part {
    pub sectors: Range<usize>,
    pub rows: Range<usize>,
    pub hits: Range<usize>,
    pub bins: Range<usize>,
    pub tracklets: Range<usize>,
    /// In the counts: the number of tracklets before each round, and after the last.
    pub totals: Range<usize>,
    capacity: Capacity,
}

pub struct Hits<'r> {
    pub rows: Array<'r, RowGrid>,
    pub bins: Array<'r, u32>,
    pub positions: Array<'r, Hit>,
    pub ids: Array<'r, u32>,
    /// Empty if there are none.
    pub charges: Array<'r, f32>,
    pub time_bins: TimeBins,
    /// Empty until the merger has made the occupancy map.
    pub widenings: Array<'r, Widening>,
    /// Empty until the merger has measured them.
    pub jumps: Array<'r, f32>,
}

/// What is known of the detector before any event.
pub struct Chamber<'a> {
    pub planes: Array<'a, RowPlane>,
    shifts: Array<'a, Shift>,
    shift_nodes: [u32; 2],
    dead: Array<'a, u64>,
    shape: Shape,
    pub gaps: Array<'a, u32>,
}

impl Hits<'_> {
    pub fn grids<'a>(&'a self, chamber: &'a Chamber) -> GridViews<'a> {
        let Self { rows, bins, positions, .. } = self;
        GridsArgs {
            first_sector: 0,
            planes: chamber.planes.view(),
            rows: rows.view(),
            bins: bins.view(),
            hits: positions.view(),
            time_bins: self.time_bins,
            widenings: self.widenings.view(),
            jumps: self.jumps.view(),
            shift_values: chamber.shifts.view(),
            shift_nodes: chamber.shift_nodes,
            dead: chamber.dead.view(),
            shape: chamber.shape,
            gaps: chamber.gaps.view(),
        }
    }
}

pub fn filled<'a, T: Data>(lane: &Lane, mut array: Array<'a, T>, value: T) -> Result<Array<'a, T>> {
    lane.state::<Scratch>().on(lane).fill(&mut array, value)?;
    Ok(array)
}

/// The hits and tracklets of a batch.
pub struct Found<'r> {
    pub events: usize,
    pub conditions: Conditions,
    pub parts: Vec<Part>,
    pub hits: Hits<'r>,
    /// What each tracklet grew from, with its lane's own number for the hit.
    pub seeds: Array<'r, Seed>,
    pub tracklets: Array<'r, Tracklet>,
    pub paths: Array<'r, u32>,
    /// Sorting by these puts the live tracklets first in `order`, by sector and z.
    pub keys: Array<'r, u32>,
    pub order: Array<'r, u32>,
    pub counts: Array<'r, u32>,
}

/// How well the hits fit the tracks that the tracklets have become.
pub struct Merged<'r> {
    /// For each place in a path.
    pub misfits: Array<'r, u8>,
    /// For each hit, on the track that it fits second best.
    pub runner_up: Array<'r, u32>,
}

/// The size of a batch's output.
pub struct Counts {
    pub tracks: usize,
    pub track_hits: usize,
}

pub fn live<'a>(order: &'a Array<u32>, counts: &'a Array<u32>) -> Result<LiveViews<'a>> {
    Ok(LiveArgs { order: order.view(), count: counts.slice(count::LIVE)? })
}

impl Tracker {
    pub(super) fn chamber<'a>(&self, lane: &'a Lane) -> Result<Chamber<'a>> {
        let response = &self.response;
        Ok(Chamber {
            planes: lane.permanent("planes", || response.planes.clone())?,
            shifts: lane.permanent("shifts", || response.shifts.clone())?,
            shift_nodes: response.nodes,
            dead: lane.permanent("dead", || response.dead.clone())?,
            shape: self.conditions.shape,
            gaps: lane.permanent("gaps", || self.geometry.stack_starts().split_off(1))?,
        })
    }
}

impl<'r> Found<'r> {
    /// Makes room for a batch, and divides it as the step's lanes will.
    pub fn new(tracker: &Tracker, run: &Run, step: &Lane<'r>, batch: &Batch) -> Result<Self> {
        let (settings, all) = (&tracker.settings, 0..batch.sectors());
        let (hits, rows) = (size_class(batch.clusters(&all).len().max(MIN_CLUSTERS)), batch.rows(&all).len());
        let (mut parts, mut tracklets, mut counts) = (Vec::new(), 0..0, count::OUTPUT);
        for sectors in step.divide(all.len()) {
            let (rows, hits) =
                (batch.rows(&sectors), if sectors == all { 0..hits } else { batch.clusters(&sectors) });
            let bins = hits.start + EXTRA_BINS_PER_ROW * rows.start..hits.end + EXTRA_BINS_PER_ROW * rows.end;
            let expected = (hits.len() as f32 * settings.tracklets_per_cluster) as usize;
            let capacity = run.capacity("tracklets", MIN_TRACKLETS + expected);
            tracklets = tracklets.end..tracklets.end + capacity.get();
            counts = counts.end..counts.end + settings.rounds.len() + 1;
            parts.push(Part {
                sectors,
                rows,
                hits,
                bins,
                tracklets: tracklets.clone(),
                totals: counts.clone(),
                capacity,
            });
        }
        check_count("tracklets", tracklets.end, MAX_TRACKLETS)?;

        let mut initial = vec![0; counts.end];
        initial[count::CROWDED].fill(NONE);
        Ok(Self {
            events: batch.events(),
            conditions: batch.conditions,
            parts,
            hits: Hits {
                rows: step.array("hits.rows", rows)?,
                bins: step.array("hits.bins", hits + EXTRA_BINS_PER_ROW * rows)?,
                positions: step.array("hits", hits)?,
                ids: step.array("hits.ids", hits)?,
                charges: step.array("hits.charges", if batch.has_charges { hits } else { 0 })?,
                time_bins: batch.time_bins,
                widenings: step.array("hits.widenings", 0)?,
                jumps: step.array("hits.jumps", 0)?,
            },
            seeds: step.array("tracklets.seeds", tracklets.end)?,
            tracklets: step.array("tracklets", tracklets.end)?,
            paths: step.array("tracklets.paths", tracklets.end * MAX_ROWS)?,
            keys: step.array("tracklets.keys", tracklets.end)?,
            order: step.array("tracklets.order", tracklets.end)?,
            counts: step.upload("counts", &initial)?,
        })
    }

    /// The key of a tracklet that was dropped, which is greater than any other.
    pub fn dropped_key(&self) -> u32 {
        ((self.events * self.conditions.shape.sectors()) as u32) << Z_BITS
    }

    /// Waits for the counts, and fails if a row was refused or a lane had too little room.
    pub async fn confirm(&self, tracker: &Tracker, run: &Run, step: &Lane<'r>) -> Result<Counts> {
        let mut download = step.download(&self.counts)?;
        let counts = download.read().await?;
        let crowded = counts[count::CROWDED.start];
        if crowded != NONE {
            let (row, rows) = (crowded as usize, tracker.geometry.rows().len());
            let limit = tracker.settings.max_clusters_per_bin;
            return Err(Error::TooCrowded {
                sector: row / rows % tracker.geometry.slots(),
                row: row % rows,
                limit,
            }
            .into());
        }
        run.confirm(self.parts.iter().map(|part| (part.capacity, counts[part.totals.end - 1] as usize)))?;
        let output = &counts[count::OUTPUT];
        Ok(Counts { tracks: output[0] as usize, track_hits: output[1] as usize })
    }
}
