//! Carries one particle through the detector, and lists the pad rows that it crosses.

use super::helix::Helix;
use super::material::Slab;
use super::random::Random;
use super::{Crossing, Settings, Source};
use crate::Geometry;
use crate::settings::FieldSettings;

/// Curvature in 1/cm, per kG of field and per 1/GeV of q/pT.
const CURVATURE_PER_KG: f64 = 2.997_924_58e-4;
const MAX_STEP_CM: f64 = 2.0;
const MAX_TURN_PER_STEP: f64 = 0.1;
/// A curling particle is followed this far, in the x-y plane.
const MAX_PATH_CM: f64 = 1200.0;
/// Softer particles curl up within a few pads.
const MIN_PT_GEV: f64 = 0.01;
/// A layer is at most this much thicker to a particle that grazes it.
const MAX_OBLIQUITY: f64 = 10.0;
/// The outer wall is this far beyond the ends of the last row, in cm.
const WALL_GAP_CM: f64 = 5.0;

struct Flight {
    helix: Helix,
    pt: f64,
    mass: f64,
    charge: f64,
    bz_kg: f64,
}

impl Flight {
    fn new(source: &Source, bz_kg: f64) -> Self {
        let ([x, y, z], [px, py, pz]) = (source.vertex, source.momentum);
        let pt = px.hypot(py);
        let helix = Helix { x, y, z, phi: py.atan2(px), tan_lambda: pz / pt, curvature: 0.0 };
        let mut flight = Self { helix, pt, mass: source.species.mass(), charge: source.charge.into(), bz_kg };
        flight.set_pt(pt);
        flight
    }

    fn set_pt(&mut self, pt: f64) {
        self.pt = pt;
        self.helix.curvature = -CURVATURE_PER_KG * self.bz_kg * self.charge / pt;
    }

    /// The path in space per unit of transverse path.
    fn sec_lambda(&self) -> f64 {
        (1.0 + self.helix.tan_lambda.powi(2)).sqrt()
    }

    fn is_under_way(&self, geometry: &Geometry) -> bool {
        let last = &geometry.rows()[geometry.rows().len() - 1];
        let corner = last.x_at(last.half_width()).hypot(last.half_width());
        self.pt > MIN_PT_GEV
            && self.helix.z.abs() < geometry.drift_length_cm().into()
            && self.helix.radius() < f64::from(corner) + WALL_GAP_CM
    }

    /// Scatters the particle and slows it, perhaps to rest.
    fn cross(&mut self, slab: Slab, random: &mut Random) {
        let sec_lambda = self.sec_lambda();
        let momentum = self.pt * sec_lambda;
        let angle = slab.scattering_angle(momentum, self.mass);
        self.helix.phi += random.normal(angle) * sec_lambda;
        self.helix.tan_lambda += random.normal(angle) * sec_lambda * sec_lambda;
        self.set_pt(slab.momentum_after(momentum, self.mass).unwrap_or(0.0) / self.sec_lambda());
    }

    /// Applies, over a step that has just been made, the Lorentz force of the field's difference from a uniform one.
    fn feel_map(&mut self, arc: f64) {
        let (Helix { x, y, z, phi, tan_lambda, .. }, sec_lambda) =
            (self.helix.advanced(-0.5 * arc), self.sec_lambda());
        let terms = [1.0, x, y, z, x * x, x * y, x * z, y * y, y * z, z * z];
        let FieldSettings { x: kx, y: ky, z: kz, .. } = FieldSettings::ALICE;
        let [bx, by, bz] =
            [kx, ky, kz].map(|k| k.iter().zip(terms).map(|(&k, term)| f64::from(k) * term).sum::<f64>());
        let ([ux, uy, uz], bz) = ([phi.cos(), phi.sin(), tan_lambda], bz - 1.0);
        let kick = -self.helix.curvature * arc;
        let [vx, vy, vz] = [
            ux + kick * (uy * bz - uz * by),
            uy + kick * (uz * bx - ux * bz),
            uz + kick * (ux * by - uy * bx),
        ];
        self.helix.phi += (ux * vy - uy * vx).atan2(ux * vx + uy * vy);
        self.helix.tan_lambda = vz / vx.hypot(vy);
        self.set_pt(self.pt * sec_lambda / self.sec_lambda());
    }

    /// Applies the gas along a step that has just been made, and any layers within it.
    fn cross_material(&mut self, from_radius: f64, arc: f64, geometry: &Geometry, random: &mut Random) {
        let (radius, length) = (self.helix.radius(), arc * self.sec_lambda());
        let obliquity = (length / (radius - from_radius).abs()).min(MAX_OBLIQUITY);
        self.cross(Slab::of_gas(geometry.gas()).times(length), random);
        for layer in geometry.layers() {
            if (from_radius < layer.radius_cm) != (radius < layer.radius_cm) && self.pt > 0.0 {
                self.cross(Slab::of_layer(layer).times(obliquity), random);
            }
        }
    }

    /// Adds the rows of the sectors at one azimuth that are met within `arc`.
    fn cross_rows(&self, arc: f64, slice: u32, geometry: &Geometry, crossings: &mut Vec<Crossing>) {
        let start = self.helix.in_frame(geometry.sector_angle(slice as usize).into());
        let [from, to] =
            [start, start.advanced(arc)].map(|at| if geometry.is_curved() { at.radius() } else { at.x });
        let rows_below = |x: f64| geometry.rows().partition_point(|row| f64::from(row.x) < x);
        let first = crossings.len();
        for row in rows_below(from.min(to))..rows_below(from.max(to)) {
            let pads = &geometry.rows()[row];
            let at = match geometry.is_curved() {
                true => Some(start.at_radius(pads.x.into(), arc)),
                false => start.at_plane(pads.x.into()),
            };
            let Some(Helix { x, y, z, phi, tan_lambda, .. }) = at else { continue };
            let sector = slice + if z < 0.0 { geometry.sectors_per_side() as u32 } else { 0 };
            let is_read =
                (sector as usize) < geometry.sectors() && z.abs() < geometry.drift_length_cm().into();
            if is_read && y.abs() < pads.half_width().into() {
                let q_over_pt = self.charge / self.pt;
                crossings.push(Crossing { sector, row: row as u32, x, y, z, phi, tan_lambda, q_over_pt });
            }
        }
        if to < from {
            crossings[first..].reverse();
        }
    }
}

/// The crossings of one particle, in the order of its flight.
pub(super) fn transport(source: &Source, settings: &Settings, random: &mut Random) -> Vec<Crossing> {
    let geometry = &settings.geometry;
    let rows_begin_cm = f64::from(geometry.rows()[0].x) - MAX_STEP_CM;
    let mut flight = Flight::new(source, settings.bz_kg);
    let (mut crossings, mut path) = (Vec::new(), 0.0);
    while path < MAX_PATH_CM && flight.is_under_way(geometry) {
        let arc = MAX_STEP_CM.min(MAX_TURN_PER_STEP / flight.helix.curvature.abs());
        let (radius, end) = (flight.helix.radius(), flight.helix.advanced(arc));
        if radius > rows_begin_cm {
            let [from, to] = [flight.helix, end].map(|at| geometry.sector_at([at.x, at.y, 0.0]));
            flight.cross_rows(arc, from, geometry, &mut crossings);
            if to != from {
                flight.cross_rows(arc, to, geometry, &mut crossings);
            }
        }
        flight.helix = end;
        if settings.field_map {
            flight.feel_map(arc);
        }
        if settings.material {
            flight.cross_material(radius, arc, geometry, random);
        }
        path += arc;
    }
    crossings
}

#[cfg(test)]
mod tests {
    use super::super::{Species, System};
    use super::*;

    fn crossings(settings: &Settings, charge: i8, pt: f64, eta: f64, seed: u64) -> Vec<Crossing> {
        let source = Source::new(Species::Pion, charge, pt, settings.geometry.sector_angle(2).into(), eta);
        transport(&source, settings, &mut Random::new(seed))
    }

    fn vacuum() -> Settings {
        Settings::new(System::ProtonProton).material(false)
    }

    #[test]
    fn without_a_field_a_particle_crosses_every_row_in_a_line() {
        for geometry in [Geometry::run2(), Geometry::run3()] {
            let rows = geometry.rows().len() as u32;
            let crossings = crossings(&vacuum().bz_kg(0.0).geometry(geometry), 1, 1.0, -0.5, 0);
            assert!(crossings.iter().map(|at| (at.sector, at.row)).eq((0..rows).map(|row| (20, row))));
            assert!(
                crossings.iter().all(|at| at.y.abs() < 1e-9 && (at.z / at.x + 0.5f64.sinh()).abs() < 1e-9)
            );
        }
    }

    #[test]
    fn a_positive_particle_turns_clockwise_in_a_positive_field() {
        let radius = 5.0 / (CURVATURE_PER_KG * 5.0);
        for (charge, bz_kg, side) in [(1, 5.0, -1.0), (-1, 5.0, 1.0), (1, -5.0, 1.0)] {
            let crossings = crossings(&vacuum().bz_kg(bz_kg), charge, 5.0, 0.1, 0);
            assert_eq!(crossings.len(), 152);
            assert!(crossings.iter().all(|at| (at.x.hypot(at.y - side * radius) - radius).abs() < 1e-6));
        }
    }

    #[test]
    fn a_slow_particle_curls_back_through_the_rows() {
        let crossings = crossings(&vacuum(), 1, 0.12, 0.2, 0);
        assert!(crossings.iter().filter(|at| at.phi.cos() < 0.0).count() > 70);
        assert!(crossings.is_sorted_by(|a, b| a.z < b.z));
    }

    #[test]
    fn material_slows_and_scatters() {
        let settings = vacuum().material(true).bz_kg(0.0);
        let first: Vec<Crossing> = (0..400).map(|seed| crossings(&settings, 1, 0.5, 0.0, seed)[0]).collect();
        let spread = (first.iter().map(|at| at.phi.powi(2)).sum::<f64>() / 400.0).sqrt();
        // 5.1% of a radiation length deflects a pion of 0.5 GeV by 6.4 mrad.
        assert!((0.0056..0.0072).contains(&spread), "{spread}");
        assert!(first.iter().all(|at| (0.495..0.498).contains(&at.q_over_pt.recip())));
    }
}
