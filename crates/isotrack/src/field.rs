//! The strength of the magnetic field, as people give it.

use std::str::FromStr;

use anyhow::{Result, anyhow, bail};
use toml::{Table, Value};

/// Far above any solenoid round a TPC; a larger value is probably in gauss.
pub const MAX_KG: f32 = 100.0;
/// ALICE's fields are 2 and 5 kG, so a bare number below this is probably in tesla.
const MIN_BARE_KG: f32 = 1.0;
const KG_PER_TESLA: f64 = 10.0;
/// In lower case, each with its value in kG. One that ends another comes after it.
const UNITS: [(&str, f64); 7] = [
    ("kgauss", 1.0),
    ("kg", 1.0),
    ("gauss", 1e-3),
    ("g", 1e-3),
    ("mt", 1e-3 * KG_PER_TESLA),
    ("tesla", KG_PER_TESLA),
    ("t", KG_PER_TESLA),
];
/// Its key in a file of settings.
const KEY: &str = "bz";

pub const HOW_TO_GIVE: &str =
    "give --bz in kG and with its sign, such as --bz -5 for -0.5 T, or --bz 0 for none";

/// The nominal field along z.
#[derive(Clone, Copy)]
pub struct Bz {
    pub kg: f32,
    /// A value that came with its unit is not doubted.
    pub has_unit: bool,
}

impl FromStr for Bz {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim().to_lowercase().replace('−', "-");
        let unit = UNITS.iter().find_map(|&(unit, kg)| Some((text.strip_suffix(unit)?, kg)));
        let (number, unit_kg) = unit.unwrap_or((&text, 1.0));
        // Adding zero turns -0 into 0.
        let kg = number.trim().parse::<f64>().map(|number| (number * unit_kg) as f32 + 0.0);
        let Some(kg) = kg.ok().filter(|kg| kg.abs() <= MAX_KG) else {
            return Err(format!(
                "it must be from -{MAX_KG} to {MAX_KG} kG, and be written like -5, -5kG or -0.5T"
            ));
        };
        if unit.is_none() && kg != 0.0 && kg.abs() < MIN_BARE_KG {
            return Err(format!(
                "{kg} looks like tesla, but the unit is kG: write {} or {kg}T, or {kg}kG if the field is that weak",
                kg * KG_PER_TESLA as f32
            ));
        }
        Ok(Self { kg, has_unit: unit.is_some() })
    }
}

impl Bz {
    /// Takes the field out of a text of settings, and gives the rest.
    pub fn split_from(settings: &str) -> Result<(Option<Self>, String)> {
        // The tracker's own reader says what is wrong with bad TOML.
        let Ok(mut table) = settings.parse::<Table>() else { return Ok((None, settings.into())) };
        if let Some((name, _)) = table.iter().find(|(_, inner)| inner.get(KEY).is_some()) {
            bail!("{KEY} is under [{name}], but it belongs at the top, above every table");
        }
        let text = match table.remove(KEY) {
            None => return Ok((None, settings.into())),
            Some(Value::String(text)) => text,
            Some(other) => other.to_string(),
        };
        let bz =
            text.parse().map_err(|cause| anyhow!("{KEY}: {cause}; a unit needs quotes, as in \"0.5T\""))?;
        Ok((Some(bz), table.to_string()))
    }

    /// The line of settings that gives a field, or that shows how to.
    pub fn to_toml(bz: Option<Self>) -> String {
        match bz {
            None => format!("# The field in kG has no default:\n# {KEY} = -5\n"),
            Some(Self { kg, has_unit: true }) => format!("{KEY} = \"{kg} kG\"\n"),
            Some(Self { kg, .. }) => format!("{KEY} = {kg:?}\n"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_is_in_kilogauss_unless_it_says_otherwise() {
        let kg = |text: &str| text.parse::<Bz>().map(|bz| bz.kg);
        for text in ["-5", "−5.0", "-5kG", " -5 kg", "-0.5T", "-0.5 Tesla", "-500mT", "-5000G"] {
            assert_eq!(kg(text), Ok(-5.0), "{text}");
        }
        assert_eq!([kg("0"), kg("0.5kG")], [Ok(0.0), Ok(0.5)]);
        assert!(kg("-0.5").unwrap_err().contains("write -5 or -0.5T"));
        assert!(["5000", "NaN", "T", "5 cm", ""].iter().all(|text| kg(text).is_err()));
    }
}
