//! Makes a lack of memory an error of the file that is being read. A failed allocation would abort the whole run.

use std::fmt;
use std::hint::black_box;

use super::Refusal;
use crate::memory::is_within_ceiling;

/// More than a thread makes of one piece of a table.
const PIECE_BYTES: usize = 16 << 20;

#[derive(Debug)]
pub struct OutOfMemory;

impl fmt::Display for OutOfMemory {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .write_str("there is not enough memory to read the file: split it, or give the job more memory")
    }
}

impl std::error::Error for OutOfMemory {}

/// Checks that so many bytes could be allocated, before code runs that cannot fail gently. No page is touched.
pub fn check_room(bytes: usize) -> Result<(), OutOfMemory> {
    with_capacity::<u8>(bytes).map(|room| drop(black_box(room)))
}

/// A table of one piece needs too little to be refused.
pub fn check_room_for_piece(follows_another: bool) -> Result<(), Refusal> {
    let pieces = if follows_another { rayon::current_num_threads() + 1 } else { 0 };
    check_room(pieces * PIECE_BYTES).map_err(|cause| (None, cause.into()))
}

/// Up to `most`, how many rows of so many columns this job's share of memory holds, within a factor of two.
pub fn rows_with_room(most: usize, columns: usize) -> usize {
    let mut rows = most;
    while !is_within_ceiling(rows * columns * size_of::<f64>()) {
        rows /= 2;
    }
    rows
}

pub fn with_capacity<T>(count: usize) -> Result<Vec<T>, OutOfMemory> {
    if !is_within_ceiling(count.saturating_mul(size_of::<T>())) {
        return Err(OutOfMemory);
    }
    let mut list = Vec::new();
    list.try_reserve_exact(count).map_err(|_| OutOfMemory)?;
    Ok(list)
}

/// There must be at most `count` items.
pub fn collect<T>(count: usize, items: impl Iterator<Item = T>) -> Result<Vec<T>, OutOfMemory> {
    let mut list = with_capacity(count)?;
    list.extend(items);
    Ok(list)
}
