//! Cell lists and Lennard-Jones forces. Only isokern sorts its cells on a GPU.

#[allow(dead_code, reason = "it has its own `main`")]
#[path = "../../../crates/isokern/examples/lennard_jones.rs"]
mod example;

use anyhow::Result;
use glam::Vec3;
use isokern::for_each;
use isokern::prelude::*;
use rayon::prelude::*;

use super::{OF_CUDA, SHARE, contest, single};
use crate::contest::{Contender, Peer};
use crate::results::{Row, Target};
use crate::sides::{Instructions, Memory, Ours, Steps, on_cuda, on_rayon};
use example::{CUTOFF, Cube, ROOM, attract, crystal, fill_cells, sort_cells};

#[inline(always)]
fn cell_near(cube: Cube, atom: Vec3, step: usize) -> usize {
    let own = (atom * (cube.cells as f32 / cube.width)).to_array();
    let along = |axis: usize, step: usize| (own[axis] as usize + cube.cells - 1 + step) % cube.cells;
    (along(0, step / 9) * cube.cells + along(1, step / 3 % 3)) * cube.cells + along(2, step % 3)
}

#[inline(always)]
fn pull(cube: Cube, atoms: &[Vec3], counts: &[u32], members: &[u32], atom: usize) -> (Vec3, f32) {
    let (mut force, mut energy) = (Vec3::ZERO, 0.0);
    for step in 0..27 {
        let cell = cell_near(cube, atoms[atom], step);
        for &other in &members[cell * ROOM..][..counts[cell] as usize] {
            let apart = atoms[atom] - atoms[other as usize];
            let apart = apart - (apart / cube.width).round() * cube.width;
            let square = apart.length_squared();
            if other as usize != atom && square < CUTOFF * CUTOFF {
                let sixth = square.recip().powi(3);
                force += apart * (48.0 * sixth * (sixth - 0.5) / square);
                energy += 2.0 * sixth * (sixth - 1.0);
            }
        }
    }
    (force, energy)
}

fn with_rayon(set: Instructions, cube: Cube, atoms: &[Vec3], energies: &mut [f32]) {
    let (mut counts, mut members) = (vec![0; cube.cells.pow(3)], vec![0; cube.cells.pow(3) * ROOM]);
    for (atom, &place) in atoms.iter().enumerate() {
        let cell = cell_near(cube, place, 13);
        members[cell * ROOM + counts[cell] as usize] = atom as u32;
        counts[cell] += 1;
    }
    let mut forces = vec![Vec3::ZERO; atoms.len()];
    forces.par_iter_mut().zip(energies).enumerate().for_each(|(atom, (force, energy))| {
        (*force, *energy) = set.run(
            #[inline(always)]
            || pull(cube, atoms, &counts, &members, atom),
        );
    });
    std::hint::black_box(forces);
}

fn with_isokern(device: &Device, cube: Cube, places: &[Vec3], grid: Grid) -> Result<impl Contender + use<>> {
    let (len, cells) = (places.len(), cube.cells.pow(3));
    let (atoms, mut forces) = (device.upload(places)?, device.zeros(len)?);
    let starts = device.upload(&Vec::from_iter((0..=cells).map(|cell| (cell * ROOM) as u32)))?;
    let (mut counts, mut members) = (device.zeros(cells)?, device.zeros(cells * ROOM)?);
    Ours::new(device, len, move |stream, energies| {
        for_each!(stream, |count: &mut u32| *count = 0, (&mut counts))?;
        launch!(stream, fill_cells, Grid::auto(), (cube, &atoms, &counts, &mut members))?;
        launch!(stream, sort_cells, Grid::auto(), (&counts, (&mut members, &starts)))?;
        let out = (&mut forces, energies);
        launch!(stream, attract, grid, (cube, &atoms, (&counts, &members), out)).map(drop)
    })
}

pub fn run(device: &Device) -> Result<Vec<Row>> {
    let (cube, places) = crystal(if device.info().is_gpu { 64 } else { 32 });
    let (len, cells) = (places.len(), cube.cells.pow(3));
    let ours = with_isokern(device, cube, &places, Grid::auto())?;
    let by_hand = |set: Instructions, energies: &mut [f32]| with_rayon(set, cube, &places, energies);
    let peer = if device.info().is_gpu {
        on_cuda(device, OF_CUDA, 4 * len, |gpu| {
            let atoms = gpu.upload(&Vec::from_iter(places.iter().map(Vec3::to_array)))?;
            let (counts, members) = (gpu.zeros::<u32>(cells)?, gpu.zeros::<u32>(cells * ROOM)?);
            let forces = gpu.zeros::<Vec3>(len)?;
            Ok(move |gpu: &Steps, energies: &Memory| {
                gpu.clear(&counts)?;
                let lists = [atoms.at(), counts.at(), members.at(), single(cube.width), cube.cells as u64];
                let all = [&lists[..], &[forces.at(), energies.at(), single(CUTOFF)]].concat();
                // SAFETY: there is a thread for each atom, and the crystal's cells have room for theirs.
                unsafe {
                    gpu.launch("fill_cells", [len / 256, 1], &lists)?;
                    gpu.launch("attract", [len / 256, 1], &all)
                }
            })
        })?
    } else {
        on_rayon(SHARE, len, by_hand)
    };
    let mut peers = vec![peer];
    if device.info().is_gpu {
        let on_items = with_isokern(device, cube, &places, Grid::items(len))?;
        peers.push(Peer::new("Grid::items", Target::Share(1.0), on_items));
    }
    contest(device, &format!("forces, 2^{} atoms", len.ilog2())).roughly::<f32>(1e-4).run(ours, peers)
}
