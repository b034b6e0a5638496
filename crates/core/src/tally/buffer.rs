//! Many sums in a buffer, as the host holds them.

use std::marker::PhantomData;

use super::bins::Arrangement;
use super::{Addend, Tallies};
use crate::host::arguments::Arguments;
use crate::{
    Arg, Atomic, Buffer, Context, Error, Event, Grid, Out, Result, Stream, Thread, ViewMut, kernel, launch,
};

/// The most that the workers of a CPU get for sums of their own. Any others share one set.
const MAX_PRIVATE_BYTES: usize = 1 << 28;
/// A compact sum's range has at most this many bits.
const RANGE_BITS: i32 = 62;
const RANGES: std::ops::RangeInclusive<f64> = 1e-280..=1e300;

/// Sums of `f32` or `f64` that any thread may add to, with the same bits on every backend and in any order.
///
/// A kernel gets `&mut` this as its [`Tallies`]. The sums start at zero, and go on from launch to launch.
#[derive(Debug)]
pub struct TallyBuffer<T> {
    words: Buffer<i64>,
    arrangement: Arrangement,
    float: PhantomData<T>,
}

impl<T: Addend> TallyBuffer<T> {
    /// Exact sums, each of which is correctly rounded when it is read. One takes 96 bytes for `f32`, and 552 for `f64`.
    pub fn new(device: &Context, bins: usize) -> Result<Self> {
        let words = bins.checked_mul(T::WORDS).ok_or(Error::out_of_memory(usize::MAX))?;
        Self::arranged(device, Arrangement { bins, words: words.max(1), scale: 0.0, range: 0.0 })
    }

    /// Sums of 8 bytes each, in which every value is first rounded to a multiple of about `range` / 2⁶². A value or a
    /// final sum beyond ±`range` is an `Err`.
    pub fn compact(device: &Context, bins: usize, range: T) -> Result<Self> {
        let range = range.to_f64();
        if !RANGES.contains(&range) {
            let (least, most) = RANGES.into_inner();
            return Err(Error::Invalid(format!(
                "a tally's range must be from {least:e} to {most:e}, not {range:e}"
            )));
        }
        let bits = (range.next_down().to_bits() >> 52) as i32 - 1022;
        let scale = f64::from_bits(((1023 + RANGE_BITS - bits) as u64) << 52);
        Self::arranged(device, Arrangement { bins, words: bins.saturating_add(1), scale, range })
    }

    fn arranged(device: &Context, arrangement: Arrangement) -> Result<Self> {
        let workers = if device.info().abilities.is_host { device.info().processors } else { 0 };
        let copies = workers.min(MAX_PRIVATE_BYTES / size_of::<i64>() / arrangement.words);
        Ok(Self { words: device.zeros(arrangement.words * (1 + copies))?, arrangement, float: PhantomData })
    }

    /// The number of sums.
    pub fn len(&self) -> usize {
        self.arrangement.bins
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Queues work that makes all sums zero.
    #[track_caller]
    pub fn clear(&mut self, stream: &Stream) -> Result<Event> {
        launch!(stream, clear_tallies<T>, Grid::auto(), (&mut self.words))
    }

    /// Queues work that rounds each sum into a view of the same length. The sums stay as they are.
    #[track_caller]
    pub fn round_into<'a>(&mut self, stream: &Stream, sums: impl Into<ViewMut<'a, T>>) -> Result<Event> {
        let sums = sums.into();
        if sums.len() != self.len() {
            return Err(Error::Invalid(format!(
                "cannot round {} sums into {} elements",
                self.len(),
                sums.len()
            )));
        }
        let (common, private) = self.words.split_at_mut(self.arrangement.words)?;
        if !private.is_empty() {
            launch!(stream, gather_tallies<T>, Grid::auto(), (&common, self.arrangement, private))?;
        }
        launch!(stream, round_tallies<T>, Grid::auto(), (&common, self.arrangement, sums))
    }

    /// Waits for the stream, and gives the rounded sums.
    #[track_caller]
    pub fn download(&mut self, stream: &Stream) -> Result<Vec<T>> {
        let mut sums = stream.device().alloc(self.len())?;
        self.round_into(stream, &mut sums)?;
        stream.download(&sums)
    }
}

// SAFETY: it writes the fields that `Param` reads.
unsafe impl<T: Addend> Arg<Tallies<'_, T>> for &mut TallyBuffer<T> {
    fn __push(self, arguments: &mut Arguments) {
        // As for a write, no other launch may run beside this one: its workers would use the same words as their own.
        Arg::<(&[crate::Scatter<i64>], Arrangement, bool, ())>::__push(
            (&mut self.words, self.arrangement, false, ()),
            arguments,
        );
    }
}

#[kernel(crate = crate)]
fn clear_tallies<T: Addend>(t: Thread, words: Out<i64>) {
    for (_, word) in t.own(words) {
        *word = 0;
    }
}

/// Moves what the workers have added to the common words.
#[kernel(crate = crate)]
fn gather_tallies<T: Addend>(t: Thread, words: &[Atomic<i64>], arrangement: Arrangement, private: Out<i64>) {
    let common = Tallies::<T> { words, arrangement, is_private: false, float: PhantomData };
    for (index, word) in t.own(private) {
        if *word == 0 {
            continue;
        }
        let at = index % arrangement.words;
        let term = std::mem::take(word);
        if !common.is_compact() {
            common.sum(at % common.len()).merge::<T>(at / common.len(), term);
        } else if at < common.len() {
            common.add_units(at, term);
        } else {
            words[at].add(term);
        }
    }
}

#[kernel(crate = crate)]
fn round_tallies<T: Addend>(t: Thread, words: &[Atomic<i64>], arrangement: Arrangement, sums: Out<T>) {
    let common = Tallies::<T> { words, arrangement, is_private: false, float: PhantomData };
    let Arrangement { bins, scale, range, .. } = arrangement;
    for (bin, sum) in t.own(sums) {
        if !common.is_compact() {
            *sum = common.sum(bin).rounded();
            continue;
        }
        let units = words[bin].get();
        if words[bins].get() != 0 || units.unsigned_abs() > (range * scale) as u64 {
            panic!("a sum has left the tally's range of ±{range}");
        }
        *sum = T::of(T::nearest(units).to_f64() / scale);
    }
}
