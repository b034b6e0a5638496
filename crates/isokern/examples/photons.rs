//! Random numbers and exact sums: `cargo run --release -p isokern --example photons`.
//!
//! A thin beam enters a medium that scatters and absorbs it. Each photon leaves a share of its energy wherever it
//! scatters, in a grid that all threads add to. The dose has the same bits in any order.

use std::f32::consts::TAU;

use isokern::prelude::*;
use isokern::{Random, Tallies, TallyBuffer};

/// Along each axis. The beam starts in the middle.
pub(crate) const CELLS: usize = 64;
/// In mean free paths.
pub(crate) const CELL_WIDTH: f32 = 0.5;
/// The share of a photon's energy that it leaves when it scatters.
pub(crate) const ABSORBED: f32 = 0.25;
/// A photon with less than this leaves it all.
pub(crate) const SPENT: f32 = 1e-3;

/// Any direction, each as likely as the others.
#[device]
fn direction(random: &mut Random) -> [f32; 3] {
    let z = 2.0 * random.uniform::<f32>() - 1.0;
    let (sin, cos) = (TAU * random.uniform::<f32>()).sin_cos();
    let across = (1.0 - z * z).sqrt();
    [across * cos, across * sin, z]
}

/// The outermost cells also take what falls beyond them.
#[device]
fn cell(position: [f32; 3]) -> usize {
    let [x, y, z] = position.map(|along| ((along / CELL_WIDTH + CELLS as f32 / 2.0) as usize).min(CELLS - 1));
    (z * CELLS + y) * CELLS + x
}

#[kernel]
pub(crate) fn transport(t: Thread, seed: u64, photons: usize, dose: Tallies<f32>) {
    for photon in t.stride(photons) {
        let mut random = Random::new(seed, photon as u64);
        let mut position = [0.0; 3];
        let mut heading = [0.0, 0.0, 1.0];
        let mut energy = 1.0;
        while energy > 0.0 {
            let path: f32 = random.exponential();
            for axis in 0..3 {
                position[axis] += path * heading[axis];
            }
            let left = if energy < SPENT { energy } else { ABSORBED * energy };
            dose.add(cell(position), left);
            energy -= left;
            heading = direction(&mut random);
        }
    }
}

fn run(device: &Device, photons: usize) -> isokern::Result<Vec<f32>> {
    let stream = device.stream()?;
    let mut dose = TallyBuffer::new(device, CELLS.pow(3))?;
    launch!(stream, transport, Grid::auto(), (2026, photons, &mut dose))?;
    let dose = dose.download(&stream)?;

    // Only the first flight has a direction, so the dose's centre is one mean free path deep.
    let planes =
        dose.chunks(CELLS * CELLS).map(|plane| plane.iter().map(|&cell| f64::from(cell)).sum::<f64>());
    let depths = (0..CELLS).map(|z| (z as f64 + 0.5 - CELLS as f64 / 2.0) * f64::from(CELL_WIDTH));
    let energy = planes.clone().sum::<f64>() / photons as f64;
    let depth = planes.zip(depths).map(|(dose, depth)| dose * depth).sum::<f64>() / photons as f64;
    assert!((energy - 1.0).abs() < 1e-5 && (depth - 1.0).abs() < 0.01 + 8.0 / (photons as f64).sqrt());
    println!("{photons} photons left {energy:.6} of their energy, at a mean depth of {depth:.3}");
    Ok(dose)
}

fn main() -> isokern::Result<()> {
    let device = Device::from_env()?;
    println!("{}", device.choice());
    run(&device, 1 << 22).map(drop)
}

#[test]
fn the_dose_has_the_same_bits_with_any_threads() -> isokern::Result<()> {
    let lone = Device::open_with(&isokern::Options::new().backend(Some("cpu")).threads(Some(1)))?;
    assert!(run(&Device::from_env()?, 5000)? == run(&lone, 5000)?);
    Ok(())
}
