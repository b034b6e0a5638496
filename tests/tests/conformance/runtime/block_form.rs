//! Kernels written for a whole block, in phases.

use isokern::Result;
use isokern::prelude::*;

use super::{stream, upload, zeros};

const TILE: usize = 8;

struct Product;

#[kernel]
impl Kernel for Product {
    type Shared = [[[Cell<f32>; TILE]; TILE]; 2];
    const BLOCK: BlockSize = BlockSize::exactly_xyz([TILE, TILE, 1]);

    fn block(b: Block<Self::Shared>, n: usize, left: &[f32], right: &[f32], out: &[Scatter<f32>]) {
        let sum = b.local(0.0_f32);
        for start in (0..n).step_by(TILE) {
            b.each_thread(|t| {
                let ([x, y, _], [column, row, _]) = (t.thread_xyz(), t.global_xyz());
                b.shared()[0][y][x].set(if row < n && start + x < n {
                    left[row * n + start + x]
                } else {
                    0.0
                });
                b.shared()[1][y][x].set(if column < n && start + y < n {
                    right[(start + y) * n + column]
                } else {
                    0.0
                });
            });
            b.each_thread(|t| {
                let [x, y, _] = t.thread_xyz();
                for k in 0..TILE {
                    sum.set(t, b.shared()[0][y][k].get().mul_add(b.shared()[1][k][x].get(), sum.get(t)));
                }
            });
        }
        b.each_thread(|t| {
            let [column, row, _] = t.global_xyz();
            if row >= n || column >= n {
                return;
            }
            out[row * n + column].set(sum.get(t));
        });
    }
}

#[test]
fn a_tiled_product_has_the_bits_of_a_plain_one() -> Result<()> {
    let n = 21;
    let [left, right] =
        [3.0, 7.0].map(|divisor| Vec::from_iter((0..n * n).map(|i| (i % 17) as f32 / divisor - 1.0)));
    let element =
        |i: usize| (0..n).fold(0.0, |sum, k| left[i / n * n + k].mul_add(right[k * n + i % n], sum));
    let expected: Vec<f32> = (0..n * n).map(element).collect();

    let (stream, left, right, mut out) = (stream(), upload(left), upload(right), zeros(n * n));
    launch!(stream, Product, Grid::new([3, 3, 1], [TILE, TILE, 1]), (n, &left, &right, &mut out))?;
    assert_eq!(stream.download(&out)?, expected);
    Ok(())
}

#[test]
fn code_between_phases_reads_what_a_phase_wrote() -> Result<()> {
    /// Levels the threads above the mean until all are level. Each keeps the total at which it fell.
    struct Level;
    #[kernel]
    impl Kernel for Level {
        type Shared = Atomic<u32>;

        fn block(b: Block<Self::Shared>, size: u32, out: &[Scatter<u32>]) {
            let (height, fell_at) = (b.local(0_u32), b.local(0_u32));
            b.each_thread(|t| height.set(t, t.thread_index() as u32));
            loop {
                b.each_thread(|_| b.shared().set(0));
                b.each_thread(|t| {
                    b.shared().add(height.get(t));
                });
                let total = b.shared().get();
                if total == 0 {
                    break;
                }
                b.each_thread(|t| {
                    if height.get(t) > total / size {
                        height.set(t, 0);
                        fell_at.set(t, total);
                    }
                });
            }
            b.each_thread(|t| out[t.global_index()].set(fell_at.get(t)));
        }
    }

    for size in [1, 5, 33, 200] {
        let (mut heights, mut expected): (Vec<u32>, _) = ((0..size).collect(), vec![0; size as usize]);
        while let total @ 1.. = heights.iter().sum::<u32>() {
            for (height, fell_at) in
                heights.iter_mut().zip(&mut expected).filter(|(height, _)| **height > total / size)
            {
                (*height, *fell_at) = (0, total);
            }
        }
        let (stream, mut out) = (stream(), zeros(2 * size as usize));
        launch!(stream, Level, Grid::blocks(2).with_block(size as usize), (size, &mut out))?;
        assert_eq!(stream.download(&out)?, expected.repeat(2));
    }
    Ok(())
}
