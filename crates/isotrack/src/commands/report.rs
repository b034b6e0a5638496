//! `isotrack report`: writes one self-contained HTML page about a reconstruction.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::options::output_path;
use crate::output::{Document, Kind, Lock, REPORT_FILE, Sources};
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
    #[arg(long, value_name = "FILE", value_parser = output_path())]
    out: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Result<()> {
    let path = arguments.out.clone().unwrap_or_else(|| arguments.folder.join(REPORT_FILE));
    ensure!(!path.is_dir(), "{} is a folder, but --out takes the page's file", path.display());
    // A run that replaced the tracks meanwhile would be left with a page about the old ones.
    let is_beside_tracks = path.parent().is_some_and(|parent| is_same_folder(parent, &arguments.folder));
    let _lock = is_beside_tracks.then(|| Lock::take(&arguments.folder)).transpose()?;
    let sources = Sources::new(arguments.hits.as_deref());
    let page = Document::at(&path, Kind::Report, &sources)?;
    let report = Report::read(&arguments.folder, arguments.hits.as_deref(), arguments.truth.as_deref())?;
    page.write(&report.page()?)?;
    report.notes.iter().for_each(|note| eprintln!("warning: {note}"));
    writeln!(out, "the report is in {}", path.display())?;
    Ok(())
}

fn is_same_folder(first: &Path, second: &Path) -> bool {
    let whole = |folder: &Path| folder.join(".").canonicalize().ok();
    whole(first).is_some_and(|first| Some(first) == whole(second))
}
