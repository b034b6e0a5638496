//! Who last wrote and read each word.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::Observer;
use crate::code::Counter;

/// Words are remembered in pages, so that a large buffer costs only where it is used.
const PAGE: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Read,
    Write,
    /// Never races within a launch: memory is all atomic there, or not at all.
    Atomic,
}

#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub kind: Kind,
    /// The launch's number on the device.
    pub launch: u32,
    /// The thread's number in the grid.
    pub thread: u32,
    pub at: Counter,
    pub tick: u64,
}

#[derive(Clone, Copy, Default)]
struct Word {
    write: Option<Access>,
    /// Of the reads since, the two whose threads are farthest apart. Where only barriers give order, a write
    /// that follows both follows all.
    reads: [Option<Access>; 2],
}

#[derive(Clone, Default)]
pub struct Shadow {
    /// A word is the smallest scalar of the elements; this is the logarithm of its size.
    word_bits: u32,
    pages: BTreeMap<usize, Box<[Word; PAGE]>>,
    /// The other reads, in a launch that can give order through atomics too.
    further_reads: HashMap<usize, Vec<Access>>,
}

impl Shadow {
    pub fn new(word_size: usize) -> Self {
        Self { word_bits: word_size.ilog2(), ..Self::default() }
    }

    fn words(&self, bytes: Range<usize>) -> Range<usize> {
        bytes.start >> self.word_bits..bytes.end.div_ceil(1 << self.word_bits)
    }

    fn word(&mut self, word: usize) -> &mut Word {
        &mut self.pages.entry(word / PAGE).or_insert_with(|| Box::new([Word::default(); PAGE]))[word % PAGE]
    }

    /// The remembered words of a range, each with its number.
    fn remembered(&self, bytes: Range<usize>) -> impl Iterator<Item = (usize, &Word)> {
        let words = self.words(bytes);
        let pages = self.pages.range(words.start / PAGE..words.end.div_ceil(PAGE));
        pages
            .flat_map(|(page, all)| (page * PAGE..).zip(all.iter()))
            .filter(move |(word, _)| words.contains(word))
    }

    /// The remembered accesses to a range, each with the offset of its word.
    pub fn accesses(&self, bytes: Range<usize>) -> impl Iterator<Item = (usize, Access)> {
        self.remembered(bytes).flat_map(move |(word, Word { write, reads })| {
            write.iter().chain(reads.iter().flatten()).map(move |&access| (word << self.word_bits, access))
        })
    }

    pub fn last_write(&self, byte: usize) -> Option<Access> {
        self.remembered(byte..byte + 1).find_map(|(_, word)| word.write)
    }

    /// Notes an access, or gives the offset of a word and an earlier access that it races with.
    pub fn note(
        &mut self,
        bytes: Range<usize>,
        access: Access,
        observer: &Observer,
        keeps_all_reads: bool,
    ) -> Result<(), (usize, Access)> {
        let races = |other: &Access| other.launch == access.launch && !observer.follows(other);
        for index in self.words(bytes) {
            let (byte, mut dropped) = (index << self.word_bits, None);
            let word = self.word(index);
            if let Some(write) = word.write.filter(|write| access.kind != Kind::Atomic && races(write)) {
                return Err((byte, write));
            }
            let unordered = word.reads.map(|read| read.filter(races));
            word.reads = match (access.kind, unordered) {
                (Kind::Read, [Some(first), Some(second)]) => {
                    let [old, new] = [second, access].map(|it| observer.distance(first.thread, it.thread));
                    dropped = Some(if new > old { second } else { access });
                    [Some(first), Some(if new > old { access } else { second })]
                }
                (Kind::Read, [first, second]) => [first.or(second), Some(access)],
                (_, [Some(read), _] | [_, Some(read)]) => return Err((byte, read)),
                (_, [None, None]) => {
                    word.write = Some(access);
                    [None; 2]
                }
            };
            match dropped {
                _ if !keeps_all_reads => {}
                Some(read) => self.further_reads.entry(index).or_default().push(read),
                None if access.kind == Kind::Read => {}
                None => {
                    let reads = self.further_reads.remove(&index).unwrap_or_default();
                    reads.into_iter().find(races).map_or(Ok(()), |read| Err((byte, read)))?;
                }
            }
        }
        Ok(())
    }

    /// Drops what only matters within a launch.
    pub fn end_launch(&mut self) {
        self.further_reads.clear();
    }

    pub fn forget(&mut self, bytes: Range<usize>) {
        let words = self.words(bytes);
        for (page, all) in self.pages.range_mut(words.start / PAGE..words.end.div_ceil(PAGE)) {
            let inside = (page * PAGE..).zip(all.iter_mut()).filter(|(word, _)| words.contains(word));
            inside.for_each(|(_, word)| *word = Word::default());
        }
        self.further_reads.clear();
    }

    /// Takes over the last writes of a range that was copied here, to `at`.
    pub fn inherit(&mut self, at: usize, from: &Self, bytes: Range<usize>) {
        let (start, first) = (at >> self.word_bits, bytes.start >> from.word_bits);
        for (word, Word { write, .. }) in from.remembered(bytes).filter(|(_, word)| word.write.is_some()) {
            self.word(start + word - first).write = *write;
        }
    }
}
