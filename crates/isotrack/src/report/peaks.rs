//! The masses of the V0 candidates.

use std::path::Path;

use anyhow::Result;

use super::plot::{Axis, Card, Section};
use super::summary::Summary;
use crate::input::{find_table, read_columns};

pub fn section(folder: &Path, summary: &Summary) -> Result<Section> {
    let mut section = Section::new("Decays");
    let is_listed = summary.files.keys().any(|name| name.starts_with("v0s."));
    let Some(path) = find_table(folder, "v0s").filter(|_| is_listed) else {
        section.notes.push("For the K⁰s and Λ peaks, give reconstruct --v0s.".into());
        return Ok(section);
    };
    let columns = read_columns(&path, ["mass_k0s", "mass_lambda", "mass_antilambda"])?;
    let [k_short, lambda, anti_lambda] = columns
        .map(|masses| Vec::from_iter(masses.into_iter().map(|it| it as f32).filter(|it| it.is_finite())));
    let within = |masses: Vec<f32>, [low, high]: [f32; 2]| {
        Vec::from_iter(masses.into_iter().filter(|it| (low..high).contains(it)))
    };
    let (pions, proton) = ([0.4, 0.6], [1.08, 1.18]);
    let axis = Axis::linear("mass of π⁺π⁻ (GeV)", pions).cut(50);
    section.cards.push(Card::histogram("K⁰s candidates", axis, false, &[("pairs", within(k_short, pions))]));
    let axis = Axis::linear("mass of pπ (GeV)", proton).cut(50);
    let sets = [("Λ", within(lambda, proton)), ("anti-Λ", within(anti_lambda, proton))];
    section.cards.push(Card::histogram("Λ candidates", axis, false, &sets));
    Ok(section)
}
