//! The document that lists a folder's files, and so shows that they are isotrack's.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::Kind;
use super::combined::EVENTS_FILE;
use super::seal::{self, checksum_of};
use crate::format::Format;

pub const REPORT_FILE: &str = "report.html";
const DUMP_INDEX: &str = "index.txt";
/// No record is larger.
const MAX_BYTES: u64 = 16 << 20;
/// A summary of the first release has no seal, and this many keys.
const UNSEALED_KEYS: usize = 29;

/// Files that are written together, and replace each other together.
#[derive(Clone, Copy, PartialEq)]
pub enum Set {
    Tracks,
    Event,
    Dump,
}

impl Set {
    pub(super) fn kind(self) -> Kind {
        match self {
            Self::Tracks => Kind::Summary,
            Self::Event => Kind::Simulation,
            Self::Dump => Kind::Dump,
        }
    }

    pub fn record_file(self) -> String {
        format!("{}.json", self.kind().name())
    }

    /// The names, besides its record's, that it takes in a folder. A dump also takes those of its tables.
    pub(super) fn names(self) -> Vec<String> {
        let in_any_format = |tables: [&'static str; 3]| {
            tables.into_iter().flat_map(|table| Format::ALL.map(|format| format.file_name(table)))
        };
        match self {
            Self::Tracks => {
                in_any_format(["tracks", "assignments", "labels"]).chain([REPORT_FILE.into()]).collect()
            }
            Self::Event => in_any_format(["hits", "truth", "particles"]).collect(),
            Self::Dump => vec![DUMP_INDEX.into()],
        }
    }

    /// Those that it takes only if they are asked for, or if its record lists them.
    pub fn names_on_request(self) -> Vec<String> {
        let tables =
            ["vertices", "v0s"].into_iter().flat_map(|table| Format::ALL.map(|it| it.file_name(table)));
        tables.chain([EVENTS_FILE.into()]).filter(|_| self == Self::Tracks).collect()
    }

    /// Whether its record in a folder has a file of this name.
    pub fn lists(self, folder: &Path, name: &str) -> bool {
        Record::read(&folder.join(self.record_file()), self).is_some_and(|record| record.names(name))
    }

    /// Whether a file of this name would be replaced or removed.
    pub fn takes(self, name: &str) -> bool {
        name == self.record_file() || self.names().iter().any(|own| own == name) || self.takes_table(name)
    }

    /// Those of a dump are like `007-sector-links.csv`.
    pub(super) fn takes_table(self, name: &str) -> bool {
        let parts = name.strip_suffix(".csv").map(|stem| Vec::from_iter(stem.split('-')));
        let is_table = matches!(parts.as_deref(), Some([number, "sector" | "merge" | "fit", _]) if number.parse::<u32>().is_ok());
        self == Self::Dump && is_table
    }
}

/// Which run of `reconstruct` wrote a folder, and where.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Provenance {
    pub run_id: String,
    /// Within that run's `--out` or `--dump`.
    pub folder: Option<String>,
}

/// The sizes and checksums of files, by their names.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Listing {
    pub files: BTreeMap<String, u64>,
    #[serde(default)]
    checksums: BTreeMap<String, String>,
}

impl Listing {
    /// From the name, size and checksum of each file.
    pub fn of(files: Vec<(String, u64, String)>) -> Self {
        let entries = |(name, size, checksum): (String, _, _)| ((name.clone(), size), (name, checksum));
        let (files, checksums) = files.into_iter().map(entries).unzip();
        Self { files, checksums }
    }

    fn has_size_of(&self, name: &str, path: &Path) -> bool {
        path.metadata().is_ok_and(|it| self.files.get(name) == Some(&it.len()))
    }

    pub fn has(&self, name: &str, path: &Path) -> bool {
        let is_same = |listed: &String| {
            File::open(path).and_then(|it| checksum_of(&it)).is_ok_and(|found| found == *listed)
        };
        self.has_size_of(name, path) && self.checksums.get(name).is_some_and(is_same)
    }
}

#[derive(Deserialize)]
pub struct Record {
    #[serde(flatten)]
    listing: Listing,
    #[serde(flatten)]
    pub provenance: Provenance,
    /// Where a summary's clusters came from.
    pub input_path: Option<PathBuf>,
    pub event: Option<String>,
    /// How many there are, if they are combined.
    pub events: Option<usize>,
    /// When it was written, if it has no seal and no checksums.
    #[serde(skip)]
    unsealed_at: Option<SystemTime>,
}

impl Record {
    /// `None` unless the file is such a record, as isotrack wrote it.
    pub(super) fn read(path: &Path, set: Set) -> Option<Self> {
        let metadata = path.symlink_metadata().ok().filter(|it| it.is_file() && it.len() <= MAX_BYTES)?;
        let keys: Map<String, Value> = serde_json::from_slice(&fs::read(path).ok()?).ok()?;
        let is_first_release = set == Set::Tracks
            && keys.len() == UNSEALED_KEYS
            && keys.contains_key("isotrack_version")
            && !keys.contains_key(seal::KEY);
        let record: Self = serde_json::from_value(keys.into()).ok()?;
        if is_first_release {
            return Some(Self { unsealed_at: Some(metadata.modified().ok()?), ..record });
        }
        set.kind().is_sealed(path).then_some(record)
    }

    /// The first of its files that a folder lacks.
    pub fn lost_in(&self, folder: &Path) -> Option<&String> {
        self.listing.files.keys().find(|name| !folder.join(name).exists())
    }

    pub(super) fn names(&self, name: &str) -> bool {
        self.listing.files.contains_key(name)
    }

    /// Whether a file is the one that it lists under this name.
    pub(super) fn lists(&self, name: &str, path: &Path) -> bool {
        let Some(written) = self.unsealed_at else { return self.listing.has(name, path) };
        // The summary came last, so a table that is newer has been changed.
        let is_older = path.metadata().and_then(|it| it.modified()).is_ok_and(|changed| changed <= written);
        self.listing.has_size_of(name, path) && is_older
    }
}
