//! Your own types, and a kernel with two phases: `cargo run --release -p isokern --example n_body`.
//!
//! Stars attract each other. No star may move until all forces are known, and only the end of a launch makes all
//! blocks wait, so a step is two launches. Orbits are chaotic, yet every device ends with the same bits.

use std::ops::{Add, Mul};

use isokern::prelude::*;

const TIME_STEP: f32 = 0.005;
/// Keeps the force finite when two stars meet, and makes that of a star on itself zero.
const SOFTENING: f32 = 0.01;

#[derive(Clone, Copy, Debug, Default, PartialEq, Data)]
struct Vector(f32, f32, f32);

#[device]
impl Add for Vector {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1, self.2 + other.2)
    }
}

#[device]
impl Mul<f32> for Vector {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self(self.0 * factor, self.1 * factor, self.2 * factor)
    }
}

/// At a point, from stars of equal mass that weigh 1 together.
#[device]
fn acceleration(at: Vector, stars: &[Vector]) -> Vector {
    let mut sum = Vector(0.0, 0.0, 0.0);
    for &star in stars {
        let to = star + at * -1.0;
        let square = to.0 * to.0 + to.1 * to.1 + to.2 * to.2 + SOFTENING;
        sum = sum + to * (1.0 / (square * square.sqrt()));
    }
    sum * (1.0 / stars.len() as f32)
}

struct Step;
const KICK: u32 = 0;
const DRIFT: u32 = 1;

#[kernel]
impl Kernel<KICK> for Step {
    fn thread(t: Thread, positions: &[Vector], velocities: Out<Vector>) {
        for (i, velocity) in t.own(velocities) {
            *velocity = *velocity + acceleration(positions[i], positions) * TIME_STEP;
        }
    }
}

#[kernel]
impl Kernel<DRIFT> for Step {
    fn thread(t: Thread, velocities: &[Vector], positions: Out<Vector>) {
        for (i, position) in t.own(positions) {
            *position = *position + velocities[i] * TIME_STEP;
        }
    }
}

/// A spiral of stars, at rest.
fn spiral(stars: usize) -> Vec<Vector> {
    let star = |i: f32| Vector((2.4 * i).cos(), (2.4 * i).sin(), 0.1 * i.sin()) * (i / stars as f32).sqrt();
    (0..stars).map(|i| star(i as f32)).collect()
}

/// Marked functions are ordinary Rust too.
fn on_the_host(mut positions: Vec<Vector>, steps: usize) -> Vec<Vector> {
    let mut velocities = vec![Vector::default(); positions.len()];
    for _ in 0..steps {
        for (velocity, &at) in velocities.iter_mut().zip(&positions) {
            *velocity = *velocity + acceleration(at, &positions) * TIME_STEP;
        }
        positions =
            positions.iter().zip(&velocities).map(|(&at, &velocity)| at + velocity * TIME_STEP).collect();
    }
    positions
}

fn run(device: &Device, stars: usize, steps: usize) -> isokern::Result<()> {
    let (stream, start) = (device.stream()?, spiral(stars));
    let (mut positions, mut velocities) = (device.upload(&start)?, device.zeros(stars)?);
    for _ in 0..steps {
        launch!(stream, Step[KICK], Grid::auto(), (&positions, &mut velocities))?;
        launch!(stream, Step[DRIFT], Grid::auto(), (&velocities, &mut positions))?;
    }
    let end = stream.download(&positions)?;

    assert!(end == on_the_host(start, steps), "the orbits differ from the host's");
    println!("after {steps} steps, {stars} stars are where the host has them; the first is at {:?}", end[0]);
    Ok(())
}

fn main() -> isokern::Result<()> {
    let device = Device::from_env()?;
    println!("{}", device.choice());
    run(&device, 1000, 200)
}

#[test]
fn it_follows_the_host() -> isokern::Result<()> {
    [Device::from_env()?, Device::open("check")?].iter().try_for_each(|device| run(device, 20, 3))
}
