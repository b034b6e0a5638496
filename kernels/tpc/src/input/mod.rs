//! Clusters made ready for the device.

mod by_time;
mod checks;
mod column;
mod grouper;
mod room;

use std::sync::OnceLock;

use isokern::Device;

pub(crate) use self::column::Column;
pub use self::grouper::Grouper;
use crate::sector::grid::RawCluster;
use crate::{Cluster, Error, Geometry, Result};

/// Hits and bins are numbered in 32 bits; this leaves room for each.
pub(crate) const MAX_CLUSTERS: usize = 1 << 30;

pub(crate) fn check_count(what: &'static str, count: usize, limit: usize) -> Result<()> {
    if count <= limit { Ok(()) } else { Err(Error::TooLarge { what, count, limit }) }
}

/// In place of a cluster's charge, in an event where others have one.
pub(crate) const NO_CHARGE: f32 = -1.0;

/// The checked clusters of an event or a time frame, grouped by sector and row in host memory, which is page-locked
/// unless they are few.
pub struct Clusters {
    geometry: Geometry,
    /// In a frame, z is what it would be if the collision had come at `start_us`.
    pub(crate) positions: Column<RawCluster>,
    /// `None` if no cluster has one.
    pub(crate) charges: Option<Column<f32>>,
    /// The first cluster of each row of each sector, and then their number.
    pub(crate) row_starts: Vec<u32>,
    /// The most clusters in one of those.
    pub(crate) longest_row: u32,
    /// For a frame, the time of its first cluster.
    pub(crate) start_us: Option<f64>,
    /// For a frame, the time from there to its last cluster.
    pub(crate) length_us: f32,
    by_time: OnceLock<Box<Self>>,
}

impl Clusters {
    /// The clusters may be in any order. `device` pins the memory, but any device can then reconstruct them.
    pub fn new(device: &Device, geometry: &Geometry, clusters: &[Cluster]) -> Result<Self> {
        Grouper::default().group(device, geometry, &[clusters])
    }

    /// The number of clusters.
    pub fn len(&self) -> usize {
        self.row_starts[self.row_starts.len() - 1] as usize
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
