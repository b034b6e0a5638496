//! Track reconstruction for the ALICE time projection chamber (TPC).
//!
//! The [`Tracker`] is a chain that turns an event's [`Clusters`] into [`Tracks`]; an [`isokern_chain::Runner`] runs it.
//! Lengths are in cm, fields in kG, momenta in GeV and times in µs.

#![forbid(unsafe_code)]

pub mod analysis;
pub mod calibration;
mod chain;
mod cluster;
mod detector;
mod error;
mod fit;
mod frame;
mod geometry;
mod hits;
mod input;
mod jumps;
mod least_squares;
mod looper;
mod merger;
mod model;
mod occupancy;
mod position;
pub mod quality;
mod search;
mod sector;
pub mod settings;
pub mod simulation;
mod track;
mod tracklet;
mod tracks;
mod walk;

pub use chain::Tracker;
pub use cluster::Cluster;
pub use error::{ClusterFault, Error, Result};
pub use geometry::{Geometry, PadRow};
pub use input::{Clusters, Grouper};
pub use settings::Settings;
pub use track::Track;
pub use tracks::{Label, Residual, Role, Tracks};
