//! The figures of merit, and the arithmetic that simulated and real events share.

use super::matching::BestTrack;

/// The quality of a reconstruction. Shares run from 0 to 1; a figure that cannot be formed is `None`.
///
/// A *target* is a findable primary particle or reference track with a transverse momentum above
/// 0.2 GeV. It is *found* when a pure track holds half of its clusters.
/// [`score_simulated`](super::score_simulated) and [`score_real`](super::score_real) say what
/// findable and pure mean. The last five figures need a simulation's truth.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Figures {
    /// The number of targets.
    pub findable: usize,
    /// The share of targets that were found.
    pub efficiency: Option<f64>,
    /// Extra pure tracks per found target.
    pub clone_rate: Option<f64>,
    /// The mean share of a found target's clusters that are on its best track.
    pub coverage: Option<f64>,
    /// The mean share of that track's clusters that are the target's.
    pub purity: Option<f64>,
    /// The 68th percentile of the relative error of q/pT.
    pub pt_resolution: Option<f64>,
    /// The 95th percentile of that error.
    pub pt_tail: Option<f64>,
    /// The efficiency for particles born away from the beam line.
    pub efficiency_secondary: Option<f64>,
    /// The share of findable primaries from 0.1 to 0.2 GeV that have any pure track.
    pub efficiency_low_pt: Option<f64>,
    /// The coverage of those that have one.
    pub coverage_low_pt: Option<f64>,
    /// Impure tracks, over impure tracks plus particles with a pure one.
    pub fake_rate: Option<f64>,
    /// The share of assigned clusters that are on more than one track.
    pub shared: Option<f64>,
}

/// A particle or reference track that should be found, and what was found of it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Target {
    pub clusters: usize,
    pub q_over_pt: Option<f64>,
    pub best: Option<BestTrack>,
}

impl Target {
    pub fn coverage(&self) -> Option<f64> {
        share(self.best?.common_clusters, self.clusters)
    }

    fn found_track(&self) -> Option<BestTrack> {
        self.best.filter(|best| 2 * best.common_clusters >= self.clusters)
    }

    /// A found track with no momentum counts as infinitely wrong.
    fn momentum_error(&self) -> Option<f64> {
        let (fitted, truth) = (self.found_track()?.q_over_pt, self.q_over_pt?);
        let error = fitted.map(|fitted| (fitted / truth - 1.0).abs());
        Some(error.filter(|error| !error.is_nan()).unwrap_or(f64::INFINITY))
    }
}

impl Figures {
    /// Every figure but `findable`, with the name of its field.
    pub fn named(&self) -> impl Iterator<Item = (&'static str, Option<f64>)> + use<> {
        [
            ("efficiency", self.efficiency),
            ("clone_rate", self.clone_rate),
            ("coverage", self.coverage),
            ("purity", self.purity),
            ("pt_resolution", self.pt_resolution),
            ("pt_tail", self.pt_tail),
            ("efficiency_secondary", self.efficiency_secondary),
            ("efficiency_low_pt", self.efficiency_low_pt),
            ("coverage_low_pt", self.coverage_low_pt),
            ("fake_rate", self.fake_rate),
            ("shared", self.shared),
        ]
        .into_iter()
    }

    pub(super) fn of(targets: &[Target]) -> Self {
        let found = || targets.iter().filter_map(|target| Some((target, target.found_track()?)));
        let mut errors: Vec<f64> = targets.iter().filter_map(Target::momentum_error).collect();
        errors.sort_by(f64::total_cmp);
        Self {
            findable: targets.len(),
            efficiency: share(found().count(), targets.len()),
            clone_rate: mean(found().map(|(_, best)| best.clones as f64)),
            coverage: mean(found().filter_map(|(target, _)| target.coverage())),
            purity: mean(found().filter_map(|(_, best)| share(best.common_clusters, best.clusters))),
            pt_resolution: nearest_quantile(&errors, 0.68),
            pt_tail: nearest_quantile(&errors, 0.95),
            ..Self::default()
        }
    }
}

pub(super) fn share(part: usize, whole: usize) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

pub(super) fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (sum, count) = values.fold((0.0, 0_usize), |(sum, count), value| (sum + value, count + 1));
    (count > 0).then(|| sum / count as f64)
}

fn nearest_quantile(sorted: &[f64], quantile: f64) -> Option<f64> {
    let last = sorted.len().checked_sub(1)?;
    Some(sorted[(last as f64 * quantile).round_ties_even() as usize]).filter(|value| value.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quantile_is_the_nearest_value() {
        let values: Vec<f64> = (0..=10).map(f64::from).collect();
        assert_eq!(nearest_quantile(&values, 0.68), Some(7.0));
        assert_eq!(nearest_quantile(&values, 0.25), Some(2.0));
        assert_eq!(nearest_quantile(&[], 0.68), None);
        assert_eq!(nearest_quantile(&[0.1, f64::INFINITY], 0.68), None);
    }
}
