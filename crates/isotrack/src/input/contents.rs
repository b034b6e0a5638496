//! Tells a file's format from its first bytes, whatever its name.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use tempfile::TempPath;

use super::text::{self, Decoded, Stream};
use crate::format::Format;

const FOREIGN: [(&[u8], &str); 8] = [
    (b"PK\x03\x04", "a zip archive or a workbook"),
    (b"\xd0\xcf\x11\xe0", "an Excel workbook"),
    (b"\x28\xb5\x2f\xfd", "compressed with zstd"),
    (b"\xfd7zXZ", "compressed with xz"),
    (b"BZh9", "compressed with bzip2"),
    (b"\x89HDF", "an HDF5 file"),
    (b"ARROW1", "an Arrow or Feather file"),
    (b"\x93NUMPY", "a NumPy array"),
];

pub enum Contents {
    Text(Decoded),
    Parquet(OnDisk),
    Root(OnDisk),
}

/// A file in which a reader can seek. What came from a pipe or from gzip is in a temporary one.
pub struct OnDisk {
    pub path: PathBuf,
    _temporary: Option<TempPath>,
}

impl Contents {
    pub fn open(path: &Path) -> Result<Self> {
        ensure!(text::is_standard_input(path) || !path.is_dir(), "this is a folder, not a file");
        let binary =
            |format, file| if format == Format::Root { Self::Root(file) } else { Self::Parquet(file) };
        if let Some(format) = binary_format(path) {
            return Ok(binary(format, OnDisk { path: path.to_owned(), _temporary: None }));
        }
        let stream = Stream::open(path)?;
        if let Some((_, what)) = FOREIGN.iter().find(|(magic, _)| stream.start.starts_with(magic)) {
            bail!("the file is {what}: save it as CSV, plain or gzip, or as Parquet or ROOT");
        }
        let Some(format) = format_of(&stream.start) else { return stream.into_text().map(Self::Text) };
        let mut copy = tempfile::NamedTempFile::new()?;
        stream.copy_to(&mut copy)?;
        Ok(binary(format, OnDisk { path: copy.path().to_owned(), _temporary: Some(copy.into_temp_path()) }))
    }
}

/// The format of a regular file that is not text. It takes nothing from a pipe.
pub fn binary_format(path: &Path) -> Option<Format> {
    let mut start = [0; 5];
    (!text::is_standard_input(path) && path.is_file()).then_some(())?;
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).ok()?;
    format_of(&start)
}

/// The fifth byte tells these from text that starts with the same letters.
fn format_of(bytes: &[u8]) -> Option<Format> {
    match bytes {
        [_, _, _, _, b'\t' | b'\n' | b'\r', ..] => None,
        [b'P', b'A', b'R', b'1', ..0x20, ..] => Some(Format::Parquet),
        [b'r', b'o', b'o', b't', 0, ..] => Some(Format::Root),
        _ => None,
    }
}
