//! Scores found tracks against a simulation's truth, or against another program's tracks.
//!
//! Only tracks with at least 30 clusters count. [`Figures`] defines each figure.

mod figures;
mod matching;
mod real;
mod simulated;

pub use figures::Figures;
pub use matching::Found;
pub use real::{Reference, score_real};
pub use simulated::{Truth, UnknownCluster, score_simulated};

/// A particle or reference track can be found when it has this many clusters.
const MIN_FINDABLE_CLUSTERS: usize = 70;
/// Beyond this pseudorapidity a track from the vertex leaves through the end plate.
const MAX_FINDABLE_ETA: f64 = 0.9;
/// The main figures cover transverse momenta above this.
const MIN_PT_GEV: f64 = 0.2;
