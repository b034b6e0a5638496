//! The runner, on the example's stencil and on the device that `ISOKERN_BACKEND` selects.

mod config;
mod faults;
#[path = "../../examples/stencil/heat.rs"]
mod heat;
mod inspect;
mod lanes;
mod tune;

use isokern::Device;
use isokern_chain::{Config, Result, Runner};

use heat::Heat;

const WIDTH: usize = 6;
const ROWS: usize = 8;
const SWEEPS: usize = 3;

fn device() -> Device {
    Device::from_env().unwrap()
}

fn check() -> Device {
    Device::open("check:block=5").unwrap()
}

fn runner(device: &Device, config: &Config) -> Result<Runner<Heat>> {
    Runner::new(Heat { width: WIDTH, sweeps: SWEEPS }, device, config)
}

fn plate(seed: u64) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..WIDTH * ROWS).map(|_| random.f32()).collect()
}

/// What the chain must give, in plain Rust.
fn peaks(plate: &[f32]) -> Vec<f32> {
    let sweep = |old: Vec<f32>, _| {
        let at = |y: usize, x: usize| old[y % ROWS * WIDTH + x % WIDTH];
        let cell = |(y, x)| {
            0.2 * (at(y, x) + at(y + ROWS - 1, x) + at(y + 1, x) + at(y, x + WIDTH - 1) + at(y, x + 1))
        };
        (0..old.len()).map(|i| cell((i / WIDTH, i % WIDTH))).collect()
    };
    (0..SWEEPS)
        .fold(plate.to_vec(), sweep)
        .chunks(WIDTH)
        .map(|row| row.iter().copied().fold(f32::MIN, f32::max))
        .collect()
}
