//! Turns a file, plain or gzip, into text.

use std::fs::File;
use std::io::{self, BufReader, Cursor, ErrorKind, Read, Write};
use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Error, Result, anyhow, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::bufread::MultiGzDecoder;

use super::pipes;
use super::table::OutOfMemory;
use crate::memory::Kept;

/// About a hundred million clusters. The text is held in memory while it is parsed.
const MAX_GIB: u64 = 4;
const MAX_BYTES: u64 = MAX_GIB << 30;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
/// Enough to tell a format.
const START_BYTES: u64 = 8;
const BUFFER_BYTES: usize = 1 << 16;

pub fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

/// The text of a file, or of standard input if the path is `-`.
pub fn read(path: &Path) -> Result<String> {
    Stream::open(path)?.into_text()
}

/// The bytes of a file or of standard input, unpacked if they are gzip.
pub struct Stream {
    /// The first few, which `bytes` gives too.
    pub start: Vec<u8>,
    bytes: Box<dyn Read>,
    /// 0 if it is not known.
    length: u64,
}

impl Stream {
    pub fn open(path: &Path) -> Result<Self> {
        let stored = if is_standard_input(path) {
            let bytes = standard_input()?;
            Self::new(bytes, bytes.len() as u64)?
        } else if let Some(bytes) = pipes::kept(path, || read_all(File::open(path)?))? {
            let length = bytes.len() as u64;
            Self::new(Cursor::new(bytes), length)?
        } else {
            let file = File::open(path)?;
            let length = file.metadata()?.len();
            check_size(length)?;
            Self::new(file, length)?
        };
        if !stored.start.starts_with(&GZIP_MAGIC) {
            return Ok(stored);
        }
        Self::new(MultiGzDecoder::new(BufReader::with_capacity(BUFFER_BYTES, stored.bytes)), 0)
    }

    fn new(mut source: impl Read + 'static, length: u64) -> Result<Self> {
        let mut start = Vec::new();
        source.by_ref().take(START_BYTES).read_to_end(&mut start).map_err(|error| explain(error, None))?;
        Ok(Self { bytes: Box::new(Cursor::new(start.clone()).chain(source)), start, length })
    }

    pub fn into_text(self) -> Result<String> {
        let mut text = String::new();
        text.try_reserve_exact(self.length.try_into()?).map_err(|_| OutOfMemory)?;
        let mut decoder = DecodeReaderBytesBuilder::new();
        decoder.encoding(Some(encoding_rs::UTF_8)).bom_override(true);
        let mut source =
            decoder.build_with_buffer(Kept::new(self.bytes), vec![0; BUFFER_BYTES])?.take(MAX_BYTES + 1);
        let read = source.read_to_string(&mut text);
        // This comes first, as the limit may cut a letter in two.
        check_size(MAX_BYTES + 1 - source.limit())?;
        read.map_err(|error| explain(error, Some(&text)))?;
        text.shrink_to_fit();
        Ok(text)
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
    Kept::new(source).take(MAX_BYTES + 1).read_to_end(&mut bytes).map_err(|error| explain(error, None))?;
    check_size(bytes.len() as u64)?;
    Ok(bytes)
}

/// `text` is what came before the error.
fn explain(error: io::Error, text: Option<&str>) -> Error {
    match error.kind() {
        ErrorKind::OutOfMemory => OutOfMemory.into(),
        _ if error.raw_os_error().is_some() => error.into(),
        ErrorKind::UnexpectedEof => {
            let line = text.map(|text| format!(" in line {}", last_line(text.as_bytes())));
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
