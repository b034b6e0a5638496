//! Clusters made ready for the device.

use isokern::prelude::*;

use crate::sector::grid::RawCluster;
use crate::{Cluster, ClusterFault, Error, Geometry, Result};

/// Hits and bins are numbered in 32 bits; this leaves room for both.
const MAX_CLUSTERS: usize = 1 << 30;
const MAX_EVENTS: usize = 1 << 16;

/// The checked clusters of an event or a batch of events, grouped by sector and row in page-locked host memory.
pub struct Clusters {
    geometry: Geometry,
    events: usize,
    positions: Pinned<RawCluster>,
    /// The first cluster of each row of each sector of each event, and then their number.
    row_starts: Pinned<u32>,
}

impl Clusters {
    /// One event, with its clusters in any order.
    pub fn new(device: &Device, geometry: &Geometry, clusters: &[Cluster]) -> Result<Self> {
        Self::batch(device, geometry, &[clusters])
    }

    /// Several events, to be reconstructed together. Each gets the tracks that it would get alone.
    pub fn batch(device: &Device, geometry: &Geometry, events: &[&[Cluster]]) -> Result<Self> {
        let clusters = events.iter().map(|event| event.len()).sum();
        if clusters > MAX_CLUSTERS || events.len() > MAX_EVENTS {
            return Err(Error::BatchTooLarge { events: events.len(), clusters });
        }
        for (event, clusters) in events.iter().enumerate() {
            check_event(clusters, geometry).map_err(|(index, fault)| Error::Cluster {
                event,
                index,
                fault,
            })?;
        }

        let rows = geometry.rows().len();
        let with_rows = || {
            events.iter().enumerate().flat_map(|(event, clusters)| {
                let sectors_before = event * Geometry::SECTORS;
                clusters
                    .iter()
                    .map(move |c| ((sectors_before + c.sector as usize) * rows + c.row as usize, c))
            })
        };
        let mut next = vec![0u32; events.len() * Geometry::SECTORS * rows + 1];
        with_rows().for_each(|(row, _)| next[row + 1] += 1);
        (1..next.len()).for_each(|row| next[row] += next[row - 1]);

        let mut row_starts = device.pinned(next.len())?;
        row_starts.write()?.copy_from_slice(&next);
        let mut positions = device.pinned(clusters)?;
        let mut places = positions.write()?;
        for (row, &Cluster { x, y, z, hit_id, .. }) in with_rows() {
            places[next[row] as usize] = RawCluster { x, y, z, hit_id };
            next[row] += 1;
        }
        drop(places);
        Ok(Self { geometry: geometry.clone(), events: events.len(), positions, row_starts })
    }

    /// The number of clusters, in all events.
    pub fn len(&self) -> usize {
        self.positions.len()
    }

    /// Whether there are no clusters.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The number of events.
    pub fn events(&self) -> usize {
        self.events
    }

    pub(crate) fn geometry(&self) -> &Geometry {
        &self.geometry
    }

    /// The number of rows, in all sectors and events.
    pub(crate) fn rows(&self) -> usize {
        self.row_starts.len() - 1
    }

    pub(crate) fn positions(&self) -> View<'_, RawCluster> {
        self.positions.view()
    }

    pub(crate) fn row_starts(&self) -> View<'_, u32> {
        self.row_starts.view()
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
