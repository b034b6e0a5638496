//! Links the two legs of a cosmic ray, which are one line where they are nearest to the beam line.

use std::f64::consts::{PI, TAU};

use super::Analysis;
use super::flight::{D, Flight, PHI, Q, T, Z};

/// The legs' azimuths differ from a half turn by less than this, in radians.
const REACH: f64 = 0.1;
/// Beyond their errors, the five parameters may differ by about this much. The last is a share.
const SLACK: [f64; 5] = [0.2, 0.2, 0.002, 0.002, 0.02];

impl Analysis {
    pub(super) fn link_cosmics(&mut self) {
        let cuts = self.chamber.settings.analysis;
        let is_quiet = self.tracks.len() <= cuts.cosmic_quiet_tracks as usize;
        let is_candidate = |&(index, flight): &(usize, &Flight)| {
            let track = &self.tracks[index];
            !track.is_looper
                && track.pt().is_none_or(|pt| pt > cuts.cosmic_min_pt_gev)
                && (is_quiet || self.misses_beam(flight))
        };
        let mut by_azimuth =
            Vec::from_iter(self.newborn().filter(is_candidate).map(|(index, it)| (it.phi(), index)));
        by_azimuth.sort_by(|a, b| a.0.total_cmp(&b.0));

        // An upper leg leads upward when it is followed outward.
        let mut offers = Vec::new();
        for &(phi, upper) in by_azimuth.iter().take_while(|it| it.0 < PI) {
            let first = by_azimuth.partition_point(|it| it.0 < phi + PI - REACH);
            let across = by_azimuth[first..].iter().take_while(|it| it.0 < phi + PI + REACH);
            offers.extend(across.map(|&(_, lower)| (self.cosmic_chi2(upper, lower), upper, lower)));
        }
        offers.retain(|offer| offer.0 < cuts.cosmic_max_chi2.into());
        offers.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (_, upper, lower) in offers {
            if !self.tracks[upper].is_cosmic && !self.tracks[lower].is_cosmic {
                self.tracks[upper].turn_round();
                self.tracks[upper].is_cosmic = true;
                self.nearest[upper] = self.chamber.to_beam_line(&self.tracks[upper]);
                let lower = &mut self.tracks[lower];
                (lower.is_cosmic, lower.first_leg, lower.leg) = (true, upper as u32, 1);
            }
        }
    }

    fn misses_beam(&self, flight: &Flight) -> bool {
        flight.offset_from([0.0; 2])[1].abs() > self.chamber.settings.analysis.cosmic_min_cm.into()
    }

    fn cosmic_chi2(&self, upper: usize, lower: usize) -> f64 {
        let [Some(a), Some(b)] = [upper, lower].map(|index| self.nearest[index].as_ref()) else {
            return f64::MAX;
        };
        let lag = self.delay(upper) - self.delay(lower);
        if lag.abs() > self.chamber.geometry.drift_length_cm().into() {
            return f64::MAX;
        }
        let mut gaps = [0.0; 5];
        gaps[D] = a.offset_from([0.0; 2])[1] + b.offset_from([0.0; 2])[1];
        gaps[Z] = a.position[2] - b.position[2] - self.side(lower) * lag;
        gaps[PHI] = (a.phi() - b.phi()).rem_euclid(TAU) - PI;
        (gaps[T], gaps[Q]) = (a.t + b.t, a.q + b.q);
        // A ray comes at any time, which moves legs on different sides of the electrode apart.
        let [own, other] = [upper, lower].map(|index| self.chamber.geometry.side(self.tracks[index].sector));
        if own != other && self.misses_beam(a) {
            gaps[Z] = 0.0;
        }
        let slack = |i: usize| if i == Q { SLACK[Q] * a.q } else { SLACK[i] };
        let chi2 =
            |i: usize| gaps[i] * gaps[i] / (a.covariance[i][i] + b.covariance[i][i] + slack(i) * slack(i));
        (D..5).filter(|&i| gaps[i] != 0.0).map(chi2).sum()
    }
}
