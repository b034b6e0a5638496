//! Runs generated kernels, and compares them with their oracles. `docs/development.md` is the manual.

mod case;
mod compare;
mod data;
pub mod kernel;
pub mod oracle;
mod panics;
mod team;

use std::process::ExitCode;

pub use case::Case;
pub use compare::{Summary, compare};
pub use data::Scalars;
use isokern::{Device, Error, Result};
pub use isokern_fuzz_generator::Features;

/// The `main` of a program of cases, whose arguments are `PART PARTS BACKEND...`.
///
/// It runs one of that many equal parts of the cases.
pub fn main(batches: &[&[Case]]) -> ExitCode {
    match run(batches, &std::env::args().skip(1).collect::<Vec<_>>()) {
        Ok(summary) => {
            println!("{summary}");
            ExitCode::from(u8::from(!summary.differences.is_empty()))
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(batches: &[&[Case]], arguments: &[String]) -> Result<Summary> {
    let number = |at: usize| arguments.get(at).and_then(|text| text.parse::<usize>().ok());
    let (Some(part), Some(parts @ 1..), Some(backends @ [_, ..])) =
        (number(0), number(1), arguments.get(2..))
    else {
        return Err(Error::Invalid("the arguments are PART PARTS BACKEND...".into()));
    };
    let devices = backends.iter().map(|name| Device::open(name)).collect::<Result<Vec<_>>>()?;
    let cases: Vec<_> = batches.concat().into_iter().skip(part).step_by(parts).collect();
    Ok(compare(&cases, &devices))
}

/// The devices that tests run on: the selected one, `cpu` and `check`.
pub fn devices() -> Result<Vec<Device>> {
    let mut devices = vec![Device::from_env()?];
    for always in ["cpu", "check"] {
        if always != devices[0].info().backend {
            devices.push(Device::open(always)?);
        }
    }
    Ok(devices)
}
