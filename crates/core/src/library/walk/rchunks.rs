//! `rchunks`, `rchunks_exact` and their `_mut` forms.

use crate::device;
use crate::library::walk::{Reach, Run};

iterator! {
    pub struct RChunks {
        pub rest: Run,
        pub size: usize,
    }
    Next => next,
    NextBack => next_back,
    Remaining => len,
    Reach => reach,
    ItemAt => item_at,
}

#[device(crate = crate)]
#[track_caller]
pub fn rchunks_of(items: Run, size: usize, is_exact: bool) -> RChunks {
    if size == 0 {
        panic!("chunk size must be non-zero");
    }
    RChunks { rest: &items[if is_exact { items.len() % size } else { 0 }..], size }
}

#[device(crate = crate)]
fn next(chunks: &mut RChunks) -> Option<Run> {
    let chunk = item_at(chunks, 0);
    chunks.rest = &chunks.rest[..chunks.rest.len() - chunk.len()];
    if chunk.is_empty() { None } else { Some(chunk) }
}

#[device(crate = crate)]
fn next_back(chunks: &mut RChunks) -> Option<Run> {
    let last = len(chunks).checked_sub(1)?;
    let chunk = item_at(chunks, last);
    chunks.rest = &chunks.rest[chunk.len()..];
    Some(chunk)
}

#[device(crate = crate)]
fn len(chunks: &RChunks) -> usize {
    chunks.rest.len().div_ceil(chunks.size)
}

#[device(crate = crate)]
fn reach(chunks: &RChunks) -> Reach {
    Reach::direct(len(chunks))
}

#[device(crate = crate)]
fn item_at(chunks: &mut RChunks, index: usize) -> Run {
    let end = chunks.rest.len() - index * chunks.size;
    &chunks.rest[end.saturating_sub(chunks.size)..end]
}
