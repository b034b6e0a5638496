//! `isotrack report`: writes one self-contained HTML page about a reconstruction.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;

use crate::output::Folder;
use crate::report::Report;

#[derive(clap::Args)]
pub struct Arguments {
    /// The folder that `reconstruct` wrote for one event
    #[arg(value_name = "OUT_DIR")]
    folder: PathBuf,
    /// A folder with the event's truth or reference tracks, as for `score`; adds efficiency and resolution
    #[arg(long, value_name = "EVENT_DIR")]
    truth: Option<PathBuf>,
    /// The event's clusters [default: the file that the summary names]
    #[arg(long, value_name = "FILE")]
    hits: Option<PathBuf>,
    /// The page [default: OUT_DIR/report.html]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let report = Report::read(&arguments.folder, arguments.hits.as_deref(), arguments.truth.as_deref())?;
    let path = arguments.out.clone().unwrap_or_else(|| arguments.folder.join("report.html"));
    Folder::write_file(&path, |file| Ok(file.write_all(report.page()?.as_bytes())?))?;
    report.notes.iter().for_each(|note| eprintln!("warning: {note}"));
    writeln!(out, "the report is in {}", path.display())?;
    Ok(())
}
