//! Closures: `cargo run --release -p isokern --example conjugate_gradients`.
//!
//! This solves Poisson's equation on a square, with a sparse matrix. The dot products have a fixed order, so every
//! device takes the same steps.

use isokern::prelude::*;
use isokern::{Result, for_each, map, sum};

/// A matrix in compressed sparse rows.
#[derive(Args)]
pub(crate) struct Sparse<'a> {
    /// Where each row's entries start, and then their number.
    pub(crate) starts: &'a [u32],
    pub(crate) columns: &'a [u32],
    pub(crate) values: &'a [f64],
}

#[kernel]
fn multiply(t: Thread, matrix: Sparse, x: &[f64], product: Out<f64>) {
    for (row, product) in t.own(product) {
        let entries = matrix.starts[row] as usize..matrix.starts[row + 1] as usize;
        *product = entries.map(|at| matrix.values[at] * x[matrix.columns[at] as usize]).sum();
    }
}

/// The negative Laplacian on a square of points.
pub(crate) fn laplacian(side: u32) -> (Vec<u32>, Vec<u32>, Vec<f64>) {
    let (mut starts, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
    for point in 0..side * side {
        let (y, x) = (point / side, point % side);
        for (y, x) in [(y.wrapping_sub(1), x), (y, x.wrapping_sub(1)), (y, x), (y, x + 1), (y + 1, x)] {
            if y < side && x < side {
                columns.push(y * side + x);
                values.push(if y * side + x == point { 4.0 } else { -1.0 });
            }
        }
        starts.push(columns.len() as u32);
    }
    (starts, columns, values)
}

/// A matrix on the device.
pub(crate) type Matrix<'a> = SparseArgs<&'a Buffer<u32>, &'a Buffer<u32>, &'a Buffer<f64>>;

/// Finds the `x` whose product with the matrix is `wanted`, or stops after so many steps.
pub(crate) fn solve(
    stream: &Stream,
    matrix: Matrix,
    wanted: &Buffer<f64>,
    steps: usize,
) -> Result<Buffer<f64>> {
    let zeros = || stream.device().zeros::<f64>(wanted.len());
    let (mut x, mut direction, mut product) = (zeros()?, zeros()?, zeros()?);
    let mut residual = map!(stream, |b: f64| b, (wanted))?;
    let mut error = sum!(stream, |r: f64| r * r, (&residual))?;
    let mut beta = 0.0;
    for _ in 0..steps {
        if error < 1e-20 {
            break;
        }
        for_each!(stream, |p: &mut f64, r: f64| *p = r + beta * *p, (&mut direction, &residual))?;
        launch!(stream, multiply, Grid::auto(), (matrix, &direction, &mut product))?;
        let alpha = error / sum!(stream, |p: f64, q: f64| p * q, (&direction, &product))?;
        for_each!(stream, |x: &mut f64, p: f64| *x += alpha * p, (&mut x, &direction))?;
        for_each!(stream, |r: &mut f64, q: f64| *r -= alpha * q, (&mut residual, &product))?;
        let before = std::mem::replace(&mut error, sum!(stream, |r: f64| r * r, (&residual))?);
        beta = error / before;
    }
    Ok(x)
}

fn run(device: &Device, side: u32) -> Result<Vec<f64>> {
    let stream = device.stream()?;
    let (starts, columns, values) = laplacian(side);
    let (starts, columns) = (device.upload(&starts)?, device.upload(&columns)?);
    let matrix = SparseArgs { starts: &starts, columns: &columns, values: &device.upload(&values)? };
    let solution = Vec::from_iter((0..side * side).map(|point| f64::from(point % 7)));
    let mut wanted = device.zeros(solution.len())?;
    launch!(stream, multiply, Grid::auto(), (matrix, &device.upload(&solution)?, &mut wanted))?;

    let x = stream.download(&solve(&stream, matrix, &wanted, 10_000)?)?;
    assert!(x.iter().zip(&solution).all(|(found, known)| (found - known).abs() < 1e-6));
    println!("all {} unknowns are within a millionth of the known solution", x.len());
    Ok(x)
}

fn main() -> Result<()> {
    let device = Device::from_env()?;
    println!("{}", device.choice());
    run(&device, 400).map(drop)
}

#[test]
fn every_device_takes_the_same_steps() -> Result<()> {
    assert_eq!(run(&Device::from_env()?, 4)?, run(&Device::open("check")?, 4)?);
    Ok(())
}
