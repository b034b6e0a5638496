//! `chunks`, `chunks_exact` and their `_mut` forms.

use crate::device;
use crate::library::walk::{Reach, Run};

iterator! {
    pub struct Chunks {
        pub rest: Run,
        pub size: usize,
    }
    Next => next,
    NextBack => next_back,
    Nth => nth,
    NthBack => nth_back,
    Remaining => len,
    Reach => reach,
    ItemAt => item_at,
}

#[device(crate = crate)]
#[track_caller]
pub fn chunks_of(items: Run, size: usize) -> Chunks {
    if size == 0 {
        panic!("chunk size must be non-zero");
    }
    Chunks { rest: items, size }
}

#[device(crate = crate)]
#[track_caller]
pub fn exact_chunks_of(items: Run, size: usize) -> Chunks {
    let mut chunks = chunks_of(items, size);
    chunks.rest = &items[..items.len() - items.len() % size];
    chunks
}

/// Where chunk number `index` starts, or the end of the slice.
#[device(crate = crate)]
fn start_of(chunks: &Chunks, index: usize) -> usize {
    index.saturating_mul(chunks.size).min(chunks.rest.len())
}

#[device(crate = crate)]
fn next(chunks: &mut Chunks) -> Option<Run> {
    let size = chunks.size.min(chunks.rest.len());
    let chunk = &chunks.rest[..size];
    chunks.rest = &chunks.rest[size..];
    if size == 0 { None } else { Some(chunk) }
}

#[device(crate = crate)]
fn next_back(chunks: &mut Chunks) -> Option<Run> {
    let last = chunks.rest.len().checked_sub(1)?;
    let start = last - last % chunks.size;
    let chunk = &chunks.rest[start..];
    chunks.rest = &chunks.rest[..start];
    Some(chunk)
}

#[device(crate = crate)]
fn nth(chunks: &mut Chunks, n: usize) -> Option<Run> {
    chunks.rest = &chunks.rest[start_of(chunks, n)..];
    next(chunks)
}

#[device(crate = crate)]
fn nth_back(chunks: &mut Chunks, n: usize) -> Option<Run> {
    let kept = len(chunks).saturating_sub(n);
    chunks.rest = &chunks.rest[..start_of(chunks, kept)];
    next_back(chunks)
}

#[device(crate = crate)]
fn len(chunks: &Chunks) -> usize {
    chunks.rest.len().div_ceil(chunks.size)
}

#[device(crate = crate)]
fn reach(chunks: &Chunks) -> Reach {
    Reach::direct(len(chunks))
}

#[device(crate = crate)]
fn item_at(chunks: &mut Chunks, index: usize) -> Run {
    &chunks.rest[start_of(chunks, index)..start_of(chunks, index + 1)]
}
