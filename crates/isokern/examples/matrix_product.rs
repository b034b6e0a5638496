//! A tiled kernel in the block form: `cargo run --release -p isokern --example matrix_product`.
//!
//! A block works out one tile of the product. In turn its threads copy a tile of each factor into shared memory, and
//! multiply the two. A barrier follows each `each_thread`; on the CPU, each is a plain loop.

use isokern::prelude::*;

const TILE: usize = 16;

#[derive(Shared)]
struct Tiles {
    a: [[Cell<f32>; TILE]; TILE],
    b: [[Cell<f32>; TILE]; TILE],
}

struct Product;

#[kernel]
impl Kernel for Product {
    type Shared = Tiles;
    const BLOCK: BlockSize = BlockSize::exactly_xyz([TILE, TILE, 1]);

    fn block(block: Block<Self::Shared>, side: usize, a: &[f32], b: &[f32], product: &[Scatter<f32>]) {
        let (tiles, sum) = (block.shared(), block.local(0.0f32));
        for step in 0..side.div_ceil(TILE) {
            block.each_thread(|t| {
                let ([x, y, _], [column, row, _]) = (t.thread_xyz(), t.global_xyz());
                tiles.a[y][x].set(element(a, side, row, step * TILE + x));
                tiles.b[y][x].set(element(b, side, step * TILE + y, column));
            });
            block.each_thread(|t| {
                let ([x, y, _], mut total) = (t.thread_xyz(), sum.get(t));
                for k in 0..TILE {
                    total += tiles.a[y][k].get() * tiles.b[k][x].get();
                }
                sum.set(t, total);
            });
        }
        block.each_thread(|t| {
            let [column, row, _] = t.global_xyz();
            if row < side && column < side {
                product[row * side + column].set(sum.get(t));
            }
        });
    }
}

/// Zero beyond the edges, so that the side need not be a multiple of the tile's.
#[device]
fn element(matrix: &[f32], side: usize, row: usize, column: usize) -> f32 {
    if row < side && column < side { matrix[row * side + column] } else { 0.0 }
}

fn run(device: &Device, side: usize) -> isokern::Result<()> {
    let [a, b] = [7, 11].map(|n| (0..side * side).map(|i| 1.0 / (1 + i % n) as f32).collect::<Vec<_>>());

    let (stream, mut product) = (device.stream()?, device.alloc(side * side)?);
    let grid = Grid::new([side.div_ceil(TILE), side.div_ceil(TILE), 1], [TILE, TILE, 1]);
    launch!(stream, Product, grid, (side, &device.upload(&a)?, &device.upload(&b)?, &mut product))?;

    // The terms are added in the same order, so no tolerance is needed.
    for (i, value) in stream.download(&product)?.into_iter().enumerate() {
        let (row, column) = (i / side, i % side);
        assert_eq!(value, (0..side).map(|k| a[row * side + k] * b[k * side + column]).sum::<f32>());
    }
    println!("the product of two {side} by {side} matrices has the bits of the host's");
    Ok(())
}

fn main() -> isokern::Result<()> {
    let device = Device::from_env()?;
    println!("{}", device.choice());
    run(&device, 500)
}

#[test]
fn it_multiplies() -> isokern::Result<()> {
    [Device::from_env()?, Device::open("check")?].iter().try_for_each(|device| run(device, 20))
}
