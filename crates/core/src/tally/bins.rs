//! Many sums in a buffer, as a kernel sees them.

use std::marker::PhantomData;

use isokern_ir::source::ParameterShape;

use super::sum::{Sum, add_to_word};
use super::{Addend, Tally};
use crate::kernel::param::{Cursor, Within};
use crate::{Atomic, Data, Param, Value, device};

/// How sums lie in their words.
///
/// Many exact sums have a plane for each of their words, so the words that are in use lie together. A few have cache lines
/// of their own, as a GPU adds to a line one thread at a time. Compact ones are one word each, and one more word takes the carries of them all.
#[derive(Clone, Copy, Debug, Data)]
#[isokern(crate = crate)]
pub(super) struct Arrangement {
    pub bins: usize,
    /// The distance from a sum to the next.
    pub spacing: usize,
    /// The distance from a word of a sum to its next.
    pub plane: usize,
    /// The words of all sums.
    pub words: usize,
    /// The words of a CPU worker's [own sums](super::private). Those of each worker that has any follow the common ones.
    pub own_words: usize,
    /// For compact sums, how many of their units make 1. It is 0 for exact ones.
    pub scale: f64,
    /// The range of compact sums.
    pub range: f64,
}

/// A kernel's parameter for a [`TallyBuffer`](crate::TallyBuffer): sums that any thread may add to.
#[device(crate = crate)]
#[derive(Clone, Copy)]
pub struct Tallies<'a, T> {
    pub(super) words: &'a [Atomic<i64>],
    /// The worker's own, if it has any.
    pub(super) own: &'a [Atomic<i64>],
    pub(super) arrangement: Arrangement,
    pub(super) float: PhantomData<T>,
}

/// The fields of [`Tallies`], as the host passes them.
type Fields<'a> = (&'a [Atomic<i64>], &'a [Atomic<i64>], Arrangement, ());

// SAFETY: it reads the fields that `Arg` wrote.
unsafe impl<T: Addend> Param for Tallies<'_, T> {
    fn __shape() -> ParameterShape {
        let ParameterShape::Group(_, fields) = Fields::__shape() else { unreachable!("a tuple is a group") };
        ParameterShape::Group(Self::__type(), fields)
    }

    #[inline(always)]
    unsafe fn __bind(cursor: &mut Cursor) -> Self {
        // SAFETY: the caller's promise.
        let (words, of_workers, arrangement, ()) = unsafe { Fields::__bind(cursor) };
        let own = of_workers.chunks(arrangement.own_words.max(1)).nth(cursor.worker()).unwrap_or_default();
        Self { words, own, arrangement, float: PhantomData }
    }
}

// SAFETY: it has no other lifetime.
unsafe impl<'a, T: 'static> Within<'a> for Tallies<'a, T> {}

#[device(crate = crate)]
impl<'a, T: Addend> Tallies<'a, T> {
    /// The number of sums.
    pub fn len(self) -> usize {
        self.arrangement.bins
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.len() == 0
    }

    /// Adds a value to one of the sums. It fails if there is no such bin, or if the sums are compact and the value is
    /// outside their range.
    #[track_caller]
    pub fn add(self, bin: usize, value: T) {
        if !self.is_compact() {
            if !self.add_privately(bin, value) {
                self.sum(bin).add(value);
            }
            return;
        }
        self.sum(bin);
        let Arrangement { scale, range, .. } = self.arrangement;
        let value = value.to_f64();
        assert!(value.abs() <= range, "{value} is outside the tally's range");
        self.add_units(bin, (value * scale).round_ties_even() as i64);
    }

    /// Adds what a block has gathered in shared memory. Compact sums get its rounded value.
    #[track_caller]
    pub fn add_tally(self, bin: usize, tally: &Tally<T>) {
        if self.is_compact() {
            return self.add(bin, tally.get());
        }
        for number in 0..T::WORDS {
            self.sum(bin).merge::<T>(number, tally.words().word(number).get());
        }
    }

    #[on_gpu(false)]
    fn add_privately(self, bin: usize, value: T) -> bool {
        self.add_to_own(bin, value)
    }

    #[on_gpu(false)]
    fn has_own(self) -> bool {
        !self.own.is_empty()
    }

    pub(super) fn is_compact(self) -> bool {
        self.arrangement.scale != 0.0
    }

    #[track_caller]
    pub(super) fn sum(self, bin: usize) -> Sum<'a> {
        let len = self.len();
        if bin >= len {
            panic!("index out of bounds: the len is {len} but the index is {bin}");
        }
        Sum {
            all: self.words,
            first: bin * self.arrangement.spacing,
            distance: self.arrangement.plane,
            is_private: false,
        }
    }

    /// A compact sum may pass the end of its word and come back, as the order has it. Its carries then cancel in the last
    /// word. Each is weighed by a hash of its bin, so that those of different bins do not.
    pub(super) fn add_units(self, bin: usize, units: i64) {
        let word = if self.has_own() { &self.own[bin] } else { &self.words[bin] };
        let carry = add_to_word(word, units, self.has_own());
        if carry != 0 {
            let [low, high, ..] = crate::philox([bin as u32, (bin >> 32) as u32, 0, 0], [0; 2]);
            self.words[self.len()].add(carry * ((high as i64) << 32 | low as i64 | 1));
        }
    }
}
