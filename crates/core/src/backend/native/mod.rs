//! What a kernel's own Rust code needs from a backend that runs it on the host.
//!
//! Only what is compiled into each kernel is here. The executor is in `isokern-cpu`.

mod cancel;
mod instructions;
mod position;
mod run;

use std::alloc::Layout;
use std::any::TypeId;
use std::cell::Cell;

pub use cancel::{Abandoned, Cancellation, Watching};
pub(crate) use cancel::{give_way, leave_if_failed};
pub use instructions::has_avx;
pub use position::{Arrival, Barrier, Group};
pub(crate) use position::{Position, unflatten};
pub(crate) use run::{Runner, run};

use super::Arguments;
use crate::Data;

/// What a thread takes a share of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Share {
    /// The elements of `own`, or the segments of `own_segments`.
    Owned,
    /// The items of `stride`.
    Items,
    /// The items of `block_items`.
    BlockItems,
}

/// What kernels ask of the executor.
///
/// # Safety
///
/// Kernels rely on each method to keep their memory apart.
pub unsafe trait Executor {
    /// How many of `len` items are in each thread's contiguous run. For [`Share::Owned`], all threads of a launch get
    /// the same answer for one view.
    fn run_len(&self, share: Share, len: usize) -> usize;

    /// Memory that starts as zeros and lasts as long as `self`. It is the same for each call with one group and type,
    /// and is used for nothing else.
    fn scratch(&self, group: Group, ty: TypeId, layout: Layout) -> *mut u8;

    /// The first segment that descends or passes `len`.
    fn first_bad_segment(&self, offsets: &[u32], len: usize) -> Option<usize>;
}

/// A launch, as one of the host's threads runs its blocks one after another.
pub struct Worker<'a> {
    /// No other worker that runs at the same time in this launch has this number.
    pub number: usize,
    /// The kernel's arguments.
    pub arguments: &'a Arguments,
    /// The blocks along each axis.
    pub grid_dims: [usize; 3],
    /// The threads of a block along each axis.
    pub block_dims: [usize; 3],
    /// Whether each thread takes a contiguous run of the work, which suits caches and vector code.
    pub in_runs: bool,
    /// The kernel's shared type.
    pub shared: *mut u8,
    /// The shared memory that is sized at the launch.
    pub sized_at_launch: *mut u8,
    /// Gets the global index of the first thread that unwinds.
    pub blamed: Cell<Option<usize>>,
    /// What the kernel asks for the rest.
    pub executor: &'a dyn Executor,
}

impl Worker<'_> {
    /// A cell for each thread, the same ones for each use of `T` by this kind of group.
    pub(crate) fn scratch<T: Data>(&self, group: Group) -> &[Cell<T>] {
        let threads = self.block_dims.iter().product();
        let layout = Layout::array::<T>(threads).expect("a thread's values are far smaller than memory");
        let cells = self.executor.scratch(group, TypeId::of::<T>(), layout);
        // SAFETY: the memory has this layout and holds only values of `T`, for which zeros are valid.
        unsafe { std::slice::from_raw_parts(cells.cast(), threads) }
    }
}
