//! A charged particle at its birth.

/// The kinds of charged particle that are simulated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Species {
    /// An electron or positron.
    Electron,
    /// A charged pion.
    Pion,
    /// A charged kaon.
    Kaon,
    /// A proton or antiproton.
    Proton,
}

impl Species {
    /// The mass in GeV.
    pub const fn mass(self) -> f64 {
        match self {
            Self::Electron => 0.000_511,
            Self::Pion => 0.139_57,
            Self::Kaon => 0.493_68,
            Self::Proton => 0.938_27,
        }
    }
}

/// A charged particle at its birth, in the global frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Source {
    /// What it is.
    pub species: Species,
    /// +1 or −1.
    pub charge: i8,
    /// Its momentum in GeV.
    pub momentum: [f64; 3],
    /// Where it is born, in cm.
    pub vertex: [f64; 3],
    /// Whether it is born at a collision, rather than in a decay or conversion.
    pub primary: bool,
    /// The collision that it descends from, counted from 0.
    pub collision: u32,
}

impl Source {
    /// A primary from the centre of the detector, with the sign of `charge`, a transverse momentum in
    /// GeV, an azimuth in radians and a pseudorapidity.
    pub fn new(species: Species, charge: i8, pt: f64, phi: f64, eta: f64) -> Self {
        Self {
            species,
            charge: if charge < 0 { -1 } else { 1 },
            momentum: [pt * phi.cos(), pt * phi.sin(), pt * eta.sinh()],
            vertex: [0.0; 3],
            primary: true,
            collision: 0,
        }
    }

    /// The same particle, born at `vertex`.
    #[must_use]
    pub fn born_at(self, vertex: [f64; 3]) -> Self {
        Self { vertex, ..self }
    }

    /// The Particle Data Group's code for the species and charge.
    pub fn pdg(&self) -> i32 {
        let code_if_positive = match self.species {
            Species::Electron => -11,
            Species::Pion => 211,
            Species::Kaon => 321,
            Species::Proton => 2212,
        };
        code_if_positive * i32::from(self.charge)
    }
}
