//! The algorithms of `../cuda`. CubeCL lets its compiler fuse, so each is written to leave nothing to fuse.

use cubecl::prelude::*;

type Quad = Vector<f32, Const<4>>;

#[cube(launch_unchecked)]
pub fn matmul(a: &Array<Quad>, b: &Array<Quad>, output: &mut Array<Quad>, side: usize) {
    let mut left = SharedMemory::<f32>::new_aligned(2048usize, 32usize);
    let mut right = SharedMemory::<Quad>::new_aligned(512usize, 32usize);
    let t = UNIT_POS_X as usize;
    let quads = side / 4;
    let row = CUBE_POS_Y as usize * 128;
    let column = CUBE_POS_X as usize * 32;
    let x = t % 4 + t / 32 % 4 * 4;
    let y = t / 4 % 8 + t / 128 * 8;
    let mut sums = Array::<Quad>::new(16usize);
    #[unroll]
    for k in 0..16usize {
        sums[k] = Quad::new(0.0f32);
    }
    for step in 0..side / 16 {
        #[unroll]
        for half in 0..2usize {
            let of_a = a[(row + t % 128) * quads + 4 * step + t / 128 * 2 + half];
            #[unroll]
            for k in 0..4usize {
                left[(t / 128 * 8 + half * 4 + k) * 128 + t % 128] = of_a[k];
            }
            right[2 * t + half] = b[(16 * step + t / 16) * quads + column + t % 16 * 2 + half];
        }
        sync_cube();
        #[unroll]
        for k in 0..16usize {
            let low = right[k * 32 + 2 * x];
            let high = right[k * 32 + 2 * x + 1];
            #[unroll]
            for r in 0..8usize {
                let factor = Quad::new(left[k * 128 + 8 * y + r]);
                sums[2 * r] = fma(factor, low, sums[2 * r]);
                sums[2 * r + 1] = fma(factor, high, sums[2 * r + 1]);
            }
        }
        sync_cube();
    }
    #[unroll]
    for k in 0..16usize {
        output[(row + 8 * y + k / 2) * quads + column + 2 * x + k % 2] = sums[k];
    }
}

const ROW: usize = 512 / 4;
const PLANE: usize = 512 * ROW;

#[cube(launch_unchecked)]
pub fn stencil(field: &Array<Quad>, output: &mut Array<Quad>, size: usize) {
    if ABSOLUTE_POS < size {
        let at = ABSOLUTE_POS + PLANE;
        let centre = field[at];
        let before = field[at - 1];
        let after = field[at + 1];
        let mut sides = Quad::empty();
        sides[0] = before[3] + centre[1];
        sides[1] = centre[0] + centre[2];
        sides[2] = centre[1] + centre[3];
        sides[3] = centre[2] + after[0];
        let sum = sides + (field[at - ROW] + field[at + ROW]) + (field[at - PLANE] + field[at + PLANE]);
        output[ABSOLUTE_POS] = fma(sum, Quad::new(0.125f32), Quad::new(0.25f32) * centre);
    }
}

#[cube(launch_unchecked)]
pub fn nbody(bodies: &Array<Quad>, output: &mut Array<f32>, size: usize) {
    if ABSOLUTE_POS < size {
        let own = bodies[ABSOLUTE_POS];
        let mut sum = Quad::new(0.0f32);
        for four in 0..size / 4 {
            #[unroll]
            for k in 0..4usize {
                let other = bodies[4 * four + k];
                let x = other[0] - own[0];
                let y = other[1] - own[1];
                let z = other[2] - own[2];
                let square = fma(x, x, fma(y, y, fma(z, z, 0.001f32)));
                let pull = other[3] / (square * square.sqrt());
                sum[0] = fma(x, pull, sum[0]);
                sum[1] = fma(y, pull, sum[1]);
                sum[2] = fma(z, pull, sum[2]);
            }
        }
        #[unroll]
        for axis in 0..3usize {
            output[axis * size + ABSOLUTE_POS] = sum[axis];
        }
    }
}

#[cube(launch_unchecked)]
pub fn histogram(items: &Array<Vector<u32, Const<4>>>, output: &mut Array<Atomic<u32>>, size: usize) {
    let counts = SharedMemory::<Atomic<u32>>::new(256usize);
    let t = UNIT_POS_X as usize;
    counts[t].store(0u32);
    sync_cube();
    for i in range_stepped(ABSOLUTE_POS, size, CUBE_COUNT_X as usize * 256) {
        let four = items[i];
        #[unroll]
        for k in 0..4usize {
            counts[(four[k] >> 24) as usize].fetch_add(1u32);
        }
    }
    sync_cube();
    output[t].fetch_add(counts[t].load());
}
