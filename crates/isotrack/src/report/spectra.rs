//! The distributions of the tracks' parameters.

use std::f32::consts::TAU;

use isokern_tpc::Geometry;

use super::plot::{Axis, Card, Section};
use super::track::Track;

/// The dE/dx of a track with fewer clusters than this, or than a third of the rows, is too coarse to tell particles apart.
const MIN_DEDX_CLUSTERS: u32 = 50;

pub fn section(tracks: &[Track], geometry: &Geometry) -> Section {
    let rows = geometry.rows().len() as u32;
    let mut section = Section::new("Spectra");
    let pt_where = |wanted: fn(f32) -> bool| -> Vec<f32> {
        tracks.iter().filter(|track| track.q_over_pt.is_some_and(wanted)).filter_map(Track::pt).collect()
    };
    if tracks.iter().any(|track| track.q_over_pt.is_none()) {
        section.notes.push("Without a field, tracks have no momentum to plot.".into());
    } else {
        let sets = [("positive", pt_where(|q| q > 0.0)), ("negative", pt_where(|q| q <= 0.0))];
        let axis = Axis::log("pT (GeV)", [0.03, 20.0]).cut(40);
        section.cards.push(Card::histogram("Transverse momentum", axis, true, &sets));
        match energy_loss(tracks, MIN_DEDX_CLUSTERS.min(rows / 3)) {
            Some(card) => section.cards.push(card),
            None => section
                .notes
                .push("There is no dE/dx to plot: it needs long tracks, and clusters with a charge.".into()),
        }
    }

    let mut add = |title, axis: Axis, is_log, value: fn(&Track) -> f32| {
        section.cards.push(Card::histogram(
            title,
            axis,
            is_log,
            &[("tracks", tracks.iter().map(value).collect())],
        ));
    };
    add("Pseudorapidity", Axis::linear("η", [-2.0, 2.0]).cut(40), false, |track| track.eta);
    add("Azimuth", Axis::linear("φ (rad)", [0.0, TAU]).cut(36), false, |track| track.phi);
    add(
        "Clusters on a track",
        Axis::linear("clusters", [0.0, (rows + 1).next_multiple_of(40) as f32]).cut(40),
        false,
        |track| track.clusters as f32,
    );
    add("Quality of the fit", Axis::linear("χ² / ndf", [0.0, 4.0]).cut(40), true, |track| {
        track.chi2 / track.ndf as f32
    });
    section
}

fn energy_loss(tracks: &[Track], min_clusters: u32) -> Option<Card> {
    let long = tracks.iter().filter(|track| track.clusters >= min_clusters);
    let point =
        |track: &Track| Some([track.pt()? * track.eta.cosh(), track.dedx.filter(|&dedx| dedx > 0.0)?]);
    let mut points: Vec<_> = long.filter_map(point).collect();
    points.sort_by(|a, b| a[1].total_cmp(&b[1]));
    // Charges are not calibrated, so the axis is set by the median, which is near the minimum of ionisation.
    let [_, median] = points.get(points.len() / 2)?;
    let (x, y) = (
        Axis::log("p (GeV)", [0.05, 10.0]),
        Axis::log("dE/dx (ADC counts per cm)", [0.5 * median, 20.0 * median]),
    );
    let caption = format!("Tracks with {min_clusters} clusters or more; from blue for one to red for many.");
    Some(Card::density("dE/dx against momentum", &caption, x.cut(110), y.cut(72), &points))
}
