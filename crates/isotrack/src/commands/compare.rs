//! `isotrack compare`: where two runs first part.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use isokern_chain::Dump;

#[derive(clap::Args)]
pub struct Arguments {
    /// A folder that `reconstruct --dump` wrote
    first: PathBuf,
    /// Another, from a run with the same dumps and lanes
    second: PathBuf,
}

pub fn run(Arguments { first, second }: &Arguments, out: &mut impl Write) -> Result<()> {
    let read = |folder: &PathBuf| {
        Dump::read(folder).with_context(|| format!("{} is not a whole dump", folder.display()))
    };
    let (first, second) = (read(first)?, read(second)?);
    if let Some(difference) = first.first_difference(&second) {
        bail!("the runs first differ in {difference}");
    }
    Ok(writeln!(out, "The {} tables are the same.", first.tables().len())?)
}
