//! What a particle passes through, and the scattering and energy loss that it suffers there.

use crate::geometry::{Gas, Layer};

const ELECTRON_MASS_GEV: f64 = super::Species::Electron.mass();
/// K/2 · Z/A of the Bethe formula, for light elements, in GeV·cm²/g.
const BETHE_FACTOR: f64 = 0.1535e-3;
const EXCITATION_GEV: f64 = 140e-9;
/// The density effect halts the relativistic rise at about this βγ.
const PLATEAU_BETA_GAMMA: f64 = 60.0;
const SCATTERING_GEV: f64 = 0.0136;

/// An amount of matter.
#[derive(Clone, Copy, Debug)]
pub(super) struct Slab {
    pub radiation_lengths: f64,
    pub grams_per_cm2: f64,
}

impl Slab {
    pub fn of_layer(&Layer { radiation_lengths, grams_per_cm2, .. }: &Layer) -> Self {
        Self { radiation_lengths, grams_per_cm2 }
    }

    /// One centimetre of it.
    pub fn of_gas(gas: Gas) -> Self {
        Self {
            radiation_lengths: 1.0 / f64::from(gas.radiation_length_cm),
            grams_per_cm2: gas.density_g_per_cm3.into(),
        }
    }

    pub fn times(self, factor: f64) -> Self {
        Self {
            radiation_lengths: self.radiation_lengths * factor,
            grams_per_cm2: self.grams_per_cm2 * factor,
        }
    }

    /// The standard deviation of the deflection in one plane, in radians.
    ///
    /// Highland's logarithm is left out, so that thin slabs add up to a thick one.
    pub fn scattering_angle(self, momentum: f64, mass: f64) -> f64 {
        SCATTERING_GEV * (momentum * momentum + mass * mass).sqrt() / (momentum * momentum)
            * self.radiation_lengths.sqrt()
    }

    /// The momentum after the mean energy loss; `None` if the particle stops.
    pub fn momentum_after(self, momentum: f64, mass: f64) -> Option<f64> {
        let after = |share: f64, at_momentum: f64| {
            let loss = share * stopping_power(at_momentum / mass) * self.grams_per_cm2;
            let energy = (momentum * momentum + mass * mass).sqrt() - loss;
            (energy > mass).then(|| (energy * energy - mass * mass).sqrt())
        };
        after(1.0, after(0.5, momentum)?)
    }
}

/// The mean energy loss in GeV·cm²/g.
pub(super) fn stopping_power(beta_gamma: f64) -> f64 {
    let squared = beta_gamma * beta_gamma;
    let beta_squared = squared / (1.0 + squared);
    let saturated = squared / (1.0 + squared / PLATEAU_BETA_GAMMA.powi(2));
    let logarithm = (2.0 * ELECTRON_MASS_GEV * saturated / EXCITATION_GEV).ln();
    // The formula turns negative for a particle that is all but at rest.
    BETHE_FACTOR / beta_squared * (logarithm - beta_squared).max(1.0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ionisation_has_its_minimum_near_beta_gamma_three() {
        let minimum = stopping_power(3.2);
        assert!((1.6e-3..1.9e-3).contains(&minimum), "{minimum}");
        assert!(stopping_power(1.0) > 1.3 * minimum);
        assert!((1.2..1.6).contains(&(stopping_power(1e4) / minimum)));
    }

    #[test]
    fn a_slow_proton_stops_in_the_silicon() {
        let slab = Slab { radiation_lengths: 0.038, grams_per_cm2: 0.9 };
        assert_eq!(slab.momentum_after(0.1, 0.938), None);
        assert!((0.99..1.0).contains(&slab.momentum_after(1.0, 0.938).unwrap()));
    }
}
