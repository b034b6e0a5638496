//! Lanes of structs, laid out for the vectoriser.

use std::mem::MaybeUninit;

use isokern_ir::Type;

use super::{CPU_LANES, Lanes};
use crate::library::intrinsics::same;
use crate::{Data, Value, device};

type Word = MaybeUninit<u32>;

/// [`lanes()`](super::lanes) structs, stored field by field.
///
/// A loop over the lanes that gets each struct, works on it and sets it again becomes vector code, branches and all,
/// if it indexes nothing else but other `Columns`. So one scalar function serves GPUs and the CPU's vector units.
/// Fields of 32 bits suit it best, and the struct's size must be a multiple of four bytes.
///
/// ```
/// use isokern_core::{Columns, Data, device, lanes};
///
/// #[device(crate = isokern_core)]
/// fn fall(bodies: &mut Columns<(f32, f32)>, time: f32) {
///     for lane in 0..lanes() {
///         let (height, speed) = bodies.get(lane);
///         let speed = if height > 0.0 { speed - 9.81 * time } else { speed.abs() };
///         bodies.set(lane, (height + speed * time, speed));
///     }
/// }
/// ```
#[repr(C, align(32))]
pub struct Columns<T> {
    /// Word `w` of lane `k` is word `w * CPU_LANES + k` of these.
    words: MaybeUninit<[T; CPU_LANES]>,
}

/// With one lane, the two layouts are the same.
impl<T: Value> Value for Columns<T> {
    fn __type() -> Type {
        Lanes::<T>::__type()
    }
}

impl<T> Columns<T> {
    const WORDS: usize = {
        assert!(
            size_of::<T>().is_multiple_of(4),
            "the elements of `Columns` must be multiples of four bytes"
        );
        size_of::<T>() / 4
    };
}

#[device(crate = crate)]
impl<T: Data> Columns<T> {
    /// `value` in every lane.
    #[on_gpu(same::<_, Self>(Lanes::splat(value)))]
    pub fn splat(value: T) -> Self {
        let mut columns = Self { words: MaybeUninit::uninit() };
        for lane in 0..CPU_LANES {
            columns.set(lane, value);
        }
        columns
    }

    /// The value of one lane, which must be below [`lanes()`](super::lanes).
    #[track_caller]
    #[on_gpu(same::<_, &Lanes<T>>(self).get(lane))]
    pub fn get(&self, lane: usize) -> T {
        let (mut value, lane) = (MaybeUninit::<T>::uninit(), checked(lane));
        let (from, to) = (self.words.as_ptr().cast::<Word>(), value.as_mut_ptr().cast::<Word>());
        // SAFETY: the words are in range, and are those of the value that `set` last gave this lane.
        unsafe {
            for word in 0..Self::WORDS {
                to.add(word).write_unaligned(from.add(word * CPU_LANES + lane).read());
            }
            value.assume_init()
        }
    }

    /// Changes one lane, which must be below [`lanes()`](super::lanes).
    #[track_caller]
    #[on_gpu(same::<_, &mut Lanes<T>>(self).set(lane, value))]
    pub fn set(&mut self, lane: usize, value: T) {
        let lane = checked(lane);
        let (from, to) = ((&raw const value).cast::<Word>(), self.words.as_mut_ptr().cast::<Word>());
        for word in 0..Self::WORDS {
            // SAFETY: the words are in range, and a `Word` may hold padding.
            unsafe { to.add(word * CPU_LANES + lane).write(from.add(word).read_unaligned()) };
        }
    }

    /// Sets each lane to `change(lane, value)`.
    ///
    /// Where fields change only in some lanes, this is faster than a loop over `get` and `set`. The compiler gives that
    /// masked stores, each of which takes a dozen cycles on many of AMD's processors.
    #[on_gpu(self.set(0, change(0, self.get(0))))]
    pub fn update(&mut self, change: impl Fn(usize, T) -> T) {
        let mut old = Self { words: self.words };
        std::hint::black_box(&mut old);
        for lane in 0..CPU_LANES {
            self.set(lane, change(lane, old.get(lane)));
        }
    }
}

/// The lane, after failing as [`Lanes`] does if there is no such.
#[inline(always)]
#[track_caller]
fn checked(lane: usize) -> usize {
    let () = [(); CPU_LANES][lane];
    lane
}
