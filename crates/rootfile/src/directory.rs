//! The file's header, and the keys of its directories.

use std::collections::{BTreeMap, HashSet};

use crate::cursor::Cursor;
use crate::error::{Error, Result, check_limit, sound, unsupported};
use crate::source::{KeyHeader, Source, WIDE_VERSION};
use crate::{MAX_KEYS, MAX_NAME_BYTES};

const HEADER_BYTES: usize = 64;
const DIRECTORY_BYTES: usize = 42;
/// From this version on, the header's offsets have 64 bits.
const WIDE_FILE_VERSION: u32 = 1_000_000;

/// An object in a file.
#[derive(Clone, Debug)]
pub struct Key {
    /// Its directories and its name, with `/` between them.
    pub path: String,
    /// The name of its class, such as `TTree`.
    pub class: String,
    pub(crate) offset: u64,
}

impl Key {
    /// Whether it is a tree or an `RNTuple`.
    pub fn is_table(&self) -> bool {
        self.is_tree() || matches!(self.class.as_str(), "ROOT::RNTuple" | "ROOT::Experimental::RNTuple")
    }

    pub(crate) fn is_tree(&self) -> bool {
        matches!(self.class.as_str(), "TTree" | "TNtuple" | "TNtupleD")
    }
}

/// Where the top directory and the descriptions of classes are.
pub struct Header {
    directory: u64,
    pub classes: u64,
}

impl Header {
    pub fn read(source: &Source) -> Result<Self> {
        if source.length < HEADER_BYTES as u64 {
            return Err(Error::Truncated("it lacks ROOT's header".into()));
        }
        let bytes = source.read(0, HEADER_BYTES)?;
        let mut cursor = Cursor::new(&bytes);
        sound!(cursor.take(4)? == b"root", "the file does not start as ROOT's do");
        let is_wide = cursor.u32()? >= WIDE_FILE_VERSION;
        let begin = cursor.offset(false)?;
        let end = cursor.offset(is_wide)?;
        if source.length < end {
            return Err(Error::Truncated(format!("it has {} of its {end} bytes", source.length)));
        }
        let _free_segments = (cursor.offset(is_wide)?, cursor.u32()?, cursor.u32()?);
        let name_length = cursor.offset(false)?;
        let _units_and_compression = (cursor.u8()?, cursor.u32()?);
        Ok(Self { directory: begin + name_length, classes: cursor.offset(is_wide)? })
    }
}

/// Every key that is not a directory, sorted by path.
pub fn list(source: &Source, header: &Header) -> Result<Vec<Key>> {
    let mut keys = Vec::new();
    let mut pending = vec![(String::new(), header.directory)];
    let mut seen = HashSet::new();
    while let Some((prefix, directory)) = pending.pop() {
        let Some(list) = find_key_list(source, directory)? else {
            // ROOT writes no list for a directory that stayed empty.
            if !prefix.is_empty() {
                continue;
            }
            let cause = "its writer never closed it: open it in ROOT with the option UPDATE to recover it";
            return Err(Error::Truncated(cause.into()));
        };
        sound!(seen.insert(list), "a directory is listed twice");
        for (name, key) in newest_keys(source, list)? {
            let path = format!("{prefix}{name}");
            check_limit(path.len(), MAX_NAME_BYTES, "bytes in a path")?;
            check_limit(keys.len() + pending.len() + seen.len(), MAX_KEYS, "keys")?;
            if matches!(key.class.as_str(), "TDirectory" | "TDirectoryFile") {
                pending.push((path + "/", key.offset.saturating_add(key.key_length as u64)));
            } else {
                keys.push(Key { path, class: key.class, offset: key.offset });
            }
        }
    }
    keys.sort_by(|a, b| a.path.cmp(&b.path));
    Ok(keys)
}

/// The offset and length of a directory's list of keys, if that was written.
fn find_key_list(source: &Source, directory: u64) -> Result<Option<(u64, usize)>> {
    let bytes = source.read_up_to(directory, DIRECTORY_BYTES)?;
    let mut cursor = Cursor::new(&bytes);
    let is_wide = cursor.u16()? > WIDE_VERSION;
    let _dates = cursor.u64()?;
    let length = cursor.count()?;
    let _name_length = cursor.u32()?;
    let _self_and_parent = (cursor.offset(is_wide)?, cursor.offset(is_wide)?);
    let offset = cursor.offset(is_wide)?;
    Ok((offset != 0).then_some((offset, length)))
}

fn newest_keys(source: &Source, (offset, length): (u64, usize)) -> Result<BTreeMap<String, KeyHeader>> {
    let bytes = source.read_up_to(offset, length)?;
    let mut cursor = Cursor::new(&bytes);
    let own = KeyHeader::read(&mut cursor)?;
    sound!(own.key_length > 0, "a directory has no list of keys");
    let count = cursor.count()?;
    check_limit(count, MAX_KEYS, "keys")?;
    let mut keys = BTreeMap::<_, KeyHeader>::new();
    for _ in 0..count {
        let key = KeyHeader::read(&mut cursor)?;
        sound!(key.offset != 0, "a key points nowhere");
        if keys.contains_key(&key.name) && key.name.contains(char::REPLACEMENT_CHARACTER) {
            return Err(unsupported!("two objects called {:?}, whose names are not UTF-8", key.name));
        }
        if keys.get(&key.name).is_none_or(|other| other.cycle < key.cycle) {
            keys.insert(key.name.clone(), key);
        }
    }
    Ok(keys)
}
