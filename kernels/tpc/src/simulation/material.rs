//! What a particle passes through, and the scattering and energy loss that it suffers there.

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

/// One centimetre of the neon mixture.
pub(super) const GAS_PER_CM: Slab = Slab { radiation_lengths: 1.0 / 28_811.7, grams_per_cm2: 1.025e-3 };

/// A thin cylinder round the beam line.
pub(super) struct Layer {
    pub radius_cm: f64,
    pub slab: Slab,
}

/// The beam pipe with the inner silicon, the outer silicon, and the inner field cage.
pub(super) const LAYERS: [Layer; 3] = [
    Layer { radius_cm: 3.0, slab: Slab { radiation_lengths: 0.013, grams_per_cm2: 0.35 } },
    Layer { radius_cm: 32.0, slab: Slab { radiation_lengths: 0.038, grams_per_cm2: 0.9 } },
    Layer { radius_cm: 79.0, slab: Slab { radiation_lengths: 0.014, grams_per_cm2: 0.5 } },
];

impl Slab {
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
        let loss = stopping_power(momentum / mass) * self.grams_per_cm2;
        let energy = (momentum * momentum + mass * mass).sqrt() - loss;
        (energy > mass).then(|| (energy * energy - mass * mass).sqrt())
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
        let slab = LAYERS[1].slab;
        assert_eq!(slab.momentum_after(0.1, 0.938), None);
        assert!((0.99..1.0).contains(&slab.momentum_after(1.0, 0.938).unwrap()));
    }
}
