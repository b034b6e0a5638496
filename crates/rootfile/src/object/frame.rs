//! What surrounds objects: byte counts, versions and the tags of pointers. No description in a file covers these.

use super::Number;
use crate::cursor::Cursor;
use crate::error::{Result, damaged, sound};

const HAS_BYTE_COUNT: u32 = 0x4000_0000;
const IS_CLASS: u32 = 0x8000_0000;
const NEW_CLASS: u32 = u32::MAX;
/// A tag is this much more than the position that it refers to.
const TAG_OFFSET: usize = 2;
/// In the version of a sequence of objects: all values of one member come before those of the next.
pub const MEMBERWISE: u16 = 0x4000;

/// The start of an object.
pub struct Frame {
    pub version: u16,
    pub end: Option<usize>,
}

impl Frame {
    pub fn read(cursor: &mut Cursor) -> Result<Self> {
        let end = byte_count(cursor)?;
        Ok(Self { version: cursor.u16()?, end })
    }

    /// Checks that the object was read to its last byte, as otherwise it was misunderstood.
    pub fn close(&self, cursor: &Cursor, what: &str) -> Result<()> {
        sound!(self.end.is_none_or(|end| end == cursor.position()), "a {what} is not as long as it says");
        Ok(())
    }

    pub fn skip(&self, cursor: &mut Cursor) -> Result<()> {
        cursor.seek(self.end.ok_or_else(|| damaged!("an object does not say how long it is"))?)
    }
}

/// Takes a byte count if there is one, and gives where it ends.
pub fn byte_count(cursor: &mut Cursor) -> Result<Option<usize>> {
    match cursor.clone().u32() {
        Ok(word) if word & (IS_CLASS | HAS_BYTE_COUNT) == HAS_BYTE_COUNT => {
            cursor.u32()?;
            let length = (word & !HAS_BYTE_COUNT) as usize;
            sound!(length <= cursor.remaining(), "an object is longer than its record");
            Ok(Some(cursor.position() + length))
        }
        _ => Ok(None),
    }
}

pub enum Pointer<'a> {
    Null,
    /// The tag of an object that came before.
    Known(usize),
    /// The object follows.
    New {
        tag: usize,
        class: &'a str,
        end: usize,
    },
}

impl<'a> Pointer<'a> {
    /// Tags count from the start of the key, which is not in the cursor's bytes.
    pub fn read(cursor: &mut Cursor<'a>, key_length: usize) -> Result<Self> {
        let tag = cursor.position() + key_length + TAG_OFFSET;
        let end = byte_count(cursor)?;
        let class = match cursor.u32()? {
            0 => return Ok(Self::Null),
            word if word & IS_CLASS == 0 => return Ok(Self::Known(word as usize)),
            NEW_CLASS => cursor.c_string()?,
            // The name is read where it first stood, since that may be in an object that was passed over.
            word => {
                let position = ((word & !IS_CLASS) as usize).wrapping_sub(key_length + TAG_OFFSET);
                let mut first = cursor.at(position)?;
                sound!(first.u32()? == NEW_CLASS, "a pointer's class is not known");
                first.c_string()?
            }
        };
        let end = end.filter(|&end| end >= cursor.position());
        Ok(Self::New {
            tag,
            class,
            end: end.ok_or_else(|| damaged!("a {class} does not say how long it is"))?,
        })
    }
}

pub fn skip_tobject(cursor: &mut Cursor) -> Result<()> {
    Frame::read(cursor)?;
    let _unique_id = cursor.u32()?;
    Number::Bits.read(cursor).map(drop)
}

/// A `TObjArray` or a `TList`, up to its first item.
pub struct Collection {
    pub frame: Frame,
    pub count: usize,
    /// Whether each item is followed by a string.
    pub has_options: bool,
}

impl Collection {
    pub fn read(cursor: &mut Cursor, class: &str) -> Result<Self> {
        let frame = Frame::read(cursor)?;
        skip_tobject(cursor)?;
        let _name = cursor.text()?;
        let count = cursor.count()?;
        let has_options = class != "TObjArray";
        if !has_options {
            let _lower_bound = cursor.u32()?;
        }
        Ok(Self { frame, count, has_options })
    }
}
