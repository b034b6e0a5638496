//! The containers of an `RNTuple`'s metadata: the anchor, envelopes, frames and locators.

use crate::codec;
use crate::column::push;
use crate::cursor::Cursor;
use crate::error::{Result, damaged, sound, unsupported};
use crate::object::Frame;
use crate::source::Source;

const EPOCH: u16 = 1;
const CHECKSUM_BYTES: usize = 8;
/// The type of the locator that has a length of 64 bits.
const LARGE_LOCATOR: u32 = 1;

#[derive(Clone, Copy)]
pub struct Locator {
    pub offset: u64,
    pub length: usize,
}

impl Locator {
    pub fn read(cursor: &mut Cursor) -> Result<Self> {
        let length = match cursor.i32_le()? {
            length @ 0.. => length as usize,
            head if head.unsigned_abs() >> 24 == LARGE_LOCATOR => cursor.u64_le()? as usize,
            _ => return Err(unsupported!("an RNTuple whose pages are not in the file")),
        };
        Ok(Self { offset: cursor.u64_le()?, length })
    }
}

/// Where an envelope is.
pub struct Link {
    locator: Locator,
    unpacked_length: usize,
}

impl Link {
    pub fn read(cursor: &mut Cursor) -> Result<Self> {
        let unpacked_length = cursor.u64_le()? as usize;
        Ok(Self { locator: Locator::read(cursor)?, unpacked_length })
    }

    fn read_in_anchor(cursor: &mut Cursor) -> Result<Self> {
        let locator = Locator { offset: cursor.u64()?, length: cursor.u64()? as usize };
        Ok(Self { locator, unpacked_length: cursor.u64()? as usize })
    }
}

/// The object that a key names.
pub struct Anchor {
    pub header: Link,
    pub footer: Link,
    /// Anything longer is stored in pieces. 0 means no limit.
    max_key_bytes: u64,
}

#[derive(Clone, Copy, Debug)]
pub enum Contents {
    Header = 1,
    Footer = 2,
    PageList = 3,
}

pub struct Envelope {
    bytes: Vec<u8>,
    pub checksum: u64,
}

impl Anchor {
    pub fn read(bytes: &[u8]) -> Result<Self> {
        let mut cursor = Cursor::new(bytes);
        let frame = Frame::read(&mut cursor)?;
        let start = cursor.position();
        let epoch = cursor.u16()?;
        if epoch != EPOCH {
            return Err(unsupported!(
                "an RNTuple of format {epoch}: ROOT 6.34 and later write format {EPOCH}"
            ));
        }
        let _major_minor_and_patch = cursor.take(6)?;
        let header = Link::read_in_anchor(&mut cursor)?;
        let footer = Link::read_in_anchor(&mut cursor)?;
        let max_key_bytes = cursor.u64()?;
        frame.skip(&mut cursor)?;
        let fields = bytes.get(start..cursor.position()).unwrap_or_default();
        codec::verify_xxh3(fields, cursor.u64()?)?;
        Ok(Self { header, footer, max_key_bytes })
    }

    /// The stored bytes, whose checksum may follow them.
    pub fn fetch(&self, source: &Source, locator: Locator, has_checksum: bool) -> Result<Vec<u8>> {
        let length = locator.length.saturating_add(if has_checksum { CHECKSUM_BYTES } else { 0 });
        if self.max_key_bytes != 0 && length as u64 > self.max_key_bytes {
            return Err(unsupported!("an RNTuple with a page that is spread over several keys"));
        }
        let mut bytes = source.read(locator.offset, length)?;
        if has_checksum {
            take_checksum(&mut bytes)?;
        }
        Ok(bytes)
    }

    pub fn open(&self, source: &Source, link: &Link, contents: Contents) -> Result<Envelope> {
        let mut bytes = codec::unpack(self.fetch(source, link.locator, false)?, link.unpacked_length)?;
        let checksum = take_checksum(&mut bytes)?;
        let head = Cursor::new(&bytes).u64_le()?;
        let expected = (link.unpacked_length as u64) << 16 | contents as u64;
        sound!(head == expected, "an RNTuple's {contents:?} is not where it should be");
        Ok(Envelope { bytes, checksum })
    }
}

impl Envelope {
    pub fn payload(&self) -> Result<Cursor<'_>> {
        Cursor::new(&self.bytes).at(size_of::<u64>())
    }
}

/// Verifies the checksum at the end, and removes it.
fn take_checksum(bytes: &mut Vec<u8>) -> Result<u64> {
    let (rest, checksum) = bytes.split_last_chunk().ok_or_else(|| damaged!("a checksum is missing"))?;
    let checksum = u64::from_le_bytes(*checksum);
    codec::verify_xxh3(rest, checksum)?;
    bytes.truncate(rest.len());
    Ok(checksum)
}

/// Each flag marks something that older readers would get wrong.
pub fn check_features(cursor: &mut Cursor) -> Result<()> {
    match cursor.u64_le()? {
        0 => Ok(()),
        flags => Err(unsupported!("an RNTuple with the feature flags {flags:#b}")),
    }
}

fn frame<'a>(cursor: &mut Cursor<'a>, is_list: bool) -> Result<Cursor<'a>> {
    let size = cursor.i64_le()?;
    sound!((size < 0) == is_list, "a list and a record are mixed up");
    let length = (size.unsigned_abs() as usize).wrapping_sub(size_of::<i64>());
    cursor.take(length).map(Cursor::new)
}

/// The contents of a record frame. Later versions may append to them.
pub fn record<'a>(cursor: &mut Cursor<'a>) -> Result<Cursor<'a>> {
    frame(cursor, false)
}

/// The items of a list frame, and what follows them in it.
pub fn list<'a, T>(
    cursor: &mut Cursor<'a>,
    mut read: impl FnMut(&mut Cursor<'a>) -> Result<T>,
) -> Result<(Vec<T>, Cursor<'a>)> {
    let mut contents = frame(cursor, true)?;
    let mut items = Vec::new();
    for _ in 0..contents.u32_le()? {
        push(&mut items, read(&mut contents)?)?;
    }
    Ok((items, contents))
}

/// A list frame of record frames.
pub fn records<T>(cursor: &mut Cursor, read: impl Fn(&mut Cursor) -> Result<T>) -> Result<Vec<T>> {
    list(cursor, |item| read(&mut record(item)?)).map(|(items, _)| items)
}
