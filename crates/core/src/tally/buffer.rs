//! Many sums in a buffer, as the host holds them.

use std::marker::PhantomData;

use super::bins::Arrangement;
use super::private::parts;
use super::sum::Sum;
use super::{Addend, Tallies};
use crate::host::arguments::Arguments;
use crate::{
    Arg, Atomic, Buffer, Context, Error, Event, Grid, Out, Result, Scatter, Stream, Thread, ViewMut, kernel,
    launch,
};

/// The most that the workers of a CPU get for sums of their own. Any others share one set.
const MAX_PRIVATE_BYTES: usize = 1 << 28;
/// Up to this many sums have cache lines of their own.
const FEW_BINS: usize = 1 << 14;
const CACHE_LINE_WORDS: usize = 16;
/// Words that are this far apart compete for one place in a cache.
const CACHE_WAY_WORDS: usize = 512;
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
        let (spacing, plane) = match bins {
            ..=FEW_BINS => (T::WORDS.next_multiple_of(CACHE_LINE_WORDS), 1),
            // Planes that are a power of two apart would push each other out of a cache.
            _ if bins.is_multiple_of(CACHE_WAY_WORDS) => (1, bins + CACHE_LINE_WORDS),
            _ => (1, bins),
        };
        let words = plane.checked_mul(T::WORDS).ok_or(Error::out_of_memory(usize::MAX))?.max(bins * spacing);
        let own_words = bins * parts::<T>();
        Self::arranged(device, Arrangement { bins, spacing, plane, words, own_words, scale: 0.0, range: 0.0 })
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
        Self::arranged(
            device,
            Arrangement {
                bins,
                spacing: 1,
                plane: bins,
                words: bins.saturating_add(1),
                own_words: bins,
                scale,
                range,
            },
        )
    }

    fn arranged(device: &Context, arrangement: Arrangement) -> Result<Self> {
        let workers = if device.info().abilities.is_host { device.info().processors } else { 0 };
        let copies = workers.min(MAX_PRIVATE_BYTES / size_of::<i64>() / arrangement.own_words.max(1));
        let words = device.zeros(arrangement.words + copies * arrangement.own_words)?;
        Ok(Self { words, arrangement, float: PhantomData })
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
        let (common, private) =
            self.words.split_at_mut(self.arrangement.words).expect("it has the common words");
        Arg::<(&[Scatter<i64>], &[Scatter<i64>], Arrangement, ())>::__push(
            (common, private, self.arrangement, ()),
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
fn gather_tallies<T: Addend>(
    t: Thread,
    words: &[Atomic<i64>],
    arrangement: Arrangement,
    private: &[Scatter<i64>],
) {
    let common = Tallies::<T> { words, own: &words[..0], arrangement, float: PhantomData };
    let Arrangement { bins, own_words, .. } = arrangement;
    let parts = own_words / bins;
    for bin in t.stride(bins) {
        let sum = Sum { is_private: true, ..common.sum(bin) };
        for worker in 0..private.len() / own_words {
            for word in &private[worker * own_words + bin * parts..][..parts] {
                match word.get() {
                    0 => continue,
                    units if common.is_compact() => common.add_units(bin, units),
                    bits => sum.add_partial::<T>(f64::from_bits(bits as u64)),
                }
                word.set(0);
            }
        }
    }
}

#[kernel(crate = crate)]
fn round_tallies<T: Addend>(t: Thread, words: &[Atomic<i64>], arrangement: Arrangement, sums: Out<T>) {
    let common = Tallies::<T> { words, own: &words[..0], arrangement, float: PhantomData };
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
