//! A branch's entries, which are stored in baskets.

use std::borrow::Cow;

use crate::column::push;
use crate::cursor::Cursor;
use crate::error::{Result, damaged, sound, unsupported};
use crate::object::{Object, Reader, Value};
use crate::source::{KeyHeader, Source};

/// The one optional feature of baskets: they hold the entries' sizes, or nothing, in place of their offsets.
const GENERATES_OFFSETS: u8 = 1;

/// Where a branch's baskets are.
pub struct Baskets(Vec<Location>);

struct Location {
    first_entry: u64,
    place: Place,
}

enum Place {
    /// The offset of a record.
    File(u64),
    /// A basket that had not been written yet when its tree was.
    Embedded(Vec<u8>),
}

pub struct Basket<'a> {
    bytes: Cow<'a, [u8]>,
    pub entries: usize,
    /// Where each entry starts. It is empty if they can only be read one after another.
    starts: Vec<usize>,
}

impl Baskets {
    pub fn of(branch: &Object, reader: &Reader, tree_entries: u64) -> Result<Self> {
        let entries = branch.count("fEntries")?;
        if entries != tree_entries {
            return Err(unsupported!("a branch with {entries} entries in a tree with {tree_entries}"));
        }
        let file = branch.text("fFileName")?;
        if !file.is_empty() {
            return Err(unsupported!("a branch whose entries are in another file, {file}"));
        }
        let written = branch.count("fWriteBasket")?;
        let embedded = branch.list("fBaskets")?;
        let places = branch.list("fBasketEntry")?.iter().zip(branch.list("fBasketSeek")?);
        let mut locations = Vec::new();
        for (index, (first_entry, offset)) in
            places.enumerate().take_while(|(index, _)| *index as u64 <= written)
        {
            let first_entry = first_entry.count()?;
            let offset = offset.count()?;
            let place = if first_entry == entries {
                break;
            } else if offset != 0 {
                Place::File(offset)
            } else {
                match embedded.get(index).map(|pointer| reader.follow(pointer)).transpose()?.flatten() {
                    Some((_, Value::Basket(bytes))) => Place::Embedded(bytes.to_vec()),
                    _ => return Err(damaged!("the entries from {first_entry} on were never written")),
                }
            };
            push(&mut locations, Location { first_entry, place })?;
        }
        Ok(Self(locations))
    }

    /// Visits each basket in turn, and checks that together they have so many entries.
    pub fn for_each(
        &self,
        source: &Source,
        entries: u64,
        mut visit: impl FnMut(Basket) -> Result<()>,
    ) -> Result<()> {
        let mut next_entry = 0;
        for location in &self.0 {
            sound!(location.first_entry == next_entry, "a basket does not start at entry {next_entry}");
            let basket = match &location.place {
                Place::File(offset) => Basket::load(source, *offset)?,
                Place::Embedded(bytes) => Basket::embedded(bytes)?,
            };
            next_entry += basket.entries as u64;
            sound!(next_entry <= entries, "a branch has more entries than its tree");
            visit(basket)?;
        }
        sound!(next_entry == entries, "a branch has {next_entry} of its {entries} entries");
        Ok(())
    }
}

struct Header {
    key_length: usize,
    features: u8,
    entries: usize,
    /// Of the entries, without the key or the offsets.
    length: usize,
    /// Its decimal digits tell what follows in an embedded basket.
    flag: u8,
}

impl Header {
    fn read(cursor: &mut Cursor) -> Result<Self> {
        let key_length = KeyHeader::read(cursor)?.key_length;
        let _version_and_capacity = (cursor.u16()?, cursor.u32()?);
        let has_features = cursor.i32()? < 0;
        let features = if has_features { cursor.u8()? } else { 0 };
        if features & !GENERATES_OFFSETS != 0 {
            return Err(unsupported!("a basket with the features {features:#b}"));
        }
        let entries = cursor.count()?;
        let length =
            cursor.count()?.checked_sub(key_length).ok_or_else(|| damaged!("a basket ends in its key"))?;
        Ok(Self { key_length, features, entries, length, flag: cursor.u8()? })
    }

    fn read_starts(&self, cursor: &mut Cursor, are_sizes: bool) -> Result<Vec<usize>> {
        sound!(cursor.count()? >= self.entries, "a basket has too few offsets");
        let mut starts = Vec::new();
        let mut previous = 0;
        for _ in 0..self.entries {
            let stored = cursor.count()?;
            let start = if are_sizes { previous + stored } else { stored.wrapping_sub(self.key_length) };
            sound!((previous..=self.length).contains(&start), "a basket's offsets are out of order");
            push(&mut starts, start)?;
            previous = start;
        }
        Ok(starts)
    }
}

impl<'a> Basket<'a> {
    fn load(source: &Source, offset: u64) -> Result<Self> {
        let mut record = source.record(offset)?;
        let header = Header::read(&mut Cursor::new(&record.key))?;
        let mut rest = Cursor::new(&record.bytes).at(header.length)?;
        let starts = match rest.remaining() {
            0 => Vec::new(),
            _ => header.read_starts(&mut rest, header.features & GENERATES_OFFSETS != 0)?,
        };
        record.bytes.truncate(header.length);
        Ok(Self { bytes: record.bytes.into(), entries: header.entries, starts })
    }

    /// The header is followed by any offsets, and the entries come last.
    fn embedded(bytes: &'a [u8]) -> Result<Self> {
        const WITHOUT_OFFSETS: u8 = 80;
        let mut cursor = Cursor::new(bytes);
        let header = Header::read(&mut cursor)?;
        let has_offsets = header.flag < WITHOUT_OFFSETS && header.flag % 10 == 1 && header.entries > 0;
        let starts = if has_offsets { header.read_starts(&mut cursor, false)? } else { Vec::new() };
        sound!(header.key_length + header.length <= cursor.remaining(), "a basket lacks its entries");
        Ok(Self { bytes: bytes[bytes.len() - header.length..].into(), entries: header.entries, starts })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// Where an entry ends, if the basket says.
    pub fn end_of(&self, entry: usize) -> Option<usize> {
        let is_last = entry + 1 == self.entries;
        self.starts.get(entry + 1).copied().or(is_last.then_some(self.bytes.len()))
    }

    /// Checks that an entry was read to its last byte, as otherwise it was misunderstood.
    pub fn close(&self, entry: usize, cursor: &Cursor) -> Result<()> {
        sound!(
            self.end_of(entry).is_none_or(|end| end == cursor.position()),
            "an entry does not fit its type"
        );
        Ok(())
    }
}
