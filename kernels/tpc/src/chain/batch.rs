//! Several events as one run of sectors, rows and clusters.

use std::ops::Range;

use isokern::prelude::*;
use isokern_chain::{Lane, Result};

use crate::input::check_count;
use crate::sector::grid::RawCluster;
use crate::{Clusters, Error, Geometry};

pub struct Batch<'a> {
    events: &'a [&'a Clusters],
    /// The first cluster of each event, and then their number.
    event_starts: Vec<usize>,
    rows_per_sector: usize,
}

impl<'a> Batch<'a> {
    pub fn new(geometry: &Geometry, events: &'a [&'a Clusters]) -> crate::Result<Self> {
        if let Some(other) = events.iter().map(|event| event.geometry()).find(|other| *other != geometry) {
            return Err(Error::GeometryMismatch {
                clusters: other.name().into(),
                tracker: geometry.name().into(),
            });
        }
        let mut event_starts = vec![0];
        events.iter().for_each(|event| event_starts.push(event_starts[event_starts.len() - 1] + event.len()));
        check_count("clusters", event_starts[events.len()])?;
        Ok(Self { events, event_starts, rows_per_sector: geometry.rows().len() })
    }

    pub fn events(&self) -> usize {
        self.events.len()
    }

    pub fn sectors(&self) -> usize {
        self.events() * Geometry::SECTORS
    }

    pub fn rows(&self, sectors: &Range<usize>) -> Range<usize> {
        sectors.start * self.rows_per_sector..sectors.end * self.rows_per_sector
    }

    pub fn clusters(&self, sectors: &Range<usize>) -> Range<usize> {
        let before = |sector: usize| {
            let (event, row) =
                (sector / Geometry::SECTORS, sector % Geometry::SECTORS * self.rows_per_sector);
            self.event_starts[event]
                + self.events.get(event).map_or(0, |event| event.row_starts()[row] as usize)
        };
        before(sectors.start)..before(sectors.end)
    }

    /// Each event that has some of these sectors, with its own numbers for their rows.
    fn parts(&self, sectors: Range<usize>) -> impl Iterator<Item = (&Clusters, Range<usize>)> {
        (sectors.start / Geometry::SECTORS..sectors.end.div_ceil(Geometry::SECTORS)).map(move |event| {
            let own = |sector: usize| sector.saturating_sub(event * Geometry::SECTORS).min(Geometry::SECTORS);
            (self.events[event], self.rows(&(own(sectors.start)..own(sectors.end))))
        })
    }

    /// Queues the upload of a lane's clusters, and of the start of each of its rows among them.
    pub fn upload(
        &self,
        lane: &Lane,
        mut clusters: ViewMut<RawCluster>,
        row_starts: ViewMut<u32>,
    ) -> Result<()> {
        let mut filled = 0;
        for (event, rows) in self.parts(lane.items()) {
            let own = event.row_starts()[rows.start] as usize..event.row_starts()[rows.end] as usize;
            lane.copy(
                event.positions().slice(own.clone())?,
                clusters.view_mut().slice_mut(filled..filled + own.len())?,
            )?;
            filled += own.len();
        }
        lane.send(row_starts, |starts| {
            starts[0] = 0;
            let mut first = 0;
            for (event, rows) in self.parts(lane.items()) {
                let (own, before) = (&event.row_starts()[rows.start..=rows.end], starts[first]);
                starts[first..].iter_mut().zip(own).for_each(|(start, at)| *start = before + (at - own[0]));
                first += rows.len();
            }
        })
    }
}
