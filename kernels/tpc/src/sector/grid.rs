//! Row grids: sorts the clusters of each row into bins along z.
//!
//! One block takes one row, or one thread if they are sparse. Atomic counters place the clusters in their bins in any order; each then
//! finds its rank there by `hit_id`, so the result depends on neither thread order nor input order.

use isokern::Crew;
use isokern::prelude::*;

use crate::detector::{RowPlane, SectorRange, Shape};
use crate::hits::{Hit, RowGrid};

/// A row's bins are at least this wide in total, in cm.
const MIN_EXTENT_CM: f32 = 1.0;
/// A row of n clusters takes n + 1 bins and the entry that ends them.
pub const EXTRA_BINS_PER_ROW: usize = 2;

/// A cluster as it is sent to the device.
#[derive(Clone, Copy, Debug, Default, Data)]
#[repr(align(16))]
pub struct RawCluster {
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub hit_id: u32,
}

/// What the kernel writes for each hit.
#[derive(Args)]
pub struct NewHits<'a> {
    pub hits: &'a [Scatter<Hit>],
    pub hit_ids: &'a [Scatter<u32>],
    /// Empty if there are none.
    pub charges: &'a [Scatter<f32>],
    /// Set to no claim.
    pub claims: &'a [Scatter<u64>],
}

pub struct BuildRowGrids;

#[kernel]
impl Kernel for BuildRowGrids {
    const BLOCK: BlockSize = BlockSize::preferred(128);

    /// `clusters` and `charges` are those of `sectors`, which are some of the lane's, and `tickets` and `binned` are
    /// scratch of that length. `near` is shared memory, in which a row is sorted if it fits. The rest are the whole
    /// lane's, which starts at `first_sector`. `crowded` is lowered to the number, in the whole batch, of any row that
    /// has a bin of more than `max_per_bin` clusters; such a row is left empty.
    fn thread(
        t: Thread,
        sectors: SectorRange,
        first_sector: u32,
        is_sparse: bool,
        shape: Shape,
        planes: &[RowPlane],
        clusters: &[RawCluster],
        charges: &[f32],
        row_starts: &[u32],
        max_per_bin: u32,
        tickets: &[Scatter<u32>],
        binned: &[Atomic<u32>],
        near: &[Atomic<u32>],
        rows: &[Scatter<RowGrid>],
        bins: &[Atomic<u32>],
        new: NewHits,
        crowded: &[Atomic<u32>],
    ) {
        let first_row = (sectors.first - first_sector) as usize * planes.len();
        let crew = t.crew(is_sparse);
        for item in crew.items(sectors.len() * planes.len()) {
            let (sector, row) = (sectors.sector(item / planes.len()), first_row + item);
            let first = row_starts[row] as usize;
            let (from, len) = (first - row_starts[first_row] as usize, row_starts[row + 1] as usize - first);
            let (own, tickets, binned) =
                (&clusters[from..][..len], &tickets[from..][..len], &binned[from..][..len]);
            let first_bin = first + EXTRA_BINS_PER_ROW * row;
            let empty = RowGrid::empty(first_bin as u32, first as u32);
            // Most rows of a small event are empty, and need no barrier.
            if own.is_empty() {
                if crew.index() == 0 {
                    rows[row].set(empty);
                    bins[first_bin].set(first as u32);
                    bins[first_bin + 1].set(first as u32);
                }
                continue;
            }
            let grid = measure_row(crew, own, &shape, planes[row % planes.len()].x, empty);
            let own_bins = &bins[first_bin..][..len + EXTRA_BINS_PER_ROW];
            let is_near = !is_sparse && own_bins.len() + len <= near.len();
            let (starts, binned) = if is_near {
                near[..own_bins.len() + len].split_at(own_bins.len())
            } else {
                (own_bins, binned)
            };
            let bin = |z: f32| grid.bin(z) - first_bin;
            fill_bins(crew, starts, 0);
            let mut too_full = false;
            for i in crew.stride(own.len()) {
                let ticket = starts[bin(own[i].z)].add(1);
                tickets[i].set(ticket);
                too_full |= ticket >= max_per_bin;
                new.claims[first + i].set(0);
            }
            crew.sync();
            let too_full = crew.any(too_full);
            if crew.index() == 0 {
                rows[row].set(if too_full { empty } else { grid });
            }
            if too_full {
                crowded[0].min((first_sector as usize * planes.len() + row) as u32);
                fill_bins(crew, own_bins, first as u32);
                continue;
            }
            counts_to_starts(crew, starts, first as u32);
            for i in crew.stride(if is_near { starts.len() } else { 0 }) {
                own_bins[i].set(starts[i].get());
            }

            for i in crew.stride(own.len()) {
                let place = starts[bin(own[i].z)].get() + tickets[i].get();
                binned[place as usize - first].set(i as u32);
            }
            crew.sync();
            // In the order of the bins, neighbouring threads write to neighbouring places.
            for slot in crew.stride(own.len()) {
                let i = binned[slot].get() as usize;
                let RawCluster { x, y, z, hit_id } = own[i];
                let (start, end) = (starts[bin(z)].get() as usize, starts[bin(z) + 1].get() as usize);
                let mut place = start;
                for other in &binned[start - first..end - first] {
                    place += (own[other.get() as usize].hit_id < hit_id) as usize;
                }
                new.hits[place].set(Hit::new(x, y, z, sector));
                new.hit_ids[place].set(hit_id);
                if !charges.is_empty() {
                    new.charges[place].set(charges[from + i]);
                }
            }
        }
    }
}

/// The grid that covers a row's clusters.
#[device]
fn measure_row(crew: Crew, clusters: &[RawCluster], shape: &Shape, plane_x: f32, empty: RowGrid) -> RowGrid {
    let (mut low, mut high, mut offset) = (f32::MAX, f32::MIN, 0.0f32);
    for i in crew.stride(clusters.len()) {
        low = low.min(clusters[i].z);
        high = high.max(clusters[i].z);
        offset = offset.max((shape.depth(clusters[i].x, clusters[i].y) - plane_x).abs());
    }
    let z_min = crew.reduce(low, |a, b| a.min(b));
    let z_max = crew.reduce(high, |a, b| a.max(b));
    RowGrid {
        z_min,
        bins_per_cm: bins_per_cm(clusters.len(), z_max - z_min),
        hits: clusters.len() as u32,
        max_offset: crew.reduce(offset, |a, b| a.max(b)),
        ..empty
    }
}

/// For a row with this many clusters, over this length in z.
#[device]
pub fn bins_per_cm(clusters: usize, extent_cm: f32) -> f32 {
    clusters as f32 / extent_cm.max(MIN_EXTENT_CM)
}

#[device]
fn fill_bins(crew: Crew, bins: &[Atomic<u32>], value: u32) {
    for bin in crew.stride(bins.len()) {
        bins[bin].set(value);
    }
    crew.sync();
}

/// Replaces each count by `first` plus the counts before it.
#[device]
fn counts_to_starts(crew: Crew, bins: &[Atomic<u32>], first: u32) {
    let run = crew.run(bins.len());
    let own = &bins[run.start..run.end];
    let mut sum = 0;
    for bin in own {
        sum += bin.get();
    }
    let mut start = first + crew.scan(sum, |a, b| a + b) - sum;
    for bin in own {
        let count = bin.get();
        bin.set(start);
        start += count;
    }
    crew.sync();
}
