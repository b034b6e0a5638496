//! Mistakes that spoil a whole file: the wrong unit of length, the wrong geometry or the wrong frame.

use std::f32::consts::TAU;
use std::ops::Range;

use isokern_tpc::{Cluster, Geometry};

use super::layout::{LengthUnit, Unit};
use super::rows;

/// Distortion corrections move a cluster less than this off its row.
const MAX_OFFSET_CM: f32 = 1.5;
/// A cluster that is further than this inside the first row or outside the last is not the TPC's.
const MARGIN_CM: f32 = 5.0;
const UNITS: [(LengthUnit, &str); 3] =
    [(LengthUnit::Mm, "millimetres"), (LengthUnit::M, "metres"), (LengthUnit::Um, "micrometres")];
/// Where the rows of ALICE's two geometries differ by more than a shift.
const TELLING_CM: Range<f32> = 170.0..208.0;
/// Real events stay under half of this misfit, and random positions give 0.083.
const MAX_MISFIT: f32 = 0.05;
/// Fewer clusters than this may fit the rows, or miss them, by chance.
const MIN_EVIDENCE: usize = 30;
/// Clusters reach no further from their sector's axis than this share of its angle.
const MAX_ANGLE_SHARE: f32 = 0.57;

/// The given one first.
fn known(given: &Geometry) -> impl Iterator<Item = &Geometry> {
    std::iter::once(given).chain(Geometry::built_in())
}

fn is_on_row(geometry: &Geometry, cluster: &Cluster, at: [f32; 2]) -> bool {
    let row = geometry.rows().get(cluster.row as usize);
    row.is_some_and(|row| (geometry.depth(at) - row.x).abs() < MAX_OFFSET_CM)
}

type Turn = fn(&Geometry, u32, [f64; 2]) -> [f64; 2];

fn turned(turn: Turn, geometry: &Geometry, cluster: &Cluster) -> [f32; 2] {
    turn(geometry, cluster.sector, [cluster.x.into(), cluster.y.into()]).map(|it| it as f32)
}

pub fn are_on_rows(clusters: &[Cluster], geometry: &Geometry) -> bool {
    clusters.iter().all(|cluster| is_on_row(geometry, cluster, [cluster.x, cluster.y]))
}

/// The first cluster that is off its row, and why, if one mistake explains every such cluster.
pub fn with_rows<'a>(
    clusters: impl Iterator<Item = &'a Cluster> + Clone,
    geometry: &Geometry,
    has_sectors: bool,
) -> Option<(usize, String)> {
    let (first, &Cluster { row, x, .. }) =
        clusters.clone().enumerate().find(|(_, it)| !is_on_row(geometry, it, [it.x, it.y]))?;
    let fitting = |at: &dyn Fn(&Geometry, &Cluster) -> [f32; 2]| {
        known(geometry).find(|other| clusters.clone().all(|it| is_on_row(other, it, at(other, it))))
    };
    let fits_if = |turn: Turn| fitting(&|other, it| turned(turn, other, it)).is_some();
    let cause = if let Some(other) = fitting(&|_, it| [it.x, it.y]) {
        let (given, other) = (geometry.name(), other.name());
        format!(
            "geometry {given} has no row {row} at x = {x} cm, but every cluster fits {other}: use --geometry {other}"
        )
    } else if let Some(unit) = wrong_unit(|per_cm| fitting(&|_, it| [it.x / per_cm, it.y / per_cm]).is_some())
    {
        format!("x is {x} in row {row}, so {unit}")
    } else if has_sectors && fits_if(Geometry::to_sector) {
        format!("x is {x} in row {row}, so positions are in the global frame: use --global")
    } else if fits_if(Geometry::to_global) {
        NOT_GLOBAL.into()
    } else {
        return None;
    };
    Some((first, cause))
}

const NOT_GLOBAL: &str = "positions are in their sectors' frames, but were taken as global: \
    they need a sector column, or --column sector=NAME, and no --global";

fn wrong_unit(fits: impl Fn(f32) -> bool) -> Option<String> {
    let (unit, name) = UNITS.iter().find(|(unit, _)| fits(unit.per_standard() as f32))?;
    Some(format!("positions are in {name}, not centimetres: use --length-unit {}", unit.symbol()))
}

/// The first cluster that can be in no row, and why.
pub fn outside_rows<'a>(
    clusters: impl Iterator<Item = &'a Cluster> + Clone,
    geometry: &Geometry,
) -> Option<(usize, String)> {
    let (inner, outer) = (geometry.rows().first()?.x, geometry.rows().last()?.x);
    let is_inside = |at: [f32; 2]| (inner - MARGIN_CM..outer + MARGIN_CM).contains(&geometry.depth(at));
    let (first, Cluster { x, y, .. }) =
        clusters.clone().enumerate().find(|(_, it)| !is_inside([it.x, it.y]))?;
    let is_global = |it: &Cluster| is_inside(turned(Geometry::to_sector, geometry, it));
    let radius = x.hypot(*y);
    let cause = match wrong_unit(|per_cm| {
        clusters.clone().all(|it| is_inside([it.x / per_cm, it.y / per_cm]))
    }) {
        Some(unit) => format!("the radius is {radius}, so {unit}"),
        None if clusters.clone().all(is_global) => "positions are in the global frame: use --global".into(),
        None => format!(
            "a cluster at a radius of {radius} cm is outside the pad rows, which are from {inner} to {outer} cm: \
             check the unit and --geometry, and leave out other detectors"
        ),
    };
    Some((first, cause))
}

pub enum Doubt {
    Error(String),
    Warning(String),
}

/// Whether a sample of clusters that have no rows can have come from this geometry's.
pub fn without_rows(sample: &[Cluster], geometry: &Geometry, has_sectors: bool) -> Option<Doubt> {
    if !has_sectors && sample.len() >= MIN_EVIDENCE && are_local(sample, geometry) {
        return Some(Doubt::Error(NOT_GLOBAL.into()));
    }
    let is_alice = [Geometry::run2(), Geometry::run3()].contains(geometry);
    let telling = Vec::from_iter(sample.iter().filter(|it| !is_alice || TELLING_CM.contains(&it.x)).copied());
    let misfit = rows::misfit(&telling, geometry);
    if telling.len() < MIN_EVIDENCE || misfit < MAX_MISFIT {
        return None;
    }
    let given = geometry.name();
    Some(match known(geometry).find(|other| rows::misfit(&telling, other) < 0.5 * misfit) {
        Some(other) => Doubt::Error(format!(
            "the clusters lie on the rows of geometry {0}, not on those of {given}: use --geometry {0}",
            other.name()
        )),
        None => Doubt::Warning(format!(
            "the clusters do not lie on the pad rows of geometry {given}, or of another"
        )),
    })
}

/// Whether positions that were taken as global all lie along the x axis, and fit the rows better as they were.
fn are_local(sample: &[Cluster], geometry: &Geometry) -> bool {
    let max_slope = (MAX_ANGLE_SHARE * TAU / geometry.sectors_per_side() as f32).tan();
    let unturn = |it: &Cluster| {
        let [x, y] = turned(Geometry::to_global, geometry, it);
        (y.abs() < max_slope * x).then(|| Cluster::new(0, 0, 0, [x, y, it.z]))
    };
    let local: Option<Vec<_>> = sample.iter().map(unturn).collect();
    local.is_some_and(|local| {
        known(geometry).any(|it| rows::misfit(&local, it) < rows::misfit(sample, geometry))
    })
}
