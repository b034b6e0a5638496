//! Whether the sign of z agrees with the side of the chamber that each cluster's sector reads out.

use isokern_tpc::{Cluster, Geometry};
use rayon::prelude::*;

/// Fewer clusters than this may be those of one stray track.
const MIN_EVIDENCE: usize = 30;
/// In real events, up to a tenth of a side's clusters lie across the electrode, and none much further than this.
const MAX_ACROSS_CM: f32 = 40.0;
/// A side is wrong if this share of its clusters is across the electrode, and their mean is this far across.
const WRONG_SHARE: f64 = 0.75;
const WRONG_MEAN_CM: f64 = 15.0;
/// If the other side has no cluster, this share far across the electrode means that the sectors do not tell the sides.
const FOLDED_SHARE: f64 = 0.15;
/// Any collision with this many clusters has some on both sides.
const MIN_FOR_BOTH_SIDES: usize = 1000;
/// Between the inner and the outer chambers.
const MIDDLE_CM: f32 = 135.0;

const RULE: &str = "z must be measured from the central electrode, and be positive in sectors 0 to 17 and negative in 18 to 35";

#[derive(Clone, Copy, Default)]
struct Side {
    clusters: usize,
    across: usize,
    far_across: usize,
    /// The sum of the distances from the electrode into this side.
    heights_cm: f64,
}

impl Side {
    fn and(self, other: Self) -> Self {
        Self {
            clusters: self.clusters + other.clusters,
            across: self.across + other.across,
            far_across: self.far_across + other.far_across,
            heights_cm: self.heights_cm + other.heights_cm,
        }
    }

    fn is_wrong(&self) -> bool {
        let all = self.clusters as f64;
        self.clusters >= MIN_EVIDENCE
            && self.across as f64 > WRONG_SHARE * all
            && self.heights_cm < -WRONG_MEAN_CM * all
    }

    fn holds_both(&self) -> bool {
        self.far_across >= MIN_EVIDENCE && self.far_across as f64 > FOLDED_SHARE * self.clusters as f64
    }
}

/// Of positive z, and of negative z.
fn sides(runs: &[&[Cluster]]) -> [Side; 2] {
    let of_runs: Vec<_> = runs.par_iter().map(|run| sides_of_run(run)).collect();
    [0, 1].map(|side| of_runs.iter().fold(Side::default(), |sum, of_run| sum.and(of_run[side])))
}

fn sides_of_run(clusters: &[Cluster]) -> [Side; 2] {
    let mut sides = [Side::default(); 2];
    for cluster in clusters {
        let is_negative = cluster.sector as usize >= Geometry::SECTORS / 2;
        let height = if is_negative { -cluster.z } else { cluster.z };
        let side = &mut sides[usize::from(is_negative)];
        side.clusters += 1;
        side.across += usize::from(height < 0.0);
        side.far_across += usize::from(height < -MAX_ACROSS_CM);
        side.heights_cm += f64::from(height);
    }
    sides
}

/// Tracks fan out from the middle of the chamber, so the inner rows have most of their clusters near the electrode.
fn crowds_the_ends<'a>(clusters: impl Iterator<Item = &'a Cluster> + Clone) -> bool {
    let inner = clusters.filter(|it| it.x < MIDDLE_CM);
    let far = inner.clone().filter(|it| it.z.abs() > 0.5 * Geometry::DRIFT_LENGTH_CM);
    2 * far.count() > inner.count()
}

/// Why the z of a triggered event's clusters cannot be right for their sectors.
pub fn contradiction(runs: &[&[Cluster]]) -> Option<String> {
    let [positive, negative] = sides(runs);
    let is_unused = |side: Side| side.clusters < MIN_EVIDENCE;
    let cause = match [positive.is_wrong(), negative.is_wrong()] {
        [true, true] => {
            "z has the wrong sign in all sectors, so it is flipped, or the sectors' sides are swapped"
        }
        [true, false] if is_unused(negative) => {
            "z is negative in sectors 0 to 17, so it is flipped, or the sectors' sides are swapped"
        }
        [true, false] => "z is negative on both sides, so it has lost its sign",
        [false, true] if is_unused(positive) => {
            "z is positive in sectors 18 to 35, so it is flipped, unsigned or a drift distance"
        }
        [false, true] if crowds_the_ends(runs.iter().copied().flatten()) => {
            "z is positive on both sides and mostly large, so it is a drift distance, or else unsigned"
        }
        [false, true] => "z is positive on both sides, so it is unsigned, or else a drift distance",
        _ if negative.clusters == 0 && positive.holds_both() => {
            "z has both signs, but all sectors are below 18, so they do not tell the sides apart"
        }
        _ => return None,
    };
    Some(format!("{cause}: {RULE}"))
}

/// For clusters whose sectors were worked out from z, and so cannot contradict it.
pub fn doubt(runs: &[&[Cluster]]) -> Option<&'static str> {
    let [positive, negative] = sides(runs);
    (positive.clusters >= MIN_FOR_BOTH_SIDES && negative.clusters == 0).then_some(
        "no z is negative: unless the file holds one side alone, z has lost its sign or is a drift distance",
    )
}
