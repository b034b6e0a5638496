//! A checksum at the end of a text, by which isotrack knows that it wrote the text and that nobody has changed it.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

use flate2::{Crc, CrcWriter};
use positioned_io::Cursor;
use rayon::prelude::*;

/// The key of the checksum in JSON, and its label in a comment.
pub const KEY: &str = "isotrack_checksum";
const DIGITS: usize = 8;
const BUFFER_BYTES: usize = 1 << 16;
/// Each thread sums this much of a file at a time.
const SHARE_BYTES: u64 = 4 << 20;

/// What a text is. This counts in its checksum, so that a report never replaces a summary.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Summary,
    Simulation,
    Dump,
    Report,
    Trace,
    Occupancy,
    LaunchSizes,
    Calibration,
}

impl Kind {
    /// Stored files depend on these names.
    pub fn name(self) -> &'static str {
        match self {
            Self::Summary => "summary",
            Self::Simulation => "simulation",
            Self::Dump => "dump",
            Self::Report => "report",
            Self::Trace => "trace",
            Self::Occupancy => "picture of occupancy",
            Self::LaunchSizes => "table of launch sizes",
            Self::Calibration => "calibration",
        }
    }

    /// What follows the checksum.
    fn ending(self) -> &'static str {
        match self {
            Self::Summary | Self::Simulation | Self::Dump | Self::Trace => "\"\n}\n",
            Self::Report | Self::Occupancy => " -->\n",
            Self::LaunchSizes | Self::Calibration => "\n",
        }
    }

    /// JSON must be an object that is not empty.
    pub fn seal(self, text: &str) -> String {
        let text = text.trim_end();
        let front = match self {
            Self::Summary | Self::Simulation | Self::Dump | Self::Trace => {
                let members = text.strip_suffix('}').expect("the text is a JSON object");
                format!("{},\n  \"{KEY}\": \"", members.trim_end())
            }
            Self::Report | Self::Occupancy => format!("{text}\n<!-- {KEY}: "),
            Self::LaunchSizes | Self::Calibration => format!("{text}\n\n# {KEY}: "),
        };
        let digits = checksum(&[self.name().as_bytes(), front.as_bytes()]);
        front + &digits + self.ending()
    }

    /// Whether a file is a sealed text of this kind.
    pub fn is_sealed(self, path: &Path) -> bool {
        let check = || -> io::Result<bool> {
            let mut file = File::open(path)?;
            let mut tail = vec![0; DIGITS + self.ending().len()];
            let front = file.seek(SeekFrom::End(-(tail.len() as i64)))?;
            file.read_exact(&mut tail)?;
            let (digits, ending) = tail.split_at(DIGITS);
            // This spares reading a large file of clusters.
            if ending != self.ending().as_bytes() || !digits.iter().all(u8::is_ascii_hexdigit) {
                return Ok(false);
            }
            file.rewind()?;
            Ok(spell(&crc_of(self.name().as_bytes().chain(file.take(front)))?).as_bytes() == digits)
        };
        check().unwrap_or(false)
    }
}

/// The CRC-32 of some bytes, in hexadecimal. It guards against accidents, not forgery.
pub fn checksum(parts: &[&[u8]]) -> String {
    let mut crc = Crc::new();
    parts.iter().for_each(|part| crc.update(part));
    spell(&crc)
}

fn crc_of(source: impl Read) -> io::Result<Crc> {
    let (mut sink, mut crc) = (CrcWriter::new(io::sink()), Crc::new());
    io::copy(&mut BufReader::with_capacity(BUFFER_BYTES, source), &mut sink)?;
    crc.combine(sink.crc());
    Ok(crc)
}

/// The [`checksum`] of a file, on all threads.
pub fn checksum_of(file: &File) -> io::Result<String> {
    let of_share = |share: u64| crc_of(Cursor::new_pos(file, share * SHARE_BYTES).take(SHARE_BYTES));
    let shares = (0..file.metadata()?.len().div_ceil(SHARE_BYTES)).into_par_iter().map(of_share);
    let mut whole = Crc::new();
    shares.collect::<io::Result<Vec<_>>>()?.iter().for_each(|share| whole.combine(share));
    Ok(spell(&whole))
}

fn spell(crc: &Crc) -> String {
    format!("{:0DIGITS$x}", crc.sum())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_has_the_checksum_of_its_bytes() {
        for len in [0, 1, SHARE_BYTES, 2 * SHARE_BYTES + 3] {
            let bytes: Vec<u8> = b"some bytes!".repeat(len as usize / 11 + 1)[..len as usize].into();
            let mut file = tempfile::tempfile().unwrap();
            io::Write::write_all(&mut file, &bytes).unwrap();
            assert_eq!(checksum_of(&file).unwrap(), checksum(&[&bytes]));
        }
    }

    #[test]
    fn any_changed_byte_or_another_kind_breaks_a_seal() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let holds = |kind: Kind, bytes: &[u8]| {
            std::fs::write(file.path(), bytes).unwrap();
            kind.is_sealed(file.path())
        };
        let sealed = Kind::Summary.seal("{\"a\": 1}\n").into_bytes();
        assert_eq!(serde_json::from_slice::<serde_json::Value>(&sealed).unwrap()["a"], 1);
        assert!(holds(Kind::Summary, &sealed) && !holds(Kind::Trace, &sealed));
        for at in 0..sealed.len() {
            let mut changed = sealed.clone();
            changed[at] ^= 1;
            assert!(!holds(Kind::Summary, &changed) && !holds(Kind::Summary, &sealed[..at]), "{at}");
        }
    }
}
