//! Clusters made ready for the device.

use isokern::prelude::*;
use rayon::prelude::*;

use crate::sector::grid::RawCluster;
use crate::{Cluster, ClusterFault, Error, Geometry, Result};

/// Hits and bins are numbered in 32 bits; this leaves room for each.
pub(crate) const MAX_CLUSTERS: usize = 1 << 30;

pub(crate) fn check_count(what: &'static str, count: usize, limit: usize) -> Result<()> {
    if count <= limit { Ok(()) } else { Err(Error::TooLarge { what, count, limit }) }
}

/// Fewer clusters than this are not worth another thread.
const PIECE: usize = 1 << 15;

fn in_pieces<T: Sync>(items: &[T]) -> impl IndexedParallelIterator<Item = &T> {
    items.par_iter().with_min_len(PIECE)
}

/// Within a frame in which electrons drift this far, in cm, an `f32` holds a position to 80 µm.
const MAX_FRAME_CM: f64 = 64_500.0;
/// In place of a cluster's charge, in an event where others have one.
pub(crate) const NO_CHARGE: f32 = -1.0;

/// The checked clusters of an event or a time frame, grouped by sector and row in page-locked host memory.
pub struct Clusters {
    geometry: Geometry,
    /// In a frame, z is what it would be if the collision had come at `start_us`, and each row is in order of time.
    pub(crate) positions: Pinned<RawCluster>,
    /// Empty if no cluster has one.
    pub(crate) charges: Pinned<f32>,
    /// The first cluster of each row of each sector, and then their number.
    pub(crate) row_starts: Vec<u32>,
    /// For a frame, the time of its first cluster.
    pub(crate) start_us: Option<f64>,
}

impl Clusters {
    /// The clusters may be in any order. `device` pins the memory, but any device can then reconstruct them.
    pub fn new(device: &Device, geometry: &Geometry, clusters: &[Cluster]) -> Result<Self> {
        check_count("clusters", clusters.len(), MAX_CLUSTERS)?;
        let start_us = in_pieces(clusters).filter_map(|cluster| cluster.time).reduce_with(f64::min);
        check_event(clusters, geometry, start_us)
            .map_err(|(index, fault)| Error::Cluster { index, fault })?;

        let (row_starts, order) = group(clusters, geometry);
        let grouped = || in_pieces(&order).map(|&index| &clusters[index as usize]);
        let mut positions = device.pinned(clusters.len())?;
        positions.write()?.par_iter_mut().zip(grouped()).for_each(|(place, cluster)| {
            let Cluster { x, y, z, hit_id, sector, time, .. } = *cluster;
            let since_start = time.zip(start_us).map(|(time, start)| time - start);
            let z = since_start.map_or(z, |time| geometry.side(sector) * height_at(time, geometry));
            *place = RawCluster { x, y, z, hit_id };
        });
        let has_charges = in_pieces(clusters).any(|cluster| cluster.charge.is_some());
        let mut charges = device.pinned(if has_charges { clusters.len() } else { 0 })?;
        let set_charge =
            |(place, cluster): (&mut f32, &Cluster)| *place = cluster.charge.unwrap_or(NO_CHARGE);
        charges.write()?.par_iter_mut().zip(grouped()).for_each(set_charge);
        Ok(Self { geometry: geometry.clone(), positions, charges, row_starts, start_us })
    }

    /// The number of clusters.
    pub fn len(&self) -> usize {
        self.positions.len()
    }

    /// Whether there are no clusters.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether they are a time frame's, and so have times.
    pub fn is_frame(&self) -> bool {
        self.start_us.is_some()
    }

    /// The one that they were checked against.
    pub fn geometry(&self) -> &Geometry {
        &self.geometry
    }
}

/// The distance from the electrode at which a cluster of this time appears.
fn height_at(time_us: f64, geometry: &Geometry) -> f32 {
    (f64::from(geometry.drift_length_cm()) - f64::from(geometry.drift_velocity_cm_per_us()) * time_us) as f32
}

/// The start of each row, and the clusters' indices by row. They count from `first`.
fn group_piece(clusters: &[Cluster], first: usize, geometry: &Geometry) -> (Vec<u32>, Vec<u32>) {
    let rows = geometry.rows().len();
    let row_of = |cluster: &Cluster| cluster.sector as usize * rows + cluster.row as usize;
    let mut starts = vec![0u32; geometry.slots() * geometry.rows().len() + 1];
    clusters.iter().for_each(|cluster| starts[row_of(cluster) + 1] += 1);
    (1..starts.len()).for_each(|row| starts[row] += starts[row - 1]);

    let mut next = starts.clone();
    let mut order = vec![0; clusters.len()];
    for (cluster, index) in clusters.iter().zip(first as u32..) {
        order[next[row_of(cluster)] as usize] = index;
        next[row_of(cluster)] += 1;
    }
    (starts, order)
}

/// The start of each row, and the clusters' indices by row and time.
fn group(clusters: &[Cluster], geometry: &Geometry) -> (Vec<u32>, Vec<u32>) {
    let pieces = clusters.par_chunks(PIECE).enumerate();
    let pieces: Vec<_> = pieces.map(|(number, piece)| group_piece(piece, number * PIECE, geometry)).collect();
    let mut starts = vec![0u32; geometry.slots() * geometry.rows().len() + 1];
    for (own, _) in &pieces {
        starts.iter_mut().zip(own).for_each(|(start, own)| *start += own);
    }

    let mut order = vec![0; clusters.len()];
    let mut rest = &mut order[..];
    let of_row =
        |ends: &[u32]| rest.split_off_mut(..(ends[1] - ends[0]) as usize).expect("the rows hold all");
    let of_rows = Vec::from_iter(starts.windows(2).map(of_row));
    let is_frame = clusters.first().is_some_and(|first| first.time.is_some());
    let time = |index: &u32| clusters[*index as usize].time.unwrap_or_default();
    let least_rows = of_rows.len() / pieces.len().max(1);
    of_rows.into_par_iter().enumerate().with_min_len(least_rows).for_each(|(row, indices)| {
        let found =
            pieces.iter().flat_map(|(starts, order)| &order[starts[row] as usize..starts[row + 1] as usize]);
        found.enumerate().for_each(|(at, &index)| indices[at] = index);
        if is_frame {
            indices.sort_unstable_by(|a, b| time(a).total_cmp(&time(b)));
        }
    });
    (starts, order)
}

/// Finds the first faulty cluster, or failing that the first that repeats a `hit_id`.
fn check_event(
    clusters: &[Cluster],
    geometry: &Geometry,
    start_us: Option<f64>,
) -> Result<(), (usize, ClusterFault)> {
    let numbered = || in_pieces(clusters).enumerate();
    numbered()
        .find_map_first(|(index, cluster)| Some((index, cluster.check(geometry).err()?)))
        .map_or(Ok(()), Err)?;
    if let Some(start) = start_us {
        let limit = (MAX_FRAME_CM / f64::from(geometry.drift_velocity_cm_per_us())).round();
        let fault = |cluster: &Cluster| match cluster.time {
            None => Some(ClusterFault::MixedReadout),
            Some(time) => {
                (time - start > limit).then_some(ClusterFault::TooLate { time: time - start, limit })
            }
        };
        numbered().find_map_first(|(index, cluster)| Some((index, fault(cluster)?))).map_or(Ok(()), Err)?;
    }
    if clusters.par_windows(2).with_min_len(PIECE).all(|pair| pair[0].hit_id < pair[1].hit_id) {
        return Ok(());
    }
    let mut ids: Vec<(u32, u32)> =
        numbered().map(|(index, cluster)| (cluster.hit_id, index as u32)).collect();
    ids.par_sort_unstable();
    let repeats = ids.windows(2).filter(|pair| pair[0].0 == pair[1].0).map(|pair| pair[1]);
    match repeats.min_by_key(|&(_, index)| index) {
        Some((hit_id, index)) => Err((index as usize, ClusterFault::DuplicateId(hit_id))),
        None => Ok(()),
    }
}
