//! Clusters made ready for the device.

use isokern::prelude::*;

use crate::sector::grid::RawCluster;
use crate::{Cluster, ClusterFault, Error, Geometry, Result};

/// Hits, bins and tracklets are numbered in 32 bits; this leaves room for each.
const MAX_COUNT: usize = 1 << 30;

pub(crate) fn check_count(what: &'static str, count: usize) -> Result<()> {
    if count <= MAX_COUNT { Ok(()) } else { Err(Error::TooLarge { what, count, limit: MAX_COUNT }) }
}

/// The checked clusters of an event, grouped by sector and row in page-locked host memory.
pub struct Clusters {
    geometry: Geometry,
    positions: Pinned<RawCluster>,
    /// The first cluster of each row of each sector, and then their number.
    row_starts: Vec<u32>,
}

impl Clusters {
    /// The clusters may be in any order. `device` pins the memory, but any device can then reconstruct them.
    pub fn new(device: &Device, geometry: &Geometry, clusters: &[Cluster]) -> Result<Self> {
        check_count("clusters", clusters.len())?;
        check_event(clusters, geometry).map_err(|(index, fault)| Error::Cluster { index, fault })?;

        let rows = geometry.rows().len();
        let row_of = |cluster: &Cluster| cluster.sector as usize * rows + cluster.row as usize;
        let mut next = vec![0u32; Geometry::SECTORS * rows + 1];
        clusters.iter().for_each(|cluster| next[row_of(cluster) + 1] += 1);
        (1..next.len()).for_each(|row| next[row] += next[row - 1]);

        let (row_starts, mut positions) = (next.clone(), device.pinned(clusters.len())?);
        let mut places = positions.write()?;
        for cluster @ &Cluster { x, y, z, hit_id, .. } in clusters {
            let place = &mut next[row_of(cluster)];
            places[*place as usize] = RawCluster { x, y, z, hit_id };
            *place += 1;
        }
        drop(places);
        Ok(Self { geometry: geometry.clone(), positions, row_starts })
    }

    /// The number of clusters.
    pub fn len(&self) -> usize {
        self.positions.len()
    }

    /// Whether there are no clusters.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    pub(crate) fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    pub(crate) fn positions(&self) -> View<'_, RawCluster> {
        self.positions.view()
    }

    pub(crate) fn row_starts(&self) -> &[u32] {
        &self.row_starts
    }
}

/// Finds the first faulty cluster, or failing that the first that repeats a `hit_id`.
fn check_event(clusters: &[Cluster], geometry: &Geometry) -> Result<(), (usize, ClusterFault)> {
    for (index, cluster) in clusters.iter().enumerate() {
        cluster.check(geometry).map_err(|fault| (index, fault))?;
    }
    if clusters.is_sorted_by(|a, b| a.hit_id < b.hit_id) {
        return Ok(());
    }
    let mut ids: Vec<(u32, u32)> =
        clusters.iter().zip(0..).map(|(cluster, index)| (cluster.hit_id, index)).collect();
    ids.sort_unstable();
    let repeats = ids.windows(2).filter(|pair| pair[0].0 == pair[1].0).map(|pair| pair[1]);
    match repeats.min_by_key(|&(_, index)| index) {
        Some((hit_id, index)) => Err((index as usize, ClusterFault::DuplicateId(hit_id))),
        None => Ok(()),
    }
}
