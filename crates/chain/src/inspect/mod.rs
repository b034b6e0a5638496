//! Seeing inside a run.

mod dump;
mod nvtx;
mod occupancy;
mod profile;
mod table;
mod trace;

pub use dump::{Difference, Dump};
pub(crate) use nvtx::NvtxRange;
pub use profile::Profile;
pub(crate) use profile::{Clock, Work};
pub use table::Table;
