//! Carries on in a fresh process, when this one has spoiled its GPU.

use std::convert::Infallible;
use std::io::{Seek, Write};
use std::process::Command;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::input::pipes::Copies;
use crate::team::{RunId, Tally, Ticket};

const VARIABLE: &str = "ISOTRACK_RESTART";

/// How far the earlier processes have got.
#[derive(Default, Serialize, Deserialize)]
pub struct Progress {
    /// `None` until the run has begun.
    pub run_id: Option<RunId>,
    /// The file of the first event that has no verdict yet.
    pub next: usize,
    /// Which of that file's events it is.
    #[serde(default)]
    pub event: usize,
    /// The verdicts before it.
    #[serde(flatten)]
    pub tally: Tally,
    /// What has happened to that event: a line for each time that it spoiled the GPU.
    pub recoveries: Vec<String>,
    #[serde(default)]
    pub pipes: Copies,
}

impl Progress {
    pub fn run_id(&self) -> RunId {
        self.run_id.expect("the run has begun")
    }

    pub fn ticket(&self) -> Ticket {
        Ticket { file: self.next, event: self.event }
    }

    /// `None` in the first process.
    pub fn inherited() -> Result<Option<Self>> {
        let parse = |text: String| {
            serde_json::from_str(&text)
                .with_context(|| format!("{VARIABLE} is for isotrack's own use; unset it"))
        };
        std::env::var(VARIABLE).ok().map(parse).transpose()
    }

    /// Replaces this process by one with the same arguments, and with `input` as its standard input.
    pub fn restart(&self, input: Option<&[u8]>) -> Result<Infallible> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(std::env::args_os().skip(1)).env(VARIABLE, serde_json::to_string(self)?);
        if let Some(input) = input {
            let mut file = tempfile::tempfile()?;
            file.write_all(input).and_then(|()| file.rewind())?;
            command.stdin(file);
        }
        replace_process(&mut command).context("cannot start a fresh process")
    }
}

#[cfg(unix)]
fn replace_process(command: &mut Command) -> std::io::Result<Infallible> {
    Err(std::os::unix::process::CommandExt::exec(command))
}

#[cfg(not(unix))]
fn replace_process(command: &mut Command) -> std::io::Result<Infallible> {
    std::process::exit(command.status()?.code().unwrap_or(1))
}
