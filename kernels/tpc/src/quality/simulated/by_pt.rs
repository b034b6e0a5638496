//! The figures in bins of transverse momentum.

use super::{Figures, Found, MIN_PURITY, Matches, Truth, UnknownCluster};

impl Truth {
    /// Scores the findable primaries between each two neighbouring `edges` of their transverse momentum at birth,
    /// in GeV, as [`score_simulated`](super::score_simulated) does those above 0.2 GeV.
    ///
    /// A bin holds its upper edge, and not its lower one. The last five figures are `None`.
    pub fn score_by_pt(&self, found: &Found, edges: &[f64]) -> Result<Vec<Figures>, UnknownCluster> {
        if let Some(hit_id) = found.assigned_hits().find(|hit| !self.particle_of_hit.contains_key(hit)) {
            return Err(UnknownCluster { hit_id });
        }
        let findable = self.findable(&Matches::new(found, |hit| self.particle_of_hit[&hit], MIN_PURITY));
        let score = |&[low, high]: &[f64; 2]| {
            let within = findable.iter().filter(|(it, _)| it.primary && low < it.pt && it.pt <= high);
            Figures::of(&within.map(|&(_, target)| target).collect::<Vec<_>>())
        };
        Ok(edges.array_windows().map(score).collect())
    }
}
