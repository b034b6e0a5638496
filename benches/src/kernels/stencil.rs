//! A step of diffusion with a seven-point stencil. Rows run on into each other, and the field has a spare plane at
//! each end, so no point is on an edge.

use anyhow::Result;
use bytemuck::cast_slice;
use isokern::prelude::*;
use rayon::prelude::*;

use super::{OF_RAYON, grid_for};
use crate::contest::Contest;
use crate::data::{Quad, fraction, random};
use crate::results::Row;
use crate::sides::{Instructions, Ours, Problem, on_rayon};

/// In quads.
const ROW: usize = 512 / 4;
const PLANE: usize = 512 * ROW;
const LEN: usize = 128 * PLANE;

#[device]
fn point(centre: f32, [west, east]: [f32; 2], [south, north]: [f32; 2], [below, above]: [f32; 2]) -> f32 {
    (west + east + (south + north) + (below + above)).mul_add(0.125, 0.25 * centre)
}

pub struct Diffuse;

#[kernel]
impl Kernel for Diffuse {
    fn thread(t: Thread, field: &[Quad], output: Out<Quad>) {
        for (i, output) in t.own(output) {
            // One check covers all the neighbours.
            let near = &field[i..][..2 * PLANE + 1];
            let (Quad(centre), Quad(below), Quad(above)) = (near[PLANE], near[0], near[2 * PLANE]);
            let (Quad(south), Quad(north)) = (near[PLANE - ROW], near[PLANE + ROW]);
            let line =
                [near[PLANE - 1].0[3], centre[0], centre[1], centre[2], centre[3], near[PLANE + 1].0[0]];
            let mut next = [0.0; 4];
            for k in 0..4 {
                next[k] =
                    point(centre[k], [line[k], line[k + 2]], [south[k], north[k]], [below[k], above[k]]);
            }
            *output = Quad(next);
        }
    }
}

/// `near` starts a plane before the output's first point.
#[inline(always)]
fn piece(near: &[f32], output: &mut [f32]) {
    let (row, plane, len) = (4 * ROW, 4 * PLANE, output.len());
    let [centre, west, east, south, north, below, above] =
        [plane, plane - 1, plane + 1, plane - row, plane + row, 0, 2 * plane];
    let (centre, west, east) = (&near[centre..][..len], &near[west..][..len], &near[east..][..len]);
    let (south, north) = (&near[south..][..len], &near[north..][..len]);
    let (below, above) = (&near[below..][..len], &near[above..][..len]);
    for i in 0..len {
        output[i] = point(centre[i], [west[i], east[i]], [south[i], north[i]], [below[i], above[i]]);
    }
}

pub fn run(device: &Device) -> Result<Vec<Row>> {
    let field = random(LEN + 2 * PLANE, 1, |four| Quad(four.map(fraction)));
    let (on_device, grid) = (device.upload(&field)?, grid_for(device, LEN));
    let ours = Ours::new(device, LEN, |stream, output| {
        launch!(stream, Diffuse, grid, (&on_device, output)).map(drop)
    })?;
    let by_hand = |set: Instructions, output: &mut [f32]| {
        output.par_chunks_mut(PLANE).enumerate().for_each(|(number, output)| {
            set.run(
                #[inline(always)]
                || piece(&cast_slice(&field)[number * PLANE..], output),
            );
        });
    };
    let peers = if device.info().is_gpu {
        Problem::new("stencil", [&field, &[]], LEN)
            .peers(device, include_str!("../../peers/cuda/stencil.cu"))?
    } else {
        vec![on_rayon(OF_RAYON, 4 * LEN, by_hand)]
    };
    let bytes = 2 * LEN * size_of::<Quad>();
    Contest::new(device, "stencil, 512 × 512 × 128").amount(bytes as f64, "GB/s").run(ours, peers)
}
