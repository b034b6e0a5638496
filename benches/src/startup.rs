//! How long a fresh process of the tracker takes to its first result.

use std::process::Command;

use anyhow::Result;
use isokern::Device;

use crate::contest::{median, seconds};
use crate::results::{Row, Target, short_name};
use crate::tracker::{execute, reconstruct, selector, simulate};

const ROUNDS: usize = 3;

pub fn run(device: &Device) -> Result<Vec<Row>> {
    if !device.info().is_gpu {
        return Ok(Vec::new());
    }
    let folder = tempfile::tempdir()?;
    let hits = simulate("--system pp", &folder.path().join("event"))?;
    let mut tracker = reconstruct(&selector(device.info()), &hits, &folder.path().join("tracks"))?;
    // The driver has a cache of its own, which would hide some of a cold compile.
    tracker.env("ISOKERN_CACHE_DIR", folder.path().join("cache")).env("CUDA_CACHE_DISABLE", "1");
    let mut context = Command::new(std::env::current_exe()?);
    context.args(["--create-context", &device.info().index.to_string()]);

    let cold = seconds(|| execute(&mut tracker))?;
    let (mut warm, mut bare) = ([0.0; ROUNDS], [0.0; ROUNDS]);
    for (warm, bare) in warm.iter_mut().zip(&mut bare) {
        (*warm, *bare) = (seconds(|| execute(&mut tracker))?, seconds(|| execute(&mut context))?);
    }
    let name = short_name(device.info());
    Ok(vec![
        Row::new("first tracks, warm cache", &name, Some(median(&mut warm)), Target::ExtraSeconds(0.15))
            .beside("creating a context", Some(median(&mut bare))),
        Row::new("first tracks, cold cache", &name, Some(cold), Target::Seconds(20.0)),
    ])
}
