//! A program with one sort, whose release build the benchmark `rebuild` times.

use isokern::prelude::*;
use isokern_primitives::Scratch;

fn main() -> isokern::Result<()> {
    let first = option_env!("ISOKERN_BENCH_EDIT").map_or(0, str::len) as u32;
    let device = Device::from_env()?;
    let stream = device.stream()?;
    let (mut keys, mut values) = (device.upload(&[first, 2, 1])?, device.upload(&[0.0f32, 2.0, 1.0])?);
    Scratch::new().on(&stream).sort_by_key(&mut keys, &mut values)?;
    println!("{:?}", stream.download(&values)?);
    Ok(())
}
