//! How well the tracks match an event's truth or reference tracks.

use std::path::Path;

use anyhow::{Context, Result};
use isokern_tpc::Geometry;
use isokern_tpc::quality::{Figures, Lengths, score_real, score_simulated};

use super::plot::{Axis, Bin, Card, Content, Section, Series, grouped};
use crate::input::scoring::{has_reference, read_found, read_reference, read_truth};
use crate::input::{find_table, read_columns};

const EDGES_GEV: [f64; 16] =
    [0.08, 0.12, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.7, 1.0, 1.4, 2.0, 3.0, 5.0, 8.0, 20.0];
const PT: Axis = Axis::log("true pT (GeV)", [EDGES_GEV[0] as f32, EDGES_GEV[15] as f32]);

/// With fewer particles, the 95th percentile is just the worst of them.
const MIN_FOR_TAIL: usize = 20;

/// `notes` is told if the truth does not have as many `clusters` as the event.
pub fn section(
    event: &Path,
    output: &Path,
    clusters: usize,
    geometry: &Geometry,
    notes: &mut Vec<String>,
) -> Result<Section> {
    let (mut section, found) = (Section::new("Quality"), read_found(output, geometry)?);
    let lengths = Lengths::of(geometry);
    if has_reference(event) {
        section
            .notes
            .push("These compare with reference tracks. Plots against pT need a simulation's truth.".into());
        section.cards.push(table(
            &score_real([(&read_reference(event)?, &found)]),
            "reference track",
            60,
            lengths,
        ));
        return Ok(section);
    }
    let path = find_table(event, "truth").with_context(|| {
        let wanted = "a folder with truth.csv and particles.csv, as `simulate` writes";
        format!("--truth takes {wanted}, but {} is not one", event.display())
    })?;
    // Ids count from 0 in most events, so those of a larger one include all of this one's.
    let [hit_ids] = read_columns(&path, ["hit_id"])?;
    if hit_ids.len() != clusters {
        let (name, theirs) = (path.display(), hit_ids.len());
        notes.push(format!("{name} may be another event's truth: it has {theirs} clusters, not {clusters}."));
    }
    let truth = read_truth(event)?;
    let mismatch = || format!("{} was not reconstructed from {}", output.display(), event.display());
    let by_pt = truth.score_by_pt(&found, &EDGES_GEV).with_context(mismatch)?;
    section.cards.push(efficiency(&by_pt, lengths.target));
    section.cards.extend(resolution(&by_pt));
    section.cards.push(table(&score_simulated(&truth, &found)?, "primary particle", 90, lengths));
    Ok(section)
}

/// A figure in percent, in each bin that has it.
fn bins(
    by_pt: &[Figures],
    figure: fn(&Figures) -> Option<f64>,
    interval: fn(f64, usize) -> Option<[f64; 2]>,
) -> Vec<Bin> {
    let bin = |(figures, edges): (&Figures, &[f64; 2])| {
        let share = figure(figures)?;
        let interval = interval(share, figures.findable).map(|ends| ends.map(|end| 100.0 * end));
        Some(Bin { x: edges.map(|edge| edge as f32), value: 100.0 * share, interval })
    };
    by_pt.iter().zip(EDGES_GEV.array_windows()).filter_map(bin).collect()
}

fn efficiency(by_pt: &[Figures], clusters: usize) -> Card {
    let bins = bins(by_pt, |figures| figures.efficiency, |share, trials| Some(wilson(share, trials)));
    let lowest =
        bins.iter().filter_map(|bin| bin.interval).fold(90.0, |lowest, [low, _]| (low as f32).min(lowest));
    let floor = 10.0 * (lowest / 10.0).floor().max(0.0);
    let y = Axis::linear("efficiency (%)", [floor, 100.0 + 0.03 * (100.0 - floor)]);
    let caption = &format!(
        "Primaries with {clusters} clusters and |η| < 0.9, of which one pure track holds half; below 0.2 GeV many curl into several. Bars are 68% intervals."
    );
    Card::new(
        "Efficiency against pT",
        caption,
        Content::Points { x: PT, y, series: vec![Series { name: "efficiency", bins }] },
    )
}

/// There is none without a field.
fn resolution(by_pt: &[Figures]) -> Option<Card> {
    let series = vec![
        Series { name: "68th percentile", bins: bins(by_pt, |figures| figures.pt_resolution, |_, _| None) },
        Series {
            name: "95th percentile",
            bins: bins(
                by_pt,
                |figures| figures.pt_tail.filter(|_| figures.findable >= MIN_FOR_TAIL),
                |_, _| None,
            ),
        },
    ];
    let worst = series.iter().flat_map(|series| &series.bins).map(|bin| bin.value as f32).reduce(f32::max)?;
    let y = Axis::linear("relative error of q/pT (%)", [0.0, 1.1 * worst.max(1.0)]);
    let caption = "The error that this share of the found primaries stays below.";
    Some(Card::new("Resolution against pT", caption, Content::Points { x: PT, y, series }))
}

fn table(
    figures: &Figures,
    target: &str,
    pure_percent: u32,
    Lengths { target: long, track: short, .. }: Lengths,
) -> Card {
    let shares = figures.named().filter_map(|(name, share)| Some((name, format!("{:.2}%", 100.0 * share?))));
    let values = std::iter::once(("findable", grouped(figures.findable))).chain(shares);
    let rows = values.map(|(name, value)| (name, value, meaning(name))).collect();
    let caption = format!(
        "A target is a {target} with {long} clusters, |η| < 0.9 and pT > 0.2 GeV. A track counts if it has {short} clusters, \
         and is pure if {pure_percent}% of them have one owner. A target is found if a pure track holds half of its clusters."
    );
    Card::new("Figures of isotrack score", caption, Content::Table { rows })
}

fn meaning(figure: &str) -> &'static str {
    match figure {
        "findable" => "The number of targets",
        "efficiency" => "The share of targets that were found",
        "clone_rate" => "Extra pure tracks for each found target",
        "coverage" => "The mean share of a found target's clusters that are on its best track",
        "purity" => "The mean share of that track's clusters that are the target's",
        "pt_resolution" => "The relative error of q/pT that 68% of found targets stay below",
        "pt_tail" => "The relative error of q/pT that 95% of found targets stay below",
        "efficiency_secondary" => "The efficiency for particles born away from the beam line",
        "efficiency_low_pt" => "The share of primaries from 0.1 to 0.2 GeV that have a pure track",
        "coverage_low_pt" => "The coverage of those slow primaries",
        "fake_rate" => "Impure tracks, over impure tracks plus particles with a pure one",
        "shared" => "The share of assigned clusters that are on more than one track",
        _ => "",
    }
}

/// Wilson's interval of one standard deviation, which stays between 0 and 1.
fn wilson(share: f64, trials: usize) -> [f64; 2] {
    let trials = trials as f64;
    let spread = (trials * share * (1.0 - share) + 0.25).sqrt();
    [-spread, spread].map(|offset| (trials * share + 0.5 + offset) / (trials + 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_figure_is_explained() {
        assert!(Figures::default().named().all(|(name, _)| !meaning(name).is_empty()));
    }

    #[test]
    fn an_interval_has_width_even_if_all_or_none_were_found() {
        assert_eq!([wilson(1.0, 9), wilson(0.0, 9)], [[0.9, 1.0], [0.0, 0.1]]);
        assert!(wilson(0.5, 10_000).iter().all(|end| ((end - 0.5).abs() - 0.005).abs() < 1e-6));
    }
}
