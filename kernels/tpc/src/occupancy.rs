//! The occupancy map, and what it and the event's own residuals do to the errors of clusters.
//!
//! Fill counts each sector's hits by time. Fold adds up the sectors, and averages over neighbouring bins. All sums
//! are of integers, so their order does not matter.

use isokern::prelude::*;

use crate::detector::Sector;
use crate::hits::Grids;
use crate::merger::list::Live;
use crate::settings::ErrorSettings;
use crate::tracklet::Tracklet;

/// The median of a χ² with two degrees of freedom, 2 ln 2. If the errors are right, half of all hits are above it.
pub const WIDE_CHI2: f32 = 1.386_294_4;
/// The hits are counted in one row of every so many, since a track crosses them all.
const ROW_STEP: usize = 4;

/// The bins of the map. They start at multiples of their width, so the pieces of a frame agree on them.
#[derive(Clone, Copy, Debug, Data)]
pub struct TimeBins {
    per_us: f32,
    first: i32,
    pub count: u32,
}

impl TimeBins {
    pub fn covering([from_us, to_us]: [f32; 2], errors: &ErrorSettings) -> Self {
        let per_us = 1.0 / errors.occupancy_bin_us;
        let [first, last] = [from_us, to_us].map(|time| (time * per_us).floor() as i32);
        Self { per_us, first, count: (last - first + 1) as u32 }
    }
}

#[device]
impl TimeBins {
    /// The bin that holds a time, or the nearest one.
    pub fn of(&self, time_us: f32) -> usize {
        ((time_us * self.per_us - self.first as f32) as u32).min(self.count - 1) as usize
    }
}

/// How much worse than usual clusters are measured at one time.
#[derive(Clone, Copy, Debug, Data)]
pub struct Widening {
    /// The factor on the variance.
    pub scale: f32,
    /// The further error in cm, times the row's x.
    pub crowding: f32,
}

pub struct Occupancy;
pub const FILL: u32 = 0;
pub const FOLD: u32 = 1;

#[kernel]
impl Kernel<FILL> for Occupancy {
    const BLOCK: BlockSize = BlockSize::preferred(128);

    /// `counts` has the bins of each sector, and `residuals` the hits and the wide hits of each event's tracklets.
    /// Both start as zeros.
    fn thread(
        t: Thread,
        is_sparse: bool,
        grids: Grids,
        live: Live,
        tracklets: &[Tracklet],
        counts: &[Atomic<u32>],
        residuals: &[Atomic<u32>],
    ) {
        let bins = grids.time_bins;
        let sampled = grids.planes.len() / ROW_STEP;
        let crew = t.crew(is_sparse);
        for item in crew.items(grids.rows.len() / grids.planes.len() * sampled) {
            let index = item / sampled;
            let row = index * grids.planes.len() + item % sampled * ROW_STEP + ROW_STEP / 2;
            let (first, end) = grids.rows[row].all();
            let sector = Sector::new(index as u32, grids.shape.slices);
            let own = &counts[index * bins.count as usize..][..bins.count as usize];
            // Hits are nearly in order of time, so a thread's run of them falls into few bins.
            let run = crew.run(end - first);
            let (mut bin, mut count) = (0, 0);
            for hit in &grids.hits[first + run.start..first + run.end] {
                let next = bins.of(grids.shape.arrival(sector, hit.z));
                if next != bin && count > 0 {
                    own[bin].add(count);
                    count = 0;
                }
                (bin, count) = (next, count + 1);
            }
            if count > 0 {
                own[bin].add(count);
            }
        }
        let (mut event, mut hits, mut wide_hits) = (0, 0, 0);
        let add = |event: usize, hits: u32, wide_hits: u32| {
            if hits > 0 {
                residuals[2 * event].add(hits);
                residuals[2 * event + 1].add(wide_hits);
            }
        };
        for item in t.stride(live.len()) {
            let tracklet = &tracklets[live.tracklet(item)];
            if tracklet.inner.sector.event() as usize != event {
                add(event, hits, wide_hits);
                (event, hits, wide_hits) = (tracklet.inner.sector.event() as usize, 0, 0);
            }
            (hits, wide_hits) = (hits + tracklet.fitted_hits as u32, wide_hits + tracklet.wide_hits as u32);
        }
        add(event, hits, wide_hits);
    }
}

#[kernel]
impl Kernel<FOLD> for Occupancy {
    const BLOCK: BlockSize = BlockSize::preferred(32);

    fn thread(
        t: Thread,
        errors: &ErrorSettings,
        sectors: usize,
        bins: TimeBins,
        counts: &[u32],
        residuals: &[u32],
        widenings: &[Scatter<Widening>],
    ) {
        let (bins, reach) = (bins.count as usize, errors.occupancy_fold_bins as usize);
        for index in t.block_items(widenings.len()) {
            let (event, bin) = (index / bins, index % bins);
            let mut sum = 0;
            for sector in t.block_stride(sectors) {
                let own = &counts[(event * sectors + sector) * bins..];
                sum += own[bin.saturating_sub(reach)..bins.min(bin + reach + 1)].iter().sum::<u32>();
            }
            let sum = t.block_reduce(sum, |a, b| a + b);
            let per_us = (ROW_STEP as u32 * sum) as f32 / ((2 * reach + 1) as f32 * errors.occupancy_bin_us);
            // With variances that are too small by a factor, the share of wide hits is exp(-WIDE_CHI2 / 2 / factor).
            let wide = (residuals[2 * event + 1] as f32 + 0.5 * errors.prior_hits)
                / (residuals[2 * event] as f32 + errors.prior_hits);
            let scale = (-0.5 * WIDE_CHI2 / wide.ln()).max(1.0).min(errors.max_variance_scale);
            if t.thread_index() == 0 {
                widenings[index].set(Widening { scale, crowding: errors.crowding * per_us });
            }
        }
    }
}
