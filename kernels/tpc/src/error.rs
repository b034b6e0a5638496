//! What can go wrong.

/// The result of a call into the tracker.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the tracker could not do what was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No geometry has this name.
    #[error("there is no geometry \"{0}\": use run2 or run3")]
    UnknownGeometry(String),
    /// A cluster of the input is not valid.
    #[error("cluster {index} of event {event}: {fault}")]
    #[non_exhaustive]
    Cluster {
        /// The event's position in the batch; 0 for a single event.
        event: usize,
        /// The cluster's position in the event's input.
        index: usize,
        /// What is wrong with it.
        fault: ClusterFault,
    },
    /// A batch has more events or clusters than can be numbered.
    #[error("a batch of {events} events and {clusters} clusters is too large: the limits are 2^16 and 2^30")]
    #[non_exhaustive]
    BatchTooLarge {
        /// The number of events.
        events: usize,
        /// The number of clusters.
        clusters: usize,
    },
    /// The clusters were prepared for one geometry, and the tracker for another.
    #[error("the clusters are for geometry {clusters}, but the tracker is for {tracker}")]
    #[non_exhaustive]
    GeometryMismatch {
        /// The name of the clusters' geometry.
        clusters: String,
        /// The name of the tracker's.
        tracker: String,
    },
    /// The field or a setting is out of range.
    #[error("{name} is {value}, but it must be from {min} to {max}")]
    #[non_exhaustive]
    Setting {
        /// Which one.
        name: &'static str,
        /// Its value.
        value: f32,
        /// The least value allowed.
        min: f32,
        /// The greatest value allowed.
        max: f32,
    },
    /// So many clusters lie together that searching among them would take too long.
    #[error(
        "row {row} of sector {sector} in event {event} has more than {limit} clusters at almost the same z: \
         check the input, or raise max_clusters_per_bin"
    )]
    #[non_exhaustive]
    TooCrowded {
        /// The event's position in the batch.
        event: usize,
        /// The sector.
        sector: usize,
        /// The row.
        row: usize,
        /// The setting that was passed.
        limit: u32,
    },
    /// The device failed, or has too little memory.
    #[error(transparent)]
    Device(#[from] isokern::Error),
}

/// What is wrong with one cluster.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ClusterFault {
    /// The sector number is too large.
    #[error("there is no sector {0}: sectors run from 0 to 35")]
    NoSuchSector(u32),
    /// The row number is too large.
    #[error("there is no row {row}: this geometry has {rows} rows, counted from 0")]
    #[non_exhaustive]
    NoSuchRow {
        /// The cluster's row.
        row: u32,
        /// The number of rows in the geometry.
        rows: usize,
    },
    /// A coordinate is not a number, or lies far outside the cluster's row.
    #[error(
        "{axis} is {value}, but in this row it must be from {min:.1} to {max:.1} cm: \
         check the geometry, and that positions are in the sector's frame"
    )]
    #[non_exhaustive]
    OutOfRange {
        /// `x`, `y` or `z`.
        axis: &'static str,
        /// The coordinate, in cm.
        value: f32,
        /// The least value allowed.
        min: f32,
        /// The greatest value allowed.
        max: f32,
    },
    /// The charge is negative or not finite.
    #[error("charge is {0}, but it must be finite and not negative")]
    BadCharge(f32),
    /// An earlier cluster of the same event has this `hit_id`.
    #[error("hit_id {0} is used twice")]
    DuplicateId(u32),
}
