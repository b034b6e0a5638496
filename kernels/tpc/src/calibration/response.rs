//! A calibration as kernels see it: for each row of each sector, how its clusters are shifted and where it is dead.

use isokern::prelude::*;
use rayon::prelude::*;

use super::Calibration;
use crate::Geometry;
use crate::detector::{RowPlane, Sector, Shape};

/// A row's nodes cover this many times its sector's width, which leaves room for what distortions move into it.
const WIDTHS: f32 = 1.3;
/// With distortions, a row has this many nodes along y and along z. Without them its shifts are linear.
const FINE_NODES: [u32; 2] = [9, 26];
/// Distortions change slowly, so this many rounds find the x from which electrons reach a row.
const ROUNDS: usize = 3;
/// A row is divided into this many strips, each of which is dead or alive.
const STRIPS: u32 = u64::BITS;

/// Where a cluster appears, less where its track is, in cm.
#[derive(Clone, Copy, Debug, Data)]
#[repr(align(16))]
pub struct Shift {
    pub x: f32,
    pub y: f32,
    pub z: f32,
}

#[device]
impl Shift {
    pub const NONE: Shift = Shift { x: 0.0, y: 0.0, z: 0.0 };

    fn toward(self, other: Shift, share: f32) -> Shift {
        let mix = |from: f32, to: f32| share.mul_add(to - from, from);
        Shift { x: mix(self.x, other.x), y: mix(self.y, other.y), z: mix(self.z, other.z) }
    }
}

#[device]
#[derive(Clone, Copy)]
pub struct Shifts<'a> {
    pub planes: &'a [RowPlane],
    /// By sector, row, y and distance from the electrode. Empty if nothing is shifted.
    pub values: &'a [Shift],
    /// A row's number of nodes along y and z.
    pub nodes: [u32; 2],
    pub shape: Shape,
}

/// The node below a share of the way along an axis, and the share of the way to the next.
#[device]
fn cell(share: f32, nodes: u32) -> (u32, f32) {
    let along = share.clamp(0.0, 1.0) * (nodes - 1) as f32;
    let below = (along as u32).min(nodes - 2);
    (below, along - below as f32)
}

#[device]
impl Shifts<'_> {
    /// That of the cluster which a track at this y and z leaves in a row.
    pub fn at(&self, sector: Sector, row: u32, y: f32, z: f32) -> Shift {
        if self.values.is_empty() {
            return Shift::NONE;
        }
        let [along_y, along_z] = self.nodes;
        let (i, by_y) = cell(
            0.5 + y * self.planes[row as usize].over_x * (0.5 / (WIDTHS * self.shape.tan_half)),
            along_y,
        );
        let (j, by_z) = cell(sector.side() * z * (1.0 / self.shape.drift_cm), along_z);
        let first = ((sector.number() * self.planes.len() as u32 + row) * along_y + i) * along_z + j;
        let line = |first: u32| self.values[first as usize].toward(self.values[first as usize + 1], by_z);
        line(first).toward(line(first + along_z), by_y)
    }

    /// Where the track was that left a cluster, whose z has been corrected for its collision's time.
    pub fn undo(&self, sector: Sector, row: u32, [x, y, z]: [f32; 3]) -> [f32; 3] {
        let mut shift = Shift::NONE;
        for _ in 0..if self.values.is_empty() { 0 } else { ROUNDS } {
            shift = self.at(sector, row, y - shift.y, z - shift.z);
        }
        [x - shift.x, y - shift.y, z - shift.z]
    }
}

/// The bit of a row's dead strips for a cluster at this y.
#[device]
pub fn strip(plane: &RowPlane, y: f32) -> u32 {
    (((0.5 + 0.5 * y / plane.half_width) * STRIPS as f32) as u32).min(STRIPS - 1)
}

/// The tables on the host.
#[derive(Debug)]
pub struct Response {
    shape: Shape,
    pub planes: Vec<RowPlane>,
    pub shifts: Vec<Shift>,
    pub nodes: [u32; 2],
    /// The strips of each row of each sector. Empty if none is dead.
    pub dead: Vec<u64>,
}

impl Response {
    /// The calibration has been checked.
    pub fn new(geometry: &Geometry, calibration: &Calibration) -> Self {
        let planes = RowPlane::all(geometry);
        let nodes = if calibration.distortions.is_some() { FINE_NODES } else { [2; 2] };
        let is_nominal = calibration.distortions.is_none()
            && calibration.stacks.is_empty()
            && calibration.drift_excess(geometry) == 0.0;
        let shifts = if is_nominal { Vec::new() } else { tabulate(geometry, calibration, nodes) };
        Self {
            shape: Shape::new(geometry),
            dead: dead_strips(geometry.slots(), &planes, calibration),
            planes,
            shifts,
            nodes,
        }
    }

    pub fn shifts(&self) -> Shifts<'_> {
        Shifts { planes: &self.planes, values: &self.shifts, nodes: self.nodes, shape: self.shape }
    }
}

fn tabulate(geometry: &Geometry, calibration: &Calibration, [along_y, along_z]: [u32; 2]) -> Vec<Shift> {
    let (rows, starts, stacks) =
        (geometry.rows(), geometry.stack_starts(), calibration.stack_shifts(geometry));
    let reach = WIDTHS * Shape::new(geometry).tan_half;
    let of_row = |index: usize| {
        let (sector, row) = (index / rows.len(), index % rows.len());
        let stack = stacks[sector * starts.len() + rows[row].stack as usize];
        (0..along_y * along_z).map(move |node| {
            let y = rows[row].x * reach * (2.0 * (node / along_z) as f32 / (along_y - 1) as f32 - 1.0);
            let height = geometry.drift_length_cm() * (node % along_z) as f32 / (along_z - 1) as f32;
            let Shift { x, y, z } = drift(geometry, calibration, sector, [rows[row].x_at(y), y, height]);
            Shift { x, y: y + stack[0], z: z + stack[1] }
        })
    };
    (0..geometry.slots() * rows.len()).into_par_iter().flat_map_iter(of_row).collect()
}

/// What the drift does to electrons that reach the plane `x`, from this y and this distance from the electrode.
fn drift(geometry: &Geometry, calibration: &Calibration, sector: usize, [x, y, height]: [f32; 3]) -> Shift {
    let (side, mut moved) = (geometry.side(sector as u32), [0.0; 3]);
    if let Some(map) = calibration.distortions.as_ref().filter(|_| sector < geometry.sectors()) {
        for _ in 0..ROUNDS {
            let from = [f64::from(x) - moved[0], y.into(), (side * height).into()];
            moved = map.displacement(side.into(), geometry.sector_angle(sector).into(), from);
        }
    }
    let [x, y, z] = moved.map(|it| it as f32);
    Shift {
        x,
        y,
        z: z + (side * (geometry.drift_length_cm() - height) - z) * calibration.drift_excess(geometry),
    }
}

fn dead_strips(sectors: usize, planes: &[RowPlane], calibration: &Calibration) -> Vec<u64> {
    let mut dead = vec![0; if calibration.dead.is_empty() { 0 } else { sectors * planes.len() }];
    for region in &calibration.dead {
        let [from, to] = region.y_cm.unwrap_or([f32::MIN, f32::MAX]);
        for row in region.rows[0] as usize..=region.rows[1] as usize {
            let [first, last] = [from, to].map(|y| strip(&planes[row], y));
            dead[region.sector as usize * planes.len() + row] |=
                (u64::MAX << first) & (u64::MAX >> (STRIPS - 1 - last));
        }
    }
    dead
}
