//! Mistakes that spoil a whole file: the wrong unit of length, or the wrong geometry.

use isokern_tpc::{Cluster, Geometry};

/// Distortion corrections move a cluster less than this off its row's plane.
const MAX_OFFSET_CM: f32 = 1.5;
/// Units of length, with their number per centimetre.
const UNITS: [(&str, f32); 3] = [("millimetres", 10.0), ("metres", 0.01), ("micrometres", 1e4)];

/// The first cluster that is off its row, and why, if one mistake explains every such cluster.
pub fn diagnose(clusters: &[Cluster], geometry: &Geometry) -> Option<(usize, String)> {
    let first = clusters.iter().position(|cluster| !is_on_row(cluster, geometry, 1.0))?;
    let Cluster { row, x, .. } = clusters[first];
    let all_fit =
        |geometry: &Geometry, per_cm| clusters.iter().all(|cluster| is_on_row(cluster, geometry, per_cm));
    let known = [Geometry::run3(), Geometry::run2()];

    if let Some(other) = known.iter().find(|other| all_fit(other, 1.0)) {
        let (given, other) = (geometry.name(), other.name());
        let cause = format!(
            "geometry {given} has no row {row} at x = {x} cm, but every cluster fits {other}: use --geometry {other}"
        );
        return Some((first, cause));
    }
    let (unit, _) =
        UNITS.iter().find(|&&(_, per_cm)| known.iter().any(|geometry| all_fit(geometry, per_cm)))?;
    Some((first, format!("x is {x} in row {row}, so positions are in {unit}: convert them to centimetres")))
}

fn is_on_row(cluster: &Cluster, geometry: &Geometry, per_cm: f32) -> bool {
    geometry
        .rows()
        .get(cluster.row as usize)
        .is_some_and(|row| (cluster.x / per_cm - row.x).abs() < MAX_OFFSET_CM)
}
