//! An exact sum in a block's shared memory.

use super::Addend;
use super::sum::Sum;
use crate::{Shared, device};

/// An exact sum in shared memory, which all threads of a block may add to.
///
/// Like all shared memory it starts with unspecified contents. So one thread clears it, and a barrier comes before and
/// after the additions.
#[derive(Shared)]
#[isokern(crate = crate)]
pub struct Tally<T: Addend> {
    words: T::Words,
}

#[device(crate = crate)]
impl<T: Addend> Tally<T> {
    /// Makes it zero.
    pub fn clear(&self) {
        for word in T::all_words(&self.words) {
            word.set(0);
        }
    }

    /// Adds a value, with no rounding.
    pub fn add(&self, value: T) {
        self.words().add(value);
    }

    /// The sum, correctly rounded.
    pub fn get(&self) -> T {
        self.words().rounded()
    }

    pub(super) fn words(&self) -> Sum<'_> {
        // The CPU runs a block's threads in turn.
        Sum { all: T::all_words(&self.words), first: 0, distance: 1, is_private: true }
    }
}
