//! glam's vectors: `cargo run --release -p isokern --features glam --example lennard_jones`.
//!
//! The forces on atoms in a periodic box. Each atom looks only at those in the 27 cells round it.

use glam::Vec3;
use isokern::prelude::*;
use isokern::{Result, sum};

pub(crate) const CUTOFF: f32 = 2.5;
/// The most atoms in a cell.
pub(crate) const ROOM: usize = 48;

/// The box, and how it is cut into cells.
#[derive(Clone, Copy, Data)]
pub struct Cube {
    pub(crate) width: f32,
    /// Along each axis; at least three.
    pub(crate) cells: usize,
}

#[device]
impl Cube {
    /// The cell that is so many steps, each from 0 to 2, from the one before an atom's.
    fn cell_near(self, atom: Vec3, steps: [usize; 3]) -> usize {
        let own = (atom * (self.cells as f32 / self.width)).to_array();
        (0..3).fold(0, |cell, axis| {
            cell * self.cells + (own[axis] as usize + self.cells - 1 + steps[axis]) % self.cells
        })
    }
}

/// Lists the atoms of each cell.
#[kernel]
pub fn fill_cells(t: Thread, cube: Cube, atoms: &[Vec3], counts: &[Atomic<u32>], members: &[Scatter<u32>]) {
    for atom in t.stride(atoms.len()) {
        let cell = cube.cell_near(atoms[atom], [1, 1, 1]);
        members[cell * ROOM..][..ROOM][counts[cell].add(1) as usize].set(atom as u32);
    }
}

/// The atoms came in any order, and a sum of forces must not depend on that.
#[kernel]
pub(crate) fn sort_cells(t: Thread, counts: &[u32], members: Segments<u32>) {
    for (cell, members) in t.own_segments(members) {
        members[..counts[cell] as usize].sort();
    }
}

/// Gives each atom its force, and its half of the energy of its pairs.
#[kernel]
pub fn attract(t: Thread, cube: Cube, atoms: &[Vec3], cells: (&[u32], &[u32]), out: (Out<Vec3>, Out<f32>)) {
    let (counts, members) = cells;
    for (atom, (force, energy)) in t.own(out) {
        (*force, *energy) = (Vec3::ZERO, 0.0);
        for step in 0..27 {
            let cell = cube.cell_near(atoms[atom], [step / 9, step / 3 % 3, step % 3]);
            for &other in &members[cell * ROOM..][..counts[cell] as usize] {
                let apart = atoms[atom] - atoms[other as usize];
                let apart = apart - (apart / cube.width).round() * cube.width;
                let square = apart.length_squared();
                if other as usize != atom && square < CUTOFF * CUTOFF {
                    let sixth = square.recip().powi(3);
                    *force += apart * (48.0 * sixth * (sixth - 0.5) / square);
                    *energy += 2.0 * sixth * (sixth - 1.0);
                }
            }
        }
    }
}

/// A face-centred cubic crystal with this many unit cells along each axis.
pub(crate) fn crystal(side: usize) -> (Cube, Vec<Vec3>) {
    let spacing = (4.0f32 / 0.8442).cbrt();
    let corners = (0..side.pow(3))
        .map(|at| Vec3::from([at % side, at / side % side, at / side / side].map(|it| it as f32)));
    let basis = [Vec3::ZERO, Vec3::new(0.5, 0.5, 0.0), Vec3::new(0.5, 0.0, 0.5), Vec3::new(0.0, 0.5, 0.5)];
    let atoms = corners.flat_map(|corner| basis.map(|offset| (corner + offset + 0.2) * spacing));
    let width = side as f32 * spacing;
    (Cube { width, cells: (width / CUTOFF) as usize }, atoms.collect())
}

fn run(device: &Device, side: usize) -> Result<Vec<Vec3>> {
    let (cube, atoms) = crystal(side);
    let stream = device.stream()?;
    let atoms = device.upload(&atoms)?;
    let counts = device.zeros(cube.cells.pow(3))?;
    let starts = device.upload(&Vec::from_iter((0..=counts.len()).map(|cell| (cell * ROOM) as u32)))?;
    let mut members = device.zeros(counts.len() * ROOM)?;
    let (mut forces, mut energies) = (device.zeros(atoms.len())?, device.zeros(atoms.len())?);
    launch!(stream, fill_cells, Grid::auto(), (cube, &atoms, &counts, &mut members))?;
    launch!(stream, sort_cells, Grid::auto(), (&counts, (&mut members, &starts)))?;
    let out = (&mut forces, &mut energies);
    launch!(stream, attract, Grid::auto(), (cube, &atoms, (&counts, &members), out))?;

    // The sum over the four nearest shells gives this energy, and symmetry cancels the forces.
    let energy = sum!(stream, |energy: f32| energy, (&energies))? / atoms.len() as f32;
    let forces = stream.download(&forces)?;
    assert!((energy + 6.77337).abs() < 1e-3 && forces.iter().all(|force| force.length() < 0.01));
    println!("{} atoms have an energy of {energy:.4} each", atoms.len());
    Ok(forces)
}

fn main() -> Result<()> {
    let device = Device::from_env()?;
    println!("{}", device.choice());
    run(&device, 32).map(drop)
}

#[test]
fn the_forces_have_the_same_bits_everywhere() -> Result<()> {
    assert!(run(&Device::from_env()?, 5)? == run(&Device::open("check")?, 5)?);
    Ok(())
}
