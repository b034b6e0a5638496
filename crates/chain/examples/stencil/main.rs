//! A tiled stencil with halo exchange: `cargo run --release -p isokern-chain --example stencil`.

mod heat;

use isokern::Device;
use isokern_chain::{Config, Result, Runner};

const SIDE: usize = 512;

/// A cold plate with one hot row.
fn plate(hot_row: usize) -> Vec<f32> {
    (0..SIDE * SIDE).map(|cell| if cell / SIDE == hot_row { 100.0 } else { 0.0 }).collect()
}

fn main() -> Result<()> {
    let device = Device::from_env()?;
    println!("{}", device.choice());
    let config = Config::new().streams(4).pipeline(2).profile(true);
    let mut runner = Runner::new(heat::Heat { width: SIDE, sweeps: 100 }, &device, &config)?;

    let (hot_rows, mut profile) = ([0, 127, 300], isokern_chain::Profile::default());
    for (row, (_, result)) in hot_rows.into_iter().zip(runner.run_all(hot_rows.map(plate))) {
        let finished = result?;
        println!(
            "row {row} has cooled from 100 to {}, and ten rows on it is {}",
            finished.output[row],
            finished.output[row + 10]
        );
        profile.merge(finished.profile);
    }
    println!("{profile}\nmemory: {}", runner.memory()[0]);
    Ok(())
}
