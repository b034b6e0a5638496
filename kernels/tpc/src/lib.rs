//! Track reconstruction for the ALICE time projection chamber (TPC).
//!
//! Lengths are in cm, fields in kG, momenta in GeV and times in µs.

#![forbid(unsafe_code)]

mod cluster;
mod error;
mod geometry;
pub mod quality;
pub mod simulation;
mod track;

pub use cluster::Cluster;
pub use error::{ClusterFault, Error, Result};
pub use geometry::{Geometry, PadRow};
pub use track::Track;
