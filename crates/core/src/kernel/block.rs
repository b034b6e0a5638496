//! The block form: a kernel as phases over a block's threads, which the CPU runs as plain loops.

use std::cell::Cell;

use isokern_ir::Type;

use super::{Thread, Value};
use crate::__private::{Kind, record, variant};
use crate::backend::native::Position;
use crate::device;
use crate::library::intrinsics::{Any, any, phase_begin, phase_end, same};

/// One block of a launch. `S` is the kernel's shared memory.
pub struct Block<'a, S = ()> {
    /// The block's first thread. On a GPU the block itself is the running thread.
    pub(crate) first: Thread<'a, S>,
}

impl<S> Clone for Block<'_, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S> Copy for Block<'_, S> {}

impl<S: Value> Value for Block<'_, S> {
    fn __type() -> Type {
        Thread::<S>::__type()
    }
}

/// A value for each thread of a block, which lasts from one phase to the next.
pub struct Local<T> {
    values: Box<[Cell<T>]>,
}

/// The same on a GPU, where each thread holds only its own.
#[device(crate = crate)]
struct Own {
    value: Any,
}

impl<T: Value> Value for Local<T> {
    fn __type() -> Type {
        record::<Own>("Own", Kind::Struct, vec![variant("", 0, vec![("value", T::__type())])], |_| Vec::new())
    }
}

#[device(crate = crate)]
impl<T: Copy> Local<T> {
    /// The value of thread `t`.
    #[on_gpu(same::<_, &Own>(self).value)]
    pub fn get<S>(&self, t: Thread<S>) -> T {
        self.values[t.thread_index()].get()
    }

    /// Changes the value of thread `t`.
    #[on_gpu(same::<_, &mut Own>(self).value = any(value))]
    pub fn set<S>(&self, t: Thread<S>, value: T) {
        self.values[t.thread_index()].set(value);
    }
}

#[device(crate = crate)]
impl<'a, S> Block<'a, S> {
    #[builtin(Same)]
    fn thread(self) -> Thread<'a, S> {
        self.first
    }

    /// The memory that the block shares.
    pub fn shared(self) -> &'a S {
        self.thread().shared()
    }

    /// This block's number, with x fastest.
    pub fn block_index(self) -> usize {
        self.thread().block_index()
    }

    /// This block's position in the grid.
    pub fn block_xyz(self) -> [usize; 3] {
        self.thread().block_xyz()
    }

    /// The number of blocks.
    pub fn block_count(self) -> usize {
        self.thread().block_count()
    }

    /// The blocks of the grid along each axis.
    pub fn grid_dims(self) -> [usize; 3] {
        self.thread().grid_dims()
    }

    /// The number of threads in a block.
    pub fn block_size(self) -> usize {
        self.thread().block_size()
    }

    /// The threads of a block along each axis.
    pub fn block_dims(self) -> [usize; 3] {
        self.thread().block_dims()
    }

    /// This block's share of `0..len`, which the grid's blocks cover once.
    pub fn block_items(self, len: usize) -> super::Stride {
        self.thread().block_items(len)
    }

    /// A variable for each thread, which starts as `value`.
    #[on_gpu(Own { value: any(value) })]
    pub fn local<T: Copy>(self, value: T) -> Local<T> {
        Local { values: vec![Cell::new(value); self.block_size()].into_boxed_slice() }
    }

    /// Runs `phase` for each thread, and then waits for them all.
    #[track_caller]
    #[on_gpu({
        phase_begin();
        phase(self.thread());
        phase_end();
    })]
    pub fn each_thread(self, phase: impl Fn(Thread<'a, S>)) {
        let Thread { shared, at } = self.first;
        let [width, height, depth] = at.block_dims;
        // A loop of known length would be unrolled into scalar code before the vectoriser saw it. The bound
        // must stay known, so that indices need no check.
        let row = std::hint::black_box(width).min(width);
        for z in 0..depth {
            for y in 0..height {
                for x in 0..row {
                    let thread = x + width * (y + height * z);
                    let at = Position { thread, global: at.global + thread, thread_xyz: [x, y, z], ..at };
                    let blame = at.blame();
                    phase(Thread { shared, at });
                    blame.clear();
                }
            }
        }
    }
}
