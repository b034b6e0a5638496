//! Draws the particles of a collision from parametrised yields and spectra.

use super::random::Random;
use super::secondaries::Neutral;
use super::{Settings, Source, Species, System};

/// Particles from the vertex miss the pad rows beyond this pseudorapidity.
const MAX_ETA: f64 = 1.8;

const PP_DENSITY: f64 = 7.0;
/// The shape of the negative binomial distribution of pp multiplicities.
const PP_FLUCTUATION_SHAPE: f64 = 1.6;

/// Charged particles per unit of η in Pb–Pb at 5.02 TeV, against centrality in per cent.
const LEAD_DENSITY: [(f64, f64); 11] = [
    (0.0, 2100.0),
    (7.5, 1590.0),
    (15.0, 1180.0),
    (25.0, 790.0),
    (35.0, 510.0),
    (45.0, 320.0),
    (55.0, 183.0),
    (65.0, 96.0),
    (75.0, 45.0),
    (85.0, 17.5),
    (100.0, 5.0),
];

/// dN/dpT ∝ pT·(1 + (mT − m)/(n·T))⁻ⁿ: thermal at low pT, with a power-law tail.
#[derive(Clone, Copy)]
struct Tsallis {
    temperature_gev: f64,
    power: f64,
}

impl Tsallis {
    /// In mT − m the spectrum is a sum of two beta-prime densities, each a ratio of gamma variates.
    fn draw_pt(self, mass: f64, random: &mut Random) -> f64 {
        let scale = self.power * self.temperature_gev;
        let shape = if random.chance(mass / (mass + scale / (self.power - 2.0))) { 1.0 } else { 2.0 };
        let kinetic = scale * random.gamma(shape) / random.gamma(self.power - shape);
        (kinetic * (kinetic + 2.0 * mass)).sqrt()
    }
}

#[derive(Clone, Copy)]
enum Kind {
    Charged(Species),
    Neutral(Neutral),
}

struct Component {
    kind: Kind,
    /// Particles of this kind per charged primary.
    abundance: f64,
    in_pp: Tsallis,
    /// Harder than in pp, the more so for heavy particles, because of radial flow.
    in_lead: Tsallis,
}

const fn component(kind: Kind, abundance: f64, in_pp: (f64, f64), in_lead: (f64, f64)) -> Component {
    Component {
        kind,
        abundance,
        in_pp: Tsallis { temperature_gev: in_pp.0, power: in_pp.1 },
        in_lead: Tsallis { temperature_gev: in_lead.0, power: in_lead.1 },
    }
}

const COMPONENTS: [Component; 6] = [
    component(Kind::Charged(Species::Pion), 0.84, (0.115, 5.7), (0.195, 9.0)),
    component(Kind::Charged(Species::Kaon), 0.115, (0.19, 6.7), (0.30, 13.0)),
    component(Kind::Charged(Species::Proton), 0.045, (0.22, 6.5), (0.52, 25.0)),
    component(Kind::Neutral(Neutral::KShort), 0.058, (0.19, 6.7), (0.30, 13.0)),
    component(Kind::Neutral(Neutral::Lambda), 0.03, (0.24, 6.8), (0.57, 25.0)),
    component(Kind::Neutral(Neutral::Photon), 1.0, (0.06, 5.7), (0.09, 9.0)),
];

/// The mean number of charged primaries per unit of η in one collision.
fn draw_density(system: System, random: &mut Random) -> f64 {
    match system {
        System::ProtonProton => PP_DENSITY * random.gamma(PP_FLUCTUATION_SHAPE) / PP_FLUCTUATION_SHAPE,
        System::LeadLead { centrality_percent } => {
            let centrality = centrality_percent.clamp(0.0, 100.0);
            let above = LEAD_DENSITY.partition_point(|&(edge, _)| edge < centrality).max(1);
            let ((from, more), (to, fewer)) = (LEAD_DENSITY[above - 1], LEAD_DENSITY[above]);
            more * (fewer / more).powf((centrality - from) / (to - from))
        }
    }
}

/// The charged primaries of one collision, and the charged daughters of its neutral particles.
pub(super) fn collide(settings: &Settings, collision: u32, random: &mut Random) -> Vec<Source> {
    let vertex = [0.0, 0.0, random.normal(settings.geometry.collision_spread_cm().into())];
    let primaries = 2.0 * MAX_ETA * draw_density(settings.system, random);
    let mut sources = Vec::new();
    for component in &COMPONENTS {
        let spectrum = match settings.system {
            System::ProtonProton => component.in_pp,
            System::LeadLead { .. } => component.in_lead,
        };
        let (mass, scale) = match component.kind {
            Kind::Charged(species) => (species.mass(), 1.0),
            Kind::Neutral(neutral) => (neutral.mass(), settings.secondaries),
        };
        for _ in 0..random.poisson(primaries * component.abundance * scale) {
            let pt = spectrum.draw_pt(mass, random);
            let (phi, eta) = (random.azimuth(), random.between(-MAX_ETA, MAX_ETA));
            match component.kind {
                Kind::Charged(species) => {
                    sources.push(Source::new(species, random.sign(), pt, phi, eta).born_at(vertex));
                }
                Kind::Neutral(neutral) => {
                    let momentum = [pt * phi.cos(), pt * phi.sin(), pt * eta.sinh()];
                    sources.extend(
                        neutral
                            .daughters(vertex, momentum, settings.geometry.layers(), random)
                            .into_iter()
                            .flatten(),
                    );
                }
            }
        }
    }
    sources.iter_mut().for_each(|source| source.collision = collision);
    sources
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mean_pt(sources: &[Source], species: Species) -> f64 {
        let of_species = || sources.iter().filter(|source| source.primary && source.species == species);
        let sum: f64 = of_species().map(|source| source.momentum[0].hypot(source.momentum[1])).sum();
        sum / of_species().count() as f64
    }

    #[test]
    fn central_lead_collisions_have_the_measured_yield_and_mean_momenta() {
        let settings = Settings::new(System::LeadLead { centrality_percent: 2.5 });
        let sources = collide(&settings, 0, &mut Random::new(1));
        let density = sources.iter().filter(|source| source.primary).count() as f64 / (2.0 * MAX_ETA);
        assert!((1850.0..2000.0).contains(&density), "{density}");
        for (species, measured) in [(Species::Pion, 0.57), (Species::Kaon, 0.92), (Species::Proton, 1.44)] {
            let mean = mean_pt(&sources, species);
            assert!((mean / measured - 1.0).abs() < 0.12, "{species:?}: {mean}");
        }
    }

    #[test]
    fn proton_collisions_are_small_and_softer() {
        let (settings, mut random) = (Settings::new(System::ProtonProton), Random::new(1));
        let sources: Vec<Source> = (0..1000).flat_map(|n| collide(&settings, n, &mut random)).collect();
        let per_collision = sources.iter().filter(|source| source.primary).count() as f64 / 1000.0;
        assert!((23.0..27.5).contains(&per_collision), "{per_collision}");
        assert!((0.43..0.53).contains(&mean_pt(&sources, Species::Pion)));
    }

    #[test]
    fn multiplicity_falls_with_centrality_over_its_whole_range() {
        let density = |percent: i32| {
            draw_density(System::LeadLead { centrality_percent: percent.into() }, &mut Random::new(0))
        };
        assert!((0..100).all(|percent| density(percent) > density(percent + 1)));
        assert_eq!((density(-5), density(200)), (density(0), density(100)));
    }
}
