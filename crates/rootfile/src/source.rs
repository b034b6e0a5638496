//! The file's bytes, and the records in them. Each record starts with a key, which says what it holds.

use std::io::{Read, Seek, SeekFrom};
use std::sync::{Mutex, PoisonError};

use crate::cursor::Cursor;
use crate::error::{Result, check_limit, sound};
use crate::{MAX_RECORD_BYTES, codec};

/// Keys and directories whose version is above this have offsets of 64 bits.
pub const WIDE_VERSION: u16 = 1000;

trait Stream: Read + Seek + Send {}

impl<T: Read + Seek + Send> Stream for T {}

pub struct Source {
    stream: Mutex<Box<dyn Stream>>,
    pub length: u64,
}

pub struct Record {
    /// The key as it is stored. Positions within a record count it.
    pub key: Vec<u8>,
    /// What follows the key, unpacked.
    pub bytes: Vec<u8>,
}

pub struct KeyHeader {
    pub unpacked_length: usize,
    pub key_length: usize,
    pub cycle: u16,
    pub offset: u64,
    pub class: String,
    pub name: String,
}

impl KeyHeader {
    pub fn read(cursor: &mut Cursor) -> Result<Self> {
        let _stored_length = cursor.u32()?;
        let is_wide = cursor.u16()? > WIDE_VERSION;
        let unpacked_length = cursor.count()?;
        let _date = cursor.u32()?;
        let key_length = cursor.u16()?.into();
        // The sign only marks a key that is to be kept.
        let cycle = cursor.u16()?.cast_signed().unsigned_abs();
        let offset = cursor.offset(is_wide)?;
        let _directory = cursor.offset(is_wide)?;
        let class = cursor.string()?;
        let name = cursor.string()?;
        let _title = cursor.text()?;
        Ok(Self { unpacked_length, key_length, cycle, offset, class, name })
    }
}

impl Source {
    pub fn new(mut stream: impl Read + Seek + Send + 'static) -> Result<Self> {
        let length = stream.seek(SeekFrom::End(0))?;
        Ok(Self { stream: Mutex::new(Box::new(stream)), length })
    }

    pub fn read(&self, offset: u64, length: usize) -> Result<Vec<u8>> {
        sound!(offset.saturating_add(length as u64) <= self.length, "a record lies beyond the file's end");
        check_limit(length, MAX_RECORD_BYTES, "bytes in a record")?;
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(length)?;
        bytes.resize(length, 0);
        let mut stream = self.stream.lock().unwrap_or_else(PoisonError::into_inner);
        stream.seek(SeekFrom::Start(offset))?;
        stream.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    /// For a header whose length is not known before it is parsed.
    pub fn read_up_to(&self, offset: u64, length: usize) -> Result<Vec<u8>> {
        self.read(offset, self.length.saturating_sub(offset).min(length as u64) as usize)
    }

    pub fn record(&self, offset: u64) -> Result<Record> {
        let stored_length = Cursor::new(&self.read(offset, 4)?).count()?;
        let mut stored = self.read(offset, stored_length)?;
        let header = KeyHeader::read(&mut Cursor::new(&stored))?;
        sound!(header.offset == offset, "the record at byte {offset} belongs elsewhere");
        sound!(header.key_length <= stored_length, "a key is longer than its record");
        let key = stored.drain(..header.key_length).collect();
        // As in ROOT, only a record that is shorter than its contents is compressed.
        stored.truncate(header.unpacked_length);
        Ok(Record { key, bytes: codec::unpack(stored, header.unpacked_length)? })
    }
}
