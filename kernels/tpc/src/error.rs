//! What can go wrong.

/// The result of a call into the tracker.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why the tracker could not do what was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No geometry has this name.
    #[error("there is no geometry \"{0}\": use run3, run2, star or sphenix")]
    UnknownGeometry(String),
    /// A geometry could not be read from TOML.
    #[error("{0}")]
    GeometryText(String),
    /// A cluster of the input is not valid.
    #[error("cluster {index}: {fault}")]
    #[non_exhaustive]
    Cluster {
        /// The cluster's position in the event's input.
        index: usize,
        /// What is wrong with it.
        fault: ClusterFault,
    },
    /// An event or a batch has more clusters or tracklets than can be numbered.
    #[error("there are {count} {what}, but at most {limit} can be reconstructed together")]
    #[non_exhaustive]
    TooLarge {
        /// `clusters`, `tracklets` or `events`.
        what: &'static str,
        /// How many there are, or are expected.
        count: usize,
        /// How many there may be.
        limit: usize,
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
    /// Settings could not be read from TOML.
    #[error("{0}")]
    SettingsText(String),
    /// A calibration cannot be read, or does not suit the geometry.
    #[error("{0}")]
    Calibration(String),
    /// So many clusters lie together that searching among them would take too long.
    #[error(
        "row {row} of sector {sector} has more than {limit} clusters at almost the same z: \
         check the input, or raise max_clusters_per_bin"
    )]
    #[non_exhaustive]
    TooCrowded {
        /// The sector.
        sector: usize,
        /// The row.
        row: usize,
        /// The setting that was passed.
        limit: u32,
    },
    /// There is no pinned memory for the clusters.
    #[error(transparent)]
    Device(#[from] isokern::Error),
}

/// A runner gives these as [`isokern_chain::Error::Refused`].
impl From<Error> for isokern_chain::Error {
    fn from(error: Error) -> Self {
        if let Error::Device(error) = error { error.into() } else { Self::refused(error) }
    }
}

/// What is wrong with one cluster.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ClusterFault {
    /// The sector number is too large.
    #[error("there is no sector {sector}: sectors run from 0 to {last}")]
    #[non_exhaustive]
    NoSuchSector {
        /// The cluster's sector.
        sector: u32,
        /// The geometry's last.
        last: usize,
    },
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
    /// The time is not a number.
    #[error("time is {0}, but it must be finite")]
    BadTime(f64),
    /// The cluster comes too long after the frame's first for its position to be precise.
    #[error(
        "time is {time} µs after that of the first cluster, but a frame lasts at most {limit} µs: check the unit, or cut the frame"
    )]
    #[non_exhaustive]
    TooLate {
        /// After the first cluster, in µs.
        time: f64,
        /// The most that the geometry's drift velocity allows.
        limit: f64,
    },
    /// Some clusters have a time, and others a z.
    #[error("either all clusters of an event have a time, or none has")]
    MixedReadout,
    /// The charge is negative or not finite.
    #[error("charge is {0}, but it must be finite and not negative")]
    BadCharge(f32),
    /// An earlier cluster of the same event has this `hit_id`.
    #[error("hit_id {0} is used twice")]
    DuplicateId(u32),
}
