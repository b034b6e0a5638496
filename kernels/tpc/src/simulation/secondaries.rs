//! Charged pairs born away from the collision: weak decays and photon conversions.

use std::array::from_fn;

use super::random::Random;
use super::{Source, Species};
use crate::geometry::Layer;

/// The chance that a photon converts, per radiation length.
const CONVERSIONS_PER_RADIATION_LENGTH: f64 = 7.0 / 9.0;

#[derive(Clone, Copy, Debug)]
pub(super) enum Neutral {
    KShort,
    Lambda,
    Photon,
}

/// A decay into `heavy` and a pion of the opposite charge.
struct Decay {
    heavy: Species,
    branching_ratio: f64,
    c_tau_cm: f64,
}

impl Neutral {
    pub const fn mass(self) -> f64 {
        match self {
            Self::KShort => 0.497_61,
            Self::Lambda => 1.115_68,
            Self::Photon => 0.0,
        }
    }

    /// The charged pair, if any, that this particle turns into after leaving `origin` on the beam line.
    pub fn daughters(
        self,
        origin: [f64; 3],
        momentum: [f64; 3],
        layers: &[Layer],
        random: &mut Random,
    ) -> Option<[Source; 2]> {
        let decay = match self {
            Self::KShort => Decay { heavy: Species::Pion, branching_ratio: 0.692, c_tau_cm: 2.684 },
            Self::Lambda => Decay { heavy: Species::Proton, branching_ratio: 0.641, c_tau_cm: 7.85 },
            Self::Photon => return convert(origin, momentum, layers, random),
        };
        random.chance(decay.branching_ratio).then(|| decay.pair(self.mass(), origin, momentum, random))
    }
}

impl Decay {
    fn pair(&self, mass: f64, origin: [f64; 3], momentum: [f64; 3], random: &mut Random) -> [Source; 2] {
        let proper_length = random.exponential(self.c_tau_cm);
        let vertex = from_fn(|axis| origin[axis] + proper_length * momentum[axis] / mass);

        let energy_at_rest =
            (mass.powi(2) + self.heavy.mass().powi(2) - Species::Pion.mass().powi(2)) / (2.0 * mass);
        let size_at_rest = (energy_at_rest.powi(2) - self.heavy.mass().powi(2)).sqrt();
        let at_rest = random.direction().map(|component| component * size_at_rest);
        let energy = (mass * mass + dot(momentum, momentum)).sqrt();
        let boost = (dot(momentum, at_rest) / (energy + mass) + energy_at_rest) / mass;
        let heavy: [f64; 3] = from_fn(|axis| at_rest[axis] + boost * momentum[axis]);

        let charge = random.sign();
        [
            secondary(self.heavy, charge, heavy, vertex),
            secondary(Species::Pion, -charge, from_fn(|axis| momentum[axis] - heavy[axis]), vertex),
        ]
    }
}

/// The pair is collinear, and shares the photon's momentum evenly at random.
fn convert(
    origin: [f64; 3],
    momentum: [f64; 3],
    layers: &[Layer],
    random: &mut Random,
) -> Option<[Source; 2]> {
    let pt = momentum[0].hypot(momentum[1]);
    let chance_per_thickness = CONVERSIONS_PER_RADIATION_LENGTH * dot(momentum, momentum).sqrt() / pt;
    let layer = layers.iter().find(|layer| random.chance(chance_per_thickness * layer.radiation_lengths))?;
    let vertex = from_fn(|axis| origin[axis] + layer.radius_cm * momentum[axis] / pt);
    let share = random.between(0.0, 1.0);
    Some([(1, share), (-1, 1.0 - share)].map(|(charge, share)| {
        secondary(Species::Electron, charge, momentum.map(|component| component * share), vertex)
    }))
}

fn secondary(species: Species, charge: i8, momentum: [f64; 3], vertex: [f64; 3]) -> Source {
    Source { species, charge, momentum, vertex, primary: false, collision: 0 }
}

fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decays_conserve_energy_and_charge() {
        let (momentum, mut random) = ([0.7, -1.1, 0.4], Random::new(3));
        for parent in [Neutral::KShort, Neutral::Lambda] {
            let pairs: Vec<_> =
                (0..100).filter_map(|_| parent.daughters([0.0; 3], momentum, &[], &mut random)).collect();
            assert!((50..85).contains(&pairs.len()));
            let energy = |mass: f64, momentum| (mass * mass + dot(momentum, momentum)).sqrt();
            for pair in pairs {
                let sum: f64 =
                    pair.iter().map(|daughter| energy(daughter.species.mass(), daughter.momentum)).sum();
                assert!((sum - energy(parent.mass(), momentum)).abs() < 1e-12);
                assert_eq!(pair[0].charge, -pair[1].charge);
            }
        }
    }

    #[test]
    fn a_few_photons_convert_and_only_in_material() {
        let (geometry, mut random) = (crate::Geometry::run3(), Random::new(3));
        let pairs: Vec<_> = (0..10_000)
            .filter_map(|_| convert([0.0; 3], [0.6, 0.8, 0.0], geometry.layers(), &mut random))
            .collect();
        assert!((300..900).contains(&pairs.len()), "{}", pairs.len());
        for [positron, _] in pairs {
            let radius = positron.vertex[0].hypot(positron.vertex[1]);
            assert!(geometry.layers().iter().any(|layer| (layer.radius_cm - radius).abs() < 1e-9));
        }
    }
}
