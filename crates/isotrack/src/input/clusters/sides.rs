//! Whether the sign of z agrees with the side of the chamber that each cluster's sector reads out.

use isokern_tpc::{Cluster, Geometry};

/// Fewer clusters than this may be those of one stray track.
const MIN_EVIDENCE: usize = 30;
/// In real events, up to a tenth of a side's clusters lie across the electrode, and none by much over this share of a drift.
const MAX_ACROSS: f32 = 0.16;
/// A side is wrong if this share of its clusters is across the electrode, and their mean is by this share of a drift.
const WRONG_SHARE: f64 = 0.75;
const WRONG_MEAN: f64 = 0.06;
/// If the other side has no cluster, this share far across the electrode means that the sectors do not tell the sides.
const FOLDED_SHARE: f64 = 0.15;
/// Any collision with this many clusters has some on both sides.
const MIN_FOR_BOTH_SIDES: usize = 1000;

#[derive(Clone, Copy, Default)]
struct Side {
    clusters: usize,
    across: usize,
    far_across: usize,
    /// The sum of the distances from the electrode into this side, in drift lengths.
    heights: f64,
}

impl Side {
    fn and(self, other: Self) -> Self {
        Self {
            clusters: self.clusters + other.clusters,
            across: self.across + other.across,
            far_across: self.far_across + other.far_across,
            heights: self.heights + other.heights,
        }
    }

    fn is_wrong(&self) -> bool {
        let all = self.clusters as f64;
        self.clusters >= MIN_EVIDENCE
            && self.across as f64 > WRONG_SHARE * all
            && self.heights < -WRONG_MEAN * all
    }

    fn holds_both(&self) -> bool {
        self.far_across >= MIN_EVIDENCE && self.far_across as f64 > FOLDED_SHARE * self.clusters as f64
    }
}

/// Of positive z, and of negative z.
#[derive(Clone, Copy, Default)]
pub struct Sides([Side; 2]);

impl Sides {
    pub fn and(self, other: Self) -> Self {
        Self([0, 1].map(|side| self.0[side].and(other.0[side])))
    }

    pub fn add(&mut self, cluster: &Cluster, geometry: &Geometry) {
        let is_negative = geometry.side(cluster.sector) < 0.0;
        let height = geometry.side(cluster.sector) * cluster.z / geometry.drift_length_cm();
        let side = &mut self.0[usize::from(is_negative)];
        side.clusters += 1;
        side.across += usize::from(height < 0.0);
        side.far_across += usize::from(height < -MAX_ACROSS);
        side.heights += f64::from(height);
    }
}

/// Tracks fan out from the middle of the chamber, so the inner rows have most of their clusters near the electrode.
fn crowds_the_ends<'a>(clusters: impl Iterator<Item = &'a Cluster> + Clone, geometry: &Geometry) -> bool {
    let inner = clusters.filter(|it| it.x < geometry.rows()[2 * geometry.rows().len() / 5].x);
    let far = inner.clone().filter(|it| it.z.abs() > 0.5 * geometry.drift_length_cm());
    2 * far.count() > inner.count()
}

/// Why the z of a triggered event's clusters cannot be right for their sectors.
pub fn contradiction<'a>(
    Sides([positive, negative]): Sides,
    clusters: impl Iterator<Item = &'a Cluster> + Clone,
    geometry: &Geometry,
) -> Option<String> {
    let is_unused = |side: Side| side.clusters < MIN_EVIDENCE;
    let half = geometry.sectors_per_side();
    let [first, second] = [0, half].map(|from| format!("{from} to {}", from + half - 1));
    let cause = match [positive.is_wrong(), negative.is_wrong()] {
        [true, true] => {
            "z has the wrong sign in all sectors, so it is flipped, or the sectors' sides are swapped"
        }
        [true, false] if is_unused(negative) => {
            &format!("z is negative in sectors {first}, so it is flipped, or the sectors' sides are swapped")
        }
        [true, false] => "z is negative on both sides, so it has lost its sign",
        [false, true] if is_unused(positive) => {
            &format!("z is positive in sectors {second}, so it is flipped, unsigned or a drift distance")
        }
        [false, true] if crowds_the_ends(clusters, geometry) => {
            "z is positive on both sides and mostly large, so it is a drift distance, or else unsigned"
        }
        [false, true] => "z is positive on both sides, so it is unsigned, or else a drift distance",
        _ if negative.clusters == 0 && positive.holds_both() => &format!(
            "z has both signs, but all sectors are below {half}, so they do not tell the sides apart"
        ),
        _ => return None,
    };
    let others = if geometry.has_two_sides() { format!(" and negative in {second}") } else { String::new() };
    Some(format!(
        "{cause}: z must be measured from the central electrode, and be positive in sectors {first}{others}"
    ))
}

/// For clusters whose sectors were worked out from z, and so cannot contradict it.
pub fn doubt(Sides([positive, negative]): Sides, geometry: &Geometry) -> Option<&'static str> {
    (geometry.has_two_sides() && positive.clusters >= MIN_FOR_BOTH_SIDES && negative.clusters == 0).then_some(
        "no z is negative: unless the file holds one side alone, z has lost its sign or is a drift distance",
    )
}
