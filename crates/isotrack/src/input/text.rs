//! Turns a file, plain or gzip, into text.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufReader, Cursor, ErrorKind, Read, Write};
use std::ops::Deref;
use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Error, Result, anyhow, ensure};
use flate2::bufread::MultiGzDecoder;
use positioned_io::ReadAt;
use rayon::prelude::*;

use super::pipes;
use super::table::{OutOfMemory, check_room};
use crate::memory::Kept;

/// About a hundred million clusters. The text is held in memory while it is parsed.
const MAX_GIB: u64 = 4;
const MAX_BYTES: u64 = MAX_GIB << 30;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
/// Enough to tell a format.
const START_BYTES: u64 = 8;
const BUFFER_BYTES: usize = 1 << 16;
/// Each thread reads this much of a file at a time.
const SHARE_BYTES: usize = 8 << 20;

pub fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

/// The text of a file, or of standard input if the path is `-`.
pub fn read(path: &Path) -> Result<String> {
    Ok(Stream::open(path)?.into_text()?.to_owned())
}

type Letters<'a> = Cow<'a, str>;

self_cell::self_cell!(
    /// Bytes and their text, which takes no copy of them if they are sound UTF-8.
    pub struct Decoded {
        owner: Vec<u8>,
        #[covariant]
        dependent: Letters,
    }
);

impl Decoded {
    pub fn of(bytes: Vec<u8>) -> Result<Self> {
        check_room(bytes.len().saturating_mul(2))?;
        Ok(Self::new(bytes, |bytes| encoding_rs::UTF_8.decode(bytes).0))
    }
}

impl Deref for Decoded {
    type Target = str;

    fn deref(&self) -> &str {
        self.borrow_dependent()
    }
}

/// The bytes of a file or of standard input, unpacked if they are gzip.
pub struct Stream {
    /// The first few, which `bytes` gives too.
    pub start: Vec<u8>,
    bytes: Box<dyn Read>,
    /// A file that has them as they are, if it is worth several threads.
    large_file: Option<File>,
}

impl Stream {
    pub fn open(path: &Path) -> Result<Self> {
        let stored = if is_standard_input(path) {
            Self::new(standard_input()?, None)?
        } else if let Some(bytes) = pipes::kept(path, || read_all(File::open(path)?))? {
            Self::new(Cursor::new(bytes), None)?
        } else {
            let file = File::open(path)?;
            let length = file.metadata()?.len();
            check_size(length)?;
            let large_file = (length > SHARE_BYTES as u64).then(|| file.try_clone()).transpose()?;
            Self::new(file, large_file)?
        };
        if !stored.start.starts_with(&GZIP_MAGIC) {
            return Ok(stored);
        }
        Self::new(MultiGzDecoder::new(BufReader::with_capacity(BUFFER_BYTES, stored.bytes)), None)
    }

    fn new(mut source: impl Read + 'static, large_file: Option<File>) -> Result<Self> {
        let mut start = Vec::new();
        source.by_ref().take(START_BYTES).read_to_end(&mut start).map_err(|error| explain(error, None))?;
        Ok(Self { bytes: Box::new(Cursor::new(start.clone()).chain(source)), start, large_file })
    }

    pub fn into_text(self) -> Result<Decoded> {
        Decoded::of(match self.large_file {
            Some(file) => read_in_shares(&file)?,
            None => read_all(self.bytes)?,
        })
    }

    pub fn copy_to(self, file: &mut impl Write) -> Result<()> {
        check_size(io::copy(&mut self.bytes.take(MAX_BYTES + 1), file).map_err(|error| explain(error, None))?)
    }
}

/// All of standard input. It is kept, as a fresh process may have to be given it again.
pub fn standard_input() -> Result<&'static [u8]> {
    static KEPT: OnceLock<Vec<u8>> = OnceLock::new();
    let bytes = if KEPT.get().is_none() { read_all(io::stdin())? } else { Vec::new() };
    Ok(KEPT.get_or_init(|| bytes))
}

fn read_all(source: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = Kept::new(source).take(MAX_BYTES + 1).read_to_end(&mut bytes);
    read.map_err(|error| explain(error, Some(&bytes)))?;
    check_size(bytes.len() as u64)?;
    bytes.shrink_to_fit();
    Ok(bytes)
}

fn read_in_shares(file: &File) -> Result<Vec<u8>> {
    let length = file.metadata()?.len();
    check_size(length)?;
    let length = usize::try_from(length).map_err(|_| OutOfMemory)?;
    check_room(length)?;
    let mut bytes = vec![0; length];
    let shares = bytes.par_chunks_mut(SHARE_BYTES).enumerate();
    shares.try_for_each(|(number, share)| file.read_exact_at((number * SHARE_BYTES) as u64, share))?;
    Ok(bytes)
}

/// `before` is what came before the error.
fn explain(error: io::Error, before: Option<&[u8]>) -> Error {
    match error.kind() {
        ErrorKind::OutOfMemory => OutOfMemory.into(),
        _ if error.raw_os_error().is_some() => error.into(),
        ErrorKind::UnexpectedEof => {
            let line = before.map(|before| format!(" in line {}", last_line(before)));
            anyhow!("the file is truncated: its gzip data break off{}", line.unwrap_or_default())
        }
        _ => anyhow!("the gzip data are damaged: {error}"),
    }
}

fn check_size(bytes: u64) -> Result<()> {
    ensure!(bytes <= MAX_BYTES, "the file holds more than {MAX_GIB} GiB of text, which is the limit");
    Ok(())
}

/// The number of the line in which `text` ends, from 1. Lines end in LF, CRLF or CR.
pub fn last_line(text: &[u8]) -> usize {
    let lone_returns = memchr::memchr_iter(b'\r', text).filter(|&at| text.get(at + 1) != Some(&b'\n'));
    1 + memchr::memchr_iter(b'\n', text).count() + lone_returns.count()
}
