//! Multiple scattering and energy loss in the gas.

use isokern::prelude::*;

use super::{Crossing, TrackState};
use crate::settings::MaterialSettings;

/// Scale of the scattering angle over one radiation length, in GeV.
pub const SCATTERING_GEV: f32 = 0.0136;
/// Bethe's coefficient for a gas with Z/A = 1/2, in GeV cm²/g.
const BETHE: f32 = 0.1535e-3;
const ELECTRON_MASS_GEV: f32 = 0.511e-3;
/// Beyond this βγ the gas's polarisation stops the rise of the energy loss.
const PLATEAU_BETA_GAMMA: f32 = 100.0;
/// Bounds on |q/pT| in 1/GeV, which keep the coefficients finite.
const Q_RANGE: [f32; 2] = [0.01, 50.0];

pub const PION_GEV: f32 = 0.139_57;
pub const KAON_GEV: f32 = 0.493_68;
pub const PROTON_GEV: f32 = 0.938_27;
/// A particle of known mass is taken to have at least this β. Any slower would stop within the gas.
const MIN_KNOWN_BETA: f32 = 0.1;

/// What is known of a track's particle.
#[derive(Clone, Copy, Debug, Data)]
pub struct Hypothesis {
    /// Zero for that of the settings.
    pub mass_gev: f32,
    pub is_inward: bool,
}

#[device]
impl Hypothesis {
    pub const USUAL: Hypothesis = Hypothesis { mass_gev: 0.0, is_inward: false };
}

/// The mean energy loss in GeV cm²/g.
#[device]
pub fn stopping_power(beta2: f32, gas: &MaterialSettings) -> f32 {
    let beta_gamma2 = (beta2 / (1.0 - beta2)).min(PLATEAU_BETA_GAMMA * PLATEAU_BETA_GAMMA);
    BETHE * ((2.0 * ELECTRON_MASS_GEV * beta_gamma2 / gas.excitation_gev).ln() / beta2 - 1.0).max(0.0)
}

/// What one cm of transverse path does to a track. A track loses little of its momentum in the gas,
/// so this is worked out once for a whole pass.
#[derive(Clone, Copy, Debug, Data)]
pub struct Medium {
    /// Variance added to φ.
    phi_variance: f32,
    t_variance: f32,
    q_variance: f32,
    /// Relative growth of |q/pT|, outward.
    slowing: f32,
}

#[device]
impl Medium {
    /// The medium for a track. `scattering_factor` multiplies the scattering angle.
    pub fn new(
        track: &TrackState,
        gas: &MaterialSettings,
        has_field: bool,
        scattering_factor: f32,
        Hypothesis { mass_gev, is_inward }: Hypothesis,
    ) -> Medium {
        let (mass, min_beta) =
            if mass_gev > 0.0 { (mass_gev, MIN_KNOWN_BETA) } else { (gas.mass_gev, gas.min_beta) };
        let q =
            if has_field { track.q.abs().clamp(Q_RANGE[0], Q_RANGE[1]) } else { 1.0 / gas.no_field_pt_gev };
        let secant2 = 1.0 + track.t * track.t;
        let length = secant2.sqrt();
        let p2 = secant2 / (q * q);
        let beta2 = (p2 / (p2 + mass * mass)).max(min_beta * min_beta);

        let angle = SCATTERING_GEV * scattering_factor;
        let angle2 = angle * angle * length / (beta2 * p2 * gas.radiation_length_cm);

        let energy_loss = gas.density_g_per_cm3 * length * stopping_power(beta2, gas);
        Medium {
            phi_variance: angle2 * secant2,
            t_variance: angle2 * secant2 * secant2,
            q_variance: angle2 * track.t * track.t * q * q,
            slowing: if is_inward { -energy_loss } else { energy_loss } / (beta2 * p2).sqrt(),
        }
    }

    /// Applies the gas along the step that ended in `crossing`.
    pub fn apply(&self, track: &mut TrackState, crossing: &Crossing) {
        // One step changes q by too little to matter to its covariance.
        let path = crossing.path.abs();
        track.q *= self.slowing.mul_add(crossing.path, 1.0);
        track.qq = self.q_variance.mul_add(path, track.qq);
        track.ss = (self.phi_variance * path).mul_add(crossing.cos_phi * crossing.cos_phi, track.ss);
        track.tt = self.t_variance.mul_add(path, track.tt);
    }
}
