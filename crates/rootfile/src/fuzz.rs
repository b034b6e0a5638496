//! Changes files at random, and reads all that is in them: errors are fine, but panics and hangs are not.
//!
//! `ROOTFILE_FUZZ_CASES` sets the number of changed copies of each record.

use std::io::Cursor;
use std::sync::Arc;

use fastrand::Rng;

use crate::object::Classes;
use crate::source::Record;
use crate::tree::Tree;
use crate::{RootFile, Table};

const MAX_VALUES: usize = 10_000;

fn cases() -> u64 {
    std::env::var("ROOTFILE_FUZZ_CASES").map_or(150, |cases| cases.parse().unwrap())
}

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/files/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Most changes are small, so that parsing gets past them.
fn mutated(bytes: &[u8], seed: u64) -> Vec<u8> {
    let mut random = Rng::with_seed(seed);
    let mut bytes = bytes.to_vec();
    for _ in 0..1 << random.u32(..5) {
        let at = random.usize(..bytes.len() - 8);
        let from = random.usize(..bytes.len() - 8);
        match random.u8(..5) {
            0 => bytes[at] = random.u8(..),
            1 => bytes[at] ^= 1 << random.u8(..8),
            2 => bytes[at] = bytes[at].wrapping_add([1, u8::MAX][random.usize(..2)]),
            3 => bytes[at..at + random.usize(1..=8)].fill([0, 0x7f, 0xff][random.usize(..3)]),
            _ => bytes.copy_within(from..from + 4, at),
        }
    }
    bytes
}

/// Counts the columns that were read and those that were refused.
#[derive(Default)]
struct Tally {
    read: usize,
    refused: usize,
}

impl Tally {
    fn add(&mut self, table: crate::Result<Table>) {
        let Ok(table) = table else { return self.refused += 1 };
        for index in 0..table.columns().len() {
            match table.read(index, MAX_VALUES) {
                Ok(_) => self.read += 1,
                Err(_) => self.refused += 1,
            }
        }
    }

    fn assert_both(&self) {
        assert!(self.read > 0 && self.refused > 0, "{} read, {} refused", self.read, self.refused);
    }
}

#[test]
fn changed_files_do_not_panic() {
    for name in ["trees-6.40.root", "ntuples.root"] {
        let bytes = fixture(name);
        let mut tally = Tally::default();
        for seed in 0..cases() {
            let Ok(file) = RootFile::new(Cursor::new(mutated(&bytes, seed))) else { continue };
            let keys = file.keys().iter().filter(|key| key.path != "large");
            keys.for_each(|key| tally.add(file.table(&key.path)));
        }
        tally.assert_both();
    }
}

/// These records are compressed, so changes to the file hardly reach their parsers.
#[test]
fn changed_trees_and_classes_do_not_panic() {
    let file = RootFile::new(Cursor::new(fixture("trees-6.40.root"))).unwrap();
    let classes = file.source.record(file.header.classes).unwrap();
    let change =
        |record: &Record, seed| Record { key: record.key.clone(), bytes: mutated(&record.bytes, seed) };
    let table = |record: &Record, classes| {
        let (tree, columns) = Tree::new(record, "TTree", classes)?;
        Ok(Table { source: file.source.clone(), columns, body: crate::Body::Tree(tree) })
    };
    for key in file.keys().iter().filter(|key| ["leaves", "split", "unsplit"].contains(&key.path.as_str())) {
        let tree = file.source.record(key.offset).unwrap();
        let mut tally = Tally::default();
        for seed in 0..cases() {
            tally.add(table(&change(&tree, seed), file.classes().unwrap()));
            tally.add(Classes::read(&change(&classes, seed)).and_then(|it| table(&tree, Arc::new(it))));
        }
        tally.assert_both();
    }
}
