//! A map of how drifting electrons are displaced.

use std::f64::consts::TAU;

use isokern::maths::double;

use super::{refuse, within};
use crate::{Geometry, Result};

/// No electron is displaced by more than this along one axis, in cm.
const MAX_CM: f64 = 10.0;
/// A grid that ends a whole turn after its start may pass that by this much rounding.
const TURN_SLACK: f64 = 1e-3;

/// One point of a map of distortions, in the global frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DistortionNode {
    /// Where an electron is set free: its radius in cm, its azimuth in radians, and its z in cm.
    pub position: [f64; 3],
    /// Where it appears, less where it was set free: in the radius, along the circle of its radius, and in z, all in cm.
    pub displacement: [f64; 3],
}

/// Displacements on a grid of radius, azimuth and z.
///
/// They are linear between the nodes of one side of the electrode, and constant beyond the last. The azimuth wraps round.
#[derive(Clone, Debug, PartialEq)]
pub struct Distortions {
    axes: [Vec<f64>; 3],
    /// By radius, azimuth and z.
    displacements: Vec<[f64; 3]>,
}

impl Distortions {
    /// The nodes may be in any order and unevenly spaced, but must have each combination of their coordinates once.
    pub fn new(nodes: &[DistortionNode]) -> Result<Self> {
        let at = |[r, phi, z]: [f64; 3]| format!("at r = {r}, phi = {phi}, z = {z}");
        for DistortionNode { position, displacement } in nodes {
            if !position.iter().all(|it| it.is_finite()) {
                return Err(refuse(format!("there cannot be a node {}", at(*position))));
            }
            if let Some(bad) = displacement.iter().find(|it| !(-MAX_CM..=MAX_CM).contains(*it)) {
                return Err(refuse(format!(
                    "a displacement {} is {bad}, but none may pass {MAX_CM} cm",
                    at(*position)
                )));
            }
        }
        let mut nodes = nodes.to_vec();
        nodes.sort_by(|a, b| a.position.partial_cmp(&b.position).expect("they are finite"));
        if let Some(pair) = nodes.windows(2).find(|pair| pair[0].position == pair[1].position) {
            return Err(refuse(format!("there are two nodes {}", at(pair[0].position))));
        }
        let axes = [0, 1, 2].map(|axis| {
            let mut values = Vec::from_iter(nodes.iter().map(|node| node.position[axis]));
            values.sort_by(f64::total_cmp);
            values.dedup();
            values
        });
        let [radii, azimuths, depths] = &axes;
        let grid = radii
            .iter()
            .flat_map(|&r| azimuths.iter().flat_map(move |&phi| depths.iter().map(move |&z| [r, phi, z])));
        if let Some((_, lacking)) =
            grid.enumerate().find(|(index, it)| nodes.get(*index).is_none_or(|node| node.position != *it))
        {
            return Err(refuse(format!(
                "the nodes must form a whole grid, but there is none {}",
                at(lacking)
            )));
        }
        if !depths.last().is_some_and(|&z| z > 0.0) {
            return Err(refuse("the map needs nodes at positive z"));
        }
        if azimuths[azimuths.len() - 1] - azimuths[0] > TAU + TURN_SLACK {
            return Err(refuse("phi spans more than a whole turn: it must be in radians"));
        }
        Ok(Self { displacements: nodes.iter().map(|node| node.displacement).collect(), axes })
    }

    /// Refuses a map whose lengths cannot be in cm.
    pub fn check(&self, geometry: &Geometry) -> Result<()> {
        let ([radii, _, depths], rows) = (&self.axes, geometry.rows());
        let [inner, outer, length] =
            [rows[0].x, rows[rows.len() - 1].x, geometry.drift_length_cm()].map(f64::from);
        if depths[0] >= 0.0 && geometry.has_two_sides() {
            return Err(refuse("the map needs nodes at both negative and positive z"));
        }
        within("the map's greatest r, in cm,", radii[radii.len() - 1], [inner, 2.0 * outer])?;
        within(
            "the map's greatest |z|, in cm,",
            depths[depths.len() - 1].max(-depths[0]),
            [0.1 * length, 2.0 * length],
        )
    }

    /// The change of x, y and z of an electron on the side with this sign of z, in a frame that is turned by `angle`.
    pub(super) fn displacement(&self, side: f64, angle: f64, [x, y, z]: [f64; 3]) -> [f64; 3] {
        let (r, phi) = ((x * x + y * y).sqrt(), double::atan2(y, x));
        let [dr, r_dphi, dz] = self.interpolate(side, [r, angle + phi, z]);
        let moved = phi + r_dphi / r;
        [(r + dr) * double::cos(moved) - x, (r + dr) * double::sin(moved) - y, dz]
    }

    fn interpolate(&self, side: f64, [r, phi, z]: [f64; 3]) -> [f64; 3] {
        let [radii, azimuths, depths] = &self.axes;
        let own = if side > 0.0 {
            depths.partition_point(|&z| z < 0.0)..depths.len()
        } else {
            0..depths.partition_point(|&z| z <= 0.0)
        };
        let mut sum = [0.0; 3];
        let (turns, drifts) = (round_the_circle(azimuths, phi), neighbours(&depths[own.clone()], z));
        for (i, by_r) in neighbours(radii, r) {
            for (j, by_phi) in turns {
                for (k, by_z) in drifts {
                    let node = self.displacements[(i * azimuths.len() + j) * depths.len() + own.start + k];
                    sum = [0, 1, 2].map(|axis| sum[axis] + by_r * by_phi * by_z * node[axis]);
                }
            }
        }
        sum
    }
}

/// The nodes on either side of a value, each with its weight.
fn neighbours(nodes: &[f64], value: f64) -> [(usize, f64); 2] {
    let above = nodes.partition_point(|&node| node <= value);
    let (low, high) = (above.saturating_sub(1), above.min(nodes.len() - 1));
    let share = if low == high { 0.0 } else { (value - nodes[low]) / (nodes[high] - nodes[low]) };
    [(low, 1.0 - share), (high, share)]
}

fn round_the_circle(nodes: &[f64], phi: f64) -> [(usize, f64); 2] {
    let (phi, last) = (nodes[0] + (phi - nodes[0]).rem_euclid(TAU), nodes.len() - 1);
    if phi <= nodes[last] {
        return neighbours(nodes, phi);
    }
    let share = (phi - nodes[last]) / (nodes[0] + TAU - nodes[last]);
    [(last, 1.0 - share), (0, share)]
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each is displaced by a hundredth of its position.
    fn nodes(azimuths: &[f64], depths: &[f64]) -> Vec<DistortionNode> {
        let node =
            |position: [f64; 3]| DistortionNode { position, displacement: position.map(|it| it / 100.0) };
        let at_radius =
            |r| azimuths.iter().flat_map(move |&phi| depths.iter().map(move |&z| node([r, phi, z])));
        [250.0, 80.0, 100.0].into_iter().flat_map(at_radius).collect()
    }

    #[test]
    fn the_azimuth_wraps_and_the_sides_stay_apart() {
        let map = Distortions::new(&nodes(&[-1.0, 0.0, TAU - 3.0], &[-200.0, -10.0, 20.0, 200.0])).unwrap();
        for (side, position, expected) in [
            (1.0, [90.0, TAU - 0.5, 50.0], [90.0, -0.5, 50.0]),
            (1.0, [300.0, -2.0, 1.0], [250.0, 0.5 * (TAU - 4.0), 20.0]),
            (-1.0, [70.0, 2.0, 1.0], [80.0, 2.0, -10.0]),
        ] {
            let found = map.interpolate(side, position);
            assert!((0..3).all(|axis| (100.0 * found[axis] - expected[axis]).abs() < 1e-9), "{found:?}");
        }
    }

    #[test]
    fn a_bad_grid_is_named() {
        let good = nodes(&[0.0, 3.0], &[-100.0, 100.0]);
        let scaled = |node: &DistortionNode| DistortionNode {
            position: [10.0 * node.position[0], node.position[1], node.position[2]],
            ..*node
        };
        for (nodes, cause) in [
            (good[1..].to_vec(), "none at r = 250, phi = 0, z = -100"),
            ([&good[..], &good[..1]].concat(), "two nodes at r = 250"),
            (nodes(&[0.0, 180.0], &[-100.0, 100.0]), "radians"),
            (nodes(&[0.0], &[0.0, 100.0]), "both negative and positive z"),
            (nodes(&[0.0], &[-2000.0, 100.0]), "is -20, but none may pass 10 cm"),
            (good.iter().map(scaled).collect(), "greatest r, in cm, is 2500"),
            (Vec::new(), "needs nodes"),
        ] {
            let message =
                Distortions::new(&nodes).and_then(|it| it.check(&Geometry::run3())).unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
