//! Vector code for CPUs that is scalar code on GPUs.
//!
//! Every operation is a loop over the lanes of an array, which the optimiser turns into the instructions
//! that the launch chose. GPUs get the same code with arrays of one element.

mod arithmetic;
mod columns;
mod mask;

use isokern_ir::{Constant, Type};

pub use columns::Columns;
pub use mask::Mask;

use super::{Data, Scatter, Value};
use crate::__private::probes::*;
use crate::__private::{Kind, numeric_operators, operators, record, variant};
use crate::device;
use crate::library::intrinsics::same;

const CPU_LANES: usize = 8;

/// The number of values in a [`Lanes`]: 8 on the CPU and 1 on a GPU.
#[device(crate = crate)]
#[on_gpu(1_usize)]
pub fn lanes() -> usize {
    CPU_LANES
}

/// [`lanes()`] values, on which operations work lane by lane and exactly as on scalars.
///
/// ```
/// use isokern_core::{Lanes, Scatter, Thread, device, lanes};
///
/// #[device(crate = isokern_core)]
/// fn signed_roots(t: Thread, input: &[f32], output: &[Scatter<f32>]) {
///     for group in t.stride(input.len().div_ceil(lanes())) {
///         let x = Lanes::load(input, group * lanes(), 0.0);
///         let root = x.abs().sqrt();
///         x.lt(Lanes::splat(0.0)).select(-root, root).store(output, group * lanes());
///     }
/// }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Lanes<T> {
    values: [T; CPU_LANES],
}

numeric_operators!([<T>] Lanes<T> [] [Lanes<] [>]);

impl<T: Value> Value for Lanes<T> {
    fn __type() -> Type {
        let fields = vec![("values", <[T; 1]>::__type())];
        record::<Self>("Lanes", Kind::Struct, vec![variant("", 0, fields)], operators!(Self, numeric))
    }

    fn __constant(&self) -> Constant {
        Constant::Record(0, vec![Constant::Elements(vec![self.values[0].__constant()])])
    }
}

#[device(crate = crate)]
impl<T: Data> Lanes<T> {
    /// Lane `k` gets `make(k)`, from lane 0 up.
    #[on_gpu(Self { values: same([make(0)]) })]
    pub fn from_fn(mut make: impl FnMut(usize) -> T) -> Self {
        // `array::from_fn` is not always inlined, and would then lose the launch's instruction set.
        // SAFETY: zeros are valid `Data`.
        let mut values: [T; CPU_LANES] = unsafe { std::mem::zeroed() };
        for (lane, value) in values.iter_mut().enumerate() {
            *value = make(lane);
        }
        Self { values }
    }

    /// `value` in every lane.
    pub fn splat(value: T) -> Self {
        Self::from_fn(|_| value)
    }

    /// The items from `start` on. Lanes past the end of `items` get `fill`.
    pub fn load(items: &[T], start: usize, fill: T) -> Self {
        let rest = &items[start.min(items.len())..];
        if rest.len() >= lanes() {
            Self::from_fn(|lane| rest[lane])
        } else {
            Self::from_fn(|lane| if lane < rest.len() { rest[lane] } else { fill })
        }
    }

    /// The item at each index. Fails if one is out of range.
    #[track_caller]
    pub fn gather(items: &[T], indices: Lanes<u32>) -> Self {
        let mut highest = 0;
        for lane in 0..lanes() {
            highest = highest.max(indices.get(lane));
        }
        let mut gathered = Self::splat(items[highest as usize]);
        for lane in 0..lanes() {
            gathered.set(lane, items[(indices.get(lane) as usize).min(items.len() - 1)]);
        }
        gathered
    }

    /// Writes the lanes to `items` from `start` on, leaving out those past its end.
    pub fn store(self, items: &[Scatter<T>], start: usize) {
        let rest = &items[start.min(items.len())..];
        for (lane, item) in rest[..rest.len().min(lanes())].iter().enumerate() {
            item.set(self.get(lane));
        }
    }

    /// The value of one lane, which must be below [`lanes()`].
    #[track_caller]
    pub fn get(self, lane: usize) -> T {
        self.values[lane]
    }

    /// One lane to change in place, which must be below [`lanes()`].
    #[track_caller]
    pub fn get_mut(&mut self, lane: usize) -> &mut T {
        &mut self.values[lane]
    }

    /// Changes one lane, which must be below [`lanes()`].
    #[track_caller]
    pub fn set(&mut self, lane: usize, value: T) {
        self.values[lane] = value;
    }

    /// Applies a scalar function, such as a cast, to each lane. It becomes vector code if it has no branches.
    pub fn map<U: Data>(self, function: impl Fn(T) -> U) -> Lanes<U> {
        Lanes::from_fn(|lane| function(self.get(lane)))
    }

    /// Applies a scalar function to each pair of lanes.
    pub fn zip_map<U: Data, V: Data>(self, other: Lanes<U>, function: impl Fn(T, U) -> V) -> Lanes<V> {
        Lanes::from_fn(|lane| function(self.get(lane), other.get(lane)))
    }
}

impl<T: Data + Default> Default for Lanes<T> {
    fn default() -> Self {
        Self::splat(T::default())
    }
}
