//! The tracker's memory, grouped by what its size depends on.

use isokern::Context;
use isokern::prelude::*;

use crate::Result;
use crate::detector::{MAX_ROWS, RowPlane};
use crate::fit::kalman::Fitted;
use crate::hits::{GridsArgs, Hit, NONE, RowGrid};
use crate::sector::grid::{EXTRA_BINS_PER_ROW, RawCluster};
use crate::sector::start_hits::Seed;
use crate::tracklet::Tracklet;

/// The row grids, which are only read once they are built.
pub struct GridBuffers {
    pub rows: Buffer<RowGrid>,
    pub bins: Buffer<u32>,
    pub hits: Buffer<Hit>,
}

impl GridBuffers {
    pub fn args<'a>(
        &'a self,
        planes: &'a Buffer<RowPlane>,
    ) -> GridsArgs<View<'a, RowPlane>, View<'a, RowGrid>, View<'a, u32>, View<'a, Hit>> {
        GridsArgs {
            planes: planes.view(),
            rows: self.rows.view(),
            bins: self.bins.view(),
            hits: self.hits.view(),
        }
    }
}

/// Memory for each cluster, and for each row of each sector.
pub struct HitBuffers {
    pub clusters: Buffer<RawCluster>,
    pub row_starts: Buffer<u32>,
    pub grids: GridBuffers,
    pub hit_ids: Buffer<u32>,
    /// The links of a round. They are also the scratch of the row grids before, and the two best misfits after.
    pub down: Buffer<u32>,
    pub up: Buffer<u32>,
    /// The start hits of each row, and at last the `hit_id`s of each track.
    pub lists: Buffer<u32>,
    pub row_counts: Buffer<u32>,
    pub row_ends: Buffer<u32>,
    pub claims: Buffer<u64>,
    pub owners: Buffer<u32>,
    pub host_hit_ids: Pinned<u32>,
}

impl HitBuffers {
    pub fn new(device: &Context, hits: usize, rows: usize) -> Result<Self> {
        Ok(Self {
            clusters: device.alloc(hits)?,
            row_starts: device.alloc(rows + 1)?,
            grids: GridBuffers {
                rows: device.alloc(rows)?,
                bins: device.alloc(hits + EXTRA_BINS_PER_ROW * rows)?,
                hits: device.alloc(hits)?,
            },
            hit_ids: device.alloc(hits)?,
            down: device.alloc(hits)?,
            up: device.alloc(hits)?,
            lists: device.alloc(hits)?,
            row_counts: device.alloc(rows)?,
            row_ends: device.alloc(rows)?,
            claims: device.alloc(hits)?,
            owners: device.alloc(hits)?,
            host_hit_ids: device.pinned(hits)?,
        })
    }

    pub fn reserve(&mut self, device: &Context, hits: usize, rows: usize) -> Result<()> {
        let (hit_room, row_room) = (self.clusters.len(), self.row_counts.len());
        if hits > hit_room || rows > row_room {
            *self = Self::new(device, hits.max(hit_room), rows.max(row_room))?;
        }
        Ok(())
    }
}

/// Memory for each tracklet.
pub struct TrackletBuffers {
    pub seeds: Buffer<Seed>,
    pub tracklets: Buffer<Tracklet>,
    pub paths: Buffer<u32>,
    pub misfits: Buffer<u8>,
    pub keys: Buffer<u32>,
    pub order: Buffer<u32>,
    pub offers: Buffer<u64>,
    pub heads: Buffer<u32>,
    pub fitted: Buffer<Fitted>,
    pub sizes: Buffer<u64>,
    pub ends: Buffer<u64>,
    pub tracks: Buffer<Fitted>,
    pub host_tracks: Pinned<Fitted>,
}

impl TrackletBuffers {
    pub fn new(device: &Context, capacity: usize) -> Result<Self> {
        Ok(Self {
            seeds: device.alloc(capacity)?,
            tracklets: device.alloc(capacity)?,
            paths: device.alloc(capacity * MAX_ROWS)?,
            misfits: device.alloc(capacity * MAX_ROWS)?,
            keys: device.alloc(capacity)?,
            order: device.alloc(capacity)?,
            offers: device.alloc(2 * capacity)?,
            heads: device.alloc(capacity)?,
            fitted: device.alloc(capacity)?,
            sizes: device.alloc(capacity)?,
            ends: device.alloc(capacity)?,
            tracks: device.alloc(capacity)?,
            host_tracks: device.pinned(capacity)?,
        })
    }

    pub fn capacity(&self) -> usize {
        self.seeds.len()
    }
}

/// What the host learns from a run.
pub struct Counts {
    /// The first row, numbered over all sectors and events, that was refused.
    pub crowded_row: Option<usize>,
    /// More than there is room for means that the run is incomplete.
    pub tracklets: usize,
    pub tracks: usize,
    pub track_hits: usize,
}

/// The counters and flags that kernels pass on to each other.
pub struct Status {
    pub crowded: Buffer<u32>,
    /// The number of tracklets before each round, and after the last.
    pub totals: Buffer<u32>,
    pub live: Buffer<u32>,
    /// The numbers of tracks and of their hits.
    pub output: Buffer<u32>,
    rounds: usize,
    /// No row, then zeros.
    initial: Buffer<u32>,
    host: Pinned<u32>,
}

impl Status {
    pub fn new(device: &Context, rounds: usize) -> Result<Self> {
        Ok(Self {
            crowded: device.zeros(1)?,
            totals: device.zeros(rounds + 1)?,
            live: device.zeros(1)?,
            output: device.zeros(2)?,
            rounds,
            initial: device.upload(&[NONE, 0, 0])?,
            host: device.pinned(4)?,
        })
    }

    pub fn reserve(&mut self, device: &Context, rounds: usize) -> Result<()> {
        if rounds >= self.totals.len() {
            self.totals = device.zeros(rounds + 1)?;
        }
        self.rounds = rounds;
        Ok(())
    }

    pub fn clear(&mut self, stream: &Stream) -> Result<()> {
        stream.copy(self.initial.slice(..1)?, &mut self.crowded)?;
        stream.copy(self.initial.slice(1..2)?, &mut self.live)?;
        stream.copy(self.initial.slice(1..)?, &mut self.output)?;
        Ok(())
    }

    /// The number of tracklets of all rounds, as one element.
    pub fn tracklets(&self) -> Result<View<'_, u32>> {
        Ok(self.totals.slice(self.rounds..self.rounds + 1)?)
    }

    /// Waits for the stream.
    pub fn read(&mut self, stream: &Stream) -> Result<Counts> {
        stream.copy(&self.crowded, self.host.slice_mut(..1)?)?;
        stream.copy(self.totals.slice(self.rounds..self.rounds + 1)?, self.host.slice_mut(1..2)?)?;
        stream.copy(&self.output, self.host.slice_mut(2..)?)?;
        stream.wait()?;
        let words = self.host.read()?;
        Ok(Counts {
            crowded_row: (words[0] != NONE).then_some(words[0] as usize),
            tracklets: words[1] as usize,
            tracks: words[2] as usize,
            track_hits: words[3] as usize,
        })
    }
}
