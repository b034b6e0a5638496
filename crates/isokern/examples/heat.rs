//! Shapes: `cargo run --release -p isokern --example heat`.
//!
//! Heat spreads through a box whose walls stay at 0°. Its size is known only when the program runs.

use std::f32::consts::PI;

use isokern::prelude::*;
use isokern::{Out3, Shaped, View3};

/// The diffusivity times the time step, over the square of the cells' width.
pub(crate) const RATE: f32 = 0.125;

#[kernel]
pub(crate) fn diffuse(t: Thread, old: View3<f32>, new: Out3<f32>) {
    for ([z, y, x], new) in t.own(new.interior(1)) {
        let along_x = old[[z, y, x - 1]] + old[[z, y, x + 1]];
        let along_y = old[[z, y - 1, x]] + old[[z, y + 1, x]];
        let along_z = old[[z - 1, y, x]] + old[[z + 1, y, x]];
        *new = old[[z, y, x]] + RATE * (along_x + along_y + along_z - 6.0 * old[[z, y, x]]);
    }
}

/// Half a wave along each axis, which keeps its form as it fades.
#[kernel]
fn warm_up(t: Thread, field: Out3<f32>) {
    let shape = field.shape();
    for (at, value) in t.own(field.interior(1)) {
        *value = (0..3).map(|axis| (PI * at[axis] as f32 / (shape[axis] - 1) as f32).sin()).product();
    }
}

/// Gives the temperatures at the end.
fn run(device: &Device, shape: [usize; 3], steps: i32) -> isokern::Result<Vec<f32>> {
    let stream = device.stream()?;
    let mut old = Shaped::zeros(device, shape)?;
    let mut new = Shaped::zeros(device, shape)?;
    launch!(stream, warm_up, Grid::auto(), (&mut old))?;
    let start = old.download(&stream)?;
    for _ in 0..steps {
        launch!(stream, diffuse, Grid::auto(), (&old, &mut new))?;
        std::mem::swap(&mut old, &mut new);
    }
    let end = old.download(&stream)?;

    let loss: f32 = shape.iter().map(|&len| 2.0 * RATE * (1.0 - (PI / (len - 1) as f32).cos())).sum();
    let left = (1.0 - loss).powi(steps);
    assert!(start.iter().zip(&end).all(|(start, end)| (start * left - end).abs() < 1e-4));
    println!("after {steps} steps, {:.2}% of the heat is left, as theory has it", 100.0 * left);
    Ok(end)
}

fn main() -> isokern::Result<()> {
    let device = Device::from_env()?;
    println!("{}", device.choice());
    run(&device, [96, 128, 160], 500).map(drop)
}

#[test]
fn a_wave_fades_alike_everywhere() -> isokern::Result<()> {
    assert_eq!(run(&Device::from_env()?, [6, 9, 21], 5)?, run(&Device::open("check")?, [6, 9, 21], 5)?);
    Ok(())
}
