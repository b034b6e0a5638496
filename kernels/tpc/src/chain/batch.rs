//! Several events, or one piece of a frame, as one run of sectors, rows and clusters.

use std::ops::Range;

use isokern::prelude::*;
use isokern_chain::{Lane, Result};

use super::Tracker;
use crate::detector::Conditions;
use crate::frame::Piece;
use crate::input::{Column, MAX_CLUSTERS, NO_CHARGE, check_count};
use crate::looper::Slabs;
use crate::merger::list::MAX_SECTORS;
use crate::occupancy::TimeBins;
use crate::sector::grid::RawCluster;
use crate::{Clusters, Geometry};

/// Sparse rows have fewer hits than this on average.
const SPARSE_ROW_HITS: usize = 8;
/// About this many blocks, each with a row, fit on one of a GPU's processors.
const BLOCKS_PER_PROCESSOR: usize = 16;

pub struct Batch<'a> {
    /// There is at least one. A piece of a frame is alone.
    events: &'a [Piece<'a>],
    /// The first cluster of each event, and then their number.
    event_starts: Vec<usize>,
    pub geometry: &'a Geometry,
    pub conditions: Conditions,
    pub time_bins: TimeBins,
    pub slabs: Slabs,
    pub has_charges: bool,
    /// The time of a collision whose delay is that of the conditions, in µs.
    pub usual_us: f64,
}

impl<'a> Batch<'a> {
    pub fn new(tracker: &'a Tracker, events: &'a [Piece<'a>]) -> crate::Result<Self> {
        check_count("events", events.len(), MAX_SECTORS / tracker.geometry.slots())?;
        let mut event_starts = vec![0];
        events.iter().for_each(|event| event_starts.push(event_starts[event_starts.len() - 1] + event.len()));
        check_count("clusters", event_starts[events.len()], MAX_CLUSTERS)?;
        let (start_us, span_us) = (events[0].clusters.start_us, events[0].span_us);
        Ok(Self {
            events,
            event_starts,
            geometry: &tracker.geometry,
            conditions: Conditions { is_continuous: start_us.is_some(), ..tracker.conditions },
            time_bins: TimeBins::covering(span_us, &tracker.settings.errors),
            slabs: Slabs::new(tracker.conditions.shape, events.len(), start_us.map(|_| span_us[1])),
            has_charges: events.iter().any(|event| event.clusters.charges.is_some()),
            usual_us: start_us.unwrap_or_default() + f64::from(tracker.settings.collision_time_us),
        })
    }

    pub fn events(&self) -> usize {
        self.events.len()
    }

    pub fn sectors(&self) -> usize {
        self.events() * self.geometry.slots()
    }

    /// The clusters of one event.
    pub fn event(&self, event: usize) -> Range<usize> {
        self.event_starts[event]..self.event_starts[event + 1]
    }

    pub fn rows(&self, sectors: &Range<usize>) -> Range<usize> {
        sectors.start * self.geometry.rows().len()..sectors.end * self.geometry.rows().len()
    }

    pub fn clusters(&self, sectors: &Range<usize>) -> Range<usize> {
        let before = |sector: usize| {
            let (event, row) =
                (sector / self.geometry.slots(), sector % self.geometry.slots() * self.geometry.rows().len());
            self.event_starts[event]
                + self.events.get(event).map_or(0, |event| event.row_starts[row] as usize)
        };
        before(sectors.start)..before(sectors.end)
    }

    /// Whether a thread for each row is quicker than a block, on a lane's device. The longest row then sets the time, and
    /// otherwise the number of rows that each block takes in turn.
    pub fn is_sparse(&self, lane: &Lane) -> bool {
        let (all, blocks) = (0..self.sectors(), BLOCKS_PER_PROCESSOR * lane.device().info().processors);
        let longest = self.events.iter().map(|event| event.clusters.longest_row as usize).fold(0, usize::max);
        let rows = self.rows(&all).len();
        self.clusters(&all).len() < SPARSE_ROW_HITS * rows && longest < rows / blocks
    }

    /// Each event that has some of these sectors, with its own numbers for their rows.
    fn parts(&self, sectors: Range<usize>) -> impl Iterator<Item = (&Piece<'a>, Range<usize>)> {
        (sectors.start / self.geometry.slots()..sectors.end.div_ceil(self.geometry.slots())).map(
            move |event| {
                let own = |sector: usize| {
                    sector.saturating_sub(event * self.geometry.slots()).min(self.geometry.slots())
                };
                (&self.events[event], self.rows(&(own(sectors.start)..own(sectors.end))))
            },
        )
    }

    /// The piece that it is, if that is one of several of a frame.
    pub fn cut_piece(&self) -> Option<&Piece<'a>> {
        self.events.first().filter(|piece| !piece.is_whole())
    }

    /// Divides some sectors into groups of about `most` clusters, or of one sector.
    pub fn groups(
        &self,
        sectors: Range<usize>,
        most: usize,
    ) -> impl Iterator<Item = Range<usize>> + Clone + use<> {
        let size = sectors.len().div_ceil(self.clusters(&sectors).len().div_ceil(most).max(1));
        sectors.clone().step_by(size).map(move |first| first..sectors.end.min(first + size))
    }

    /// Queues the upload of some sectors' clusters and charges.
    pub fn upload(
        &self,
        lane: &Lane,
        sectors: &Range<usize>,
        clusters: ViewMut<RawCluster>,
        charges: ViewMut<f32>,
    ) -> Result<()> {
        self.upload_column(lane, sectors, clusters, |all| Some(&all.positions), RawCluster::default())?;
        if self.has_charges {
            self.upload_column(lane, sectors, charges, |all| all.charges.as_ref(), NO_CHARGE)?;
        }
        Ok(())
    }

    /// Queues the upload of the start of each of a lane's rows among its clusters.
    pub fn upload_row_starts(&self, lane: &Lane, row_starts: ViewMut<u32>) -> Result<()> {
        lane.send(row_starts, |starts| {
            starts[0] = 0;
            let mut first = 0;
            for (event, rows) in self.parts(lane.items()) {
                let (own, before) = (&event.row_starts[rows.start..=rows.end], starts[first]);
                starts[first..].iter_mut().zip(own).for_each(|(start, at)| *start = before + (at - own[0]));
                first += rows.len();
            }
        })
    }

    fn upload_column<T: Data>(
        &self,
        lane: &Lane,
        sectors: &Range<usize>,
        mut to: ViewMut<T>,
        column: fn(&Clusters) -> Option<&Column<T>>,
        missing: T,
    ) -> Result<()> {
        if let Some(piece) = self.cut_piece() {
            // The lane would keep what it stages until the whole frame is done.
            let mut values = Vec::with_capacity(self.clusters(sectors).len());
            let from = column(piece.clusters).expect("a piece is alone in its batch");
            from.with(|from| {
                piece.runs(self.rows(sectors)).for_each(|run| values.extend_from_slice(&from[run]))
            })?;
            Stream::upload(lane, &values, to.slice_mut(..values.len())?)?;
            return Ok(());
        }
        let parts = Vec::from_iter(self.parts(sectors.clone()).map(|(event, rows)| {
            (
                column(event.clusters),
                event.row_starts[rows.start] as usize..event.row_starts[rows.end] as usize,
            )
        }));
        let is_pinned = |(from, _): &(Option<&Column<T>>, _)| matches!(from, Some(Column::Pinned(_)));
        let mut filled = 0;
        for group in parts.chunk_by(|a, b| !is_pinned(a) && !is_pinned(b)) {
            let len: usize = group.iter().map(|(_, own)| own.len()).sum();
            let to = to.view_mut().slice_mut(filled..filled + len)?;
            filled += len;
            match group {
                [(Some(Column::Pinned(from)), own)] => _ = lane.copy(from.slice(own.clone())?, to)?,
                _ => lane.send(to, |values| gather(group, values, missing))?,
            }
        }
        Ok(())
    }
}

/// Puts parts of columns that are not pinned one after another.
fn gather<T: Data>(parts: &[(Option<&Column<T>>, Range<usize>)], mut values: &mut [T], missing: T) {
    for (from, own) in parts {
        let values = values.split_off_mut(..own.len()).expect("it has their length");
        match from {
            Some(Column::Plain(from)) => values.copy_from_slice(&from[own.clone()]),
            Some(Column::Pinned(_)) => unreachable!("a device copies those itself"),
            None => values.fill(missing),
        }
    }
}
