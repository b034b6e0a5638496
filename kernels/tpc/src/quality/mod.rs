//! Scores found tracks against a simulation's truth, or against another program's tracks.
//!
//! [`Lengths`] says which tracks count, and [`Figures`] defines each figure.

mod figures;
mod matching;
mod real;
mod simulated;

pub use figures::Figures;
pub use matching::Found;
pub use real::{Reference, score_real};
pub use simulated::{Truth, UnknownCluster, score_simulated};

/// How many clusters are enough.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lengths {
    /// For a particle or reference track to be findable.
    pub target: usize,
    /// For a track to count.
    pub track: usize,
}

impl Lengths {
    /// 70 and 30, or the same shares of the rows where there are fewer than 152.
    pub fn of(geometry: &crate::Geometry) -> Self {
        let share = |usual: usize| (usual * geometry.rows().len()).div_ceil(152).min(usual);
        Self { target: share(70), track: share(30) }
    }
}

impl Default for Lengths {
    fn default() -> Self {
        Self::of(&crate::Geometry::run3())
    }
}

/// Beyond this pseudorapidity a track from the vertex leaves through the end plate.
const MAX_FINDABLE_ETA: f64 = 0.9;
/// The main figures cover transverse momenta above this.
const MIN_PT_GEV: f64 = 0.2;
