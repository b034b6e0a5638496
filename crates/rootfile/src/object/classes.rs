//! The file's descriptions of its classes, which ROOT calls streamer infos.
//!
//! They cannot describe themselves, so their first members are known here. Any that a later ROOT appends are passed over.

use std::collections::HashMap;

use super::frame::{Collection, Frame, Pointer, skip_tobject};
use super::kind::{Description, Kind};
use crate::column::push;
use crate::cursor::Cursor;
use crate::error::{Result, sound, unsupported};
use crate::source::Record;

/// An array has up to this many dimensions.
const DIMENSIONS: usize = 5;

/// Each name may have several versions.
pub struct Classes(HashMap<String, Vec<Class>>);

pub struct Class {
    pub version: u32,
    pub checksum: u32,
    pub members: Vec<Member>,
}

pub struct Member {
    pub name: String,
    pub kind: Kind,
}

impl Classes {
    pub fn read(record: &Record) -> Result<Self> {
        let key_length = record.key.len();
        let mut classes = HashMap::<_, Vec<_>>::new();
        for_each_item(&mut Cursor::new(&record.bytes), key_length, "TList", |cursor, class| {
            if class == "TStreamerInfo" {
                let (name, class) = read_class(cursor, key_length)?;
                classes.entry(name).or_default().push(class);
            }
            Ok(())
        })?;
        for (name, class) in super::omitted::classes() {
            classes.entry(name.into()).or_default().push(class);
        }
        Ok(Self(classes))
    }

    /// The first version of a class that `fits`.
    pub fn find(&self, name: &str, fits: impl Fn(&Class) -> bool) -> Result<&Class> {
        let found = self.0.get(name).and_then(|versions| versions.iter().find(|class| fits(class)));
        found.ok_or_else(|| unsupported!("the class {name}, which the file does not describe"))
    }

    /// The class of an object whose frame gave `version`. A class without versions is known by a checksum that follows.
    pub fn identify(&self, name: &str, version: u16, cursor: &mut Cursor) -> Result<&Class> {
        let by_version = self.find(name, |class| class.version == version.into());
        if version > 0 || by_version.is_ok() {
            return by_version;
        }
        let checksum = cursor.u32()?;
        self.find(name, |class| class.checksum == checksum)
    }
}

/// Visits each new object of a collection, with the name of its class. The visitor need not read all of it.
fn for_each_item(
    cursor: &mut Cursor,
    key_length: usize,
    class: &str,
    mut visit: impl FnMut(&mut Cursor, &str) -> Result<()>,
) -> Result<()> {
    let collection = Collection::read(cursor, class)?;
    for _ in 0..collection.count {
        if let Pointer::New { class, end, .. } = Pointer::read(cursor, key_length)? {
            visit(cursor, class)?;
            sound!(cursor.position() <= end, "a {class} is longer than it says");
            cursor.seek(end)?;
        }
        if collection.has_options {
            cursor.text()?;
        }
    }
    Ok(())
}

fn read_name_and_title(cursor: &mut Cursor) -> Result<(String, String)> {
    let frame = Frame::read(cursor)?;
    skip_tobject(cursor)?;
    let both = (cursor.string()?, cursor.string()?);
    frame.skip(cursor)?;
    Ok(both)
}

fn read_class(cursor: &mut Cursor, key_length: usize) -> Result<(String, Class)> {
    Frame::read(cursor)?;
    let (name, _) = read_name_and_title(cursor)?;
    let checksum = cursor.u32()?;
    let version = cursor.i32()?.unsigned_abs();
    let mut members = Vec::new();
    if let Pointer::New { class, .. } = Pointer::read(cursor, key_length)? {
        for_each_item(cursor, key_length, class, |cursor, class| {
            let description = read_member(cursor, class)?;
            push(&mut members, Member { kind: Kind::of_member(&description), name: description.name })
        })?;
    }
    Ok((name, Class { version, checksum, members }))
}

/// `class` is one of those derived from `TStreamerElement`.
fn read_member(cursor: &mut Cursor, class: &str) -> Result<Description> {
    Frame::read(cursor)?;
    if class == "TStreamerSTLstring" {
        Frame::read(cursor)?;
    }
    let element = Frame::read(cursor)?;
    let (name, comment) = read_name_and_title(cursor)?;
    let code = cursor.i32()?;
    let _size = cursor.u32()?;
    let length = cursor.count()?;
    let _dimensions = cursor.take(4 * (1 + DIMENSIONS))?;
    let type_name = cursor.string()?;
    element.skip(cursor)?;
    let mut counter = String::new();
    if class == "TStreamerBasicPointer" {
        let _counter_version = cursor.u32()?;
        counter = cursor.string()?;
    }
    Ok(Description { name, comment, code, type_name, length, counter, is_base: class == "TStreamerBase" })
}
