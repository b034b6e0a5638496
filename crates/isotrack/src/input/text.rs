//! Turns a file, plain or gzip, into text.

use std::fs::File;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::OnceLock;

use anyhow::{Result, bail, ensure};
use flate2::bufread::MultiGzDecoder;
use rayon::prelude::*;

/// About a hundred million clusters. The text is held in memory while it is parsed.
const MAX_GIB: u64 = 4;
const MAX_BYTES: u64 = MAX_GIB << 30;
const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
/// Larger files are read by all threads, in pieces of this size.
const PIECE_BYTES: usize = 2 << 20;

pub fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

/// The text of a file, or of standard input if the path is `-`.
pub fn read(path: &Path) -> Result<String> {
    read_bytes(path).map(decode)
}

/// The same before it is decoded.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    if is_standard_input(path) {
        return unpack(standard_input()?);
    }
    let mut file = BufReader::new(File::open(path)?);
    let length = file.get_ref().metadata()?.len();
    check_size(length)?;
    if length <= PIECE_BYTES as u64 || file.fill_buf()?.starts_with(&GZIP_MAGIC) {
        return unpack(file);
    }
    let mut bytes = vec![0; length.try_into()?];
    bytes.par_chunks_mut(PIECE_BYTES).enumerate().try_for_each(|(index, piece)| {
        let mut file = File::open(path)?;
        file.seek(SeekFrom::Start((index * PIECE_BYTES) as u64))?;
        file.read_exact(piece)
    })?;
    Ok(bytes)
}

pub fn decode(bytes: Vec<u8>) -> String {
    let bytes = match String::from_utf8(bytes) {
        // The usual case needs no copy.
        Ok(text) if !text.starts_with('\u{feff}') => return text,
        Ok(text) => text.into_bytes(),
        Err(error) => error.into_bytes(),
    };
    encoding_rs::UTF_8.decode(&bytes).0.into_owned()
}

/// All of standard input. It is kept, as a fresh process may have to be given it again.
pub fn standard_input() -> Result<&'static [u8]> {
    static KEPT: OnceLock<Vec<u8>> = OnceLock::new();
    let mut bytes = Vec::new();
    if KEPT.get().is_none() {
        io::stdin().take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
        check_size(bytes.len() as u64)?;
    }
    Ok(KEPT.get_or_init(|| bytes))
}

fn unpack(mut source: impl BufRead) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if source.fill_buf()?.starts_with(&GZIP_MAGIC) {
        match MultiGzDecoder::new(source).take(MAX_BYTES + 1).read_to_end(&mut bytes) {
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => {
                bail!("the file is truncated: its gzip data break off in line {}", last_line(&bytes))
            }
            Err(error) => bail!("the gzip data are damaged: {error}"),
            Ok(_) => {}
        }
    } else {
        source.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    }
    check_size(bytes.len() as u64)?;
    Ok(bytes)
}

fn check_size(bytes: u64) -> Result<()> {
    ensure!(bytes <= MAX_BYTES, "the file holds more than {MAX_GIB} GiB of text, which is the limit");
    Ok(())
}

/// The number of the line in which `text` ends, from 1. Lines end in LF, CRLF or CR.
pub fn last_line(text: &[u8]) -> usize {
    let ends_line = |at: usize| text[at] == b'\n' || (text[at] == b'\r' && text.get(at + 1) != Some(&b'\n'));
    1 + (0..text.len()).filter(|&at| ends_line(at)).count()
}
