//! Where the pages are. A cluster is a run of entries, with pages of its own for each stored column.

use super::envelope::{Envelope, Locator, list, records};
use crate::cursor::Cursor;
use crate::error::{Result, sound, unsupported};

/// The bits above these in a cluster's number of entries are flags.
const ENTRY_BITS: u32 = 56;
const IS_SHARDED: u64 = 1;

pub struct Cluster {
    pub first_entry: u64,
    pub entries: u64,
    /// By stored column, with `None` where another representation is used. Columns that were added later are missing.
    pub pages: Vec<Option<Vec<Page>>>,
}

pub struct Page {
    pub elements: usize,
    pub has_checksum: bool,
    pub locator: Locator,
}

pub fn read_page_list(envelope: &Envelope, header_checksum: u64) -> Result<Vec<Cluster>> {
    let mut cursor = envelope.payload()?;
    sound!(cursor.u64_le()? == header_checksum, "a list of pages belongs to another RNTuple");
    let mut clusters = records(&mut cursor, read_summary)?;
    let (pages, _) = list(&mut cursor, |cluster| list(cluster, read_pages).map(|(columns, _)| columns))?;
    sound!(pages.len() == clusters.len(), "a cluster has no pages");
    clusters.iter_mut().zip(pages).for_each(|(cluster, pages)| cluster.pages = pages);
    Ok(clusters)
}

fn read_summary(cursor: &mut Cursor) -> Result<Cluster> {
    let first_entry = cursor.u64_le()?;
    let word = cursor.u64_le()?;
    if (word >> ENTRY_BITS) & IS_SHARDED != 0 {
        return Err(unsupported!("an RNTuple with sharded clusters"));
    }
    Ok(Cluster { first_entry, entries: word & ((1 << ENTRY_BITS) - 1), pages: Vec::new() })
}

fn read_pages(cursor: &mut Cursor) -> Result<Option<Vec<Page>>> {
    let (pages, mut rest) = list(cursor, |page| {
        let count = page.i32_le()?;
        Ok(Page {
            elements: count.unsigned_abs() as usize,
            has_checksum: count < 0,
            locator: Locator::read(page)?,
        })
    })?;
    let is_suppressed = rest.i64_le()? < 0;
    Ok((!is_suppressed).then_some(pages))
}
