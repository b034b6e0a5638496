//! What the macros add to a rebuild: the example `rebuild`, with its functions marked and unmarked.

use std::process::Command;
use std::time::SystemTime;

use anyhow::Result;

use crate::contest::{median, seconds};
use crate::results::{Row, Target};
use crate::tracker::execute;

const ROUNDS: usize = 3;

pub fn run() -> Result<Vec<Row>> {
    // Cargo sets this for the programs that it starts, so a packed benchmark has none.
    let cargo = std::env::var_os("CARGO");
    let row = |verb: &str, flags: &[&str]| {
        let time = |features| {
            cargo.as_ref().map(|cargo| rebuild(Command::new(cargo).arg(verb).args(flags), features))
        };
        let work = format!("cargo {verb}, 1,000 marked lines");
        Ok(Row::new(&work, "host", time("marked").transpose()?, Target::None)
            .beside("unmarked", time("").transpose()?))
    };
    [row("check", &[]), row("build", &["--release"])].into_iter().collect()
}

fn rebuild(cargo: &mut Command, features: &str) -> Result<f64> {
    cargo.current_dir(env!("CARGO_MANIFEST_DIR")).env("CARGO_INCREMENTAL", "0");
    cargo.args(["--package", "isokern-bench", "--example", "rebuild", "--features", features]);
    let mut samples = [0.0; 1 + ROUNDS];
    for sample in &mut samples {
        // The example reads this variable, so a new value makes it out of date.
        *sample = seconds(|| execute(cargo.env("ISOKERN_BENCH_EDIT", format!("{:?}", SystemTime::now()))))?;
    }
    // The first round also builds the dependencies.
    Ok(median(&mut samples[1..]))
}
