//! The pull of every body on every other, which is limited by square roots and divisions.

use anyhow::Result;
use isokern::prelude::*;
use rayon::prelude::*;

use super::{OF_RAYON, grid_for, in_order};
use crate::contest::{Contender, Contest, Peer};
use crate::data::{Quad, fraction, random};
use crate::results::{Row, Target};
use crate::sides::{FAST_MATHS, Instructions, Ours, Problem, on_rayon, with_fast_maths};

/// Added to the square of each distance.
const SOFTENING: f32 = 0.001;
/// The bodies that the peer on the CPU takes at once.
const WIDTH: usize = 16;

pub struct Forces;

#[kernel]
impl Kernel for Forces {
    /// A body is its position and its mass. Their number is a multiple of the lanes. The output has all
    /// the pulls along x, then those along y, and then those along z.
    fn thread(t: Thread, bodies: &[Quad], output: &[Scatter<f32>]) {
        for group in t.stride(bodies.len() / lanes()) {
            let own = &bodies[group * lanes()..][..lanes()];
            let along = |axis: usize| Lanes::from_fn(|lane| own[lane].0[axis]);
            let (own, mut sums) = ([along(0), along(1), along(2)], [Lanes::splat(0.0f32); 3]);
            #[unroll(4)]
            for &other in bodies {
                add_pull(&mut sums, &own, other);
            }
            for axis in 0..3 {
                in_order(sums[axis]).store(output, axis * bodies.len() + group * lanes());
            }
        }
    }
}

#[device]
fn add_pull(sums: &mut [Lanes<f32>; 3], own: &[Lanes<f32>; 3], Quad(other): Quad) {
    let (x, y, z) = (other[0] - own[0], other[1] - own[1], other[2] - own[2]);
    let square = x.mul_add(x, y.mul_add(y, z.mul_add(z, Lanes::splat(SOFTENING))));
    let pull = other[3] / (square * square.sqrt());
    *sums = [x.mul_add(pull, sums[0]), y.mul_add(pull, sums[1]), z.mul_add(pull, sums[2])];
}

#[inline(always)]
fn group(bodies: &[Quad], own: &[Quad]) -> [[f32; WIDTH]; 3] {
    let (mut at, mut sums) = ([[0f32; WIDTH]; 3], [[0f32; WIDTH]; 3]);
    for (lane, Quad(own)) in own.iter().enumerate() {
        (at[0][lane], at[1][lane], at[2][lane]) = (own[0], own[1], own[2]);
    }
    for Quad(other) in bodies {
        for lane in 0..WIDTH {
            let (x, y, z) = (other[0] - at[0][lane], other[1] - at[1][lane], other[2] - at[2][lane]);
            let square = x.mul_add(x, y.mul_add(y, z.mul_add(z, SOFTENING)));
            let pull = other[3] / (square * square.sqrt());
            for (sums, distance) in sums.iter_mut().zip([x, y, z]) {
                sums[lane] = distance.mul_add(pull, sums[lane]);
            }
        }
    }
    sums
}

pub fn run(device: &Device) -> Result<Vec<Row>> {
    let len = if device.info().is_gpu { 1 << 17 } else { 1 << 14 };
    let bodies = random(len, 1, |four| Quad(four.map(fraction)));
    let by_hand = |set: Instructions, output: &mut [f32]| {
        let pulls = |own| {
            set.run(
                #[inline(always)]
                || group(&bodies, own),
            )
        };
        let groups: Vec<_> = bodies.par_chunks(WIDTH).map(pulls).collect();
        for (index, run) in output.as_chunks_mut().0.iter_mut().enumerate() {
            *run = groups[index % groups.len()][index / groups.len()];
        }
    };
    let peers = if device.info().is_gpu {
        Problem { output_bytes: 3 * len * size_of::<f32>(), ..Problem::new("nbody", [&bodies, &[]], len) }
            .peers(device, include_str!("../../peers/cuda/nbody.cu"))?
    } else {
        vec![on_rayon(OF_RAYON, 3 * len, by_hand)]
    };
    let contest = Contest::new(device, &format!("n-body, 2^{} bodies", len.ilog2()));
    let contest = Contest { times: 1, ..contest.amount((len * len) as f64, "Gpair/s") };
    let mut rows = contest.run(ours(device, &bodies)?, peers)?;
    if device.info().is_gpu {
        let fast = ours(&Device::open(&with_fast_maths(device.info()))?, &bodies)?;
        let peers = vec![Peer::new(FAST_MATHS, Target::None, fast)];
        rows.extend(contest.roughly::<f32>(1e-3).run(ours(device, &bodies)?, peers)?);
    }
    Ok(rows)
}

fn ours(device: &Device, bodies: &[Quad]) -> Result<impl Contender + use<>> {
    let (bodies, grid) = (device.upload(bodies)?, grid_for(device, bodies.len()));
    Ours::new(device, 3 * bodies.len(), move |stream, output| {
        launch!(stream, Forces, grid, (&bodies, output)).map(drop)
    })
}
