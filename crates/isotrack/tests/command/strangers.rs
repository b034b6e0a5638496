//! Runs every command that writes, in a random order, among strangers' files with the names that isotrack uses.
#![cfg(unix)]

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use fastrand::Rng;

use crate::support::{Scratch, stderr};

const SEEDS: u64 = 6;
const STEPS: usize = 12;

const TABLES: [&str; 6] = ["tracks", "assignments", "labels", "hits", "truth", "particles"];
const OTHER_NAMES: [&str; 15] = [
    "summary.json",
    "simulation.json",
    "dump.json",
    "report.html",
    "trace.json",
    "lanes.svg",
    "launch-sizes.toml",
    "index.txt",
    "index.partial",
    "000-sector-seeds.round0.seeds.csv",
    "tracks.csv.gz",
    ".isotrack.lock",
    ".tracks.csv.a1B2c3.partial",
    ".isotrack-a1B2c3.partial",
    ".isotrack-12ab-0123abcd.partial/new-record",
];
const FOLDERS: [&str; 5] = ["out", "out/event-1", "out/event-9", "out/one", "out/two/event-2"];
const COMMANDS: [&str; 12] = [
    "simulate --out out --system pp",
    "simulate --out out --system pp --seed 2 --format parquet",
    "reconstruct one.csv --out out --labels",
    "reconstruct one.csv --out out --format root --trace out/trace.json --occupancy out/lanes.svg",
    "reconstruct one.csv --out out --resume --format parquet",
    "reconstruct two.csv --out out --dump out --dump-only seeds",
    "reconstruct one.csv --out out --steps sector --dump out --dump-only seeds",
    "reconstruct one.csv two.csv --out out",
    "reconstruct one.csv two.csv --out out --resume",
    "report out",
    "report out/event-1 --out out/report.html",
    "tune one.csv --out out/launch-sizes.toml --blocks 2 --blocks-per-processor 1 --repeat 1",
];

#[derive(Clone, Debug, PartialEq)]
enum Entry {
    File(Vec<u8>),
    Link(PathBuf),
}

/// Everything in and below a folder.
fn entries(folder: &Path) -> BTreeMap<PathBuf, Entry> {
    let mut all = BTreeMap::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let path = entry.path();
        match fs::read_link(&path) {
            Ok(target) => _ = all.insert(path, Entry::Link(target)),
            Err(_) if path.is_dir() => all.extend(entries(&path)),
            Err(_) => _ = all.insert(path.clone(), Entry::File(fs::read(path).unwrap())),
        }
    }
    all
}

fn names() -> Vec<String> {
    let tables = TABLES.iter().flat_map(|table| ["csv", "parquet", "root"].map(|it| format!("{table}.{it}")));
    tables.chain(OTHER_NAMES.map(String::from)).collect()
}

/// A folder, and all in it that is not isotrack's to change.
struct Site {
    scratch: Scratch,
    theirs: BTreeMap<PathBuf, Entry>,
}

impl Site {
    fn new(hits: &str) -> Self {
        let scratch = Scratch::new();
        let (header, rows) = hits.split_once('\n').unwrap();
        let rows = [1, 2].map(|event| rows.replace('\n', &format!(",{event}\n")));
        scratch.write("one.csv", hits);
        scratch.write("two.csv", format!("{header},event\n{}", rows.concat()));
        Self { theirs: entries(&scratch.path("")), scratch }
    }

    /// Puts a stranger's file, link or folder at a path, unless that is taken.
    fn plant(&mut self, path: &str, rng: &mut Rng) {
        let mut path = self.scratch.path(path);
        if path.symlink_metadata().is_ok() || fs::create_dir_all(path.parent().unwrap()).is_err() {
            return;
        }
        let input = self.scratch.path("one.csv");
        match rng.usize(..7) {
            0 => symlink(input, &path),
            1 => symlink(self.scratch.path("nowhere"), &path),
            2 => fs::hard_link(input, &path),
            3 => fs::write(&path, ""),
            4 => fs::write(&path, r#"{"format_version": 1, "files": {"tracks.csv": 0, "labels.csv": 0}}"#),
            5 => fs::write(&path, "# mine\n"),
            _ => {
                fs::create_dir(&path).unwrap();
                path.push("notes.txt");
                fs::write(&path, "mine")
            }
        }
        .unwrap();
        self.adopt(path);
    }

    /// Changes one byte of one of isotrack's files, which makes it the user's.
    fn edit(&mut self, rng: &mut Rng) {
        let mut own = entries(&self.scratch.path(""));
        own.retain(|path, _| !self.theirs.contains_key(path));
        if let Some((path, Entry::File(mut bytes))) = rng.choice(own) {
            let at = rng.usize(..bytes.len());
            bytes[at] ^= 1;
            fs::write(&path, bytes).unwrap();
            self.adopt(path);
        }
    }

    fn adopt(&mut self, path: PathBuf) {
        let entry = entries(path.parent().unwrap()).remove(&path).unwrap();
        self.theirs.insert(path, entry);
    }

    /// The path that stopped the command, if one did.
    fn run(&self, command: &str) -> Option<PathBuf> {
        let before = entries(&self.scratch.path(""));
        let run = self.scratch.run(command);
        let code = run.get_output().status.code();
        let said = stderr(run);
        let after = entries(&self.scratch.path(""));
        for (path, entry) in &self.theirs {
            assert!(after.get(path) == Some(entry), "{command} harmed {}", path.display());
        }
        if code == Some(0) {
            return None;
        }
        assert!(code == Some(1) && before == after, "{command} failed, but not before any work: {said}");
        let (_, cause) = said.split_once("error: ").unwrap();
        let name = cause.split_once(" is in the way").or(cause.split_once(" is an input"));
        let is_anothers = cause.contains(" holds the results of ");
        assert!(name.is_some() || is_anothers || command.starts_with("report"), "{command}: {said}");
        name.map(|(name, _)| self.scratch.path(name))
    }

    /// Does as the error says.
    fn move_away(&mut self, path: &Path) {
        if fs::remove_file(path).is_err() {
            fs::remove_dir_all(path).unwrap();
        }
        self.theirs.retain(|own, _| !own.starts_with(path));
    }
}

fn small_event() -> String {
    let hits = Scratch::with_event("--system pp").read("event/hits.csv");
    hits.split_inclusive('\n').take(300).collect()
}

#[test]
fn each_command_names_every_file_that_is_in_its_way_and_then_leaves_the_rest_alone() {
    let hits = small_event();
    for (seed, command) in (0..).zip(COMMANDS) {
        let mut rng = Rng::with_seed(seed);
        let mut site = Site::new(&hits);
        match command.strip_prefix("report ") {
            Some("out") => site.run(COMMANDS[2]),
            Some(_) => site.run("reconstruct two.csv --out out"),
            None => None,
        };
        let folder = if command.contains("one.csv two.csv") { "out/two/event-2" } else { "out" };
        names().iter().for_each(|name| site.plant(&format!("{folder}/{name}"), &mut rng));
        let mut refusals = 0;
        while let Some(path) = site.run(command) {
            site.move_away(&path);
            refusals += 1;
        }
        assert!(refusals > 0 && site.theirs.len() > 10, "{command}");
        site.scratch.run(command).success();
    }
}

#[test]
fn no_sequence_of_commands_changes_a_byte_that_isotrack_did_not_write() {
    let hits = small_event();
    let mut refusals = 0;
    for seed in 0..SEEDS {
        println!("seed {seed}");
        let mut rng = Rng::with_seed(seed);
        let mut site = Site::new(&hits);
        for _ in 0..STEPS {
            let path = format!("{}/{}", rng.choice(FOLDERS).unwrap(), rng.choice(names()).unwrap());
            site.plant(&path, &mut rng);
            if rng.usize(..3) == 0 {
                site.edit(&mut rng);
            }
            let command = rng.choice(COMMANDS).unwrap();
            while let Some(path) = site.run(command) {
                site.move_away(&path);
                refusals += 1;
            }
        }
    }
    assert!(refusals > SEEDS);
}
