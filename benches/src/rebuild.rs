//! The edit loop: what the macros and the primitives add to a build, and how kernels run in a debug build.

use std::process::Command;
use std::time::SystemTime;

use anyhow::Result;

use crate::contest::{median, seconds};
use crate::results::{Results, Row, Target};
use crate::tracker::execute;

const ROUNDS: usize = 3;
/// The groups that are also run in a debug build.
const IN_DEBUG: [&str; 5] = ["heat", "photons", "gradients", "forces", "softmax"];

/// Cargo sets its variable for the programs that it starts, so a packed benchmark has none.
fn cargo(words: &[&str]) -> Option<Command> {
    let mut cargo = Command::new(std::env::var_os("CARGO")?);
    cargo.current_dir(env!("CARGO_MANIFEST_DIR")).args(words).args(["--package", "isokern-bench"]);
    Some(cargo)
}

pub fn run() -> Result<Vec<Row>> {
    let (check, build) = (&["check"][..], &["build", "--release"][..]);
    let marked = |words: &[&str], target| -> Result<_> {
        let work = format!("cargo {}, 1,000 marked lines", words[0]);
        Ok(Row::new(&work, "host", rebuild(words, "rebuild", "marked")?, target)
            .beside("unmarked", rebuild(words, "rebuild", "")?))
    };
    let sort =
        Row::new("cargo build, one sort", "host", rebuild(build, "one_sort", "")?, Target::Seconds(2.0));
    Ok(vec![marked(check, Target::None)?, marked(build, Target::Times(3.0))?, sort])
}

fn rebuild(words: &[&str], example: &str, features: &str) -> Result<Option<f64>> {
    let Some(mut cargo) = cargo(words) else { return Ok(None) };
    cargo.env("CARGO_INCREMENTAL", "0").args(["--example", example, "--features", features]);
    let mut samples = [0.0; 1 + ROUNDS];
    for sample in &mut samples {
        // The example reads this variable, so a new value makes it out of date.
        *sample = seconds(|| execute(cargo.env("ISOKERN_BENCH_EDIT", format!("{:?}", SystemTime::now()))))?;
    }
    // The first round also builds the dependencies.
    Ok(Some(median(&mut samples[1..])))
}

/// Builds this program as the guide advises for debug builds, and runs the examples in it.
pub fn in_debug() -> Result<Vec<Row>> {
    let target = Target::Share(0.8);
    let Some(mut cargo) = cargo(&["run", "--config", "profile.dev.package.isokern-bench.opt-level=3"]) else {
        return Ok(vec![Row::new("debug build", "host", None, target)]);
    };
    let file = tempfile::NamedTempFile::new()?;
    execute(cargo.args(["--", "--backend", "cpu", "--json"]).arg(file.path()).args(IN_DEBUG))?;
    let rename = |row: Row| Row { work: format!("debug build: {}", row.work), target, ..row };
    Ok(Results::read(&[file.path().into()])?.rows.into_iter().map(rename).collect())
}
