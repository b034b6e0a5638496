//! 16-bit floats: `cargo run --release -p isokern --features half --example softmax`.
//!
//! Layer normalisation and then softmax, for each row of a matrix. A block takes a row at a time, and works in `f32`.

use half::bf16;
use isokern::prelude::*;
use isokern::{Random, Result, Shaped, View2};

pub(crate) const EPSILON: f32 = 1e-5;

#[kernel(block = BlockSize::preferred(256))]
pub(crate) fn layer_norm(t: Thread, input: View2<bf16>, output: View2<Scatter<bf16>>) {
    let [rows, columns] = input.shape();
    for y in t.block_items(rows) {
        let row = input.row(y);
        let mean = t.block_reduce_over(columns, 0.0, |x| row[x].to_f32(), |a, b| a + b) / columns as f32;
        let square = |x: usize| (row[x].to_f32() - mean).powi(2);
        let variance = t.block_reduce_over(columns, 0.0, square, |a, b| a + b) / columns as f32;
        let scale = (variance + EPSILON).sqrt().recip();
        for x in t.block_stride(columns) {
            output[[y, x]].set(bf16::from_f32((row[x].to_f32() - mean) * scale));
        }
    }
}

#[kernel(block = BlockSize::preferred(256))]
pub(crate) fn softmax(t: Thread, input: View2<bf16>, output: View2<Scatter<bf16>>) {
    let [rows, columns] = input.shape();
    for y in t.block_items(rows) {
        let row = input.row(y);
        let peak = t.block_reduce_over(columns, f32::NEG_INFINITY, |x| row[x].to_f32(), |a, b| a.max(b));
        let weight = |x: usize| (row[x].to_f32() - peak).exp();
        let scale = t.block_reduce_over(columns, 0.0, weight, |a, b| a + b).recip();
        for x in t.block_stride(columns) {
            output[[y, x]].set(bf16::from_f32(weight(x) * scale));
        }
    }
}

fn in_double_precision(row: &[bf16]) -> Vec<f64> {
    let values = row.iter().map(|value| value.to_f64());
    let mean = values.clone().sum::<f64>() / row.len() as f64;
    let variance = values.clone().map(|value| (value - mean).powi(2)).sum::<f64>() / row.len() as f64;
    let weights = values.map(|value| ((value - mean) / (variance + f64::from(EPSILON)).sqrt()).exp());
    let total: f64 = weights.clone().sum();
    weights.map(|weight| weight / total).collect()
}

fn run(device: &Device, [rows, columns]: [usize; 2]) -> Result<Vec<bf16>> {
    let mut random = Random::new(1, 0);
    let values =
        Vec::from_iter((0..rows * columns).map(|_| bf16::from_f32(3.0 + 2.0 * random.normal::<f32>())));

    let stream = device.stream()?;
    let input = Shaped::new(device.upload(&values)?, [rows, columns])?;
    let mut normal = Shaped::zeros(device, [rows, columns])?;
    let mut shares = Shaped::zeros(device, [rows, columns])?;
    launch!(stream, layer_norm, Grid::auto(), (&input, &mut normal))?;
    launch!(stream, softmax, Grid::auto(), (&normal, &mut shares))?;
    let shares = shares.download(&stream)?;

    let expected = values.chunks(columns).flat_map(in_double_precision);
    assert!(
        shares.iter().zip(expected).all(|(found, expected)| (found.to_f64() / expected - 1.0).abs() < 0.03)
    );
    println!("{rows} rows of {columns} agree with double precision, to the precision of bf16");
    Ok(shares)
}

fn main() -> Result<()> {
    let device = Device::from_env()?;
    println!("{}", device.choice());
    run(&device, [1024, 4096]).map(drop)
}

#[test]
fn the_shares_have_the_same_bits_everywhere() -> Result<()> {
    assert!(run(&Device::from_env()?, [3, 700])? == run(&Device::open("check")?, [3, 700])?);
    Ok(())
}
