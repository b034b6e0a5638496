//! A stencil, as launches that are prepared once and submitted many times:
//! `cargo run --release -p isokern --example stencil_picture [FILE]`.
//!
//! Two drops fall into a square pond whose edges wrap round. The picture of their ripples goes to `ripples.ppm`.

use std::error::Error;

use isokern::prelude::*;

/// The square of a wave's speed, in cells per step. Above 0.5 the scheme is unstable.
const STIFFNESS: f32 = 0.25;

struct Wave;

#[kernel]
impl Kernel for Wave {
    /// `other` holds the heights of a step ago, and gets those of the next.
    fn thread(t: Thread, side: usize, now: &[f32], other: Out<f32>) {
        let at = |x: usize, y: usize| now[y % side * side + x % side];
        for (i, other) in t.own(other) {
            let (x, y) = (i % side, i / side);
            let around = (at(x + side - 1, y) + at(x + 1, y)) + (at(x, y + side - 1) + at(x, y + 1));
            *other = 2.0 * now[i] - *other + STIFFNESS * (around - 4.0 * now[i]);
        }
    }
}

/// The two drops mirror each other in the diagonal.
fn splashes(side: usize) -> Vec<f32> {
    let splash = |x: usize, y: usize| {
        let distance = (x as f32 / side as f32 - 0.4).hypot(y as f32 / side as f32 - 0.6);
        (160.0 * distance).cos() * (-200.0 * distance * distance).exp()
    };
    (0..side * side).map(|i| splash(i % side, i / side) + splash(i / side, i % side)).collect()
}

fn picture(side: usize, heights: &[f32]) -> Vec<u8> {
    let highest = heights.iter().fold(0.0, |highest, height| height.abs().max(highest));
    let colour = |height: &f32| [70.0, 130.0, 190.0].map(|calm| (calm + 150.0 * height / highest) as u8);
    format!("P6 {side} {side} 255\n").bytes().chain(heights.iter().flat_map(colour)).collect()
}

fn run(device: &Device, side: usize) -> isokern::Result<Vec<u8>> {
    let (stream, start) = (device.stream()?, splashes(side));
    let (mut even, mut odd) = (device.upload(&start)?, device.upload(&start)?);
    let there = prepare!(Wave, Grid::auto(), (side, &even, &mut odd));
    let back = prepare!(Wave, Grid::auto(), (side, &odd, &mut even));
    for _ in 0..side / 4 {
        stream.submit(&there)?;
        stream.submit(&back)?;
    }
    let end = stream.download(&even)?;

    let volume = |heights: &[f32]| heights.iter().map(|&height| f64::from(height)).sum::<f64>();
    assert!(end != start, "the water has not moved");
    assert!((volume(&end) - volume(&start)).abs() < 1e-5 * end.len() as f64, "water was lost or gained");
    assert!((0..end.len()).all(|i| end[i] == end[i % side * side + i / side]), "the symmetry is broken");
    Ok(picture(side, &end))
}

fn main() -> Result<(), Box<dyn Error>> {
    let device = Device::from_env()?;
    println!("{}", device.choice());
    let file = std::env::args_os().nth(1).unwrap_or("ripples.ppm".into());
    std::fs::write(&file, run(&device, 512)?)?;
    println!("the ripples kept their volume and their symmetry, and are in {}", file.display());
    Ok(())
}

#[test]
fn it_draws_one_picture_everywhere() -> isokern::Result<()> {
    assert_eq!(run(&Device::from_env()?, 24)?, run(&Device::open("check")?, 24)?);
    Ok(())
}
