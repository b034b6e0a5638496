//! The parts of the language that can be left out of generated code.

use std::fmt;
use std::str::FromStr;

use fastrand::Rng;

#[derive(Clone, Copy, PartialEq)]
pub enum Feature {
    /// Names that the standard library has too, or that break its conventions.
    Names,
    Modules,
    Traits,
    /// Overloaded operators, also through generics.
    Operators,
    /// Operands that change what their neighbours read.
    Effects,
    /// Closures that share, split, reborrow or outlive what they capture.
    Closures,
    /// References to constant expressions.
    Promotion,
    Discriminants,
    BitFields,
    /// Barriers, collectives and atomics.
    Barriers,
}

const NAMES: [(Feature, &str); 10] = [
    (Feature::Names, "names"),
    (Feature::Modules, "modules"),
    (Feature::Traits, "traits"),
    (Feature::Operators, "operators"),
    (Feature::Effects, "effects"),
    (Feature::Closures, "closures"),
    (Feature::Promotion, "promotion"),
    (Feature::Discriminants, "discriminants"),
    (Feature::BitFields, "bit-fields"),
    (Feature::Barriers, "barriers"),
];

/// A set of features, with a bit for each. As text it is `all`, `none`, or names with commas between them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Features(pub u16);

impl Features {
    /// Every feature.
    pub const ALL: Self = Self((1 << NAMES.len()) - 1);

    pub(crate) fn has(self, feature: Feature) -> bool {
        self.0 >> feature as u16 & 1 == 1
    }

    /// One of these, and each other one by chance. Few at a time lets each show up often enough to meet itself.
    pub(crate) fn some(self, rng: &mut Rng, percent: u32) -> Self {
        let bits: Vec<u16> = (0..NAMES.len()).map(|at| 1 << at).filter(|bit| self.0 & bit != 0).collect();
        let certain = rng.choice(&bits).copied().unwrap_or(0);
        Self(bits.into_iter().filter(|_| rng.u32(..100) < percent).fold(certain, |set, bit| set | bit))
    }
}

impl FromStr for Features {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut set = 0;
        for word in text.split(',') {
            set |= match NAMES.iter().find(|(_, name)| *name == word) {
                Some(&(feature, _)) => 1 << feature as u16,
                None if word == "all" => Self::ALL.0,
                None if word == "none" => 0,
                None => {
                    let names = NAMES.map(|(_, name)| name).join(", ");
                    return Err(format!("there is no feature `{word}`; write all, none, or some of {names}"));
                }
            };
        }
        Ok(Self(set))
    }
}

impl fmt::Display for Features {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> =
            NAMES.iter().filter(|(feature, _)| self.has(*feature)).map(|(_, name)| *name).collect();
        match names.len() {
            0 => f.write_str("none"),
            count if count == NAMES.len() => f.write_str("all"),
            _ => f.write_str(&names.join(",")),
        }
    }
}
