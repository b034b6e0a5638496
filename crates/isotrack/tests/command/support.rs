//! Starts the binary, and holds an event in a scratch folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use assert_cmd::Command;
use assert_cmd::assert::Assert;
use serde_json::Value;
use tempfile::TempDir;

/// A few dozen tracks.
pub const SMALL: &str = "--system pp --collisions 3";
/// About a thousand tracks, enough for them to compete for clusters.
pub const BUSY: &str = "--centrality 45";

/// `ISOTRACK` names it where the tests were built elsewhere.
pub fn binary() -> PathBuf {
    env::var_os("ISOTRACK").unwrap_or(env!("CARGO_BIN_EXE_isotrack").into()).into()
}

/// The binary, with flags that hold no spaces.
pub fn isotrack(arguments: &str) -> Command {
    let mut command = Command::new(binary());
    command.args(arguments.split_whitespace());
    command
}

pub fn stdout(run: Assert) -> String {
    String::from_utf8(run.get_output().stdout.clone()).unwrap()
}

pub fn stderr(run: Assert) -> String {
    String::from_utf8(run.get_output().stderr.clone()).unwrap()
}

/// Asserts that a run failed in an orderly way, and that its message holds each of `parts`.
#[track_caller]
pub fn assert_error(run: Assert, parts: &[&str]) {
    let message = stderr(run.code(1));
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in:\n{message}");
    }
}

/// A scratch folder in which commands run. A simulated event is in `event/`.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with_event(flags: &str) -> Self {
        let scratch = Self::new();
        scratch.run(&format!("simulate --out event {flags}")).success();
        scratch
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = isotrack(arguments);
        command.current_dir(self.0.path());
        command
    }

    pub fn run(&self, arguments: &str) -> Assert {
        self.command(arguments).assert()
    }

    /// Reconstructs a file into `out/`, in 5 kG unless the flags say otherwise, and gives the text of both tables.
    pub fn reconstruct(&self, hits: &str, flags: &str) -> [String; 2] {
        let field = if flags.contains("--bz") { "" } else { "--bz 5" };
        self.run(&format!("reconstruct {hits} --out out {field} {flags}")).success();
        ["out/tracks.csv", "out/assignments.csv"].map(|name| self.read(name))
    }

    /// Simulates small events in `events/1`, `events/2` and so on, and gives a table of them all, with its rows mixed.
    pub fn simulate_events(&self, count: u32) -> String {
        let mut lines = Vec::new();
        for seed in 1..=count {
            self.run(&format!("simulate --out events/{seed} --seed {seed} {SMALL}")).success();
            let hits = self.read(&format!("events/{seed}/hits.csv"));
            lines.extend(hits.lines().skip(1).map(|line| format!("{line},{seed}\n")));
        }
        lines.sort();
        "hit_id,sector,row,x,y,z,charge,bz_kg,event\n".to_owned() + &lines.concat()
    }

    /// The bytes of every file in and below a folder, by its path there. Summaries hold times, and are left empty.
    pub fn files(&self, folder: &str) -> BTreeMap<String, Vec<u8>> {
        let mut files = BTreeMap::new();
        for entry in fs::read_dir(self.path(folder)).unwrap() {
            let name = entry.unwrap().file_name().into_string().unwrap();
            let path = format!("{folder}/{name}");
            if self.path(&path).is_dir() {
                files.extend(
                    self.files(&path).into_iter().map(|(own, bytes)| (format!("{name}/{own}"), bytes)),
                );
            } else {
                let bytes =
                    if name == "summary.json" { Vec::new() } else { fs::read(self.path(path)).unwrap() };
                files.insert(name, bytes);
            }
        }
        files
    }

    pub fn score(&self, folders: &str) -> Value {
        serde_json::from_str(&stdout(self.run(&format!("score {folders}")).success())).unwrap()
    }

    pub fn summary(&self) -> Value {
        serde_json::from_str(&self.read("out/summary.json")).unwrap()
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }
}

/// Rewrites each line of a table, given its number from 1 and its fields.
pub fn map_lines(table: &str, rewrite: impl Fn(usize, Vec<&str>) -> String) -> String {
    (1..).zip(table.lines()).map(|(number, line)| rewrite(number, line.split(',').collect()) + "\n").collect()
}

pub fn gzip(text: &str) -> Vec<u8> {
    let mut packed = Vec::new();
    let mut encoder = flate2::read::GzEncoder::new(text.as_bytes(), flate2::Compression::fast());
    std::io::copy(&mut encoder, &mut packed).unwrap();
    packed
}
