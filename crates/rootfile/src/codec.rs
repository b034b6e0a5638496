//! Undoes ROOT's compression: a series of blocks of up to 16 MiB, each of which names its codec.

use flate2::{Decompress, FlushDecompress};
use twox_hash::{XxHash3_64, XxHash64};
use xz2::stream::{Action, Stream};

use crate::MAX_RECORD_BYTES;
use crate::cursor::Cursor;
use crate::error::{Result, check_limit, damaged, sound, unsupported};

/// Twice what LZMA's highest level needs.
const MAX_LZMA_BYTES: u64 = 130 << 20;
/// The fuzzer's changes must get past checksums to reach the parsers. The integration tests cover the checksums.
const VERIFIES: bool = !cfg!(test);

/// The `length` bytes that `stored` stands for. If it has that many, it is not compressed.
pub fn unpack(stored: Vec<u8>, length: usize) -> Result<Vec<u8>> {
    if stored.len() == length {
        return Ok(stored);
    }
    check_limit(length, MAX_RECORD_BYTES, "bytes in a record")?;
    let mut blocks = Cursor::new(&stored);
    let mut bytes = Vec::new();
    while bytes.len() < length {
        let codec = blocks.take(3)?;
        let packed_length = three_bytes(&mut blocks)?;
        let start = bytes.len();
        let end = start + three_bytes(&mut blocks)?;
        sound!(start < end && end <= length, "a compressed block has the wrong length");
        let packed = blocks.take(packed_length)?;
        bytes.try_reserve_exact(end - start)?;
        bytes.resize(end, 0);
        let written = unpack_block(codec, packed, &mut bytes[start..])?;
        sound!(written == Some(end - start), "a compressed block does not unpack");
    }
    Ok(bytes)
}

fn three_bytes(cursor: &mut Cursor) -> Result<usize> {
    Ok(usize::from(cursor.u16_le()?) | usize::from(cursor.u8()?) << 16)
}

/// How many bytes the block gave, if it is sound.
fn unpack_block(codec: &[u8], packed: &[u8], target: &mut [u8]) -> Result<Option<usize>> {
    Ok(match codec {
        [b'Z', b'L', _] => inflate(Decompress::new(true), packed, target),
        [b'C', b'S', _] => inflate(Decompress::new(false), packed, target),
        [b'Z', b'S', _] => zstd::bulk::decompress_to_buffer(packed, target).ok(),
        [b'X', b'Z', _] => Stream::new_stream_decoder(MAX_LZMA_BYTES, 0).ok().and_then(|mut stream| {
            let status = stream.process(packed, target, Action::Finish).ok()?;
            (status == xz2::stream::Status::StreamEnd).then(|| stream.total_out() as usize)
        }),
        [b'L', b'4', _] => {
            let (checksum, block) = packed.split_first_chunk().ok_or_else(|| damaged!("a block is empty"))?;
            verify(XxHash64::oneshot(0, block), u64::from_be_bytes(*checksum))?;
            lz4_flex::block::decompress_into(block, target).ok()
        }
        [first, second, _] if first.is_ascii_uppercase() && second.is_ascii_alphanumeric() => {
            return Err(unsupported!("the codec \"{}\"", codec[..2].escape_ascii()));
        }
        _ => None,
    })
}

fn inflate(mut stream: Decompress, packed: &[u8], target: &mut [u8]) -> Option<usize> {
    let status = stream.decompress(packed, target, FlushDecompress::Finish).ok()?;
    (status == flate2::Status::StreamEnd).then(|| stream.total_out() as usize)
}

pub fn verify_xxh3(bytes: &[u8], checksum: u64) -> Result<()> {
    verify(XxHash3_64::oneshot(bytes), checksum)
}

fn verify(found: u64, expected: u64) -> Result<()> {
    sound!(found == expected || !VERIFIES, "a checksum is wrong");
    Ok(())
}
